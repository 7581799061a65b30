# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [05_broadcasting, 06_matmul]
# ---

# %% [markdown]
# # Autograd
#
# To train a model, you need to know how its error would change if each weight changed a little.
# PyTorch works that out for you. After this chapter you can get the gradient of any computation,
# read the graph that it comes from, tell why a gradient is missing or wrong, and train a model:
# first by hand, then with `torch.nn` and an optimizer.

# %% setup
# %load_ext tensortutor
import torch
from torch import nn

from tensortutor import check, require, show, tabulate

def by_nudging(f, x):
    """The gradient of `f` at `x`, the slow way: nudge each element, and see how `f` moves."""

    def slope(*position):
        nudge = torch.zeros(x.shape, dtype=torch.float64)
        nudge[position] = 1e-5
        return (f(x.double() + nudge) - f(x.double() - nudge)).item() / 2e-5

    return tabulate(x.shape, slope, x.dtype)

# %% [markdown]
# ## A first gradient
#
# A **derivative** is a slope: how fast a result changes as one input grows. The **gradient** holds
# that slope for every element of the input, so it has the input's shape. Getting it takes three
# steps: mark the input with `requires_grad`, compute one number from it, and call `backward` on
# that number. The gradient is then in the input's `.grad`.

# %%
w = torch.tensor([3.0, -1.0], requires_grad=True)
loss = (w**2).sum()
loss.backward()
w.grad

# %% [markdown]
# The derivative of $w^2$ is $2w$. Raise `w[0]` a little, and the loss rises 6 times as much. Raise
# `w[1]`, and it falls. `by_nudging`, from the first cell, tries exactly that, and the checks in
# this chapter use it. It needs two runs for each element; `backward` needs one pass for them all.

# %%
by_nudging(lambda w: (w**2).sum(), w)

# %% [markdown]
# An integer cannot change by a little, so integer tensors cannot have gradients.

# %% raises
torch.tensor([3, -1], requires_grad=True)

# %% exercise slope_at [markdown]
# ### The slope of any function
#
# `f` turns a 0-dim tensor into a 0-dim tensor. Return its derivative at `x`, as a Python float.
# `x` is a Python number, and may be an int.
#
# Hint: What must `x` become before `f` can be tracked on it?
#
# Hint: Make a floating tensor that requires grad. Call `backward` on the result of `f`, and then
# read the `.grad` of your tensor. `backward` itself returns nothing.

# %% answer
def slope_at(f, x):
    """function, number -> float"""
    ### BEGIN SOLUTION
    point = torch.tensor(float(x), requires_grad=True)
    f(point).backward()
    return point.grad.item()
    ### END SOLUTION

# %% check
def expected(f, x):
    return by_nudging(f, torch.tensor(float(x))).item()

def cubic(t):
    return t**3 - 2 * t

def probe(slope_at, f, x):
    slope = slope_at(f, x)
    problem = "The result is None. `backward` returns nothing: it fills a `.grad`. Return that."
    require(slope is not None, problem, "none-returned")
    return slope

cases = [(cubic, 1.5), (cubic, -2.0), (torch.sin, 0.5), (torch.exp, 1.0)]
check(slope_at, expected, cases, probe=probe)
### BEGIN HIDDEN TESTS
check(slope_at, expected, [(cubic, 3), (torch.cos, 0), (torch.log, 4)], hidden="whole numbers")
### END HIDDEN TESTS

# %% twin
def slope_at(f, x):
    point = torch.tensor(x, dtype=torch.float64).requires_grad_()
    return float(torch.autograd.grad(f(point), point)[0])

# %% wrong none-returned
def slope_at(f, x):
    return f(torch.tensor(float(x), requires_grad=True)).backward()

# %% wrong wrong-type
def slope_at(f, x):
    point = torch.tensor(float(x), requires_grad=True)
    f(point).backward()
    return point.grad

# %% wrong explained-error
def slope_at(f, x):
    point = torch.tensor(x, requires_grad=True)
    f(point).backward()
    return point.grad.item()

# %% [markdown]
# ## The graph and `grad_fn`
#
# While you compute, PyTorch takes notes. Each result that depends on a marked tensor requires grad
# too, and gets a **`grad_fn`**: a record of the operation that made it, and of that operation's
# inputs. It is not a gradient. It is the function that will pass a gradient back through this one
# step.

# %%
x = torch.ones(2, 2, requires_grad=True)
y = (x + 2) * (x + 5) + 3
print(y)
print("x.grad:", x.grad)

# %% [markdown]
# The last step was an addition, hence `AddBackward0`. Each `grad_fn` points to those before it, and
# together they form the **graph**. Here it is again, with a name for each step, and a mean at the
# end. A step also saves the values that it will need: the slope of `a * b` in `a` is `b`, so the
# product saves both.

# %%
a, b = x + 2, x + 5
product = a * b
y = product + 3
print(y.grad_fn.name(), "comes after", y.grad_fn.next_functions[0][0].name())

mean = y.mean()
show.graph(mean=mean, y=y, product=product, a=a, b=b, x=x)

# %% [markdown]
# So far no gradient exists. `backward` starts at the bottom with a 1, and walks up. Two rules do
# all the work: **each step multiplies what arrives by its own slope** (the chain rule), and **where
# paths meet, their gradients add**. Read the column "backward sends" from the bottom.

# %%
show.graph(mean=mean, y=y, product=product, a=a, b=b, x=x, backward=True)

# %% [markdown]
# The mean of four elements sends 1/4 to each. Adding 3 has slope 1, and changes nothing. The
# product sends `b`/4 = 1.5 to `a`, and `a`/4 = 0.75 to `b`. Both paths end at `x`: 2.25. By hand,
#
# $$\frac{\partial\,\text{mean}}{\partial x} = \frac{(x + 5) + (x + 2)}{4} = \frac{9}{4}
# \quad\text{at } x = 1.$$

# %%
y.mean().backward()
x.grad

# %% exercise hand_gradients [markdown]
# ### Predict the gradients
#
# Each line starts afresh from two 0-dim tensors that hold `a` and `b`, and calls `backward` on the
# expression. Write what `a.grad` then holds, in terms of the numbers `a` and `b`. For `3 * a + b`
# you would write `3`.
#
# Hint: Treat `b` as a constant. By how many paths does `a` reach the result?
#
# Hint: A sum passes a gradient on as it is, a product multiplies it by the other factor, and a
# square multiplies it by twice what was squared. Add up the paths.

# %% answer
def hand_gradients(a, b):
    ### BEGIN SOLUTION
    return {
        "a * b": b,
        "a * b + a": b + 1,
        "(b - a) ** 2": -2 * (b - a),
        "(a + b) * a": 2 * a + b,
    }
    ### END SOLUTION

# %% check
def expected(a, b):
    results = {}
    for line in ["a * b", "a * b + a", "(b - a) ** 2", "(a + b) * a"]:
        leaf = torch.tensor(a, requires_grad=True)
        eval(line, {"a": leaf, "b": torch.tensor(b)}).backward()
        results[line] = leaf.grad.item()
    return results

check(hand_gradients, expected, [(3.0, 5.0), (2.0, 7.0)], prediction=True)
### BEGIN HIDDEN TESTS
check(hand_gradients, expected, [(-1.5, 0.0), (4.0, -2.5)], prediction=True, hidden="other values")
### END HIDDEN TESTS

# %% twin
def hand_gradients(a, b):
    slopes = b, 1 + b, 2 * (a - b), (a + b) + a
    return dict(zip(["a * b", "a * b + a", "(b - a) ** 2", "(a + b) * a"], slopes))

# %% wrong wrong-sign
def hand_gradients(a, b):
    slopes = b, b + 1, 2 * (b - a), 2 * a + b
    return dict(zip(["a * b", "a * b + a", "(b - a) ** 2", "(a + b) * a"], slopes))

# %% wrong
def hand_gradients(a, b):
    slopes = b, b + 1, 2 * (a - b), a + b
    return dict(zip(["a * b", "a * b + a", "(b - a) ** 2", "(a + b) * a"], slopes))

# %% [markdown]
# ## Leaves
#
# A tensor with no `grad_fn` is a **leaf**: the graph starts there. **Only leaves that require grad
# keep a `.grad`.** The other tensors pass their gradient on and forget it, to save memory.
#
# That sets a trap. Below, the marked tensor is the one that `torch.ones` made. `w` is a result
# computed from it, so the gradient goes to a leaf that has no name. `w.grad` stays `None`, and
# reading it gives only a warning.

# %%
w = torch.ones(2, requires_grad=True) * 0.5
loss = (w**2).sum()
loss.backward()
print("w.is_leaf:", w.is_leaf)
show.graph(loss=loss, w=w)

# %% [markdown]
# A conversion with `.to`, a `.view`, or any other step does the same. So get the values ready
# first, and mark the tensor last. The method `requires_grad_()` does that in place.

# %%
w = (torch.ones(2) * 0.5).requires_grad_()
(w**2).sum().backward()
print("w.is_leaf:", w.is_leaf)
print("w.grad:", w.grad)

# %% exercise new_weights [markdown]
# ### Fix the bug: weights that never learn
#
# `new_weights` should return float32 weights that are ready to train: normal random numbers,
# divided by the square root of `cols`, in a leaf that requires grad. The values are right, but
# their `.grad` stays `None` after every `backward`. Repair it.
#
# Hint: Which tensor is the leaf here: the one before the division, or the one after?
#
# Hint: Divide first, and ask for gradients afterwards.

# %% answer
def new_weights(rows, cols):
    """int, int -> [rows, cols]"""
    ### BEGIN SOLUTION
    return (torch.randn(rows, cols) / cols**0.5).requires_grad_()
    ### END SOLUTION

# %% check
def probe(new_weights, rows, cols):
    w = new_weights(rows, cols)
    require(torch.is_tensor(w), "The result should be a tensor.", "wrong-type")
    require(w.shape == (rows, cols), f"The shape should be {[rows, cols]}, but is {[*w.shape]}.")
    require(w.dtype == torch.float32, f"The dtype should be float32: {w.dtype}.", "wrong-dtype")
    require(w.requires_grad, "The weights do not require grad.", "gradient-cut")
    require(w.is_leaf, "The weights have a `grad_fn`, so they are not a leaf.", "graph-kept")
    spread, wanted = w.std().item(), cols**-0.5
    problem = f"The standard deviation should be near {wanted:.3f}, but is {spread:.3f}."
    require(abs(spread / wanted - 1) < 0.1, problem, "wrong-scale")
    require(abs(w.mean().item()) < 0.1 * wanted, "The values should be centred on 0.")

check(new_weights, inputs=[(400, 25), (100, 100)], probe=probe)
### BEGIN HIDDEN TESTS
check(new_weights, inputs=[(1, 10000), (10000, 1)], probe=probe, hidden="one row or one column")
### END HIDDEN TESTS

# %% twin
def new_weights(rows, cols):
    return nn.Parameter(torch.empty(rows, cols).normal_(std=cols**-0.5))

# %% bug graph-kept
def new_weights(rows, cols):
    return torch.randn(rows, cols, requires_grad=True) / cols**0.5

# %% wrong gradient-cut
def new_weights(rows, cols):
    return (torch.randn(rows, cols, requires_grad=True) / cols**0.5).detach()

# %% wrong wrong-scale
def new_weights(rows, cols):
    return torch.randn(rows, cols, requires_grad=True)

# %% [markdown]
# When you do want the gradient of a tensor in the middle, call `retain_grad()` on it before
# `backward`.

# %%
w = torch.tensor([1.0, 2.0], requires_grad=True)
middle = 3 * w
middle.retain_grad()
loss = (middle**2).sum()
loss.backward()
show.graph(loss=loss, middle=middle, w=w)

# %% exercise inner_gradient [markdown]
# ### Look inside a model
#
# When a model will not learn, people look at the gradients between its layers. This model has two
# halves: `hidden = first(x)`, then `loss = second(hidden)`, which is one number. Run it, and run
# one backward pass that reaches the weights inside `first` as usual. Return the gradient of the
# loss with respect to `hidden`.
#
# Hint: Is `hidden` a leaf? What happens to its gradient by default?
#
# Hint: Give `hidden` a name, and ask it to keep its gradient before you call `backward`.

# %% answer
def inner_gradient(first, second, x):
    """function, function, tensor -> the shape of first(x)"""
    ### BEGIN SOLUTION
    hidden = first(x)
    hidden.retain_grad()
    second(hidden).backward()
    return hidden.grad
    ### END SOLUTION

# %% check
def expected(x, w):
    return by_nudging(lambda hidden: hidden.sin().sum(), x @ w)

def probe(inner_gradient, x, w):
    w.requires_grad_()
    result = inner_gradient(lambda x: x @ w, lambda hidden: hidden.sin().sum(), x)
    problem = "The result is None. So is the `.grad` of a non-leaf, unless you ask in time."
    require(result is not None, problem, "none-returned")
    require(w.grad is not None, "No gradient reached the weights of `first`.", "gradient-cut")
    return result

def inputs(draw, batch="", dtype=torch.float32):
    shapes = f"{batch} inputs", "inputs outputs"
    return tuple(draw.floats(shape, low=-1, high=1, dtype=dtype) for shape in shapes)

check(inner_gradient, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "batch", torch.float64)]
check(inner_gradient, expected, others, probe=probe, hidden="batches of float64")
### END HIDDEN TESTS

# %% twin
def inner_gradient(first, second, x):
    hidden, seen = first(x), []
    hidden.register_hook(seen.append)
    second(hidden).backward()
    return seen[0]

# %% wrong none-returned
def inner_gradient(first, second, x):
    hidden = first(x)
    second(hidden).backward()
    hidden.retain_grad()
    return hidden.grad

# %% wrong gradient-cut
def inner_gradient(first, second, x):
    hidden = first(x).detach().requires_grad_()
    second(hidden).backward()
    return hidden.grad

# %% [markdown]
# ## Gradients add up
#
# `backward` does not set `.grad`. It **adds** to it. The slope of `5 * w` is always 5, yet:

# %%
w = torch.tensor(2.0, requires_grad=True)
for _ in range(3):
    (5 * w).backward()
    print(w.grad)

# %% [markdown]
# Nothing warns you. To start afresh, clear the gradient first.

# %%
w.grad = None
(5 * w).backward()
w.grad

# %% [markdown]
# Each round above built a new graph. A graph is good for one pass, because `backward` frees the
# saved values as it goes. Compute the result again, or, if you really need two passes over one
# graph, give the first `retain_graph=True`.

# %% raises
loss = w * w
loss.backward()
loss.backward()

# %% exercise accumulate [markdown] points=2
# ### A batch too large for memory
#
# Adding up has a use: a large batch can go through in pieces. `pieces` is a list of pairs `(x, y)`
# with different numbers of samples, and the squared errors of a piece are `(x @ w - y).square()`.
# Leave in `w.grad` the gradient of their mean over **all the samples**. Run one backward pass for
# each piece, so that only one graph exists at a time. `w.grad` may be `None`, or hold an old
# gradient, which must not count.
#
# Hint: The gradients of the pieces add up. What must each piece's loss be, for the losses to add up
# to the overall mean?
#
# Hint: Clear `w.grad` once, and count all the samples. For each piece, divide the sum of its
# squared errors by that count, and call `backward`.

# %% answer
def accumulate(w, pieces):
    """w: [features], a leaf that requires grad. Each piece: [samples, features], [samples]"""
    ### BEGIN SOLUTION
    w.grad = None
    count = sum(len(y) for _, y in pieces)
    for x, y in pieces:
        ((x @ w - y).square().sum() / count).backward()
    ### END SOLUTION

# %% check
def expected(w, pieces):
    x, y = (torch.cat(parts).double() for parts in zip(*pieces))
    return {"w.grad": by_nudging(lambda w: ((x @ w - y) ** 2).mean(), w)}

def probe(accumulate, w, pieces):
    passes = []
    w.requires_grad_().register_hook(passes.append)
    accumulate(w, pieces)
    require(w.grad is not None, "`w.grad` is still None.", "gradient-cut")
    require(len(passes) == len(pieces), "Run exactly one backward pass for each piece.")
    clean, w.grad = w.grad, torch.full_like(w, 100)
    accumulate(w, pieces)
    problem = "What `w.grad` held before the call is still in it."
    require(torch.allclose(w.grad, clean, equal_nan=True), problem, "gradient-accumulated")
    return {"w.grad": w.grad}

def inputs(draw, sizes=(3, 1), dtype=torch.float32):
    def some(*shape):
        return draw.floats(*shape, low=-2, high=2, dtype=dtype)

    return some("features"), [(some(n, "features"), some(n)) for n in sizes]

check(accumulate, expected, inputs, probe=probe, unchanged=False)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, [4]), lambda draw: inputs(draw, [2, 5, 1], torch.float64)]
check(accumulate, expected, others, probe=probe, unchanged=False, hidden="other pieces, in float64")
### END HIDDEN TESTS

# %% twin
def accumulate(w, pieces):
    if w.grad is not None:
        w.grad.zero_()
    for x, y in pieces:
        nn.functional.mse_loss(x @ w, y, reduction="sum").backward()
    w.grad /= sum(len(x) for x, _ in pieces)

# %% wrong gradient-accumulated
def accumulate(w, pieces):
    count = sum(len(y) for _, y in pieces)
    for x, y in pieces:
        ((x @ w - y).square().sum() / count).backward()

# %% wrong wrong-scale
def accumulate(w, pieces):
    w.grad = None
    for x, y in pieces:
        (x @ w - y).square().sum().backward()

# %% wrong
def accumulate(w, pieces):
    w.grad = None
    for x, y in pieces:
        ((x @ w - y).square().mean() / len(pieces)).backward()

# %% [markdown]
# ## Not recording: `no_grad`
#
# The gradient points uphill, so to lower a loss, take a small step against it. But autograd does
# not let you overwrite a leaf that it is tracking.

# %% raises
w = torch.tensor([3.0, -1.0], requires_grad=True)
(w**2).sum().backward()
w -= 0.25 * w.grad

# %% [markdown]
# Writing `w = w - 0.25 * w.grad` runs, and is worse: the new `w` is not a leaf, so it gets no
# `.grad`. An update is not part of the model, and should not be recorded at all. Inside
# `torch.no_grad()`, nothing is. Use it also when you only want predictions: no graph means less
# memory.

# %%
with torch.no_grad():
    w -= 0.25 * w.grad
    prediction = 2 * w

print("w:", w)
print("prediction:", prediction)

# %% exercise sgd_step [markdown]
# ### One step downhill
#
# `parameters` is a list of leaves that require grad, just after `backward`. Subtract `rate` times
# its gradient from each one, in place, and clear its gradient for the next round. A parameter that
# the loss did not use has a `.grad` of `None`: leave it as it is.
#
# Hint: In a loop, `p = p - ...` only moves the name `p`. Which operator writes into the tensor?
#
# Hint: Put the loop under `torch.no_grad()`, and test `p.grad is not None`.

# %% answer
def sgd_step(parameters, rate):
    """Changes each parameter, and returns nothing."""
    ### BEGIN SOLUTION
    with torch.no_grad():
        for p in parameters:
            if p.grad is not None:
                p -= rate * p.grad
                p.grad = None
    ### END SOLUTION

# %% check
def expected(values, gradients, rate):
    changes = [0 * v if g is None else -rate * g for v, g in zip(values, gradients)]
    return {"change in each parameter": changes}

def probe(sgd_step, values, gradients, rate):
    parameters = [value.clone().requires_grad_() for value in values]
    for p, gradient in zip(parameters, gradients):
        p.grad = None if gradient is None else gradient.clone()
    sgd_step(list(parameters), rate)
    changes = [p.detach() - value for p, value in zip(parameters, values)]
    moved = any(change.any() for change in changes)
    require(moved, "No parameter changed. `p = ...` only moves the name.", "write-lost")
    for p in parameters:
        require(
            p.is_leaf and p.requires_grad, "Each parameter must stay a leaf that requires grad."
        )
        cleared = p.grad is None or not p.grad.any()
        require(cleared, "A gradient is left for the next round to add to.", "gradient-accumulated")
    return {"change in each parameter": changes}

def inputs(draw):
    values = [draw.floats("rows cols"), draw.floats("rows")]
    return values, [draw.floats(*value.shape, low=1) for value in values], draw.number(0.1, 0.9)

check(sgd_step, expected, inputs, probe=probe, unchanged=False)

### BEGIN HIDDEN TESTS
def inputs(draw):
    values = [draw.floats("n"), draw.floats(), draw.floats("n"), draw.floats("n 2 2")]
    gradients = [None, draw.floats(low=1), None, draw.floats("n 2 2")]
    return values, gradients, draw.number(0.1, 2)

check(sgd_step, expected, inputs, probe=probe, unchanged=False, hidden="unused parameters")
### END HIDDEN TESTS

# %% twin
def sgd_step(parameters, rate):
    for p in (p for p in parameters if p.grad is not None):
        p.detach().add_(p.grad, alpha=-rate)
        p.grad.zero_()

# %% wrong write-lost
def sgd_step(parameters, rate):
    with torch.no_grad():
        for p in parameters:
            if p.grad is not None:
                p = p - rate * p.grad
                p.grad = None

# %% wrong gradient-accumulated
def sgd_step(parameters, rate):
    with torch.no_grad():
        for p in parameters:
            if p.grad is not None:
                p -= rate * p.grad

# %% wrong wrong-sign
def sgd_step(parameters, rate):
    with torch.no_grad():
        for p in parameters:
            if p.grad is not None:
                p += rate * p.grad
                p.grad = None

# %% wrong explained-error
def sgd_step(parameters, rate):
    for p in parameters:
        if p.grad is not None:
            p -= rate * p.grad
            p.grad = None

# %% [markdown]
# ## Cutting the graph: `detach`
#
# `t.detach()` is a view of the same values, with no history. To autograd it is a constant. Here
# `w * w` would have the gradient 6, but only one of its two paths is left.

# %%
w = torch.tensor(3.0, requires_grad=True)
constant = w.detach()
show.graph(y=w * constant, w=w, constant=constant, backward=True)

# %% [markdown]
# NumPy needs it too: `w.numpy()` raises, and `w.detach().numpy()` works.
#
# `.item()` and `torch.tensor(...)` cut the graph too, since they copy bare numbers. Then `backward`
# complains that nothing requires grad, and it is tempting to add `requires_grad=True`. That only
# silences the error. It makes a new leaf, and the gradient stops there.

# %%
error = (w - 1) ** 2
loss = torch.tensor(error.item(), requires_grad=True)
loss.backward()
print("w.grad:", w.grad)
show.graph(loss=loss, error=error, w=w)

# %% exercise penalised_loss [markdown]
# ### Fix the bug: the loss never falls
#
# `penalised_loss` should return the mean squared error plus `strength` times the sum of the squared
# weights, as a 0-dim tensor. The value is right and `backward` runs, but no gradient reaches `w`.
# Repair it.
#
# Hint: Follow the way from `w` to the result. Where do tensors turn into bare numbers?
#
# Hint: Two 0-dim tensors can simply be added. Their sum requires grad whenever one of them does.

# %% answer
def penalised_loss(w, x, y, strength):
    """[features], [samples, features], [samples], float -> []"""
    ### BEGIN SOLUTION
    error = (x @ w - y).square().mean()
    penalty = strength * w.square().sum()
    return error + penalty
    ### END SOLUTION

# %% check
def expected(w, x, y, strength):
    terms = [(row.dot(w) - target) ** 2 / len(y) for row, target in zip(x, y)]
    return sum(terms + [strength * weight**2 for weight in w])

def inputs(draw, dtype=torch.float32):
    shapes = "features", "samples features", "samples"
    tensors = [draw.floats(shape, low=-2, high=2, dtype=dtype) for shape in shapes]
    return *tensors, draw.number(0.1, 0.9)

check(penalised_loss, expected, inputs, gradients=True)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, torch.float64)]
check(penalised_loss, expected, others, gradients=True, hidden="float64 weights")
### END HIDDEN TESTS

# %% twin
def penalised_loss(w, x, y, strength):
    return torch.stack([nn.functional.mse_loss(x @ w, y), strength * (w @ w)]).sum()

# %% bug gradient-cut
def penalised_loss(w, x, y, strength):
    error = (x @ w - y).square().mean()
    penalty = strength * w.square().sum()
    return torch.tensor([error.item(), penalty.item()], requires_grad=True).sum()

# %% wrong gradient-cut
def penalised_loss(w, x, y, strength):
    error = (x @ w - y).square().mean()
    penalty = strength * w.square().sum()
    return error + penalty.item()

# %% [markdown]
# Some operations stop a gradient by their nature. Comparisons and `argmax` give booleans and
# integers, which cannot require grad. `round` stays in the graph, but it is flat between its jumps,
# so its slope is 0.

# %%
x = torch.tensor([0.3, 1.8], requires_grad=True)
x.round().sum().backward()
x.grad

# %% exercise round_through [markdown]
# ### Round, and still learn
#
# To train a model whose weights will be stored as whole numbers, people round on the way forward,
# and pretend on the way back that they did not. Return the values of `x.round()`, in such a way
# that any gradient passes back to `x` unchanged.
#
# Hint: What is the slope of `x + c`, if `c` is a constant?
#
# Hint: Which `c` makes that sum equal to `x.round()`? Compute it, and make it a constant with
# `detach`.

# %% answer
def round_through(x):
    """any shape -> the same shape"""
    ### BEGIN SOLUTION
    return x + (x.round() - x).detach()
    ### END SOLUTION

# %% check
def expected(x, arriving):
    return {"values": tabulate(x.shape, lambda *i: round(x[i].item()), x.dtype), "x.grad": arriving}

def probe(round_through, x, arriving):
    result = round_through(x.requires_grad_())
    require(torch.is_tensor(result), "The result should be a tensor.", "wrong-type")
    require(result.requires_grad, "The result is cut off from the graph.", "gradient-cut")
    (result * arriving).sum().backward()
    require(x.grad is not None and x.grad.any(), "No gradient gets through.", "gradient-cut")
    return {"values": result, "x.grad": x.grad}

def inputs(draw, shape="n", dtype=torch.float32):
    return draw.floats(shape, dtype=dtype), draw.floats(shape, low=1, dtype=dtype)

check(round_through, expected, inputs, probe=probe, loops=False)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "rows cols", torch.float64), lambda draw: inputs(draw, "")]
check(round_through, expected, others, probe=probe, hidden="other shapes and float64")
### END HIDDEN TESTS

# %% twin
def round_through(x):
    return x.detach().round() + (x - x.detach())

# %% wrong gradient-cut
def round_through(x):
    return x + (x.round() - x)

# %% wrong gradient-cut
def round_through(x):
    return x.round().detach().requires_grad_()

# %% wrong swapped-arguments
def round_through(x):
    return x + (x - x.round()).detach()

# %% exercise is_tracked [markdown]
# ### Predict what is tracked
#
# `p` and `q` are float vectors. The booleans `p_marked` and `q_marked` say whether each requires
# grad. Write whether each result requires grad: `True`, `False`, or an expression such as
# `p_marked and q_marked`.
#
# Hint: Is there an unbroken path of floating tensors from a marked input to the result?
#
# Hint: One such path is enough. A copy made by `clone` is a step like any other; `detach`, `item`
# and a comparison each break the path.

# %% answer
def is_tracked(p_marked, q_marked):
    ### BEGIN SOLUTION
    return {
        "p * q": p_marked or q_marked,
        "p.clone()": p_marked,
        "p.detach() + q": q_marked,
        "(p > q).float()": False,
        "p / q.sum().item()": p_marked,
    }
    ### END SOLUTION

# %% check
def expected(p_marked, q_marked):
    p, q = torch.ones(2, requires_grad=p_marked), torch.ones(2, requires_grad=q_marked)
    lines = ["p * q", "p.clone()", "p.detach() + q", "(p > q).float()", "p / q.sum().item()"]
    return {line: eval(line, {"p": p, "q": q}).requires_grad for line in lines}

check(is_tracked, expected, [(True, False), (False, True), (False, False)], prediction=True)
### BEGIN HIDDEN TESTS
check(is_tracked, expected, [(True, True)], prediction=True, hidden="two marked tensors")
### END HIDDEN TESTS

# %% twin
def is_tracked(p_marked, q_marked):
    lines = ["p * q", "p.clone()", "p.detach() + q", "(p > q).float()", "p / q.sum().item()"]
    return dict(zip(lines, [any([p_marked, q_marked]), p_marked, q_marked, False, p_marked]))

# %% wrong
def is_tracked(p_marked, q_marked):
    lines = ["p * q", "p.clone()", "p.detach() + q", "(p > q).float()", "p / q.sum().item()"]
    return dict(zip(lines, [p_marked or q_marked, False, q_marked, False, p_marked]))

# %% wrong
def is_tracked(p_marked, q_marked):
    lines = ["p * q", "p.clone()", "p.detach() + q", "(p > q).float()", "p / q.sum().item()"]
    return dict(zip(lines, [p_marked and q_marked, p_marked, q_marked, False, p_marked]))

# %% [markdown]
# ## `backward(v)`
#
# A gradient is the slope of **one** number. A result with three elements has three gradients, and
# `.grad` has room for one.

# %% raises
x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
y = x**2
y.backward()

# %% [markdown]
# So say how much each element counts. **`y.backward(v)` gives the gradient of `(y * v).sum()`**,
# where `v` has the shape of `y`. To see why, look at what that sum sends to `y`: it is `v` itself.

# %%
v = torch.tensor([1.0, 10.0, 100.0])
show.graph(total=(y * v).sum(), y=y, x=x, v=v, backward=True)

# %% [markdown]
# `y.backward(v)` skips the last two steps, and starts at `y` with `v` in hand. So `v` is the
# gradient that arrives from whatever comes after `y`. For a single number it defaults to 1.

# %%
show.graph(y=y, x=x, backward=v)
y.backward(v)
x.grad

# %% [markdown]
# The table of all slopes, with a row for each output and a column for each input, is the
# **Jacobian**. `backward(v)` computes `v @ jacobian` without ever building it. A `v` of all ones
# adds up the rows, as `y.sum().backward()` does. A `v` with a single 1 picks one row.

# %%
show.matmul(v=v, jacobian=torch.tensor([[2.0, 0, 0], [0, 4, 0], [0, 0, 6]]), at=(1,))

# %% [markdown]
# When a function needs a gradient for a tensor that it was handed, it should not mark the caller's
# tensor. `detach().requires_grad_()` gives it a leaf of its own.

# %%
data = torch.tensor([1.0, 2.0, 3.0])
own = data.detach().requires_grad_()
(own**2).backward(torch.tensor([0.0, 1.0, 0.0]))
print("row 1 of the Jacobian:", own.grad)
print("data.requires_grad:", data.requires_grad)

# %% exercise jacobian [markdown] points=2
# ### The whole Jacobian
#
# `f` turns a vector into a vector, perhaps of another length. Return its Jacobian at `x`: element
# `[i, j]` is the slope of output `i` in input `j`. It has the dtype of `x`. Use one backward pass
# for each row. `x` does not require grad, and must stay that way.
#
# Hint: Which `v` picks row `i`? The rows of `torch.eye` are all the ones that you need.
#
# Hint: Between two passes, two things get in the way: the gradient of the last pass is still there,
# and the graph has been freed.
#
# Hint: Make a leaf of your own. For each `v`, set its `.grad` to `None`, call
# `backward(v, retain_graph=True)` on the output, and collect the `.grad`. Then `stack` the rows.

# %% answer
def jacobian(f, x):
    """function, [inputs] -> [outputs, inputs]"""
    ### BEGIN SOLUTION
    own = x.detach().requires_grad_()
    y = f(own)
    rows = []
    for v in torch.eye(len(y)):
        own.grad = None
        y.backward(v, retain_graph=True)
        rows.append(own.grad)
    return torch.stack(rows)
    ### END SOLUTION

# %% check
def expected(w, x):
    return torch.stack([by_nudging(lambda x, row=row: (row * x).sum().sin(), x) for row in w])

def probe(jacobian, w, x):
    result = jacobian(lambda x: (w @ x).sin(), x)
    require(not x.requires_grad, "The caller's `x` now requires grad.", "input-changed")
    return result

def inputs(draw, dtype=torch.float32):
    shapes = "outputs inputs", "inputs"
    return tuple(draw.floats(shape, low=-1, high=1, dtype=dtype) for shape in shapes)

check(jacobian, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
check(jacobian, expected, lambda draw: inputs(draw, torch.float64), probe=probe, hidden="float64")
### END HIDDEN TESTS

# %% twin
def jacobian(f, x):
    def row(i):
        own = x.clone().requires_grad_()
        f(own)[i].backward()
        return own.grad

    return torch.stack([row(i) for i in range(len(f(x)))])

# %% wrong gradient-accumulated
def jacobian(f, x):
    own = x.detach().requires_grad_()
    y, rows = f(own), []
    for v in torch.eye(len(y)):
        y.backward(v, retain_graph=True)
        rows.append(own.grad.clone())
    return torch.stack(rows)

# %% wrong explained-error
def jacobian(f, x):
    own = x.detach().requires_grad_()
    y, rows = f(own), []
    for v in torch.eye(len(y)):
        own.grad = None
        y.backward(v)
        rows.append(own.grad)
    return torch.stack(rows)

# %% wrong input-changed
def jacobian(f, x):
    y, rows = f(x.requires_grad_()), []
    for v in torch.eye(len(y)):
        x.grad = None
        y.backward(v, retain_graph=True)
        rows.append(x.grad)
    return torch.stack(rows)

# %% [markdown]
# ## `autograd.grad`
#
# `backward` writes into every leaf that it reaches. `torch.autograd.grad(output, inputs)` writes
# into none. It **returns** the gradients that you ask for, as a tuple with one for each input.

# %%
t = torch.tensor(2.0, requires_grad=True)
print(torch.autograd.grad(t**3, [t]))
print("t.grad:", t.grad)

# %% [markdown]
# With `create_graph=True` the backward pass is itself recorded, so you can take the gradient of a
# gradient. For $t^4$ at 2, that is $4t^3 = 32$ and then $12t^2 = 48$.

# %%
(first,) = torch.autograd.grad(t**4, [t], create_graph=True)
(second,) = torch.autograd.grad(first, [t])
print(first.item(), second.item())

# %% exercise saliency [markdown]
# ### Which pixels matter?
#
# `score` is a model that turns an image into one number. Return the absolute value of the gradient
# of that number with respect to `image`, with no graph attached. The model is in the middle of
# training, so the `.grad` of its weights must not change. `image` does not require grad, and must
# stay that way.
#
# Hint: Which way of getting a gradient leaves every `.grad` alone?
#
# Hint: Make a leaf of your own from the image, and ask `torch.autograd.grad` for that leaf only.
# Take the gradient out of the tuple before you call `.abs()`.

# %% answer
def saliency(score, image):
    """function, any shape -> the same shape"""
    ### BEGIN SOLUTION
    own = image.detach().requires_grad_()
    (gradient,) = torch.autograd.grad(score(own), [own])
    return gradient.abs()
    ### END SOLUTION

# %% check
def expected(w, image):
    return by_nudging(lambda image: (w * image).sin().sum(), image).abs()

def probe(saliency, w, image):
    w.requires_grad_().grad = torch.ones_like(w)
    result = saliency(lambda image: (w * image).sin().sum(), image)
    untouched = w.grad is not None and (w.grad == 1).all()
    require(untouched, "The `.grad` of the model's weights changed.", "gradient-accumulated")
    require(not image.requires_grad, "The caller's `image` now requires grad.", "input-changed")
    attached = torch.is_tensor(result) and result.requires_grad
    require(not attached, "The result has a graph behind it.", "graph-kept")
    return result

def inputs(draw, shape="height width", dtype=torch.float32):
    return tuple(draw.floats(shape, low=-2, high=2, dtype=dtype) for _ in range(2))

check(saliency, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "3 2 width", torch.float64)]
check(saliency, expected, others, probe=probe, hidden="colour images in float64")
### END HIDDEN TESTS

# %% twin
def saliency(score, image):
    own = image.clone().requires_grad_()
    score(own).backward(inputs=[own])
    return abs(own.grad)

# %% wrong gradient-accumulated
def saliency(score, image):
    own = image.detach().requires_grad_()
    score(own).backward()
    return own.grad.abs()

# %% wrong input-changed
def saliency(score, image):
    image.requires_grad_()
    return torch.autograd.grad(score(image), [image])[0].abs()

# %% wrong graph-kept
def saliency(score, image):
    own = image.detach().requires_grad_()
    return torch.autograd.grad(score(own), [own], create_graph=True)[0].abs()

# %% [markdown]
# ## Writing in place
#
# A step saves its values without copying them. The slope of `exp` is its own result, so that is
# what it saves. Overwrite the result, and the slope is lost.

# %%
x = torch.tensor([0.0, 1.0], requires_grad=True)
y = x.exp()
y += 1
show.graph(y=y, x=x)

# %% [markdown]
# Autograd notices, but only during `backward`, which may be far from the line at fault. The cure
# is to make a new tensor: `y = y + 1`.

# %% raises
y.sum().backward()

# %% exercise drop_weights [markdown]
# ### Fix the bug: forward works, backward fails
#
# `drop_weights` should take the softmax along the last dimension, and then set the weights to 0
# where `dropped` is `True`, leaving the others as they are. The values are right, but `backward`
# raises. Repair it.
#
# Hint: Like `exp`, `softmax` saves its own result. Which line writes into that?
#
# Hint: Assigning to elements works in place. `masked_fill` and `torch.where` make a new tensor.

# %% answer
def drop_weights(scores, dropped):
    """[..., n], [..., n] -> [..., n]"""
    ### BEGIN SOLUTION
    return scores.softmax(dim=-1).masked_fill(dropped, 0)
    ### END SOLUTION

# %% check
def expected(scores, dropped):
    weights = scores.softmax(-1)
    return tabulate(scores.shape, lambda *i: weights[i] * (0 if dropped[i] else 1))

def inputs(draw, shape="rows n", dtype=torch.float32):
    return draw.floats(shape, low=-2, high=2, dtype=dtype), draw.bools(shape)

check(drop_weights, expected, inputs, gradients=True, loops=False)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "n"), lambda draw: inputs(draw, "2 2 n", torch.float64)]
check(drop_weights, expected, others, gradients=True, hidden="other shapes and float64")
### END HIDDEN TESTS

# %% twin
def drop_weights(scores, dropped):
    weights = scores.softmax(dim=-1).clone()
    weights[dropped] = 0
    return weights

# %% bug explained-error
def drop_weights(scores, dropped):
    weights = scores.softmax(dim=-1)
    weights[dropped] = 0
    return weights

# %% wrong gradient-cut
def drop_weights(scores, dropped):
    weights = scores.softmax(dim=-1).detach()
    weights[dropped] = 0
    return weights

# %% wrong inverted-mask
def drop_weights(scores, dropped):
    return scores.softmax(dim=-1) * dropped

# %% [markdown]
# ## Gradients through views
#
# Slices, reshapes and transposes are steps in the graph too. They send each gradient back to the
# place that its element came from. An element that was not picked gets 0.

# %%
x = torch.zeros(2, 3, requires_grad=True)
arriving = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
x[:, 1:].backward(arriving)
show({"arriving at x[:, 1:]": arriving, "x.grad": x.grad})

# %% [markdown]
# An element that was used several times gets the sum, whether an index repeated it, or `expand`, or
# broadcasting. That is how a bias, added to every sample of a batch, hears from them all.

# %%
bias = torch.zeros(2, requires_grad=True)
arriving = torch.tensor([[1.0, 10.0], [2.0, 20.0], [3.0, 30.0]])
(torch.ones(3, 2) + bias).backward(arriving)
print("bias.grad:", bias.grad)
show.reduce(arriving, 0, name="arriving")

# %% exercise view_gradients [markdown]
# ### Predict where the gradient lands
#
# Each line starts afresh from `x = torch.tensor([a, b, c], requires_grad=True)`, and calls
# `backward` on the expression. Write `x.grad` as a list, such as `[0, 1, 2 * c]`.
#
# Hint: Write each expression out as a sum in `a`, `b` and `c`.
#
# Hint: Count how often each element appears, and what it is multiplied by. The last line is
# `a * b + b * c`.

# %% answer
def view_gradients(a, b, c):
    ### BEGIN SOLUTION
    return {
        "x[1:].sum()": [0, 1, 1],
        "x[[0, 0, 2]].sum()": [2, 0, 1],
        "x.expand(4, 3).sum()": [4, 4, 4],
        "x[:2] @ x[1:]": [b, a + c, b],
    }
    ### END SOLUTION

# %% check
def expected(a, b, c):
    results = {}
    for line in ["x[1:].sum()", "x[[0, 0, 2]].sum()", "x.expand(4, 3).sum()", "x[:2] @ x[1:]"]:
        x = torch.tensor([a, b, c], requires_grad=True)
        eval(line, {"x": x}).backward()
        results[line] = x.grad.tolist()
    return results

check(view_gradients, expected, [(2.0, 3.0, 7.0), (5.0, 9.0, 6.0)], prediction=True)
### BEGIN HIDDEN TESTS
check(view_gradients, expected, [(-1.5, 0.0, 8.0)], prediction=True, hidden="other values")
### END HIDDEN TESTS

# %% twin
def view_gradients(a, b, c):
    lines = ["x[1:].sum()", "x[[0, 0, 2]].sum()", "x.expand(4, 3).sum()", "x[:2] @ x[1:]"]
    return dict(zip(lines, [(0.0, 1.0, 1.0), (2.0, 0.0, 1.0), [4.0] * 3, (b, c + a, b)]))

# %% wrong
def view_gradients(a, b, c):
    lines = ["x[1:].sum()", "x[[0, 0, 2]].sum()", "x.expand(4, 3).sum()", "x[:2] @ x[1:]"]
    return dict(zip(lines, [[0, 1, 1], [1, 0, 1], [1, 1, 1], [b, a + c, b]]))

# %% wrong
def view_gradients(a, b, c):
    lines = ["x[1:].sum()", "x[[0, 0, 2]].sum()", "x.expand(4, 3).sum()", "x[:2] @ x[1:]"]
    return dict(zip(lines, [[1, 1], [2, 0, 1], [4, 4, 4], [b, a + c, b]]))

# %% [markdown]
# ## A step of your own
#
# For code that autograd cannot follow, such as a call into C++, write the step yourself as a
# `torch.autograd.Function`. `forward` computes the result, and saves what will be needed.
# `backward` is handed the gradient that arrives, multiplies it by the step's own slope, and returns
# one gradient for each input. You call it through `apply`.

# %%
class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, arriving):
        (x,) = ctx.saved_tensors
        return arriving * 3 * x**2

x = torch.tensor([1.0, 2.0], dtype=torch.float64, requires_grad=True)
show.graph(y=Cube.apply(x), x=x, backward=torch.tensor([1.0, 10.0]))

# %% [markdown]
# That is all that any `grad_fn` is. Autograd believes whatever your `backward` says, so test it.
# `gradcheck` compares it with nudging, and raises if they differ. Give it float64 inputs: in
# float32, rounding drowns so small a nudge.

# %%
torch.autograd.gradcheck(Cube.apply, (x,))

# %% exercise Hypot [markdown] points=2
# ### A backward of your own
#
# `Hypot` computes $h = \sqrt{a^2 + b^2}$, element by element. Write its `backward`. The slope of
# $h$ in $a$ is $a / h$, and in $b$ it is $b / h$. Where $h$ is 0, that formula gives NaN, which
# would spread through a whole model: send back 0 there instead. Do not write into the saved
# tensors: `h` is also the caller's result.
#
# Hint: `forward` has two inputs. How many gradients does `backward` return, and what must each
# slope be multiplied by?
#
# Hint: Unpack `ctx.saved_tensors` in the order in which they were saved. Where `h` is 0, so are `a`
# and `b`: if you divide by 1 in those places, you get the 0 that you want.

# %% answer
class Hypot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        h = (a**2 + b**2).sqrt()
        ctx.save_for_backward(a, b, h)
        return h

    @staticmethod
    def backward(ctx, arriving):
        """All tensors have one shape. Returns the gradients for a and for b."""
        ### BEGIN SOLUTION
        a, b, h = ctx.saved_tensors
        share = arriving / h.masked_fill(h == 0, 1)
        return share * a, share * b
        ### END SOLUTION

# %% check
def expected(a, b, arriving):
    return {
        "a.grad": by_nudging(lambda a: (a.hypot(b.double()) * arriving).sum(), a),
        "b.grad": by_nudging(lambda b: (b.hypot(a.double()) * arriving).sum(), b),
    }

def probe(Hypot, a, b, arriving):
    Hypot.apply(a.requires_grad_(), b.requires_grad_()).backward(0 * arriving)
    for gradient in (a.grad, b.grad):
        require(gradient is not None, "Return a gradient for each input.", "gradient-cut")
        problem = "When zeros arrive, zeros should go on. Multiply each slope by `arriving`."
        require(not gradient.nan_to_num().any(), problem, "ignored-argument")
    h = Hypot.apply(a, b)
    before = h.detach().clone()
    h.backward(arriving)
    require(torch.equal(h, before), "`backward` wrote into the saved `h`.", "input-changed")
    return {"a.grad": a.grad, "b.grad": b.grad}

def inputs(draw):
    return draw.floats("n"), draw.floats("n", low=1), draw.floats("n")

origin = torch.tensor([3.0, 0.0]), torch.tensor([4.0, 0.0]), torch.tensor([10.0, 10.0])
check(Hypot, expected, [inputs, origin], probe=probe)

### BEGIN HIDDEN TESTS
def inputs(draw):
    a, b, arriving = (draw.floats("n 2", dtype=torch.float64) for _ in range(3))
    return a * draw.bools("n 2"), b * draw.bools("n 2"), arriving

check(Hypot, expected, inputs, probe=probe, tolerance=(1e-4, 1e-4), hidden="matrices with zeros")
### END HIDDEN TESTS

# %% twin
class Hypot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        h = (a**2 + b**2).sqrt()
        ctx.save_for_backward(a, b, h)
        return h

    @staticmethod
    def backward(ctx, arriving):
        a, b, h = ctx.saved_tensors
        return tuple(torch.where(h > 0, arriving * side / h, 0) for side in (a, b))

# %% wrong input-changed
class Hypot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        h = (a**2 + b**2).sqrt()
        ctx.save_for_backward(a, b, h)
        return h

    @staticmethod
    def backward(ctx, arriving):
        a, b, h = ctx.saved_tensors
        h[h == 0] = 1
        return arriving * a / h, arriving * b / h

# %% wrong ignored-argument
class Hypot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        h = (a**2 + b**2).sqrt()
        ctx.save_for_backward(a, b, h)
        return h

    @staticmethod
    def backward(ctx, arriving):
        a, b, h = ctx.saved_tensors
        return (a / h).nan_to_num(), (b / h).nan_to_num()

# %% wrong not-finite
class Hypot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, b):
        h = (a**2 + b**2).sqrt()
        ctx.save_for_backward(a, b, h)
        return h

    @staticmethod
    def backward(ctx, arriving):
        a, b, h = ctx.saved_tensors
        return arriving * a / h, arriving * b / h

# %% [markdown]
# ## Gradient descent by hand
#
# Training repeats four things: compute the loss, call `backward`, step against the gradient, and
# clear it. Here they fit a line to noisy points around $y = 2x - 1$. The size of the step is the
# **learning rate**. We try three.

# %%
import matplotlib.pyplot as plt

torch.manual_seed(0)
xs = torch.linspace(-1, 1, 40)
ys = 2 * xs - 1 + 0.4 * (torch.rand(40) - 0.5)

def fit_line(rate):
    line = torch.zeros(2, requires_grad=True)  # slope and intercept
    losses = []
    for _ in range(40):
        loss = (line[0] * xs + line[1] - ys).square().mean()
        loss.backward()
        with torch.no_grad():
            line -= rate * line.grad
        line.grad = None
        losses.append(loss.item())
    return line.detach(), losses

_, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
for rate, style in [(0.02, "--"), (0.3, "-"), (1.02, ":")]:
    left.semilogy(fit_line(rate)[1], style, label=f"rate {rate}")
left.set(xlabel="step", ylabel="loss")
left.legend(loc="lower right", bbox_to_anchor=(1, 0.1))

slope, intercept = fit_line(0.3)[0].tolist()
right.plot(xs, ys, ".", color="grey")
right.plot(xs, slope * xs + intercept, color="C1")
right.set(xlabel="x", ylabel="y", title=f"rate 0.3: slope {slope:.2f}, intercept {intercept:.2f}")
plt.show()

# %% [markdown]
# Too small a rate crawls. Too large a rate overshoots by more each time, and the loss grows. A good
# one falls until only the noise is left.

# %% question why_item [markdown]
# ### Why `.item()` here?
#
# The loop above calls `backward` on `loss`, but logs `loss.item()`. Say, in two or three
# sentences, why the log should hold `loss.item()` and not `loss`, and why `.item()` would be a bug
# inside the formula for the loss.

# %% answer [markdown]
# `loss` holds on to its graph through its `grad_fn`, so a list of losses keeps every step's graph
# in memory, with all its saved tensors if `backward` was never called on it. `.item()` gives a bare
# number with no history, which is all that a log needs. Inside the loss, that same cut makes the
# term a constant, so no gradient flows through it to the weights.

# %% exercise descend [markdown] points=2
# ### Minimise anything
#
# `f` turns a tensor into one number. Beginning at `start`, take `steps` steps of gradient descent
# with the learning rate `rate`; `steps` may be 0. Return the point that you reach, as a tensor that
# does not require grad. `start` does not require grad, and must stay that way.
#
# Hint: You will update your point in place. Would `start.detach()` protect the values of `start`?
#
# Hint: Make your leaf from a `clone`. In each step: `backward`, update under `no_grad`, and clear
# the gradient. `detach` what you return.

# %% answer
def descend(f, start, rate, steps):
    """function, any shape, float, int -> the shape of start"""
    ### BEGIN SOLUTION
    point = start.clone().requires_grad_()
    for _ in range(steps):
        f(point).backward()
        with torch.no_grad():
            point -= rate * point.grad
        point.grad = None
    return point.detach()
    ### END SOLUTION

# %% check
def expected(target, start, rate, steps):
    point = start
    for _ in range(steps):
        point = point - rate * by_nudging(lambda p: (p - target).cosh().sum(), point)
    return point

def probe(descend, target, start, rate, steps):
    result = descend(lambda p: (p - target).cosh().sum(), start, rate, steps)
    require(not start.requires_grad, "The caller's `start` now requires grad.", "input-changed")
    attached = torch.is_tensor(result) and result.requires_grad
    require(not attached, "The result still requires grad.", "graph-kept")
    return result

def inputs(draw, shape="n", steps=3, dtype=torch.float32):
    target, start = (draw.floats(shape, low=-1, high=1, dtype=dtype) for _ in range(2))
    return target, start, draw.number(0.1, 0.4), steps

check(descend, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
others = [lambda draw: inputs(draw, "2 2", draw.choice([1, 5]), torch.float64)]
others += [lambda draw: inputs(draw, steps=0)]
check(descend, expected, others, probe=probe, hidden="matrices, and other numbers of steps")
### END HIDDEN TESTS

# %% twin
def descend(f, start, rate, steps):
    point = start
    for _ in range(steps):
        own = point.detach().requires_grad_()
        point = point - rate * torch.autograd.grad(f(own), own)[0]
    return point

# %% wrong gradient-accumulated
def descend(f, start, rate, steps):
    point = start.clone().requires_grad_()
    for _ in range(steps):
        f(point).backward()
        with torch.no_grad():
            point -= rate * point.grad
    return point.detach()

# %% wrong input-changed
def descend(f, start, rate, steps):
    point = start.detach().requires_grad_()
    for _ in range(steps):
        f(point).backward()
        with torch.no_grad():
            point -= rate * point.grad
        point.grad = None
    return point.detach()

# %% wrong graph-kept
def descend(f, start, rate, steps):
    point = start.clone().requires_grad_()
    for _ in range(steps):
        f(point).backward()
        with torch.no_grad():
            point -= rate * point.grad
        point.grad = None
    return point

# %% [markdown]
# ## `nn.Module` and an optimizer
#
# A real model has hundreds of leaves, and an `nn.Module` keeps track of them. An `nn.Parameter` is
# a leaf that requires grad. Assign one to `self`, or a whole layer such as `nn.Linear`, and
# `parameters()` will find it. Calling the module runs its `forward`.

# %%
class Line(nn.Module):
    def __init__(self):
        super().__init__()
        self.slope = nn.Parameter(torch.tensor(0.0))
        self.intercept = nn.Parameter(torch.tensor(0.0))

    def forward(self, x):
        return self.slope * x + self.intercept

model = Line()
show.graph(y=model(torch.tensor(3.0)), model=model, backward=True)

# %% [markdown]
# An **optimizer** holds those leaves, and does two of the four things for you: `zero_grad` clears
# the gradients, and `step` updates the parameters without recording. It is the loop that you wrote
# by hand, and it finds the same line.

# %%
optimizer = torch.optim.SGD(model.parameters(), lr=0.3)
for _ in range(40):
    optimizer.zero_grad()
    loss = (model(xs) - ys).square().mean()
    loss.backward()
    optimizer.step()

for name, parameter in model.named_parameters():
    print(f"{name}: {parameter.item():.2f}")

# %% exercise train [markdown] points=3
# ### Real work: a training loop
#
# `model` is an `nn.Module` that turns `[samples, features]` into `[samples, 1]`. `batches` is a
# list of pairs `(x, y)`, where `y` has shape `[samples]`, and `validation` is one more such pair.
# The loss is the mean squared error. Train the model for `epochs` epochs. In each:
#
# 1. Go through the batches in order. For each, take one step of plain gradient descent with the
#    learning rate `rate`, on that batch's gradient alone.
# 2. Then compute the loss on `validation`, without recording a graph.
#
# Return the validation losses as a list of Python floats, one for each epoch. The model may arrive
# with old gradients in it, which must not count.
#
# Hint: What shape does `[samples, 1]` minus `[samples]` have?
#
# Hint: Write a small function for the loss, which drops the output's last dimension. Create the
# optimizer once, before the loops.
#
# Hint: For each batch: `zero_grad`, loss, `backward`, `step`. After the batches, compute the
# validation loss under `torch.no_grad()`, and append its `.item()`.

# %% answer
def train(model, batches, validation, rate, epochs):
    """Changes the model's parameters. Returns a list of `epochs` floats."""
    ### BEGIN SOLUTION

    def loss_on(x, y):
        return (model(x)[:, 0] - y).square().mean()

    optimizer = torch.optim.SGD(model.parameters(), lr=rate)
    history = []
    for _ in range(epochs):
        for x, y in batches:
            optimizer.zero_grad()
            loss_on(x, y).backward()
            optimizer.step()
        with torch.no_grad():
            history.append(loss_on(*validation).item())
    return history
    ### END SOLUTION

# %% check
def expected(model, batches, validation, rate, epochs):
    def error(x, y):
        return sum((output - target) ** 2 for (output,), target in zip(model(x), y)) / len(y)

    parameters, history = list(model.parameters()), []
    for _ in range(epochs):
        for batch in batches:
            for p, gradient in zip(parameters, torch.autograd.grad(error(*batch), parameters)):
                p.detach().sub_(rate * gradient)
        history.append(error(*validation).item())
    return {"losses": history, "parameters": parameters}

def probe(train, model, batches, validation, rate, epochs):
    def watch(model, arguments, output):
        recorded = torch.equal(arguments[0], validation[0]) and output.requires_grad
        require(not recorded, "A graph was recorded for the validation data.", "graph-kept")

    model.register_forward_hook(watch)
    history = train(model, batches, validation, rate, epochs)
    return {"losses": history, "parameters": list(model.parameters())}

def inputs(draw, sizes=(3, 2), epochs=2):
    def pair(n):
        return draw.floats(n, "features", low=-1, high=1), draw.floats(n, low=-2, high=2)

    model = nn.Linear(draw.size("features"), 1)
    return model, [pair(n) for n in sizes], pair(4), draw.number(0.05, 0.2), epochs

check(train, expected, inputs, probe=probe, unchanged=False)

### BEGIN HIDDEN TESTS
def deeper(draw):
    _, *rest = inputs(draw, sizes=(2, 3, 1), epochs=draw.choice([1, 3]))
    model = nn.Sequential(nn.Linear(draw.size("features"), 3), nn.Tanh(), nn.Linear(3, 1))
    for p in model.parameters():
        p.grad = torch.ones_like(p)
    return model, *rest

check(train, expected, deeper, probe=probe, unchanged=False, hidden="a deeper model, old gradients")
### END HIDDEN TESTS

# %% twin
def train(model, batches, validation, rate, epochs):
    history = []
    for _ in range(epochs):
        model.train()
        for x, y in batches:
            loss = nn.functional.mse_loss(model(x), y[:, None])
            model.zero_grad()
            loss.backward()
            with torch.no_grad():
                for p in model.parameters():
                    p -= rate * p.grad
        model.eval()
        with torch.inference_mode():
            x, y = validation
            history.append(float(((model(x).flatten() - y) ** 2).mean()))
    return history

# %% wrong gradient-accumulated
def train(model, batches, validation, rate, epochs):
    optimizer, history = torch.optim.SGD(model.parameters(), lr=rate), []
    for _ in range(epochs):
        for x, y in batches:
            (model(x)[:, 0] - y).square().mean().backward()
            optimizer.step()
        with torch.no_grad():
            history.append((model(validation[0])[:, 0] - validation[1]).square().mean().item())
    return history

# %% wrong accidental-broadcast
def train(model, batches, validation, rate, epochs):
    def loss_on(x, y):
        return (model(x) - y).square().mean()

    optimizer, history = torch.optim.SGD(model.parameters(), lr=rate), []
    for _ in range(epochs):
        for x, y in batches:
            optimizer.zero_grad()
            loss_on(x, y).backward()
            optimizer.step()
        with torch.no_grad():
            history.append(loss_on(*validation).item())
    return history

# %% wrong graph-kept
def train(model, batches, validation, rate, epochs):
    optimizer, history = torch.optim.SGD(model.parameters(), lr=rate), []
    for _ in range(epochs):
        for x, y in batches:
            optimizer.zero_grad()
            (model(x)[:, 0] - y).square().mean().backward()
            optimizer.step()
        history.append((model(validation[0])[:, 0] - validation[1]).square().mean().item())
    return history

# %% [markdown]
# ## Summary
#
# | You write | What happens | Beware |
# | :--- | :--- | :--- |
# | `w.requires_grad_()` | Results of `w` get a `grad_fn` | Floats only; mark last, to get a leaf |
# | `loss.backward()` | Adds to the `.grad` of each leaf | One number, one pass for each graph |
# | `y.backward(v)` | The same for `(y * v).sum()` | `v` has the shape of `y` |
# | `w.grad = None`, `zero_grad()` | Clears the gradient | Without it, gradients add up |
# | `t.retain_grad()` | A non-leaf keeps its `.grad` | Call it before `backward` |
# | `torch.autograd.grad(y, [x])` | Returns the gradients | A tuple; no `.grad` is filled |
# | `with torch.no_grad():` | Nothing is recorded | Use it for updates and for validation |
# | `t.detach()` | The values, as a constant | It shares memory with `t` |
# | `t.item()`, `torch.tensor(t)` | Bare numbers | Good in a log, a bug in a loss |
# | `t += 1`, `t[i] = 0` | Overwrites `t` | `backward` raises if `t` was saved |
# | `torch.autograd.Function` | A step with your own `backward` | Test it with `gradcheck` |
#
# Every training loop: `zero_grad`, compute the loss, `backward`, `step`.
