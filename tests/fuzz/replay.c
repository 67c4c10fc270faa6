// Stands in for libFuzzer in an ordinary build: gives a fuzzer each file named, once.
#include "base/alloc.h"
#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < argc; i++) {
        printf("%s\n", argv[i]);
        fflush(stdout);
        FILE *file = fopen(argv[i], "rbe");
        REQUIRE(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        REQUIRE(feof(file));
        fclose(file);
        uint8_t *exact = alloc_copy(bytes, size); // so that a sanitizer sees a read past its end
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
    }
    printf("%d passed, 0 failed\n", argc - 1);
    return 0;
}
