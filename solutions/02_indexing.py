# ---
# jupyter:
#   tensortutor:
#     minutes: 85
#     needs: [01_tensors]
# ---

# %% [markdown]
# # Indexing
#
# After this chapter you can read or write any part of a tensor without a loop: a row, a crop, the
# elements that pass a test, or one chosen element from each row. You will also know when the part
# you took still belongs to the original, which is behind most indexing bugs.

# %% setup
# %load_ext tensortutor
import torch

from tensortutor import check, describe, explore, show, tabulate

# %% [markdown]
# ## Integers and slices
#
# Give one index per dimension, separated by commas. Positions count from 0, and negative ones count
# from the end.

# %%
x = torch.arange(6).view(2, 3)
describe(x[0, 1])

# %% [markdown]
# The size is `[]`: **an integer removes its dimension**, and here both are gone. **A slice keeps
# its dimension.** As in Python, `start:stop` includes `start` and leaves out `stop`, and `:` alone
# takes everything.

# %%
x[:1, :2]

# %%
show.index(x)[:1, :2]

# %% [markdown]
# So the same two numbers can come back in two shapes.

# %%
show.index(x)[:, 1]
show.index(x)[:, 1:2]

# %% [markdown]
# Dimensions that you do not mention are taken whole: `x[1]` is `x[1, :]`. A second pair of
# brackets starts again at dimension 0, so `x[:][1]` is that same row, and not a column. An integer
# past the end is an error, but a slice past the end just stops there.

# %%
print(x[1])
print(x[:, 1:100])

# %% raises
x[2]

# %% exercise last_column [markdown]
# ### The last column
#
# Return the last column of the matrix `x`, as a 1-D tensor.
#
# Hint: Which index means "every row"?
#
# Hint: For the columns, use an integer, so that the dimension goes. Negative ones count from the
# end.

# %% answer
def last_column(x):
    """[rows, cols] -> [rows]"""
    ### BEGIN SOLUTION
    return x[:, -1]
    ### END SOLUTION

# %% check
def expected(x):
    rows, cols = x.shape
    return tabulate([rows], lambda i: x[i, cols - 1])

def inputs(draw):
    return draw.floats("rows? cols")

check(last_column, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(last_column, expected, lambda draw: draw.ints("rows? cols"), hidden="integer matrices")
### END HIDDEN TESTS

# %% twin
def last_column(x):
    return x.select(1, x.size(1) - 1)

# %% wrong wrong-dimension
def last_column(x):
    return x[-1]

# %% wrong extra-dimension
def last_column(x):
    return x[:, -1:]

# %% [markdown]
# ## Steps, `...` and `None`
#
# A third number in a slice is its step: `start:stop:step`.

# %%
grid = torch.arange(20).view(4, 5)
show.index(grid=grid)[1:, ::2]

# %% [markdown]
# Unlike in Python, the step must be positive. To reverse a dimension, use `flip`.

# %% raises
x[:, ::-1]

# %%
show.move(lambda x: x.flip(1), x)

# %% [markdown]
# `...` stands for as many `:` as are needed. `t[..., 0]` indexes the last dimension, however many
# come before it.

# %%
cube = torch.arange(24).view(2, 3, 4)
show.index(cube=cube)[..., 0]

# %% [markdown]
# `None` picks nothing. It inserts a new dimension of size 1 where it stands.

# %%
v = torch.tensor([7, 8, 9])
show(v=v, row=v[None, :], column=v[:, None])

# %% [markdown]
# Try some indices of your own: `1`, `:, -1`, `0, 1:, ::2`, `..., None`. Say the shape aloud before
# you look.

# %%
explore.index(cube)

# %% exercise index_shapes [markdown]
# ### Predict the shapes
#
# `t` has shape `[a, b, c]`, and each size is at least 2. Write the shape of each result as a list,
# in terms of `a`, `b` and `c`. For `t[0]` you would write `[b, c]`.
#
# Hint: Go through the dimensions one by one. Does each meet an integer, a slice or nothing?
#
# Hint: An integer removes its dimension. A slice keeps it, perhaps shorter. `None` adds a 1 and
# uses up no dimension.

# %% answer
def index_shapes(a, b, c):
    ### BEGIN SOLUTION
    return {
        "t[:, 0]": [a, c],
        "t[:1, 1:]": [1, b - 1, c],
        "t[..., -1]": [a, b],
        "t[0, None, :, :2]": [1, b, 2],
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    t = torch.zeros(a, b, c)
    return {
        "t[:, 0]": t[:, 0].shape,
        "t[:1, 1:]": t[:1, 1:].shape,
        "t[..., -1]": t[..., -1].shape,
        "t[0, None, :, :2]": t[0, None, :, :2].shape,
    }

def inputs(draw):
    return tuple(draw.shape("a>=2 b>=2 c>=2"))

check(index_shapes, expected, inputs, prediction=True)
### BEGIN HIDDEN TESTS
check(index_shapes, expected, [(9, 7, 8), (5, 11, 6)], prediction=True, hidden="larger sizes")
### END HIDDEN TESTS

# %% twin
def index_shapes(a, b, c):
    shapes = (a, c), (1, b - 1, c), (a, b), (1, b, 2)
    return dict(zip(["t[:, 0]", "t[:1, 1:]", "t[..., -1]", "t[0, None, :, :2]"], shapes))

# %% wrong extra-dimension
def index_shapes(a, b, c):
    shapes = [a, 1, c], [1, b - 1, c], [a, b, 1], [1, b, 2]
    return dict(zip(["t[:, 0]", "t[:1, 1:]", "t[..., -1]", "t[0, None, :, :2]"], shapes))

# %% wrong missing-dimension
def index_shapes(a, b, c):
    shapes = [a, c], [b - 1, c], [a, b], [1, b, 2]
    return dict(zip(["t[:, 0]", "t[:1, 1:]", "t[..., -1]", "t[0, None, :, :2]"], shapes))

# %% exercise thumbnail [markdown]
# ### A quick thumbnail
#
# Shrink a grey image by keeping every `step`-th row and column, starting with the first. Models
# expect a channel dimension, so put one of size 1 in front.
#
# Hint: What does a slice with neither start nor stop, but a step, pick?
#
# Hint: One pair of brackets can hold a `None` and two slices.

# %% answer
def thumbnail(image, step):
    """[height, width] -> [1, ceil(height / step), ceil(width / step)]"""
    ### BEGIN SOLUTION
    return image[None, ::step, ::step]
    ### END SOLUTION

# %% check
def expected(image, step):
    height, width = (len(range(0, size, step)) for size in image.shape)
    return tabulate([1, height, width], lambda _, i, j: image[i * step, j * step])

def inputs(draw):
    return draw.ints("height>=3 width>=3"), draw.integer(1, 3)

check(thumbnail, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("height width"), draw.integer(2, 8)

check(thumbnail, expected, inputs, hidden="steps that may exceed the image")
### END HIDDEN TESTS

# %% twin
def thumbnail(image, step):
    return image[::step][:, ::step].unsqueeze(0)

# %% wrong missing-dimension
def thumbnail(image, step):
    return image[::step, ::step]

# %% wrong wrong-dimension
def thumbnail(image, step):
    return image[::step][::step][None]

# %% exercise crop [markdown]
# ### Crop any stack of images
#
# The last two dimensions of `images` are height and width, and any number may come before them.
# Cut out the square of `size` by `size` pixels whose top left corner is at row `top` and column
# `left`. The square always fits.
#
# Hint: How do you skip an unknown number of dimensions?
#
# Hint: A slice that starts at `top` and holds `size` rows stops at `top + size`.

# %% answer
def crop(images, top, left, size):
    """[..., height, width] -> [..., size, size]"""
    ### BEGIN SOLUTION
    return images[..., top : top + size, left : left + size]
    ### END SOLUTION

# %% check
def expected(images, top, left, size):
    def pixel(*position):
        *which, i, j = position
        return images[(*which, top + i, left + j)]

    return tabulate([*images.shape[:-2], size, size], pixel)

def inputs(draw, shape="height>=3 width>=3"):
    images, size = draw.ints(shape), draw.integer(1, 2)
    height, width = images.shape[-2:]
    return images, draw.integer(0, height - size), draw.integer(0, width - size), size

check(crop, expected, [inputs, lambda draw: inputs(draw, "2 height>=3 width>=3")], loops=False)
### BEGIN HIDDEN TESTS
check(crop, expected, lambda draw: inputs(draw, "batch? 2 3 4"), hidden="batches of images")
### END HIDDEN TESTS

# %% twin
def crop(images, top, left, size):
    return images.narrow(-2, top, size).narrow(-1, left, size)

# %% wrong swapped-arguments
def crop(images, top, left, size):
    return images[..., left : left + size, top : top + size]

# %% wrong wrong-dimension
def crop(images, top, left, size):
    return images[top : top + size, left : left + size]

# %% wrong
def crop(images, top, left, size):
    return images[..., top:size, left:size]

# %% [markdown]
# ## Writing
#
# Whatever you can pick, you can assign to. This sets group 0, row 1, column 2:

# %%
block = torch.zeros(2, 3, 4)
block[0, 1, 2] = 1
block

# %% [markdown]
# One number fills all that you picked. A tensor of the same shape is copied in, element by element.

# %%
board = torch.zeros(3, 4, dtype=torch.int64)
board[0] = 1
board[1:, -1] = torch.tensor([8, 9])
show(board)

# %% exercise clear_border [markdown]
# ### Clear the border
#
# Set the first and last row and the first and last column of `image` to 0. Change the tensor that
# you are given; there is no need to return it.
#
# Hint: `image = ...` would only move the name. What goes on the left of `=` to write into a tensor?
#
# Hint: Four assignments will do, one for each edge.

# %% answer
def clear_border(image):
    """image: [height, width]"""
    ### BEGIN SOLUTION
    image[0] = 0
    image[-1] = 0
    image[:, 0] = 0
    image[:, -1] = 0
    ### END SOLUTION

# %% check
def expected(image):
    height, width = image.shape

    def pixel(i, j):
        return image[i, j] if 0 < i < height - 1 and 0 < j < width - 1 else 0

    return tabulate([height, width], pixel, image.dtype)

def inputs(draw):
    return draw.ints("height width", low=1)

check(clear_border, expected, inputs, in_place=True, loops=False)
### BEGIN HIDDEN TESTS
check(clear_border, expected, lambda draw: draw.floats("h w"), in_place=True, hidden="floats")
### END HIDDEN TESTS

# %% twin
def clear_border(image):
    inside = image[1:-1, 1:-1].clone()
    image.zero_()
    image[1:-1, 1:-1] = inside

# %% wrong write-lost
def clear_border(image):
    result = torch.zeros_like(image)
    result[1:-1, 1:-1] = image[1:-1, 1:-1]
    image = result

# %% wrong off-by-one
def clear_border(image):
    image[:1] = 0
    image[-1:] = 0
    image[:, :1] = 0
    image[:, -2:] = 0

# %% [markdown]
# ## A slice is a view
#
# Slicing a Python list copies it. Slicing a tensor does not: the result is a **view**, a second
# way to reach the same memory. Write through one name, and the other sees it. The picture calls
# that memory the *storage*; its strides and offsets are chapter 03's subject.

# %%
readings = torch.tensor([10, 20, 30, 40])
recent = readings[2:]
recent[0] = -1
print(readings)
show.storage(readings=readings, recent=recent)

# %% [markdown]
# That is why slicing costs nothing, however large the tensor. When you want a **copy**, with memory
# of its own, ask for it with `clone`.

# %%
readings = torch.tensor([10, 20, 30, 40])
recent = readings[2:].clone()
recent[0] = -1
print(readings)

# %% exercise since_start [markdown]
# ### Fix the bug: the log is damaged
#
# `since_start` should return the last `n` readings, each minus the very first reading. It does,
# but afterwards the caller's `log` is wrong. Repair it. `n` is at least 1, and less than the length
# of the log.
#
# Hint: Whose memory does `recent` use?
#
# Hint: `-=` writes in place. Either write into a copy, or use an operation that makes a new tensor.

# %% answer
def since_start(log, n):
    """[length] -> [n]"""
    ### BEGIN SOLUTION
    return log[-n:] - log[0]
    ### END SOLUTION

# %% check
def expected(log, n):
    return tabulate([n], lambda i: log[len(log) - n + i] - log[0])

def inputs(draw):
    log = draw.floats("length>=3", low=1)
    return log, draw.integer(1, len(log) - 1)

check(since_start, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(since_start, expected, inputs, hidden="longer logs")
### END HIDDEN TESTS

# %% twin
def since_start(log, n):
    recent = log[-n:].clone()
    recent -= log[0]
    return recent

# %% bug input-changed
def since_start(log, n):
    recent = log[-n:]
    recent -= log[0]
    return recent

# %% wrong input-changed
def since_start(log, n):
    recent = log[-n:]
    recent -= log[0]
    return recent.clone()

# %% [markdown]
# ## Masks
#
# A comparison gives a **mask**: a tensor of `True` and `False`. Used as an index, a mask picks the
# elements where it is `True`. They need not form a rectangle, so they come back in one dimension.

# %%
temperatures = torch.tensor([[3, -2, 8], [-5, 0, 12]])
freezing = temperatures < 0
show(freezing=freezing)
show.index(temperatures=temperatures)[freezing]

# %% [markdown]
# Combine masks with `&` (and), `|` (or) and `~` (not), and put each comparison in parentheses.
# Python's own `and` wants a single truth value, so it cannot do this, and nor can a chain such as
# `0 < t < 10`.

# %%
temperatures[(temperatures > 0) & (temperatures < 10)]

# %% raises
temperatures[(temperatures > 0) and (temperatures < 10)]

# %% exercise in_range [markdown]
# ### Values in a range
#
# Return the elements of `x` that are at least `low` and less than `high`, in reading order.
#
# Hint: You need two comparisons. Which of them lets the boundary through?
#
# Hint: Join the two masks with `&`, each in its own parentheses, and index with the result.

# %% answer
def in_range(x, low, high):
    """[rows, cols] -> [count]"""
    ### BEGIN SOLUTION
    return x[(x >= low) & (x < high)]
    ### END SOLUTION

# %% check
def expected(x, low, high):
    kept = [value for row in x.tolist() for value in row if low <= value < high]
    return torch.tensor(kept, dtype=x.dtype)

def inputs(draw):
    return draw.ints("rows? cols", high=8), draw.integer(1, 3), draw.integer(4, 6)

check(in_range, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("rows cols"), draw.integer(-8, 2), draw.integer(-2, 8)

check(in_range, expected, inputs, hidden="negative values and empty ranges")
### END HIDDEN TESTS

# %% twin
def in_range(x, low, high):
    large_enough = x[~(x < low)]
    return large_enough[large_enough < high]

# %% wrong wrong-boundary
def in_range(x, low, high):
    return x[(x >= low) & (x <= high)]

# %% wrong wrong-operation
def in_range(x, low, high):
    return x[(x >= low) | (x < high)]

# %% wrong explained-error
def in_range(x, low, high):
    return x[low <= x < high]

# %% [markdown]
# A 1-D mask stands in for one index, and picks whole rows or whole columns. It needs one entry for
# each position in that dimension.

# %%
show.index(grid=grid)[torch.tensor([True, False, False, True])]

# %% exercise rows_of_class [markdown]
# ### One class of a data set
#
# Row `i` of `data` is a sample, and `labels[i]` is its class. Return the rows whose class is
# `wanted`, in order. There may be none.
#
# Hint: The mask does not have to come from the tensor that it indexes.
#
# Hint: Compare `labels` with `wanted`. That gives one truth value for each row of `data`.

# %% answer
def rows_of_class(data, labels, wanted):
    """[samples, features], [samples] -> [count, features]"""
    ### BEGIN SOLUTION
    return data[labels == wanted]
    ### END SOLUTION

# %% check
def expected(data, labels, wanted):
    rows = [i for i, label in enumerate(labels.tolist()) if label == wanted]
    return tabulate([len(rows), data.size(1)], lambda i, j: data[rows[i], j])

def inputs(draw):
    return draw.floats("samples? features"), draw.indices("samples", below=3), draw.integer(0, 2)

check(rows_of_class, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(rows_of_class, expected, inputs, hidden="larger data sets")
### END HIDDEN TESTS

# %% twin
def rows_of_class(data, labels, wanted):
    return data.index_select(0, torch.nonzero(labels.eq(wanted))[:, 0])

# %% wrong inverted-mask
def rows_of_class(data, labels, wanted):
    return data[labels != wanted]

# %% wrong wrong-dimension
def rows_of_class(data, labels, wanted):
    return data[:, labels == wanted]

# %% [markdown]
# ## Replacing by a mask
#
# There are three ways to replace what a mask marks.
#
# - `t[mask] = value` writes into `t`.
# - `t.masked_fill(mask, value)` returns a new tensor, with `value` where the mask is `True`.
# - `torch.where(mask, a, b)` returns a new tensor that takes from `a` where the mask is `True`, and
#   from `b` elsewhere. Each of the two is a tensor or a number.

# %%
show(
    masked_fill=temperatures.masked_fill(freezing, 99),
    where=torch.where(freezing, -temperatures, 0),
)

# %% exercise hide_padding [markdown]
# ### Hide the padding
#
# `real` is `True` where `scores` belongs to a real word, and `False` where it is only padding.
# Return the scores with minus infinity, `float("-inf")`, at the padding, so that padding can never
# have the best score.
#
# Hint: Which positions do you want to fill: those where `real` is `True`, or the others?
#
# Hint: `~` turns a mask round. Or use `torch.where`, which has a place for both cases.

# %% answer
def hide_padding(scores, real):
    """[batch, length], [batch, length] -> [batch, length]"""
    ### BEGIN SOLUTION
    return scores.masked_fill(~real, float("-inf"))
    ### END SOLUTION

# %% check
def expected(scores, real):
    def score(i, j):
        return scores[i, j] if real[i, j] else float("-inf")

    return tabulate(scores.shape, score, scores.dtype)

def inputs(draw):
    return draw.floats("batch? length"), draw.bools("batch length")

check(hide_padding, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
zeros = torch.zeros(1, 2), torch.tensor([[True, False]])
check(hide_padding, expected, [inputs, zeros], hidden="larger batches and scores of zero")
### END HIDDEN TESTS

# %% twin
def hide_padding(scores, real):
    return torch.where(real, scores, -torch.inf)

# %% wrong inverted-mask
def hide_padding(scores, real):
    return scores.masked_fill(real, float("-inf"))

# %% wrong input-changed
def hide_padding(scores, real):
    scores[~real] = float("-inf")
    return scores

# %% [markdown]
# ## Lists of positions
#
# `index_select(t, dim, positions)` takes the listed positions along one dimension. They may come in
# any order, and they may repeat. Here are columns 0 and 2, then row 0 twice:

# %%
print(torch.index_select(x, 1, torch.tensor([0, 2])))
print(torch.index_select(x, 0, torch.tensor([0, 0])))

# %% [markdown]
# A list or an integer tensor in the brackets does the same.

# %%
show.index(x)[:, [0, 2]]

# %% [markdown]
# In brackets, the tensor of positions can have any shape. That shape takes the place of the
# dimension that it indexes: here `[4, 5]` becomes `[2, 2, 5]`.

# %%
show.index(grid=grid)[torch.tensor([[3, 0], [1, 1]])]

# %% exercise embed [markdown]
# ### Look up word vectors
#
# Row `k` of `table` is the vector for the word whose id is `k`. Replace each id in a batch of
# sentences by its vector. This is all that the layer `torch.nn.Embedding` does.
#
# Hint: Which dimension of `table` do the ids count along?
#
# Hint: `index_select` takes only a 1-D list of positions. Brackets take any shape.

# %% answer
def embed(table, ids):
    """[words, features], [batch, length] -> [batch, length, features]"""
    ### BEGIN SOLUTION
    return table[ids]
    ### END SOLUTION

# %% check
def expected(table, ids):
    return tabulate([*ids.shape, table.size(1)], lambda b, t, f: table[int(ids[b, t]), f])

def inputs(draw):
    return draw.floats("words features"), draw.indices("batch length?", below="words")

check(embed, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(embed, expected, inputs, hidden="other tables and sentences")
### END HIDDEN TESTS

# %% twin
def embed(table, ids):
    return table.index_select(0, ids.flatten()).view(*ids.shape, table.size(1))

# %% wrong wrong-dimension
def embed(table, ids):
    return table[:, ids]

# %% wrong explained-error
def embed(table, ids):
    return table.index_select(0, ids)

# %% [markdown]
# ## Paired positions
#
# Two lists do not pick a block of rows and columns. They are read **in pairs**: the first row with
# the first column, the second row with the second column.

# %%
rows, cols = torch.tensor([0, 1]), torch.tensor([0, 1])
print(x[rows, cols])
show.index(x)[rows, cols]

# %% [markdown]
# A slice does not pair. `x[:, cols]` gives every row with every listed column.

# %%
x[:, cols]

# %% exercise label_scores [markdown]
# ### Each label's score
#
# A classifier has given each sample one score per class. Return, for each sample, the score of its
# true class. This is the heart of the cross-entropy loss.
#
# Hint: `labels` lists the columns. Which list of rows goes with it?
#
# Hint: Pair the labels with the rows 0, 1, 2 and so on, which `torch.arange` makes.

# %% answer
def label_scores(scores, labels):
    """[samples, classes], [samples] -> [samples]"""
    ### BEGIN SOLUTION
    return scores[torch.arange(len(labels)), labels]
    ### END SOLUTION

# %% check
def expected(scores, labels):
    return tabulate(labels.shape, lambda i: scores[i, int(labels[i])])

def inputs(draw):
    return draw.floats("samples? classes"), draw.indices("samples", below="classes")

check(label_scores, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(label_scores, expected, inputs, hidden="more samples and classes")
### END HIDDEN TESTS

# %% twin
def label_scores(scores, labels):
    return scores.gather(1, labels[:, None])[:, 0]

# %% wrong accidental-broadcast
def label_scores(scores, labels):
    return scores[:, labels]

# %% wrong python-loop
def label_scores(scores, labels):
    return torch.tensor([row[label] for row, label in zip(scores, labels)])

# %% [markdown]
# ## `gather` and `scatter`
#
# `gather` gives each row its own list of positions. Along dimension 1:
#
# `result[i, j] = t[i, index[i, j]]`
#
# The index has as many dimensions as `t`, and the result has the index's shape. Only the position
# along `dim` is looked up; the others stay as they are. So along dimension 2 of three,
# `result[i, j, k] = t[i, j, index[i, j, k]]`.

# %%
prices = torch.tensor([[10, 11, 12, 13], [20, 21, 22, 23]])
index = torch.tensor([[3, 0], [1, 1]])
show(index=index)
show.move(lambda prices: prices.gather(1, index), prices)

# %% exercise token_scores [markdown]
# ### Each token's score
#
# A language model has scored every word of its vocabulary, at every position of every sentence.
# `tokens` holds the id of the word that really stands at each position. Return that word's score.
#
# Hint: Along which dimension do the ids in `tokens` count?
#
# Hint: `gather` needs an index with three dimensions. `None` adds the last one, of size 1, and an
# integer index removes it from the result.

# %% answer
def token_scores(scores, tokens):
    """[batch, length, words], [batch, length] -> [batch, length]"""
    ### BEGIN SOLUTION
    return scores.gather(2, tokens[..., None])[..., 0]
    ### END SOLUTION

# %% check
def expected(scores, tokens):
    return tabulate(tokens.shape, lambda b, t: scores[b, t, int(tokens[b, t])])

def inputs(draw):
    return draw.floats("batch length? words"), draw.indices("batch length", below="words")

check(token_scores, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(token_scores, expected, inputs, hidden="other sentences")
### END HIDDEN TESTS

# %% twin
def token_scores(scores, tokens):
    batch, length = tokens.shape
    return scores[torch.arange(batch)[:, None], torch.arange(length), tokens]

# %% wrong extra-dimension
def token_scores(scores, tokens):
    return scores.gather(2, tokens[..., None])

# %% wrong wrong-dimension
def token_scores(scores, tokens):
    return scores.gather(1, tokens[..., None])[..., 0]

# %% wrong explained-error
def token_scores(scores, tokens):
    return scores.gather(2, tokens)

# %% [markdown]
# `scatter` is the reverse: it writes where `gather` reads. Along dimension 1:
#
# `result[i, index[i, j]] = source[i, j]`
#
# The source may also be one number. `scatter` returns a new tensor, and `scatter_` works in place.

# %%
index, source = torch.tensor([[3, 0], [1, 2]]), torch.tensor([[5.0, 6.0], [7.0, 8.0]])
show(index=index, source=source, result=torch.zeros(2, 4).scatter(1, index, source))

# %% exercise one_hot [markdown]
# ### One-hot rows
#
# Return a float32 matrix with one row for each label and `classes` columns. A row holds 1 in its
# label's column, and 0 elsewhere.
#
# Hint: Start from zeros. How many ones go into each row, and where?
#
# Hint: `scatter` wants the labels as a column, of shape `[samples, 1]`. Or assign to paired
# positions.

# %% answer
def one_hot(labels, classes):
    """[samples] -> [samples, classes]"""
    ### BEGIN SOLUTION
    return torch.zeros(len(labels), classes).scatter(1, labels[:, None], 1.0)
    ### END SOLUTION

# %% check
def expected(labels, classes):
    return tabulate([len(labels), classes], lambda i, j: int(labels[i]) == j, torch.float32)

def inputs(draw):
    return draw.indices("samples?", below="classes"), draw.size("classes")

check(one_hot, expected, inputs, loops=False, without=["one_hot"])
### BEGIN HIDDEN TESTS
check(one_hot, expected, inputs, hidden="more samples and classes")
### END HIDDEN TESTS

# %% twin
def one_hot(labels, classes):
    return torch.eye(classes)[labels]

# %% wrong wrong-dtype
def one_hot(labels, classes):
    return torch.eye(classes, dtype=labels.dtype)[labels]

# %% wrong wrong-dimension
def one_hot(labels, classes):
    return torch.zeros(len(labels), classes).scatter(0, labels[:, None], 1.0)

# %% wrong accidental-broadcast
def one_hot(labels, classes):
    result = torch.zeros(len(labels), classes)
    result[:, labels] = 1
    return result

# %% [markdown]
# ## View or copy?
#
# Integers, slices, `...` and `None` pick evenly spaced elements, so they give a view. Masks and
# lists can pick any elements, so they give a copy, and so do `index_select`, `gather` and `flip`.

# %%
show.storage(x=x, by_slice=x[:, 0:3:2], by_list=x[:, [0, 2]])

# %% [markdown]
# Assignment with **one** pair of brackets always reaches the tensor, whatever the index. With two
# pairs, the first is a read. If that read makes a copy, the write goes into the copy and is lost,
# and nothing warns you.

# %%
stock = torch.tensor([[5, 5], [6, 6], [7, 7]])
sold_out = torch.tensor([True, False, True])

stock[sold_out][:, 0] = 0
print("two pairs of brackets:", stock.tolist())

stock[sold_out, 0] = 0
print("one pair of brackets: ", stock.tolist())

# %% exercise after_writes [markdown]
# ### Predict the writes
#
# Each line starts afresh from `t = torch.tensor([a, b, c])`. Write what `t` holds after it, as a
# list such as `[0, b, c]`.
#
# Hint: Count the pairs of brackets on the left of `=`. With one pair, the write always arrives.
#
# Hint: With two steps, ask whether the first gives a view or a copy.

# %% answer
def after_writes(a, b, c):
    ### BEGIN SOLUTION
    return {
        "t[1:][0] = 0": [a, 0, c],
        "t[[1, 2]][0] = 0": [a, b, c],
        "t[[1, 2]] = 0": [a, 0, 0],
        "t.flip(0)[0] = 0": [a, b, c],
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    results = {}
    for line in ["t[1:][0] = 0", "t[[1, 2]][0] = 0", "t[[1, 2]] = 0", "t.flip(0)[0] = 0"]:
        t = torch.tensor([a, b, c])
        exec(line, {"t": t})
        results[line] = t.tolist()
    return results

check(after_writes, expected, [(4, 5, 6), (9, 7, 8)], prediction=True)
### BEGIN HIDDEN TESTS
check(after_writes, expected, [(-1, 30, 2), (3, 2, 1)], prediction=True, hidden="other values")
### END HIDDEN TESTS

# %% twin
def after_writes(a, b, c):
    lost = dict.fromkeys(["t[[1, 2]][0] = 0", "t.flip(0)[0] = 0"], (a, b, c))
    return {"t[1:][0] = 0": (a, 0, c), "t[[1, 2]] = 0": (a, 0, 0), **lost}

# %% wrong
def after_writes(a, b, c):
    arrived = {"t[[1, 2]][0] = 0": [a, 0, c], "t.flip(0)[0] = 0": [a, b, 0]}
    return {"t[1:][0] = 0": [a, 0, c], "t[[1, 2]] = 0": [a, 0, 0], **arrived}

# %% wrong
def after_writes(a, b, c):
    lost = dict.fromkeys(["t[1:][0] = 0", "t[[1, 2]][0] = 0", "t.flip(0)[0] = 0"], (a, b, c))
    return {"t[[1, 2]] = 0": [a, 0, 0], **lost}

# %% exercise fill_missing [markdown]
# ### Fix the bug: nothing happens
#
# In one column of `table`, negative numbers mean "missing". `fill_missing` should set them to
# `value`, in place, and leave the other columns alone. It runs without an error and changes
# nothing. Repair it.
#
# Hint: Is `table[missing]` a view or a copy?
#
# Hint: A mask and an integer can stand in the same pair of brackets.

# %% answer
def fill_missing(table, column, value):
    """table: [rows, cols]"""
    ### BEGIN SOLUTION
    missing = table[:, column] < 0
    table[missing, column] = value
    ### END SOLUTION

# %% check
def expected(table, column, value):
    def entry(i, j):
        return value if j == column and table[i, j] < 0 else table[i, j]

    return tabulate(table.shape, entry, table.dtype)

def inputs(draw):
    table = draw.ints("rows? cols", low=-3, high=3)
    return table, draw.integer(0, table.size(1) - 1), draw.integer(10, 20)

check(fill_missing, expected, inputs, in_place=True, loops=False)
### BEGIN HIDDEN TESTS
edge = torch.tensor([[0.0, -1.0], [-0.5, 0.0], [0.5, -2.0]]), 0, 7.5
check(fill_missing, expected, [inputs, edge], in_place=True, hidden="zeros and fractions")
### END HIDDEN TESTS

# %% twin
def fill_missing(table, column, value):
    entries = table[:, column]
    entries.masked_fill_(entries < 0, value)

# %% bug write-lost
def fill_missing(table, column, value):
    missing = table[:, column] < 0
    table[missing][:, column] = value

# %% wrong wrong-boundary
def fill_missing(table, column, value):
    table[table[:, column] <= 0, column] = value

# %% exercise augment [markdown] points=3
# ### Real work: prepare a training batch
#
# Build one batch from a data set of grey images, in three steps.
#
# 1. Take the images at the positions `picks`, in that order. A position may repeat.
# 2. Remove `margin` pixels from each of the four sides. `margin` may be 0.
# 3. Mirror, left to right, those images of the batch for which `mirror` is `True`.
#
# Hint: Steps 1 and 2 fit in one pair of brackets. What does the slice `0:-0` pick?
#
# Hint: Compute the stops from the height and the width. Indexing with `picks` gives a copy, so you
# are free to write into it.
#
# Hint: Read the images to be mirrored with the mask, flip their last dimension, and assign them
# back with the same mask.

# %% answer
def augment(images, picks, margin, mirror):
    """[count, height, width], [batch], m, bool [batch] -> [batch, height - 2m, width - 2m]"""
    ### BEGIN SOLUTION
    _, height, width = images.shape
    batch = images[picks, margin : height - margin, margin : width - margin]
    batch[mirror] = batch[mirror].flip(-1)
    return batch
    ### END SOLUTION

# %% check
def expected(images, picks, margin, mirror):
    _, height, width = images.shape
    pixels, sources, mirrored = images.tolist(), picks.tolist(), mirror.tolist()

    def pixel(b, i, j):
        column = width - 1 - margin - j if mirrored[b] else margin + j
        return pixels[sources[b]][margin + i][column]

    return tabulate([len(picks), height - 2 * margin, width - 2 * margin], pixel, images.dtype)

def inputs(draw, margin=1):
    images = draw.ints("count", draw.size("height") + 2 * margin, draw.size("width") + 2 * margin)
    return images, draw.indices("batch", below="count"), margin, draw.bools("batch")

check(augment, expected, [inputs, lambda draw: inputs(draw, margin=0)], loops=False)
### BEGIN HIDDEN TESTS
check(augment, expected, lambda draw: inputs(draw, margin=2), hidden="wider margins")
### END HIDDEN TESTS

# %% twin
def augment(images, picks, margin, mirror):
    stop = -margin or None
    batch = images.index_select(0, picks)[:, margin:stop, margin:stop]
    return torch.where(mirror[:, None, None], batch.flip(2), batch)

# %% wrong wrong-dimension
def augment(images, picks, margin, mirror):
    _, height, width = images.shape
    batch = images[picks, margin : height - margin, margin : width - margin]
    batch[mirror] = batch[mirror].flip(1)
    return batch

# %% wrong wrong-boundary
def augment(images, picks, margin, mirror):
    batch = images[picks, margin:-margin, margin:-margin]
    batch[mirror] = batch[mirror].flip(-1)
    return batch

# %% [markdown]
# ## Summary
#
# | You write | You get | Shape | View? |
# | :--- | :--- | :--- | :--- |
# | `t[i]` | One position | The dimension goes | View |
# | `t[a:b:step]` | Evenly spaced positions | The dimension stays | View |
# | `t[..., i]` | One position of the last dimension | That dimension goes | View |
# | `t[None]` | The same elements | A new dimension of size 1 | View |
# | `t[mask]` | The elements or rows where it is `True` | One dimension for the mask | Copy |
# | `t[ids]`, `index_select` | The listed positions | `ids.shape` replaces the dimension | Copy |
# | `t[rows, cols]` | One element for each pair | That of `rows` | Copy |
# | `t.gather(dim, index)` | Each row's own positions | That of `index` | Copy |
# | `scatter`, `masked_fill`, `where` | Some elements replaced | Unchanged | Copy |
# | `t.flip(dim)` | One dimension reversed | Unchanged | Copy |
#
# To write, use one pair of brackets. To be safe from writes, `clone`.
