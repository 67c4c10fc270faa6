// How the files of an emulator's dump folder belong together.
#pragma once

// The module that an emulator made of the guest code in `dump`, going by its names for the two.
// NULL if that is no emulator's name, or no such module is there. The caller frees it.
char *dump_find_module(const char *dump);
