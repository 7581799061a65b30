// Checks the memory behind from_blob tensors whenever LibTorch is about to use one. A sanitizer
// alone would miss those reads, since LibTorch itself is not instrumented.
#include <ATen/EmptyTensor.h>
#include <ATen/record_function.h>
#include <c10/core/CPUAllocator.h>

namespace tensortutor::guard {

const char* stack_top;

// The bytes that a tensor can reach, if it borrows them. Empty if LibTorch owns them.
std::span<const char> borrowed(const at::Tensor& tensor) {
  if (!tensor.defined() || !tensor.is_cpu() || tensor.layout() != at::kStrided ||
      tensor.is_nested() || !tensor.has_storage() || tensor.storage().allocator() ||
      tensor.numel() == 0)
    return {};
  auto* begin = static_cast<const char*>(tensor.storage().data());
  if (!begin) return {};
  return {begin + tensor.storage_offset() * tensor.itemsize(),
          at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize())};
}

void check(const at::Tensor& tensor) {
  auto bytes = borrowed(tensor);
  if (bytes.empty()) return;
  heap::Verdict verdict = heap::inspect(bytes.data(), bytes.size());
  if (verdict.state == heap::State::freed) die("dangling", "");
  if (verdict.state == heap::State::too_short)
    die("too_short", c10::str(bytes.size(), " ", verdict.available, " ",
                              c10::getDtypeNames(tensor.scalar_type()).first).c_str());
}

// Once the cell's function has returned, nothing of its stack is left.
void check_result(const at::Tensor& tensor) {
  constexpr ptrdiff_t kStackSize = 8 << 20;
  auto bytes = borrowed(tensor);
  if (!bytes.empty() && bytes.data() < stack_top && bytes.data() > stack_top - kStackSize)
    die("dangling", "");
  check(tensor);
}

std::unique_ptr<at::ObserverContext> check_inputs(const at::RecordFunction& operation) {
  for (const c10::IValue& input : operation.inputs()) {
    if (input.isTensor()) check(input.toTensor());
    if (input.isList())
      for (const c10::IValue& item : input.toListRef())
        if (item.isTensor()) check(item.toTensor());
  }
  return nullptr;
}

// Tensors get their memory from `new`, so that borrowing from a dead tensor is caught too.
struct TrackedAllocator final : at::Allocator {
  static constexpr std::align_val_t kAlignment{64};
  static void release(void* memory) { ::operator delete(memory, kAlignment); }

  at::DataPtr allocate(size_t size) override {
    void* memory = size ? ::operator new(size, kAlignment) : nullptr;
    return {memory, memory, &release, at::Device(at::kCPU)};
  }
  at::DeleterFnPtr raw_deleter() const override { return &release; }
  void copy_data(void* to, const void* from, size_t count) const override {
    default_copy_data(to, from, count);
  }
};

void start(const void* top_of_stack) {
  stack_top = static_cast<const char*>(top_of_stack);
  heap::start_tracking();
  c10::SetCPUAllocator(new TrackedAllocator, 1);
  at::addGlobalCallback(
      at::RecordFunctionCallback(check_inputs).needsInputs(true).scopes({at::RecordScope::FUNCTION}));
}

}  // namespace tensortutor::guard
