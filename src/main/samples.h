// The samples and lessons that come with the program.
#pragma once

// A file or folder among them, found from where the program is. NULL if there is none; the caller
// frees it.
char *sample_path(const char *name);
