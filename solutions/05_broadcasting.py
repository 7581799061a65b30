# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [03_views]
# ---

# %% [markdown]
# # Broadcasting and reductions
#
# Broadcasting stretches a tensor along a dimension, and a reduction collapses one. After this
# chapter you can replace most loops with these two: standardise a table, compare every point with
# every other, average a padded batch. You will also recognise the stretch that nobody asked for,
# which gives a wrong number and no error.

# %% setup
# %load_ext tensortutor
import math
import statistics
from decimal import Decimal

import torch

from tensortutor import check, explore, show, tabulate

# %% [markdown]
# ## The rule
#
# Arithmetic pairs the elements of two tensors up. When their shapes differ, PyTorch first tries to
# make them equal. That is **broadcasting**, and it has one rule:
#
# 1. Line the shapes up **from the right**. A missing size counts as 1.
# 2. In each place the two sizes must be **equal, or one of them 1**. A 1 stretches to the other.

# %%
x = torch.arange(6).view(2, 3)
row = torch.tensor([10, 20, 30])
print(x + row)
show.broadcast(x=x, row=row, op="+")

# %% [markdown]
# The stretching is the `expand` of chapter 03: a stride of 0, and no copy. `broadcast_tensors`
# shows what the addition really reads.

# %%
_, stretched = torch.broadcast_tensors(x, row)
show.storage(row=row, stretched=stretched)

# %% exercise add_positions [markdown]
# ### Tell each word where it stands
#
# A transformer learns one vector for each position in a sentence. Add row `t` of `table` to word
# `t` of every sentence. The table may have more rows than the sentences have words.
#
# Hint: Line `[batch, length, size]` up with `[rows, size]`, from the right. Which sizes clash?
#
# Hint: Slice the table to the first `length` rows. The batch takes care of itself.

# %% answer
def add_positions(words, table):
    """[batch, length, size], [rows, size] -> [batch, length, size]"""
    ### BEGIN SOLUTION
    return words + table[: words.size(1)]
    ### END SOLUTION

# %% check
def expected(words, table):
    return tabulate(words.shape, lambda b, t, k: words[b, t, k] + table[t, k])

def inputs(draw):
    words = draw.ints("batch length>=3 2", high=10)
    return words, 10 * draw.ints(words.size(1) + draw.size("spare?"), 2)

check(add_positions, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("batch? length size"), draw.floats("9 size")

check(add_positions, expected, inputs, hidden="floats, and a long table")
### END HIDDEN TESTS

# %% twin
def add_positions(words, table):
    return table[None, torch.arange(words.shape[1])].expand_as(words) + words

# %% wrong explained-error
def add_positions(words, table):
    return words + table

# %% wrong wrong-dimension
def add_positions(words, table):
    return words + table[: words.size(0)]

# %% wrong input-changed
def add_positions(words, table):
    words += table[: words.size(1)]
    return words

# %% [markdown]
# ## Say which dimension you mean
#
# The rule knows sizes, and nothing of your intentions. A vector always meets the **last**
# dimension, even if it holds one number for each row.

# %% raises
per_row = torch.tensor([100, 200])
x + per_row

# %% [markdown]
# To aim it at an earlier dimension, give it a 1 for each dimension that comes after. `None` in an
# index does that, and so does `unsqueeze`.

# %%
show.broadcast(x=x, column=per_row[:, None], op="+")

# %% exercise normalise_images [markdown]
# ### Normalise the colours
#
# A pretrained vision model comes with a `mean` and a `std` for each colour channel. From every
# pixel subtract its channel's mean, then divide by its channel's `std`.
#
# Hint: Left as it is, which dimension of `images` does `mean` meet?
#
# Hint: Two dimensions come after the channels, so you need the shape `[channels, 1, 1]`.

# %% answer
def normalise_images(images, mean, std):
    """[batch, channels, height, width], [channels], [channels] -> the shape of images"""
    ### BEGIN SOLUTION
    return (images - mean[:, None, None]) / std[:, None, None]
    ### END SOLUTION

# %% check
def expected(images, mean, std):
    return tabulate(images.shape, lambda b, c, i, j: (images[b, c, i, j] - mean[c]) / std[c])

def inputs(draw, shape="2 channels height>=4 width", dtype=torch.float32):
    mean, std = draw.floats("channels", dtype=dtype), draw.floats("channels", low=1, dtype=dtype)
    return draw.floats(shape, dtype=dtype), mean, std

check(normalise_images, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def doubles(draw):
    return inputs(draw, "batch? channels 1 2", torch.float64)

check(normalise_images, expected, doubles, hidden="float64, in batches of other sizes")
### END HIDDEN TESTS

# %% twin
def normalise_images(images, mean, std):
    return ((images.permute(0, 2, 3, 1) - mean) / std).permute(0, 3, 1, 2)

# %% wrong accidental-broadcast
def normalise_images(images, mean, std):
    return (images - mean) / std

# %% wrong accidental-broadcast
def normalise_images(images, mean, std):
    return (images - mean[:, None, None]) / std

# %% [markdown]
# ## Both sides can stretch
#
# A column against a row gives a table of **every pair**: element `[i, j]` combines item `i` of the
# column with item `j` of the row. It is a double loop in one expression.

# %%
show.broadcast(column=torch.tensor([[1], [2], [3]]), row=torch.tensor([1, 10, 100, 1000]), op="*")

# %% [markdown]
# Try shapes of your own, and decide before you look. Does `3, 1` go with `2, 1, 4`? Does `2, 3` go
# with `2`? Does `4` go with `2`, which divides it?

# %%
explore.broadcast()

# %% exercise stretched_shapes [markdown]
# ### Predict the shapes
#
# Each line adds two tensors of the shapes shown. The sizes `a`, `b` and `c` are all different, and
# none is 1. Write the shape of the sum as a list, or the string `"error"` if the two do not
# broadcast.
#
# Hint: Write one shape under the other, flush right. What stands in each column?
#
# Hint: Fill the shorter shape up with 1s on the left. A 1 gives way to the other size, and two
# different letters clash.

# %% answer
def stretched_shapes(a, b, c):
    ### BEGIN SOLUTION
    return {
        "[a, b, c] + [b, 1]": [a, b, c],
        "[a, b] + [a]": "error",
        "[a, 1] + [a]": [a, a],
        "[a, 1, c] + [b, 1]": [a, b, c],
        "[a] + [1, 1]": [1, a],
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    def added(left, right):
        try:
            return (torch.zeros(left) + torch.zeros(right)).shape
        except RuntimeError:
            return "error"

    return {
        "[a, b, c] + [b, 1]": added([a, b, c], [b, 1]),
        "[a, b] + [a]": added([a, b], [a]),
        "[a, 1] + [a]": added([a, 1], [a]),
        "[a, 1, c] + [b, 1]": added([a, 1, c], [b, 1]),
        "[a] + [1, 1]": added([a], [1, 1]),
    }

check(stretched_shapes, expected, [(2, 3, 4), (5, 4, 3), (3, 6, 2)], prediction=True)
### BEGIN HIDDEN TESTS
check(stretched_shapes, expected, [(7, 11, 13), (9, 6, 8)], prediction=True, hidden="larger sizes")
### END HIDDEN TESTS

# %% twin
def stretched_shapes(a, b, c):
    full = dict.fromkeys(["[a, b, c] + [b, 1]", "[a, 1, c] + [b, 1]"], (a, b, c))
    return {**full, "[a, b] + [a]": "error", "[a, 1] + [a]": (a, a), "[a] + [1, 1]": (1, a)}

# %% wrong accidental-broadcast
def stretched_shapes(a, b, c):
    full = dict.fromkeys(["[a, b, c] + [b, 1]", "[a, 1, c] + [b, 1]"], (a, b, c))
    return {**full, "[a, b] + [a]": "error", "[a, 1] + [a]": [a, 1], "[a] + [1, 1]": [1, a]}

# %% wrong missing-dimension
def stretched_shapes(a, b, c):
    full = dict.fromkeys(["[a, b, c] + [b, 1]", "[a, 1, c] + [b, 1]"], (a, b, c))
    return {**full, "[a, b] + [a]": "error", "[a, 1] + [a]": [a, a], "[a] + [1, 1]": [a]}

# %% [markdown]
# Comparisons broadcast too, and so do `where` and the mask of `masked_fill`. Comparing a column of
# labels with a row of all the classes marks each sample's class:

# %%
labels = torch.tensor([2, 0, 2])
show.broadcast(labels=labels[:, None], classes=torch.arange(4), op="==")

# %% exercise length_mask [markdown]
# ### Which positions are real?
#
# The sentences of a batch are padded at the end to `longest` positions, and `lengths` holds their
# true lengths. Return a mask that is `True` at the real words and `False` at the padding.
#
# Hint: Position `t` of sentence `b` is real if which comparison holds?
#
# Hint: Compare a row of all the positions with a column of the lengths.

# %% answer
def length_mask(lengths, longest):
    """[batch] -> [batch, longest], bool"""
    ### BEGIN SOLUTION
    return torch.arange(longest) < lengths[:, None]
    ### END SOLUTION

# %% check
def expected(lengths, longest):
    return tabulate([len(lengths), longest], lambda b, t: t in range(lengths[b]), torch.bool)

def inputs(draw):
    longest = draw.size("longest>=3")
    return draw.ints("batch>=2", low=1, high=longest + 1), longest

check(length_mask, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
others = [(torch.tensor([0, 3, 1]), 7), (torch.tensor([1]), 1), (torch.tensor([9, 0]), 9)]
check(length_mask, expected, others, hidden="empty sentences, and spare padding")
### END HIDDEN TESTS

# %% twin
def length_mask(lengths, longest):
    return lengths.unsqueeze(-1) >= torch.arange(1, longest + 1).unsqueeze(0)

# %% wrong wrong-boundary
def length_mask(lengths, longest):
    return torch.arange(longest) <= lengths[:, None]

# %% wrong accidental-broadcast
def length_mask(lengths, longest):
    return torch.arange(longest) < lengths

# %% wrong transposed
def length_mask(lengths, longest):
    return torch.arange(longest)[:, None] < lengths

# %% [markdown]
# ## The stretch that nobody asked for
#
# A model with one output returns shape `[n, 1]`. Targets usually have shape `[n]`. Here every
# prediction is perfect, so the mean squared error should be 0.

# %%
predicted = torch.tensor([[2.0], [5.0], [8.0]])
target = torch.tensor([2.0, 5.0, 8.0])
((predicted - target) ** 2).mean()

# %%
show.broadcast(predicted=predicted, target=target, op="-")

# %% [markdown]
# A column met a row, so every prediction was compared with **every** target. The differences that
# we wanted lie on the diagonal, and `mean` hid the shape that would have given it away. Where
# elements should pair one to one, make the shapes equal yourself, and `assert` that they are.

# %% exercise mean_error [markdown]
# ### Fix the bug: a perfect model looks bad
#
# `mean_error` should return the mean absolute difference between each prediction and its own
# target, as a 0-dim tensor. It stays large, however good the predictions are. Repair it.
#
# Hint: What is the shape of the difference?
#
# Hint: Remove the dimension of size 1 from one side, or add one to the other. Do not do both.

# %% answer
def mean_error(predicted, target):
    """[n, 1], [n] -> []"""
    ### BEGIN SOLUTION
    return (predicted.squeeze(1) - target).abs().mean()
    ### END SOLUTION

# %% check
def expected(predicted, target):
    return sum(abs(predicted[i, 0] - target[i]) for i in range(len(target))) / len(target)

check(mean_error, expected, lambda draw: (draw.floats("n 1"), draw.floats("n")), loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    target = draw.floats("n", dtype=torch.float64)
    return target[:, None] + draw.floats("n 1", low=-0.5, high=0.5), target

check(mean_error, expected, inputs, hidden="good predictions in float64")
### END HIDDEN TESTS

# %% twin
def mean_error(predicted, target):
    return torch.abs(target[:, None] - predicted).sum() / len(target)

# %% bug accidental-broadcast
def mean_error(predicted, target):
    return (predicted - target).abs().mean()

# %% wrong accidental-broadcast
def mean_error(predicted, target):
    return (predicted.view(-1, 1) - target).abs().mean()

# %% question why_constant [markdown]
# ### Why does the model learn a constant?
#
# Someone trains a model on the loss `((predicted - target) ** 2).mean()`, with the shapes `[n, 1]`
# and `[n]`. The loss falls at first, but the model ends up predicting nearly the same number for
# every input. Which number, and why? Two or three sentences will do.

# %% answer [markdown]
# The difference has shape `[n, n]`, so each prediction is scored against all the targets of the
# batch, and its own counts no more than any other. The number with the least squared distance to
# all the targets is their mean, whatever the input is. So the model learns to predict the mean
# target, and the loss stalls at the variance of the targets.

# %% [markdown]
# ## Reductions
#
# `sum` and `mean` **reduce** many numbers to one. With no argument they reduce everything. With
# `dim` they combine the elements that differ only in that index: **the dimension that you name is
# the one that disappears.** So `dim=0` gives one result for each column.

# %%
print(x.sum(), x.sum(dim=0), x.sum(dim=1))
show.reduce(x, dim=0)
show.reduce(x, dim=1)

# %% [markdown]
# A tuple reduces several dimensions at once. To find it, ask which dimensions should **remain**,
# and name all the others.

# %%
cube = torch.arange(12.0).view(2, 3, 2)
print(cube.mean(dim=(0, 2)))
show.reduce(cube, dim=(0, 2), op="mean", name="cube")

# %% exercise channel_means [markdown]
# ### The mean colour of a data set
#
# Where did the `mean` for normalising come from? Compute it: for each channel, the mean of all its
# pixels in all the images, which are floats.
#
# Hint: Which one dimension remains?
#
# Hint: Give `mean` the other three, as a tuple.

# %% answer
def channel_means(images):
    """[batch, channels, height, width] -> [channels]"""
    ### BEGIN SOLUTION
    return images.mean(dim=(0, 2, 3))
    ### END SOLUTION

# %% check
def expected(images):
    def channel_mean(c):
        return statistics.fmean(images[:, c].flatten().tolist())

    return tabulate([images.size(1)], channel_mean, images.dtype)

def inputs(draw):
    return draw.floats("batch channels>=2 height width")

check(channel_means, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("batch 3 5 width", low=0, high=1, dtype=torch.float64)

check(channel_means, expected, inputs, hidden="float64 images")
### END HIDDEN TESTS

# %% twin
def channel_means(images):
    return images.transpose(0, 1).flatten(1).mean(1)

# %% wrong wrong-dimension
def channel_means(images):
    return images.mean(dim=1)

# %% wrong wrong-dimension
def channel_means(images):
    return images.mean(dim=(2, 3))

# %% wrong wrong-operation
def channel_means(images):
    return images.sum(dim=(0, 2, 3))

# %% [markdown]
# ## `keepdim`: reduce, then broadcast back
#
# Often the result goes straight back into the tensor that it came from, as when you subtract each
# row's mean. But the row means are a vector, and a vector meets the last dimension. That is an
# error if you are lucky. With a square matrix there is no error, and the first row's mean is taken
# from the first **column**. Below, every row should come out as -1, 0, 1, and none does.

# %%
marks = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]])
show.broadcast(marks=marks, means=marks.mean(dim=1), op="-")

# %% [markdown]
# `keepdim=True` leaves the reduced dimension in its place with size 1, ready to stretch again.

# %%
show.broadcast(marks=marks, means=marks.mean(dim=1, keepdim=True), op="-")

# %% exercise reduced_shapes [markdown]
# ### Predict the shapes again
#
# `t` holds floats, and has shape `[a, b, c]`. Write the shape of each result as a list, in terms of
# `a`, `b` and `c`.
#
# Hint: Which dimensions are named? Do they go, or stay with size 1?
#
# Hint: In a chain, the second call counts the dimensions that the first one left.

# %% answer
def reduced_shapes(a, b, c):
    ### BEGIN SOLUTION
    return {
        "t.sum(dim=1)": [a, c],
        "t.mean(dim=-1, keepdim=True)": [a, b, 1],
        "t.sum(dim=(0, 2), keepdim=True)": [1, b, 1],
        "t.sum(dim=0).sum(dim=1)": [b],
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    t = torch.zeros(a, b, c)
    return {
        "t.sum(dim=1)": t.sum(dim=1).shape,
        "t.mean(dim=-1, keepdim=True)": t.mean(dim=-1, keepdim=True).shape,
        "t.sum(dim=(0, 2), keepdim=True)": t.sum(dim=(0, 2), keepdim=True).shape,
        "t.sum(dim=0).sum(dim=1)": t.sum(dim=0).sum(dim=1).shape,
    }

check(reduced_shapes, expected, lambda draw: tuple(draw.shape("a>=2 b>=2 c>=2")), prediction=True)
### BEGIN HIDDEN TESTS
check(reduced_shapes, expected, [(7, 11, 13), (1, 6, 8)], prediction=True, hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def reduced_shapes(a, b, c):
    once = {"t.sum(dim=1)": (a, c), "t.mean(dim=-1, keepdim=True)": (a, b, 1)}
    return {**once, "t.sum(dim=(0, 2), keepdim=True)": (1, b, 1), "t.sum(dim=0).sum(dim=1)": (b,)}

# %% wrong missing-dimension
def reduced_shapes(a, b, c):
    once = {"t.sum(dim=1)": [a, c], "t.mean(dim=-1, keepdim=True)": [a, b, 1]}
    return {**once, "t.sum(dim=(0, 2), keepdim=True)": [b, 1], "t.sum(dim=0).sum(dim=1)": [b]}

# %% wrong wrong-dimension
def reduced_shapes(a, b, c):
    once = {"t.sum(dim=1)": [a, c], "t.mean(dim=-1, keepdim=True)": [a, b, 1]}
    return {**once, "t.sum(dim=(0, 2), keepdim=True)": [1, b, 1], "t.sum(dim=0).sum(dim=1)": [c]}

# %% exercise row_shares [markdown]
# ### Fix the bug: the shares do not add up
#
# `row_shares` should divide each row of `counts` by that row's total, which is never 0, so that
# every row adds up to 1. On a square table it runs, but the rows add up to anything. On other
# tables it crashes. Repair it.
#
# Hint: What shape do the totals have, and which dimension of `counts` do they meet?
#
# Hint: The totals must be a column.

# %% answer
def row_shares(counts):
    """[rows, cols] -> [rows, cols]"""
    ### BEGIN SOLUTION
    return counts / counts.sum(dim=1, keepdim=True)
    ### END SOLUTION

# %% check
def expected(counts):
    return tabulate(counts.shape, lambda i, j: counts[i, j] / sum(counts[i].tolist()))

check(row_shares, expected, lambda draw: draw.ints("rows cols", low=1, high=10), loops=False)
### BEGIN HIDDEN TESTS
others = [(torch.eye(4),), (torch.tensor([[0, 0.25, 0.25], [3, 0, 1]], dtype=torch.float64),)]
check(row_shares, expected, others, hidden="floats, with zeros among them")
### END HIDDEN TESTS

# %% twin
def row_shares(counts):
    return (counts.T / counts.sum(-1)).T

# %% bug missing-dimension
def row_shares(counts):
    return counts / counts.sum(dim=1)

# %% wrong wrong-dimension
def row_shares(counts):
    return counts / counts.sum(dim=0)

# %% [markdown]
# `var` and `std` are reductions too. The **variance** is the mean squared distance from the mean,
# and the standard deviation is its square root. But by default torch divides by `n - 1`, as
# statisticians do for a sample. `correction=0` divides by `n`, as NumPy and normalisation layers
# do.

# %%
pair = torch.tensor([1.0, 5.0])
print("by hand:     ", ((pair - pair.mean()) ** 2).mean())
print("var():       ", pair.var())
print("correction=0:", pair.var(correction=0))
print("its root:    ", pair.var(correction=0).sqrt(), pair.std(correction=0))

# %% exercise standardise [markdown] points=2
# ### Standardise the features
#
# Each column of `x` is a feature, in units of its own. Bring them to one scale: from each column
# subtract its mean, and divide it by `sqrt(variance + eps)`. Use the variance that divides by `n`.
# The small number `eps` is there so that a constant column gives zeros, and not 0 / 0.
#
# Hint: You need one mean and one variance for each feature. Which dimension disappears?
#
# Hint: Reduce over dimension 0, and give `var` its `correction`. `eps` goes inside the `sqrt`.

# %% answer
def standardise(x, eps):
    """[n, features] -> [n, features]"""
    ### BEGIN SOLUTION
    return (x - x.mean(dim=0)) / (x.var(dim=0, correction=0) + eps).sqrt()
    ### END SOLUTION

# %% check
def expected(x, eps):
    def element(i, j):
        column = x[:, j].tolist()
        mean = sum(column) / len(column)
        variance = sum((value - mean) ** 2 for value in column) / len(column)
        return (column[i] - mean) / math.sqrt(variance + eps)

    return tabulate(x.shape, element, x.dtype)

def inputs(draw):
    return draw.floats("n>=2 features"), draw.choice([0.1, 0.01])

check(standardise, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    x = draw.floats("n features", dtype=torch.float64)
    x[:, 0] = 4
    return x, 1e-5

check(standardise, expected, inputs, hidden="constant columns, in float64")
### END HIDDEN TESTS

# %% twin
def standardise(x, eps):
    centred = x - x.sum(0, keepdim=True) / len(x)
    return centred * torch.rsqrt(centred.square().mean(0, keepdim=True) + eps)

# %% wrong wrong-scale
def standardise(x, eps):
    return (x - x.mean(dim=0)) / (x.var(dim=0) + eps).sqrt()

# %% wrong wrong-dimension
def standardise(x, eps):
    mean, variance = x.mean(dim=1, keepdim=True), x.var(dim=1, correction=0, keepdim=True)
    return (x - mean) / (variance + eps).sqrt()

# %% wrong wrong-dimension
def standardise(x, eps):
    return (x - x.mean()) / (x.var(dim=0, correction=0) + eps).sqrt()

# %% [markdown]
# ## The largest, and where it is
#
# `amax` gives the largest value, and `argmax` its position: the first one, if there is a tie.
# `amin` and `argmin` do the same for the smallest.

# %%
votes = torch.tensor([[3, 9, 4, 1], [8, 2, 8, 5]])
show.reduce(votes, dim=1, op="amax", name="votes")
show.reduce(votes, dim=1, op="argmax", name="votes")

# %% [markdown]
# `max` with a `dim` gives **both**, as a pair. Unpack it, or take `.values` or `.indices`. The pair
# itself is no tensor.

# %%
votes.max(dim=1)

# %% raises
votes - votes.max(dim=1, keepdim=True)

# %% exercise best_guess [markdown]
# ### Answer only when sure
#
# Each row of `chances` holds one sample's probability for each class. Return the most likely class
# of each sample, the first one if there is a tie. If its probability is below `threshold`, return
# -1 for that sample instead.
#
# Hint: You need each row's largest value, and also its position. Which call gives both?
#
# Hint: Compare the values with `threshold`, and use that mask on the positions, with `where` or
# `masked_fill`.

# %% answer
def best_guess(chances, threshold):
    """[batch, classes] -> [batch], int64"""
    ### BEGIN SOLUTION
    highest, classes = chances.max(dim=1)
    return classes.masked_fill(highest < threshold, -1)
    ### END SOLUTION

# %% check
def expected(chances, threshold):
    def guess(b):
        row = chances[b].tolist()
        return row.index(max(row)) if max(row) >= threshold else -1

    return tabulate([len(chances)], guess, torch.int64)

def inputs(draw):
    weights = draw.floats("batch classes", low=0.1)
    return weights / weights.sum(1, keepdim=True), draw.choice([0.375, 0.4375, 0.5])

just_enough = (torch.tensor([[0.25, 0.75], [0.625, 0.375]]), 0.75)
check(best_guess, expected, [inputs, just_enough], loops=False)
### BEGIN HIDDEN TESTS
tied = torch.tensor([[0, 4, 0, 4], [2, 2, 2, 2], [1, 1, 3, 3]], dtype=torch.float64) / 8
check(best_guess, expected, [(tied, limit) for limit in (0, 0.375, 0.5, 1)], hidden="ties")
### END HIDDEN TESTS

# %% twin
def best_guess(chances, threshold):
    return torch.where((chances >= threshold).any(-1), chances.argmax(-1), -1)

# %% wrong wrong-dimension
def best_guess(chances, threshold):
    highest, classes = chances.max(dim=0)
    return classes.masked_fill(highest < threshold, -1)

# %% wrong wrong-boundary
def best_guess(chances, threshold):
    highest, classes = chances.max(dim=1)
    return torch.where(highest > threshold, classes, -1)

# %% wrong explained-error
def best_guess(chances, threshold):
    return torch.where(chances.max(dim=1) >= threshold, chances.argmax(dim=1), -1)

# %% [markdown]
# `topk(k, dim)` gives the `k` largest, best first, again as values and indices. Its dimension does
# not disappear: it shrinks to `k`.

# %%
scores = torch.tensor([[3, 9, 4, 1], [8, 2, 6, 5]])
show(scores=scores, top=scores.topk(2, dim=1))

# %% [markdown]
# Masks have reductions of their own. `any` and `all` ask a question, and `sum` counts the `True`s.
# For their share, convert to floats and take the `mean`.

# %%
passed = torch.tensor([[True, True], [True, False], [False, False]])
print("any:  ", passed.any(dim=1))
print("all:  ", passed.all(dim=1))
print("count:", passed.sum(dim=1))
print("share:", passed.float().mean(dim=1))

# %% exercise top_k_accuracy [markdown] points=2
# ### Top-k accuracy
#
# Each row of `scores` holds one sample's score for each class. The sample counts as right if its
# label is one of the `k` classes with the highest scores. Return the share of the samples that are
# right, as a Python float from 0 to 1. No two scores in a row are equal.
#
# Hint: The best classes have shape `[batch, k]`. What shape must `labels` have, so that each label
# meets its own row?
#
# Hint: Compare, ask whether `any` in the row matches, and average over the batch.

# %% answer
def top_k_accuracy(scores, labels, k):
    """[batch, classes], [batch] -> float"""
    ### BEGIN SOLUTION
    best = scores.topk(k, dim=1).indices
    return (best == labels[:, None]).any(dim=1).float().mean().item()
    ### END SOLUTION

# %% check
def expected(scores, labels, k):
    right = 0
    for row, label in zip(scores.tolist(), labels.tolist()):
        beaten_by = sum(score > row[label] for score in row)
        right += beaten_by < k
    return right / len(labels)

def inputs(draw):
    scores = draw.floats("batch classes>=4")
    return scores, draw.indices("batch", below="classes"), draw.integer(1, 3)

check(top_k_accuracy, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    scores = draw.floats("20 classes", high=-1)
    return scores, draw.indices(20, below="classes"), draw.integer(1, scores.size(1))

check(top_k_accuracy, expected, inputs, hidden="larger batches, with any k")
### END HIDDEN TESTS

# %% twin
def top_k_accuracy(scores, labels, k):
    beaten_by = (scores > scores.gather(1, labels[:, None])).sum(1)
    return int((beaten_by < k).sum()) / len(labels)

# %% wrong accidental-broadcast
def top_k_accuracy(scores, labels, k):
    return (scores.topk(k, dim=1).indices == labels).any(dim=1).float().mean().item()

# %% wrong wrong-scale
def top_k_accuracy(scores, labels, k):
    return (scores.topk(k, dim=1).indices == labels[:, None]).float().mean().item()

# %% wrong wrong-type
def top_k_accuracy(scores, labels, k):
    return (scores.topk(k, dim=1).indices == labels[:, None]).any(dim=1).float().mean()

# %% wrong explained-error
def top_k_accuracy(scores, labels, k):
    return (scores.topk(k, dim=1).indices == labels[:, None]).any(dim=1).mean().item()

# %% [markdown]
# ## Running totals
#
# `cumsum(dim)` is a sum that keeps its steps. Each element becomes the total **up to and
# including** itself, so the shape stays, and the last one along `dim` is the `sum`.

# %%
show(scores=scores, along_1=scores.cumsum(dim=1), along_0=scores.cumsum(dim=0))

# %% exercise start_offsets [markdown]
# ### Where each document starts
#
# To waste no space on padding, documents are packed end to end into long rows. The last dimension
# of `lengths` holds the lengths of the documents in one such row, as int64. Return the position at
# which each starts: lengths 3, 2, 4 give 0, 3, 5.
#
# Hint: What do the running totals 3, 5, 9 say about each document?
#
# Hint: A document starts its own length before it ends.

# %% answer
def start_offsets(lengths):
    """[..., documents] -> [..., documents]"""
    ### BEGIN SOLUTION
    return lengths.cumsum(dim=-1) - lengths
    ### END SOLUTION

# %% check
def expected(lengths):
    return tabulate(lengths.shape, lambda *at: sum(lengths[at[:-1]].tolist()[: at[-1]]))

def inputs(draw):
    return draw.ints("rows documents>=2", low=1, high=10)

check(start_offsets, expected, [inputs, (torch.tensor([3, 2, 4]),)], loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.ints("2 rows documents", high=4)

check(start_offsets, expected, inputs, hidden="more dimensions, and empty documents")
### END HIDDEN TESTS

# %% twin
def start_offsets(lengths):
    return torch.cat([torch.zeros_like(lengths[..., :1]), lengths[..., :-1]], -1).cumsum(-1)

# %% wrong off-by-one
def start_offsets(lengths):
    return lengths.cumsum(dim=-1)

# %% wrong wrong-dimension
def start_offsets(lengths):
    return lengths.cumsum(dim=0) - lengths

# %% [markdown]
# ## Softmax
#
# `softmax` turns scores into probabilities. It takes `exp` of each, which makes it positive, and
# divides by the sum. Written just so, it fails on large scores: in float32, `exp` overflows from
# about 89 on, and infinity over infinity is NaN.

# %%
small, large = torch.tensor([0.0, 1.0, 2.0]), torch.tensor([500.0, 501.0, 502.0])
print("small, by hand:", small.exp() / small.exp().sum())
print("large, by hand:", large.exp() / large.exp().sum())
print("large, softmax:", large.softmax(dim=0))

# %% [markdown]
# The true result is the same for both, since **only the differences matter**: adding `c` to every
# score multiplies the top and the bottom by `exp(c)`. So you may shift the scores as you like.
# Shift the largest to 0, and nothing can overflow. The sum is then at least 1, so it cannot vanish
# either.

# %% exercise stable_softmax [markdown] points=2
# ### A softmax that cannot overflow
#
# Compute the softmax along the last dimension of `scores`. It must hold for very large and very
# negative scores, even if the rows differ hugely from each other. A score may be minus infinity,
# which gives probability 0, but every row has a finite one.
#
# Hint: Is one shift enough for the whole tensor, if one row is near 1000 and another near -1000?
#
# Hint: Subtract each row's own maximum, take `exp`, and divide by each row's sum. Both reductions
# are broadcast back.

# %% answer
def stable_softmax(scores):
    """[..., classes] -> [..., classes]"""
    ### BEGIN SOLUTION
    weights = (scores - scores.amax(dim=-1, keepdim=True)).exp()
    return weights / weights.sum(dim=-1, keepdim=True)
    ### END SOLUTION

# %% check
def expected(scores):
    def probability(*at):
        # Python's decimals are slow, but they have room for exp(1000).
        weights = [Decimal(score).exp() for score in scores[at[:-1]].tolist()]
        return float(weights[at[-1]] / sum(weights))

    return tabulate(scores.shape, probability, scores.dtype)

def inputs(draw):
    return draw.floats("rows classes", low=-3, high=3)

extreme = (torch.tensor([[1000.0, 1001.0, 998.0], [-1000.0, -1002.0, -999.0]]),)
check(
    stable_softmax,
    expected,
    [inputs, extreme],
    loops=False,
    without=["softmax", "log_softmax", "logsumexp"],
)
### BEGIN HIDDEN TESTS
wide = torch.tensor([[-math.inf, 2, 1], [-900, 0, 900], [5, -math.inf, -math.inf], [-800] * 3])
others = [(wide,), (wide[0],), (wide.double().view(2, 2, 3),)]
check(stable_softmax, expected, others, hidden="minus infinity, wide rows and other shapes")
### END HIDDEN TESTS

# %% twin
def stable_softmax(scores):
    weights = torch.exp(scores - scores.max(-1).values[..., None])
    return weights / weights.sum(-1)[..., None]

# %% wrong not-finite
def stable_softmax(scores):
    return scores.exp() / scores.exp().sum(dim=-1, keepdim=True)

# %% wrong not-finite
def stable_softmax(scores):
    weights = (scores - scores.max()).exp()
    return weights / weights.sum(dim=-1, keepdim=True)

# %% wrong missing-dimension
def stable_softmax(scores):
    weights = (scores - scores.amax(dim=-1, keepdim=True)).exp()
    return weights / weights.sum(dim=-1)

# %% [markdown]
# ## Every pair of rows
#
# The column-against-row table also works when the items are vectors. Give each set a dimension of
# its own, with a 1 where the other set's is, and leave the features last. Element `[i, j]` of the
# result is then a whole vector, here the step from shop `j` to home `i`.

# %%
homes = torch.tensor([[1, 2], [5, 7]])
shops = torch.tensor([[0, 0], [1, 1], [4, 9]])
show.broadcast(homes=homes[:, None, :], shops=shops[None, :, :], op="-")

# %% [markdown]
# Stretching is free, but the result is real: it has `n * m * features` elements. For 10,000 points
# against 10,000, with 100 float32 features, that is 40 GB. At such sizes, go through one set in
# batches, or use `torch.cdist`, which gives the distances directly.

# %% exercise distances [markdown] points=2
# ### Pairwise distances
#
# Each row of `a` and of `b` is a point, in floats. Return the table whose element `[i, j]` is the
# straight-line distance from `a[i]` to `b[j]`: the square root of the sum of the squared
# differences.
#
# Hint: Which shape holds the difference of every pair, feature by feature?
#
# Hint: `[n, 1, features]` minus `[m, features]`. Square it, reduce the features, and take the root.

# %% answer
def distances(a, b):
    """[n, features], [m, features] -> [n, m]"""
    ### BEGIN SOLUTION
    return (a[:, None] - b).square().sum(dim=-1).sqrt()
    ### END SOLUTION

# %% check
def expected(a, b):
    return tabulate([len(a), len(b)], lambda i, j: math.dist(a[i].tolist(), b[j].tolist()), a.dtype)

def inputs(draw):
    a, b = draw.ints("n>=2 features", low=-9, high=10), draw.ints("m features", low=-9, high=10)
    return a.float(), b.float()

check(distances, expected, inputs, loops=False, without=["cdist"])

### BEGIN HIDDEN TESTS
def inputs(draw):
    points = draw.ints("n features", dtype=torch.float64) / 4
    return points, points[1:]

check(distances, expected, inputs, hidden="float64, with points that are in both sets")
### END HIDDEN TESTS

# %% twin
def distances(a, b):
    return torch.linalg.vector_norm(a.unsqueeze(1) - b.unsqueeze(0), dim=2)

# %% twin
def distances(a, b):
    return ((a * a).sum(1, keepdim=True) + (b * b).sum(1) - 2 * a @ b.T).clamp(min=0) ** 0.5

# %% wrong transposed
def distances(a, b):
    return (a - b[:, None]).square().sum(dim=-1).sqrt()

# %% wrong wrong-dimension
def distances(a, b):
    return (a[:, None] - b).square().sum(dim=1).sqrt()

# %% wrong accidental-broadcast
def distances(a, b):
    return (a - b).square().sum(dim=-1).sqrt()

# %% [markdown]
# ## A mean over part of a row
#
# `mean` divides by the size of the dimension, padding and all. Both of these customers gave 4 stars
# on average, but the second wrote only two reviews.

# %%
stars = torch.tensor([[4.0, 5.0, 3.0, 4.0], [5.0, 3.0, 0.0, 0.0]])
real = torch.tensor([[True, True, True, True], [True, True, False, False]])
show.reduce(stars, dim=1, op="mean", name="stars")

# %% [markdown]
# Take the mean apart: add up the real elements, and divide by how many there are.

# %%
stars.masked_fill(~real, 0).sum(dim=1) / real.sum(dim=1)

# %% [markdown]
# Two details matter. Multiplying by the mask would clear ordinary padding too, but not NaN or
# infinity, so fill instead. And a row with nothing real gives 0 / 0. `clamp(min=1)` raises a count
# of 0 to 1, and leaves the others alone.

# %%
print(torch.tensor([7.0, torch.nan, torch.inf]) * 0)
print(torch.tensor([4, 2, 0]).clamp(min=1))

# %% exercise masked_mean [markdown] points=2
# ### One vector for each sentence
#
# `words` holds a vector for each position of each sentence, and `mask` is `True` at the real words.
# Return the mean of each sentence's real word vectors. The padding may stand anywhere and hold
# anything, even NaN. A sentence with no real word gets zeros.
#
# Hint: The mask has no dimension for the features. What shape lines it up with `words`?
#
# Hint: Use `mask[:, :, None]` both to clear the padding and to count. Sum both over the positions,
# and clamp the count.

# %% answer
def masked_mean(words, mask):
    """[batch, length, size], [batch, length] -> [batch, size]"""
    ### BEGIN SOLUTION
    real = mask[:, :, None]
    return words.masked_fill(~real, 0).sum(dim=1) / real.sum(dim=1).clamp(min=1)
    ### END SOLUTION

# %% check
def expected(words, mask):
    batch, length, size = words.shape

    def element(b, k):
        real = [words[b, t, k].item() for t in range(length) if mask[b, t]]
        return statistics.fmean(real) if real else 0

    return tabulate([batch, size], element, words.dtype)

def inputs(draw):
    return draw.floats("batch length size"), draw.bools("batch length")

check(masked_mean, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    words, mask = draw.floats("batch length size", dtype=torch.float64), draw.bools("batch length")
    words[~mask] = draw.choice([math.nan, math.inf])
    return words, mask

check(masked_mean, expected, inputs, hidden="float64, with NaN or infinity in the padding")
### END HIDDEN TESTS

# %% twin
def masked_mean(words, mask):
    counts = mask.sum(1, keepdim=True)
    totals = torch.where(mask.unsqueeze(-1), words, 0).sum(1)
    return torch.where(counts > 0, totals / counts, 0)

# %% wrong wrong-scale
def masked_mean(words, mask):
    return words.masked_fill(~mask[:, :, None], 0).mean(dim=1)

# %% wrong not-finite
def masked_mean(words, mask):
    real = mask[:, :, None]
    return words.masked_fill(~real, 0).sum(dim=1) / real.sum(dim=1)

# %% wrong not-finite
def masked_mean(words, mask):
    real = mask[:, :, None]
    return (words * real).sum(dim=1) / real.sum(dim=1).clamp(min=1)

# %% wrong inverted-mask
def masked_mean(words, mask):
    real = mask[:, :, None]
    return words.masked_fill(real, 0).sum(dim=1) / real.sum(dim=1).clamp(min=1)

# %% wrong missing-dimension
def masked_mean(words, mask):
    return words.masked_fill(~mask[:, :, None], 0).sum(dim=1) / mask.sum(dim=1).clamp(min=1)

# %% exercise k_means_step [markdown] points=3
# ### Real work: one step of k-means
#
# k-means finds clusters in data by repeating one step. Write that step, for float `points` and `k`
# current `centres`.
#
# 1. Each point joins the centre that is nearest in a straight line; in a tie, the first of them.
# 2. Each centre moves to the mean of the points that joined it. A centre that no point joined stays
#    where it is.
#
# Return `nearest`, the number of each point's centre as int64, and the moved centres in the dtype
# of `points`.
#
# Hint: You need three things from this chapter: distances of every pair, a table that marks each
# point's class, and a masked mean. What is the shape of each?
#
# Hint: `argmin` of the `[n, k]` distances gives `nearest`. Comparing it with `arange(k)` gives an
# `[n, k]` mask of who belongs where.
#
# Hint: That mask as `[n, k, 1]`, times the points as `[n, 1, features]`, summed over the points,
# gives each centre's total. Divide by the counts, and let `where` keep the centres whose count is
# 0.

# %% answer
def k_means_step(points, centres):
    """[n, features], [k, features] -> [n], [k, features]"""
    ### BEGIN SOLUTION
    # The nearest by squared distance is the nearest, so no root is needed.
    nearest = (points[:, None] - centres).square().sum(dim=-1).argmin(dim=1)
    member = (nearest[:, None] == torch.arange(len(centres)))[:, :, None]
    totals, counts = (member * points[:, None]).sum(dim=0), member.sum(dim=0)
    return nearest, torch.where(counts > 0, totals / counts, centres)
    ### END SOLUTION

# %% check
def expected(points, centres):
    rows, nearest = points.tolist(), []
    for row in rows:
        gaps = [sum((p - c) ** 2 for p, c in zip(row, centre)) for centre in centres.tolist()]
        nearest.append(gaps.index(min(gaps)))

    def moved(c, f):
        members = [row[f] for row, joined in zip(rows, nearest) if joined == c]
        return statistics.fmean(members) if members else centres[c, f]

    return torch.tensor(nearest), tabulate(centres.shape, moved, centres.dtype)

def inputs(draw):
    points = draw.ints(2 * draw.size("n"), "features", low=-20, high=20)
    return points.float(), draw.ints("k features", low=-20, high=20).float()

check(k_means_step, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    points = draw.ints("n features", high=4, dtype=torch.float64) / 2
    centres = draw.ints("k features", high=4, dtype=torch.float64) / 2
    return points, torch.cat([centres, centres[:1]])

check(k_means_step, expected, inputs, hidden="float64, with ties and unused centres")
### END HIDDEN TESTS

# %% twin
def k_means_step(points, centres):
    nearest = torch.cdist(points, centres).min(1).indices
    counts = torch.bincount(nearest, minlength=len(centres))
    moved = torch.zeros_like(centres).index_add(0, nearest, points) / counts[:, None]
    moved[counts == 0] = centres[counts == 0]
    return nearest, moved

# %% wrong not-finite
def k_means_step(points, centres):
    nearest = (points[:, None] - centres).square().sum(dim=-1).argmin(dim=1)
    member = (nearest[:, None] == torch.arange(len(centres)))[:, :, None]
    return nearest, (member * points[:, None]).sum(dim=0) / member.sum(dim=0)

# %% wrong wrong-dimension
def k_means_step(points, centres):
    nearest = (points[:, None] - centres).square().sum(dim=-1).argmin(dim=0)
    member = (nearest[:, None] == torch.arange(len(centres)))[:, :, None]
    totals, counts = (member * points[:, None]).sum(dim=0), member.sum(dim=0)
    return nearest, torch.where(counts > 0, totals / counts, centres)

# %% wrong wrong-operation
def k_means_step(points, centres):
    nearest = (points[:, None] - centres).square().sum(dim=-1).argmax(dim=1)
    member = (nearest[:, None] == torch.arange(len(centres)))[:, :, None]
    totals, counts = (member * points[:, None]).sum(dim=0), member.sum(dim=0)
    return nearest, torch.where(counts > 0, totals / counts, centres)

# %% wrong wrong-scale
def k_means_step(points, centres):
    nearest = (points[:, None] - centres).square().sum(dim=-1).argmin(dim=1)
    member = (nearest[:, None] == torch.arange(len(centres)))[:, :, None]
    means = (member * points[:, None]).mean(dim=0)
    return nearest, torch.where(member.any(dim=0), means, centres)

# %% [markdown]
# ## Summary
#
# Line the shapes up from the right. Each pair of sizes must be equal, or one of them 1.
#
# | To | Write | Remember |
# | :--- | :--- | :--- |
# | Apply one number per column | `t + v` | A vector meets the last dimension |
# | Apply one number per row | `t + v[:, None]` | A 1 for each later dimension |
# | Combine every pair | `a[:, None] - b` | `[n, 1]` with `[n]` does this unasked |
# | Reduce | `sum`, `mean`, `amax`, `any`, `all` | The `dim` that you name disappears |
# | Reduce and broadcast back | `t - t.mean(dim, keepdim=True)` | Test on unequal sizes |
# | Measure the spread | `var`, `std` | `correction=0` divides by `n` |
# | Find the best | `argmax`, `max(dim)`, `topk(k, dim)` | The last two give values and indices |
# | Keep running totals | `cumsum(dim)` | Each includes its own element |
# | Turn scores into probabilities | `softmax(dim)` | By hand, subtract the maximum first |
# | Average without the padding | A masked `sum` over a count | `mean` counts the padding |
