// A cmocka group's set-up and tear-down: its state is a Device under the validation layer.
#pragma once

int open_validated_device(void **state);
int close_validated_device(void **state);
