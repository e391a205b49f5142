// What the fake driver hands to a kernel that was compiled for the host.
#pragma once

#include <stddef.h>

struct Triple {
  unsigned x, y, z;
};

struct Specialised {
  char name[64];
  int value;
};

struct Launch {
  Triple grid, block;
  const void* parameter;
  size_t parameterBytes;
  const Specialised* constants;
  size_t constantCount;
};
