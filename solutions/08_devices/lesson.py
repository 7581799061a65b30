# ---
# jupyter:
#   tensortutor:
#     sittings: [90, 70]
#     needs: [05_broadcasting, 07_autograd]
#     route: systems
#     grade_lessons: false
# ---

# %% [markdown]
# # Devices
#
# After this chapter you can write code that runs unchanged on a CPU and on a GPU. You can repair
# the error that says two tensors are on different devices. And you can find the lines that make a
# GPU wait.
#
# **You do not need a GPU.** If there is none that works, the chapter simulates one. The simulator
# computes real values on the CPU, but follows a GPU's rules and raises a GPU's errors. It cannot
# tell you how fast anything is. The stored outputs and every check come from the simulator, so your
# marks are the same on any machine.

# %% setup
# %load_ext tensortutor
import io

import torch
from torch import nn

from tensortutor import check, describe, devices, require, tabulate
from tensortutor.devices import device_probe, require_device, require_traffic, simulate

# %%
devices.simulate_if_needed()

# %% [markdown]
# ## Two memories
#
# The CPU is the processor that runs Python. A **GPU** (graphics processing unit, or graphics card)
# is a second processor, which does thousands of simple calculations at the same time. It has a
# memory of its own. Every tensor is stored in one of the two memories, and its **device** says
# which.
#
# **CUDA** is NVIDIA's software for computing on its GPUs. So torch calls such a GPU `"cuda"`, and
# `"cuda:0"` is the first one. The CPU with its memory is also called the **host**. Where people say
# "host and device", the device is the GPU.

# %%
print(torch.cuda.is_available(), torch.cuda.device_count())

# %%
x = torch.tensor([1.0, 2.0, 3.0])
y = x.to("cuda")
print(x.device, x.is_cuda, x.type())
print(y.device, y.is_cuda, y.type())

# %% [markdown]
# An operation runs where its inputs are, and leaves its result there.

# %%
describe(y * 10)

# %% [markdown]
# Code that says `"cuda"` fails on a machine with no NVIDIA GPU. The error is
# `Torch not compiled with CUDA enabled`, or says that no driver was found. So **choose the device
# once**, at the top of the program, and use that variable everywhere.

# %%
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
device, device.type

# %% [markdown]
# `is_available()` is also true for a GPU that is too old for your version of PyTorch. Then every
# operation on it fails with `no kernel image is available`. So the first cells of this chapter
# tried one small operation before they chose.
#
# A number after the colon must name a GPU that exists. GPUs are numbered from 0. (The message below
# mentions `CUDA_VISIBLE_DEVICES`. That is a setting which can hide some GPUs from a program. You
# do not need it yet: the section "Other cards" explains it.)

# %% raises
x.to(f"cuda:{torch.cuda.device_count()}")

# %% include pick_device.py

# %% [markdown]
# ## `to` returns a copy
#
# `to` does not move a tensor. It makes a copy on the other device, and **returns the copy**. If you
# do not assign the copy to a name, it is lost. Nothing warns you, and the program continues on the
# CPU.

# %%
batch = torch.ones(2)
batch.to(device)
print(batch.device)

batch = batch.to(device)
print(batch.device)

# %% [markdown]
# If the tensor is already on that device, `to(device)` copies nothing and returns the tensor
# itself. So an extra `to` costs almost nothing. But take care: the code below changes `x` when the
# target is the CPU, and does not when it is the GPU.

# %%
for target in ["cpu", "cuda"]:
    x = torch.zeros(2)
    moved = x.to(target)
    moved += 1
    print(target, moved is x, x)

# %% [markdown]
# `x.cuda()` and `x.cpu()` are short for `to("cuda")` and `to("cpu")`. `to` can also change the
# dtype. In a copy to the GPU, the CPU normally converts **first**, and then sends the converted
# values. `x.to(other)` takes both device and dtype from another tensor.

# %%
print(x.cuda().cpu())
print(x.to(device, torch.float16))
print(torch.arange(3).to(y))

# %% [markdown]
# The dtype decides how many bytes are sent. Here is a real photograph, with a few pixels from the
# cat's eye, and its size in two dtypes.

# %%
from skimage import data

from tensortutor import show

photo = torch.from_numpy(data.chelsea())
show.images(photo=photo)
show(red=photo[110:113, 165:171, 0])
print(f"{photo.nbytes:,} bytes as uint8, {photo.float().nbytes:,} as float32")

# %% [markdown]
# *Photograph: Chelsea the cat, by Stefan van der Walt (CC0), from scikit-image.*

# %% include prepare_images.py

# %% [markdown]
# ## One operation, one device
#
# The rule is that **all tensors of one operation must be on the same device**. torch does not move
# one of them for you. It raises this very common error:

# %% raises
y + torch.ones(3)

# %% [markdown]
# Other operations use other words, and some say which argument is on the wrong device.

# %% raises
torch.cat([y, torch.ones(3)])

# %% [markdown]
# The repair is always the same. Print the `device` of each input. Then find the line that made the
# tensor that is on the wrong device, and correct that line.
#
# The rule has a few exceptions. The next cell shows the three that you will meet most often:
#
# 1. A 0-dim tensor on the CPU counts as a plain number in arithmetic and comparisons.
# 2. Indices and masks in square brackets may be on the CPU, even if the tensor is on the GPU.
# 3. Assignment to a slice copies the values from any device.

# %%
print(y * torch.tensor(2.0))
print(y[torch.tensor([2, 0])])

z = y.clone()
z[:2] = torch.tensor([8.0, 9.0])
print(z)

# %% [markdown]
# Cases that look similar still fail. A tensor of shape `[1]` is not 0-dim. `total += y.sum()`
# fails if `total` is a 0-dim tensor on the CPU, because the result would have to be written there.
# `gather` and `index_select` need their indices on the tensor's device. And a vector of indices on
# the GPU cannot pick from a CPU tensor:

# %% raises
torch.tensor([10, 20, 30])[torch.tensor([2, 0], device=device)]

# %% include where_it_lands.py

# %% [markdown]
# ## Make it where it is needed
#
# The tensor on the wrong device is often one that a function made for itself. That is because
# factories such as `zeros` and `arange` use the CPU, unless you pass `device=`. Inside a function,
# **take the device from the input**: then the function works anywhere, and needs no extra argument.

# %%
print(torch.arange(3, device=y.device))
print(torch.zeros_like(y))  # y's device, dtype and shape
print(y.new_ones(2, 2))  # y's device and dtype

# %% [markdown]
# `with torch.device(device):` changes the default device inside its block.
# `torch.set_default_device` changes it for the rest of the program. That is useful in a notebook,
# but avoid it in code that other people import.

# %%
with torch.device(device):
    print(torch.eye(2))

# %% [markdown]
# A copy between the two memories is called a **transfer**. A transfer to the GPU is an *upload*.
# Transfers are far slower than reading the GPU's own memory, so make as few as you can.
#
# `torch.zeros(n).to(device)` fills the CPU's memory, and then makes a transfer.
# `torch.zeros(n, device=device)` gives the same result with no transfer.
# `torch.tensor(data, device=device)` does make a transfer, because the data starts in Python.
#
# A `simulate()` block counts transfers, even on a machine that has a real GPU. It also counts
# *synchronisations*: the times that the CPU waits for the GPU. The second sitting explains those.

# %%
with simulate() as gpu:
    torch.zeros(1000, 1000).to("cuda")
    print(gpu)
    gpu.reset()
    torch.zeros(1000, 1000, device="cuda")
    print(gpu)

# %% [markdown]
# Each device has its own random generator, and `torch.manual_seed` seeds them all. One seed gives
# the same numbers again on the same device, but the CPU and a GPU draw different numbers from it.

# %%
def seeded(device):
    torch.manual_seed(0)
    return torch.rand(3, device=device).cpu()

for one, other in [("cpu", "cpu"), ("cuda", "cuda"), ("cpu", "cuda")]:
    same = torch.equal(seeded(one), seeded(other))
    print(f"the same numbers on {one} and on {other}:", same)

# %% include discounted.py
# %% include shift_right.py

# %% [markdown]
# ## Coming back
#
# NumPy can read only the CPU's memory. The same is true of libraries that use NumPy, such as
# matplotlib.

# %% raises
y.numpy()

# %% [markdown]
# `cpu()` copies a tensor back to the CPU. `item()`, `tolist()` and `print` make that transfer for
# you.

# %%
print(y.cpu().numpy(), y.tolist(), y.sum().item())

# %% include to_array.py

# %% [markdown]
# Bring back as little as you can. The next cell finds the largest of a million numbers in two ways.
# The first way copies all of them to the CPU, and searches there. The second **computes on the GPU
# and brings back only the result**.

# %%
with simulate() as gpu:
    scores = torch.rand(1000, 1000, device="cuda")
    scores.cpu().max().item()
    print(gpu)
    gpu.reset()
    scores.max().item()
    print(gpu)

# %% include accuracy.py

# %% [markdown]
# ## Batches and modules
#
# A real batch is often a dict or a tuple of tensors, with a few strings among them. A list, tuple
# or dict has no method `to`, so you must move each tensor in it. The `for` loop below does not
# work: it only gives the name `part` to each copy, and the list keeps the old tensors. Build a new
# list instead.

# %%
batch = [torch.ones(2), torch.zeros(2)]
for part in batch:
    part = part.to(device)
print([part.device.type for part in batch])

batch = [part.to(device) for part in batch]
print([part.device.type for part in batch])

# %% include move_batch.py

# %% [markdown]
# A module's `to` is different from a tensor's: it changes the module **in place**. A module can
# hold three kinds of tensor:
#
# | Kind | Made with | Trained | Moved by `to` |
# | :--- | :--- | :--- | :--- |
# | Parameter | `self.name = nn.Parameter(t)` | Yes | Yes |
# | **Buffer** | `self.register_buffer("name", t)` | No | Yes |
# | Plain attribute | `self.name = t` | No | No |
#
# `model.state_dict()` returns a dict of the parameters and buffers, by name. This is what you save
# to keep a trained model. Plain attributes are not in it. `model.load_state_dict(state)` does the
# opposite: it copies the values from such a dict into the model.

# %%
class Scale(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(2))
        self.register_buffer("offset", torch.ones(2))
        self.forgotten = torch.ones(2)

model = Scale()
model.to(device)
print(model.weight.device, model.offset.device, model.forgotten.device)
print(list(model.state_dict()))

# %% [markdown]
# A module has no attribute `device`, so read the device of its first parameter. A module does not
# move its inputs: you must do that.

# %%
layer = nn.Linear(2, 1).to(device)
next(layer.parameters()).device

# %% raises
layer(torch.ones(4, 2))

# %% include predict.py
# %% include Standardise.py

# %% [markdown]
# Autograd records a copy to another device like any other operation. So if you move a tensor that
# requires grad, the copy is **not a leaf**. The gradient goes back to the original on the CPU, and
# the copy gets no `.grad`. Create a tensor that you want to train directly on its device.

# %%
original = torch.ones(2, requires_grad=True)
w = original.to(device)
(3 * w).sum().backward()
print(w.is_leaf, original.grad)

w = torch.ones(2, device=device, requires_grad=True)
(3 * w).sum().backward()
print(w.is_leaf, w.grad)

# %% include trainable_copy.py

# %% [markdown]
# ## Files remember their device
#
# `torch.save(value, file)` writes a tensor, or a dict of tensors, to a file. `torch.load(file)`
# reads it again. The file records each tensor's device, and `torch.load` puts the tensor back on
# that device. (An `io.BytesIO` is a file held in memory. A path works the same way.)

# %%
file = io.BytesIO()
torch.save(Scale().to(device).state_dict(), file)
checkpoint = file.getvalue()

torch.load(io.BytesIO(checkpoint))["offset"]

# %% [markdown]
# So a file that was saved from a GPU fails to load on a machine with no GPU. Inside `gpu.hidden()`,
# the simulator acts as such a machine:

# %% raises
with simulate() as gpu, gpu.hidden():
    torch.load(io.BytesIO(checkpoint))

# %% [markdown]
# `map_location` says where the tensors should go instead. `"cpu"` works on every machine, and
# `load_state_dict` then copies the values to wherever the model is.

# %%
with simulate() as gpu, gpu.hidden():
    state = torch.load(io.BytesIO(checkpoint), map_location="cpu")
print(state["offset"])

model = Scale().to(device)
model.load_state_dict(state)
print(model.offset)

# %% include restore.py

# %% [markdown]
# ---
#
# **End of the first sitting.** Your code now runs on either device. The second sitting is about not
# keeping the GPU waiting. When you come back, run the first cell of the chapter, and then this one.

# %%
devices.simulate_if_needed()

# %% [markdown]
# ## The CPU runs ahead
#
# GPU operations are **asynchronous**: the call returns before the work is done. Python only puts
# the operation in a queue, and continues with the next line while the GPU works. So Python can
# queue the next operations before the GPU needs them.
#
# But sometimes Python needs a value from the GPU. The CPU must then wait until the whole queue is
# finished, and afterwards the GPU has nothing to do until new work arrives. Such a wait is
# called a **synchronisation**. A transfer normally causes one, however small it is.
#
# The loop below calls `item()` in every step, which is a common mistake. `gpu.timeline()` draws
# what happened, in order from top to bottom. It shows where the CPU waits, each copy with its
# direction and size, and how many operations ("ops") the GPU got in between.

# %%
with simulate() as gpu:
    total = 0.0
    for _ in range(4):
        loss = torch.rand(100, device="cuda").mean()  # stands for a training step
        total += loss.item()
gpu.timeline()

# %% [markdown]
# Keep the running total on the GPU, and ask for it once. In real training the loss has a graph. Use
# `detach`, or the total keeps the graph of every step in memory.

# %%
with simulate() as gpu:
    total = 0.0
    for _ in range(4):
        loss = torch.rand(100, device="cuda").mean()  # stands for a training step
        total += loss.detach()  # a tensor from here on
    total = total.item()
gpu.timeline()

# %% include mean_loss.py

# %% [markdown]
# `item` is not the only cause of a wait:
#
# - An `if` on a GPU tensor waits, because Python needs to know whether it is true. To find out,
#   Python calls `bool()` on the tensor, so the timeline shows this wait as `bool()`.
# - Printing a GPU tensor waits, because `print` needs the values.
# - `x[mask]` waits if the mask is on the GPU. The CPU keeps every tensor's shape, and the length of
#   this result depends on the values in the mask. For the same reason, `x.nonzero()` (the positions
#   of the elements that are not 0) and `x.unique()` (the distinct values) wait if `x` is on the
#   GPU.
#
# `torch.where(mask, a, b)` and `clamp` do not wait, since the shape of their result is known in
# advance. `x.masked_fill(mask, value)` does not wait either, if `value` is a plain number.

# %%
with simulate() as gpu:
    x = torch.arange(-2.0, 3.0, device="cuda")
    if x.max() > 1:
        x[x > 0].sum()
    print(x)
    torch.where(x > 0, x, 0).sum()
gpu.timeline()

# %% [markdown]
# To find the waits in a real program, call `torch.cuda.set_sync_debug_mode("warn")`. torch then
# gives a warning at nearly every one.

# %% include count_waits.py
# %% include clip_norm.py
# %% include why_item_is_slow.py

# %% [markdown]
# ## Errors arrive late
#
# Suppose that a tensor of indices or labels holds a value that is out of range. On the CPU, using
# it raises an error at once. A real GPU finds the mistake later, when Python may already be some
# lines further on. A later, correct line then fails with
# `CUDA error: device-side assert triggered`. After that, CUDA does not work until you restart
# Python. (In a notebook, choose "Restart Kernel".)
#
# To find the faulty line, run the same code on the CPU. Or use an *environment variable*: a named
# piece of text that a program is given when it starts. In a Linux terminal, you write it before the
# command. `CUDA_LAUNCH_BLOCKING=1 python train.py` makes the CPU wait for every GPU operation, so
# the error appears at the line that caused it.
#
# The simulator has no queue, so it gives you the CPU's error:

# %% raises
with simulate():
    scores = torch.zeros(1, 10, device="cuda")  # the classes are 0 to 9
    nn.functional.cross_entropy(scores, torch.tensor([10], device="cuda"))

# %% [markdown]
# ## Uploading without waiting
#
# Training usually uploads a new batch in every step. With `non_blocking=True`, `to` puts the copy
# in the queue, and Python continues without waiting for it to finish.
#
# This works best from **pinned memory**: a part of the CPU's memory that the operating system never
# moves. The GPU can read pinned memory without help. From ordinary memory, the CPU must first copy
# the data into pinned memory. `pin_memory()` returns a pinned copy of a CPU tensor, or the tensor
# itself if it is already pinned.

# %%
with simulate() as gpu:
    pinned = torch.ones(1000).pin_memory()  # a copy, still on the CPU
    print(pinned.device, pinned.is_pinned())
    for _ in range(2):
        pinned.to("cuda").sum()
    for _ in range(2):
        pinned.to("cuda", non_blocking=True).sum()
gpu.timeline()

# %% [markdown]
# Pinning is a copy too, so it takes time. It helps if you pin a tensor once and upload it often, or
# if the next batch is pinned while the GPU works on this one. (PyTorch's `DataLoader`, which makes
# batches in chapter 11, has the option `pin_memory=True` for that.)
#
# Two mistakes give wrong values and no error. The simulator cannot show them, since its copies
# finish at once.
#
# - Do not write into a pinned tensor while its upload may still be in the queue.
# - A non-blocking copy **to the CPU** returns before the values have arrived. Before you read them,
#   call `torch.cuda.synchronize()`, which waits until the queue is empty.

# %% [markdown]
# `non_blocking=True` changes one more thing. If the same `to` also changes the dtype, the **GPU**
# converts, after the copy. So these 1,000 pixels are sent as one byte each, and not as four:

# %%
pixels = torch.zeros(1000, dtype=torch.uint8)
for non_blocking in [False, True]:
    with simulate(announce=False) as gpu:
        pixels.to("cuda", torch.float32, non_blocking=non_blocking)
    print(f"non_blocking={non_blocking}: {gpu.bytes_to_device:,} bytes")

# %% include upload.py

# %% [markdown]
# ## Timing rightly
#
# A call only puts its operation in the queue. So if you read the clock before and after it, you
# measure almost none of the GPU's work. A correct timing has three parts:
#
# 1. **Warm up**: run the work once without timing it. The first call is slower, because it also
#    loads code and reserves memory.
# 2. Call `torch.cuda.synchronize()` **before starting** the clock, to leave out earlier work.
# 3. Call it again **before stopping** the clock, to include all of this work.
#
# `torch.utils.benchmark.Timer` does all three for you. The next cell uses it to compare the two
# devices, but only on a real GPU. If you have one, look for the size at which it becomes faster
# than your CPU. For small matrices it is usually slower, because starting a GPU operation takes a
# fixed time.

# %%
def seconds_per_product(size, device):
    from torch.utils.benchmark import Timer

    a = torch.rand(size, size, device=device)
    timer = Timer("a @ a", globals={"a": a}, num_threads=torch.get_num_threads())
    return timer.blocked_autorange(min_run_time=0.1).median

if devices.simulating():
    print("No real GPU here, so there is nothing to time.")
else:
    import matplotlib.pyplot as plt

    sizes = [8, 32, 128, 512, 2048]
    for name, label in [("cpu", "CPU"), ("cuda", torch.cuda.get_device_name())]:
        seconds = [seconds_per_product(n, name) for n in sizes]
        plt.loglog(sizes, seconds, "o-", label=label)
    plt.xlabel("n")
    plt.ylabel("seconds for one product of n × n matrices")
    plt.legend()
    plt.show()

# %% include time_on_gpu.py

# %% [markdown]
# ## Other cards
#
# A server may have several GPUs. The environment variable `CUDA_VISIBLE_DEVICES` says which of them
# a program can see. If you start it with `CUDA_VISIBLE_DEVICES=2 python train.py`, it sees only the
# third GPU, and calls that one `cuda:0`. An empty value hides them all, so you can test that your
# code runs without a GPU.
#
# Set the variable before you start Python. Once a program has started CUDA, a change has no effect.
# Chapter 17 shows how to use several GPUs together.
#
# On a Mac with Apple silicon the GPU is called `"mps"`. It mostly follows the rules of this
# chapter, but has no float64. `torch.accelerator` finds whichever kind the machine has.
#
# While the simulator runs, the next line says `cuda` even on a Mac. To see your own machine's
# answer, run it in a new notebook.

# %%
torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")

# %% [markdown]
# ## All together
#
# A training program moves the model once, and makes the optimizer after that. An optimizer may keep
# tensors of its own. Adam's two averages, for example, must be on the same device as their
# parameter. In the loop, each batch is uploaded, and almost nothing comes back.

# %% include train_epoch.py

# %% include project.py

# %% [markdown]
# ## Summary
#
# | To | Write | Beware |
# | :--- | :--- | :--- |
# | Choose a device | `"cuda" if torch.cuda.is_available() else "cpu"` | Do it once |
# | Move a tensor | `x = x.to(device)` | Keep the result. It is `x` itself if already there |
# | Move a module | `model.to(device)` | Plain attributes do not move: use `register_buffer` |
# | Make a tensor | `device=x.device`, `zeros_like(x)`, `x.new_zeros(n)` | The default is the CPU |
# | Make a trainable one | `device=device, requires_grad=True` | Do not move it afterwards |
# | Add `c` (CPU) to `g` (GPU) | `g + c.to(g.device)` | Only a 0-dim `c` needs no `to` |
# | Get values | `item()`, `tolist()`, `detach().cpu().numpy()` | Each waits, so ask once |
# | Avoid hidden waits | `where`, `clamp`, `masked_fill` | `if`, `print` and `x[gpu_mask]` wait |
# | Upload and go on | `pin_memory()`, then `non_blocking=True` | Pin once, if you can |
# | Load a file | `torch.load(file, map_location="cpu")` | Files remember their device |
# | Time | Warm up, and `synchronize()` before each reading | Calls return before the work ends |
# | Find a device-side assert | Run on the CPU, or with `CUDA_LAUNCH_BLOCKING=1` | It appears late |

# %% terms [markdown]
# - **GPU**: A processor that does thousands of simple calculations at the same time, and has a
#   memory of its own.
# - **device**: The place where a tensor is stored and computed: the CPU or a GPU.
# - **CUDA**: NVIDIA's software for computing on its GPUs. In PyTorch, `"cuda"` is the name of such
#   a GPU.
# - **host**: The CPU and its memory, as opposed to the GPU.
# - **transfer**: A copy of data between the CPU's memory and a GPU's memory.
# - **asynchronous**: Said of a call that returns before its work is done. GPU operations are
#   asynchronous.
# - **synchronisation**: A point where the CPU waits until the GPU has finished all the work in its
#   queue.
# - **pinned memory**: A part of the CPU's memory that the operating system never moves, so that a
#   GPU can read it directly.

# %% [markdown]
# ## Read next
#
# - [CUDA semantics](https://docs.pytorch.org/docs/stable/notes/cuda.html), in PyTorch's
#   documentation, says more about asynchronous operations and pinned memory.
