# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [04_joining, 09_libtorch]
#     grade_lessons: false
# ---

# %% [markdown]
# # LibTorch and the outside world
#
# A real C++ program has its data in vectors and buffers, and its model comes from Python. After
# this chapter you can move data into and out of tensors without corrupting it, add an operator of
# your own to PyTorch, and build a program that runs a model with no Python at all. The last part
# needs CMake, the usual tool for building C++ projects.

# %% setup
# %load_ext tensortutor
import torch

from tensortutor import check, require, show, tabulate

# %% [markdown]
# ## From a vector to a tensor
#
# `torch::from_blob(pointer, shape)` lays a tensor over memory that you already have, and a vector's
# `data()` is the pointer to its first element. The tensor **borrows**: nothing is copied, and a
# write on either side shows on the other. `clone()` then gives a tensor that **owns** a copy.

# %%
# %%cpp
# std::vector<float> values = {1, 2, 3, 4, 5, 6};
# auto borrowed = torch::from_blob(values.data(), {2, 3});
# auto owned = borrowed.clone();
#
# values[0] = 100;
# std::cout << "borrowed:\n" << borrowed << "\nowned:\n" << owned << "\n";

# %% [markdown]
# A Python list arrives in a `%%cpp` function as a `std::vector`, which lives until the function
# returns. Its `size()` is unsigned, and the braces of a shape refuse that with an error about
# "narrowing". Go through a variable: `int64_t n = values.size();`.

# %% exercise to_rows [markdown]
# ### A vector as a matrix
#
# `values` holds a matrix row after row, and its length is a multiple of `cols`. Return the matrix
# as a tensor that is still valid after the function has returned.
#
# Hint: How many rows are there? `from_blob` does not take -1.
#
# Hint: `values` is gone once the function returns. Borrow, then copy.

# %% answer
# %%cpp
# // -> [rows, cols] float32
# torch::Tensor to_rows(std::vector<float> values, int64_t cols) {
#   // BEGIN SOLUTION
#   int64_t rows = values.size() / cols;
#   return torch::from_blob(values.data(), {rows, cols}).clone();
#   // END SOLUTION
# }

# %% check
def expected(values, cols):
    return tabulate([len(values) // cols, cols], lambda i, j: values[i * cols + j])

def inputs(draw):
    return draw.floats("rows cols", dtype=torch.float64).flatten().tolist(), draw.size("cols")

check(to_rows, expected, inputs)
### BEGIN HIDDEN TESTS
check(to_rows, expected, inputs, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor to_rows(std::vector<float> values, int64_t cols) {
#   return torch::tensor(values).view({-1, cols});
# }

# %% wrong unsafe-memory
# %%cpp
# torch::Tensor to_rows(std::vector<float> values, int64_t cols) {
#   int64_t rows = values.size() / cols;
#   return torch::from_blob(values.data(), {rows, cols});
# }

# %% wrong wrong-grouping
# %%cpp
# torch::Tensor to_rows(std::vector<float> values, int64_t cols) {
#   int64_t rows = values.size() / cols;
#   return torch::from_blob(values.data(), {cols, rows}).clone();
# }

# %% [markdown]
# ## The types must match
#
# `from_blob` takes a `void*`, a pointer with no element type, so it cannot see what the memory
# holds. **With no dtype it assumes float32.** A dtype does not convert anything either: it says how
# to read the bytes. Here each 8-byte double is read as two 4-byte floats.

# %%
# %%cpp
# std::vector<double> values = {1, 2, 4, 3, 4, 3};
# auto misread = torch::from_blob(values.data(), {6});
# auto converted = torch::from_blob(values.data(), {6}, torch::kFloat64).to(torch::kFloat32);
# for (auto t : {misread, converted}) {
#   for (int64_t i = 0; i < 6; ++i) std::cout << (i ? ", " : "") << t[i].item<float>();
#   std::cout << "\n";
# }

# %% [markdown]
# The opposite mistake is worse. Six floats read as doubles reach 24 bytes past the end of the
# vector. That is **undefined behaviour**: the program may print garbage, crash, or seem to work. So
# we do not look at the result. `--sanitize` turns on AddressSanitizer, the compiler's memory
# checker. That sees only the code that you compile, so `%%cpp` also checks each tensor that
# LibTorch is about to read.

# %% raises
# %%cpp --sanitize
# std::vector<float> values = {1, 2, 4, 3, 4, 3};
# std::cout << torch::from_blob(values.data(), {6}, torch::kFloat64).sum();

# %% exercise from_counts [markdown]
# ### Fix the bug: the counts are tiny
#
# `from_counts` should turn a vector of 32-bit integers into a **float32** tensor with the same
# values. It returns numbers such as `4e-45` instead. Repair it.
#
# Hint: What does the memory hold, and what is it read as?
#
# Hint: Two dtypes take part: the one that describes the memory, and the one that you convert to.

# %% answer
# %%cpp
# // -> [n] float32
# torch::Tensor from_counts(std::vector<int32_t> counts) {
#   // BEGIN SOLUTION
#   int64_t n = counts.size();
#   return torch::from_blob(counts.data(), {n}, torch::kInt32).to(torch::kFloat32);
#   // END SOLUTION
# }

# %% check
def expected(counts):
    return tabulate([len(counts)], lambda i: float(counts[i]))

check(from_counts, expected, lambda draw: draw.ints("n", low=1).tolist())
### BEGIN HIDDEN TESTS
check(from_counts, expected, [([-5, 0, 70000],), ([2**24],)], hidden="negative and large counts")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor from_counts(std::vector<int32_t> counts) {
#   return torch::tensor(std::vector<float>(counts.begin(), counts.end()));
# }

# %% bug misread-bytes
# %%cpp
# torch::Tensor from_counts(std::vector<int32_t> counts) {
#   int64_t n = counts.size();
#   return torch::from_blob(counts.data(), {n}, torch::kFloat32).clone();
# }

# %% wrong unsafe-memory
# %%cpp
# torch::Tensor from_counts(std::vector<int32_t> counts) {
#   int64_t n = counts.size();
#   return torch::from_blob(counts.data(), {n}, torch::kInt64).to(torch::kFloat32);
# }

# %% [markdown]
# ## Who keeps the memory alive?
#
# A borrowing tensor does not keep its vector alive. When the vector dies, or grows and moves, the
# tensor points at freed memory. This is undefined behaviour too, and it often gives the right
# numbers until the day it matters.

# %% raises
# %%cpp --sanitize
# torch::Tensor dangling() {
#   std::vector<float> values = {1, 2, 3};
#   return torch::from_blob(values.data(), {3});
# }  // `values` is freed here
#
# std::cout << dangling().sum();

# %% [markdown]
# To outlive the vector you need a real copy, from `clone()` or from `torch::tensor(values)`. `view`
# never copies, `reshape` and `contiguous` only if they must, and `to` only if the dtype or device
# changes. The checks of this chapter watch the memory, so a tensor that outlives its vector fails
# every time.

# %% exercise read_samples [markdown]
# ### Fix the bug: the copy that is none
#
# `read_samples` should return the samples that are not negative, as a float32 tensor of shape
# `[count, 1]`. There is at least one. Its author thought that it made a copy. Repair it.
#
# Hint: Does any of `to`, `reshape` and `contiguous` have to move data here?
#
# Hint: End with the method that always copies.

# %% answer
# %%cpp
# // -> [count, 1] float32
# torch::Tensor read_samples(std::vector<float> raw) {
#   // BEGIN SOLUTION
#   std::vector<float> kept;
#   for (float sample : raw)
#     if (sample >= 0) kept.push_back(sample);
#   int64_t count = kept.size();
#   return torch::from_blob(kept.data(), {count, 1}).clone();
#   // END SOLUTION
# }

# %% check
def expected(raw):
    return torch.tensor([[sample] for sample in raw if sample >= 0])

check(read_samples, expected, lambda draw: [*draw.floats("n", dtype=torch.float64).tolist(), 1.5])
### BEGIN HIDDEN TESTS
check(read_samples, expected, [([0.0, -1.0],), ([2.0] * 500,)], hidden="zeros and long recordings")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor read_samples(std::vector<float> raw) {
#   auto all = torch::from_blob(raw.data(), {static_cast<int64_t>(raw.size())});
#   return all.index({all >= 0}).unsqueeze(1);
# }

# %% bug unsafe-memory
# %%cpp
# torch::Tensor read_samples(std::vector<float> raw) {
#   std::vector<float> kept;
#   for (float sample : raw)
#     if (sample >= 0) kept.push_back(sample);
#   int64_t count = kept.size();
#   return torch::from_blob(kept.data(), {count}).to(torch::kFloat32).reshape({-1, 1}).contiguous();
# }

# %% wrong missing-dimension
# %%cpp
# torch::Tensor read_samples(std::vector<float> raw) {
#   auto all = torch::tensor(raw);
#   return all.index({all >= 0});
# }

# %% [markdown]
# ### Handing memory over
#
# You may read that a `from_blob` tensor frees its memory. It never does, unless you give it a
# **deleter**: a function that it calls when the last tensor that uses the memory is gone. With one,
# a large buffer changes owner without a copy.
#
# The cell below uses three more pieces of C++. `new float[3]` reserves memory that stays until
# `delete[]` frees it. `[](void* memory) { … }` is a lambda, a function without a name; to use the
# variables around it, it must start with `[=]`. And `static_cast<float*>` gives a `void*` its
# element type back.

# %%
# %%cpp
# float* buffer = new float[3]{1, 2, 3};
# {
#   auto borrower = torch::from_blob(buffer, {3});
# }  // a variable dies at its closing brace
# std::cout << "the borrower is gone, and the buffer still holds " << buffer[2] << "\n";
#
# torch::Tensor part;
# {
#   auto owner = torch::from_blob(buffer, {3}, [](void* memory) {
#     std::cout << "the deleter runs\n";
#     delete[] static_cast<float*>(memory);
#   });
#   part = owner[1];
# }
# std::cout << "the owner is gone, but a view is left\n";
# part.reset();  // let go of the last handle

# %% exercise adopt_frame [markdown] points=2
# ### Adopt a camera frame
#
# A camera's driver hands out buffers with `acquire(n)`, and each must be given back, once, with
# `release`. Acquire one buffer of `n` floats and return it as a tensor, **without copying**. It
# must be released when the tensor is gone, and no sooner. Leave the code around your function as it
# is.
#
# Hint: Who knows when the last user of the memory is gone?
#
# Hint: The deleter receives a `void*`. Cast it to `float*`, and pass it on to `release`.

# %% answer
# %%cpp
# int in_use = 0;
# float* acquire(int64_t n) { ++in_use; auto* p = new float[n]; std::iota(p, p + n, 1); return p; }
# void release(float* buffer) { --in_use; delete[] buffer; }
#
# // -> [n] float32
# torch::Tensor adopt_frame(int64_t n) {
#   // BEGIN SOLUTION
#   return torch::from_blob(acquire(n), {n}, [](void* p) { release(static_cast<float*>(p)); });
#   // END SOLUTION
# }
#
# // For the check: the buffers in use while the tensor lives, and after.
# std::vector<int> buffers_in_use(int64_t n) {
#   int before = in_use;
#   auto frame = adopt_frame(n);
#   int during = in_use;
#   frame.reset();
#   return {during - before, in_use - before};
# }

# %% check
def probe(adopt_frame, n):
    frame = adopt_frame(n)
    during, after = buffers_in_use(n)
    require(after == 0, "The buffer is never released.", "unsafe-memory")
    require(during == 1, "The tensor does not hold on to the buffer.", "copy-for-view")
    return frame

def expected(n):
    return tabulate([n], lambda i: i + 1.0)

check(adopt_frame, expected, lambda draw: draw.size("n"), probe=probe)
### BEGIN HIDDEN TESTS
check(adopt_frame, expected, [(64,), (1000,)], probe=probe, hidden="larger frames")
### END HIDDEN TESTS

# %% twin
# %%cpp
# int in_use = 0;
# float* acquire(int64_t n) { ++in_use; auto* p = new float[n]; std::iota(p, p + n, 1); return p; }
# void release(float* buffer) { --in_use; delete[] buffer; }
# torch::Tensor adopt_frame(int64_t n) {
#   float* buffer = acquire(n);
#   return torch::from_blob(buffer, {n}, {1}, [=](void*) { release(buffer); }, torch::kFloat32);
# }
# std::vector<int> buffers_in_use(int64_t n) {
#   int before = in_use;
#   auto frame = adopt_frame(n);
#   int during = in_use;
#   frame.reset();
#   return {during - before, in_use - before};
# }

# %% wrong unsafe-memory
# %%cpp
# int in_use = 0;
# float* acquire(int64_t n) { ++in_use; auto* p = new float[n]; std::iota(p, p + n, 1); return p; }
# torch::Tensor adopt_frame(int64_t n) { return torch::from_blob(acquire(n), {n}); }
# std::vector<int> buffers_in_use(int64_t n) {
#   int before = in_use;
#   auto frame = adopt_frame(n);
#   int during = in_use;
#   frame.reset();
#   return {during - before, in_use - before};
# }

# %% wrong copy-for-view
# %%cpp
# int in_use = 0;
# float* acquire(int64_t n) { ++in_use; auto* p = new float[n]; std::iota(p, p + n, 1); return p; }
# void release(float* buffer) { --in_use; delete[] buffer; }
# torch::Tensor adopt_frame(int64_t n) {
#   float* buffer = acquire(n);
#   auto copy = torch::from_blob(buffer, {n}).clone();
#   release(buffer);
#   return copy;
# }
# std::vector<int> buffers_in_use(int64_t n) {
#   int before = in_use;
#   auto frame = adopt_frame(n);
#   int during = in_use;
#   frame.reset();
#   return {during - before, in_use - before};
# }

# %% [markdown]
# ## Other people's layouts
#
# Not every library stores a matrix row after row. `from_blob` takes strides after the shape,
# counted in elements as in chapter 03. Here each row of 3 is padded to 4, as image libraries like
# to do.

# %%
memory = torch.tensor([1, 2, 3, -1, 4, 5, 6, -1])
show.storage(matrix=memory.as_strided((2, 3), (4, 1)))

# %%
# %%cpp
# std::vector<int64_t> memory = {1, 2, 3, -1, 4, 5, 6, -1};
# std::cout << torch::from_blob(memory.data(), {2, 3}, {4, 1}, torch::kInt64) << "\n";

# %% exercise blob_facts [markdown]
# ### Predict what it reads
#
# `memory` is a vector of `int64_t` that holds 0, 1, 2, 3 and so on, and
#
# ```cpp
# auto t = torch::from_blob(memory.data() + start, {3, 2}, {1, step}, torch::kInt64);
# ```
#
# Adding `start` to a pointer moves it on by that many elements. Return four numbers in braces, in
# terms of `start` and `step`: the values of `t[0][0]`, `t[2][0]` and `t[1][1]`, and the smallest
# `memory.size()` for which all of `t` lies inside the vector.
#
# Hint: Each value is its own position in `memory`. How far does one step along each dimension move?
#
# Hint: The memory must reach the last element, `t[2][1]`, and positions count from 0.

# %% answer
# %%cpp
# std::vector<int64_t> blob_facts(int64_t start, int64_t step) {
#   // BEGIN SOLUTION
#   return {start, start + 2, start + 1 + step, start + 2 + step + 1};
#   // END SOLUTION
# }

# %% check
def expected(start, step):
    t = torch.arange(200).as_strided((3, 2), (1, step), start)
    return [t[0, 0].item(), t[2, 0].item(), t[1, 1].item(), t.max().item() + 1]

check(blob_facts, expected, [(0, 3), (2, 5), (4, 10)], prediction=True)
### BEGIN HIDDEN TESTS
check(
    blob_facts, expected, [(31, 17), (7, 64)], prediction=True, hidden="other offsets and strides"
)
### END HIDDEN TESTS

# %% twin
# %%cpp
# std::vector<int64_t> blob_facts(int64_t start, int64_t step) {
#   auto place = [=](int64_t i, int64_t j) { return start + i + j * step; };
#   return {place(0, 0), place(2, 0), place(1, 1), place(2, 1) + 1};
# }

# %% wrong off-by-one
# %%cpp
# std::vector<int64_t> blob_facts(int64_t start, int64_t step) {
#   return {start, start + 2, start + 1 + step, start + 2 + step};
# }

# %% wrong
# %%cpp
# std::vector<int64_t> blob_facts(int64_t start, int64_t step) {
#   return {start, start + 2 * step, start + 1 + step, start + 2 * step + 2};
# }

# %% exercise from_bitmap [markdown] points=2
# ### Read a bitmap
#
# `bytes` holds an image row after row. Each pixel is three bytes: red, green, blue. A new row
# starts every `pitch` bytes, which may be more than `3 * width`. Return the image as float32,
# channels first, divided by 255.
#
# Hint: In the result, how many bytes away is the next channel? The next row? The next column?
#
# Hint: Give `from_blob` the shape that you want, those three strides, and `torch::kUInt8`. The
# conversion to float makes the copy.

# %% answer
# %%cpp
# // -> [3, height, width] float32, from 0 to 1
# torch::Tensor from_bitmap(
#     std::vector<uint8_t> bytes, int64_t height, int64_t width, int64_t pitch) {
#   // BEGIN SOLUTION
#   auto image = torch::from_blob(bytes.data(), {3, height, width}, {1, pitch, 3}, torch::kUInt8);
#   return image.to(torch::kFloat32) / 255;
#   // END SOLUTION
# }

# %% check
def expected(bytes, height, width, pitch):
    rows = [bytes[i * pitch : (i + 1) * pitch] for i in range(height)]
    return tabulate([3, height, width], lambda c, i, j: rows[i][c::3][j] / 255)

def inputs(draw):
    height, width = draw.shape("height width")
    pitch = 3 * width + draw.integer(0, 3)
    return draw.ints(height * pitch, high=256).tolist(), height, width, pitch

check(from_bitmap, expected, inputs)
### BEGIN HIDDEN TESTS
check(from_bitmap, expected, inputs, hidden="larger images")
### END HIDDEN TESTS

# %% twin
# %%cpp
# torch::Tensor from_bitmap(
#     std::vector<uint8_t> bytes, int64_t height, int64_t width, int64_t pitch) {
#   auto rows = torch::from_blob(bytes.data(), {height, pitch}, torch::kUInt8);
#   return rows.narrow(1, 0, 3 * width).reshape({height, width, 3}).permute({2, 0, 1}) / 255.0;
# }

# %% wrong ignored-argument
# %%cpp
# torch::Tensor from_bitmap(
#     std::vector<uint8_t> bytes, int64_t height, int64_t width, int64_t pitch) {
#   auto image = torch::from_blob(bytes.data(), {height, width, 3}, torch::kUInt8);
#   return image.permute({2, 0, 1}) / 255.0;
# }

# %% wrong transposed
# %%cpp
# torch::Tensor from_bitmap(
#     std::vector<uint8_t> bytes, int64_t height, int64_t width, int64_t pitch) {
#   return torch::from_blob(bytes.data(), {height, width, 3}, {pitch, 3, 1}, torch::kUInt8) / 255.0;
# }

# %% [markdown]
# ## From a tensor to a vector
#
# A `std::vector` can be built from two pointers, to the first element and past the last. For that
# the tensor must be on the CPU, of the vector's type, and contiguous. If it is not contiguous, you
# copy the right **number** of elements from the wrong places.

# %%
# %%cpp
# auto column = torch::arange(6).view({3, 2}).select(1, 0);  // [:, 0], which holds 0, 2, 4
# for (auto t : {column, column.contiguous()}) {
#   std::vector<int64_t> copied(t.data_ptr<int64_t>(), t.data_ptr<int64_t>() + t.numel());
#   std::cout << (t.is_contiguous() ? "contiguous:" : "as it is:  ");
#   for (int64_t value : copied) std::cout << " " << value;
#   std::cout << "\n";
# }

# %% exercise to_vector [markdown]
# ### Any tensor to a vector
#
# Return the elements of `t`, in reading order, as a vector of doubles. `t` may have any shape, any
# strides and any integer or float dtype.
#
# Hint: Which two things must be true of a tensor before you may walk its `data_ptr<double>()`?
#
# Hint: Convert, make contiguous, keep the result in a variable, and build the vector from two
# pointers.

# %% answer
# %%cpp
# std::vector<double> to_vector(torch::Tensor t) {
#   // BEGIN SOLUTION
#   auto packed = t.to(torch::kFloat64).contiguous();
#   const double* first = packed.data_ptr<double>();
#   return std::vector<double>(first, first + packed.numel());
#   // END SOLUTION
# }

# %% check
def expected(t):
    return [float(element) for element in t.flatten()]

inputs = [lambda draw: draw.floats("a? b", dtype=torch.float64), lambda draw: draw.ints("a b")]
check(to_vector, expected, inputs)
### BEGIN HIDDEN TESTS
inputs = [
    lambda draw: draw.floats("a b c"),
    (torch.tensor(2.5),),
    (torch.ones(1).double().expand(4),),
]
check(to_vector, expected, inputs, hidden="3-D, 0-dim and expanded tensors")
### END HIDDEN TESTS

# %% twin
# %%cpp
# std::vector<double> to_vector(torch::Tensor t) {
#   std::vector<double> values(t.numel());
#   if (t.numel()) torch::from_blob(values.data(), t.sizes(), torch::kFloat64).copy_(t);
#   return values;
# }

# %% wrong assumes-contiguous
# %%cpp
# std::vector<double> to_vector(torch::Tensor t) {
#   auto wide = t.to(torch::kFloat64);
#   return std::vector<double>(wide.data_ptr<double>(), wide.data_ptr<double>() + wide.numel());
# }

# %% wrong explained-error
# %%cpp
# std::vector<double> to_vector(torch::Tensor t) {
#   auto packed = t.contiguous();
#   return std::vector<double>(packed.data_ptr<double>(), packed.data_ptr<double>() + t.numel());
# }

# %% [markdown]
# ## Between Python and C++
#
# Two separate programs exchange tensors through a file. What `torch.save` writes,
# `torch::pickle_load` reads; what `torch::pickle_save` writes, `torch.load` reads. (`torch::save`
# and `torch::load` use another format, and do not pair with these.)

# %%
# %%cpp
# void double_the_file(std::string from, std::string to) {
#   // The first two lines read a whole file into a vector, and the last one writes a vector out.
#   std::ifstream in(from, std::ios::binary);
#   std::vector<char> bytes(std::istreambuf_iterator<char>(in), {});
#   torch::Tensor t = torch::pickle_load(bytes).toTensor();
#
#   bytes = torch::pickle_save(t * 2);
#   std::ofstream(to, std::ios::binary).write(bytes.data(), bytes.size());
# }

# %%
import tempfile
from pathlib import Path

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)

torch.save(torch.arange(3), folder / "from_python.pt")
double_the_file(str(folder / "from_python.pt"), str(folder / "from_cpp.pt"))
torch.load(folder / "from_cpp.pt")

# %% [markdown]
# Within one program nothing needs copying. A C++ function that Python calls gets a handle to
# Python's own tensor, so the rules of chapter 01 hold across the border: `t += 1` and `t.copy_(…)`
# reach the caller, and `t = t + 1` only moves the local handle.

# %% exercise normalise_rows_ [markdown]
# ### Fix the bug: Python sees no change
#
# `normalise_rows_` should divide each row of `x` by its sum, in place. The sums are positive. The
# caller's tensor stays as it was. Repair it.
#
# Hint: After the assignment, which memory does the local `x` refer to?
#
# Hint: Use an operator or a method that writes in place.

# %% answer
# %%cpp
# // x: [rows, cols]
# void normalise_rows_(torch::Tensor x) {
#   // BEGIN SOLUTION
#   x /= x.sum(1, /*keepdim=*/true);
#   // END SOLUTION
# }

# %% check
def expected(x):
    return tabulate(x.shape, lambda i, j: x[i, j] / sum(x[i].tolist()))

def inputs(draw):
    return draw.floats("rows cols", low=2)

check(normalise_rows_, expected, inputs, in_place=True)
### BEGIN HIDDEN TESTS
check(normalise_rows_, expected, inputs, in_place=True, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
# %%cpp
# void normalise_rows_(torch::Tensor x) { x.copy_(x / x.sum(-1).unsqueeze(-1)); }

# %% bug write-lost
# %%cpp
# void normalise_rows_(torch::Tensor x) {
#   x = x / x.sum(1, /*keepdim=*/true);
# }

# %% wrong wrong-dimension
# %%cpp
# void normalise_rows_(torch::Tensor x) { x /= x.sum(0, /*keepdim=*/true); }

# %% [markdown]
# ## An operator of your own
#
# Outside this course there is no `%%cpp` to carry a function to Python. The standard way is
# `TORCH_LIBRARY`, which registers it as an **operator** in a namespace of your choice, here
# `torch.ops.lesson`. The text in `def` is its **schema**: its name and types as Python sees them. A
# schema's `float` is a C++ `double`, and its `int` an `int64_t`. By custom a tensor arrives as
# `const torch::Tensor&`, the caller's own handle, and you use it like any other.
#
# `TORCH_CHECK(condition, message…)` refuses bad input with an exception that Python can catch.

# %%
# %%cpp
# #include <torch/library.h>
#
# torch::Tensor soft_clip(const torch::Tensor& x, double limit) {
#   TORCH_CHECK(limit > 0, "limit must be positive, not ", limit);
#   return limit * torch::tanh(x / limit);
# }
#
# TORCH_LIBRARY(lesson, m) {
#   m.def("soft_clip(Tensor x, float limit=1.0) -> Tensor", &soft_clip);
# }

# %%
torch.ops.lesson.soft_clip(torch.tensor([-50.0, 0.0, 1.0, 50.0]), limit=2.0)

# %% raises
torch.ops.lesson.soft_clip(torch.ones(2), limit=-1.0)

# %% [markdown]
# In a project you compile such a file into a shared library, and call
# `torch.ops.load_library(path)` once. Loading a second library with the same namespace aborts
# Python, which is why `%%cpp` keeps the library in another process and forwards the calls.

# %% exercise run_lengths [markdown] points=2
# ### Write an operator
#
# Fill in the operator `exercise::run_lengths`. It takes a 1-D int64 tensor, with any stride, and
# returns the length of each run of equal neighbours, as int64: `[7, 7, 2, 7, 7, 7]` gives `[2, 1,
# 3]`, and an empty tensor gives an empty one. It must raise an error for any other dtype or number
# of dimensions.
#
# Hint: You do not know the length of the result in advance. Where can you collect it?
#
# Hint: `TORCH_CHECK` both `ids.dim()` and `ids.dtype()`. Then walk an accessor: an element either
# starts a new run or lengthens the last.
#
# Hint: `torch::tensor(vector, torch::kInt64)` copies a vector into a tensor.

# %% answer
# %%cpp
# #include <torch/library.h>
#
# // [n] int64 -> [runs] int64
# torch::Tensor run_lengths(const torch::Tensor& ids) {
#   // BEGIN SOLUTION
#   TORCH_CHECK(ids.dim() == 1 && ids.dtype() == torch::kInt64, "expected 1-D int64");
#   auto a = ids.accessor<int64_t, 1>();
#   std::vector<int64_t> lengths;
#   for (int64_t i = 0; i < a.size(0); ++i) {
#     if (i == 0 || a[i] != a[i - 1]) lengths.push_back(0);
#     ++lengths.back();
#   }
#   return torch::tensor(lengths, torch::kInt64);
#   // END SOLUTION
# }
#
# TORCH_LIBRARY(exercise, m) { m.def("run_lengths(Tensor ids) -> Tensor", &run_lengths); }

# %% check
from itertools import groupby

def probe(run_lengths, ids):
    run_lengths(torch.tensor([1]))  # an unfinished cell says so here
    if ids.dim() == 1 and ids.dtype == torch.int64:
        return torch.ops.exercise.run_lengths(ids)
    try:
        torch.ops.exercise.run_lengths(ids)
    except RuntimeError:
        return "an error"
    return "no error"

def expected(ids):
    if ids.dim() != 1 or ids.dtype != torch.int64:
        return "an error"
    return torch.tensor([len(list(run)) for _, run in groupby(ids.tolist())], dtype=torch.int64)

stepped = torch.tensor([1, 2, 1, 2, 1, 3, 4, 3])[::2]
inputs = [lambda draw: draw.indices("n?", below=2), (stepped,), (torch.ones(3),)]
check(run_lengths, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
inputs = [lambda draw: draw.ints("n>=9", low=-1, high=2), (torch.ones(2, 2).long(),)]
check(run_lengths, expected, inputs, probe=probe, hidden="longer sequences, and a matrix")
### END HIDDEN TESTS

# %% twin
# %%cpp
# #include <torch/library.h>
# torch::Tensor run_lengths(const torch::Tensor& ids) {
#   TORCH_CHECK(ids.dim() == 1, "not 1-D");
#   TORCH_CHECK(ids.dtype() == torch::kLong, "not int64");
#   return std::get<2>(torch::unique_consecutive(ids, false, true));
# }
# TORCH_LIBRARY(exercise, m) { m.def("run_lengths(Tensor ids) -> Tensor", &run_lengths); }

# %% wrong assumes-contiguous
# %%cpp
# #include <torch/library.h>
# torch::Tensor run_lengths(const torch::Tensor& ids) {
#   TORCH_CHECK(ids.dim() == 1, "not 1-D");
#   const int64_t* a = ids.data_ptr<int64_t>();
#   std::vector<int64_t> lengths;
#   for (int64_t i = 0; i < ids.numel(); ++i) {
#     if (i == 0 || a[i] != a[i - 1]) lengths.push_back(0);
#     ++lengths.back();
#   }
#   return torch::tensor(lengths, torch::kInt64);
# }
# TORCH_LIBRARY(exercise, m) { m.def("run_lengths(Tensor ids) -> Tensor", &run_lengths); }

# %% wrong
# %%cpp
# #include <torch/library.h>
# torch::Tensor run_lengths(const torch::Tensor& ids) {
#   return std::get<2>(torch::unique_consecutive(ids, false, true));
# }
# TORCH_LIBRARY(exercise, m) { m.def("run_lengths(Tensor ids) -> Tensor", &run_lengths); }

# %% [markdown]
# ## A model without Python
#
# Older tutorials deploy with **TorchScript**: `torch.jit.trace` or `torch.jit.script` in Python,
# and `torch::jit::load` in C++. You will meet it in existing code, but it is deprecated, and says
# so. Tracing also has a trap. It records only the branch that the example took, and replays it for
# every input.

# %%
import warnings

def halve_if_large(t):
    return t / 2 if t.max() > 10 else t

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    traced = torch.jit.trace(halve_if_large, torch.tensor([100.0]))

print("a warning says it is deprecated:", any("deprecated" in str(w.message) for w in caught))
print("function:", halve_if_large(torch.tensor([4.0])), " traced:", traced(torch.tensor([4.0])))

# %% [markdown]
# Today's way has two steps. `torch.export` captures the model as a graph, and refuses such a branch
# instead of guessing (write it with `torch.where`). **AOTInductor** then compiles the graph ahead
# of time, into one `.pt2` file with the weights. Our model is two linear layers, which turn four
# features into three scores. This cell takes up to a minute.

# %%
import logging

logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # it reports a missing GPU

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.ReLU(), torch.nn.Linear(8, 3)).eval()
example = torch.tensor([[0.5, -1.0, 2.0, 0.25]])

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about torch's own internals
    exported = torch.export.export(model, (example,))
    torch._inductor.aoti_compile_and_package(exported, package_path=str(folder / "model.pt2"))

# %% [markdown]
# Now a whole program, with its own includes and its own `main`. It reads numbers from the command
# line, lays a tensor over them, runs the model and prints the result. CMake needs to be told only
# where LibTorch is, and there is one inside the `torch` that you have installed.

# %%
(folder / "main.cpp").write_text(r"""
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>
#include <torch/types.h>

#include <iostream>

int main(int argc, char** argv) {
  // The compiled model trusts its input: a wrong shape gives wrong numbers, not an error.
  if (argc != 6) {
    std::cerr << "usage: predict MODEL.pt2 X1 X2 X3 X4\n";
    return 2;
  }
  std::vector<float> features;
  for (int i = 2; i < argc; ++i) features.push_back(std::stof(argv[i]));

  torch::inductor::AOTIModelPackageLoader model(argv[1]);
  auto scores = model.run({torch::from_blob(features.data(), {1, 4})})[0];

  auto row = scores.accessor<float, 2>()[0];
  for (int64_t j = 0; j < row.size(0); ++j) std::cout << row[j] << "\n";
}
""")

(folder / "CMakeLists.txt").write_text("""
cmake_minimum_required(VERSION 3.18)
project(predict CXX)
add_executable(predict main.cpp)
set_target_properties(predict PROPERTIES CXX_STANDARD 20)

if(NOT CUDA_BUILD)
  find_package(Torch REQUIRED)
  target_link_libraries(predict ${TORCH_LIBRARIES})
else()
  # With a CUDA build, find_package wants the CUDA toolkit too. Take the CPU parts alone.
  target_include_directories(predict PRIVATE
    ${CUDA_BUILD}/include ${CUDA_BUILD}/include/torch/csrc/api/include)
  target_link_directories(predict PRIVATE ${CUDA_BUILD}/lib)
  target_link_libraries(predict torch_cpu c10)
  target_link_options(predict PRIVATE LINKER:--disable-new-dtags)  # the model looks there too
endif()
""")
print(sorted(path.name for path in folder.iterdir()))

# %%
import shutil
import subprocess

from tensortutor.cpp import MachineFault

def run(*command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout

if shutil.which("cmake") is None:
    raise MachineFault("This cell needs CMake. Install it with `pip install cmake`.")

where = [f"-DCMAKE_PREFIX_PATH={torch.utils.cmake_prefix_path}"]
if torch.version.cuda:
    where = [f"-DCUDA_BUILD={Path(torch.__file__).parent}"]
run("cmake", "-S", ".", "-B", "build", *where)
run("cmake", "--build", "build")

printed = run("build/predict", "model.pt2", *map(str, example[0].tolist()))
from_cpp = torch.tensor([[float(line) for line in printed.split()]])
from_python = model(example).detach()
print("C++:   ", from_cpp.round(decimals=3))
print("Python:", from_python.round(decimals=3))
print("they match:", torch.allclose(from_cpp, from_python, atol=1e-4))

# %% [markdown]
# To keep the project, copy the files out of `folder`. While you develop, set the environment
# variable `AOTI_RUNTIME_CHECK_INPUTS=1`, and the model will check the shapes that it is given.
#
# Note `CXX_STANDARD 20`. Many tutorials still say that C++14 is enough. Try it:

# %%
from tensortutor.cpp.toolchain import find_compiler, find_libtorch

command = [*find_compiler().command, *find_libtorch().compile_flags, "-Wfatal-errors", "main.cpp"]
old_standard = subprocess.run([*command, "-c", "-std=c++14"], cwd=folder, capture_output=True)
print("C++14 compiles:", old_standard.returncode == 0)

# %% exercise classify [markdown] points=3
# ### Real work: serve a batch of requests
#
# A server collects requests in vectors, and must answer in vectors. There is at least one request,
# and each holds one sample's features. The model is a linear layer in float32: the scores of a
# sample are `weight.matmul(sample) + bias`, and `softmax(dim)` turns them into probabilities.
#
# For each request, return the most likely class and its probability. There are no ties. A
# `std::pair` is two values in braces, as in `answers.push_back({label, probability})`. In C++,
# `max(dim)` has no `.values` and `.indices`: unpack it with `auto [values, indices] = t.max(dim);`.
#
# Hint: A vector of vectors is not one block of memory. How do you get one tensor out of it?
#
# Hint: Make a tensor of each request, and `torch::stack` them. Mind that the requests hold doubles.
#
# Hint: In a batch the samples are rows, so multiply by `weight.t()`. Read the results with
# accessors or `item`.

# %% answer
# %%cpp
# // weight: [classes, features], bias: [classes] -> one (class, probability) for each request
# std::vector<std::pair<int64_t, float>> classify(
#     std::vector<std::vector<double>> requests, torch::Tensor weight, torch::Tensor bias) {
#   // BEGIN SOLUTION
#   std::vector<torch::Tensor> rows;
#   for (auto& request : requests)
#     rows.push_back(torch::from_blob(request.data(), {weight.size(1)}, torch::kFloat64));
#   auto batch = torch::stack(rows).to(torch::kFloat32);
#   auto [best, classes] = (batch.matmul(weight.t()) + bias).softmax(1).max(1);
#
#   std::vector<std::pair<int64_t, float>> answers;
#   for (int64_t i = 0; i < batch.size(0); ++i)
#     answers.push_back({classes[i].item<int64_t>(), best[i].item<float>()});
#   return answers;
#   // END SOLUTION
# }

# %% check
import math

def expected(requests, weight, bias):
    def answer(request):
        layer = zip(weight.tolist(), bias.tolist())
        odds = [math.exp(sum(w * x for w, x in zip(row, request)) + b) for row, b in layer]
        return odds.index(max(odds)), max(odds) / sum(odds)

    return [answer(request) for request in requests]

def inputs(draw):
    requests = draw.floats("batch features", low=-2, high=2, dtype=torch.float64).tolist()
    weight = draw.floats("classes>=2 features", low=-1, high=1)
    return (
        requests,
        weight,
        draw.floats("classes", low=-1, high=1) + torch.arange(len(weight)) / 700,
    )

check(classify, expected, inputs)
### BEGIN HIDDEN TESTS
check(classify, expected, inputs, hidden="other models and requests")
### END HIDDEN TESTS

# %% twin
# %%cpp
# std::vector<std::pair<int64_t, float>> classify(
#     std::vector<std::vector<double>> requests, torch::Tensor weight, torch::Tensor bias) {
#   std::vector<std::pair<int64_t, float>> answers;
#   for (const auto& request : requests) {
#     auto p = torch::softmax(weight.mv(torch::tensor(request, torch::kFloat32)) + bias, 0);
#     answers.emplace_back(p.argmax().item<int64_t>(), p.max().item<float>());
#   }
#   return answers;
# }

# %% wrong unsafe-memory
# %%cpp
# std::vector<std::pair<int64_t, float>> classify(
#     std::vector<std::vector<double>> requests, torch::Tensor weight, torch::Tensor bias) {
#   std::vector<torch::Tensor> rows;
#   for (auto request : requests)
#     rows.push_back(torch::from_blob(request.data(), {weight.size(1)}, torch::kFloat64));
#   auto batch = torch::stack(rows).to(torch::kFloat32);
#   auto [best, classes] = (batch.matmul(weight.t()) + bias).softmax(1).max(1);
#   std::vector<std::pair<int64_t, float>> answers;
#   for (int64_t i = 0; i < batch.size(0); ++i)
#     answers.push_back({classes[i].item<int64_t>(), best[i].item<float>()});
#   return answers;
# }

# %% wrong misread-bytes
# %%cpp
# std::vector<std::pair<int64_t, float>> classify(
#     std::vector<std::vector<double>> requests, torch::Tensor weight, torch::Tensor bias) {
#   std::vector<std::pair<int64_t, float>> answers;
#   for (auto& request : requests) {
#     auto p = (weight.mv(torch::from_blob(request.data(), {weight.size(1)})) + bias).softmax(0);
#     answers.emplace_back(p.argmax().item<int64_t>(), p.max().item<float>());
#   }
#   return answers;
# }

# %% [markdown]
# ## Summary
#
# | To | Write | Remember |
# | :--- | :--- | :--- |
# | Borrow memory | `from_blob(p, sizes, strides, dtype)` | The dtype describes the bytes |
# | Keep it | `clone()`, `torch::tensor(vector)` | `to`, `reshape`, `contiguous` need not copy |
# | Take it over | `from_blob(p, sizes, deleter)` | With no deleter, nothing is ever freed |
# | Fill a vector | `t.to(dtype).contiguous()`, then `data_ptr` | Keep that tensor in a variable |
# | Exchange files | `pickle_load`, `pickle_save` | They pair with `torch.save` and `torch.load` |
# | Call C++ from Python | `TORCH_LIBRARY`, then `torch.ops` | Load a namespace once |
# | Run a model in C++ | `torch.export`, then AOTInductor | TorchScript is deprecated |
# | Build | CMake, `find_package(Torch)` | C++20 |
# | Find memory bugs | `-fsanitize=address` | On its own it misses reads inside LibTorch |
