# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [03_views, 04_joining, 05_broadcasting]
# ---

# %% [markdown]
# # Matrix products
#
# A neural network spends most of its time on one operation: multiply pairs of numbers, and add up
# the products. After this chapter you can write that for vectors, matrices and batches, and tell
# its shape and its cost before you run it. You will build a linear layer, a search by similarity, a
# least-squares fit, and the attention layer of a language model.

# %% setup
# %load_ext tensortutor
import math

import torch

from tensortutor import check, require, show, tabulate

# %% [markdown]
# ## The dot product
#
# `*` multiplies element by element, and stops there. The **dot product** goes on to add up the
# products, so two vectors of one length give one number. Write it `torch.dot(u, v)`, or `u @ v`.

# %%
u, v = torch.tensor([1, 2, 3]), torch.tensor([4, 0, 10])
print(u * v)
print(torch.dot(u, v))
show.matmul(u=u, v=v)

# %% exercise total_cost [markdown]
# ### The bill
#
# You buy `amounts[i]` kilos of item `i`, at `prices[i]` per kilo. Return what it all costs, as a
# 0-dim tensor.
#
# Hint: What do you do with each pair of numbers, and what with the results?
#
# Hint: Multiplying pairs and adding them up is one operator.

# %% answer
def total_cost(prices, amounts):
    """[items], [items] -> []"""
    ### BEGIN SOLUTION
    return prices @ amounts
    ### END SOLUTION

# %% check
def expected(prices, amounts):
    total = sum(price * amount for price, amount in zip(prices.tolist(), amounts.tolist()))
    return torch.tensor(total, dtype=prices.dtype)

def inputs(draw, dtype=torch.float32):
    return draw.floats("items?", low=1, dtype=dtype), draw.floats("items", low=0, dtype=dtype)

check(total_cost, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(total_cost, expected, lambda draw: inputs(draw, torch.float64), hidden="float64 prices")
### END HIDDEN TESTS

# %% twin
def total_cost(prices, amounts):
    return (prices * amounts).sum()

# %% wrong star-for-matmul
def total_cost(prices, amounts):
    return prices * amounts

# %% wrong wrong-type
def total_cost(prices, amounts):
    return torch.dot(prices, amounts).item()

# %% [markdown]
# ## A matrix and a vector
#
# A matrix product is a table of dot products. A matrix times a vector takes the dot product of
# **each row** with the vector. That is `torch.mv`, or again `@`.

# %%
m = torch.tensor([[1, 0, 2], [5, 1, 1]])
print(torch.mv(m, u))
show.matmul(m=m, u=u, at=(1,))

# %% [markdown]
# A vector on the left meets **each column** instead. Either way, the two sizes that stand next to
# the `@` must be equal, and are summed away.

# %%
show.matmul(counts=torch.tensor([10, 1]), m=m, at=(0,))

# %% exercise blend [markdown]
# ### Blend vectors
#
# Multiply row `i` of `vectors` by `weights[i]`, and add up the rows into one vector.
#
# Hint: Which size must be summed away: `count` or `features`?
#
# Hint: Order the operands so that both `count`s stand next to the `@`.

# %% answer
def blend(vectors, weights):
    """[count, features], [count] -> [features]"""
    ### BEGIN SOLUTION
    return weights @ vectors
    ### END SOLUTION

# %% check
def expected(vectors, weights):
    count, features = vectors.shape
    return tabulate([features], lambda f: sum(weights[i] * vectors[i, f] for i in range(count)))

def inputs(draw):
    return draw.floats("count features"), draw.floats("count", low=0, high=1)

check(blend, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.ints("count features?"), draw.ints("count", low=-5, high=5)

check(blend, expected, inputs, hidden="integers and negative weights")
### END HIDDEN TESTS

# %% twin
def blend(vectors, weights):
    return (vectors * weights[:, None]).sum(0)

# %% wrong transposed
def blend(vectors, weights):
    return torch.mv(vectors, weights)

# %% wrong star-for-matmul
def blend(vectors, weights):
    return weights * vectors

# %% [markdown]
# ## Two matrices
#
# Element `[i, j]` of `a @ b` is the dot product of **row `i`** of `a` with **column `j`** of `b`.
# So `[n, k] @ [k, m]` gives `[n, m]`: the inner size goes, and the outer sizes stay. By name, this
# is `torch.mm`.

# %%
a = torch.arange(6, dtype=torch.float64).view(2, 3)
b = torch.tensor([[1, 2], [1, 2], [1, 2]], dtype=torch.float64)
torch.mm(a, b)

# %%
show.matmul(a=a, b=b, at=(1, 1))

# %% [markdown]
# Square matrices hide two mistakes, because every version runs and has the right shape. `*` is not
# `@`, and **order matters**. Here `turn` is a quarter turn, and `stretch` scales the two axes.

# %%
turn, stretch = torch.tensor([[0, -1], [1, 0]]), torch.tensor([[2, 0], [0, 3]])
show(turn=turn, stretch=stretch)
show(
    {
        "turn @ stretch": turn @ stretch,
        "stretch @ turn": stretch @ turn,
        "turn * stretch": turn * stretch,
    }
)

# %% exercise two_legs [markdown]
# ### Fix the bug: too few connections
#
# `morning[i, j]` counts the morning flights from city `i` to city `j`, and `evening[i, j]` the
# evening ones. `two_legs` should count the ways to get from each city to each city by one morning
# flight and then one evening flight. The shape is right, but the counts are not. Repair it.
#
# Hint: You can change planes in any city `k`. How many ways lead from `i` to `j` through `k`?
#
# Hint: Add up `morning[i, k] * evening[k, j]` over all `k`. That is a row times a column.

# %% answer
def two_legs(morning, evening):
    """[cities, cities], [cities, cities] -> [cities, cities]"""
    ### BEGIN SOLUTION
    return morning @ evening
    ### END SOLUTION

# %% check
def expected(morning, evening):
    first, second, cities = morning.tolist(), evening.tolist(), range(len(morning))
    return tabulate(
        morning.shape, lambda i, j: sum(first[i][k] * second[k][j] for k in cities), morning.dtype
    )

def inputs(draw):
    return draw.ints("cities>=2 cities", high=5), draw.ints("cities cities", high=5)

check(two_legs, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("cities? cities", low=0), draw.floats("cities cities", low=0)

check(two_legs, expected, inputs, hidden="counts held as floats, and tiny networks")
### END HIDDEN TESTS

# %% twin
def two_legs(morning, evening):
    return (morning[:, :, None] * evening).sum(1)

# %% bug star-for-matmul
def two_legs(morning, evening):
    return morning * evening

# %% wrong swapped-arguments
def two_legs(morning, evening):
    return evening @ morning

# %% [markdown]
# ## When a product is refused
#
# A product raises if the two inner sizes differ.

# %% raises
a @ a

# %% [markdown]
# Ask which dimension you want summed away, and bring it next to the `@` with the transpose, `.T`.
# `a @ a.T` compares every row with every row, and `a.T @ a` every column with every column.

# %%
show.matmul(**{"a": a, "a.T": a.T}, at=(0, 1))

# %% [markdown]
# Do not silence the error with `reshape`. It makes the sizes fit, but does not turn rows into
# columns, so the numbers are wrong.

# %%
show(transposed=a @ a.T, reshaped=a @ a.reshape(3, 2))

# %% [markdown]
# The named functions are strict about dimensions. Unlike NumPy's, torch's `dot` takes only vectors.

# %% raises
torch.dot(a, b)

# %% exercise bought_together [markdown]
# ### Bought together
#
# `baskets[b, i]` is 1 if basket `b` holds item `i`, and 0 if not. For each pair of items, count the
# baskets that hold both. On the diagonal, that is the number of baskets that hold the item. Keep
# the dtype of `baskets`.
#
# Hint: What does the dot product of two columns of zeros and ones count?
#
# Hint: The dimension of the baskets must be summed away, so it goes next to the `@` on both sides.

# %% answer
def bought_together(baskets):
    """[baskets, items] -> [items, items]"""
    ### BEGIN SOLUTION
    return baskets.T @ baskets
    ### END SOLUTION

# %% check
def expected(baskets):
    def both(i, j):
        return len([basket for basket in baskets.tolist() if basket[i] and basket[j]])

    return tabulate([baskets.size(1)] * 2, both, baskets.dtype)

def inputs(draw):
    return draw.bools("baskets? items").long()

check(bought_together, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(bought_together, expected, lambda draw: inputs(draw).float(), hidden="baskets of floats")
### END HIDDEN TESTS

# %% twin
def bought_together(baskets):
    return (baskets[:, :, None] * baskets[:, None, :]).sum(0)

# %% wrong swapped-arguments
def bought_together(baskets):
    return baskets @ baskets.T

# %% wrong reshaped-not-permuted
def bought_together(baskets):
    count, items = baskets.shape
    return baskets.reshape(items, count) @ baskets

# %% [markdown]
# The other refusal is about dtypes. `*` promotes its operands to a common dtype, but **`@` never
# promotes**. You meet this when integer counts, or float64 data from NumPy, reach float32 weights.

# %% raises
a @ torch.ones(3, 2)

# %%
weights = torch.ones(3, 2)
a.to(weights.dtype) @ weights

# %% exercise document_vectors [markdown]
# ### Fix the bug: counts meet floats
#
# `counts[d, w]` is an integer: how often word `w` occurs in document `d`. Row `w` of `table` is
# that word's vector, in some floating dtype. `document_vectors` should add up the vectors of all
# the words in each document, and give the result the dtype of `table`. Repair it.
#
# Hint: One operand must be converted. Which one loses nothing by it?
#
# Hint: `.float()` always means float32. Ask `table` for its dtype.

# %% answer
def document_vectors(counts, table):
    """[documents, words], [words, features] -> [documents, features]"""
    ### BEGIN SOLUTION
    return counts.to(table.dtype) @ table
    ### END SOLUTION

# %% check
def expected(counts, table):
    times, vectors = counts.tolist(), table.tolist()

    def entry(d, f):
        return sum(n * vector[f] for n, vector in zip(times[d], vectors))

    return tabulate([len(counts), table.size(1)], entry, table.dtype)

def inputs(draw, dtype=torch.float32):
    return draw.ints("documents words", high=4), draw.floats("words features", dtype=dtype)

check(document_vectors, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(document_vectors, expected, lambda draw: inputs(draw, torch.float64), hidden="float64 tables")
### END HIDDEN TESTS

# %% twin
def document_vectors(counts, table):
    return torch.mm(counts.double(), table.double()).type_as(table)

# %% bug explained-error
def document_vectors(counts, table):
    return counts @ table

# %% wrong wrong-dtype
def document_vectors(counts, table):
    return counts @ table.long()

# %% wrong wrong-dtype
def document_vectors(counts, table):
    return counts.float() @ table.float()

# %% [markdown]
# ## The outer product
#
# `torch.outer` multiplies every element of one vector by every element of another, and sums
# nothing. It is the broadcast `u[:, None] * v` under a name, so it promotes dtypes as `*` does.

# %%
print(torch.outer(u, torch.tensor([1, 10])))
show.broadcast(column=u[:, None], row=torch.tensor([1, 10]), op="*")

# %% exercise position_waves [markdown]
# ### Waves for positions
#
# A transformer marks each position of a sentence with sine waves. Return the table whose element
# `[t, f]` is `sin(t * frequencies[f])`, for `t` from 0 to `length - 1`. It has the dtype of
# `frequencies`.
#
# Hint: Every position meets every frequency. Which of them runs down the rows?
#
# Hint: Make the positions with `arange`, take the outer product, and then call `.sin()`.

# %% answer
def position_waves(length, frequencies):
    """int, [waves] -> [length, waves]"""
    ### BEGIN SOLUTION
    return torch.outer(torch.arange(length), frequencies).sin()
    ### END SOLUTION

# %% check
def expected(length, frequencies):
    def wave(t, f):
        return math.sin(t * frequencies[f].item())

    return tabulate([length, len(frequencies)], wave, frequencies.dtype)

def inputs(draw):
    return draw.size("length>=2"), draw.floats("waves", low=0.1, high=2)

check(position_waves, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.size("length?"), draw.floats("waves", low=0, high=1, dtype=torch.float64)

check(position_waves, expected, inputs, hidden="float64 frequencies and very short sentences")
### END HIDDEN TESTS

# %% twin
def position_waves(length, frequencies):
    positions = torch.arange(length, dtype=frequencies.dtype)
    return torch.sin(positions[:, None] @ frequencies[None])

# %% wrong swapped-arguments
def position_waves(length, frequencies):
    return torch.outer(frequencies, torch.arange(length)).sin()

# %% wrong accidental-broadcast
def position_waves(length, frequencies):
    return (torch.arange(length) * frequencies).sin()

# %% [markdown]
# ## Batches
#
# `torch.bmm` takes two equally long stacks of matrices, and multiplies them pair by pair:
# `[batch, n, k]` and `[batch, k, m]` give `[batch, n, m]`.

# %%
left = torch.arange(12).view(2, 2, 3)
right = torch.tensor([[[1], [1], [1]], [[1], [0], [-1]]])
print(torch.bmm(left, right).shape)
show.matmul(left=left, right=right, at=(1, 0, 0))

# %% [markdown]
# `@` is short for `torch.matmul`, which covers `dot`, `mv`, `mm` and `bmm` with three rules.
#
# 1. The **last two** dimensions of each operand are the matrix.
# 2. Any dimensions before them are batch dimensions, and **broadcast**.
# 3. A 1-D operand is a vector: its one dimension is summed away, and nothing takes its place.
#
# So one matrix can serve a whole batch.

# %%
shared = torch.tensor([[1, 0], [1, 0], [1, 1]])
print(torch.matmul(left, shared).shape)
show.matmul(left=left, shared=shared, at=(1, 0, 0))

# %% [markdown]
# The inner sizes must still be equal, so `left @ left` fails.

# %% raises
left @ left

# %% [markdown]
# `.T` is only for 2-D tensors. To transpose each matrix of a batch, use `.mT`, which is short for
# `.transpose(-2, -1)`.

# %%
(left @ left.mT).shape

# %% exercise product_shapes [markdown]
# ### Predict the shapes
#
# `x` has shape `[b, n, k]`, `w` has shape `[k, m]`, and `v` has shape `[k]`. Write the shape of
# each result as a list, in terms of `b`, `n`, `k` and `m`. A 0-dim tensor has the shape `[]`.
#
# Hint: Write the two shapes side by side, and cross out the size that is summed away.
#
# Hint: A vector leaves nothing behind. In the last line, the batch shapes are `[b, 1]` and `[b]`:
# what do they broadcast to?

# %% answer
def product_shapes(b, n, k, m):
    ### BEGIN SOLUTION
    return {
        "v @ v": [],
        "x @ w": [b, n, m],
        "x @ v": [b, n],
        "x.mT @ x": [b, k, k],
        "x[:, None] @ x.mT": [b, b, n, n],
    }
    ### END SOLUTION

# %% check
def expected(b, n, k, m):
    x, w, v = torch.zeros(b, n, k), torch.zeros(k, m), torch.zeros(k)
    return {
        "v @ v": (v @ v).shape,
        "x @ w": (x @ w).shape,
        "x @ v": (x @ v).shape,
        "x.mT @ x": (x.mT @ x).shape,
        "x[:, None] @ x.mT": (x[:, None] @ x.mT).shape,
    }

check(product_shapes, expected, [(2, 3, 4, 5), (5, 4, 2, 3)], prediction=True)
### BEGIN HIDDEN TESTS
check(product_shapes, expected, [(9, 7, 8, 6), (1, 6, 1, 7)], prediction=True, hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def product_shapes(b, n, k, m):
    shapes = (), (b, n, m), (b, n), (b, k, k), (b, b, n, n)
    return dict(zip(["v @ v", "x @ w", "x @ v", "x.mT @ x", "x[:, None] @ x.mT"], shapes))

# %% wrong extra-dimension
def product_shapes(b, n, k, m):
    shapes = [], [b, n, m], [b, n, 1], [b, k, k], [b, b, n, n]
    return dict(zip(["v @ v", "x @ w", "x @ v", "x.mT @ x", "x[:, None] @ x.mT"], shapes))

# %% wrong extra-dimension
def product_shapes(b, n, k, m):
    shapes = [1], [b, n, m], [b, n], [b, k, k], [b, b, n, n]
    return dict(zip(["v @ v", "x @ w", "x @ v", "x.mT @ x", "x[:, None] @ x.mT"], shapes))

# %% wrong accidental-broadcast
def product_shapes(b, n, k, m):
    shapes = [], [b, n, m], [b, n], [b, k, k], [b, 1, n, n]
    return dict(zip(["v @ v", "x @ w", "x @ v", "x.mT @ x", "x[:, None] @ x.mT"], shapes))

# %% [markdown]
# A **linear layer** is such a shared matrix, plus a vector called the bias. It stores one row of
# weights for each output, and works on the last dimension of its input, whatever comes before.

# %%
layer = torch.nn.Linear(3, 5)
print("weight:", layer.weight.shape)
print("bias:  ", layer.bias.shape)
print("output:", layer(torch.ones(8, 4, 3)).shape)

# %% exercise linear_layer [markdown]
# ### A linear layer
#
# Do what `torch.nn.Linear` does. Output `o` is the dot product of the last dimension of `x` with
# row `o` of `weight`, plus `bias[o]`. Any number of dimensions may come before the last, or none.
#
# Hint: Which size do `x` and `weight` share, and where must it stand?
#
# Hint: Keep `x` on the left, so that its leading dimensions stay in front, and transpose `weight`.
# The bias then broadcasts.

# %% answer
def linear_layer(x, weight, bias):
    """[..., inputs], [outputs, inputs], [outputs] -> [..., outputs]"""
    ### BEGIN SOLUTION
    return x @ weight.T + bias
    ### END SOLUTION

# %% check
def expected(x, weight, bias):
    def output(*position):
        *which, o = position
        return sum(a * b for a, b in zip(x[tuple(which)].tolist(), weight[o].tolist())) + bias[o]

    return tabulate([*x.shape[:-1], len(bias)], output)

def inputs(draw, leading="batch"):
    x = draw.floats(leading, "inputs", low=-3, high=3)
    return x, draw.floats("outputs inputs", low=-3, high=3), draw.floats("outputs")

check(linear_layer, expected, inputs, loops=False, without=["linear"])
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, ""), lambda draw: inputs(draw, "2 length")]
check(linear_layer, expected, others, without=["linear"], hidden="inputs that are not 2-D")
### END HIDDEN TESTS

# %% twin
def linear_layer(x, weight, bias):
    return (x[..., None, :] * weight).sum(-1) + bias

# %% wrong transposed
def linear_layer(x, weight, bias):
    return x @ weight + bias

# %% wrong ignored-argument
def linear_layer(x, weight, bias):
    return x @ weight.T

# %% wrong explained-error
def linear_layer(x, weight, bias):
    return torch.mm(x, weight.T) + bias

# %% [markdown]
# `@` cannot know that a 2-D tensor is meant as a **batch of vectors**. By rule 1 it is one matrix,
# shared by the batch. If the sizes happen to fit, you get every matrix times every column, and no
# error.

# %%
matrices, vectors = torch.ones(3, 2, 3), torch.ones(3, 3)
print("wanted: one vector for each matrix, [3, 2]")
print("got:", list((matrices @ vectors).shape))

# %% exercise move_each [markdown]
# ### Fix the bug: each point has its own matrix
#
# Row `i` of the result should be the matrix `matrices[i]` times the vector `points[i]`. This
# version raises for most batches, and returns the wrong shape for the rest. Repair it.
#
# Hint: What shape must `points` have for `@` to see a batch of matrices in it?
#
# Hint: Make each point a matrix of one column. Afterwards, remove that dimension and no other.

# %% answer
def move_each(matrices, points):
    """[batch, n, k], [batch, k] -> [batch, n]"""
    ### BEGIN SOLUTION
    return (matrices @ points[..., None])[..., 0]
    ### END SOLUTION

# %% check
def expected(matrices, points):
    def entry(b, i):
        return sum(m * p for m, p in zip(matrices[b, i].tolist(), points[b].tolist()))

    return tabulate(matrices.shape[:2], entry, points.dtype)

def inputs(draw):
    return draw.ints("batch>=2 n k", low=-5, high=6), draw.ints("batch k", low=-5, high=6)

check(move_each, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    return draw.floats("batch? n k", low=-3, high=3), draw.floats("batch k")

check(move_each, expected, inputs, hidden="floats, and batches of one or none")
### END HIDDEN TESTS

# %% twin
def move_each(matrices, points):
    return (matrices * points[:, None, :]).sum(2)

# %% bug accidental-broadcast
def move_each(matrices, points):
    return matrices @ points

# %% wrong missing-dimension
def move_each(matrices, points):
    return torch.bmm(matrices, points.unsqueeze(2)).squeeze()

# %% wrong extra-dimension
def move_each(matrices, points):
    return matrices @ points[..., None]

# %% [markdown]
# ## `einsum`
#
# `torch.einsum` lets you name the dimensions instead of moving them. Give each operand one letter
# per dimension, and after `->` list the letters of the result, in the order that you want.
#
# - Dimensions with **the same letter** are lined up, and their elements multiplied.
# - A letter that is **missing from the result** is summed away.
#
# So `"ik,kj->ij"` says: `result[i, j]` is the sum over `k` of `a[i, k] * b[k, j]`.

# %%
torch.einsum("ik,kj->ij", a, b)

# %% [markdown]
# The same two operands give three different products, depending on which letters you keep.

# %%
show(m=m)
show({rule: torch.einsum(rule, m, m) for rule in ["ik,ik->ik", "ik,ik->i", "ik,jk->ij"]})

# %% [markdown]
# The first sums nothing: it is `m * m`. The second takes the dot product of each row with its
# partner. The third gives the rows different letters, so every row meets every row: it is
# `m @ m.T`. The second is the diagonal of the third, for a fraction of the work.

# %% exercise match_scores [markdown]
# ### Score pairs through a matrix
#
# Pair `p` is the user `users[p]` and the film `films[p]`. Its score is the sum, over all `i` and
# `j`, of `users[p, i] * taste[i, j] * films[p, j]`. Return one score for each pair.
#
# Hint: `einsum` takes any number of operands. Which letter is not summed?
#
# Hint: Copy the letters from the formula, with a comma between operands. Only `p` follows the `->`.

# %% answer
def match_scores(users, taste, films):
    """[pairs, n], [n, m], [pairs, m] -> [pairs]"""
    ### BEGIN SOLUTION
    return torch.einsum("pi,ij,pj->p", users, taste, films)
    ### END SOLUTION

# %% check
def expected(users, taste, films):
    def score(p):
        user, film, table = users[p].tolist(), films[p].tolist(), taste.tolist()
        return sum(u * table[i][j] * f for i, u in enumerate(user) for j, f in enumerate(film))

    return tabulate([len(users)], score, users.dtype)

def inputs(draw, pairs="pairs>=2", dtype=torch.float32):
    shapes = f"{pairs} n", "n m", f"{pairs} m"
    return tuple(draw.floats(shape, low=-2, high=2, dtype=dtype) for shape in shapes)

check(match_scores, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "pairs?", torch.float64)]
check(match_scores, expected, others, hidden="float64, and one pair or none")
### END HIDDEN TESTS

# %% twin
def match_scores(users, taste, films):
    return ((users @ taste) * films).sum(1)

# %% wrong accidental-broadcast
def match_scores(users, taste, films):
    return users @ taste @ films.T

# %% wrong matmul-for-star
def match_scores(users, taste, films):
    return ((users @ taste) @ films).sum(1)

# %% exercise head_scores [markdown]
# ### Scores for every head
#
# Each position of a sentence holds one vector for each of several heads. Within each sentence and
# each head, take the dot product of every query with every key. Element `[b, h, i, j]` of the
# result belongs to sentence `b`, head `h`, query `i` and key `j`.
#
# Hint: Give the five sizes five letters. Which are lined up, and which one is summed away?
#
# Hint: The two operands share their letters for batch, head and size. Their positions need
# different letters, since every query meets every key.

# %% answer
def head_scores(queries, keys):
    """[batch, n, heads, size], [batch, m, heads, size] -> [batch, heads, n, m]"""
    ### BEGIN SOLUTION
    return torch.einsum("bnhs,bmhs->bhnm", queries, keys)
    ### END SOLUTION

# %% check
def expected(queries, keys):
    batch, n, heads, _ = queries.shape
    q, k = queries.tolist(), keys.tolist()

    def score(b, h, i, j):
        return sum(x * y for x, y in zip(q[b][i][h], k[b][j][h]))

    return tabulate([batch, heads, n, keys.size(1)], score, queries.dtype)

def inputs(draw):
    return draw.ints("batch n heads size", high=9), draw.ints("batch m heads size", high=9)

check(head_scores, expected, inputs, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    shapes = "batch n? heads size", "batch m heads size"
    return tuple(draw.floats(shape, dtype=torch.float64) for shape in shapes)

check(head_scores, expected, inputs, hidden="float64, and no queries at all")
### END HIDDEN TESTS

# %% twin
def head_scores(queries, keys):
    return queries.transpose(1, 2) @ keys.permute(0, 2, 3, 1)

# %% wrong transposed
def head_scores(queries, keys):
    return torch.einsum("bnhs,bmhs->bnmh", queries, keys)

# %% wrong wrong-dimension
def head_scores(queries, keys):
    return queries @ keys.mT

# %% [markdown]
# ## What a product costs
#
# `[n, k] @ [k, m]` fills `n * m` elements, each with a dot product of length `k`. That makes
# **`n * k * m` multiplications**: double all three sizes, and the work grows eightfold.
#
# In a chain, you may not swap the operands, but you may move the parentheses. `(p @ q) @ v` and
# `p @ (q @ v)` are equal, up to rounding. Their costs are not. With two square matrices and one
# column, the first builds a whole new matrix, and the second only ever builds columns.

# %%
import matplotlib.pyplot as plt

def cost(n, k, m):
    return n * k * m

sizes = [2**power for power in range(1, 13)]
matrices_first = [cost(n, n, n) + cost(n, n, 1) for n in sizes]
column_first = [cost(n, n, 1) + cost(n, n, 1) for n in sizes]
print(f"At n = {sizes[-1]}: {matrices_first[-1]:,} against {column_first[-1]:,}")

plt.figure(figsize=(5, 3), layout="constrained")
plt.loglog(sizes, matrices_first, "o-", label="(p @ q) @ v")
plt.loglog(sizes, column_first, "s-", label="p @ (q @ v)")
plt.xlabel("n, where p and q are n × n")
plt.ylabel("multiplications")
plt.legend()
plt.show()

# %% [markdown]
# Python reads `p @ q @ v` from the left, which at the largest size is about 2,000 times the work.
# Choose the order that keeps the results in between small, or let `torch.linalg.multi_dot` choose.

# %%
column = torch.tensor([[1], [1]])
show(
    from_left=turn @ stretch @ column,
    from_right=turn @ (stretch @ column),
    multi_dot=torch.linalg.multi_dot([turn, stretch, column]),
)

# %% exercise product_costs [markdown]
# ### Predict the cost
#
# `x` has shape `[n, d]`, `down` has shape `[d, r]`, and `up` has shape `[r, d]`. Write how many
# multiplications each line needs in all, as a formula in `n`, `d` and `r`.
#
# Hint: What is the shape of the result in the parentheses?
#
# Hint: Each `@` costs the product of its three sizes. Add the costs of the two.

# %% answer
def product_costs(n, d, r):
    ### BEGIN SOLUTION
    return {
        "x @ down": n * d * r,
        "(x @ down) @ up": 2 * n * d * r,
        "x @ (down @ up)": d * r * d + n * d * d,
    }
    ### END SOLUTION

# %% check
def expected(n, d, r):
    x, down, up = torch.ones(n, d), torch.ones(d, r), torch.ones(r, d)

    def count(left, right):
        # With nothing but ones, each multiplication adds 1 to the result.
        return int((torch.ones_like(left) @ torch.ones_like(right)).sum())

    return {
        "x @ down": count(x, down),
        "(x @ down) @ up": count(x, down) + count(x @ down, up),
        "x @ (down @ up)": count(down, up) + count(x, down @ up),
    }

check(product_costs, expected, [(3, 7, 2), (5, 11, 3)], prediction=True)
### BEGIN HIDDEN TESTS
check(product_costs, expected, [(1, 64, 4), (20, 3, 9)], prediction=True, hidden="other sizes")
### END HIDDEN TESTS

# %% twin
def product_costs(n, d, r):
    costs = r * d * n, n * d * r + n * r * d, d**2 * (n + r)
    return dict(zip(["x @ down", "(x @ down) @ up", "x @ (down @ up)"], costs))

# %% wrong
def product_costs(n, d, r):
    costs = n * d * r, 2 * n * d * r, 2 * n * d * r
    return dict(zip(["x @ down", "(x @ down) @ up", "x @ (down @ up)"], costs))

# %% wrong
def product_costs(n, d, r):
    costs = n * d * r, n * r * d, n * d * d
    return dict(zip(["x @ down", "(x @ down) @ up", "x @ (down @ up)"], costs))

# %% exercise adapted [markdown]
# ### A cheap adapter
#
# A large model is often tuned by leaving its matrix `weight` as it is, and learning a correction
# `down @ up` whose inner size `r` is tiny. Return `x @ (weight + down @ up)`, but never build a new
# tensor as large as `weight`. `x` has only a few rows.
#
# Hint: As with numbers, `x @ (p + q)` equals `x @ p + x @ q`.
#
# Hint: In the second term, let `x` meet `down` first. That result is only `[n, r]`.

# %% answer
def adapted(x, weight, down, up):
    """[n, d], [d, m], [d, r], [r, m] -> [n, m]"""
    ### BEGIN SOLUTION
    return x @ weight + (x @ down) @ up
    ### END SOLUTION

# %% check
def expected(x, weight, down, up):
    x, w, down, up = x.tolist(), weight.tolist(), down.tolist(), up.tolist()

    def tuned(k, j):
        return w[k][j] + sum(value * row[j] for value, row in zip(down[k], up))

    def entry(i, j):
        return sum(value * tuned(k, j) for k, value in enumerate(x[i]))

    return tabulate([len(x), weight.size(1)], entry, weight.dtype)

def inputs(draw, dtype=torch.float32):
    shapes = "n d", "d m", "d r", "r m"
    return tuple(draw.floats(shape, low=-2, high=2, dtype=dtype) for shape in shapes)

def stays_small(adapted):
    large = torch.ones(40, 50)

    class Watch(torch.overrides.TorchFunctionMode):  # sees the result of each torch call
        def __torch_function__(self, function, types, args=(), kwargs=None):
            made = function(*args, **(kwargs or {}))
            if torch.is_tensor(made) and made.data_ptr() != large.data_ptr():
                problem = f"One step builds a tensor as large as `weight`: {[*made.shape]}."
                require(made.numel() < large.numel(), problem)
            return made

    with Watch():
        adapted(torch.ones(3, 40), large, torch.ones(40, 2), torch.ones(2, 50))

check(adapted, expected, inputs, loops=False)
check(adapted, inputs=[()], probe=stays_small)
### BEGIN HIDDEN TESTS
check(adapted, expected, lambda draw: inputs(draw, torch.float64), hidden="float64 weights")
### END HIDDEN TESTS

# %% twin
def adapted(x, weight, down, up):
    return torch.addmm((weight.T @ x.T).T, torch.einsum("nd,dr->nr", x, down), up)

# %% wrong
def adapted(x, weight, down, up):
    return x @ weight + x @ (down @ up)

# %% wrong ignored-argument
def adapted(x, weight, down, up):
    return x @ down @ up

# %% [markdown]
# ## Similarity
#
# A dot product is large when two vectors point the same way, but also when one of them is merely
# long. That length is its **norm**, the square root of the sum of its squares, which
# `torch.linalg.vector_norm` computes. Divide each vector by its norm first, and only direction is
# left. That is the **cosine similarity**: 1 for the same direction, 0 at a right angle, -1 for
# opposites.

# %%
query = torch.tensor([3.0, 4.0])
stored = torch.tensor([[0.6, 0.8], [20.0, 0.0], [-6.0, -8.0]])
norms = torch.linalg.vector_norm(stored, dim=1, keepdim=True)
cosines = (stored / norms) @ (query / torch.linalg.vector_norm(query))
show(stored=stored, dot_products=(stored @ query).round(), cosines=cosines.round(decimals=2))

# %% [markdown]
# Row 0 points exactly where the query does. Row 1 has the largest dot product only because of its
# norm.

# %% exercise search [markdown] points=2
# ### Search by meaning
#
# Each row of `queries` and of `documents` is a vector that stands for a text. None is all zeros.
# For each query, find the `k` documents with the highest cosine similarity, best first. Return two
# tensors: the similarities, and the documents' row numbers.
#
# Hint: Once every row has norm 1, which single product holds all the similarities?
#
# Hint: Divide each matrix by the norms of its rows, with `keepdim=True`. Multiply so that the
# result is `[queries, documents]`. `topk` returns both things that you need.

# %% answer
def search(queries, documents, k):
    """[queries, features], [documents, features], int -> [queries, k], [queries, k]"""
    ### BEGIN SOLUTION
    queries = queries / torch.linalg.vector_norm(queries, dim=1, keepdim=True)
    documents = documents / torch.linalg.vector_norm(documents, dim=1, keepdim=True)
    return (queries @ documents.T).topk(k)
    ### END SOLUTION

# %% check
def expected(queries, documents, k):
    def cosine(u, v):
        return sum(a * b for a, b in zip(u, v)) / (math.hypot(*u) * math.hypot(*v))

    ranked = [
        sorted([(cosine(query, row), n) for n, row in enumerate(documents.tolist())], reverse=True)
        for query in queries.tolist()
    ]
    shape = len(queries), k
    return {
        "similarities": tabulate(shape, lambda q, place: ranked[q][place][0], queries.dtype),
        "rows": tabulate(shape, lambda q, place: ranked[q][place][1], torch.int64),
    }

def probe(search, queries, documents, k):
    result = search(queries, documents, k)
    is_pair = isinstance(result, tuple | list) and [*map(torch.is_tensor, result)] == [True, True]
    require(is_pair, "Return two tensors: the similarities and the row numbers.", "wrong-type")
    problem = "A cosine lies between -1 and 1. Divide both sets of vectors by their norms."
    too_large = result[0].is_floating_point() and (result[0].abs() > 1.001).any()
    require(not too_large, problem, "wrong-scale")
    return {"similarities": result[0], "rows": result[1]}

def inputs(draw):
    queries, documents = draw.floats("queries features>=3"), draw.floats("documents>=2 features")
    return queries, documents, draw.integer(1, len(documents))

check(search, expected, inputs, probe=probe, loops=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    queries = draw.floats("queries features>=4", dtype=torch.float64)
    documents = draw.floats("documents features", dtype=torch.float64)
    return queries * 100, documents / 100, len(documents)

check(search, expected, inputs, probe=probe, tolerance=(1e-5, 1e-5), hidden="float64, all ranked")
### END HIDDEN TESTS

# %% twin
def search(queries, documents, k):
    cosines = torch.cosine_similarity(queries[:, None], documents[None], dim=2)
    best, rows = cosines.sort(dim=1, descending=True)
    return best[:, :k], rows[:, :k]

# %% wrong missing-dimension
def search(queries, documents, k):
    queries = queries / torch.linalg.vector_norm(queries, dim=1, keepdim=True)
    documents = documents / torch.linalg.vector_norm(documents, dim=1)
    return (queries @ documents.T).topk(k)

# %% wrong wrong-dimension
def search(queries, documents, k):
    queries = queries / torch.linalg.vector_norm(queries, dim=1, keepdim=True)
    documents = documents / torch.linalg.vector_norm(documents, dim=1, keepdim=True)
    return (queries @ documents.T).topk(k, dim=0)

# %% wrong wrong-scale
def search(queries, documents, k):
    return (queries @ documents.T).topk(k)

# %% [markdown]
# ## Least squares
#
# `x @ w` makes one prediction for each row of `x`. **Least squares** runs this backwards: it finds
# the `w` whose predictions have the smallest sum of squared errors against `y`. That `w` solves
#
# $$(X^\top X)\,w = X^\top y$$
#
# Here $X^\top$ is `x.T`. `torch.linalg.solve(a, b)` finds the `w` for which `a @ w` is `b`. It is
# faster and more accurate than multiplying by an inverse. Below we fit a line: a column of ones
# gives it an intercept.

# %%
hours = torch.tensor([0.0, 1.0, 2.0, 3.0])
x = torch.stack([hours, torch.ones(4)], dim=1)
y = torch.tensor([1.0, 3.0, 4.0, 8.0])

w = torch.linalg.solve(x.T @ x, x.T @ y)
print("slope and intercept:", w.round(decimals=2))
show(x=x, y=y, predicted=(x @ w).round(decimals=2))

# %% [markdown]
# `torch.linalg.lstsq` does it in one call, and copes better with columns that are nearly alike.

# %%
torch.linalg.lstsq(x, y).solution.round(decimals=2)

# %% exercise ridge [markdown] points=2
# ### Ridge regression
#
# With few samples, least squares picks wild weights. Ridge regression holds them back by adding a
# positive number `penalty` to the diagonal. Return the `w` that solves
#
# $$(X^\top X + \text{penalty} \cdot I)\,w = X^\top y$$
#
# where $I$ is the identity matrix. Do not add a column of ones.
#
# Hint: What shape has $X^\top X$? Adding a bare number would change all of its elements.
#
# Hint: `torch.eye(features)` is $I$. Build the two sides, and hand them to `torch.linalg.solve`.

# %% answer
def ridge(x, y, penalty):
    """[samples, features], [samples], float -> [features]"""
    ### BEGIN SOLUTION
    identity = torch.eye(x.size(1), dtype=x.dtype)
    return torch.linalg.solve(x.T @ x + penalty * identity, x.T @ y)
    ### END SOLUTION

# %% check
def expected(x, y, penalty):
    n, columns = x.size(1), [*zip(*x.tolist()), y.tolist()]

    def entry(i, j):
        return sum(a * b for a, b in zip(columns[i], columns[j])) + (penalty if i == j else 0)

    def determinant(chosen):
        return tabulate([n, n], lambda i, j: entry(i, chosen[j]), torch.float64).det()

    def weight(f):  # Cramer's rule
        return determinant([n if j == f else j for j in range(n)]) / determinant(range(n))

    return tabulate([n], weight, x.dtype)

def inputs(draw, dtype=torch.float32):
    x = draw.floats("samples features", low=-2, high=2, dtype=dtype)
    return x, draw.floats("samples", dtype=dtype), draw.number(0.5, 3)

check(ridge, expected, inputs, loops=False, tolerance=(1e-3, 1e-3))
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, torch.float64)]
check(ridge, expected, others, tolerance=(1e-4, 1e-4), hidden="float64 data")
### END HIDDEN TESTS

# %% twin
def ridge(x, y, penalty):
    return torch.linalg.inv(x.T @ x + penalty * torch.eye(x.shape[1])) @ (y @ x)

# %% wrong accidental-broadcast
def ridge(x, y, penalty):
    return torch.linalg.solve(x.T @ x + penalty, x.T @ y)

# %% wrong star-for-matmul
def ridge(x, y, penalty):
    return torch.linalg.inv(x.T @ x + penalty * torch.eye(x.size(1))) * (x.T @ y)

# %% [markdown]
# ## Attention
#
# Attention lets each position of a sentence collect information from the others. Each position
# has three vectors: a **query** (what it looks for), a **key** (what it can be found by) and a
# **value** (what it hands over). The rest is two products, with a softmax between them.
#
# First, score every query against every key. More features make larger scores, so divide by the
# square root of their number, here 4.

# %%
queries = torch.tensor([[2.0, 0, 0, 0], [2, 2, 0, 0], [0, 4, 0, 0]])
keys = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 0], [2, 0, 1, 0]])
values = torch.tensor([[10.0, 0], [0, 10], [10, 10]])

scores = queries @ keys.T / math.sqrt(4)
show(queries=queries, keys=keys, scores=scores)

# %% [markdown]
# Row `i` of the scores belongs to position `i`. A model that predicts the next word must not look
# ahead, so in **causal** attention the later columns are hidden. `tril` keeps the lower triangle of
# a matrix, with its diagonal. A score of minus infinity comes out of the softmax as a weight of 0.

# %%
visible = torch.ones(3, 3, dtype=torch.bool).tril()
masked = scores.masked_fill(~visible, -math.inf)
attention = masked.softmax(dim=-1)
show(visible=visible, masked=masked, attention=attention.round(decimals=2))

# %% [markdown]
# Each row of weights adds up to 1, before rounding. The second product blends the values with them.
# Position 0 sees only itself, and position 1 takes half of each of the first two values.

# %%
show.matmul(attention=attention.round(decimals=2), values=values, at=(1, 0))

# %% question why_mask_first [markdown]
# ### Why minus infinity?
#
# Here are two shortcuts: set the hidden scores to 0 before the softmax, or leave the scores alone
# and set the hidden weights to 0 after it. Say, in a sentence or two for each, why later positions
# would still affect the result.

# %% answer [markdown]
# A score of 0 becomes `exp(0) = 1` in the softmax, so a hidden position still gets a weight above
# 0, and its value is blended in. Zeroing afterwards keeps the later values out, but their scores
# were already part of the softmax's denominator: the remaining weights add up to less than 1, by an
# amount that depends on the later keys. Only `exp(-inf) = 0` removes a position from both.

# %% exercise self_attention [markdown] points=3
# ### Real work: causal self-attention
#
# Write the attention layer of a language model. It runs several **heads** side by side, each on
# its own `size = features // heads` features. `heads` always divides `features`.
#
# 1. Compute `x @ w_qkv`. Along the last dimension, its first third holds the queries, the second
#    the keys, and the third the values.
# 2. Split each of these into heads: head 0 takes the first `size` features, head 1 the next `size`,
#    and so on.
# 3. In each sentence and each head, do causal attention as above, dividing the scores by the
#    square root of `size`.
# 4. Put the heads' results side by side again, in order, and multiply by `w_out` on the right.
#
# Hint: Which shape lets `@` treat both the sentences and the heads as batch dimensions?
#
# Hint: Aim for `[batch, heads, length, size]`. `chunk` gives the thirds, `unflatten` splits the
# features into `(heads, size)`, and `transpose` moves the heads in front of the positions.
#
# Hint: One `[length, length]` mask broadcasts over all heads. At the end, undo the `transpose`
# before you `flatten`: a reshape alone would mix up positions and heads.

# %% answer
def self_attention(x, w_qkv, w_out, heads):
    """[batch, length, features], [features, 3 * features], [features, features] -> like x"""
    ### BEGIN SOLUTION
    _, length, features = x.shape
    size = features // heads
    queries, keys, values = (
        third.unflatten(2, (heads, size)).transpose(1, 2) for third in (x @ w_qkv).chunk(3, dim=2)
    )
    scores = queries @ keys.mT / math.sqrt(size)
    visible = torch.ones(length, length, dtype=torch.bool).tril()
    attention = scores.masked_fill(~visible, -math.inf).softmax(dim=3)
    return (attention @ values).transpose(1, 2).flatten(2) @ w_out
    ### END SOLUTION

# %% check
def expected(x, w_qkv, w_out, heads):
    features = x.size(2)
    size = features // heads

    def dot(u, v):
        return sum(a * b for a, b in zip(u, v))

    def attend(so_far, start):
        """One head's result for the last of the positions so far."""
        q, k, v = (
            [row[third * features + start :][:size] for row in so_far] for third in (0, 1, 2)
        )
        shares = [math.exp(dot(q[-1], key) / size**0.5) for key in k]
        return [dot(shares, column) / sum(shares) for column in zip(*v)]

    result, into, out_of = [], w_qkv.T.tolist(), w_out.T.tolist()
    for sentence in x.tolist():
        so_far = []
        for word in sentence:
            so_far.append([dot(word, column) for column in into])
            joined = [value for h in range(heads) for value in attend(so_far, h * size)]
            result.append([dot(joined, column) for column in out_of])
    return torch.tensor(result, dtype=x.dtype).view(x.shape)

def inputs(draw, batch=2, dtype=torch.float32):
    length, heads, size = draw.shape("length heads size")
    features = heads * size
    shapes = (batch, length, features), (features, 3 * features), (features, features)
    return *(draw.floats(*shape, low=-1, high=1, dtype=dtype) for shape in shapes), heads

check(self_attention, expected, inputs, loops=False, without=["scaled_dot_product_attention"])
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, draw.choice([1, 3]), torch.float64)]
check(self_attention, expected, others, tolerance=(1e-5, 1e-5), hidden="float64 and other batches")
### END HIDDEN TESTS

# %% twin
def self_attention(x, w_qkv, w_out, heads):
    batch, length, features = x.shape
    q, k, v = (x @ w_qkv).view(batch, length, 3, heads, -1).unbind(2)
    scores = torch.einsum("bihs,bjhs->bhij", q, k) / torch.tensor(features / heads).sqrt()
    later = torch.arange(length) > torch.arange(length)[:, None]
    attention = torch.where(later, -1e9, scores).softmax(-1)
    return torch.einsum("bhij,bjhs->bihs", attention, v).reshape(x.shape) @ w_out

# %% wrong wrong-dimension
def self_attention(x, w_qkv, w_out, heads):
    q, k, v = (t.unflatten(2, (heads, -1)).transpose(1, 2) for t in (x @ w_qkv).chunk(3, dim=2))
    scores = q @ k.mT / math.sqrt(q.size(3))
    visible = torch.ones(x.size(1), x.size(1), dtype=torch.bool).tril()
    attention = scores.masked_fill(~visible, -math.inf).softmax(dim=2)
    return (attention @ v).transpose(1, 2).flatten(2) @ w_out

# %% wrong inverted-mask
def self_attention(x, w_qkv, w_out, heads):
    q, k, v = (t.unflatten(2, (heads, -1)).transpose(1, 2) for t in (x @ w_qkv).chunk(3, dim=2))
    scores = q @ k.mT / math.sqrt(q.size(3))
    visible = torch.ones(x.size(1), x.size(1), dtype=torch.bool).tril()
    attention = scores.masked_fill(visible, -math.inf).softmax(dim=-1)
    return (attention @ v).transpose(1, 2).flatten(2) @ w_out

# %% wrong reshaped-not-permuted
def self_attention(x, w_qkv, w_out, heads):
    q, k, v = (t.unflatten(2, (heads, -1)).transpose(1, 2) for t in (x @ w_qkv).chunk(3, dim=2))
    scores = q @ k.mT / math.sqrt(q.size(3))
    visible = torch.ones(x.size(1), x.size(1), dtype=torch.bool).tril()
    attention = scores.masked_fill(~visible, -math.inf).softmax(dim=-1)
    return (attention @ v).reshape(x.shape) @ w_out

# %% [markdown]
# ## Summary
#
# | You write | Shapes | What it does |
# | :--- | :--- | :--- |
# | `a * b` | Broadcast | Multiplies element by element, and sums nothing |
# | `torch.outer(u, v)` | `[n]`, `[m]` → `[n, m]` | Every element times every element |
# | `torch.dot(u, v)` | `[k]`, `[k]` → `[]` | Multiplies pairs, and adds them up |
# | `torch.mv(a, v)` | `[n, k]`, `[k]` → `[n]` | Each row with the vector |
# | `torch.mm(a, b)` | `[n, k]`, `[k, m]` → `[n, m]` | Each row with each column |
# | `torch.bmm(a, b)` | `[b, n, k]`, `[b, k, m]` → `[b, n, m]` | One product for each pair |
# | `a @ b`, `torch.matmul` | `[..., n, k]`, `[..., k, m]` → `[..., n, m]` | `dot` to `bmm` in one |
# | `a.T`, `a.mT` | `[n, k]` → `[k, n]` | Transposes one matrix, or each of a batch |
# | `torch.einsum("ik,jk->ij", a, b)` | As the letters say | Sums the letters left out |
# | `torch.linalg.solve(a, y)` | `[n, n]`, `[n]` → `[n]` | Finds the `w` in `a @ w = y` |
# | `torch.linalg.lstsq(x, y).solution` | `[n, k]`, `[n]` → `[k]` | The `w` that comes closest |
#
# For `@`, the inner sizes and the dtypes must match. It costs `n * k * m` multiplications, so place
# parentheses to keep the results in between small. Test with sizes that all differ: square matrices
# hide mistakes.
