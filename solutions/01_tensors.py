# ---
# jupyter:
#   tensortutor:
#     minutes: 75
# ---

# %% [markdown]
# # Tensors
#
# A tensor is a grid of numbers with any number of dimensions. In PyTorch everything is one: an
# image, a sentence, the weights of a model. After this chapter you can make a tensor of any shape,
# read its description, choose its number type, and avoid the three ways in which that type silently
# spoils a result.
#
# Run each cell with Shift+Enter, starting with this one. `describe`, `show`, `check`, `require`
# and `tabulate` belong to this course. All the rest is plain PyTorch.

# %% setup
# %load_ext tensortutor
import numpy as np
import torch

from tensortutor import check, describe, require, show, tabulate

# %% [markdown]
# ## From a list to a tensor
#
# `torch.tensor` copies numbers out of a Python list. A list of lists gives rows and columns.

# %%
x = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
describe(x)

# %%
show(x)

# %% [markdown]
# Two lines of that description matter most. The **shape** is the size of each dimension: 2 rows, 3
# columns. The **dtype** is the type that all the elements share; `FloatTensor` is an older name
# for float32. Strides, devices and gradients get chapters of their own.
#
# Arithmetic works on every element at once, with no loop. Between two tensors of one shape, it
# pairs the elements up.

# %%
print(x * 10 + 1)
print(x * x)

# %% [markdown]
# A tensor is always rectangular. The next cell fails on purpose; under each error, the course says
# what caused it and how to fix it.

# %% raises
torch.tensor([[1, 2, 3], [4, 5]])

# %% [markdown]
# Now your turn. Replace `raise NotImplementedError()` with your code and run that cell, then run
# the check below it. The check tries your function on many random `inputs`, and compares with
# `expected`, a slow and plain description of the result. There, `tabulate(shape, f)` is the tensor
# that holds `f(i, j)` at row `i` and column `j`. You need not read a check to pass it. Where the
# rules say "no Python loop", they also rule out a detour through lists.

# %% exercise to_fahrenheit [markdown]
# ### Your first tensor
#
# `celsius` is a Python list of floats. Return a tensor of the same temperatures in Fahrenheit:
# multiply by 1.8, then add 32.
#
# Hint: What has to happen to the list before you can do arithmetic on all of it?
#
# Hint: Make a tensor with `torch.tensor`, and treat it as if it were one number.

# %% answer
def to_fahrenheit(celsius):
    """list of n floats -> [n]"""
    ### BEGIN SOLUTION
    return torch.tensor(celsius) * 1.8 + 32
    ### END SOLUTION

# %% check
def expected(celsius):
    return tabulate([len(celsius)], lambda i: celsius[i] * 1.8 + 32)

def inputs(draw):
    return draw.floats("n", low=-20, high=40, dtype=torch.float64).tolist()

check(to_fahrenheit, expected, inputs)
### BEGIN HIDDEN TESTS
check(to_fahrenheit, expected, [inputs, ([-273.15, 100.0],)], hidden="other temperatures")
### END HIDDEN TESTS

# %% twin
def to_fahrenheit(celsius):
    return 32 + 9 * torch.as_tensor(celsius) / 5

# %% wrong wrong-type
def to_fahrenheit(celsius):
    return [degrees * 1.8 + 32 for degrees in celsius]

# %% wrong none-returned
def to_fahrenheit(celsius):
    print(torch.tensor(celsius) * 1.8 + 32)

# %% [markdown]
# ## Reading a shape
#
# `torch.arange(6)` counts from 0 to 5, and `view(2, 3)` lays those six numbers out as 2 rows of 3.

# %%
describe(torch.arange(6).view(2, 3))

# %% [markdown]
# Read a shape from the left, from the outermost brackets inward. `[2, 3, 4]` is **two groups of
# three groups of four** numbers. Dimensions are numbered from 0, and -1 means the last.

# %%
cube = torch.arange(24).view(2, 3, 4)
print(cube)
show(cube)

# %%
print("shape:   ", cube.shape)
print("dim():   ", cube.dim())  # how many dimensions
print("numel(): ", cube.numel())  # how many elements
print("size(1): ", cube.size(1))  # the same as shape[1]
print("len():   ", len(cube))  # the same as shape[0]

# %% exercise shape_facts [markdown]
# ### Predict the sizes
#
# `t` is a batch of colour images, of shape `[n, 3, h, w]`. Write each value as a number, or as
# Python in terms of `n`, `h` and `w`, such as `h + 1`.
#
# Hint: Which of these count dimensions, and which count elements?
#
# Hint: `len` sees only the outermost brackets. `numel` multiplies all the sizes.

# %% answer
def shape_facts(n, h, w):
    ### BEGIN SOLUTION
    return {
        "t.dim()": 4,
        "len(t)": n,
        "t.size(-2)": h,
        "t.numel()": n * 3 * h * w,
    }
    ### END SOLUTION

# %% check
def expected(n, h, w):
    t = torch.zeros(n, 3, h, w)
    return {"t.dim()": t.dim(), "len(t)": len(t), "t.size(-2)": t.size(-2), "t.numel()": t.numel()}

check(shape_facts, expected, lambda draw: tuple(draw.shape("n h w")), prediction=True)
### BEGIN HIDDEN TESTS
check(shape_facts, expected, [(16, 28, 32), (7, 9, 8)], prediction=True, hidden="larger batches")
### END HIDDEN TESTS

# %% twin
def shape_facts(n, h, w):
    return dict(zip(["t.dim()", "len(t)", "t.size(-2)", "t.numel()"], [4, n, h, w * h * n * 3]))

# %% wrong
def shape_facts(n, h, w):
    return {"t.dim()": 4, "len(t)": 4, "t.size(-2)": h, "t.numel()": 3 * n * h * w}

# %% wrong
def shape_facts(n, h, w):
    return {"t.dim()": 4, "len(t)": n, "t.size(-2)": h, "t.numel()": n * h * w}

# %% [markdown]
# A tensor with **no** dimensions holds one number. The methods `sum`, `mean`, `min` and `max` of a
# whole tensor give such a **0-dim** tensor. It is still a tensor; `item` takes the Python number
# out.

# %%
total = x.sum()
print(total, total.shape, total.dim())
print(total.item(), type(total.item()))

# %% exercise spread [markdown]
# ### A plain number
#
# Return the largest element of `x` minus the smallest, as a Python float.
#
# Hint: What type is `x.max()`? Python's own `max(x)` would only compare whole rows.
#
# Hint: The difference is a 0-dim tensor. One more method call makes it a Python number.

# %% answer
def spread(x):
    """any shape -> float"""
    ### BEGIN SOLUTION
    return (x.max() - x.min()).item()
    ### END SOLUTION

# %% check
def expected(x):
    values = sorted(x.flatten().tolist())
    return values[-1] - values[0]

check(spread, expected, lambda draw: draw.floats("rows cols"))
### BEGIN HIDDEN TESTS
check(spread, expected, lambda draw: draw.floats("a b c", high=-1), hidden="negative 3-D tensors")
### END HIDDEN TESTS

# %% twin
def spread(x):
    return float(torch.max(x)) - float(torch.min(x))

# %% wrong wrong-type
def spread(x):
    return x.max() - x.min()

# %% wrong not-called
def spread(x):
    return (x.max() - x.min()).item

# %% [markdown]
# ## Tensors from a shape
#
# A **factory** makes a tensor from its shape alone. `zeros` and `ones` take the sizes one by one.
# `full` takes them in a tuple, followed by the value. `eye` is the identity matrix.

# %%
show(zeros=torch.zeros(2, 3), ones=torch.ones(2, 3), full=torch.full((2, 3), 7.5), eye=torch.eye(3))

# %% [markdown]
# `empty` only reserves the memory. It holds whatever was there before, which often looks like
# zeros and sometimes does not, so fill it before you read it. `zeros_like`, `ones_like` and
# `full_like` take the shape and the dtype from another tensor.

# %%
print(torch.empty(2, 3).shape)
print(torch.ones_like(x))

# %% exercise grey_images [markdown]
# ### A batch of grey images
#
# Return `count` colour images in which every value is 0.5. PyTorch's order is: image, then colour
# channel (there are 3), then row, then column.
#
# Hint: Write the shape down first. Which size counts the rows?
#
# Hint: `torch.full` takes the four sizes in a tuple, then the value.

# %% answer
def grey_images(count, height, width):
    """-> [count, 3, height, width]"""
    ### BEGIN SOLUTION
    return torch.full((count, 3, height, width), 0.5)
    ### END SOLUTION

# %% check
def expected(count, height, width):
    return tabulate([count, 3, height, width], lambda *position: 0.5)

def inputs(draw):
    return tuple(draw.shape("count? height width"))

check(grey_images, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(grey_images, expected, [(2, 8, 6), (1, 1, 9)], hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def grey_images(count, height, width):
    return torch.ones(count, 3, height, width) / 2

# %% wrong swapped-arguments
def grey_images(count, height, width):
    return torch.full((count, 3, width, height), 0.5)

# %% wrong explained-error
def grey_images(count, height, width):
    return torch.full(count, 3, height, width, 0.5)

# %% exercise smooth_targets [markdown]
# ### Softened targets
#
# A classifier is often trained towards "almost certain" rather than "certain". Return a square
# matrix of size `classes` that has `high` on its diagonal and `low` everywhere else. Both are
# floats.
#
# Hint: Which factory already tells the diagonal from the rest?
#
# Hint: The identity holds 1 and 0. Multiply it by something and add something, so that 0 becomes
# `low` and 1 becomes `high`.

# %% answer
def smooth_targets(classes, high, low):
    """-> [classes, classes]"""
    ### BEGIN SOLUTION
    return torch.eye(classes) * (high - low) + low
    ### END SOLUTION

# %% check
def expected(classes, high, low):
    return tabulate([classes, classes], lambda i, j: high if i == j else low)

def inputs(draw):
    return draw.size("classes"), draw.number(0.7, 0.95), draw.number(0.01, 0.1)

check(smooth_targets, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(smooth_targets, expected, [inputs, (3, 1.0, 0.0)], hidden="more classes, and hard targets")
### END HIDDEN TESTS

# %% twin
def smooth_targets(classes, high, low):
    return torch.full((classes, classes), low).fill_diagonal_(high)

# %% wrong
def smooth_targets(classes, high, low):
    return torch.eye(classes) * high + low

# %% wrong swapped-arguments
def smooth_targets(classes, high, low):
    return torch.eye(classes) * (low - high) + high

# %% [markdown]
# ## Ranges
#
# `arange(start, stop, step)` is Python's `range`: you choose the step, and **the stop is left
# out**. With `linspace(first, last, count)` you choose how many, and **both ends are included**.
# `logspace` raises 10 to the powers that `linspace` would give.

# %%
print(torch.arange(2, 10, 2))
print(torch.linspace(0, 1, 5))
print(torch.logspace(0, 3, 4))

# %% exercise countdown [markdown]
# ### Count down
#
# Return the integers from `n` down to 1.
#
# Hint: The step may be negative. Is the stop included?
#
# Hint: To end on 1 when going down, stop at the number after it.

# %% answer
def countdown(n):
    """-> [n]"""
    ### BEGIN SOLUTION
    return torch.arange(n, 0, -1)
    ### END SOLUTION

# %% check
def expected(n):
    return tabulate([n], lambda i: n - i)

check(countdown, expected, lambda draw: draw.size("n?"), loops=False)
### BEGIN HIDDEN TESTS
check(countdown, expected, [(10,), (101,)], hidden="longer countdowns")
### END HIDDEN TESTS

# %% twin
def countdown(n):
    return n - torch.arange(n)

# %% wrong off-by-one
def countdown(n):
    return torch.arange(n, 1, -1)

# %% wrong wrong-order
def countdown(n):
    return torch.arange(1, n + 1)

# %% exercise bin_edges [markdown]
# ### The edges of a histogram
#
# Divide the range from `low` to `high` into `bins` equal parts. Return all their edges, from `low`
# to `high`, both included.
#
# Hint: How many fence posts hold up 4 panels?
#
# Hint: You know both ends and the count, which is what `linspace` takes.

# %% answer
def bin_edges(low, high, bins):
    """-> [bins + 1]"""
    ### BEGIN SOLUTION
    return torch.linspace(low, high, bins + 1)
    ### END SOLUTION

# %% check
def expected(low, high, bins):
    return tabulate([bins + 1], lambda i: low + i * (high - low) / bins)

def inputs(draw):
    return draw.integer(-5, 0), draw.integer(1, 10), draw.size("bins")

check(bin_edges, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(bin_edges, expected, [(0.1, 0.7, 6), (0, 1, 10), (1, 1.3, 3)], hidden="fractional steps")
### END HIDDEN TESTS

# %% twin
def bin_edges(low, high, bins):
    return low + torch.arange(bins + 1) * (high - low) / bins

# %% wrong off-by-one
def bin_edges(low, high, bins):
    return torch.linspace(low, high, bins)

# %% wrong off-by-one
def bin_edges(low, high, bins):
    return low + torch.arange(bins) * (high - low) / bins

# %% exercise learning_rates [markdown]
# ### Learning rates to try
#
# Return every power of ten from `10 ** first` to `10 ** last`, both included, as floats. For -3 and
# -1 that is 0.001, 0.01 and 0.1. `first` is at most `last`.
#
# Hint: Does `logspace` take the values at the ends, or their exponents?
#
# Hint: From -3 to -1 there are three exponents. Work that count out from `first` and `last`.

# %% answer
def learning_rates(first, last):
    """-> [how many?]"""
    ### BEGIN SOLUTION
    return torch.logspace(first, last, last - first + 1)
    ### END SOLUTION

# %% check
def expected(first, last):
    return torch.tensor([10.0**exponent for exponent in range(first, last + 1)])

def inputs(draw):
    first = draw.integer(-5, -2)
    return first, first + draw.size("count") - 1

check(learning_rates, expected, inputs, loops=False, tolerance=(1e-4, 0))
### BEGIN HIDDEN TESTS
check(learning_rates, expected, [(-8, -6), (0, 2)], tolerance=(1e-4, 0), hidden="other ranges")
### END HIDDEN TESTS

# %% twin
def learning_rates(first, last):
    return 10.0 ** torch.arange(first, last + 1)

# %% wrong off-by-one
def learning_rates(first, last):
    return torch.logspace(first, last, last - first)

# %% wrong
def learning_rates(first, last):
    return torch.linspace(10**first, 10**last, last - first + 1)

# %% [markdown]
# ## The dtype
#
# `torch.tensor` reads the dtype off your data, and every factory takes a `dtype` argument.

# %%
print(torch.tensor([1, 2]).dtype)
print(torch.tensor([1.0, 2]).dtype)
print(torch.tensor([True, False]).dtype)
print(torch.zeros(2, dtype=torch.uint8).dtype)
print(torch.zeros(2, dtype=float).dtype)

# %% [markdown]
# Note the last line: Python's `float` means float64, which is not PyTorch's default.
#
# | dtype | Bytes | Holds | Used for |
# | :--- | ---: | :--- | :--- |
# | `torch.float32` | 4 | About 7 digits | Nearly everything |
# | `torch.float64` | 8 | About 16 digits | NumPy's default; careful sums |
# | `torch.float16` | 2 | About 3 digits, up to 65504 | Saving memory |
# | `torch.int64` | 8 | Integers | Positions, labels, word ids |
# | `torch.uint8` | 1 | 0 to 255 | Pixels |
# | `torch.bool` | 1 | `True` or `False` | Masks |
#
# Older code uses `torch.Tensor` and `torch.LongTensor`, with capitals. They ignore what your data
# is, and always give float32 and int64 ("long"). Worse, they read a bare number as a size. Use
# lower-case `torch.tensor`.

# %%
print(torch.tensor([1, 2]), torch.Tensor([1, 2]), torch.LongTensor([1, 2]))
print(torch.tensor(3).shape, torch.Tensor(3).shape)

# %% [markdown]
# `to` converts, and returns the converted tensor; the original keeps its dtype. `float()`,
# `double()` and `long()` are short for float32, float64 and int64. Going to an integer cuts the
# fraction off, so `round` first if you want the nearest.

# %%
y = torch.tensor([1.9, -1.9])
print(y.to(torch.int64), y.round().long(), y.dtype)

# %% exercise average_rating [markdown]
# ### The mean of integers
#
# `stars` is an int64 tensor of ratings. Return their mean as a 0-dim float32 tensor. Try the
# obvious thing first, and read what it tells you.
#
# Hint: The mean of integers is seldom an integer. Which dtype does `mean` need?
#
# Hint: Convert first, then take the mean.

# %% answer
def average_rating(stars):
    """[n] int64 -> [] float32"""
    ### BEGIN SOLUTION
    return stars.float().mean()
    ### END SOLUTION

# %% check
def expected(stars):
    return torch.tensor(sum(stars.tolist()) / len(stars))

def inputs(draw):
    return draw.ints("n", low=1, high=6)

check(average_rating, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(average_rating, expected, inputs, hidden="more ratings")
### END HIDDEN TESTS

# %% twin
def average_rating(stars):
    return stars.sum() / stars.numel()

# %% wrong explained-error
def average_rating(stars):
    return stars.mean()

# %% wrong wrong-dtype
def average_rating(stars):
    return stars.to(float).mean()

# %% [markdown]
# ### Mixed dtypes
#
# When two tensors meet, the result is **promoted** to the higher kind: bool, then integer, then
# float. Within one kind, the wider dtype wins. A Python number can raise the kind, but never the
# width. `/` always gives floats, where `//` divides and rounds down. If floats come out and no
# float tensor went in, they are the default, float32.

# %%
whole = torch.tensor([1, 2, 3])
half = torch.tensor([1, 2, 3], dtype=torch.float16)
print("int64 + float16:  ", (whole + half).dtype)
print("float16 + float32:", (half + torch.ones(3)).dtype)
print("float16 * 0.5:    ", (half * 0.5).dtype)
print("int64 * 0.5:      ", (whole * 0.5).dtype)
print(whole / 2, whole // 2)

# %% exercise result_dtypes [markdown]
# ### Predict the dtypes
#
# `i` is a tensor whose dtype is `int_type`, and `f` is one whose dtype is `float_type`. Give the
# dtype of each result: write `int_type`, `float_type`, or a fixed dtype such as `torch.float64`.
#
# Hint: For each line, first decide the kind: integer or float?
#
# Hint: If the result is a float but no float tensor takes part, it gets PyTorch's default.

# %% answer
def result_dtypes(int_type, float_type):
    ### BEGIN SOLUTION
    return {
        "i + f": float_type,
        "i + 1": int_type,
        "i / i": torch.float32,
        "f * 2.5": float_type,
    }
    ### END SOLUTION

# %% check
def expected(int_type, float_type):
    i, f = torch.ones(2, dtype=int_type), torch.ones(2, dtype=float_type)
    results = {"i + f": i + f, "i + 1": i + 1, "i / i": i / i, "f * 2.5": f * 2.5}
    return {code: result.dtype for code, result in results.items()}

pairs = [(torch.int64, torch.float16), (torch.uint8, torch.float64)]
check(result_dtypes, expected, pairs, prediction=True)
### BEGIN HIDDEN TESTS
pairs = [(torch.int32, torch.float32), (torch.int16, torch.bfloat16)]
check(result_dtypes, expected, pairs, prediction=True, hidden="other dtypes")
### END HIDDEN TESTS

# %% twin
def result_dtypes(int_type, float_type):
    floats = dict.fromkeys(["i + f", "f * 2.5"], float_type)
    return {**floats, "i + 1": int_type, "i / i": torch.float}

# %% wrong wrong-dtype
def result_dtypes(int_type, float_type):
    return {"i + f": float_type, "i + 1": int_type, "i / i": int_type, "f * 2.5": float_type}

# %% wrong wrong-dtype
def result_dtypes(int_type, float_type):
    floats = dict.fromkeys(["i + f", "f * 2.5"], float_type)
    return {**floats, "i + 1": torch.int64, "i / i": torch.float32}

# %% [markdown]
# ### Three silent failures
#
# A dtype has limits, and arithmetic passes them without a word. Integers **wrap round**. Floats
# **round** to the digits they have. And floats **overflow** to infinity.

# %%
print(torch.tensor([250], dtype=torch.uint8) + 10)
print(torch.tensor([2048.0], dtype=torch.float16) + 1)
print(torch.tensor([300.0], dtype=torch.float16) ** 2)

# %% [markdown]
# The cure is the same each time: convert to a wider dtype **before** the arithmetic.

# %% exercise blend [markdown]
# ### Fix the bug: bright pixels turn dark
#
# `blend` should average two uint8 images, rounding down, and return a uint8 image. It works on dark
# images, but not on bright ones. Repair it.
#
# Hint: What is 200 + 200 in uint8?
#
# Hint: Do the sum in a wider dtype, and convert back only after dividing.

# %% answer
def blend(a, b):
    """[height, width] uint8, twice -> [height, width] uint8"""
    ### BEGIN SOLUTION
    return ((a.long() + b) // 2).to(torch.uint8)
    ### END SOLUTION

# %% check
def expected(a, b):
    return tabulate(a.shape, lambda i, j: (a[i, j].item() + b[i, j].item()) // 2, torch.uint8)

def inputs(draw):
    return tuple(draw.ints("height width", high=256, dtype=torch.uint8) for _ in range(2))

check(blend, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
extremes = torch.tensor([[[255, 255, 0, 1]], [[255, 0, 0, 1]]], dtype=torch.uint8).unbind()
check(blend, expected, [inputs, extremes], hidden="the darkest and brightest pixels")
### END HIDDEN TESTS

# %% twin
def blend(a, b):
    return (a / 2 + b / 2).byte()

# %% bug integer-overflow
def blend(a, b):
    return (a + b) // 2

# %% wrong wrong-dtype
def blend(a, b):
    return (a.long() + b.long()) // 2

# %% wrong
def blend(a, b):
    return a // 2 + b // 2

# %% exercise mean_square [markdown]
# ### Fix the bug: the loss is infinite
#
# `errors` is float16, to save memory. `mean_square` should return the mean of their squares as a
# 0-dim float32 tensor. Its author did convert, yet errors of a few hundred give `inf`. Repair it.
#
# Hint: In which dtype is the square computed?
#
# Hint: Converting cannot bring back what is already lost. Change the order of the steps.

# %% answer
def mean_square(errors):
    """[n] float16 -> [] float32"""
    ### BEGIN SOLUTION
    return (errors.float() ** 2).mean()
    ### END SOLUTION

# %% check
def expected(errors):
    return torch.tensor(sum(error * error for error in errors.tolist()) / len(errors))

def inputs(draw):
    return draw.floats("n", low=260, high=900, dtype=torch.float16)

check(mean_square, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("n", low=-60000, high=100, dtype=torch.float16)

check(mean_square, expected, inputs, hidden="large negative errors")
### END HIDDEN TESTS

# %% twin
def mean_square(errors):
    wide = errors.to(torch.float64)
    return ((wide * wide).sum() / len(wide)).to(torch.float32)

# %% bug not-finite
def mean_square(errors):
    return (errors**2).float().mean()

# %% wrong wrong-operation
def mean_square(errors):
    return (errors.float() ** 2).sum()

# %% [markdown]
# ### The other three options
#
# Besides `dtype`, a factory takes a `layout` (ordinary tensors are `strided`; the others are
# sparse), a `device` (where the memory is: chapter 08) and `requires_grad` (whether to record
# operations for gradients: chapter 07). Each is also an attribute.

# %%
w = torch.zeros(3, dtype=torch.float32, layout=torch.strided, device="cpu", requires_grad=True)
print(w.dtype, w.layout, w.device, w.requires_grad)

# %% [markdown]
# ## Changing a tensor in place
#
# Most methods return a new tensor and leave the old one alone. A method whose name **ends in an
# underscore** changes the tensor itself, and so do `+=`, `*=` and their kin. Every name for that
# tensor then sees the change.

# %%
a = torch.ones(3)
alias = a

a.add(10)  # the new tensor is thrown away
print("after a.add(10): ", alias)
a.add_(10)
print("after a.add_(10):", alias)
a = a * 0  # a new tensor takes over the name `a`
print("after a = a * 0: ", alias)

# %% exercise shrink_ [markdown]
# ### Shrink weights in place
#
# Multiply `weights` by `factor`, then limit each to the range from -1 to 1. The method
# `clamp(low, high)` does the limiting. Change the tensor that you are given; there is no need to
# return it.
#
# Hint: After `weights = weights * factor`, which tensor does the caller hold?
#
# Hint: Both steps need their in-place form. The method for `*` is `mul`.

# %% answer
def shrink_(weights, factor):
    """weights: [rows, cols]"""
    ### BEGIN SOLUTION
    weights.mul_(factor).clamp_(-1, 1)
    ### END SOLUTION

# %% check
def expected(weights, factor):
    return tabulate(weights.shape, lambda i, j: max(-1.0, min(1.0, weights[i, j].item() * factor)))

def inputs(draw):
    return draw.floats("rows cols", low=-3, high=3), draw.number(0.4, 0.9)

check(shrink_, expected, inputs, in_place=True, loops=False)
### BEGIN HIDDEN TESTS
check(shrink_, expected, inputs, in_place=True, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
def shrink_(weights, factor):
    weights *= factor
    weights.copy_(torch.clamp(weights, min=-1, max=1))

# %% wrong write-lost
def shrink_(weights, factor):
    weights = (weights * factor).clamp(-1, 1)

# %% wrong write-lost
def shrink_(weights, factor):
    weights.mul_(factor).clamp(-1, 1)

# %% [markdown]
# ## Sharing memory with NumPy
#
# `torch.from_numpy` and `numpy()` copy nothing: the tensor and the array use the same memory, and a
# change in place shows in both. `torch.tensor(array)` copies, and `clone()` copies a tensor.

# %%
array = np.ones(3)
shared, copied = torch.from_numpy(array), torch.tensor(array)
array *= 5
print("shared:", shared)
print("copied:", copied)
print("and back:", shared.numpy())

# %% [markdown]
# The dtype came along too. NumPy's floats are float64 by default, and most models will refuse
# them.

# %% exercise own_copy [markdown]
# ### Take data from NumPy safely
#
# A sensor keeps overwriting the same NumPy array, which is float64 or float32. Return its present
# values as a float32 tensor that later writes cannot touch.
#
# Hint: `to` and `float()` return the very same tensor if it has that dtype already. Is that a copy?
#
# Hint: Use a way in that always copies, and give it a `dtype`.

# %% answer
def own_copy(array):
    """NumPy array [n] -> [n] float32"""
    ### BEGIN SOLUTION
    return torch.tensor(array, dtype=torch.float32)
    ### END SOLUTION

# %% check
def expected(array):
    return tabulate(array.shape, lambda i: float(array[i]))

def inputs(draw):
    return draw.floats("n", dtype=torch.float64).numpy()

check(own_copy, expected, [inputs, lambda draw: draw.floats("n").numpy()], copy=True)
### BEGIN HIDDEN TESTS
check(own_copy, expected, lambda draw: draw.floats("n?").numpy(), copy=True, hidden="other arrays")
### END HIDDEN TESTS

# %% twin
def own_copy(array):
    return torch.from_numpy(array).float().clone()

# %% wrong view-for-copy
def own_copy(array):
    return torch.from_numpy(array).float()

# %% wrong wrong-dtype
def own_copy(array):
    return torch.tensor(array)

# %% [markdown]
# ## Random tensors
#
# | Factory | Draws |
# | :--- | :--- |
# | `rand(*shape)` | Floats spread evenly from 0 up to 1 |
# | `randn(*shape)` | Floats from the normal bell curve: mean 0, standard deviation 1 |
# | `randint(low, high, shape)` | Integers from `low` to `high - 1`; the shape is a tuple |
# | `randperm(n)` | The integers from 0 to `n - 1`, shuffled |

# %%
torch.manual_seed(0)
print(torch.rand(4))
print(torch.randn(4))
print(torch.randint(0, 10, (4,)))
print(torch.randperm(8))

# %% [markdown]
# The numbers come from a fixed sequence, and `manual_seed` chooses where it starts. The same seed
# gives the same draws again, which is what makes an experiment repeatable.

# %%
torch.manual_seed(0)
print(torch.rand(4))
print(torch.rand(4))

# %% exercise roll_dice [markdown]
# ### Repeatable dice
#
# Return `count` rolls of a fair six-sided die, as an int64 tensor. The same `seed` must give the
# same rolls, and another seed other rolls.
#
# Hint: Which must come first, the seed or the draw? And can `randint` give its `high`?
#
# Hint: The shape of a 1-D tensor is the tuple `(count,)`, with its comma.

# %% answer
def roll_dice(count, seed):
    """-> [count] int64"""
    ### BEGIN SOLUTION
    torch.manual_seed(seed)
    return torch.randint(1, 7, (count,))
    ### END SOLUTION

# %% check
def probe(roll_dice, count, seed):
    rolls = roll_dice(count, seed)
    require(torch.is_tensor(rolls), "Return a tensor.", "wrong-type")
    require(rolls.shape == (count,), f"The shape should be [{count}], not {list(rolls.shape)}.")
    require(rolls.dtype == torch.int64, f"The dtype is {rolls.dtype}, not int64.", "wrong-dtype")
    again, other = roll_dice(count, seed), roll_dice(count, seed + 1)
    require(rolls.equal(again), "The same seed gave other rolls.", "wrong-seeding")
    require(not rolls.equal(other), "Another seed gave the same rolls.", "wrong-seeding")
    faces = rolls.unique().tolist()
    require(faces == [1, 2, 3, 4, 5, 6], f"The faces that came up are {faces}, not 1 to 6.")
    for face in faces:
        share = rolls.tolist().count(face) / count
        require(0.13 < share < 0.2, f"The die is not fair: {share:.0%} of the rolls are {face}.")

check(roll_dice, None, [(6000, 0), (5000, 7)], probe=probe)
### BEGIN HIDDEN TESTS
check(roll_dice, None, [(8000, 123), (5500, 99)], probe=probe, hidden="other seeds")
### END HIDDEN TESTS

# %% twin
def roll_dice(count, seed):
    generator = torch.Generator().manual_seed(seed)
    return (torch.rand(count, generator=generator) * 6).long() + 1

# %% wrong off-by-one
def roll_dice(count, seed):
    torch.manual_seed(seed)
    return torch.randint(1, 6, (count,))

# %% wrong wrong-seeding
def roll_dice(count, seed):
    return torch.randint(1, 7, (count,))

# %% wrong
def roll_dice(count, seed):
    torch.manual_seed(seed)
    return (torch.rand(count) * 5 + 1).round().long()

# %% exercise noisy_line [markdown] points=3
# ### Real work: make a data set
#
# The quickest test of a model is data whose truth you know. Return two float32 tensors, `x` and
# `y`, each of length `count`.
#
# - `x` runs evenly from -1 to 1, both included.
# - `y` is `slope * x`, plus normal noise whose mean is 0 and whose standard deviation is `noise`.
#   Each point gets a draw of its own.
# - The same `seed` gives the same data, and another seed other noise.
#
# Hint: Make `x` first. Which factory draws from the bell curve?
#
# Hint: Multiplying a draw of standard deviation 1 by `noise` gives standard deviation `noise`.
#
# Hint: Seed, make `x`, draw `count` numbers, combine them, and `return x, y`.

# %% answer
def noisy_line(count, slope, noise, seed):
    """-> [count], [count]"""
    ### BEGIN SOLUTION
    torch.manual_seed(seed)
    x = torch.linspace(-1, 1, count)
    return x, slope * x + noise * torch.randn(count)
    ### END SOLUTION

# %% check
def probe(noisy_line, count, slope, noise, seed):
    pair = noisy_line(count, slope, noise, seed)
    is_pair = isinstance(pair, tuple | list) and [*map(torch.is_tensor, pair)] == [True, True]
    require(is_pair, "Return two tensors: `return x, y`.", "wrong-type")
    x, y = pair
    require(y.shape == (count,), f"`y` should have shape [{count}], not {list(y.shape)}.")
    again, other = (noisy_line(count, slope, noise, s)[1] for s in (seed, seed + 1))
    require(y.equal(again), "The same seed gave other data.", "wrong-seeding")
    if noise == 0:
        return {"x": x, "y": y}
    require(not y.equal(other), "Another seed gave the same data.", "wrong-seeding")
    off = y - slope * x
    mean, std = off.mean().item(), off.std().item()
    require(std > 0.001, "Every point has the same noise. Draw `count` numbers.")
    require(abs(mean) < 0.1 * noise, f"The noise has mean {mean:.2f}, not 0.")
    require(abs(std - noise) < 0.1 * noise, f"The noise has deviation {std:.2f}, not {noise}.")
    require(off.abs().max() > 2.5 * noise, "The noise lacks the tails of a bell curve.")
    return {"x": x}

def expected(count, slope, noise, seed):
    x = tabulate([count], lambda i: -1 + 2 * i / (count - 1))
    return {"x": x} if noise else {"x": x, "y": tabulate([count], lambda i: slope * x[i])}

check(noisy_line, expected, [(3, 2.0, 0.0, 1), (3000, -1.5, 0.5, 1)], probe=probe)
### BEGIN HIDDEN TESTS
cases = [(6, -4.0, 0.0, 5), (4000, 3.0, 2.0, 42)]
check(noisy_line, expected, cases, probe=probe, hidden="other lines and stronger noise")
### END HIDDEN TESTS

# %% twin
def noisy_line(count, slope, noise, seed):
    torch.manual_seed(seed)
    x = torch.arange(count) * 2 / (count - 1) - 1
    return [x, torch.randn_like(x).mul_(noise).add_(x * slope)]

# %% wrong wrong-operation
def noisy_line(count, slope, noise, seed):
    torch.manual_seed(seed)
    x = torch.linspace(-1, 1, count)
    return x, slope * x + noise * torch.rand(count)

# %% wrong
def noisy_line(count, slope, noise, seed):
    torch.manual_seed(seed)
    x = torch.linspace(-1, 1, count)
    return x, slope * x + noise * torch.randn(1)

# %% [markdown]
# ## Summary
#
# | To | Write | Remember |
# | :--- | :--- | :--- |
# | Make a tensor from data | `torch.tensor(data)` | Lower case; it copies |
# | Make one from a shape | `zeros`, `ones`, `full`, `eye`, `empty` | `empty` is not zeros |
# | Make a range | `arange`, `linspace`, `logspace` | Only `arange` leaves out its end |
# | Draw at random | `rand`, `randn`, `randint`, `randperm` | `manual_seed` comes first |
# | Ask about sizes | `t.shape`, `t.dim()`, `t.numel()` | `shape` has no parentheses |
# | Get a Python number | `t.item()` | One element only |
# | Change the dtype | `t = t.to(dtype)` | Keep the result; widen before arithmetic |
# | Change it in place | `t.add_(1)`, `t += 1` | Every name for it sees the change |
# | Go to and from NumPy | `t.numpy()`, `torch.from_numpy(a)` | The memory is shared |
