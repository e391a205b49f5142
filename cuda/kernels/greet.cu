// The first kernel that a card runs. It shows that the driver compiles our PTX and takes our constants.
#include "prelude.cuh"

struct Greeting {
  uint32_t* answer;
};

KERNEL void greet(const Greeting greeting) { *greeting.answer = SPECIALISED(question) + 1; }
