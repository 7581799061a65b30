// What every cell starts with. It is precompiled once, which is where the speed comes from.
#ifndef TENSORTUTOR_PRELUDE_H
#define TENSORTUTOR_PRELUDE_H

// LibTorch is a release build, and some of its classes have another layout without this.
#define NDEBUG

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#ifndef __clang__
// Unoptimised g++ emits every static function, used or not, unless it is inline. These two would
// drag some 600 others into each cell.
namespace c10 {
namespace detail {
struct ListImpl;
}
template <typename T>
static inline T createVectorLikeFromList(const detail::ListImpl*);
template <typename T>
static inline std::vector<T> createVectorFromList(const detail::ListImpl*);
}  // namespace c10
#endif

// All of <torch/torch.h> but its slow parts: nn, optim, data, jit and archives.
#include <torch/types.h>

#include <ATen/Parallel.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/grad_mode.h>
#include <torch/cuda.h>
#include <torch/fft.h>
#include <torch/special.h>
#include <torch/version.h>

namespace torch {
// As in <torch/serialize.h>, which is too slow to include for two functions.
TORCH_API std::vector<char> pickle_save(const torch::IValue& ivalue);
TORCH_API torch::IValue pickle_load(const std::vector<char>& data);
}  // namespace torch

#ifdef TENSORTUTOR_ALL_OF_TORCH
#include <torch/torch.h>
#endif

#include "bindings.h"
#include "common_templates.h"

#ifdef __clang__
// clang leaves virtual functions of templates to the end of each cell, unless something calls them
// here. These few took over a third of a small cell's time.
namespace tensortutor {
inline void instantiate(c10::ListType& a, c10::FutureType& b, c10::AwaitType& c, c10::RRefType& d) {
  [](auto&... type) { (type.SingleElementType::equals(type), ...); }(a, b, c, d);
}
}  // namespace tensortutor
#endif

// A cell's own asserts do work.
#undef NDEBUG
#include <cassert>
#define NDEBUG

#ifdef TENSORTUTOR_GCC_PLUGIN
#pragma tensortutor instantiate
#endif

#endif
