// Values on their way between Python and a cell. wire.py describes the format.
namespace tensortutor {

// Python passed something that the function cannot take. The cell's own code has not run.
struct BadCall {
  std::string message;
};

namespace wire {

struct Input {
  at::Storage storage;
  std::string_view sent;
};

struct Exchange {
  std::string request, values;
  size_t position = 0, argument = 0, arguments = 0;
  std::vector<Input> inputs;
  std::vector<at::Tensor> tensors;  // the arguments, then the results
};
Exchange exchange;

template <class T> T read() {
  T value;
  std::memcpy(&value, exchange.request.data() + exchange.position, sizeof value);
  exchange.position += sizeof value;
  return value;
}

std::string_view read_bytes() {
  size_t length = read<int64_t>();
  exchange.position += length;
  return {exchange.request.data() + exchange.position - length, length};
}

std::vector<int64_t> read_integers() {
  std::vector<int64_t> integers(read<int64_t>());
  for (int64_t& integer : integers) integer = read<int64_t>();
  return integers;
}

at::ScalarType read_dtype() {
  std::string name(read_bytes());
  auto found = c10::getStringToDtypeMap().find(name);
  if (found == c10::getStringToDtypeMap().end()) throw BadCall{"cannot take dtype " + name};
  return found->second;
}

void write(std::string& out, int64_t integer) {
  out.append(reinterpret_cast<const char*>(&integer), sizeof integer);
}

void write(std::string& out, std::string_view bytes) {
  write(out, int64_t(bytes.size()));
  out.append(bytes);
}

void write_integers(std::string& out, at::IntArrayRef integers) {
  write(out, int64_t(integers.size()));
  for (int64_t integer : integers) write(out, integer);
}

char peek() { return exchange.request[exchange.position]; }

char expect(std::string_view tags, const char* wanted) {
  static const std::map<char, const char*> names = {
      {'N', "None"},  {'B', "a bool"},  {'I', "an int"}, {'F', "a float"},  {'S', "a str"},
      {'L', "a list"}, {'T', "a tensor"}, {'D', "a dtype"}, {'V', "a device"}};
  char tag = read<char>();
  if (tags.find(tag) == tags.npos)
    throw BadCall{c10::str("needs ", wanted, " in argument ", exchange.argument, ", but got ",
                           names.at(tag))};
  return tag;
}

void read_tensors() {
  for (auto count = read<int64_t>(); count--;) {
    std::string_view sent = read_bytes();
    at::Storage storage(at::Storage::use_byte_size_t(), sent.size(), c10::GetCPUAllocator(), true);
    if (!sent.empty()) std::memcpy(storage.mutable_data(), sent.data(), sent.size());
    exchange.inputs.push_back({storage, sent});
  }
  for (auto count = read<int64_t>(); count--;) {
    at::Storage storage = exchange.inputs[read<int64_t>()].storage;
    at::Tensor tensor = at::empty({0}, at::dtype(read_dtype()));
    auto offset = read<int64_t>();
    auto sizes = read_integers(), strides = read_integers();
    tensor.set_(storage, offset, sizes, strides).set_requires_grad(read<int64_t>());
    if (auto grad = read<int64_t>(); grad >= 0) tensor.mutable_grad() = exchange.tensors[grad];
    exchange.tensors.push_back(tensor);
  }
}

int64_t index_of(const at::Tensor& tensor) {
  for (size_t i = 0; i < exchange.tensors.size(); ++i)
    if (exchange.tensors[i].is_same(tensor)) return i;
  TORCH_CHECK(tensor.is_cpu() && tensor.layout() == at::kStrided && !tensor.is_quantized() &&
                  !tensor.is_nested(),
              "only dense CPU tensors can be returned to Python");
  exchange.tensors.push_back(tensor.resolve_conj().resolve_neg());
  return exchange.tensors.size() - 1;
}

// Which storage holds a tensor, and at what offset. A from_blob tensor may lie inside another's.
std::pair<int64_t, int64_t> place(const at::Tensor& tensor, std::vector<at::Storage>& storages) {
  auto* begin = static_cast<const char*>(tensor.storage().data());
  for (size_t i = 0; i < storages.size(); ++i) {
    if (storages[i].is_alias_of(tensor.storage())) return {i, tensor.storage_offset()};
    auto* other = static_cast<const char*>(storages[i].data());
    if (begin && other && begin >= other && (begin - other) % tensor.itemsize() == 0 &&
        begin + tensor.storage().nbytes() <= other + storages[i].nbytes())
      return {i, (begin - other) / tensor.itemsize() + tensor.storage_offset()};
  }
  storages.push_back(tensor.storage());
  return {storages.size() - 1, tensor.storage_offset()};
}

// The bytes of a storage. Borrowed ones are checked, since Python must never see dead memory.
std::string_view contents(const at::Storage& storage) {
  auto* begin = static_cast<const char*>(storage.data());
  size_t length = begin ? storage.nbytes() : 0;
  if (length && !storage.allocator())
    length = std::min(length, heap::inspect(begin, length).available);
  return {begin, length};
}

std::string reply() {
  std::vector<at::Storage> storages;
  for (const Input& input : exchange.inputs) storages.push_back(input.storage);
  std::string tensors;
  for (size_t i = 0; i < exchange.tensors.size(); ++i) {  // gradients are appended as we go
    at::Tensor tensor = exchange.tensors[i];
    guard::check_result(tensor);
    auto [storage, offset] = place(tensor, storages);
    write(tensors, storage);
    write(tensors, c10::getDtypeNames(tensor.scalar_type()).first);
    write(tensors, offset);
    write_integers(tensors, tensor.sizes());
    write_integers(tensors, tensor.strides());
    write(tensors, int64_t(tensor.requires_grad()) + !tensor.is_leaf());
    write(tensors, tensor.is_leaf() && tensor.grad().defined() ? index_of(tensor.grad()) : -1);
  }
  std::string out = "R";
  write(out, int64_t(storages.size()));
  for (size_t i = 0; i < storages.size(); ++i) {
    std::string_view bytes = contents(storages[i]);
    bool changed = i >= exchange.inputs.size() || bytes != exchange.inputs[i].sent;
    write(out, int64_t(changed));
    if (changed) write(out, bytes);
  }
  write(out, int64_t(exchange.tensors.size()));
  return std::move(out) + tensors + exchange.values;
}

template <class T> void put_tagged(char tag, T value) {
  exchange.values += tag;
  write(exchange.values, value);
}

}  // namespace wire

using wire::exchange;

bool next_argument(size_t parameters, bool required) {
  bool available = exchange.argument < exchange.arguments;
  if (exchange.arguments > parameters || (required && !available))
    throw BadCall{c10::str("takes ", parameters, parameters == 1 ? " argument" : " arguments",
                           ", but got ", exchange.arguments)};
  exchange.argument += available;
  return available;
}

void refuse_signature() {
  throw BadCall{
      "cannot be called from Python: its parameters and result must be tensors, numbers, bools, "
      "strings, dtypes or devices, or vectors, tuples and optionals of those"};
}

at::Tensor take(Type<at::Tensor>) {
  wire::expect("T", "a tensor");
  return exchange.tensors[wire::read<int64_t>()];
}

at::Scalar take(Type<at::Scalar>) {
  char tag = wire::expect("FIB", "a number");
  if (tag == 'F') return wire::read<double>();
  if (tag == 'B') return wire::read<int64_t>() != 0;
  return wire::read<int64_t>();
}

at::ScalarType take(Type<at::ScalarType>) {
  wire::expect("D", "a dtype");
  return wire::read_dtype();
}

at::Device take(Type<at::Device>) {
  wire::expect("VS", "a device");
  return at::Device(std::string(wire::read_bytes()));
}

std::string take(Type<std::string>) {
  wire::expect("S", "a str");
  return std::string(wire::read_bytes());
}

bool take(Type<bool>) {
  wire::expect("B", "a bool");
  return wire::read<int64_t>();
}

double take_real() {
  return wire::expect("FIB", "a number") == 'F' ? wire::read<double>() : wire::read<int64_t>();
}

int64_t take_integer(int64_t lowest, uint64_t highest) {
  wire::expect("IB", "an int");
  auto integer = wire::read<int64_t>();
  if (integer < lowest || (integer > 0 && uint64_t(integer) > highest))
    throw BadCall{c10::str("needs an int from ", lowest, " to ", highest, " in argument ",
                           exchange.argument, ", but got ", integer)};
  return integer;
}

size_t take_length(int64_t required) {
  wire::expect("L", "a list");
  auto length = wire::read<int64_t>();
  if (required >= 0 && length != required)
    throw BadCall{c10::str("needs ", required, " items in argument ", exchange.argument,
                           ", but got ", length)};
  return length;
}

bool take_none() { return wire::peek() == 'N' && wire::read<char>(); }

void put_none() { exchange.values += 'N'; }
void put_integer(int64_t value) { wire::put_tagged('I', value); }
void put_list(size_t length) { wire::put_tagged('L', int64_t(length)); }
void put_tuple(size_t length) { wire::put_tagged('U', int64_t(length)); }
void put(bool value) { wire::put_tagged('B', int64_t(value)); }
void put(std::string_view text) { wire::put_tagged('S', text); }
void put(const std::string& text) { put(std::string_view(text)); }
void put(const char* text) { put(std::string_view(text)); }
void put(at::ScalarType dtype) { wire::put_tagged('D', c10::getDtypeNames(dtype).first); }
void put(caffe2::TypeMeta dtype) { put(dtype.toScalarType()); }
void put(at::Device device) { wire::put_tagged('V', std::string_view(device.str())); }

void put_real(double value) {
  exchange.values += 'F';
  exchange.values.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put(const at::Tensor& tensor) {
  if (tensor.defined()) wire::put_tagged('T', wire::index_of(tensor));
  else put_none();
}

void put(const at::Scalar& value) {
  if (value.isBoolean()) put(value.toBool());
  else if (value.isIntegral(false)) put_integer(value.toLong());
  else put_real(value.toDouble());
}

}  // namespace tensortutor
