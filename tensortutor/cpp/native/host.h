// What the parts of the host program share. This file needs nothing from torch.
#pragma once

#include <cstddef>

namespace tensortutor {

// Tells Python what went wrong and where in the cell, then ends the worker.
[[noreturn]] void die(const char* kind, const char* message);

// Runs one cell's code on request, until Python hangs up. worker.cpp
[[noreturn]] void work(int channel);

namespace heap {

enum class State { fine, freed, too_short };
struct Verdict {
  State state;
  size_t available;
};

void start_tracking();
// May these bytes be read? Memory that did not come from the heap passes.
Verdict inspect(const void* begin, size_t length);

}  // namespace heap
}  // namespace tensortutor
