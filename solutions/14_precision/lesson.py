# ---
# jupyter:
#   tensortutor:
#     sittings: [85, 70, 70]
#     needs: [07_autograd, 08_devices]
#     route: systems
#     grade_lessons: false
# ---

# %% [markdown]
# # Precision and memory
#
# Training often fails in one of three ways: the loss turns into NaN, the memory runs out, or it is
# very slow. After this chapter you can find the cause of each, and repair it. We start with how a
# number is stored in bits.
#
# **You do not need a GPU.** Where one matters, the chapter uses the simulator of chapter 08. It
# rounds in real 16-bit arithmetic and counts the bytes of real tensors, but cannot tell you how
# fast a GPU is.

# %% setup
# %load_ext tensortutor
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tensortutor import check, require, show, tabulate
from tensortutor.devices import device_probe, simulate

# %% [markdown]
# ## A float, bit by bit
#
# In scientific notation, 300 is written 3 × 10². A float is the same idea in base 2, and its bits
# form three *fields*:
#
# - The **sign** is one bit: 0 for positive, and 1 for negative.
# - The **exponent** picks a power of two, such as 2, 4 or 8.
# - The distance from that power to the next is cut into equal *steps*. The **fraction**, also
#   called the mantissa, says how many of these steps to add.
#
# More exponent bits give more *range*: larger and smaller numbers. More fraction bits give more
# **precision**: smaller steps, and so more correct digits.
#
# | dtype | Sign | Exponent | Fraction | Steps from one power of two to the next |
# | :--- | ---: | ---: | ---: | ---: |
# | `float32` | 1 | 8 | 23 | 8,388,608 |
# | `float16` ("half") | 1 | 5 | 10 | 1,024 |
# | `bfloat16` ("brain float") | 1 | 8 | 7 | 128 |
#
# `view` with a dtype converts nothing: it reads the same bits as another type. Here we read the 16
# bits of a float as an `int16`. If the first bit is 1, that integer is negative: it is 2¹⁶ less
# than the binary number that the bits spell. So we take `% 2**16`, which adds 2¹⁶ to a negative
# integer and leaves the others as they are.

# %%
for dtype, width in [(torch.float16, 5), (torch.bfloat16, 8)]:
    for value in [1.0, 2.0, 3.0, -3.0]:
        whole = torch.tensor(value, dtype=dtype).view(torch.int16).item() % 2**16
        bits = f"{whole:016b}"
        fields = bits[0], bits[1 : 1 + width], bits[1 + width :]
        print(f"{dtype!s:15}{value:5}  ", *fields)

# %% [markdown]
# Read the float16 row for 3. Its exponent is `10000` in binary, which is 16. float16 stores the
# exponent with 15 added, so the true exponent is 1, and the power is 2¹. Its fraction is
# `1000000000`, which is 512. That is 512 of the 1,024 steps from 2 to 4, which gives 3.
#
# You can take a field out of a whole number with `//` and `%`. In base ten, `1234 // 10` is 123,
# which drops the last digit. Then `123 % 100` is 23, which keeps only the last two. In base two,
# `// 2**2` drops the last 2 bits, and `% 2**3` keeps only the last 3:

# %%
number = 0b110_101_11  # binary: three fields, of 3, 3 and 2 bits
print(number // 2**2 % 2**3, 0b101)

# %% include float_fields.py

# %% [markdown]
# ## Range and precision
#
# `torch.finfo` gives a dtype's limits. `eps` is the size of a step just above 1, and **the step
# doubles at each power of two**. Every result is rounded to the nearest number that the dtype can
# hold.
#
# A result that is too large to round to `max` becomes `inf`. This is **overflow**. Below `tiny`,
# numbers keep fewer and fewer digits, and a much smaller result becomes 0. This is **underflow**.

# %%
for dtype in [torch.float32, torch.float16, torch.bfloat16]:
    info = torch.finfo(dtype)
    print(f"{dtype!s:15} eps {info.eps:<9.2g} tiny {info.tiny:<9.2g} max {info.max:g}")

# %% [markdown]
# Each 16-bit type gives something up. float16 has smaller steps, but a small range. bfloat16 has
# almost the range of float32, but large steps. Here are the heights along a real hillside, stored
# in both. Between 512 and 1,024 metres, bfloat16 can hold only 128 different heights, 4 metres
# apart.

# %%
import matplotlib.pyplot as plt
from matplotlib.cbook import get_sample_data

heights = torch.tensor(get_sample_data("jacksboro_fault_dem.npz")["elevation"]).float()
walk = heights[100, 100:130]
_, (left, right) = plt.subplots(1, 2, figsize=(8, 2.6), layout="constrained")
left.imshow(heights[::3, ::3], cmap="terrain")
left.plot([100 / 3, 130 / 3], [100 / 3, 100 / 3], color="red", linewidth=4)
left.set(title="a walk across the map", xticks=[], yticks=[])
right.plot(walk.half().float() - walk, "o-", label="float16")
right.plot(walk.bfloat16().float() - walk, "o-", label="bfloat16")
right.set(title="error in the stored height", xlabel="step", ylabel="metres")
right.set(ylim=(-2.5, 3.8), yticks=[-2, 0, 2])
right.legend(ncols=2)
plt.show()
show(float16=walk[:8].half(), bfloat16=walk[:8].bfloat16())

# %% [markdown]
# *Elevations around the Jacksboro fault, Tennessee, from matplotlib's sample data.*

# %% include what_is_stored.py

# %% [markdown]
# ## Overflow on the way
#
# A calculation can overflow in the middle, even if its input and its true result both fit. Nothing
# warns you. And `inf` easily leads to NaN ("not a number"). Arithmetic on a NaN gives NaN again, so
# one NaN spreads through everything that follows.

# %%
sides = torch.tensor([300.0, 400.0], dtype=torch.float16)
area = sides.prod()
print("area:", area.item(), "  half of it:", (area / 2).item(), "  but 60000 would fit")
print("inf - inf:", (area - area).item(), "  inf * 0:", (area * 0).item())

# %% [markdown]
# Small numbers get lost, too. Add 1 to a bfloat16 total a thousand times, and the total stops at
# 256. The step there is 2, so 257 cannot be stored, and is rounded back to 256.
#
# As in chapter 01, a *narrow* dtype has few bits, and a *wide* dtype has many. The main rule of
# this chapter is: **store values in a narrow dtype, but compute in a wide one**.

# %%
for dtype in [torch.bfloat16, torch.float32]:
    total = torch.zeros((), dtype=dtype)
    for _ in range(1000):
        total += 1
    print(dtype, total.item())

# %% include loudness.py

# %% [markdown]
# ## Cancellation
#
# float32 keeps about seven digits. If you subtract two large numbers that are almost equal, their
# first digits cancel. What remains are the last digits, which earlier rounding may have changed.
# This loss is called **cancellation**. In algebra, both lines below equal 20,001:

# %%
a, b = torch.tensor(10001.0), torch.tensor(10000.0)
print((a * a - b * b).item())
print(((a - b) * (a + b)).item())

# %% [markdown]
# The squares are near 100 million, where float32's step is 8, so `a * a` was rounded. The second
# line **subtracts first**, while the numbers are still exact. Data far from zero is common:
# timestamps, map coordinates, air pressure in pascals.

# %% include variance.py

# %% [markdown]
# ## Stay in logarithms
#
# `exp(x)` overflows when `x` is above about 88.7 in float32, or about 11.1 in float16. A model's
# scores can be that large. Yet softmax needs the sum of their exponentials, and the cross-entropy
# loss needs the logarithm of that sum.
#
# The solution is the one that made softmax safe in chapter 05. Subtract any number `m` from all
# scores. That divides the sum by `exp(m)`, so the logarithm of the sum becomes `m` smaller. Add `m`
# back, and you have the same result:
#
# $$\log \sum_i e^{x_i} = m + \log \sum_i e^{x_i - m}$$
#
# `logsumexp` computes the right-hand side. It chooses `m` so that no term overflows, and at least
# one term does not underflow.

# %%
scores = torch.tensor([[0.0, 0.0], [200.0, 200.0], [-200.0, -200.0]])
show(plain=scores.exp().sum(1).log(), logsumexp=scores.logsumexp(1))

# %% include log_sum_exp.py

# %% [markdown]
# The logarithm of a softmax is each score minus the row's `logsumexp`. `log_softmax` computes it
# that way. If you call `softmax` and then `log`, a very small probability may underflow to 0 first,
# and its logarithm is `-inf`. This happens much sooner in float16 than in float32.

# %%
scores = torch.tensor([0.0, 10.0, 20.0], dtype=torch.float16)
show(softmax_then_log=scores.softmax(0).log(), log_softmax=scores.log_softmax(0))

# %% include label_loss.py

# %% [markdown]
# ## Close enough
#
# Every operation rounds its result, so the order of the operations can change the last digits. A
# GPU may add in another order than a CPU, so `==` is the wrong test for computed floats.

# %%
a, b, c = torch.tensor([0.1, 0.2, 0.3], dtype=torch.float64)
one, other = (a + b) + c, a + (b + c)
print((one == other).item())
torch.testing.assert_close(one, other)  # silent if all is well

# %% [markdown]
# `assert_close(actual, wanted)` allows each element an error of `atol + rtol * abs(wanted)`. `rtol`
# is the *relative tolerance*: its part grows with the number, as a float's step does. `atol` is the
# *absolute tolerance*, which matters for values near 0. `assert_close` chooses both to suit the
# dtype. It also compares shape, dtype and device. If the values differ, it says where:

# %% raises
torch.testing.assert_close(torch.tensor([1.0, 2.5, 3.0]), torch.tensor([1.0, 2.0, 3.0]))

# %% [markdown]
# One more trap: **every comparison with NaN is false**, except `!=`. So if `error` is NaN, then
# `error > limit` is false, and `error <= limit` is false too.

# %%
nan = torch.tensor(torch.nan)
print((nan > 1).item(), (nan <= 1).item(), (nan == nan).item(), nan.isnan().item())

# %% include disagree.py

# %% [markdown]
# ## Eight bits
#
# A trained model's weights can be stored in even fewer bits. **Quantisation** stores each weight as
# an int8 *code* from -127 to 127. Many weights share one float, the *scale*, and each weight is
# about `code * scale`. The codes take a quarter of float32's memory, and a weight's error is at
# most `scale / 2`.
#
# Everything depends on the scale. Here are real stock prices. On the left, the scale is chosen so
# that the highest price gets the code 127. On the right, it must also fit one *outlier*, a value
# far from all the others: 20,000.

# %%
prices = torch.tensor(get_sample_data("goog.npz")["price_data"]["close"].copy()).float()
_, axes = plt.subplots(1, 2, figsize=(8, 2.6), sharey=True, layout="constrained")
for axis, largest in zip(axes, [prices.max().item(), 20_000]):
    scale = largest / 127
    codes = (prices / scale).round().to(torch.int8)
    axis.plot(prices, color="lightgrey", linewidth=4, label="float32")
    axis.plot(codes * scale, linewidth=1, label="int8")
    axis.set_title(f"scale {scale:.1f}: {len(codes.unique())} codes in use")
    axis.set_xlabel("trading day")
axes[0].set(ylabel="dollars")
axes[0].legend()
plt.show()

# %% [markdown]
# *Google's share price, 2004 to 2008, from matplotlib's sample data.*
#
# One outlier ruins all the values that share its scale. So a weight matrix gets a scale for each
# row.

# %% include quantise.py

# %% [markdown]
# ---
#
# **End of the first sitting.** You know how numbers go wrong. Next you find the place in a model
# where that happens, and train safely in 16 bits. When you come back, run the first code cell and
# go on.

# %% [markdown]
# ## Hunting a NaN
#
# When the loss is NaN, the cause is often some operations earlier. The usual causes are `0 / 0`,
# `inf / inf`, `0 * inf`, `inf - inf`, and the root or logarithm of a negative number. So an `inf`
# often comes before the NaN. Look for both: `isfinite` is false for either.

# %%
x = torch.tensor([1.0, 0.0, -1.0]).log()
show(x=x, isnan=x.isnan(), isfinite=x.isfinite())

# %% [markdown]
# To look inside a model without editing it, give a layer a **forward hook**: a function that is
# called with the layer, its inputs and its output, each time the layer has run.
# `register_forward_hook` adds the hook, and returns an object called a *handle*. The hook stays
# until you call `handle.remove()`. Your hook should return nothing, because a returned value
# replaces the layer's output.
#
# Below, `named_children()` gives a pair of a name and a layer for each layer of the model.
# `nn.Hardtanh` is a layer that clamps values between -1 and 1.

# %%
def report(layer, inputs, output):
    print(layer, "gave", output.tolist())

model = nn.Sequential(nn.ReLU(), nn.Hardtanh())
print(dict(model.named_children()))

handle = model[0].register_forward_hook(report)
model(torch.tensor([-2.0, 3.0]))
handle.remove()
_ = model(torch.tensor([-2.0, 3.0]))  # silent again

# %% include bad_layers.py

# %% [markdown]
# ## A NaN in the backward pass
#
# Sometimes every output is finite, and only the gradients are NaN. Then use `detect_anomaly`. It
# checks each step of `backward`, and stops at the first that makes a NaN. It is slow, so use it
# only while you look for a bug. It also gives a warning that shows which line of the forward pass
# was responsible. That warning is long, so this cell hides it.

# %% raises
import warnings

x = torch.tensor([4.0, -1.0], requires_grad=True)
with warnings.catch_warnings(action="ignore"), torch.autograd.detect_anomaly():
    torch.where(x > 0, x.sqrt(), 0).sum().backward()

# %% [markdown]
# You met this one in chapter 07. `where` sends a gradient of 0 into the branch that it did not
# pick, `sqrt` multiplies that by a slope of NaN, and the product is NaN. Hiding a bad *result* is
# not enough: the dangerous step must never get a bad *input*.

# %% include entropy.py

# %% [markdown]
# Another common source of NaN is a softmax with a mask. A score of `-inf` gets a weight of 0.
# Attention uses this to ignore *padding*: the filler that makes all sentences of a batch equally
# long. But if *every* score of a row is `-inf`, its weights are 0 / 0. `nan_to_num` replaces each
# NaN in the result by 0, but the gradient is still NaN:

# %%
scores = torch.zeros(2, 2, requires_grad=True)
mask = torch.tensor([[0, -torch.inf], [-torch.inf, -torch.inf]])
weights = (scores + mask).softmax(1)
weights.nan_to_num().sum().backward()
show({"weights": weights, "cleaned": weights.nan_to_num(), "scores.grad": scores.grad})

# %% [markdown]
# Many programs use `-1e9` in place of `-inf`. The scores of a fully masked row are then finite, so
# its softmax has no NaN. But `-1e9` does not fit in float16. `torch.finfo(dtype).min`, the lowest
# finite value of a dtype, always fits. *Replace* the masked scores by it, with `masked_fill`. Do
# not add it to them: in float16 that sum can overflow to `-inf`.

# %% include masked_softmax.py

# %% [markdown]
# ## Mixed precision
#
# 16-bit tensors take half the memory, and recent GPUs have special hardware to multiply them. But
# you have seen what 16 bits do to squares, sums and exponentials. **Mixed precision** uses 16 bits
# where that is safe, and float32 elsewhere. Inside a `torch.autocast` block, torch chooses the
# dtype for each operation. On `"cuda"`:
#
# | These | Run in |
# | :--- | :--- |
# | Matrix products, `nn.Linear` | The 16-bit dtype that you chose |
# | `exp`, `log`, `**`, `sum`, `softmax`, most losses | float32 |
# | Most others, such as `+`, `*` and `relu` | Whatever their inputs give, as usual |
#
# Autocast converts *copies* of an operation's inputs, and leaves your tensors as they are. You do
# not call `half()` on the model or on the data.

# %%
with simulate():
    layer, x = nn.Linear(4, 4).cuda(), torch.ones(2, 4, device="cuda")
    with torch.autocast("cuda", dtype=torch.bfloat16):
        y = layer(x)
        loss = y.exp().mean()
    loss.backward()  # outside: each step back uses the dtype of its forward step
    print("y:", y.dtype, "  loss:", loss.dtype, "  gradient:", layer.weight.grad.dtype)

# %% include autocast_dtypes.py

# %% [markdown]
# ## Loss scaling
#
# Gradients are often tiny, and in float16 anything below about 3e-8 becomes 0. The model then
# silently stops learning. The solution is **loss scaling**. Multiply the loss by a large number,
# the *scale*, before `backward`. That multiplies every gradient by the same number, so they do not
# underflow. The weights' gradients are stored in float32, and there you divide them by the scale
# again.

# %%
with simulate(announce=False):
    for scale in [1, 2**16, 2**50]:
        w = torch.ones(1, 1, device="cuda", requires_grad=True)
        with torch.autocast("cuda", dtype=torch.float16):
            loss = (torch.ones_like(w) @ w).sum() * 1e-8
        (loss * scale).backward()
        print(f"scale {scale:<8.2g} gradient {w.grad.item() / scale:.2g}")

# %% [markdown]
# Too small a scale loses the gradient, and too large a one overflows. A `GradScaler` finds a good
# scale by trying. Make it once, before training, with `scaler = torch.amp.GradScaler("cuda")`. Then
# make these three calls in each step:
#
# | Call | Does |
# | :--- | :--- |
# | `scaler.scale(loss)` | Returns the loss times the scale, for `backward` |
# | `scaler.step(optimizer)` | Divides the gradients by the scale; steps only if all are finite |
# | `scaler.update()` | Halves the scale after a skipped step, doubles it after many good ones |
#
# So a few skipped steps at the start of a run are normal.

# %% include mixed_step.py
# %% include why_float32_weights.py

# %% [markdown]
# ---
#
# **End of the second sitting.** The numbers are safe now. What remains is memory and time. When
# you come back, run the first code cell and go on.

# %% [markdown]
# ## What a training step holds
#
# A GPU's memory is small, and fixed. Three calls in `torch.cuda` watch it:
#
# | Call | Does |
# | :--- | :--- |
# | `memory_allocated()` | Gives the bytes that tensors hold now |
# | `max_memory_allocated()` | Gives the most that they have held at once: the **peak** |
# | `reset_peak_memory_stats()` | Sets the peak back to what is held now |
#
# The simulator counts only the bytes of the tensors. A real GPU shows somewhat more: torch rounds
# each tensor up to a multiple of 512 bytes, and operations need some memory to work in. NVIDIA's
# command `nvidia-smi` shows even more, because torch keeps freed memory to use it again.
#
# Follow one step of a network with about 1 MB of weights:

# %%
def follow_a_step(rows):
    start = torch.cuda.memory_allocated()

    def note(moment):
        print(f"{(torch.cuda.memory_allocated() - start) / 1e6:5.1f} MB  {moment}")

    layers = [nn.Sequential(nn.Linear(250, 250), nn.ReLU()) for _ in range(4)]
    model = nn.Sequential(*layers).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    note("the weights")
    loss = model(torch.ones(rows, 250, device="cuda")).sum()
    note("after forward: the input and each layer's output wait for backward")
    loss.backward()
    note("after backward: those are gone, and each weight has a gradient")
    optimizer.step()
    note("after the step: Adam keeps two averages for each weight")

with simulate(announce=False):
    follow_a_step(rows=2000)

# %% [markdown]
# So the memory goes to two things. First, training with Adam holds **16 bytes for each float32
# weight**: 4 for the weight, 4 for its gradient, and 8 for the two averages. That is 16 GB for a
# billion weights, whatever the batch.
#
# Second, the graph holds the **activations**: the outputs of the layers, which backward needs. They
# grow with the size of the batch and with the number of layers.
#
# A tensor is freed when nothing refers to it any more: no name, no view and no graph. The peak is
# what must fit on the GPU. It can be far above what is held when the step has ended.

# %% include peak_of.py

# %% [markdown]
# ## Running out
#
# `simulate(capacity=…)` simulates a GPU with that many bytes of memory. Here is the same step, with
# twice the batch, on a GPU of 16 MB:

# %% raises
with simulate(announce=False, capacity=16_000_000):
    follow_a_step(rows=4000)

# %% [markdown]
# The line that fails is often not the one that used most of the memory. It only asked for the last
# piece. So ask **when** the program failed:
#
# | It runs out | Suspect | Try |
# | :--- | :--- | :--- |
# | In the first forward or backward | Activations | Smaller batch, autocast, `checkpoint` (below) |
# | At the first `optimizer.step()` | The optimizer's state | A smaller model, or plain SGD |
# | After many steps | A list that keeps tensors, or their graphs | `detach()`, `item()` |
# | While only predicting | A graph that nobody needs | `inference_mode` |
#
# **Inference** means using a model only to predict. `torch.inference_mode()` is made for that. Like
# `no_grad`, it records no graph. It is a little faster, but autograd raises an error if it later
# needs to save a tensor that was made in this mode. With no graph, each activation is freed as soon
# as the next layer has used it. The next cell compares it with `torch.enable_grad`, which is the
# normal mode. An inner `simulate()` counts only the tensors that are made in its block.
# `gpu.held_bytes` is what they hold now, and `gpu.peak_bytes` is their peak.

# %%
with simulate(announce=False):
    layers = [nn.Sequential(nn.Linear(250, 250), nn.ReLU()) for _ in range(8)]
    model = nn.Sequential(*layers).cuda()
    x = torch.ones(1000, 250, device="cuda")
    for mode in [torch.enable_grad, torch.inference_mode]:
        with simulate() as gpu, mode():
            model(x)
        print(f"{mode.__name__:15} peak {gpu.peak_bytes / 1e6:.0f} MB")

# %% include predict.py

# %% [markdown]
# ## Compute it again: `checkpoint`
#
# Training does need the activations, but not all at once. **Activation checkpointing** saves memory
# by computing them twice. `checkpoint(f, x, use_reentrant=False)` returns `f(x)`, but keeps only
# `x` for backward, and none of the activations inside `f`. When backward reaches `f`, it runs `f`
# again to get them. The gradients are the same, and the cost is about one more forward pass.
#
# Always pass `use_reentrant=False`. `True` selects an older version, in which the weights inside
# `f` get no gradients unless `x` requires grad. (A saved model is also called a checkpoint. That is
# a different thing.)

# %%
def waves(x):
    for _ in range(8):
        x = x.sin()
    return x

def recomputed_waves(x):
    return checkpoint(waves, x, use_reentrant=False)

with simulate(announce=False):
    for f in [waves, recomputed_waves]:
        x = torch.ones(250_000, device="cuda", requires_grad=True)  # 1 MB
        with simulate() as gpu:
            loss = f(x).sum()
            waiting = gpu.held_bytes
            loss.backward()
        peak = gpu.peak_bytes
        print(f"{f.__name__:17}{waiting / 1e6:.0f} MB kept, peak {peak / 1e6:.0f} MB")

# %% [markdown]
# No activation is kept for backward any more, yet the peak is the same! With one checkpoint around
# the whole function, backward computes all the activations again at the same time.
#
# To save memory, cut the model into **several** groups of layers, with one checkpoint for each.
# Only the input of each group is kept, and backward rebuilds one group at a time. Groups are easy
# to make: a slice of an `nn.Sequential`, such as `model[0:2]`, is an `nn.Sequential` too.

# %% include run_in_groups.py

# %% [markdown]
# ## Where the time goes
#
# Do not guess what is slow. A **profiler** measures where a program spends its time.
# `torch.profiler` records every operation in a block. These are real times, from the CPU that ran
# this cell, so yours will differ.

# %% varies timings
import os

from torch.profiler import ProfilerActivity, profile

os.environ["KINETO_LOG_LEVEL"] = "6"  # or the profiler announces each start and stop

def cosine(a, b):
    return a @ b / (a.norm() * b.norm())

rows, query = torch.randn(500, 64), torch.randn(64)
with profile(activities=[ProfilerActivity.CPU], acc_events=True) as record:
    looped = torch.stack([cosine(row, query) for row in rows])

print(f"{'operation':26}{'calls':>6}{'self ms':>9}{'total ms':>10}")
for op in sorted(record.key_averages(), key=lambda op: -op.self_cpu_time_total)[:5]:
    own, total = op.self_cpu_time_total / 1000, op.cpu_time_total / 1000
    print(f"{op.key:26}{op.count:6}{own:9.1f}{total:10.1f}")

# %% [markdown]
# `aten::` is the prefix of torch's built-in operations. Some of them are not in our code, because
# operations call each other: `as_strided` makes a view, and `empty` makes room for a result. The
# *total* time of an operation includes those that it calls, and its *self* time does not. So sort
# by self time.
#
# Then read the number of calls. A few slow calls mean that the time goes into arithmetic. Hundreds
# of very short calls, as here, usually mean a Python loop. Starting each call then costs more than
# its arithmetic. `record.key_averages().table()` prints all the columns, and on a real card
# `ProfilerActivity.CUDA` adds the GPU's times.
#
# ## `vmap`
#
# The usual cure for a loop is broadcasting. When a function is written for one example and is
# awkward to rewrite, `torch.vmap` does it for you: it returns a function that takes a whole batch
# of examples. This calls your function only **once**, and each operation in it works on the whole
# batch.
#
# `in_dims` has one entry for each argument. `0` means that the examples lie along dimension 0 of
# that argument. `None` means that all examples get the same, whole argument. The function may not
# use `item()`, or an `if` on a tensor's value.

# %%
all_cosines = torch.vmap(cosine, in_dims=(0, None))
torch.testing.assert_close(all_cosines(rows, query), looped)
all_cosines(rows, query).shape

# %% [markdown]
# `torch.func.grad(f)` also makes a new function. `f` must return one number. The new function takes
# the same arguments, and returns the gradient of that number with respect to the first argument.

# %%
def height(w, x):
    return (w * w * x).sum()

torch.func.grad(height)(torch.tensor([1.0, 3.0]), torch.tensor([10.0, 10.0]))

# %% include example_gradients.py

# %% [markdown]
# ## A word on `torch.compile`
#
# Each operation in `(x * 2 + 1).relu()` reads a whole tensor from memory and writes another.
# `model = torch.compile(model)` records what the model does, and generates faster code for it. That
# code *fuses* such a chain of operations: it does them all in one pass over the memory.
#
# The first call takes seconds or minutes, and an input of a new shape may be compiled again. An
# `item()`, a `print` or an `if` on a tensor's value can cut the model into pieces that are compiled
# separately, so that less is fused.
#
# It needs a compiler, so it is not run here. Use it last: first make the code right, then remove
# the loops and the waits, and then time it with and without, after a warm-up.

# %% include project.py

# %% [markdown]
# ## Summary
#
# | To | Write | Beware |
# | :--- | :--- | :--- |
# | Know a dtype | `torch.finfo(dtype)` | float16 ends at 65,504, and bfloat16 is coarse |
# | Square or add up | `x.float()` first, narrow last | After an overflow, it is too late |
# | Subtract large numbers | Subtract first, square afterwards | The shared digits cancel |
# | Take logarithms of probabilities | `logsumexp`, `log_softmax` | Never `softmax` and then `log` |
# | Compare floats | `torch.testing.assert_close` | `error > limit` is false for NaN |
# | Quantise | `(w / scale).round().to(torch.int8)` | An outlier spoils the scale |
# | Find a NaN | `isfinite`, forward hooks, `detect_anomaly` | Give `log` a safe input |
# | Train in 16 bits | `autocast`, with `GradScaler` for float16 | Forward only |
# | Measure memory | `reset_peak_memory_stats`, `max_memory_allocated` | The peak must fit |
# | Predict | `torch.inference_mode()` | Its results are not for training |
# | Trade time for memory | `checkpoint(f, x, use_reentrant=False)` | Several groups, not one |
# | Find and remove a loop | `torch.profiler`, `torch.vmap` | Read the number of calls |

# %% terms [markdown]
# - **exponent**: The bits of a float that choose a power of two. More of them give a larger range.
# - **fraction**: The bits of a float that choose a number between one power of two and the next. It
#   is also called the mantissa.
# - **precision**: How many correct digits a dtype can hold.
# - **underflow**: What happens when a result is too close to zero for its dtype, and becomes 0.
# - **cancellation**: The loss of correct digits when two almost equal, rounded numbers are
#   subtracted.
# - **quantisation**: Storing numbers as small integers, together with a scale to multiply them by.
# - **forward hook**: A function that PyTorch calls each time a layer has run, with the layer, its
#   inputs and its output.
# - **mixed precision**: Running some operations in 16 bits, and those that need more range or
#   precision in float32.
# - **loss scaling**: Multiplying the loss by a large number before the backward pass, so that
#   float16 gradients do not underflow.
# - **activations**: The outputs of a model's layers. In training they are kept in memory for the
#   backward pass.
# - **inference**: Using a model only to predict, without training it.
# - **activation checkpointing**: Saving memory by not keeping some activations, and computing them
#   again during the backward pass.
# - **profiler**: A tool that measures where a program spends its time.

# %% [markdown]
# ## Read next
#
# - [Numerical accuracy](https://docs.pytorch.org/docs/stable/notes/numerical_accuracy.html), in
#   PyTorch's documentation, explains why results differ between devices and dtypes.
# -
#   [Automatic Mixed Precision examples](https://docs.pytorch.org/docs/stable/notes/amp_examples.html)
#   shows `autocast` and `GradScaler` in more kinds of training loop.
