// Knows which heap blocks are alive, so that a tensor over dead memory is caught every time.
//
// Freed blocks are held back for a while, because an address that was handed out again would look
// alive. Unlike AddressSanitizer this needs no instrumented code and no vast address space, so it
// is always on, and works under a grader's memory limit.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <new>

#include "host.h"

namespace {

constexpr size_t kHeldBack = size_t{128} << 20;
constexpr size_t kLarge = kHeldBack / 8;  // larger blocks keep their address but not their pages
constexpr size_t kScribbled = 1 << 16;

template <class T> struct Untracked {
  using value_type = T;
  Untracked() = default;
  template <class U> Untracked(const Untracked<U>&) {}
  T* allocate(size_t count) {
    if (void* memory = std::malloc(count * sizeof(T))) return static_cast<T*>(memory);
    throw std::bad_alloc();
  }
  void deallocate(T* memory, size_t) { std::free(memory); }
  bool operator==(const Untracked&) const = default;
};

struct Block {
  size_t size;
  bool freed;
  size_t cost() const { return std::min(size, kLarge) + 128; }
};

struct Ledger {
  std::mutex lock;
  std::map<uintptr_t, Block, std::less<>, Untracked<std::pair<const uintptr_t, Block>>> blocks;
  std::deque<uintptr_t, Untracked<uintptr_t>> held;
  size_t held_bytes = 0, live_bytes = 0;
  // A runaway allocation should fail in the cell before the machine starts to swap.
  size_t limit = size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
};
Ledger* ledger = nullptr;

void* allocate(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), std::max(size, size_t{1})))
    throw std::bad_alloc();
  if (!ledger) return memory;
  std::lock_guard guard(ledger->lock);
  if (size > ledger->limit - ledger->live_bytes) {
    std::free(memory);
    throw std::bad_alloc();
  }
  ledger->blocks[uintptr_t(memory)] = {size, false};
  ledger->live_bytes += size;
  return memory;
}

void retire(uintptr_t address, Block& block) {
  block.freed = true;
  ledger->live_bytes -= block.size;
  if (block.size > kLarge) {
    uintptr_t page = sysconf(_SC_PAGESIZE), first = (address + page - 1) / page * page;
    madvise(reinterpret_cast<void*>(first), (address + block.size - first) / page * page,
            MADV_DONTNEED);
  }
  // A read through a stale pointer must not find the right numbers by luck.
  std::memset(reinterpret_cast<void*>(address), 0xDD, std::min(block.size, kScribbled));
  ledger->held.push_back(address);
  ledger->held_bytes += block.cost();
  while (ledger->held_bytes > kHeldBack) {
    auto oldest = ledger->blocks.find(ledger->held.front());
    ledger->held.pop_front();
    if (oldest == ledger->blocks.end() || !oldest->second.freed) continue;
    ledger->held_bytes -= oldest->second.cost();
    std::free(reinterpret_cast<void*>(oldest->first));
    ledger->blocks.erase(oldest);
  }
}

void release(void* memory) noexcept {
  if (!ledger || !memory) return std::free(memory);
  std::unique_lock guard(ledger->lock);
  auto found = ledger->blocks.find(uintptr_t(memory));
  if (found != ledger->blocks.end() && !found->second.freed)
    return retire(found->first, found->second);
  bool twice = found != ledger->blocks.end();
  guard.unlock();
  if (twice) tensortutor::die("sanitizer", "double-free");
  std::free(memory);
}

}  // namespace

void tensortutor::heap::start_tracking() { ledger = new Ledger; }

tensortutor::heap::Verdict tensortutor::heap::inspect(const void* begin, size_t length) {
  std::lock_guard guard(ledger->lock);
  auto after = ledger->blocks.upper_bound(uintptr_t(begin));
  if (after == ledger->blocks.begin()) return {State::fine, length};
  const auto& [address, block] = *std::prev(after);
  size_t offset = uintptr_t(begin) - address;
  if (offset >= block.size) return {State::fine, length};
  if (block.freed) return {State::freed, 0};
  size_t available = block.size - offset;
  return {length > available ? State::too_short : State::fine, available};
}

// The standard library's other forms of new and delete call these.
void* operator new(size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t to) { return allocate(size, size_t(to)); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { release(memory); }
