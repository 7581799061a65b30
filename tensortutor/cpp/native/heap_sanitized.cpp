// Takes the place of heap.cpp under --sanitize, where AddressSanitizer keeps the ledger.
#include <fcntl.h>
#include <sanitizer/asan_interface.h>

#include "host.h"

void tensortutor::heap::start_tracking() {
  // The sanitizer prints a banner before it calls the hook below.
  if (long nowhere = open("/dev/null", O_WRONLY); nowhere >= 0)
    __sanitizer_set_report_fd(reinterpret_cast<void*>(nowhere));
}

tensortutor::heap::Verdict tensortutor::heap::inspect(const void* begin, size_t length) {
  auto* bad = static_cast<const char*>(__asan_region_is_poisoned(const_cast<void*>(begin), length));
  if (!bad) return {State::fine, length};
  if (bad == begin) return {State::freed, 0};
  return {State::too_short, size_t(bad - static_cast<const char*>(begin))};
}

extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:detect_stack_use_after_return=1:detect_odr_violation=0:symbolize=0"
         ":detect_container_overflow=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
         ":use_sigaltstack=0:verify_asan_link_order=0:malloc_context_size=0";
}

// Runs before the sanitizer prints its two-page report, and so replaces it.
extern "C" void __asan_on_error() {
  tensortutor::die("sanitizer", __asan_get_report_description());
}
