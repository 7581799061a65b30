// Makes a cell's functions callable from Python. Every cell compiles what it uses of this file, so
// it is thin: the work is done by plain functions in the host (wire.cpp).
#pragma once

// The body of a blank answer. Python sees NotImplementedError.
[[noreturn]] void not_attempted();

namespace tensortutor {

template <class T> struct Type {};
template <class... T> struct Types {};

// Arguments are taken one at a time from the request, and results are put into the reply.
at::Tensor take(Type<at::Tensor>);
at::Scalar take(Type<at::Scalar>);
at::ScalarType take(Type<at::ScalarType>);
at::Device take(Type<at::Device>);
std::string take(Type<std::string>);
bool take(Type<bool>);
double take_real();
int64_t take_integer(int64_t lowest, uint64_t highest);
size_t take_length(int64_t required = -1);
bool take_none();
bool next_argument(size_t parameters, bool required);

void put(const at::Tensor&);
void put(const at::Scalar&);
void put(at::ScalarType);
void put(caffe2::TypeMeta);
void put(at::Device);
void put(std::string_view);
void put(const std::string&);
void put(const char*);
void put(bool);
void put_real(double);
void put_integer(int64_t);
void put_list(size_t length);
void put_tuple(size_t length);
void put_none();

bool offer(const char* name, void (*call)());
[[noreturn]] void refuse_signature();

// How a parameter is kept during the call. A view needs something to look at.
template <class T> struct Kept { using type = T; };
template <class T> struct Kept<c10::ArrayRef<T>> { using type = std::vector<T>; };
template <class T> struct Kept<std::span<T>> { using type = std::vector<std::remove_cv_t<T>>; };
template <> struct Kept<std::string_view> { using type = std::string; };
template <class T> using kept_t = typename Kept<std::remove_cvref_t<T>>::type;

template <class T, class... Any> constexpr bool one_of = (std::is_same_v<T, Any> || ...);
template <class T> concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

// Which types cross. A function with any other is still fine as a helper within the cell.
template <class T> constexpr bool crosses = std::is_arithmetic_v<T> ||
    one_of<T, at::Tensor, at::Scalar, at::ScalarType, at::Device, std::string>;
template <class T> constexpr bool crosses<std::vector<T>> = crosses<T>;
template <class T> constexpr bool crosses<std::optional<T>> = crosses<T>;
template <class T, size_t N> constexpr bool crosses<std::array<T, N>> = crosses<T>;
template <class... T> constexpr bool crosses<std::pair<T...>> = (crosses<T> && ...);
template <class... T> constexpr bool crosses<std::tuple<T...>> = (crosses<T> && ...);
template <class T> constexpr bool returns =
    crosses<kept_t<T>> || one_of<std::remove_cvref_t<T>, void, const char*, caffe2::TypeMeta>;

template <Number T> T take(Type<T>) {
  if constexpr (std::is_floating_point_v<T>) return static_cast<T>(take_real());
  else return static_cast<T>(
      take_integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}
template <class T> std::vector<T> take(Type<std::vector<T>>) {
  std::vector<T> items;
  size_t length = take_length();
  items.reserve(length);  // exactly, so that reading past the end is caught
  while (length--) items.push_back(take(Type<T>{}));
  return items;
}
template <class T> std::optional<T> take(Type<std::optional<T>>) {
  if (take_none()) return std::nullopt;
  return take(Type<T>{});
}
template <class T, size_t N> std::array<T, N> take(Type<std::array<T, N>>) {
  take_length(N);
  std::array<T, N> items;
  for (T& item : items) item = take(Type<T>{});
  return items;
}
template <class... T> std::pair<T...> take(Type<std::pair<T...>>) {
  take_length(2);
  return {take(Type<T>{})...};
}
template <class... T> std::tuple<T...> take(Type<std::tuple<T...>>) {
  take_length(sizeof...(T));
  return std::tuple<T...>{take(Type<T>{})...};
}

template <class T> void put_value(const T& value) {
  if constexpr (std::is_floating_point_v<T>) put_real(value);
  else if constexpr (Number<T>) put_integer(static_cast<int64_t>(value));
  else if constexpr (one_of<T, bool, at::Tensor, at::Scalar, at::ScalarType, caffe2::TypeMeta,
                            at::Device, std::string, std::string_view, const char*>) put(value);
  else if constexpr (requires { value.has_value(); }) {
    if (value) put_value(*value);
    else put_none();
  } else if constexpr (requires { value.size(); }) {
    put_list(value.size());
    for (size_t i = 0; i < value.size(); ++i) put_value<typename T::value_type>(value[i]);
  } else {
    put_tuple(std::tuple_size_v<T>);
    std::apply([](const auto&... item) { (put_value(item), ...); }, value);
  }
}

// `call` forwards to the function by name, which lets its default arguments apply.
template <class Call, class... Given>
void invoke(Call call, Types<>, Given&&... given) {
  next_argument(sizeof...(Given), false);
  if constexpr (std::is_void_v<decltype(call(static_cast<Given&&>(given)...))>) {
    call(static_cast<Given&&>(given)...);
    put_none();
  } else {
    put_value(call(static_cast<Given&&>(given)...));
  }
}
template <class Call, class Next, class... Rest, class... Given>
void invoke(Call call, Types<Next, Rest...>, Given&&... given) {
  constexpr bool has_default = requires { call(static_cast<Given&&>(given)...); };
  if (next_argument(sizeof...(Given) + 1 + sizeof...(Rest), !has_default)) {
    auto value = take(Type<kept_t<Next>>{});
    using Passed = std::conditional_t<std::is_rvalue_reference_v<Next>, decltype(value)&&,
                   std::conditional_t<std::is_same_v<Next, decltype(value)>, Next&&, decltype(value)&>>;
    invoke(call, Types<Rest...>{}, static_cast<Given&&>(given)..., static_cast<Passed>(value));
  } else if constexpr (has_default) {
    invoke(call, Types<>{}, static_cast<Given&&>(given)...);
  }
}

template <class Result, class... Parameters, class Call>
void serve(Result (*)(Parameters...), Call call) {
  if constexpr (returns<Result> && (crosses<kept_t<Parameters>> && ...))
    invoke(call, Types<Parameters...>{});
  else refuse_signature();
}

// A cell's function may share its name with one from a header, such as `sum` or `round`. Declaring
// its parameters again picks the cell's own.
template <class... Parameters> struct Pick {
  template <class Result> static auto from(Result (*function)(Parameters...)) { return function; }
};
template <class... Parameters> Pick<Parameters...> picker(void (*)(Parameters...));

}  // namespace tensortutor

// Runs when the cell is loaded.
#define TENSORTUTOR_OFFER(name)                                                         \
  static const bool tensortutor_offers_##name = ::tensortutor::offer(#name, [] {        \
    ::tensortutor::serve(                                                               \
        decltype(::tensortutor::picker(tensortutor_##name))::from(::name),              \
        [](auto&&... given) -> decltype(::name(static_cast<decltype(given)>(given)...)) { \
          return ::name(static_cast<decltype(given)>(given)...);                        \
        });                                                                             \
  });
