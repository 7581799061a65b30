# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [02_indexing]
# ---

# %% [markdown]
# # Views and strides
#
# After this chapter you can bring a tensor into whatever shape the next function wants, and know
# whether that copied it. You will also be safe from the worst shape bug: the one that gives the
# right shape, scrambled values and no error.

# %% setup
# %load_ext tensortutor
import torch

from tensortutor import check, describe, explore, show, tabulate

# %% [markdown]
# ## One row of memory
#
# Memory has no rows or columns. A tensor's numbers lie in one flat **storage**, and the tensor is a
# recipe for reading it: a shape, an **offset** at which to start, and one **stride** per dimension.
# A stride says how far to jump in the storage when that index grows by 1.
#
# `x[i, j]` is at position `offset + i * stride[0] + j * stride[1]`

# %%
x = torch.arange(12).view(3, 4)
print(x.stride(), x.storage_offset())
show.storage(x=x)

# %% [markdown]
# The next row is 4 places on, the next column 1. A tensor that is stored like this, in reading
# order and without gaps, is **contiguous**.
#
# A **view** is a new recipe for the same storage. This is why slices cost nothing: a start moves
# the offset, and a step multiplies a stride. An integer index moves the offset too, and its
# dimension's stride goes with the dimension.

# %%
part = x[1:, ::2]
print(part.stride(), part.storage_offset(), part.is_contiguous())
show.storage(x=x, part=part)

# %% exercise strides_of [markdown]
# ### Predict the strides
#
# `t` is contiguous, with shape `[a, b, c]`. Write each result in terms of `a`, `b` and `c`: strides
# as a list, and the offset as a number.
#
# Hint: To go from `t[0]` to `t[1]`, how many elements do you pass?
#
# Hint: An integer index drops its dimension's stride, and adds index times stride to the offset.

# %% answer
def strides_of(a, b, c):
    ### BEGIN SOLUTION
    return {
        "t.stride()": [b * c, c, 1],
        "t[:, 0].stride()": [b * c, 1],
        "t[..., ::2].stride()": [b * c, c, 2],
        "t[1, 1].storage_offset()": b * c + c,
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    t = torch.zeros(a, b, c)
    return {
        "t.stride()": t.stride(),
        "t[:, 0].stride()": t[:, 0].stride(),
        "t[..., ::2].stride()": t[..., ::2].stride(),
        "t[1, 1].storage_offset()": t[1, 1].storage_offset(),
    }

check(strides_of, expected, lambda draw: tuple(draw.shape("a>=2 b>=2 c>=3")), prediction=True)
### BEGIN HIDDEN TESTS
check(strides_of, expected, [(7, 11, 13), (9, 6, 8)], prediction=True, hidden="larger sizes")
### END HIDDEN TESTS

# %% twin
def strides_of(a, b, c):
    strides = {"t.stride()": (c * b, c, 1), "t[:, 0].stride()": (c * b, 1)}
    return {
        **strides,
        "t[..., ::2].stride()": (c * b, c, 2),
        "t[1, 1].storage_offset()": c * (b + 1),
    }

# %% wrong
def strides_of(a, b, c):
    strides = {"t.stride()": [b * c, c, 1], "t[:, 0].stride()": [c, 1]}
    return {**strides, "t[..., ::2].stride()": [b * c, c, 2], "t[1, 1].storage_offset()": b * c + c}

# %% wrong
def strides_of(a, b, c):
    strides = {"t.stride()": [b, c, 1], "t[:, 0].stride()": [b, 1]}
    return {**strides, "t[..., ::2].stride()": [b, c, 2], "t[1, 1].storage_offset()": b + c}

# %% [markdown]
# ## `view`: the same order, regrouped
#
# `view` reads the elements in their usual order and deals them into a new shape. Nothing changes
# places in that order.

# %%
t = torch.arange(1, 13).view(2, 2, 3)
print(t.view(6, 2))
show.move(lambda t: t.view(6, 2), t)

# %% [markdown]
# The number of elements must stay the same, so one size may be `-1`, for "work it out". Twelve
# elements make 4 rows of 3, but they do not make 9 rows of anything.

# %%
t.view(4, -1).shape

# %% raises
t.view(9, -1)

# %% exercise by_week [markdown]
# ### Days into weeks
#
# `days` is contiguous, and holds one reading per day for a whole number of weeks. Return it with
# one row per week.
#
# Hint: Which of the two sizes do you know without looking at `days`?
#
# Hint: Let `-1` stand for the other one.

# %% answer
def by_week(days):
    """[weeks * 7] -> [weeks, 7]"""
    ### BEGIN SOLUTION
    return days.view(-1, 7)
    ### END SOLUTION

# %% check
def expected(days):
    return tabulate([len(days) // 7, 7], lambda week, day: days[7 * week + day])

def inputs(draw):
    return draw.ints(7 * draw.size("weeks"), contiguous=True)

check(by_week, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(by_week, expected, [inputs, (torch.arange(364.0),)], view=True, hidden="longer records")
### END HIDDEN TESTS

# %% twin
def by_week(days):
    return days.unfold(0, 7, 7)

# %% wrong wrong-grouping
def by_week(days):
    return days.view(7, -1)

# %% wrong copy-for-view
def by_week(days):
    return days.clone().view(-1, 7)

# %% [markdown]
# Two methods regroup some dimensions and leave the rest alone. `flatten(start, end)` merges a run
# of dimensions, by default up to the last. `unflatten(dim, sizes)` splits one.

# %%
images = torch.zeros(8, 3, 4, 5)
print(images.flatten().shape)
print(images.flatten(2).shape)
print(images.flatten(0, 1).shape)
print(images.unflatten(0, (2, -1)).shape)

# %% exercise one_row_each [markdown]
# ### One row per sample
#
# A linear layer wants each sample as one flat row. Keep the first dimension of `batch`, and merge
# all the others, of which there is at least one.
#
# Hint: Which dimension is the first to be merged?
#
# Hint: `flatten` takes that dimension as its first argument.

# %% answer
def one_row_each(batch):
    """[samples, ...] -> [samples, features]"""
    ### BEGIN SOLUTION
    return batch.flatten(1)
    ### END SOLUTION

# %% check
def expected(batch):
    def numbers(nested):
        return [n for item in nested for n in numbers(item)] if type(nested) is list else [nested]

    return torch.tensor([numbers(sample) for sample in batch.tolist()])

def inputs(draw):
    return draw.ints("samples height width", contiguous=True)

def colour(draw):
    return draw.ints("samples 3 2 2", contiguous=True)

check(one_row_each, expected, [inputs, colour], loops=False)
### BEGIN HIDDEN TESTS
others = [(torch.arange(6.0).view(2, 3),), (torch.arange(48).view(2, 2, 3, 2, 2),)]
check(one_row_each, expected, others, hidden="other numbers of dimensions")
### END HIDDEN TESTS

# %% twin
def one_row_each(batch):
    return batch.view(len(batch), -1)

# %% wrong wrong-dimension
def one_row_each(batch):
    return batch.flatten()

# %% wrong wrong-grouping
def one_row_each(batch):
    return batch.view(-1, batch.size(-1))

# %% [markdown]
# ## Dimensions of size 1
#
# `unsqueeze(dim)` inserts a dimension of size 1, so that it becomes dimension `dim` of the result.
# It does what `None` does in an index.

# %%
print(torch.zeros(2, 3).unsqueeze(1).shape)
print(torch.zeros(2, 3).unsqueeze(2).shape)

# %% [markdown]
# `squeeze(dim)` removes that dimension if its size is 1, and otherwise does nothing. With no
# argument, it removes every dimension of size 1.

# %%
z = torch.zeros(2, 1, 3, 1)
print("squeeze(): ", z.squeeze().shape)
for dim in (0, 1, 3):
    print(f"squeeze({dim}):", z.squeeze(dim).shape)

# %% [markdown]
# The bare form is a trap. It works on every batch, until the last one happens to hold one sample.

# %%
print("a batch of 32:", torch.zeros(32, 10, 1).squeeze().shape)
print("a batch of 1: ", torch.zeros(1, 10, 1).squeeze().shape)

# %% exercise add_channel [markdown]
# ### Add a channel
#
# Grey images often come without a channel dimension, but a convolution needs one, after the batch.
# Insert it.
#
# Hint: What number will the new dimension have in the result?
#
# Hint: `unsqueeze` takes exactly that number.

# %% answer
def add_channel(images):
    """[batch, height, width] -> [batch, 1, height, width]"""
    ### BEGIN SOLUTION
    return images.unsqueeze(1)
    ### END SOLUTION

# %% check
def expected(images):
    batch, height, width = images.shape
    return tabulate([batch, 1, height, width], lambda b, _, i, j: images[b, i, j])

check(add_channel, expected, lambda draw: draw.ints("batch? height width"), view=True)
### BEGIN HIDDEN TESTS
check(add_channel, expected, lambda draw: draw.floats("batch 2 width"), view=True, hidden="floats")
### END HIDDEN TESTS

# %% twin
def add_channel(images):
    return images[:, None]

# %% wrong wrong-dimension
def add_channel(images):
    return images.unsqueeze(0)

# %% wrong missing-dimension
def add_channel(images):
    images.unsqueeze(1)
    return images

# %% exercise drop_last [markdown]
# ### Fix the bug: the last batch crashes
#
# A model gives one number per time step, in shape `[batch, steps, 1]`. `drop_last` should remove
# that final dimension. It ran well on the whole data set, until the last batch. Repair it.
#
# Hint: Which other dimensions can have size 1?
#
# Hint: Name the dimension that you mean.

# %% answer
def drop_last(outputs):
    """[batch, steps, 1] -> [batch, steps]"""
    ### BEGIN SOLUTION
    return outputs.squeeze(-1)
    ### END SOLUTION

# %% check
def expected(outputs):
    return tabulate(outputs.shape[:2], lambda b, t: outputs[b, t, 0])

def inputs(draw):
    return draw.floats("batch steps 1")

check(drop_last, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(drop_last, expected, inputs, view=True, hidden="other batches")
### END HIDDEN TESTS

# %% twin
def drop_last(outputs):
    return outputs[:, :, 0]

# %% bug missing-dimension
def drop_last(outputs):
    return outputs.squeeze()

# %% wrong wrong-dimension
def drop_last(outputs):
    return outputs.squeeze(1)

# %% [markdown]
# ## Moving dimensions
#
# `transpose(d0, d1)` swaps two dimensions; for a matrix, `.T` is short for it. It moves no data. It
# only swaps the two sizes and the two strides.

# %%
m = torch.arange(6).view(2, 3)
show.storage(m=m, transposed=m.transpose(0, 1))

# %% [markdown]
# `m.view(3, 2)` has the same shape as `m.T`, and other contents. Under `transpose` a row becomes a
# column. Under `view` the rows are simply cut at other places. No error will ever tell you that you
# took the wrong one.

# %%
show.move(lambda m: m.transpose(0, 1), m)
show.move(lambda m: m.view(3, 2), m)

# %% exercise by_sensor [markdown]
# ### Fix the bug: the sensors are mixed up
#
# `log` has one row per time step and one column per sensor. `by_sensor` should give one row per
# sensor. The shape is right, but the plots look like noise. Repair it.
#
# Hint: Which elements of `log` belong in the first row of the result?
#
# Hint: The two dimensions must trade places. No regrouping can do that.

# %% answer
def by_sensor(log):
    """[steps, sensors] -> [sensors, steps]"""
    ### BEGIN SOLUTION
    return log.transpose(0, 1)
    ### END SOLUTION

# %% check
def expected(log):
    steps, sensors = log.shape
    return tabulate([sensors, steps], lambda sensor, step: log[step, sensor])

def inputs(draw):
    return draw.ints("steps? sensors")

check(by_sensor, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(by_sensor, expected, inputs, view=True, hidden="longer logs")
### END HIDDEN TESTS

# %% twin
def by_sensor(log):
    return log.T

# %% bug reshaped-not-permuted
def by_sensor(log):
    steps, sensors = log.shape
    return log.view(sensors, steps)

# %% wrong copy-for-view
def by_sensor(log):
    return log.T.clone()

# %% [markdown]
# `permute` reorders all dimensions at once. List the **old** dimensions in their **new** order:
# `permute(2, 0, 1)` puts old dimension 2 first, then 0, then 1. Each element's index is reordered
# in just the same way. Follow the 9:

# %%
print("t[1, 0, 2]                  =", t[1, 0, 2])
print("t.permute(2, 0, 1)[2, 1, 0] =", t.permute(2, 0, 1)[2, 1, 0])
print("t.permute(2, 1, 0)[2, 0, 1] =", t.permute(2, 1, 0)[2, 0, 1])

# %%
show.move(lambda t: t.permute(2, 0, 1), t)
show.move(lambda t: t.permute(2, 1, 0), t)

# %% exercise channels_first [markdown]
# ### Image layouts
#
# Image files keep the colour channels of each pixel together, in the last dimension. PyTorch wants
# them right after the batch. Convert a batch.
#
# Hint: Number the dimensions of the input 0 to 3. Which one must come second?
#
# Hint: Read the wanted shape from left to right, and write down each dimension's old number.

# %% answer
def channels_first(images):
    """[batch, height, width, channels] -> [batch, channels, height, width]"""
    ### BEGIN SOLUTION
    return images.permute(0, 3, 1, 2)
    ### END SOLUTION

# %% check
def expected(images):
    batch, height, width, channels = images.shape
    return tabulate([batch, channels, height, width], lambda b, c, i, j: images[b, i, j, c])

def inputs(draw):
    return draw.ints("batch height width channels", high=256)

check(channels_first, expected, inputs, view=True)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.ints("batch? 2 width 3", high=256, dtype=torch.uint8)

check(channels_first, expected, inputs, view=True, hidden="uint8 images and empty batches")
### END HIDDEN TESTS

# %% twin
def channels_first(images):
    return images.transpose(2, 3).transpose(1, 2)

# %% wrong transposed
def channels_first(images):
    return images.transpose(1, 3)

# %% wrong reshaped-not-permuted
def channels_first(images):
    batch, height, width, channels = images.shape
    return images.reshape(batch, channels, height, width)

# %% [markdown]
# ## When `view` cannot work
#
# Read `m.T` in order and you visit storage positions 0, 3, 1, 4, 2, 5. No single stride makes that
# walk, so there is no flat view of it.

# %% raises
m.T.view(6)

# %% [markdown]
# `contiguous()` copies the elements into a new storage, in reading order, and then any `view`
# works. If the tensor is contiguous already, it returns the tensor itself.

# %%
describe(m.T.contiguous())
show.storage(transposed=m.T, contiguous=m.T.contiguous())

# %% [markdown]
# `reshape` decides for you: a view if it can, a copy if it must. So does `flatten`. Use `reshape`
# when you only need the values. Use `view` when you count on sharing, since it fails rather than
# copy. Use `clone` when you count on **not** sharing. A clone of `m.T` keeps its strides, so it is
# still not contiguous.

# %%
show.storage(m=m, reshaped=m.reshape(6), reshaped_after_T=m.T.reshape(6))

# %% [markdown]
# Try it yourself. Find an order of the dimensions after which `view` fails.

# %%
explore.reshape(t)

# %% exercise by_columns [markdown]
# ### Column after column
#
# Return the elements of `x` as a 1-D tensor, column after column. The caller will write into the
# result, so it must never share memory with `x`, whatever the shape and strides of `x` are.
#
# Hint: Reading `x` by columns is reading which tensor by rows?
#
# Hint: `reshape` copies only when it must. For a matrix with one row, it need not.

# %% answer
def by_columns(x):
    """[rows, cols] -> [rows * cols]"""
    ### BEGIN SOLUTION
    return x.T.flatten().clone()
    ### END SOLUTION

# %% check
def expected(x):
    return tabulate([x.numel()], lambda k: x[k % len(x), k // len(x)])

def inputs(draw):
    return draw.ints("rows cols")

check(by_columns, expected, inputs, copy=True, loops=False)
### BEGIN HIDDEN TESTS
check(by_columns, expected, inputs, copy=True, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
def by_columns(x):
    return x.clone().permute(1, 0).contiguous().view(-1)

# %% wrong view-for-copy
def by_columns(x):
    return x.T.reshape(-1)

# %% wrong explained-error
def by_columns(x):
    return x.T.view(-1).clone()

# %% wrong reshaped-not-permuted
def by_columns(x):
    return x.flatten().clone()

# %% [markdown]
# ## Split, move, merge
#
# Nearly every rearrangement is made of three steps: **split** a dimension, **move** dimensions,
# **merge** neighbours. When you split or merge, the left one of the two changes slowly, like the
# tens of a number: splitting 6 into `(3, 2)` sends position `2 * i + j` to `[i, j]`. Here 6
# columns are split into 3 pairs, and the dimension that counts the pairs is moved to the front.

# %%
wide = torch.arange(12).view(2, 6)
show.move(lambda wide: wide.unflatten(1, (3, 2)).transpose(0, 1), wide)

# %% exercise split_heads [markdown] points=2
# ### Attention heads
#
# A transformer cuts each word's features into `heads` equal runs: the first run goes to head 0, the
# next to head 1, and so on. Each head then works on the whole sentence, so `heads` must come before
# `length`.
#
# Hint: Which dimension is split, and which of its two parts changes slowly?
#
# Hint: First reach `[batch, length, heads, size]`. Then two dimensions trade places.

# %% answer
def split_heads(x, heads):
    """[batch, length, heads * size] -> [batch, heads, length, size]"""
    ### BEGIN SOLUTION
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)
    ### END SOLUTION

# %% check
def expected(x, heads):
    batch, length, size = x.size(0), x.size(1), x.size(2) // heads
    return tabulate([batch, heads, length, size], lambda b, h, t, k: x[b, t, h * size + k])

def inputs(draw):
    heads = draw.size("heads")
    return draw.ints("batch length", heads * draw.size("size")), heads

check(split_heads, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(split_heads, expected, inputs, view=True, hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def split_heads(x, heads):
    batch, length, features = x.shape
    return x.view(batch, length, heads, features // heads).permute(0, 2, 1, 3)

# %% wrong reshaped-not-permuted
def split_heads(x, heads):
    return x.reshape(x.size(0), heads, x.size(1), -1)

# %% wrong transposed
def split_heads(x, heads):
    return x.unflatten(-1, (heads, -1))

# %% wrong wrong-order
def split_heads(x, heads):
    return x.unflatten(-1, (-1, heads)).permute(0, 3, 1, 2)

# %% exercise merge_heads [markdown]
# ### And back again
#
# Undo `split_heads`: give each word one row of features again, head 0's first.
#
# Hint: Only neighbours can be merged. Are `heads` and `size` neighbours?
#
# Hint: Move first, then merge, with a method that is allowed to copy.

# %% answer
def merge_heads(x):
    """[batch, heads, length, size] -> [batch, length, heads * size]"""
    ### BEGIN SOLUTION
    return x.transpose(1, 2).flatten(2)
    ### END SOLUTION

# %% check
def expected(x):
    batch, heads, length, size = x.shape
    return tabulate([batch, length, heads * size], lambda b, t, f: x[b, f // size, t, f % size])

def inputs(draw):
    return draw.ints("batch heads length size")

check(merge_heads, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(merge_heads, expected, lambda draw: draw.floats("2 heads 3 size"), hidden="more heads")
### END HIDDEN TESTS

# %% twin
def merge_heads(x):
    return x.permute(0, 2, 1, 3).contiguous().view(x.size(0), x.size(2), -1)

# %% wrong reshaped-not-permuted
def merge_heads(x):
    return x.reshape(x.size(0), x.size(2), -1)

# %% wrong explained-error
def merge_heads(x):
    return x.transpose(1, 2).view(x.size(0), x.size(2), -1)

# %% [markdown]
# ## `expand` against `repeat`
#
# A stride of 0 means "stay where you are". `expand` uses it to stretch a dimension of size 1 to any
# size, without copying. It takes the **sizes** that you want, with `-1` for "as it is". `repeat`
# takes **how many times** to lay the tensor out along each dimension, and copies.

# %%
row = torch.tensor([[1, 2, 3]])
show.storage(expanded=row.expand(2, -1), repeated=row.repeat(2, 1))

# %% [markdown]
# All the rows of an expanded tensor are one row, so a write to one shows in all. `clone` it before
# you write.

# %%
stretched = torch.zeros(1, 3).expand(2, 3)
stretched[0, 0] = 7
stretched

# %% exercise grey_to_colour [markdown]
# ### Three channels for the price of one
#
# A model wants colour images, and yours are grey. Give each image three equal channels, without
# using any more memory.
#
# Hint: `expand` can only stretch a dimension of size 1. Is there one in the right place?
#
# Hint: Insert the dimension, then stretch it to 3, with `-1` for all the others.

# %% answer
def grey_to_colour(images):
    """[batch, height, width] -> [batch, 3, height, width]"""
    ### BEGIN SOLUTION
    return images.unsqueeze(1).expand(-1, 3, -1, -1)
    ### END SOLUTION

# %% check
def expected(images):
    batch, height, width = images.shape
    return tabulate([batch, 3, height, width], lambda b, c, i, j: images[b, i, j])

check(grey_to_colour, expected, lambda draw: draw.ints("batch height width"), view=True)
### BEGIN HIDDEN TESTS
check(grey_to_colour, expected, lambda draw: draw.floats("b? 2 w"), view=True, hidden="floats")
### END HIDDEN TESTS

# %% twin
def grey_to_colour(images):
    return images.expand(3, *images.shape).transpose(0, 1)

# %% wrong copy-for-view
def grey_to_colour(images):
    return images.unsqueeze(1).repeat(1, 3, 1, 1)

# %% wrong transposed
def grey_to_colour(images):
    return images.expand(3, -1, -1, -1)

# %% exercise enlarge [markdown] points=2
# ### Enlarge an image
#
# Make `image` `factor` times as high and as wide, so that each pixel becomes a square of equal
# pixels.
#
# Hint: `repeat` lays whole images side by side. You need each pixel's copies next to each other.
#
# Hint: Aim for the shape `[height, factor, width, factor]`, then merge.
#
# Hint: Insert two dimensions of size 1 with `None`, expand them, and reshape.

# %% answer
def enlarge(image, factor):
    """[height, width] -> [height * factor, width * factor]"""
    ### BEGIN SOLUTION
    height, width = image.shape
    squares = image[:, None, :, None].expand(height, factor, width, factor)
    return squares.reshape(height * factor, width * factor)
    ### END SOLUTION

# %% check
def expected(image, factor):
    shape = [size * factor for size in image.shape]
    return tabulate(shape, lambda i, j: image[i // factor, j // factor])

def inputs(draw):
    return draw.ints("height width"), draw.integer(2, 3)

check(enlarge, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(enlarge, expected, lambda draw: (draw.floats("2 3"), draw.size("k")), hidden="other factors")
### END HIDDEN TESTS

# %% twin
def enlarge(image, factor):
    return image.repeat_interleave(factor, 0).repeat_interleave(factor, 1)

# %% wrong wrong-order
def enlarge(image, factor):
    return image.repeat(factor, factor)

# %% wrong explained-error
def enlarge(image, factor):
    return image.expand(image.size(0) * factor, image.size(1) * factor)

# %% [markdown]
# ## Sliding windows
#
# Nothing forbids a view to visit an element twice. `unfold(dim, size, step)` gives the windows of
# `size` elements that start every `step` positions along `dim`. That dimension now counts the
# windows, and their contents form a new **last** dimension.

# %%
series = torch.arange(10, 17)
show.storage(series=series, windows=series.unfold(0, 3, 2))

# %% exercise forecast_pairs [markdown] points=2
# ### Training pairs for a forecast
#
# A forecaster sees `size` values in a row, and predicts the next. Return `past`, whose row `i` is
# the `size` values that start at position `i`, and `following`, the value that comes right after
# each row. Include every window that has a next value; there is at least one.
#
# Hint: Does the very last window of the series have a next value?
#
# Hint: Take windows that are one longer than `size`, and slice each into its two parts.

# %% answer
def forecast_pairs(series, size):
    """[n] -> [n - size, size], [n - size]"""
    ### BEGIN SOLUTION
    windows = series.unfold(0, size + 1, 1)
    return windows[:, :-1], windows[:, -1]
    ### END SOLUTION

# %% check
def expected(series, size):
    count = len(series) - size
    past = tabulate([count, size], lambda i, k: series[i + k])
    return past, tabulate([count], lambda i: series[i + size])

def inputs(draw):
    return draw.ints(draw.size("size") + draw.size("count")), draw.size("size")

check(forecast_pairs, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(forecast_pairs, expected, inputs, view=True, hidden="longer series")
### END HIDDEN TESTS

# %% twin
def forecast_pairs(series, size):
    return series[:-1].unfold(0, size, 1), series[size:]

# %% wrong off-by-one
def forecast_pairs(series, size):
    return series.unfold(0, size, 1), series[size:]

# %% wrong off-by-one
def forecast_pairs(series, size):
    return series[:-1].unfold(0, size, 1), series[size - 1 : -1]

# %% [markdown]
# `as_strided(shape, strides)` lets you write the recipe yourself; the offset stays that of the
# tensor, unless you give it as a third argument. Every view in this chapter is a case of it. It
# checks only that you stay inside the storage, so keep it for what nothing else can do. Here are
# the same windows:

# %%
series.as_strided((3, 3), (2, 1))

# %% exercise main_diagonal [markdown]
# ### Write a recipe
#
# Return the diagonal of the matrix `x`: `x[0, 0]`, `x[1, 1]` and so on, as far as it goes. `x` may
# have any strides, so ask it for them.
#
# Hint: From one element of the diagonal to the next, both indices grow by 1. How far is that in the
# storage?
#
# Hint: The result has one dimension, so `as_strided` needs two tuples of one number each.

# %% answer
def main_diagonal(x):
    """[rows, cols] -> [min(rows, cols)]"""
    ### BEGIN SOLUTION
    return x.as_strided((min(x.shape),), (x.stride(0) + x.stride(1),))
    ### END SOLUTION

# %% check
def expected(x):
    return tabulate([min(x.shape)], lambda i: x[i, i])

def inputs(draw):
    return draw.ints("rows cols")

check(main_diagonal, expected, inputs, view=True, without=["diagonal", "diag"])
### BEGIN HIDDEN TESTS
check(main_diagonal, expected, inputs, view=True, hidden="larger matrices")
### END HIDDEN TESTS

# %% twin
def main_diagonal(x):
    return torch.as_strided(x, [min(x.size())], [sum(x.stride())], x.storage_offset())

# %% wrong assumes-contiguous
def main_diagonal(x):
    return x.as_strided((min(x.shape),), (x.size(1) + 1,))

# %% wrong copy-for-view
def main_diagonal(x):
    positions = torch.arange(min(x.shape))
    return x[positions, positions]

# %% exercise to_patches [markdown] points=3
# ### Real work: cut images into patches
#
# A vision transformer reads an image as a sentence whose words are square patches. Cut each image
# into patches of `size` by `size` pixels; `size` divides the height and the width.
#
# - The patches come in reading order: left to right, then top to bottom.
# - Each patch is one flat row: all of channel 0 in reading order, then channel 1, and so on.
#
# Hint: Split, move, merge. The height splits into (which patch row, which row inside the patch),
# and the width likewise.
#
# Hint: After the split you have `[batch, channels, down, size, across, size]`. Which two of these
# say which patch it is?
#
# Hint: Permute to `[batch, down, across, channels, size, size]`, then merge two and three.

# %% answer
def to_patches(images, size):
    """[batch, channels, height, width] -> [batch, patches, channels * size * size]"""
    ### BEGIN SOLUTION
    batch, channels, height, width = images.shape
    down, across = height // size, width // size
    grid = images.reshape(batch, channels, down, size, across, size)
    return grid.permute(0, 2, 4, 1, 3, 5).reshape(batch, down * across, channels * size * size)
    ### END SOLUTION

# %% check
def expected(images, size):
    def patch(image, top, left):
        rows = [row for channel in image for row in channel[top : top + size]]
        return [pixel for row in rows for pixel in row[left : left + size]]

    _, _, height, width = images.shape
    corners = [(top, left) for top in range(0, height, size) for left in range(0, width, size)]
    return torch.tensor([[patch(image, *at) for at in corners] for image in images.tolist()])

def inputs(draw, size=2):
    height, width = size * draw.size("down"), size * draw.size("across")
    return draw.ints("batch channels", height, width, high=1000), size

check(to_patches, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(to_patches, expected, lambda draw: inputs(draw, size=3), hidden="larger patches")
### END HIDDEN TESTS

# %% twin
def to_patches(images, size):
    windows = images.unfold(2, size, size).unfold(3, size, size)
    return windows.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)

# %% wrong reshaped-not-permuted
def to_patches(images, size):
    return images.reshape(len(images), -1, images.size(1) * size * size)

# %% wrong wrong-order
def to_patches(images, size):
    windows = images.unfold(2, size, size).unfold(3, size, size)
    return windows.permute(0, 2, 3, 4, 5, 1).flatten(3).flatten(1, 2)

# %% [markdown]
# ## Summary
#
# | To | Write | View? |
# | :--- | :--- | :--- |
# | See the recipe | `stride()`, `storage_offset()`, `is_contiguous()` | |
# | Regroup, in the same order | `view` | Always, or it raises |
# | | `reshape`, `flatten` | If it can |
# | Split one dimension | `unflatten(dim, sizes)` | Always |
# | Add or remove a size 1 | `unsqueeze(dim)`, `squeeze(dim)` | Always |
# | Move dimensions | `transpose`, `permute`, `.T` | Always |
# | Store in reading order | `contiguous()` | If it is so already |
# | Stretch a size 1 | `expand(sizes)` | Always |
# | Tile | `repeat(times)` | Never |
# | Slide a window | `unfold(dim, size, step)`, `as_strided` | Always |
# | Get memory of its own | `clone()` | Never |
#
# If dimensions must change places, no `view` or `reshape` is right, however well the shape fits.
