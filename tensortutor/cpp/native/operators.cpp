// Calls a cell's TORCH_LIBRARY operators through this process's own dispatcher.
#include <ATen/core/dispatch/Dispatcher.h>

namespace tensortutor::operators {

// Reports the schema of each operator that is defined while it listens.
struct Listener final : c10::OpRegistrationListener {
  std::vector<std::string>* schemas = nullptr;
  void onOperatorRegistered(const c10::OperatorHandle& handle) override {
    if (schemas) schemas->push_back(c10::toString(handle.schema()));
  }
  void onOperatorDeregistered(const c10::OperatorHandle&) override {}
};

std::vector<std::string> defined_by(const std::function<void()>& load) {
  std::vector<std::string> schemas;
  auto* listener = new Listener;
  auto listening = c10::Dispatcher::singleton().addRegistrationListener(
      std::unique_ptr<c10::OpRegistrationListener>(listener));
  listener->schemas = &schemas;  // only now: it has just been told of all the old ones
  load();
  return schemas;
}

c10::IValue take_as(const c10::TypePtr& type) {
  switch (type->kind()) {
    case c10::TypeKind::OptionalType:
      return take_none() ? c10::IValue() : take_as(type->containedType(0));
    case c10::TypeKind::ListType: {
      c10::impl::GenericList items(type->containedType(0));
      for (size_t left = take_length(); left--;) items.push_back(take_as(type->containedType(0)));
      return items;
    }
    case c10::TypeKind::FloatType: return take_real();
    default: break;
  }
  switch (wire::peek()) {
    case 'T': return take(Type<at::Tensor>{});
    case 'S': return take(Type<std::string>{});
    case 'D': return take(Type<at::ScalarType>{});
    case 'V': return take(Type<at::Device>{});
    default: return take(Type<at::Scalar>{});
  }
}

void put_result(const c10::IValue& value) {
  if (value.isNone()) put_none();
  else if (value.isTensor()) put(value.toTensor());
  else if (value.isString()) put(value.toStringRef());
  else if (value.isScalar()) put(value.toScalar());
  else {
    put_list(value.toListRef().size());
    for (const c10::IValue& item : value.toListRef()) put_result(item);
  }
}

void call(const std::string& name) {
  size_t dot = name.find('.');
  c10::OperatorHandle handle = c10::Dispatcher::singleton().findSchemaOrThrow(
      name.substr(0, dot).c_str(), dot == name.npos ? "" : name.c_str() + dot + 1);
  const auto& parameters = handle.schema().arguments();
  torch::jit::Stack stack;
  for (const c10::Argument& parameter : parameters) {
    next_argument(parameters.size(), true);
    stack.push_back(take_as(parameter.type()));
  }
  handle.callBoxed(stack);
  if (stack.empty()) put_none();
  if (stack.size() > 1) put_tuple(stack.size());
  for (const c10::IValue& result : stack) put_result(result);
}

}  // namespace tensortutor::operators
