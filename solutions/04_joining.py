# ---
# jupyter:
#   tensortutor:
#     minutes: 80
#     needs: [03_views]
# ---

# %% [markdown]
# # Joining and splitting
#
# After this chapter you can build a batch out of separate samples, even of unequal lengths, and cut
# a tensor into exactly the pieces you want. You will also know what each costs: cutting is free,
# and joining copies everything.

# %% setup
# %load_ext tensortutor
import torch
import torch.nn.functional as F

from tensortutor import check, require, show, tabulate

# %% [markdown]
# ## `cat`: make a dimension longer
#
# `torch.cat` takes a **list** or tuple of tensors and lays them end to end along one dimension.
# The sizes in that dimension add up, and all the others stay as they are. The default is dimension
# 0.

# %%
x = torch.arange(6).view(2, 3)
print(torch.cat([x, x]).shape)
print(torch.cat([x, x], dim=1).shape)

# %%
y = x + 10
show.move(lambda x, y: torch.cat([x, y]), x, y)
show.move(lambda x, y: torch.cat([x, y], dim=1), x, y)

# %% exercise merge_batches [markdown]
# ### One table from many batches
#
# A model has scored a data set batch by batch. Join the list `batches` into one tensor with a row
# for each sample, in order. There is at least one batch, and they may differ in their numbers of
# rows.
#
# Hint: Which dimension gets longer?
#
# Hint: `batches` is a list already, so `torch.cat` can take it as it is.

# %% answer
def merge_batches(batches):
    """list of [rows, classes] -> [all rows, classes]"""
    ### BEGIN SOLUTION
    return torch.cat(batches)
    ### END SOLUTION

# %% check
def expected(batches):
    rows = [row for batch in batches for row in batch]
    return tabulate([len(rows), batches[0].size(1)], lambda i, j: rows[i][j])

def inputs(draw):
    full = [draw.floats("rows classes>=2") for _ in range(draw.size("count>=2") - 1)]
    return [*full, draw.floats("last classes")]

check(merge_batches, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return [draw.ints(draw.integer(0, 3), "classes") for _ in range(draw.size("count"))]

check(merge_batches, expected, inputs, hidden="integers, in batches of any size")
### END HIDDEN TESTS

# %% twin
def merge_batches(batches):
    return torch.vstack(tuple(batches))

# %% wrong wrong-operation
def merge_batches(batches):
    return torch.stack(batches)

# %% wrong wrong-dimension
def merge_batches(batches):
    return torch.cat(batches, dim=1)

# %% wrong explained-error
def merge_batches(batches):
    return torch.tensor(batches)

# %% [markdown]
# The pieces may differ in the dimension that is joined, and in no other. They also need the same
# **number** of dimensions, so a vector cannot become a new column until it looks like one.

# %% raises
extra = torch.tensor([70, 80])
torch.cat([x, extra], dim=1)

# %%
show.move(lambda x, extra: torch.cat([x, extra[:, None]], dim=1), x, extra)

# %% [markdown]
# Different dtypes raise no error. They are promoted, as in arithmetic, so one careless piece turns
# your integers into floats. `x.new_zeros`, `x.new_ones` and `x.new_full` make a piece of any shape
# with the dtype of `x`.

# %%
print(torch.cat([x, torch.zeros(1, 3)]).dtype)
print(torch.cat([x, x.new_zeros(1, 3)]).dtype)
print(x.new_full((1, 3), 7))

# %% exercise with_start [markdown]
# ### A start mark
#
# Each row of `ids` is a sentence, written as word ids. A language model expects every sentence to
# begin with the id `start`. Put it in front of each row, and keep the dtype of `ids`.
#
# Hint: What shape must the new piece have, to fit against the left side of `ids`?
#
# Hint: `ids.new_full(shape, value)` makes the piece. It has one column.

# %% answer
def with_start(ids, start):
    """[batch, length] -> [batch, 1 + length]"""
    ### BEGIN SOLUTION
    return torch.cat([ids.new_full((len(ids), 1), start), ids], dim=1)
    ### END SOLUTION

# %% check
def expected(ids, start):
    batch, length = ids.shape
    return tabulate([batch, 1 + length], lambda b, t: ids[b, t - 1] if t else start, ids.dtype)

def inputs(draw, dtype=torch.int64):
    return draw.ints("batch length?", low=10, dtype=dtype), draw.integer(2, 9)

check(with_start, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(with_start, expected, lambda draw: inputs(draw, torch.int32), hidden="ids of another dtype")
### END HIDDEN TESTS

# %% twin
def with_start(ids, start):
    return F.pad(ids, (1, 0), value=start)

# %% wrong wrong-dtype
def with_start(ids, start):
    return torch.cat([start * torch.ones(len(ids), 1), ids], dim=1)

# %% wrong swapped-arguments
def with_start(ids, start):
    return torch.cat([ids, ids.new_full((len(ids), 1), start)], dim=1)

# %% wrong explained-error
def with_start(ids, start):
    return torch.cat([ids.new_full((len(ids),), start), ids], dim=1)

# %% [markdown]
# ## `stack`: make a new dimension
#
# `torch.stack` takes tensors of **one shape** and keeps them apart. The result has a new dimension,
# whose index says which tensor an element came from.

# %%
print(torch.stack([x, x]).shape)
show.move(lambda x, y: torch.stack([x, y]), x, y)

# %% [markdown]
# `dim` is where the new dimension stands in the result, as for `unsqueeze`. `stack` is
# `unsqueeze(dim)` on each piece, then `cat`. With the new dimension last, `u[i]` and `v[i]` land
# side by side.

# %%
u, v = torch.tensor([1, 2, 3]), torch.tensor([10, 20, 30])
show.move(lambda u, v: torch.stack([u, v], dim=0), u, v)
show.move(lambda u, v: torch.stack([u, v], dim=1), u, v)

# %% [markdown]
# To choose between the two, count dimensions. Samples become a batch by `stack`, since they have no
# batch dimension yet. Batches become a larger batch by `cat`.

# %% exercise joined_shapes [markdown]
# ### Predict the shapes
#
# `t` has shape `[a, b]`. Write the shape of each result as a list, in terms of `a` and `b`.
#
# Hint: Does the result have two dimensions or three?
#
# Hint: `cat` adds up the sizes at `dim`. `stack` inserts the number of pieces at `dim`.

# %% answer
def joined_shapes(a, b):
    ### BEGIN SOLUTION
    return {
        "cat([t, t, t])": [3 * a, b],
        "cat([t, t[:, :1]], dim=-1)": [a, b + 1],
        "stack([t, t, t], dim=1)": [a, 3, b],
        "stack([t], dim=-1)": [a, b, 1],
    }
    ### END SOLUTION

# %% check
def expected(a, b):
    t = torch.zeros(a, b)
    return {
        "cat([t, t, t])": torch.cat([t, t, t]).shape,
        "cat([t, t[:, :1]], dim=-1)": torch.cat([t, t[:, :1]], dim=-1).shape,
        "stack([t, t, t], dim=1)": torch.stack([t, t, t], dim=1).shape,
        "stack([t], dim=-1)": torch.stack([t], dim=-1).shape,
    }

check(joined_shapes, expected, lambda draw: tuple(draw.shape("a>=2 b>=2")), prediction=True)
### BEGIN HIDDEN TESTS
check(joined_shapes, expected, [(7, 11), (9, 1)], prediction=True, hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def joined_shapes(a, b):
    cats = {"cat([t, t, t])": (a + a + a, b), "cat([t, t[:, :1]], dim=-1)": (a, 1 + b)}
    return {**cats, "stack([t, t, t], dim=1)": (a, 3, b), "stack([t], dim=-1)": (a, b, 1)}

# %% wrong missing-dimension
def joined_shapes(a, b):
    cats = {"cat([t, t, t])": [3 * a, b], "cat([t, t[:, :1]], dim=-1)": [a, b + 1]}
    return {**cats, "stack([t, t, t], dim=1)": [a, 3, b], "stack([t], dim=-1)": [a, b]}

# %% wrong wrong-dimension
def joined_shapes(a, b):
    cats = {"cat([t, t, t])": [3 * a, b], "cat([t, t[:, :1]], dim=-1)": [a, b + 1]}
    return {**cats, "stack([t, t, t], dim=1)": [a, b, 3], "stack([t], dim=-1)": [a, b, 1]}

# %% exercise to_colour [markdown]
# ### Three planes, one image
#
# A camera delivers the red, green and blue planes of a batch of images separately. Make colour
# images of them, with the channels in that order.
#
# Hint: Do the inputs have a channel dimension yet?
#
# Hint: Stack them. What number does the channel dimension have in the result?

# %% answer
def to_colour(red, green, blue):
    """three of [batch, height, width] -> [batch, 3, height, width]"""
    ### BEGIN SOLUTION
    return torch.stack([red, green, blue], dim=1)
    ### END SOLUTION

# %% check
def expected(*planes):
    batch, height, width = planes[0].shape
    return tabulate([batch, 3, height, width], lambda b, c, i, j: planes[c][b, i, j])

def inputs(draw):
    return tuple(draw.ints("batch height>=2 width", high=256) for _ in range(3))

check(to_colour, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return tuple(draw.ints("batch? 2 width", high=256, dtype=torch.uint8) for _ in range(3))

check(to_colour, expected, inputs, hidden="uint8 images and empty batches")
### END HIDDEN TESTS

# %% twin
def to_colour(red, green, blue):
    return torch.cat([red[:, None], green[:, None], blue[:, None]], 1)

# %% wrong wrong-dimension
def to_colour(red, green, blue):
    return torch.stack([red, green, blue])

# %% wrong wrong-operation
def to_colour(red, green, blue):
    return torch.cat([red, green, blue], dim=1)

# %% wrong explained-error
def to_colour(red, green, blue):
    return torch.stack(red, green, blue)

# %% exercise to_points [markdown]
# ### Fix the bug: the route is scrambled
#
# `xs` and `ys` hold the coordinates of the points on a route. Row `i` of the result should be
# `xs[i], ys[i]`. The shape is right, but the points land all over the map. Repair it.
#
# Hint: Work the code through for `xs = [1, 2]` and `ys = [10, 20]`. What is in the first row?
#
# Hint: One call does it, with a new dimension that says "x or y".

# %% answer
def to_points(xs, ys):
    """[n], [n] -> [n, 2]"""
    ### BEGIN SOLUTION
    return torch.stack([xs, ys], dim=1)
    ### END SOLUTION

# %% check
def expected(xs, ys):
    return tabulate([len(xs), 2], lambda i, j: ys[i] if j else xs[i])

def inputs(draw):
    return draw.ints("n", high=10), draw.ints("n", low=50)

check(to_points, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(to_points, expected, lambda draw: (draw.floats("n"), draw.floats("n")), hidden="floats")
### END HIDDEN TESTS

# %% twin
def to_points(xs, ys):
    return torch.cat([xs, ys]).view(2, -1).T

# %% bug reshaped-not-permuted
def to_points(xs, ys):
    return torch.cat([xs, ys]).view(-1, 2)

# %% wrong wrong-dimension
def to_points(xs, ys):
    return torch.stack([xs, ys])

# %% [markdown]
# ## The cost of `cat` in a loop
#
# A tensor cannot grow. `cat` and `stack` reserve a new storage and copy **every** piece into it.

# %%
show.storage(u=u, v=v, joined=torch.cat([u, v]))

# %% [markdown]
# So a loop that adds one row at a time copies all the earlier rows again, in every round. A Python
# list does grow cheaply: collect the pieces in one, and join them once. Count the elements that
# each way copies:

# %%
for rounds in (10, 100, 1000):
    grown, rows, copied = torch.zeros(0, 8), [], 0
    for _ in range(rounds):
        row = torch.ones(8)
        grown = torch.cat([grown, row[None]])  # the slow way
        copied += grown.numel()
        rows.append(row)  # the fast way
    once = torch.stack(rows)
    print(f"{rounds:4} rows: {copied:9,} copied by cat in the loop, {once.numel():5,} by one stack")

# %% [markdown]
# Ten times the rows cost the loop about a hundred times the work.

# %% exercise trajectory [markdown]
# ### Fix the bug: slower with every step
#
# A simulation moves on by `state = advance(state)`, which returns a new tensor of the same shape
# and dtype. `trajectory` records the first state and the `steps` states that follow. Its result is
# right, but long runs crawl. Make it join only once, after the loop.
#
# Hint: What can hold the states, and grow without copying them?
#
# Hint: Start a list with the first state, and append to it. The states have no time dimension yet.

# %% answer
def trajectory(advance, state, steps):
    """state: [...] -> [1 + steps, ...]"""
    ### BEGIN SOLUTION
    states = [state]
    for _ in range(steps):
        states.append(advance(states[-1]))
    return torch.stack(states)
    ### END SOLUTION

# %% check
def expected(advance, state, steps):
    def after(count):
        return advance(after(count - 1)) if count else state

    return tabulate([1 + steps, *state.shape], lambda t, *position: after(t)[position])

def double(state):
    return 2 * state

def inputs(draw):
    return double, draw.ints("n>=2", low=1, high=10), draw.size("steps?")

def counting_joins(answer, advance, state, steps):
    calls = []

    class Watch(torch.overrides.TorchFunctionMode):  # sees each torch call
        def __torch_function__(self, function, types, args=(), kwargs=None):
            calls.append(function.__name__)
            return function(*args, **(kwargs or {}))

    with Watch():
        result = answer(advance, state, steps)
    joins = sum(name.startswith(("cat", "concat")) or name.endswith("stack") for name in calls)
    require(joins < 4, f"It joined {joins} times in {steps} steps. Each join copies every piece.")
    return result

check(trajectory, expected, inputs)
check(trajectory, expected, [(double, torch.tensor([1]), 20)], probe=counting_joins)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return torch.cos, draw.floats("2 n", dtype=torch.float64), draw.size("steps?")

check(trajectory, expected, inputs, hidden="states that are matrices")
### END HIDDEN TESTS

# %% twin
def trajectory(advance, state, steps):
    record = state.new_empty(steps + 1, *state.shape)
    record[0] = state
    for t in range(steps):
        record[t + 1] = state = advance(state)
    return record

# %% twin
def trajectory(advance, state, steps):
    rows = [state[None]]
    for _ in range(steps):
        state = advance(state)
        rows.append(state[None])
    return torch.cat(rows)

# %% bug
def trajectory(advance, state, steps):
    record = state[None]
    for _ in range(steps):
        state = advance(state)
        record = torch.cat([record, state[None]])
    return record

# %% wrong
def trajectory(advance, state, steps):
    states, record = [state], state[None]
    for _ in range(steps):
        states.append(advance(states[-1]))
        record = torch.stack(states)
    return record

# %% wrong wrong-operation
def trajectory(advance, state, steps):
    states = [state]
    for _ in range(steps):
        states.append(advance(states[-1]))
    return torch.cat(states)

# %% wrong off-by-one
def trajectory(advance, state, steps):
    states = [state]
    for _ in range(steps - 1):
        states.append(advance(states[-1]))
    return torch.stack(states)

# %% [markdown]
# ## `tensor_split`: so many pieces, or cut here
#
# Now the other way. Given a **number**, `tensor_split` returns a tuple of that many pieces. Like
# `cat`, it works along dimension 0 unless you name another.

# %%
torch.arange(9).tensor_split(3)

# %%
grid = torch.arange(12).view(3, 4)
print(*grid.tensor_split(2, dim=1), sep="\n")
show.move(lambda grid: grid.tensor_split(2, dim=1), grid)

# %% [markdown]
# Given a **list**, it cuts just before each of those positions. Three cuts make four pieces:
# `t[:2]`, `t[2:5]`, `t[5:8]` and `t[8:]`.

# %%
t = torch.arange(12)
print([len(piece) for piece in t.tensor_split([2, 5, 8])])
show.move(lambda t: t.tensor_split([2, 5, 8]), t)

# %% [markdown]
# The pieces really are slices, so they are **views**. Cutting costs nothing, and a write into a
# piece changes the whole. That holds for every way of splitting in this chapter.

# %%
whole = torch.arange(6)
front, back = whole.tensor_split(2)
back[0] = -1
show.storage(whole=whole, front=front, back=back)

# %% exercise three_sets [markdown]
# ### Training, validation and test
#
# `data` has one row per sample, and is shuffled already. Return three tensors: the first `train`
# rows, the next `valid` rows, and all the rest. Any of the three may be empty.
#
# Hint: You are given lengths. At which positions are the two cuts?
#
# Hint: The second cut comes `valid` rows after the first.

# %% answer
def three_sets(data, train, valid):
    """[n, features] -> [train, features], [valid, features], [the rest, features]"""
    ### BEGIN SOLUTION
    return data.tensor_split([train, train + valid])
    ### END SOLUTION

# %% check
def expected(data, train, valid):
    rows = list(data)

    def take(count):
        taken = [rows.pop(0) for _ in range(count)]
        return tabulate([count, data.size(1)], lambda i, j: taken[i][j])

    return take(train), take(valid), take(len(rows))

def inputs(draw):
    train, valid, test = draw.shape("train valid? test?")
    return draw.ints(train + valid + test, 2), train, valid

check(three_sets, expected, inputs, view=True)

### BEGIN HIDDEN TESTS
def inputs(draw):
    train, valid, test = draw.shape("train? valid? test?")
    return draw.floats(train + valid + test, "features"), train, valid

check(three_sets, expected, inputs, view=True, hidden="other tables, and empty sets")
### END HIDDEN TESTS

# %% twin
def three_sets(data, train, valid):
    return data[:train], data[train:][:valid], data[train + valid :]

# %% wrong wrong-grouping
def three_sets(data, train, valid):
    return data.tensor_split([train, valid])

# %% wrong wrong-operation
def three_sets(data, train, valid):
    return data.tensor_split([train, valid, len(data) - train - valid])

# %% wrong wrong-dimension
def three_sets(data, train, valid):
    return data.tensor_split([train, train + valid], dim=1)

# %% question why_join_copies [markdown]
# ### Why must joining copy?
#
# Splitting gives views, but `cat` always copies. Explain why, in two or three sentences. Think of
# what a view consists of.

# %% answer [markdown]
# A view is one storage, read with one offset and one stride per dimension. A piece of a tensor lies
# in the same storage and is evenly spaced, so a new offset and a new shape describe it. The inputs
# of `cat` generally lie in separate storages, and no stride leads from one storage to another, so
# their elements must be copied into a new one.

# %% [markdown]
# ## `split`: pieces of this length
#
# `split` looks the same, but its numbers are **lengths**. One number is the length of every piece,
# and the last piece takes what is left. A list gives each length, and must add up to the whole.

# %%
show.move(lambda t: t.split(5), t)
show.move(lambda t: t.split([2, 5, 5]), t)

# %% [markdown]
# Mix the two up and nothing complains. Someone who wants two halves and writes `split(2)` gets six
# pairs.

# %%
def lengths(pieces):
    return [len(piece) for piece in pieces]

print("split(2):       ", lengths(t.split(2)))
print("tensor_split(2):", lengths(t.tensor_split(2)))

# %% exercise to_batches [markdown]
# ### Batches
#
# Cut `data`, which has at least one sample, into batches of `size` samples. Return them in order,
# as a tuple or a list. If samples are left over, they make a last, smaller batch.
#
# Hint: Do you know the number of pieces, or their length?
#
# Hint: One method takes the length, and deals with the remainder by itself.

# %% answer
def to_batches(data, size):
    """[n, ...] -> pieces of [size, ...]"""
    ### BEGIN SOLUTION
    return data.split(size)
    ### END SOLUTION

# %% check
def expected(data, size):
    def batch(start):
        shape = [min(size, len(data) - start), *data.shape[1:]]
        return tabulate(shape, lambda i, *rest: data[start + i][rest])

    return [batch(start) for start in range(0, len(data), size)]

def inputs(draw):
    return draw.ints(2 * draw.size("n") + 1, 2), draw.integer(2, 3)

check(to_batches, expected, inputs, view=True, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("n", draw.choice(["", "2 3"])), draw.size("size")

check(to_batches, expected, inputs, view=True, hidden="other shapes and batch sizes")
### END HIDDEN TESTS

# %% twin
def to_batches(data, size):
    return list(torch.tensor_split(data, list(range(size, len(data), size))))

# %% wrong wrong-operation
def to_batches(data, size):
    return data.tensor_split(size)

# %% wrong wrong-operation
def to_batches(data, size):
    return data.chunk(size)

# %% exercise split_qkv [markdown]
# ### Queries, keys and values
#
# An attention layer needs three vectors for each word: a query, a key and a value. For speed it
# computes them **fused**, side by side in the last dimension, in that order. The key and the value
# have `kv_size` features each, and the query has all the rest. Return the three parts.
#
# Hint: How many features does the query have?
#
# Hint: Give `split` a list of three lengths, and the dimension.

# %% answer
def split_qkv(fused, kv_size):
    """[..., q_size + 2 * kv_size] -> [..., q_size], [..., kv_size], [..., kv_size]"""
    ### BEGIN SOLUTION
    q_size = fused.size(-1) - 2 * kv_size
    return fused.split([q_size, kv_size, kv_size], dim=-1)
    ### END SOLUTION

# %% check
def expected(fused, kv_size):
    *leading, features = fused.shape

    def part(start, stop):
        return tabulate([*leading, stop - start], lambda *at: fused[at[:-1]][start + at[-1]])

    value = features - kv_size
    return part(0, value - kv_size), part(value - kv_size, value), part(value, features)

def inputs(draw, leading="2 length"):
    q_size, kv_size = draw.shape("q_size kv_size")
    return draw.ints(leading, q_size + 2 * kv_size), kv_size

check(split_qkv, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "2"), (torch.arange(16.0).view(2, 1, 2, 4), 1)]
check(split_qkv, expected, others, view=True, hidden="other numbers of dimensions")
### END HIDDEN TESTS

# %% twin
def split_qkv(fused, kv_size):
    return fused.tensor_split([-2 * kv_size, -kv_size], -1)

# %% wrong wrong-dimension
def split_qkv(fused, kv_size):
    return fused.split([fused.size(-1) - 2 * kv_size, kv_size, kv_size])

# %% wrong wrong-operation
def split_qkv(fused, kv_size):
    return fused.tensor_split([fused.size(-1) - 2 * kv_size, kv_size, kv_size], dim=-1)

# %% wrong ignored-argument
def split_qkv(fused, kv_size):
    return fused.tensor_split(3, dim=-1)

# %% [markdown]
# ## `chunk`: at most so many pieces
#
# You will often read `q, k, v = fused.chunk(3, dim=-1)`. When the size divides evenly, `chunk` does
# what `tensor_split` does. When it does not, `chunk` divides, **rounds up**, and calls `split` with
# that length. It can run out early: 9 / 4 rounds up to 3, and three pieces of 3 use everything.

# %%
nine = torch.arange(9)
print("chunk(4):       ", lengths(nine.chunk(4)))
print("tensor_split(4):", lengths(nine.tensor_split(4)))

# %% [markdown]
# `tensor_split` always gives the number that you ask for, with empty pieces if it must. Their
# lengths differ by at most 1, and the longer ones come first.

# %% exercise piece_lengths [markdown]
# ### Predict the lengths
#
# `t` has one dimension and `3 * k + 1` elements, where `k` is at least 3. For each call, write the
# lengths of the pieces as a list, in terms of `k`.
#
# Hint: Is the argument a count, a length or a list of positions? Try `k = 4` on paper.
#
# Hint: `chunk(3)` is `split(k + 1)`. Whatever the call, the lengths add up to `3 * k + 1`.

# %% answer
def piece_lengths(k):
    ### BEGIN SOLUTION
    return {
        "t.split(k)": [k, k, k, 1],
        "t.tensor_split(3)": [k + 1, k, k],
        "t.chunk(3)": [k + 1, k + 1, k - 1],
        "t.tensor_split([1, k])": [1, k - 1, 2 * k + 1],
    }
    ### END SOLUTION

# %% check
def expected(k):
    t = torch.zeros(3 * k + 1)
    results = {
        "t.split(k)": t.split(k),
        "t.tensor_split(3)": t.tensor_split(3),
        "t.chunk(3)": t.chunk(3),
        "t.tensor_split([1, k])": t.tensor_split([1, k]),
    }
    return {call: [len(piece) for piece in pieces] for call, pieces in results.items()}

check(piece_lengths, expected, [(3,), (4,), (5,)], prediction=True)
### BEGIN HIDDEN TESTS
check(piece_lengths, expected, [(10,), (33,)], prediction=True, hidden="longer tensors")
### END HIDDEN TESTS

# %% twin
def piece_lengths(k):
    even = {"t.split(k)": [k] * 3 + [1], "t.tensor_split(3)": (1 + k, k, k)}
    cuts = {"t.tensor_split([1, k])": (1, k - 1, 3 * k + 1 - k)}
    return {**even, "t.chunk(3)": (k + 1, k + 1, k - 1), **cuts}

# %% wrong wrong-operation
def piece_lengths(k):
    even = {"t.split(k)": [k, k, k, 1], "t.tensor_split(3)": [k + 1, k, k]}
    return {**even, "t.chunk(3)": [k + 1, k, k], "t.tensor_split([1, k])": [1, k - 1, 2 * k + 1]}

# %% wrong wrong-operation
def piece_lengths(k):
    even = {"t.split(k)": [k, k, k, 1], "t.tensor_split(3)": [k + 1, k, k]}
    return {**even, "t.chunk(3)": [k + 1, k + 1, k - 1], "t.tensor_split([1, k])": [1, k, 2 * k]}

# %% exercise share_out [markdown]
# ### Fix the bug: a worker gets no share
#
# `share_out` should return exactly one piece of `jobs` for each worker, in order. The lengths may
# differ by at most 1, longer pieces first, and a piece may be empty. On some days the last worker
# looks for its piece and gets an `IndexError`. Repair it.
#
# Hint: How many pieces does the code make of 6 jobs for 4 workers?
#
# Hint: Only one of the three ways to split promises the number of pieces.

# %% answer
def share_out(jobs, workers):
    """[n] -> `workers` pieces"""
    ### BEGIN SOLUTION
    return jobs.tensor_split(workers)
    ### END SOLUTION

# %% check
def expected(jobs, workers):
    waiting, pieces = jobs.tolist(), []
    for worker in range(workers):
        count = len(range(worker, len(jobs), workers))
        pieces.append(torch.tensor([waiting.pop(0) for _ in range(count)], dtype=jobs.dtype))
    return pieces

def inputs(draw):
    return draw.ints(draw.size("workers") + draw.size("more?")), draw.size("workers")

check(share_out, expected, [inputs, (torch.arange(6), 4)], view=True)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("n?"), draw.size("workers")

check(share_out, expected, inputs, view=True, hidden="few jobs for many workers")
### END HIDDEN TESTS

# %% twin
def share_out(jobs, workers):
    each, left = divmod(len(jobs), workers)
    return jobs.split([each + 1] * left + [each] * (workers - left))

# %% bug wrong-operation
def share_out(jobs, workers):
    return jobs.chunk(workers)

# %% wrong wrong-operation
def share_out(jobs, workers):
    return jobs.split(workers)

# %% exercise k_fold [markdown] points=2
# ### Cross-validation
#
# With little data, you cut it into `k` **folds** and let each take a turn as the validation set.
# The folds are runs of rows whose lengths differ by at most 1, longer ones first, and `k` is at
# least 2. Return `train`, all the rows outside fold number `fold` in their order, and `valid`, that
# fold. Folds count from 0.
#
# Hint: Which call makes the folds? What does it return?
#
# Hint: A tuple can be sliced, and two tuples can be added. Join the folds before `fold` and those
# after it.

# %% answer
def k_fold(data, k, fold):
    """[n, features] -> [n - held out, features], [held out, features]"""
    ### BEGIN SOLUTION
    folds = data.tensor_split(k)
    return torch.cat(folds[:fold] + folds[fold + 1 :]), folds[fold]
    ### END SOLUTION

# %% check
def expected(data, k, fold):
    def table(rows):
        return tabulate([len(rows), data.size(1)], lambda i, j: rows[i][j])

    fold_of_row = sorted(i % k for i in range(len(data)))
    train = [row for row, its_fold in zip(data, fold_of_row) if its_fold != fold]
    valid = [row for row, its_fold in zip(data, fold_of_row) if its_fold == fold]
    return table(train), table(valid)

def inputs(draw):
    k = draw.size("k>=2")
    return draw.ints(k + draw.size("more?"), 2), k, draw.integer(0, k - 1)

check(k_fold, expected, inputs)
### BEGIN HIDDEN TESTS
turns = [(torch.arange(n * 3.0).view(n, 3), 5, fold) for n in (11, 15) for fold in range(5)]
check(k_fold, expected, turns, hidden="every fold in turn")
### END HIDDEN TESTS

# %% twin
def k_fold(data, k, fold):
    held_out = torch.zeros(len(data), dtype=torch.bool)
    held_out.tensor_split(k)[fold].fill_(True)
    return data[~held_out], data[held_out]

# %% wrong wrong-operation
def k_fold(data, k, fold):
    folds = data.chunk(k)
    return torch.cat(folds[:fold] + folds[fold + 1 :]), folds[fold]

# %% wrong wrong-operation
def k_fold(data, k, fold):
    folds = data.tensor_split(k)
    return torch.stack([part for i, part in enumerate(folds) if i != fold]), folds[fold]

# %% wrong explained-error
def k_fold(data, k, fold):
    folds = data.tensor_split(k)
    return torch.cat(folds[:fold], folds[fold + 1 :]), folds[fold]

# %% [markdown]
# ## `unbind`: take a dimension apart
#
# The three splits undo `cat`: their pieces keep every dimension. `unbind` undoes `stack`. It gives
# one piece for each position along `dim`, and that dimension is **gone**.

# %%
show.move(lambda x: x.unbind(dim=1), x)

# %% [markdown]
# Use it to give names to columns. Take them apart, compute, and stack the results.

# %%
points = torch.tensor([[1, 10], [2, 20], [3, 30]])
xs, ys = points.unbind(dim=-1)
torch.stack([-ys, xs], dim=-1)  # a quarter turn

# %% exercise box_corners [markdown] points=2
# ### Bounding boxes
#
# A detector gives each box as four floats in the last dimension: `x, y, width, height`, where
# `x, y` is the centre. Convert them to `left, top, right, bottom`. The left edge is half the width
# before `x`, and the top edge half the height before `y`. Any number of dimensions may come first,
# or none.
#
# Hint: Which dimension holds the four numbers, whatever the shape is?
#
# Hint: Unbind it into four names, compute the four edges, and stack them where the four came from.

# %% answer
def box_corners(boxes):
    """[..., 4] -> [..., 4]"""
    ### BEGIN SOLUTION
    x, y, width, height = boxes.unbind(dim=-1)
    return torch.stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2], dim=-1)
    ### END SOLUTION

# %% check
def expected(boxes):
    def edge(*position):
        box, side = boxes[position[:-1]], position[-1]
        return box[side % 2] + (0.5 if side >= 2 else -0.5) * box[2 + side % 2]

    return tabulate(boxes.shape, edge)

def inputs(draw):
    return draw.floats("boxes? 4", low=1)

def batched(draw):
    return draw.floats("2 boxes 4", low=1)

check(box_corners, expected, [inputs, batched], loops=False)
### BEGIN HIDDEN TESTS
others = [(torch.tensor([5.0, 7, 2, 3]),), (torch.arange(32.0).double().view(2, 2, 2, 4),)]
check(box_corners, expected, others, hidden="a single box, and more dimensions")
### END HIDDEN TESTS

# %% twin
def box_corners(boxes):
    centre, size = boxes.chunk(2, dim=-1)
    return torch.cat([centre - 0.5 * size, centre + 0.5 * size], dim=-1)

# %% wrong wrong-dimension
def box_corners(boxes):
    x, y, width, height = boxes.unbind(dim=-1)
    return torch.stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2])

# %% wrong wrong-operation
def box_corners(boxes):
    x, y, width, height = boxes.unbind(dim=-1)
    return torch.cat([x - width / 2, y - height / 2, x + width / 2, y + height / 2], dim=-1)

# %% wrong wrong-dimension
def box_corners(boxes):
    x, y, width, height = boxes.unbind(dim=1)
    return torch.stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2], dim=1)

# %% [markdown]
# ## `pad`: add a margin
#
# `F.pad` adds a margin of zeros, or of another `value`, and returns a copy. (`F` is the usual name
# for `torch.nn.functional`.) It takes pairs of amounts, **before** and **after**, and the first
# pair is for the **last** dimension. For an image that reads `(left, right, top, bottom)`.
# Dimensions without a pair are left alone.

# %%
show.move(lambda y: F.pad(y, (0, 2), value=-1), y)
show.move(lambda y: F.pad(y, (1, 0, 0, 2)), y)

# %% exercise letterbox [markdown]
# ### Centre an image on a canvas
#
# Pad `image` with zeros to `height` by `width`, neither of which is smaller than the image. Keep
# the image in the middle. Where a margin cannot be shared equally, the odd pixel goes to the right,
# or to the bottom.
#
# Hint: How many columns are missing in all? How many of them go on the left?
#
# Hint: The left gets half, rounded down with `//`, and the right gets the rest. The pair for the
# width comes first.

# %% answer
def letterbox(image, height, width):
    """[channels, h, w] -> [channels, height, width]"""
    ### BEGIN SOLUTION
    _, h, w = image.shape
    left, top = (width - w) // 2, (height - h) // 2
    return F.pad(image, (left, width - w - left, top, height - h - top))
    ### END SOLUTION

# %% check
def expected(image, height, width):
    channels, h, w = image.shape

    def pixel(c, i, j):
        i, j = i - (height - h) // 2, j - (width - w) // 2
        return image[c, i, j] if 0 <= i < h and 0 <= j < w else 0

    return tabulate([channels, height, width], pixel)

def inputs(draw, channels=1, dtype=torch.int64):
    h, w, taller, wider = draw.shape("h w taller? wider?")
    return draw.ints(channels, h, w, low=1, dtype=dtype), h + taller, w + wider

check(letterbox, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(letterbox, expected, lambda draw: inputs(draw, 3, torch.uint8), hidden="uint8 colour images")
### END HIDDEN TESTS

# %% twin
def letterbox(image, height, width):
    channels, h, w = image.shape
    canvas = image.new_zeros(channels, height, width)
    top, left = (height - h) // 2, (width - w) // 2
    canvas[:, top : top + h, left : left + w] = image
    return canvas

# %% wrong wrong-dimension
def letterbox(image, height, width):
    _, h, w = image.shape
    left, top = (width - w) // 2, (height - h) // 2
    return F.pad(image, (top, height - h - top, left, width - w - left))

# %% wrong off-by-one
def letterbox(image, height, width):
    _, h, w = image.shape
    left, top = (width - w) // 2, (height - h) // 2
    return F.pad(image, (left, left, top, top))

# %% [markdown]
# Padding is also the answer to a common joining error. Sentences differ in length, and a
# tensor is rectangular, so they cannot be stacked as they are.

# %% raises
torch.stack([torch.tensor([4, 9, 7]), torch.tensor([5, 8])])

# %% exercise pad_batch [markdown] points=2
# ### A batch of sentences
#
# `sentences` is a list of one or more 1-D tensors of word ids. Make a batch with one row for each,
# as long as the longest. Fill up the shorter ones **at the front** with the id `pad`, so that all
# end together, and keep the dtype. A sentence may be empty. A loop over the sentences is fine.
#
# Hint: How much does each sentence lack?
#
# Hint: Find the longest length. Pad each sentence with `(what it lacks, 0)`, and join them once.

# %% answer
def pad_batch(sentences, pad):
    """list of [length] -> [sentences, longest]"""
    ### BEGIN SOLUTION
    longest = max(len(ids) for ids in sentences)
    return torch.stack([F.pad(ids, (longest - len(ids), 0), value=pad) for ids in sentences])
    ### END SOLUTION

# %% check
def expected(sentences, pad):
    longest = max(map(len, sentences))

    def word(i, t):
        return sentences[i][t - longest] if longest - t <= len(sentences[i]) else pad

    return tabulate([len(sentences), longest], word)

def inputs(draw):
    sentences = [draw.ints(draw.integer(1, 5), low=10) for _ in range(draw.size("count"))]
    return sentences, draw.integer(0, 3)

check(pad_batch, expected, inputs)

### BEGIN HIDDEN TESTS
def inputs(draw):
    lengths = draw.random.sample(range(8), draw.size("count>=2"))
    return [draw.ints(length, dtype=torch.int32) for length in lengths], -100

check(pad_batch, expected, inputs, hidden="another dtype, and sentences of very unequal lengths")
### END HIDDEN TESTS

# %% twin
def pad_batch(sentences, pad):
    longest = max(ids.numel() for ids in sentences)
    batch = sentences[0].new_full((len(sentences), longest), pad)
    for row, ids in zip(batch, sentences):
        row[longest - len(ids) :] = ids
    return batch

# %% wrong wrong-order
def pad_batch(sentences, pad):
    longest = max(len(ids) for ids in sentences)
    return torch.stack([F.pad(ids, (0, longest - len(ids)), value=pad) for ids in sentences])

# %% wrong ignored-argument
def pad_batch(sentences, pad):
    longest = max(len(ids) for ids in sentences)
    return torch.stack([F.pad(ids, (longest - len(ids), 0)) for ids in sentences])

# %% wrong wrong-operation
def pad_batch(sentences, pad):
    longest = max(len(ids) for ids in sentences)
    return torch.cat([F.pad(ids, (longest - len(ids), 0), value=pad) for ids in sentences])

# %% exercise update_cache [markdown] points=3
# ### Real work: a key-value cache
#
# A language model writes a word at a time, and each new word looks back at the keys and values of
# the earlier ones. So as not to compute those again, it keeps them in a **cache**. Write one update
# of that cache.
#
# 1. `fused` holds the new words. Its last dimension is three equal parts: queries, keys, values.
# 2. Cut each part into `heads` equal runs, and move the heads forward, as in chapter 03:
#    `[batch, new, heads * size]` becomes `[batch, heads, new, size]`.
# 3. `cache` is the pair `(keys, values)` of the earlier words, each `[batch, heads, past, size]`.
#    Put the new keys and values after them. On the first call, `cache` is `None`.
# 4. Keep only the last `window` words of the keys and the values, or all if there are fewer.
#    `window` is at least 1, and it is what stops this `cat` from costing more on every call.
#
# Return `queries, (keys, values)`: the queries of all the new words, and the new cache.
#
# Hint: Which must be split first, the three parts or the heads? And once the heads have moved,
# which dimension counts the words?
#
# Hint: Give each of the three parts `unflatten(-1, (heads, -1)).transpose(1, 2)`. The words are
# then in dimension 2.
#
# Hint: Use `cat` only if there is a cache, but cut in both cases. A slice `-window:` takes
# everything when there is too little.

# %% answer
def update_cache(cache, fused, heads, window):
    """fused: [batch, new, 3 * heads * size]
    -> [batch, heads, new, size], two of [batch, heads, min(past + new, window), size]
    """
    ### BEGIN SOLUTION
    parts = fused.chunk(3, dim=-1)
    queries, keys, values = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in parts)
    if cache is not None:
        old_keys, old_values = cache
        keys = torch.cat([old_keys, keys], dim=2)
        values = torch.cat([old_values, values], dim=2)
    return queries, (keys[:, :, -window:], values[:, :, -window:])
    ### END SOLUTION

# %% check
def expected(cache, fused, heads, window):
    batch, new, size = fused.size(0), fused.size(1), fused.size(2) // (3 * heads)
    kept = min(window, new + (0 if cache is None else cache[0].size(2)))

    def last_words(part, count):
        def element(b, h, t, k):
            t += new - count  # the new words count from 0, and the earlier ones are negative
            if t < 0:
                return cache[part - 1][b, h, t, k]
            return fused[b, t, (part * heads + h) * size + k]

        return tabulate([batch, heads, count, size], element)

    return last_words(0, new), (last_words(1, kept), last_words(2, kept))

def inputs(draw):
    heads, size = draw.shape("heads size")
    cache = tuple(draw.ints("2 heads past size", low=500, high=1000) for _ in range(2))
    return cache, draw.ints("2 new", 3 * heads * size, high=500), heads, draw.integer(2, 6)

first_call = (None, torch.arange(24).view(1, 2, 12), 2, 4)
check(update_cache, expected, [inputs, first_call], loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    cache = draw.floats("batch 3 past? 2"), draw.floats("batch 3 past 2")
    return cache, draw.floats("batch 1 18"), 3, draw.integer(1, 5)

long_prompts = [(None, torch.arange(60.0).view(1, 5, 12), heads, 3) for heads in (1, 2, 4)]
check(update_cache, expected, inputs, hidden="one new word at a time")
check(update_cache, expected, long_prompts, hidden="a first call with more words than the window")
### END HIDDEN TESTS

# %% twin
def update_cache(cache, fused, heads, window):
    batch, new, _ = fused.shape
    parts = fused.reshape(batch, new, 3, heads, -1).permute(2, 0, 3, 1, 4)
    both = torch.cat([torch.stack(cache), parts[1:]], dim=-2) if cache else parts[1:]
    return parts[0], both[..., -window:, :].unbind()

# %% wrong wrong-dimension
def update_cache(cache, fused, heads, window):
    q, k, v = (p.unflatten(-1, (heads, -1)).transpose(1, 2) for p in fused.chunk(3, dim=-1))
    if cache is not None:
        k, v = (torch.cat(pair, dim=1) for pair in zip(cache, (k, v)))
    return q, (k[:, :, -window:], v[:, :, -window:])

# %% wrong swapped-arguments
def update_cache(cache, fused, heads, window):
    q, k, v = (p.unflatten(-1, (heads, -1)).transpose(1, 2) for p in fused.chunk(3, dim=-1))
    if cache is not None:
        k, v = (torch.cat([new, old], dim=2) for new, old in zip((k, v), cache))
    return q, (k[:, :, -window:], v[:, :, -window:])

# %% wrong reshaped-not-permuted
def update_cache(cache, fused, heads, window):
    batch, new, _ = fused.shape
    q, k, v = (p.reshape(batch, heads, new, -1) for p in fused.chunk(3, dim=-1))
    if cache is not None:
        k, v = torch.cat([cache[0], k], dim=2), torch.cat([cache[1], v], dim=2)
    return q, (k[:, :, -window:], v[:, :, -window:])

# %% wrong
def update_cache(cache, fused, heads, window):
    q, k, v = (p.unflatten(-1, (heads, -1)).transpose(1, 2) for p in fused.chunk(3, dim=-1))
    if cache is None:
        return q, (k, v)
    k, v = torch.cat([cache[0], k], dim=2), torch.cat([cache[1], v], dim=2)
    return q, (k[:, :, -window:], v[:, :, -window:])

# %% [markdown]
# ## Summary
#
# | To | Write | Remember | View? |
# | :--- | :--- | :--- | :--- |
# | Make a dimension longer | `torch.cat(pieces, dim)` | All other sizes must agree | Copy |
# | Make a new dimension | `torch.stack(pieces, dim)` | All sizes must agree | Copy |
# | Get exactly `n` pieces | `t.tensor_split(n, dim)` | Longer pieces first | Views |
# | Cut at positions | `t.tensor_split([i, j], dim)` | One more piece than cuts | Views |
# | Get pieces of one length | `t.split(length, dim)` | The last may be shorter | Views |
# | Get pieces of given lengths | `t.split([a, b], dim)` | They must add up | Views |
# | Get at most `n` pieces | `t.chunk(n, dim)` | Safe when `n` divides the size | Views |
# | Take a dimension apart | `t.unbind(dim)` | The dimension goes | Views |
# | Add a margin | `F.pad(t, (left, right, top, bottom))` | The last dimension first | Copy |
#
# In a loop, append to a list, and join once at the end.
