// A device on which any validation message fails the test.
#include "validated_device.h"

#include "gpu/device.h"

int open_validated_device(void **state)
{
    setenv("WAVESTEP_VALIDATE", "1", 1);
    *state = device_create(NULL);
    return 0;
}

int close_validated_device(void **state)
{
    device_free(*state);
    return 0;
}
