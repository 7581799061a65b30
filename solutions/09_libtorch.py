# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [03_views, 05_broadcasting, 07_autograd]
#     grade_lessons: false
# ---

# %% [markdown]
# # LibTorch
#
# PyTorch's tensors are written in C++, and that library, **LibTorch**, is yours to call. People do
# so to ship a model without Python, or to write a loop that Python would run too slowly. After this
# chapter you can make, reshape, index and differentiate tensors in C++, and reach single elements
# at full speed.
#
# You need basic C++ (functions, loops, `std::vector`) and a compiler; `tensortutor doctor` tells
# you whether you have one. The first C++ cell takes about a minute, once. Later ones take seconds.

# %% setup
# %load_ext tensortutor
import torch

from tensortutor import check, require, show, tabulate

# %% [markdown]
# ## The same tensor
#
# A cell that starts with `%%cpp` is compiled and run. It needs no includes and no `main`. Here are
# the same lines in both languages. The dot after `torch` becomes `::`, and a shape goes in braces.

# %%
x = torch.arange(6).view(2, 3)
print(x * 10)

# %%
# %%cpp
# torch::Tensor x = torch::arange(6).view({2, 3});
# std::cout << x * 10 << "\n";

# %% [markdown]
# There is only one type, `torch::Tensor`. It comes from **ATen**, the tensor library under PyTorch,
# so error messages call it `at::Tensor`. You will often write `auto` instead, which lets the
# compiler fill in the type.
#
# Unlike `std::vector<float>`, the type does not say what it holds. The dtype, the shape and the
# device are known only when the program runs, as in Python. So a wrong shape is an exception, not a
# compiler error.

# %% raises
# %%cpp
# auto wrong = torch::ones({2, 3}) + torch::ones({4});

# %% [markdown]
# A function that you define in a `%%cpp` cell can be called from Python. That is how the checks
# test your answers.

# %%
# %%cpp
# torch::Tensor row_sums(torch::Tensor x) {
#   // C++ has no keyword arguments, so people name them in comments.
#   return x.sum(1, /*keepdim=*/true);
# }

# %%
show(x=x, row_sums=row_sums(x))

# %% exercise rescale [markdown]
# ### Your first function
#
# Map the values of `x` linearly, so that `low` becomes 0 and `high` becomes 1. `high` is above
# `low`. Write your code in place of `not_attempted();`.
#
# Hint: How would you write it in Python? The operators are the same.
#
# Hint: Subtract, divide by the width of the range, and do not forget `return` and the semicolon.

# %% answer
# %%cpp
# // [rows, cols] -> [rows, cols]
# torch::Tensor rescale(torch::Tensor x, double low, double high) {
#   // BEGIN SOLUTION
#   return (x - low) / (high - low);
#   // END SOLUTION
# }

# %% check
def expected(x, low, high):
    return tabulate(x.shape, lambda i, j: 1 - (high - x[i, j].item()) / (high - low))

def inputs(draw):
    return draw.floats("rows? cols"), draw.number(-9, -1), draw.number(1, 9)

check(rescale, expected, inputs)
### BEGIN HIDDEN TESTS
check(rescale, expected, inputs, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor rescale(torch::Tensor x, double low, double high) {
#   return x.sub(low).div_(high - low);
# }

# %% wrong input-changed
# %%cpp
# torch::Tensor rescale(torch::Tensor x, double low, double high) {
#   x -= low;
#   return x / (high - low);
# }

# %% wrong wrong-scale
# %%cpp
# torch::Tensor rescale(torch::Tensor x, double low, double high) { return (x - low) / high; }

# %% [markdown]
# A `torch::Tensor` is a handle, like a Python name. Copying it, or passing it by value, copies no
# elements, so a change in place shows through every handle. `clone` makes a real copy. To get
# the number out of a one-element tensor, tell `item` which C++ type you want: `item<float>()`.

# %%
# %%cpp
# auto a = torch::zeros({3});
# auto alias = a;
# auto copy = a.clone();
# a += 1;
# std::cout << "alias: " << alias.sum().item<float>() << "\n";
# std::cout << "copy:  " << copy.sum().item<float>() << "\n";

# %% [markdown]
# ## Factories and shapes
#
# Every factory of chapter 01 is there. What Python has as an attribute is a method here: `sizes()`
# is the shape, and `size(d)` one size. Sizes are `int64_t`, C++'s 64-bit integer. Several sizes or
# dimensions always go in braces: `view(2, 3)` does not compile.

# %%
# %%cpp
# std::vector<torch::Tensor> made = {
#     torch::empty({2, 3}),     torch::zeros({2, 3}),     torch::ones({2, 3}),
#     torch::full({2, 3}, 7.5), torch::eye(3),            torch::arange(2, 10, 2),
#     torch::linspace(0, 1, 5), torch::logspace(0, 3, 4), torch::rand({2, 3}),
#     torch::randn({2, 3}),     torch::randperm(4),       torch::randint(0, 10, {2, 3}),
# };
# for (auto t : made) std::cout << t.sizes() << " " << t.dtype() << "\n";

# %%
# %%cpp
# auto cube = torch::arange(24).reshape({2, 3, -1});
# std::cout << "dim " << cube.dim() << ", sizes " << cube.sizes() << ", strides " << cube.strides()
#           << ", last size " << cube.size(-1) << ", numel " << cube.numel() << "\n";
# std::cout << cube.permute({2, 0, 1}).sizes() << cube.sum({0, 2}).sizes() << "\n";

# %% exercise numbered_by_column [markdown]
# ### Number the seats
#
# Return an int64 matrix of `rows` by `cols` that holds 1, 2, 3 and so on, counting **down the
# columns**: the first column holds 1 to `rows`.
#
# Hint: `reshape` fills rows first. Which shape, filled that way, is the transpose of what you want?
#
# Hint: `torch::arange(start, stop)` leaves out `stop`. The transpose is `.t()`.

# %% answer
# %%cpp
# // -> [rows, cols]
# torch::Tensor numbered_by_column(int64_t rows, int64_t cols) {
#   // BEGIN SOLUTION
#   return torch::arange(1, rows * cols + 1).reshape({cols, rows}).t();
#   // END SOLUTION
# }

# %% check
def expected(rows, cols):
    return tabulate([rows, cols], lambda i, j: 1 + i + j * rows)

check(numbered_by_column, expected, lambda draw: tuple(draw.shape("rows cols")))
### BEGIN HIDDEN TESTS
check(numbered_by_column, expected, [(9, 7), (1, 12)], hidden="larger halls")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor numbered_by_column(int64_t rows, int64_t cols) {
#   return 1 + torch::arange(rows).unsqueeze(1) + rows * torch::arange(cols);
# }

# %% wrong wrong-order
# %%cpp
# torch::Tensor numbered_by_column(int64_t rows, int64_t cols) {
#   return torch::arange(1, rows * cols + 1).reshape({rows, cols});
# }

# %% wrong off-by-one
# %%cpp
# torch::Tensor numbered_by_column(int64_t rows, int64_t cols) {
#   return torch::arange(rows * cols).reshape({cols, rows}).t();
# }

# %% exercise centre_channels [markdown]
# ### Centre each channel
#
# From every pixel, subtract the mean of its colour channel, taken over all images, rows and
# columns.
#
# Hint: Which three dimensions does the mean run over, and what shape must it have to broadcast?
#
# Hint: The dimensions go in braces, and `keepdim` is the argument after them.

# %% answer
# %%cpp
# // [batch, channels, height, width] -> the same shape
# torch::Tensor centre_channels(torch::Tensor images) {
#   // BEGIN SOLUTION
#   return images - images.mean({0, 2, 3}, /*keepdim=*/true);
#   // END SOLUTION
# }

# %% check
def expected(images):
    means = [
        sum(images[:, c].flatten().tolist()) / images[:, c].numel() for c in range(images.size(1))
    ]
    return tabulate(images.shape, lambda b, c, i, j: images[b, c, i, j] - means[c])

def inputs(draw):
    return draw.floats("batch channels height width")

check(centre_channels, expected, inputs)
### BEGIN HIDDEN TESTS
check(centre_channels, expected, inputs, hidden="other batches")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor centre_channels(torch::Tensor images) {
#   auto means = images.transpose(0, 1).flatten(1).mean(1);
#   return images - means.view({-1, 1, 1});
# }

# %% wrong wrong-dimension
# %%cpp
# torch::Tensor centre_channels(torch::Tensor images) { return images - images.mean(1, true); }

# %% wrong missing-dimension
# %%cpp
# torch::Tensor centre_channels(torch::Tensor images) { return images - images.mean({0, 2, 3}); }

# %% [markdown]
# ## `TensorOptions`
#
# Python's four keyword arguments, `dtype`, `layout`, `device` and `requires_grad`, travel in one
# object that is a factory's last argument. Each setter returns the changed options, so they chain.
# `layout` chooses between ordinary, strided tensors and sparse ones. You may read that it is being
# removed; it is still there.

# %%
# %%cpp
# auto options = torch::TensorOptions()
#                    .dtype(torch::kFloat64)
#                    .layout(torch::kStrided)
#                    .device(torch::kCPU)
#                    .requires_grad(true);
# auto w = torch::zeros({3}, options);
# std::cout << w.dtype() << " " << w.layout() << " " << w.device() << " "
#           << w.requires_grad() << "\n";
#
# // Shorthands: one option alone, a chain without TensorOptions(), and another tensor's options.
# std::cout << torch::zeros({3}, torch::kInt32).dtype() << "\n";
# std::cout << torch::zeros({3}, torch::dtype(torch::kUInt8).device(torch::kCPU)).dtype() << "\n";
# std::cout << torch::zeros({3}, w.options()).dtype() << "\n";
#
# // `to` converts, and returns the result. With a GPU, to(torch::kCUDA) moves.
# std::cout << w.to(torch::kFloat32).dtype() << "\n";

# %% [markdown]
# A dtype prints as the C++ type of its elements.
#
# | Python | LibTorch | C++ element | Prints as |
# | :--- | :--- | :--- | :--- |
# | `torch.float32` | `torch::kFloat32` | `float` | `float` |
# | `torch.float64` | `torch::kFloat64` | `double` | `double` |
# | `torch.int64` | `torch::kInt64` | `int64_t` | `long int` |
# | `torch.int32` | `torch::kInt32` | `int32_t` | `int` |
# | `torch.uint8` | `torch::kUInt8` | `uint8_t` | `unsigned char` |

# %% exercise with_bias_column [markdown]
# ### Match the input
#
# Return `x` with a column of ones added on the right. `x` may have any dtype, and the result must
# have the same one. In C++, `cat` is written `torch::cat({a, b}, dim)`.
#
# Hint: Which dtype does `torch::ones` give if you say nothing, and what does `cat` make of that?
#
# Hint: Give the factory the options of `x`.

# %% answer
# %%cpp
# // [rows, cols] -> [rows, cols + 1]
# torch::Tensor with_bias_column(torch::Tensor x) {
#   // BEGIN SOLUTION
#   return torch::cat({x, torch::ones({x.size(0), 1}, x.options())}, 1);
#   // END SOLUTION
# }

# %% check
def expected(x):
    rows, cols = x.shape
    return tabulate([rows, cols + 1], lambda i, j: x[i, j] if j < cols else 1, x.dtype)

inputs = [lambda draw: draw.floats("rows? cols"), lambda draw: draw.ints("rows cols")]
check(with_bias_column, expected, inputs)
### BEGIN HIDDEN TESTS
inputs = [(torch.eye(2, dtype=dtype),) for dtype in (torch.float16, torch.float64, torch.uint8)]
check(with_bias_column, expected, inputs, hidden="other dtypes")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor with_bias_column(torch::Tensor x) {
#   auto result = x.new_ones({x.size(0), x.size(1) + 1});
#   result.narrow(1, 0, x.size(1)).copy_(x);
#   return result;
# }

# %% wrong wrong-dtype
# %%cpp
# torch::Tensor with_bias_column(torch::Tensor x) {
#   return torch::cat({x, torch::ones({x.size(0), 1})}, 1);
# }

# %% wrong wrong-order
# %%cpp
# torch::Tensor with_bias_column(torch::Tensor x) {
#   return torch::cat({torch::ones({x.size(0), 1}, x.options()), x}, 1);
# }

# %% [markdown]
# ### Two dtype surprises
#
# `torch::tensor` takes values in braces, and gives floats Python's default, float32. Its twin
# `at::tensor` keeps the C++ type, and `1.0` is a `double`. Stay with `torch::`.
#
# `randint` leaves out its upper bound and gives int64, as in Python. But pass it options that name
# no dtype, and it gives floats.

# %%
# %%cpp
# std::cout << torch::tensor({{1, 2, 3}, {4, 5, 6}}) << "\n";
# std::cout << "torch::tensor: " << torch::tensor({1.0}).dtype() << "\n";
# std::cout << "at::tensor:    " << at::tensor({1.0, 2.0}).dtype() << "\n";
#
# torch::manual_seed(0);
# auto draws = torch::randint(1, 9, {1000});
# std::cout << "randint(1, 9): " << draws.dtype() << ", from " << draws.min().item<int64_t>()
#           << " to " << draws.max().item<int64_t>() << "\n";
# std::cout << "with options:  " << torch::randint(1, 9, {1000}, torch::kCPU).dtype() << "\n";

# %% exercise random_labels [markdown]
# ### Fix the bug: the labels are not labels
#
# `random_labels` should give `count` int64 labels, each from 0 to `classes - 1`, on the device of
# the tensor `like`. It has two mistakes. Repair both.
#
# Hint: Does `randint` ever give its upper bound? And which dtype do these options name?
#
# Hint: `like.device()` is only a device, so nothing chains onto it. Start from `torch::dtype(…)`,
# or from `like.options()`.

# %% answer
# %%cpp
# // -> [count] int64
# torch::Tensor random_labels(int64_t count, int64_t classes, torch::Tensor like) {
#   // BEGIN SOLUTION
#   return torch::randint(0, classes, {count}, torch::dtype(torch::kInt64).device(like.device()));
#   // END SOLUTION
# }
#
# // For the check. "Meta" is a device that every machine has: its tensors hold no values.
# bool follows_like() { return random_labels(2, 2, torch::empty({1}, torch::kMeta)).is_meta(); }

# %% check
def probe(random_labels, count, classes, like):
    labels = random_labels(count, classes, like)
    require(labels.shape == (count,), f"The shape should be [{count}], not {list(labels.shape)}.")
    require(follows_like(), "The labels are not on the device of `like`.", "wrong-device")
    return {"the labels that came up": labels.unique()}

def expected(count, classes, like):
    return {"the labels that came up": torch.tensor(range(classes))}

check(random_labels, expected, [(300, 3, torch.ones(1)), (500, 5, torch.ones(2))], probe=probe)
### BEGIN HIDDEN TESTS
inputs = [(2000, 10, torch.ones(1).double()), (200, 2, torch.ones(1).byte())]
check(random_labels, expected, inputs, probe=probe, hidden="other numbers of classes")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor random_labels(int64_t count, int64_t classes, torch::Tensor like) {
#   return torch::randint(classes, {count}).to(like.device());
# }
# bool follows_like() { return random_labels(2, 2, torch::empty({1}, torch::kMeta)).is_meta(); }

# %% bug off-by-one
# %%cpp
# torch::Tensor random_labels(int64_t count, int64_t classes, torch::Tensor like) {
#   return torch::randint(0, classes - 1, {count}, like.device());
# }
#
# // For the check. "Meta" is a device that every machine has: its tensors hold no values.
# bool follows_like() { return random_labels(2, 2, torch::empty({1}, torch::kMeta)).is_meta(); }

# %% wrong wrong-dtype
# %%cpp
# torch::Tensor random_labels(int64_t count, int64_t classes, torch::Tensor like) {
#   return torch::randint(0, classes, {count}, like.device());
# }
# bool follows_like() { return random_labels(2, 2, torch::empty({1}, torch::kMeta)).is_meta(); }

# %% wrong wrong-device
# %%cpp
# torch::Tensor random_labels(int64_t count, int64_t classes, torch::Tensor like) {
#   return torch::randint(0, classes, {count});
# }
# bool follows_like() { return random_labels(2, 2, torch::empty({1}, torch::kMeta)).is_meta(); }

# %% [markdown]
# ## Indexing
#
# C++ cannot put a colon in brackets, so indexing is a method that takes the indices in braces. The
# names below live in `torch::indexing`: the line `using namespace torch::indexing;` lets a cell
# write them without that prefix. One integer may still go in brackets, as in `t[1]` or `t[1][2]`.
#
# | Python | C++ |
# | :--- | :--- |
# | `t[1, 2]` | `t.index({1, 2})` |
# | `t[:, 1:3]` | `t.index({Slice(), Slice(1, 3)})` |
# | `t[1:, ::2]` | `t.index({Slice(1, None), Slice(None, None, 2)})` |
# | `t[..., None]` | `t.index({Ellipsis, None})` |
# | `t[mask]` | `t.index({mask})` |
# | `t[0, :] = v` | `t.index_put_({0, Slice()}, v)` |

# %%
show.index(torch.arange(12).view(3, 4))[1:, ::2]

# %%
# %%cpp
# using namespace torch::indexing;
# auto grid = torch::arange(12).view({3, 4});
# std::cout << grid.index({Slice(1, None), Slice(None, None, 2)}) << "\n";

# %% exercise index_shapes [markdown]
# ### Predict the shapes
#
# `t` has shape `[a, b, c]`, and each size is at least 2. Return the shapes of these three, in order
# and in terms of `a`, `b` and `c`. Write them as nested braces, such as `{{a, b}, {1, c}, {a, b,
# c}}`.
#
# 1. `t.index({Slice(), 0})`
# 2. `t.index({Slice(1), None, Ellipsis, -1})`
# 3. `t.index({Slice(None, 1), Slice(0, 2)})`
#
# Hint: Translate each into Python first. The one argument of `Slice(1)` is its start.
#
# Hint: An integer removes its dimension, a slice keeps it, and `None` on its own adds a 1.

# %% answer
# %%cpp
# std::vector<std::vector<int64_t>> index_shapes(int64_t a, int64_t b, int64_t c) {
#   // BEGIN SOLUTION
#   return {{a, c}, {a - 1, 1, b}, {1, 2, c}};
#   // END SOLUTION
# }

# %% check
def expected(a, b, c):
    t = torch.zeros(a, b, c)
    return [t[:, 0].shape, t[1:, None, ..., -1].shape, t[:1, 0:2].shape]

check(index_shapes, expected, lambda draw: tuple(draw.shape("a>=2 b>=2 c>=2")), prediction=True)
### BEGIN HIDDEN TESTS
check(index_shapes, expected, [(9, 7, 8), (5, 11, 6)], prediction=True, hidden="larger sizes")
### END HIDDEN TESTS

# %% twin
# %%cpp
# std::vector<std::vector<int64_t>> index_shapes(int64_t a, int64_t b, int64_t c) {
#   std::vector<int64_t> first{a, c}, second{--a, 1, b}, third{1, 2, c};
#   return {first, second, third};
# }

# %% wrong
# %%cpp
# std::vector<std::vector<int64_t>> index_shapes(int64_t a, int64_t b, int64_t c) {
#   return {{a, c}, {1, 1, b}, {1, 2, c}};
# }

# %% wrong missing-dimension
# %%cpp
# std::vector<std::vector<int64_t>> index_shapes(int64_t a, int64_t b, int64_t c) {
#   return {{a, c}, {a - 1, 1, b}, {2, c}};
# }

# %% exercise recent_steps [markdown]
# ### Translate a slice
#
# Return what Python writes as `x[..., -count:, ::2]`: the last `count` time steps, and every second
# feature. `x` has two or more dimensions.
#
# Hint: Which name stands for `...`, and which for a part of a slice that is left out?
#
# Hint: You need three indices in the braces: one `Ellipsis` and two `Slice`s.

# %% answer
# %%cpp
# using namespace torch::indexing;
#
# // [..., steps, features] -> [..., count, ceil(features / 2)]
# torch::Tensor recent_steps(torch::Tensor x, int64_t count) {
#   // BEGIN SOLUTION
#   return x.index({Ellipsis, Slice(-count, None), Slice(None, None, 2)});
#   // END SOLUTION
# }

# %% check
def expected(x, count):
    return x[..., -count:, ::2]

def inputs(draw, shape="batch steps>=2 features"):
    return draw.ints(shape), draw.integer(1, draw.size("steps"))

check(recent_steps, expected, [inputs, lambda draw: inputs(draw, "steps>=2 features")], view=True)
### BEGIN HIDDEN TESTS
check(recent_steps, expected, lambda draw: inputs(draw, "2 2 steps 5"), view=True, hidden="4-D")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor recent_steps(torch::Tensor x, int64_t count) {
#   return x.narrow(-2, x.size(-2) - count, count).slice(-1, 0, x.size(-1), 2);
# }

# %% wrong
# %%cpp
# using namespace torch::indexing;
# torch::Tensor recent_steps(torch::Tensor x, int64_t count) {
#   return x.index({Ellipsis, Slice(-count, None), Slice(None, 2)});
# }

# %% wrong copy-for-view
# %%cpp
# using namespace torch::indexing;
# torch::Tensor recent_steps(torch::Tensor x, int64_t count) {
#   return x.index({Ellipsis, Slice(-count), torch::arange(0, x.size(-1), 2)});
# }

# %% [markdown]
# ### Writing
#
# `t.index({...}) = v` compiles, and copies `v` into whatever `index` returned. For integers and
# slices that is a view, so it works. For a mask or a tensor of positions it is a copy, and the
# write is **silently lost**. `index_put_` works for every index, so always use that.

# %%
# %%cpp
# void print_values(std::string label, torch::Tensor t) {
#   std::cout << label;
#   for (int64_t i = 0; i < t.size(0); ++i) std::cout << " " << t[i].item<int64_t>();
#   std::cout << "\n";
# }
#
# auto t = torch::tensor({1, 2, 3, 4});
# t.index({0}) = 0;
# print_values("index({0}) = 0:        ", t);
# t.index({t > 2}) = 0;
# print_values("index({t > 2}) = 0:    ", t);
# t.index_put_({t > 2}, 0);
# print_values("index_put_({t > 2}, 0):", t);

# %% exercise silence_rows [markdown]
# ### Fix the bug: nothing is silenced
#
# `silence_rows` should set to 0, in place, each row of `x` whose sum is above `limit`. It compiles,
# runs and changes nothing. Repair it.
#
# Hint: Is the result of indexing with a mask a view?
#
# Hint: Use the method that takes the indices and the value together.

# %% answer
# %%cpp
# // x: [rows, cols]
# void silence_rows(torch::Tensor x, int64_t limit) {
#   // BEGIN SOLUTION
#   auto loud = x.sum(1) > limit;
#   x.index_put_({loud}, 0);
#   // END SOLUTION
# }

# %% check
def expected(x, limit):
    return tabulate(x.shape, lambda i, j: 0 if sum(x[i].tolist()) > limit else x[i, j], x.dtype)

def inputs(draw):
    return draw.ints("rows cols", low=1, high=4), 2 * draw.size("cols")

check(silence_rows, expected, inputs, in_place=True)
### BEGIN HIDDEN TESTS
edge = torch.tensor([[1.0, 2.0], [1.5, 2.0], [-9.0, 4.0]]), 3
check(silence_rows, expected, [inputs, edge], in_place=True, hidden="sums that equal the limit")
### END HIDDEN TESTS

# %% twin
# %%cpp
# void silence_rows(torch::Tensor x, int64_t limit) { x.masked_fill_(x.sum(1, true) > limit, 0); }

# %% bug write-lost
# %%cpp
# void silence_rows(torch::Tensor x, int64_t limit) {
#   auto loud = x.sum(1) > limit;
#   x.index({loud}) = 0;
# }

# %% wrong write-lost
# %%cpp
# void silence_rows(torch::Tensor x, int64_t limit) {
#   x = torch::where(x.sum(1, true) > limit, torch::zeros_like(x), x);
# }

# %% [markdown]
# ## Single elements, fast
#
# `t[i][j].item<float>()` builds two tensors to read one number, which is far too slow for a loop.
# An **accessor** checks the dtype and the number of dimensions once. After that, `a[i][j]` is a
# plain `float` that you can read and write, found through the strides. It does not check the
# indices.

# %%
# %%cpp
# auto m = torch::zeros({2, 3});
# auto a = m.accessor<float, 2>();  // the element type, and the number of dimensions
# for (int64_t i = 0; i < a.size(0); ++i)
#   for (int64_t j = 0; j < a.size(1); ++j) a[i][j] = 10 * i + j;
# std::cout << m << "\n";
#
# // A packed accessor holds its own copy of the sizes and strides, so a CUDA kernel can take it.
# auto packed = m.packed_accessor32<float, 2>();
# std::cout << "packed[1][2] = " << packed[1][2] << "\n";

# %% [markdown]
# An accessor does not keep its tensor alive, so make it from a named tensor.

# %% exercise moving_average [markdown]
# ### A loop that Python cannot afford
#
# Smooth each row of the float32 matrix `x`. The first value stays. Each later result is `keep`
# times the previous **result**, plus `1 - keep` times the present value.
#
# Hint: Each step needs the one before, so this is a real loop. Which tensor do you write into?
#
# Hint: Start from `x.clone()`, take its accessor, and let the inner loop begin at column 1.

# %% answer
# %%cpp
# // [rows, steps] -> [rows, steps]
# torch::Tensor moving_average(torch::Tensor x, double keep) {
#   // BEGIN SOLUTION
#   auto result = x.clone();
#   auto r = result.accessor<float, 2>();
#   for (int64_t i = 0; i < r.size(0); ++i)
#     for (int64_t t = 1; t < r.size(1); ++t) r[i][t] = keep * r[i][t - 1] + (1 - keep) * r[i][t];
#   return result;
#   // END SOLUTION
# }

# %% check
def expected(x, keep):
    def smoothed(i, t):  # the same thing, unrolled into one weighted sum
        later = sum((1 - keep) * keep ** (t - s) * x[i, s].item() for s in range(1, t + 1))
        return keep**t * x[i, 0].item() + later

    return tabulate(x.shape, smoothed)

def inputs(draw):
    return draw.floats("rows? steps"), draw.number(0.6, 0.9)

check(moving_average, expected, inputs)
### BEGIN HIDDEN TESTS
check(moving_average, expected, inputs, hidden="longer rows")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor moving_average(torch::Tensor x, double keep) {
#   std::vector<torch::Tensor> columns = x.unbind(1);
#   for (size_t t = 1; t < columns.size(); ++t) columns[t] = columns[t].lerp(columns[t - 1], keep);
#   return torch::stack(columns, 1);
# }

# %% wrong input-changed
# %%cpp
# torch::Tensor moving_average(torch::Tensor x, double keep) {
#   auto result = x;
#   auto r = result.accessor<float, 2>();
#   for (int64_t i = 0; i < r.size(0); ++i)
#     for (int64_t t = 1; t < r.size(1); ++t) r[i][t] = keep * r[i][t - 1] + (1 - keep) * r[i][t];
#   return result;
# }

# %% wrong wrong-dimension
# %%cpp
# torch::Tensor moving_average(torch::Tensor x, double keep) {
#   auto result = x.clone();
#   auto r = result.accessor<float, 2>();
#   for (int64_t t = 1; t < r.size(0); ++t)
#     for (int64_t j = 0; j < r.size(1); ++j) r[t][j] = keep * r[t - 1][j] + (1 - keep) * r[t][j];
#   return result;
# }

# %% [markdown]
# ### The raw pointer
#
# `data_ptr<float>()` gives a **pointer**, a `float*`: the address of the tensor's first element.
# `p[k]` is the float that lies `k` places further on in memory. A pointer knows nothing of strides,
# so it walks the **storage**, which is the tensor's own order only if the tensor is contiguous.
# Call `contiguous()` first, and keep its result in a variable: a copy that has no name is freed at
# the semicolon.

# %%
# %%cpp
# auto transposed = torch::arange(6, torch::kFloat32).view({2, 3}).t();
# for (auto t : {transposed, transposed.contiguous()}) {
#   const float* p = t.data_ptr<float>();
#   std::cout << (t.is_contiguous() ? "contiguous:" : "as it is:  ");
#   for (int64_t k = 0; k < t.numel(); ++k) std::cout << " " << p[k];
#   std::cout << "\n";
# }

# %% [markdown]
# The type is checked, for pointers and accessors alike. Nothing is converted for you: name the
# tensor's own type, or convert it with `to` first.

# %% raises
# %%cpp
# torch::ones({3}).data_ptr<double>();

# %% exercise first_above [markdown]
# ### Fix the bug: wrong for some callers
#
# `first_above` should give the position, in reading order, of the first element of the float32
# tensor `x` that is above `limit`, or -1 if there is none. It passed its author's tests, but fails
# on slices and transposes. Repair it.
#
# Hint: In which order does `p[k]` visit the elements of a transposed matrix?
#
# Hint: Take the pointer from a contiguous tensor, and give that tensor a name.

# %% answer
# %%cpp
# // any shape -> a position, or -1
# int64_t first_above(torch::Tensor x, double limit) {
#   // BEGIN SOLUTION
#   auto packed = x.contiguous();
#   const float* p = packed.data_ptr<float>();
#   for (int64_t k = 0; k < packed.numel(); ++k)
#     if (p[k] > limit) return k;
#   return -1;
#   // END SOLUTION
# }

# %% check
def expected(x, limit):
    return next((k for k, value in enumerate(x.flatten().tolist()) if value > limit), -1)

def inputs(draw):
    return draw.floats("rows? cols"), draw.integer(3, 7) + 0.25

transposed = torch.tensor([[1.0, 8.0, 2.0], [3.0, 4.0, 5.0]]).T, 6.0
check(first_above, expected, [inputs, transposed])
### BEGIN HIDDEN TESTS
others = [(torch.arange(24.0).view(2, 3, 4).permute(2, 0, 1), 13.0), (torch.arange(9.0)[::2], 4.0)]
check(first_above, expected, [inputs, *others], hidden="permuted and stepped tensors")
### END HIDDEN TESTS

# %% twin
# %%cpp
# int64_t first_above(torch::Tensor x, double limit) {
#   auto found = (x.flatten() > limit).nonzero();
#   return found.numel() ? found[0].item<int64_t>() : -1;
# }

# %% bug assumes-contiguous
# %%cpp
# int64_t first_above(torch::Tensor x, double limit) {
#   const float* p = x.data_ptr<float>();
#   for (int64_t k = 0; k < x.numel(); ++k)
#     if (p[k] > limit) return k;
#   return -1;
# }

# %% wrong assumes-contiguous
# %%cpp
# int64_t first_above(torch::Tensor x, double limit) {
#   x.contiguous();
#   const float* p = x.data_ptr<float>();
#   for (int64_t k = 0; k < x.numel(); ++k)
#     if (p[k] > limit) return k;
#   return -1;
# }

# %% [markdown]
# ### Is the pointer faster?
#
# It is often said that accessors are several times slower than pointers. Measure it. This sums 6.2
# million floats both ways, compiled without optimisation (`-O0`, the default here) and with it
# (`-O2`). Read the two sums; the rest is a stopwatch. The first `-O2` cell on a machine takes a
# while to compile.

# %% varies it holds timings
from tensortutor import cpp

source = """
std::vector<double> milliseconds(torch::Tensor x) {
  auto now = [] { return std::chrono::steady_clock::now(); };
  auto ms = [](auto time) { return std::chrono::duration<double, std::milli>(time).count(); };
  const int64_t rows = x.size(0), cols = x.size(1);
  double by_accessor = 0, by_pointer = 0;

  auto start = now();
  auto a = x.accessor<float, 2>();
  for (int64_t i = 0; i < rows; ++i)
    for (int64_t j = 0; j < cols; ++j) by_accessor += a[i][j];
  volatile double first = by_accessor;  // the sum must be finished before the clock is read
  auto middle = now();
  const float* p = x.data_ptr<float>();
  for (int64_t k = 0; k < rows * cols; ++k) by_pointer += p[k];
  volatile double second = by_pointer;
  auto end = now();

  TORCH_CHECK(first == second);
  return {ms(middle - start), ms(end - middle)};
}
"""
frame = torch.rand(3 * 1080, 1920)
for level in ("-O0", "-O2"):
    milliseconds = cpp.run(source, level)["milliseconds"]
    accessor, pointer = map(min, zip(*(milliseconds(frame) for _ in range(3))))
    print(f"{level}: accessor {accessor:.0f} ms, pointer {pointer:.0f} ms")

# %% [markdown]
# The gap belongs to unoptimised builds. Optimised, as a shipped program is, the accessor costs next
# to nothing, and it is right whatever the strides.
#
# ## Autograd
#
# Autograd is part of LibTorch, and works as in chapter 07. The one new thing is
# `torch::NoGradGuard`: in place of a `with` block, recording is off from where the guard is
# declared to the closing brace.

# %%
# %%cpp
# auto x = torch::ones({2, 2}, torch::requires_grad());
# auto y = (x + 2) * (x + 5) + 3;
# std::cout << "has a gradient: " << x.grad().defined() << "\n";  // Python's None is "undefined"
# y.mean().backward();
# std::cout << x.grad() << "\n";
# {
#   torch::NoGradGuard no_grad;
#   x -= 0.1 * x.grad();
#   x.grad().zero_();
# }
# std::cout << "after one step: " << x[0][0].item<float>() << "\n";

# %% exercise fit_weights [markdown] points=2
# ### Gradient descent
#
# Start from weights `w` that are all zero, with the dtype of `x`. Take `steps` steps of gradient
# descent, with learning rate `rate`, on the mean of the squares of `x.matmul(w) - y`. Return `w`.
#
# Hint: Each step has four parts: loss, `backward`, update, clear. Which two go under the guard?
#
# Hint: Make `w` with `x.options().requires_grad(true)`. The square is `.pow(2)`.
#
# Hint: A guard that is declared halfway down the loop's body lasts until the end of that round.
# Update in place: `w = w - …` makes a new tensor, whose gradient is undefined.

# %% answer
# %%cpp
# // [samples, features], [samples] -> [features]
# torch::Tensor fit_weights(torch::Tensor x, torch::Tensor y, double rate, int64_t steps) {
#   // BEGIN SOLUTION
#   auto w = torch::zeros({x.size(1)}, x.options().requires_grad(true));
#   for (int64_t step = 0; step < steps; ++step) {
#     (x.matmul(w) - y).pow(2).mean().backward();
#     torch::NoGradGuard no_grad;
#     w -= rate * w.grad();
#     w.grad().zero_();
#   }
#   return w.detach();
#   // END SOLUTION
# }

# %% check
def expected(x, y, rate, steps):
    w = torch.zeros(x.size(1), dtype=x.dtype)
    for _ in range(steps):  # with the gradient worked out by hand
        w = w - rate * 2 / len(x) * sum(row * (row.dot(w) - target) for row, target in zip(x, y))
    return w

def inputs(draw, dtype=torch.float32):
    x = draw.floats("samples features", low=-2, high=2, dtype=dtype)
    return x, draw.floats("samples", dtype=dtype), 0.05, draw.integer(1, 4)

check(fit_weights, expected, inputs)
### BEGIN HIDDEN TESTS
check(fit_weights, expected, lambda draw: inputs(draw, torch.float64), hidden="float64 data")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor fit_weights(torch::Tensor x, torch::Tensor y, double rate, int64_t steps) {
#   auto w = x.new_zeros({x.size(1)});
#   while (steps--) {
#     auto loss = torch::mse_loss(x.mv(w.requires_grad_()), y);
#     w = (w - rate * torch::autograd::grad({loss}, {w})[0]).detach();
#   }
#   return w;
# }

# %% wrong gradient-accumulated
# %%cpp
# torch::Tensor fit_weights(torch::Tensor x, torch::Tensor y, double rate, int64_t steps) {
#   auto w = torch::zeros({x.size(1)}, x.options().requires_grad(true));
#   for (int64_t step = 0; step < steps; ++step) {
#     (x.matmul(w) - y).pow(2).mean().backward();
#     torch::NoGradGuard no_grad;
#     w -= rate * w.grad();
#   }
#   return w.detach();
# }

# %% wrong explained-error
# %%cpp
# torch::Tensor fit_weights(torch::Tensor x, torch::Tensor y, double rate, int64_t steps) {
#   auto w = torch::zeros({x.size(1)}, x.options().requires_grad(true));
#   for (int64_t step = 0; step < steps; ++step) {
#     (x.matmul(w) - y).pow(2).mean().backward();
#     w -= rate * w.grad();
#     w.grad().zero_();
#   }
#   return w.detach();
# }

# %% exercise alignment_costs [markdown] points=3
# ### Real work: align two recordings
#
# Two people say the same word at different speeds. `cost[i, j]` is how unlike frame `i` of one is
# to frame `j` of the other. An alignment is a path from `[0, 0]`. Each step goes one cell down, one
# cell right, or both at once. The path pays for every cell that it visits, the first included.
#
# Return a float32 matrix that holds, at `[i, j]`, the price of the cheapest path that ends there.
# `cost` may have any float dtype and any strides. This is dynamic time warping. In C++, the least
# of three numbers is `std::min({a, b, c})`, with the braces.
#
# Hint: From which cells can a path enter `[i, j]`? What if `i` or `j` is 0?
#
# Hint: Work in a float32 copy. Go row by row, and add to each cell the least of its finished
# neighbours.
#
# Hint: `to` returns the same tensor if the dtype is right already, so `clone` it.

# %% answer
# %%cpp
# // [n, m] -> [n, m] float32
# torch::Tensor alignment_costs(torch::Tensor cost) {
#   // BEGIN SOLUTION
#   auto total = cost.to(torch::kFloat32).clone();
#   auto t = total.accessor<float, 2>();
#   for (int64_t i = 0; i < t.size(0); ++i)
#     for (int64_t j = 0; j < t.size(1); ++j) {
#       if (i > 0 && j > 0) t[i][j] += std::min({t[i - 1][j], t[i][j - 1], t[i - 1][j - 1]});
#       else if (i > 0) t[i][j] += t[i - 1][j];
#       else if (j > 0) t[i][j] += t[i][j - 1];
#     }
#   return total;
#   // END SOLUTION
# }

# %% check
def expected(cost):
    costs = cost.tolist()

    def prices(i, j):  # of every path that ends here
        sources = [(a, b) for a, b in [(i - 1, j), (i, j - 1), (i - 1, j - 1)] if min(a, b) >= 0]
        so_far = [price for source in sources for price in prices(*source)] or [0]
        return [price + costs[i][j] for price in so_far]

    return tabulate(cost.shape, lambda i, j: min(prices(i, j)))

doubles = (torch.tensor([[1, 5, 2], [4, 1, 3]], dtype=torch.float64),)
check(alignment_costs, expected, [lambda draw: draw.floats("n m", low=0), doubles])

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("3 m", low=0, high=2000, dtype=torch.float64)

check(alignment_costs, expected, inputs, hidden="large float64 costs")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor alignment_costs(torch::Tensor cost) {
#   auto wide = cost.to(torch::kFloat64);
#   auto total = torch::full({cost.size(0) + 1, cost.size(1) + 1}, INFINITY, torch::kFloat64);
#   auto c = wide.accessor<double, 2>(), t = total.accessor<double, 2>();
#   t[0][0] = 0;
#   for (int64_t j = 0; j < c.size(1); ++j)
#     for (int64_t i = 0; i < c.size(0); ++i)
#       t[i + 1][j + 1] = c[i][j] + std::min(t[i][j], std::min(t[i + 1][j], t[i][j + 1]));
#   return total.slice(0, 1).slice(1, 1).to(torch::kFloat32);
# }

# %% wrong input-changed
# %%cpp
# torch::Tensor alignment_costs(torch::Tensor cost) {
#   auto total = cost.to(torch::kFloat32);
#   auto t = total.accessor<float, 2>();
#   for (int64_t i = 0; i < t.size(0); ++i)
#     for (int64_t j = 0; j < t.size(1); ++j) {
#       if (i > 0 && j > 0) t[i][j] += std::min({t[i - 1][j], t[i][j - 1], t[i - 1][j - 1]});
#       else if (i > 0) t[i][j] += t[i - 1][j];
#       else if (j > 0) t[i][j] += t[i][j - 1];
#     }
#   return total;
# }

# %% wrong
# %%cpp
# torch::Tensor alignment_costs(torch::Tensor cost) {
#   auto total = cost.to(torch::kFloat32).clone();
#   auto t = total.accessor<float, 2>();
#   for (int64_t i = 0; i < t.size(0); ++i)
#     for (int64_t j = 0; j < t.size(1); ++j) {
#       if (i > 0 && j > 0) t[i][j] += std::min(t[i - 1][j], t[i][j - 1]);
#       else if (i > 0) t[i][j] += t[i - 1][j];
#       else if (j > 0) t[i][j] += t[i][j - 1];
#     }
#   return total;
# }

# %% [markdown]
# ## Summary
#
# | Python | C++ | Remember |
# | :--- | :--- | :--- |
# | `torch.zeros(2, 3)` | `torch::zeros({2, 3})` | Shapes go in braces |
# | `dtype=…, device=…` | `torch::dtype(…).device(…)`, `t.options()` | Name the dtype |
# | `t.shape`, `t.dtype` | `t.sizes()`, `t.dtype()` | Attributes become methods |
# | `t.item()` | `t.item<float>()` | You name the type |
# | `b = a` | `auto b = a;` | Both share; `clone()` copies |
# | `t[1:, 0]` | `t.index({Slice(1), 0})` | From `torch::indexing` |
# | `t[mask] = v` | `t.index_put_({mask}, v)` | `index(…) = v` may be lost |
# | A loop over elements | `t.accessor<float, 2>()` | Follows strides; checks no index |
# | | `t.data_ptr<float>()` | Only after `contiguous()` |
# | `with torch.no_grad():` | `torch::NoGradGuard guard;` | Lasts until the closing brace |
