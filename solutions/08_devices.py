# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [05_broadcasting, 07_autograd]
#     grade_lessons: false
# ---

# %% [markdown]
# # Devices
#
# After this chapter you can write code that runs unchanged on a CPU and on a GPU, repair the "same
# device" error at a glance, and spot the innocent lines that make a GPU stand idle.
#
# **You do not need a GPU.** If there is none, the chapter simulates one. The simulator computes
# real values on the CPU, follows CUDA's rules and raises CUDA's errors. It cannot tell you how fast
# anything is, and never pretends to. The stored outputs and every check come from the simulator,
# so your marks are the same on any machine.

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
# A GPU is a second computer inside yours, with thousands of small cores and **a memory of its
# own**. Every tensor lives in one of the two memories, and its `device` says which. `"cuda"` is
# torch's name for an NVIDIA GPU, and `"cuda:0"` is the first of them. People also say *host* for
# the CPU's side and *device* for the GPU's.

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
# Code with `"cuda"` written all over it fails on a laptop, with `Torch not compiled with CUDA
# enabled` or a complaint about the driver. So **choose the device once**, at the top, and pass it
# along.

# %%
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
device, device.type

# %% [markdown]
# A number after the colon must name a card that exists. They count from 0.

# %% raises
x.to(f"cuda:{torch.cuda.device_count()}")

# %% exercise pick_device [markdown]
# ### Pick a device
#
# A script has a `--cpu` switch, for debugging. Return a `torch.device`: the GPU if the machine has
# one and `force_cpu` is false, and otherwise the CPU.
#
# Hint: Two things must hold for the GPU to be chosen. Which call tells you the first?
#
# Hint: `torch.cuda.is_available` is a function. Without its parentheses it is always true.

# %% answer
def pick_device(force_cpu):
    """bool -> torch.device"""
    ### BEGIN SOLUTION
    return torch.device("cuda" if torch.cuda.is_available() and not force_cpu else "cpu")
    ### END SOLUTION

# %% check
def probe(answer, has_gpu, force_cpu):
    with simulate(announce=False) as gpu:
        if has_gpu:
            chosen = answer(force_cpu)
        else:
            with gpu.hidden():
                chosen = answer(force_cpu)
    message = f"Return a `torch.device`, not a `{type(chosen).__name__}`."
    require(isinstance(chosen, torch.device), message, "wrong-type")
    wanted = {(True, False): "cuda"}.get((has_gpu, force_cpu), "cpu")
    message = f"It chose {chosen}, where {wanted} is right."
    require(str(chosen) in (wanted, f"{wanted}:0"), message, "wrong-device")

check(pick_device, None, [(True, False), (True, True), (False, False)], probe=probe)
### BEGIN HIDDEN TESTS
check(pick_device, None, [(False, True)], probe=probe, hidden="the switch on a machine with no GPU")
### END HIDDEN TESTS

# %% twin
def pick_device(force_cpu):
    if force_cpu or torch.cuda.device_count() == 0:
        return torch.device("cpu")
    return torch.device("cuda", 0)

# %% wrong wrong-device
def pick_device(force_cpu):
    return torch.device("cuda" if torch.cuda.is_available and not force_cpu else "cpu")

# %% wrong wrong-type
def pick_device(force_cpu):
    return "cuda" if torch.cuda.is_available() and not force_cpu else "cpu"

# %% [markdown]
# ## `to` returns a copy
#
# A tensor never leaves its memory. `to` makes a copy in the other one and **returns the copy**. If
# you do not keep it, nothing happens and nothing warns you: the program goes on, on the CPU.

# %%
batch = torch.ones(2)
batch.to(device)
print(batch.device)

batch = batch.to(device)
print(batch.device)

# %% [markdown]
# If the tensor is already there, `to` returns the tensor itself, for free. So a spare `to` costs
# nothing, but it hides a trap: this code changes `x` on a laptop, and leaves it alone on a GPU.

# %%
for target in ["cpu", "cuda"]:
    x = torch.zeros(2)
    moved = x.to(target)
    moved += 1
    print(target, moved is x, x)

# %% [markdown]
# `x.cuda()` and `x.cpu()` are short for `to("cuda")` and `to("cpu")`. `to` can also change the
# dtype, which on the way to the GPU happens **before** the copy. `x.to(other)` takes both device
# and dtype from another tensor.

# %%
print(x.cuda().cpu())
print(x.to(device, torch.float16))
print(torch.arange(3).to(y))

# %% exercise prepare_images [markdown]
# ### Fix the bug: the images that never left
#
# `images` holds pixels from 0 to 255 as `uint8`, on the CPU. The function should return them on
# `device`, as float32 from 0 to 1. It raises no error, yet the GPU stays idle.
#
# Repair it. A float32 takes four bytes and a `uint8` one, so also see to it that only **one byte
# per pixel** travels.
#
# Hint: What becomes of the tensor that `to` returns?
#
# Hint: Move first and divide afterwards. Dividing integers with `/` gives float32.

# %% answer
def prepare_images(images, device):
    """uint8 [batch, height, width] on the CPU -> float32 [batch, height, width] on `device`"""
    ### BEGIN SOLUTION
    return images.to(device) / 255
    ### END SOLUTION

# %% check
def expected(images, device):
    return tabulate(images.shape, lambda *pixel: int(images[pixel]) / 255, torch.float32)

def inputs(draw):
    return draw.ints("batch height width", high=256).to(torch.uint8), "cuda"

def probe(answer, images, device):
    return device_probe("cpu", "cuda", bytes_to_device=images.numel(), to_host=0)(
        answer, images, device
    )

check(prepare_images, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
check(prepare_images, expected, inputs, probe=probe, hidden="larger images")
### END HIDDEN TESTS

# %% twin
def prepare_images(images, device):
    images = images.to(device=device)
    return images.float().div(255)

# %% bug wrong-device
def prepare_images(images, device):
    images = images / 255
    images.to(device)
    return images

# %% wrong too-many-transfers
def prepare_images(images, device):
    return (images / 255).to(device)

# %% wrong wrong-device
def prepare_images(images, device):
    return images.cuda() / 255

# %% [markdown]
# ## One operation, one device
#
# torch does not guess which of two tensors you would like to have moved. Here is the error that
# everyone meets in their first week:

# %% raises
y + torch.ones(3)

# %% [markdown]
# Other operations word it differently, and some name the argument at fault.

# %% raises
torch.cat([y, torch.ones(3)])

# %% [markdown]
# The repair is always the same. Print the `device` of each input, and go back to **where the stray
# one was made**.
#
# The rule has three exceptions. A **0-dim** CPU tensor counts as a plain number in arithmetic and
# comparisons. **Indices and masks** in square brackets may be on the CPU. And **assignment** to a
# slice, like `copy_`, copies from anywhere.

# %%
print(y * torch.tensor(2.0))
print(y[torch.tensor([2, 0])])

z = y.clone()
z[:2] = torch.tensor([8.0, 9.0])
print(z)

# %% [markdown]
# They are narrow. A tensor of shape `[1]` is not 0-dim. `gather`, `index_select` and embeddings
# want their indices on the same device. And GPU indices cannot pick from a CPU tensor:

# %% raises
torch.tensor([10, 20, 30])[torch.tensor([2, 0], device=device)]

# %% exercise where_it_lands [markdown]
# ### Predict the devices
#
# `g` is on the GPU and `c` is on the CPU. Both hold the integers `[1, 0, 2]`. For each expression
# write `"cuda"` or `"cpu"`, for the device of its result, or `"error"`.
#
# Hint: Work out the device and the number of dimensions of each operand first.
#
# Hint: `sum()` gives a 0-dim tensor on the device of its input. The exception is only for a 0-dim
# tensor on the CPU, and only for CPU indices.

# %% answer
def where_it_lands():
    ### BEGIN SOLUTION
    return {
        "g + c": "error",
        "g + c.sum()": "cuda",
        "g.sum() + c": "error",
        "g + c[:1]": "error",
        "g[c]": "cuda",
        "c[g]": "error",
        "c * g.sum().item()": "cpu",
    }
    ### END SOLUTION

# %% check
def outcome(expression):
    with simulate(announce=False):
        c = torch.tensor([1, 0, 2], device="cpu")
        try:
            return eval(expression, {"c": c, "g": c.cuda()}).device.type
        except RuntimeError:
            return "error"

def expected():
    lines = "g + c", "g + c.sum()", "g.sum() + c", "g + c[:1]", "g[c]", "c[g]", "c * g.sum().item()"
    return {line: outcome(line) for line in lines}

check(where_it_lands, expected, [()], prediction=True)
### BEGIN HIDDEN TESTS
check(where_it_lands, expected, [()], prediction=True, hidden="the same expressions")
### END HIDDEN TESTS

# %% twin
def where_it_lands():
    refused = dict.fromkeys(["g + c", "g.sum() + c", "g + c[:1]", "c[g]"], "error")
    return refused | {"g + c.sum()": "cuda", "g[c]": "cuda", "c * g.sum().item()": "cpu"}

# %% wrong
def where_it_lands():
    mixed = ["g + c", "g + c.sum()", "g.sum() + c", "g + c[:1]", "g[c]", "c[g]"]
    return dict.fromkeys(mixed, "error") | {"c * g.sum().item()": "cpu"}

# %% wrong
def where_it_lands():
    allowed = dict.fromkeys(["g + c.sum()", "g.sum() + c", "g + c[:1]", "g[c]"], "cuda")
    return allowed | {"g + c": "error", "c[g]": "error", "c * g.sum().item()": "cpu"}

# %% [markdown]
# ## Make it where it is needed
#
# The stray tensor is nearly always one that a function made for itself, since factories such as
# `zeros` and `arange` default to the CPU. They all take `device=`. Inside a function, **take the
# device from the input**: then the function works anywhere, and needs no extra argument.

# %%
print(torch.arange(3, device=y.device))
print(torch.zeros_like(y))  # y's device, dtype and shape
print(y.new_ones(2, 2))  # y's device and dtype

# %% [markdown]
# A `with` block changes the default for all factories in it. `torch.set_default_device` does the
# same for good, which is handy in a notebook and surprising in a library.

# %%
with torch.device(device):
    print(torch.eye(2))

# %% [markdown]
# `torch.zeros(n).to(device)` ends in the same place as `torch.zeros(n, device=device)`, but it
# fills the CPU's memory first and then ships it over. The link between the two memories is far
# slower than the GPU's own memory, so such **transfers** are the thing to count.
# `torch.tensor(data, device=device)` makes one too, since the data starts in Python.
#
# A `simulate()` block counts transfers, even on a machine that has a real GPU. It also counts
# synchronisations, which come later in this chapter.

# %%
with simulate() as gpu:
    torch.zeros(1000, 1000).to("cuda")
    print(gpu)
    gpu.reset()
    torch.zeros(1000, 1000, device="cuda")
    print(gpu)

# %% [markdown]
# One silent difference: each device has its own random generator. `torch.manual_seed` seeds them
# all, but the same seed gives other numbers on the GPU.

# %%
torch.manual_seed(0)
torch.equal(torch.rand(3), torch.rand(3, device=device).cpu())

# %% exercise discounted [markdown]
# ### Discount the future
#
# Each row of `rewards` is one game. Multiply the reward at step `t` by `rate ** t`, counting from
# 0, and return each game's total. It must work on either device, and make no transfer.
#
# Hint: Which factory gives you 0, 1, 2, and so on? Where does it put them unless told?
#
# Hint: Give `arange` the device of `rewards`. `rate` to that power is a vector, which broadcasts
# against the rows.

# %% answer
def discounted(rewards, rate):
    """[games, steps] -> [games], on the device of `rewards`"""
    ### BEGIN SOLUTION
    steps = torch.arange(rewards.size(1), device=rewards.device)
    return (rewards * rate**steps).sum(1)
    ### END SOLUTION

# %% check
def expected(rewards, rate):
    def total(game):
        return sum(float(reward) * rate**t for t, reward in enumerate(rewards[game]))

    return tabulate([len(rewards)], total, torch.float32)

def inputs(draw):
    return draw.floats("games steps"), draw.choice([0.5, 0.9])

probe = device_probe(to_device=0, to_host=0)
check(discounted, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
check(discounted, expected, inputs, probe=probe, hidden="longer games")
### END HIDDEN TESTS

# %% twin
def discounted(rewards, rate):
    steps = torch.ones_like(rewards[0]).cumsum(0) - 1
    return rewards @ rate**steps

# %% wrong explained-error
def discounted(rewards, rate):
    return (rewards * rate ** torch.arange(rewards.size(1))).sum(1)

# %% wrong too-many-transfers
def discounted(rewards, rate):
    return (rewards * rate ** torch.arange(rewards.size(1)).to(rewards.device)).sum(1)

# %% wrong explained-error
def discounted(rewards, rate):
    return (rewards * rate ** torch.arange(rewards.size(1), device="cuda")).sum(1)

# %% exercise shift_right [markdown]
# ### Fix the bug: it worked on my laptop
#
# A language model's input is its target, shifted one place to the right: a column filled with
# `start` comes first, and the last column goes. This version passes every test on a CPU and crashes
# on a GPU. Make it work on both, with no transfer. The result has the dtype of `tokens`.
#
# Hint: Which of the two tensors in the `cat` was made without looking at the input's device?
#
# Hint: `tokens.new_full(shape, value)` takes both device and dtype from `tokens`.

# %% answer
def shift_right(tokens, start):
    """[batch, length] -> [batch, length], on the device of `tokens`"""
    ### BEGIN SOLUTION
    first = tokens.new_full((len(tokens), 1), start)
    return torch.cat([first, tokens[:, :-1]], dim=1)
    ### END SOLUTION

# %% check
def expected(tokens, start):
    return tabulate(tokens.shape, lambda i, j: tokens[i, j - 1] if j else start, tokens.dtype)

def inputs(draw):
    return draw.ints("batch length", low=4), draw.integer(1, 3)

def narrow_inputs(draw):
    return draw.ints("batch length", low=4).int(), draw.integer(1, 3)

probe = device_probe(to_device=0, to_host=0)
check(shift_right, expected, [inputs, narrow_inputs], probe=probe)
### BEGIN HIDDEN TESTS
check(shift_right, expected, inputs, probe=probe, hidden="longer sentences")
### END HIDDEN TESTS

# %% twin
def shift_right(tokens, start):
    shifted = torch.full_like(tokens, start)
    shifted[:, 1:] = tokens[:, :-1]
    return shifted

# %% bug explained-error
def shift_right(tokens, start):
    first = torch.full((len(tokens), 1), start, dtype=tokens.dtype)
    return torch.cat([first, tokens[:, :-1]], dim=1)

# %% wrong too-many-transfers
def shift_right(tokens, start):
    first = torch.full((len(tokens), 1), start).to(tokens)
    return torch.cat([first, tokens[:, :-1]], dim=1)

# %% wrong wrong-device
def shift_right(tokens, start):
    first = torch.full((len(tokens), 1), start, dtype=tokens.dtype)
    return torch.cat([first, tokens[:, :-1].cpu()], dim=1)

# %% [markdown]
# ## Coming back
#
# NumPy, and so matplotlib and pandas, can read only the CPU's memory.

# %% raises
y.numpy()

# %% [markdown]
# `cpu()` brings a tensor back. `item()` and `tolist()` make the trip by themselves, and so does
# `print`.

# %%
print(y.cpu().numpy(), y.tolist(), y.sum().item())

# %% exercise to_array [markdown]
# ### Anything to NumPy
#
# Return the values of `x` as a NumPy array, ready to plot. `x` may be on either device, and it may
# be the output of a model, which requires gradients.
#
# Hint: Two things can stand between a tensor and `numpy()`. You met the other in the last chapter.
#
# Hint: `detach` and `cpu` both cost nothing when there is nothing to do.

# %% answer
def to_array(x):
    """tensor -> numpy.ndarray of the same shape and dtype"""
    ### BEGIN SOLUTION
    return x.detach().cpu().numpy()
    ### END SOLUTION

# %% check
def expected(x):
    return tabulate(x.shape, lambda *position: x[position].item(), x.dtype).numpy()

def inputs(draw):
    return draw.floats("rows cols", requires_grad=True)

probe = device_probe(result="cpu")
check(to_array, expected, [inputs, lambda draw: draw.ints("n")], probe=probe)
### BEGIN HIDDEN TESTS
check(to_array, expected, lambda draw: draw.bools("a b c"), probe=probe, hidden="masks")
### END HIDDEN TESTS

# %% twin
def to_array(x):
    return x.numpy(force=True)

# %% wrong explained-error
def to_array(x):
    return x.detach().numpy()

# %% wrong explained-error
def to_array(x):
    return x.cpu().numpy()

# %% [markdown]
# Bring back as little as you can. Both lines below find the largest of a million numbers. The first
# ships all of them home and makes the CPU search; the second **computes on the device and brings
# back only the result**.

# %%
with simulate() as gpu:
    scores = torch.rand(1000, 1000, device="cuda")
    scores.cpu().max().item()
    print(gpu)
    gpu.reset()
    scores.max().item()
    print(gpu)

# %% exercise accuracy [markdown]
# ### Accuracy, in one small trip
#
# `scores` has a row for each sample and a column for each class. Return the share of the rows
# whose highest score is in the column that `labels` names, as a Python float. Both tensors are on
# the same device. Make one transfer, of one number.
#
# Hint: Which steps can the GPU do? All but the last.
#
# Hint: Compare `argmax` with the labels, take the mean of that as floats, and only then call
# `item`.

# %% answer
def accuracy(scores, labels):
    """[n, classes], [n] -> float"""
    ### BEGIN SOLUTION
    return (scores.argmax(1) == labels).float().mean().item()
    ### END SOLUTION

# %% check
def expected(scores, labels):
    rows = zip(scores.tolist(), labels.tolist())
    return sum(row[label] == max(row) for row, label in rows) / len(labels)

def inputs(draw):
    return draw.floats("n>=3 classes>=2"), draw.indices("n", below="classes")

def probe(answer, scores, labels):
    def typed(*arguments):
        share = answer(*arguments)
        message = f"Return a Python float, not a `{type(share).__name__}`."
        require(isinstance(share, float), message, "wrong-type")
        return share

    return device_probe(to_host=1, bytes_to_host=8, to_device=0)(typed, scores, labels)

check(accuracy, expected, inputs, probe=probe, tolerance=(1e-5, 1e-6))
### BEGIN HIDDEN TESTS
check(accuracy, expected, inputs, probe=probe, tolerance=(1e-5, 1e-6), hidden="more samples")
### END HIDDEN TESTS

# %% twin
def accuracy(scores, labels):
    return int(scores.max(dim=1).indices.eq(labels).sum()) / len(labels)

# %% wrong too-many-transfers
def accuracy(scores, labels):
    return (scores.cpu().argmax(1) == labels.cpu()).float().mean().item()

# %% wrong too-many-transfers
def accuracy(scores, labels):
    return sum(1 for row, label in zip(scores, labels) if row.argmax() == label) / len(labels)

# %% wrong wrong-type
def accuracy(scores, labels):
    return (scores.argmax(1) == labels).float().mean()

# %% [markdown]
# ## Batches and modules
#
# A real batch is often a dict or a tuple of tensors, with a few strings among them. Containers have
# no `to`, and the obvious loop is the discarded result again: it rebinds its own variable, and the
# list keeps the old tensors.

# %%
batch = [torch.ones(2), torch.zeros(2)]
for part in batch:
    part = part.to(device)
print([part.device.type for part in batch])

batch = [part.to(device) for part in batch]
print([part.device.type for part in batch])

# %% exercise move_batch [markdown] points=2
# ### Move a nested batch
#
# Return `batch` with every tensor in it on `device`. It may be a tensor, or dicts, lists and plain
# tuples nested to any depth. Each container keeps its type, and anything else, such as a string or
# `None`, stays as it is. Build new containers: the caller's batch must stay on the CPU.
#
# Hint: What should happen for a tensor? For a container, can the function call itself?
#
# Hint: There are four cases for `isinstance`: a tensor, a dict, a list or tuple, and the rest.
# `type(batch)(...)` builds a list from a list and a tuple from a tuple.

# %% answer
def move_batch(batch, device):
    """nested tensors on the CPU -> the same nesting, on `device`"""
    ### BEGIN SOLUTION
    if isinstance(batch, torch.Tensor):
        return batch.to(device)
    if isinstance(batch, dict):
        return {key: move_batch(value, device) for key, value in batch.items()}
    if isinstance(batch, list | tuple):
        return type(batch)(move_batch(value, device) for value in batch)
    return batch
    ### END SOLUTION

# %% check
def inputs(draw):
    ids, mask = draw.ints("n"), draw.bools("n")
    return {"ids": ids, "extra": [mask, (draw.ints(2), "text", None)], "size": 3}, "cuda"

def probe(answer, batch, device):
    moved = device_probe("cpu", "cuda", to_host=0)(answer, batch, device)
    message = f"Apart from the devices, the result should be {batch!r}, but is {moved!r}."
    require(repr(moved) == repr(batch), message)

check(move_batch, None, [inputs, lambda draw: (draw.ints("n"), "cuda")], probe=probe)
### BEGIN HIDDEN TESTS
deep = ([{"a": ({"b": torch.arange(2, device="cpu")}, [])}], {}, "cuda:0", 1.5), "cuda"
check(move_batch, None, [deep], probe=probe, hidden="deep nesting and empty containers")
### END HIDDEN TESTS

# %% twin
def move_batch(batch, device):
    match batch:
        case dict():
            return dict(zip(batch, move_batch(list(batch.values()), device)))
        case list():
            return [move_batch(value, device) for value in batch]
        case tuple():
            return tuple(move_batch(list(batch), device))
    return batch.to(device) if torch.is_tensor(batch) else batch

# %% wrong wrong-device
def move_batch(batch, device):
    if isinstance(batch, dict):
        return {k: v.to(device) if torch.is_tensor(v) else v for k, v in batch.items()}
    return batch.to(device)

# %% wrong input-changed
def move_batch(batch, device):
    if isinstance(batch, dict):
        for key in batch:
            batch[key] = move_batch(batch[key], device)
    if isinstance(batch, list | tuple):
        return type(batch)(move_batch(value, device) for value in batch)
    return batch.to(device) if torch.is_tensor(batch) else batch

# %% [markdown]
# A module's `to` is different from a tensor's: it moves the module **in place**. It moves the
# parameters and the **buffers**, which are tensors that belong to the model but are not trained. A
# tensor that is a plain attribute is left behind. It is also missing from `state_dict()`, the dict
# of parameters and buffers that you save to keep a model.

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
# A module has no `device` of its own. Ask one of its parameters. The inputs are yours to move:

# %%
layer = nn.Linear(2, 1).to(device)
next(layer.parameters()).device

# %% raises
layer(torch.ones(4, 2))

# %% exercise Standardise [markdown]
# ### Fix the bug: the statistics that stayed behind
#
# This layer standardises its input with a fixed `mean` and `std`. After `.to("cuda")` it crashes.
# Repair `__init__`, so that both tensors move with the layer, are in its `state_dict` under the
# names `mean` and `std`, and are not among its parameters.
#
# Hint: Of parameters, buffers and plain attributes, which kind moves but is not trained?
#
# Hint: `self.register_buffer("name", tensor)` also makes `self.name` work.

# %% answer
class Standardise(nn.Module):
    def __init__(self, mean, std):
        """[features], [features]"""
        super().__init__()
        ### BEGIN SOLUTION
        self.register_buffer("mean", mean)
        self.register_buffer("std", std)
        ### END SOLUTION

    def forward(self, x):
        return (x - self.mean) / self.std

# %% check
def expected(mean, std, x):
    return tabulate(x.shape, lambda i, j: (x[i, j] - mean[j]) / std[j])

def inputs(draw):
    return draw.floats("features"), draw.floats("features", low=1), draw.floats("n features")

def probe(answer, mean, std, x):
    with simulate(announce=False):
        layer = answer(mean, std)
        require_device(layer.state_dict(), "cpu", "The new layer")
        require(
            not list(layer.parameters()), "An optimizer would train these: they are parameters."
        )
        result = layer.to("cuda")(x.cuda())
        saved = sorted(layer.state_dict())
        require(saved == ["mean", "std"], f"The `state_dict` holds {saved}, not mean and std.")
        return result.cpu()

check(Standardise, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
check(Standardise, expected, inputs, probe=probe, hidden="more features")
### END HIDDEN TESTS

# %% twin
class Standardise(nn.Module):
    def __init__(self, mean, std):
        super().__init__()
        self.mean, self.std = nn.Buffer(mean.clone()), nn.Buffer(std.clone())

    def forward(self, x):
        return (x - self.mean) / self.std

# %% bug explained-error
class Standardise(nn.Module):
    def __init__(self, mean, std):
        super().__init__()
        self.mean = mean
        self.std = std

    def forward(self, x):
        return (x - self.mean) / self.std

# %% wrong
class Standardise(nn.Module):
    def __init__(self, mean, std):
        super().__init__()
        self.mean, self.std = nn.Parameter(mean), nn.Parameter(std)

    def forward(self, x):
        return (x - self.mean) / self.std

# %% wrong
class Standardise(nn.Module):
    def __init__(self, mean, std):
        super().__init__()
        self.mean, self.std = mean.cuda(), std.cuda()

    def forward(self, x):
        return (x - self.mean) / self.std

# %% [markdown]
# Autograd treats `to` as one more operation, and carries gradients back across it. That has a
# silent side: the moved copy is **not a leaf**. The gradient goes to the CPU original, and the
# tensor you hold never gets a `grad`. Make a trainable tensor on its device from the start.

# %%
original = torch.ones(2, requires_grad=True)
w = original.to(device)
(3 * w).sum().backward()
print(w.is_leaf, original.grad)

w = torch.ones(2, device=device, requires_grad=True)
(3 * w).sum().backward()
print(w.is_leaf, w.grad)

# %% exercise trainable_copy [markdown]
# ### A copy that can be trained
#
# Return a copy of `x` on `device` that an optimizer can train: a leaf that requires gradients and
# shares no memory with `x`, in the same dtype. `x` is on the CPU, and may require gradients
# itself. `device` may be the CPU too.
#
# Hint: Which step must come last, for the result to be a leaf? And what does `to` return when the
# tensor is already on `device`?
#
# Hint: Detach, then move, then call `requires_grad_()`. `to(device, copy=True)` always copies.

# %% answer
def trainable_copy(x, device):
    """[n] on the CPU -> [n] on `device`, a leaf"""
    ### BEGIN SOLUTION
    return x.detach().to(device, copy=True).requires_grad_()
    ### END SOLUTION

# %% check
def expected(x, device):
    return tabulate(x.shape, lambda i: x[i].item(), x.dtype)

def probe(answer, x, device):
    with simulate(announce=False):
        w = answer(x, device)
        require(isinstance(w, torch.Tensor), "Return a tensor.", "wrong-type")
        require_device(w, device)
        require(w.requires_grad, "The result does not require gradients.", "gradient-cut")
        message = "The result is not a leaf, so `backward` would leave its `grad` empty."
        require(w.is_leaf, message, "graph-kept")
        return w.detach().cpu()

inputs = [
    lambda draw: (draw.floats("n", requires_grad=True), "cuda"),
    lambda draw: (draw.floats("n"), "cpu"),
]
check(trainable_copy, expected, inputs, probe=probe, copy=True)

### BEGIN HIDDEN TESTS
def inputs(draw):
    x = draw.floats("n", dtype=torch.float64, requires_grad=draw.choice([True, False]))
    return x, draw.choice(["cpu", "cuda"])

check(trainable_copy, expected, inputs, probe=probe, copy=True, hidden="float64 on both devices")
### END HIDDEN TESTS

# %% twin
def trainable_copy(x, device):
    return nn.Parameter(x.clone().to(device))

# %% wrong graph-kept
def trainable_copy(x, device):
    return x.detach().clone().requires_grad_().to(device)

# %% wrong view-for-copy
def trainable_copy(x, device):
    return x.detach().to(device).requires_grad_()

# %% [markdown]
# ## Files remember their device
#
# `torch.save` notes where each tensor was, and `torch.load` puts it back there. (An `io.BytesIO`
# is a file held in memory. A path works the same way.)

# %%
file = io.BytesIO()
torch.save(Scale().to(device).state_dict(), file)
checkpoint = file.getvalue()

torch.load(io.BytesIO(checkpoint))["offset"]

# %% [markdown]
# So a model that was trained on a server does not open on a laptop. `gpu.hidden()` plays the
# laptop:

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

# %% exercise restore [markdown]
# ### Restore a model anywhere
#
# `file` holds a `state_dict` that was saved on a GPU. Load it into `model`, and return the model on
# `device`. If `device` is the CPU, the machine may have no GPU at all.
#
# Hint: At which line would a machine with no GPU fail? Moving the tensors afterwards is too late.
#
# Hint: Pass `map_location` to `torch.load`. `load_state_dict` copies values and moves nothing, so
# the model needs a `to` as well.

# %% answer
def restore(model, file, device):
    """a module on the CPU, an open file -> the module, on `device`"""
    ### BEGIN SOLUTION
    model.load_state_dict(torch.load(file, map_location="cpu"))
    return model.to(device)
    ### END SOLUTION

# %% check
def expected(weight, device):
    return weight

def probe(answer, weight, device):
    with simulate(announce=False) as gpu:
        file = io.BytesIO()
        torch.save({"weight": weight.cuda()}, file)
        file.seek(0)
        model = nn.Linear(weight.size(1), weight.size(0), bias=False)
        if device == "cuda":
            model = answer(model, file, device)
        else:
            with gpu.hidden():
                model = answer(model, file, device)
        require(isinstance(model, nn.Module), "Return the model.", "wrong-type")
        require_device(model.state_dict(), device, "The model")
        return model.weight.detach().cpu()

inputs = [lambda draw: (draw.floats("a b"), "cpu"), lambda draw: (draw.floats("a b"), "cuda")]
check(restore, expected, inputs, probe=probe, unchanged=False)
### BEGIN HIDDEN TESTS
check(restore, expected, inputs, probe=probe, unchanged=False, hidden="larger models")
### END HIDDEN TESTS

# %% twin
def restore(model, file, device):
    model.load_state_dict(torch.load(file, map_location=device), assign=True)
    return model

# %% wrong explained-error
def restore(model, file, device):
    model.load_state_dict({name: value.to(device) for name, value in torch.load(file).items()})
    return model.to(device)

# %% wrong wrong-device
def restore(model, file, device):
    model.load_state_dict(torch.load(file, map_location=device))
    return model

# %% [markdown]
# ## The CPU runs ahead
#
# A GPU operation returns at once. Python has only put it in a **queue**, and goes on to queue the
# next while the GPU works. That overlap keeps the GPU busy.
#
# It ends whenever Python needs a value. The CPU must then wait for the whole queue to finish, and
# afterwards the GPU waits for new work. This is a **synchronisation**. Every ordinary transfer is
# one, however small. Here is the commonest way to slow a loop down:

# %%
with simulate() as gpu:
    total = 0.0
    for _ in range(4):
        loss = torch.rand(100, device="cuda").mean()  # stands for a training step
        total += loss.item()
gpu.timeline()

# %% [markdown]
# Keep the running total on the GPU, and ask for it once. Without `detach`, the total would hold on
# to the graph of every step.

# %%
with simulate() as gpu:
    total = 0.0
    for _ in range(4):
        loss = torch.rand(100, device="cuda").mean()  # stands for a training step
        total += loss.detach()  # a tensor from here on
    total = total.item()
gpu.timeline()

# %% exercise mean_loss [markdown]
# ### Fix the bug: a wait in every step
#
# `batches` is a list of `(prediction, target)` pairs, all on one device. The function returns the
# mean of the batches' mean squared errors, as a Python float. Its answer is right, but it stops the
# GPU once per batch. Make it synchronise once in all.
#
# Hint: Which call needs a value from the GPU? Does it have to be inside the loop?
#
# Hint: Adding a 0-dim GPU tensor to `total` makes `total` one too.

# %% answer
def mean_loss(batches):
    """a list of ([n], [n]), where n may differ -> float"""
    ### BEGIN SOLUTION
    total = 0.0
    for prediction, target in batches:
        total += ((prediction - target) ** 2).mean()
    return total.item() / len(batches)
    ### END SOLUTION

# %% check
def expected(batches):
    def error(prediction, target):
        return sum((p - t) ** 2 for p, t in zip(prediction.tolist(), target.tolist())) / len(target)

    return sum(error(*batch) for batch in batches) / len(batches)

def inputs(draw):
    sizes = [draw.integer(1, 3) for _ in range(draw.size("count>=3"))]
    return ([(draw.floats(n), draw.floats(n)) for n in sizes],)

def probe(answer, batches):
    def typed(batches):
        loss = answer(batches)
        message = f"Return a Python float, not a `{type(loss).__name__}`."
        require(isinstance(loss, float), message, "wrong-type")
        return loss

    return device_probe(to_host=1, syncs=1)(typed, batches)

check(mean_loss, expected, inputs, probe=probe, tolerance=(1e-4, 1e-5))
### BEGIN HIDDEN TESTS
check(mean_loss, expected, inputs, probe=probe, tolerance=(1e-4, 1e-5), hidden="more batches")
### END HIDDEN TESTS

# %% twin
def mean_loss(batches):
    return float(torch.stack([nn.functional.mse_loss(p, t) for p, t in batches]).mean())

# %% twin
def mean_loss(batches):
    losses = torch.stack([(p - t).square().mean() for p, t in batches]).tolist()
    return sum(losses) / len(losses)

# %% bug too-many-transfers
def mean_loss(batches):
    total = 0.0
    for prediction, target in batches:
        total += ((prediction - target) ** 2).mean().item()
    return total / len(batches)

# %% wrong too-many-transfers
def mean_loss(batches):
    return torch.tensor([((p - t) ** 2).mean() for p, t in batches]).mean().item()

# %% [markdown]
# Some waits have no `item` in sight. An `if` needs a Python `bool`. Printing needs the values. And
# `x[mask]`, `nonzero` and `unique` return a tensor whose **shape** depends on the data, while
# shapes are kept on the CPU. `where`, `clamp` and `masked_fill` keep the shape, and so the queue
# runs on.

# %%
with simulate() as gpu:
    x = torch.arange(-2.0, 3.0, device="cuda")
    if x.max() > 1:
        x[x > 0].sum()
    print(x)
    torch.where(x > 0, x, 0).sum()
gpu.timeline()

# %% [markdown]
# To hunt for them in a real program, `torch.cuda.set_sync_debug_mode("warn")` makes torch warn at
# nearly every one.

# %% exercise count_waits [markdown]
# ### Predict the waits
#
# `x` is a vector of `n` floats on the GPU, with `n` at least 2. How many times does each line make
# the CPU wait for the GPU? Write each count as a number or in terms of `n`.
#
# Hint: When does Python itself get to see a value, or a size that depends on values?
#
# Hint: Looping over a tensor only makes views, which needs no values. One transfer is one wait,
# whatever its size.

# %% answer
def count_waits(n):
    ### BEGIN SOLUTION
    return {
        "(x * 2).sum()": 0,
        "x.shape[0] > 1": 0,
        "x.tolist()": 1,
        "[v.item() for v in x]": n,
        "[v.item() for v in x.cpu()]": 1,
        "x[x > 0].sum().item()": 2,
    }
    ### END SOLUTION

# %% check
def waits(line, n):
    with simulate(announce=False) as gpu:
        eval(line, {"x": torch.ones(n, device="cuda")})
    return gpu.syncs

LINES = [
    "(x * 2).sum()",
    "x.shape[0] > 1",
    "x.tolist()",
    "[v.item() for v in x]",
    "[v.item() for v in x.cpu()]",
    "x[x > 0].sum().item()",
]

def expected(n):
    return {line: waits(line, n) for line in LINES}

check(count_waits, expected, [(2,), (3,), (7,)], prediction=True)
### BEGIN HIDDEN TESTS
check(count_waits, expected, [(10,), (25,)], prediction=True, hidden="longer vectors")
### END HIDDEN TESTS

# %% twin
def count_waits(n):
    once = dict.fromkeys(["x.tolist()", "[v.item() for v in x.cpu()]"], 1)
    never = dict.fromkeys(["(x * 2).sum()", "x.shape[0] > 1"], 0)
    return once | never | {"[v.item() for v in x]": n, "x[x > 0].sum().item()": 2}

# %% wrong
def count_waits(n):
    once = dict.fromkeys(["x.tolist()", "[v.item() for v in x.cpu()]", "x[x > 0].sum().item()"], 1)
    return once | {"(x * 2).sum()": 0, "x.shape[0] > 1": 0, "[v.item() for v in x]": n}

# %% wrong
def count_waits(n):
    each = dict.fromkeys(["x.tolist()", "[v.item() for v in x.cpu()]", "[v.item() for v in x]"], n)
    return each | {"(x * 2).sum()": 0, "x.shape[0] > 1": 0, "x[x > 0].sum().item()": 2}

# %% exercise clip_norm [markdown]
# ### Clip without asking
#
# If the norm of the vector `x`, `torch.linalg.vector_norm(x)`, is above the positive number
# `limit`, scale `x` down so that its norm is `limit`. Otherwise return the same values. Training
# loops do this to gradients in every step, so it must not make the CPU wait at all.
#
# Hint: `if norm > limit` asks the GPU a question. Can one formula cover both cases?
#
# Hint: The factor is `limit / norm`, but never more than 1. Python's `min` asks a question too;
# `clamp` does not.

# %% answer
def clip_norm(x, limit):
    """[n] -> [n], on the device of `x`"""
    ### BEGIN SOLUTION
    return x * (limit / torch.linalg.vector_norm(x)).clamp(max=1)
    ### END SOLUTION

# %% check
def expected(x, limit):
    norm = sum(value**2 for value in x.tolist()) ** 0.5
    return tabulate(x.shape, lambda i: x[i] * limit / norm if norm > limit else x[i])

def inputs(draw):
    return draw.floats("n"), draw.choice([0.5, 3.0, 100.0])

probe = device_probe(syncs=0)
check(clip_norm, expected, [inputs, (torch.zeros(2, device="cpu"), 1.0)], probe=probe)
### BEGIN HIDDEN TESTS
check(clip_norm, expected, inputs, probe=probe, hidden="longer vectors")
### END HIDDEN TESTS

# %% twin
def clip_norm(x, limit):
    norm = x.square().sum().sqrt()
    return torch.where(norm > limit, x / norm * limit, x)

# %% wrong too-many-transfers
def clip_norm(x, limit):
    return x * limit / x.norm() if x.norm() > limit else x

# %% wrong too-many-transfers
def clip_norm(x, limit):
    return x * min(1, limit / x.norm())

# %% [markdown]
# ## Uploading without waiting
#
# Data does have to reach the GPU in every step. With `non_blocking=True`, `to` queues the copy and
# goes on. The GPU can fetch by itself only from **pinned** memory, which the operating system
# promises not to move. From ordinary memory, the CPU must first copy the data into a pinned buffer.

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
# Pinning is a copy too, so it pays when it is done once or in the background.
# `DataLoader(..., pin_memory=True)` with workers does the latter; you meet loaders in chapter 11.
#
# Two silent mistakes come with this, and the simulator cannot show them, since its copies finish at
# once. Do not overwrite a pinned tensor while its upload may still be queued. And a non-blocking
# copy **to the CPU** returns before the values have arrived: synchronise before you read it.

# %% exercise upload [markdown]
# ### Upload in the background
#
# Return a list with each of `tensors` on `device`, which is a GPU. Every copy must start from
# pinned memory, and the CPU must never wait.
#
# Hint: It takes two things: one about the memory, one about the call to `to`.
#
# Hint: `pin_memory()` returns a new tensor, just as `to` does.

# %% answer
def upload(tensors, device):
    """a list of CPU tensors -> a list of GPU tensors"""
    ### BEGIN SOLUTION
    return [tensor.pin_memory().to(device, non_blocking=True) for tensor in tensors]
    ### END SOLUTION

# %% check
def expected(tensors, device):
    return tensors

def inputs(draw):
    return [draw.floats("rows cols"), draw.ints("rows")], "cuda"

def probe(answer, tensors, device):
    with simulate(announce=False) as gpu:
        result = device_probe("cpu", "cuda", anywhere=False, syncs=0)(answer, tensors, device)
    unpinned = sum(event.kind == "to_device" and not event.pinned for event in gpu.events)
    require(not unpinned, f"{unpinned} of the copies started from memory that is not pinned.")
    return result

check(upload, expected, inputs, probe=probe)
### BEGIN HIDDEN TESTS
edges = [([], "cuda"), lambda draw: ([draw.floats(1)[0], draw.bools("n"), draw.ints(3)], "cuda")]
check(upload, expected, edges, probe=probe, hidden="lists of other lengths")
### END HIDDEN TESTS

# %% twin
def upload(tensors, device):
    staged = [torch.empty(t.shape, dtype=t.dtype, pin_memory=True).copy_(t) for t in tensors]
    return [tensor.cuda(device, non_blocking=True) for tensor in staged]

# %% wrong too-many-transfers
def upload(tensors, device):
    return [tensor.pin_memory().to(device) for tensor in tensors]

# %% wrong
def upload(tensors, device):
    for tensor in tensors:
        tensor.pin_memory()
    return [tensor.to(device, non_blocking=True) for tensor in tensors]

# %% [markdown]
# ## Timing rightly
#
# Because operations only join a queue, a stopwatch around them measures the queueing, and reports
# an amazing speed. An honest timing has three parts:
#
# 1. **Warm up.** The first call also loads code and reserves memory.
# 2. Call `torch.cuda.synchronize()` **before starting** the clock, to leave out earlier work.
# 3. Call it again **before stopping** the clock, to take in all of this work.
#
# `torch.utils.benchmark.Timer` does all three for you. The next cell uses it to race the two
# devices, but only on a real GPU: a simulated time would be made up. Expect the CPU to win on
# small matrices, where starting an operation costs more than doing it, and to lose badly on large
# ones.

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
        plt.loglog(sizes, [seconds_per_product(n, name) for n in sizes], "o-", label=label)
    plt.xlabel("n")
    plt.ylabel("seconds for one product of n × n matrices")
    plt.legend()
    plt.show()

# %% exercise time_on_gpu [markdown]
# ### An honest stopwatch
#
# `work()` queues some operations on the GPU, and `clock()` returns the time, as `time.perf_counter`
# does. Call `work` once to warm up and once more to measure, and return how long the GPU took over
# that second call.
#
# The check's clock is a toy: it moves on only when queued work is waited for.
#
# Hint: At each moment that you read the clock, what may still be in the queue?
#
# Hint: Work, synchronise, read the clock. Then the same three again.

# %% answer
def time_on_gpu(work, clock):
    """two functions without arguments -> a number"""
    ### BEGIN SOLUTION
    work()
    torch.cuda.synchronize()
    start = clock()
    work()
    torch.cuda.synchronize()
    return clock() - start
    ### END SOLUTION

# %% check
def expected(first_call, later_calls):
    return later_calls

def probe(answer, first_call, later_calls):
    queued = []  # for each call of `work`, the number of waits before it, and its cost
    with simulate(announce=False) as gpu:

        def work():
            queued.append((gpu.syncs, later_calls if queued else first_call))

        def clock():
            return 1000.0 + sum(cost for waits, cost in queued if waits < gpu.syncs)

        result = answer(work, clock)
    require(len(queued) == 2, f"`work` should be called twice, and the count is {len(queued)}.")
    require(result != 0, "That timed only the queueing: the work had not finished.")
    require(
        result != first_call + later_calls, "That includes the warm-up, which was still queued."
    )
    return result

check(time_on_gpu, expected, [(50.0, 2.0), (30.0, 7.0)], probe=probe)
### BEGIN HIDDEN TESTS
check(time_on_gpu, expected, [(9.0, 0.25), (400.0, 11.0)], probe=probe, hidden="other durations")
### END HIDDEN TESTS

# %% twin
def time_on_gpu(work, clock):
    readings = []
    for _ in range(2):
        work()
        torch.accelerator.synchronize()
        readings.append(clock())
    return readings[1] - readings[0]

# %% wrong
def time_on_gpu(work, clock):
    work()
    start = clock()
    work()
    return clock() - start

# %% wrong
def time_on_gpu(work, clock):
    work()
    start = clock()
    work()
    torch.cuda.synchronize()
    return clock() - start

# %% [markdown]
# ## Other cards
#
# On a shared server, choose your card from outside the program.
# `CUDA_VISIBLE_DEVICES=2 python train.py` shows it only the third card, which it then knows as
# `cuda:0`. An empty value hides them all, which is a quick test that your code runs without one.
# The variable is read when CUDA starts, so setting it halfway through a notebook does nothing.
#
# On a Mac with Apple silicon the GPU is called `"mps"`. It mostly follows the rules of this
# chapter, but has no float64. `torch.accelerator` finds whichever kind the machine has:

# %%
torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")

# %% [markdown]
# ## All together
#
# A training loop moves the model once, **before** it makes the optimizer, whose state must live
# beside the parameters. Then each batch goes up, and almost nothing comes back.

# %% exercise train_epoch [markdown] points=3
# ### Real work: one epoch on any device
#
# `model` is already on its device, and `optimizer` is made. `batches` is a list of `(x, y)` pairs
# on the CPU. For each pair take one step on the mean squared error between `model(x)` and `y`.
# Return each step's loss, as a 1-D tensor on the CPU that is not attached to the graph.
#
# Each tensor of the data may go up once, and only one transfer may come back.
#
# Hint: No device is passed in. Who knows it? And where can the losses wait until the end?
#
# Hint: Use `next(model.parameters()).device`. In the loop: move, `zero_grad`, loss, `backward`,
# `step`, and keep `loss.detach()`. Then `stack` them, and bring that back.

# %% answer
def train_epoch(model, optimizer, batches):
    """batches of ([n, features], [n, 1]) on the CPU -> [len(batches)] on the CPU"""
    ### BEGIN SOLUTION
    device = next(model.parameters()).device
    losses = []
    for x, y in batches:
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x.to(device)), y.to(device))
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses).cpu()
    ### END SOLUTION

# %% check
def expected(weight, batches, device):
    losses = []
    for x, y in batches:
        error = x @ weight.T - y
        losses.append((error**2).mean())
        weight = weight - 0.1 * (2 * error.T @ x / len(x))
    return {"losses": torch.stack(losses), "trained weight": weight}

def inputs(draw, device="cuda"):
    def small(*shape):
        return draw.floats(*shape) / 10

    batches = [(small("n features"), small("n", 1)) for _ in range(draw.integer(2, 3))]
    return small(1, "features"), batches, device

def probe(answer, weight, batches, device):
    with simulate(announce=False) as gpu:
        model = nn.Linear(weight.size(1), 1, bias=False, device=device)
        model.load_state_dict({"weight": weight})
        gpu.reset()
        losses = answer(model, torch.optim.SGD(model.parameters(), lr=0.1), batches)
        require_device(model.state_dict(), device, "The model")
        require_device(losses, "cpu")
        require_traffic(gpu, to_device=2 * len(batches), to_host=1)
        attached = getattr(losses, "requires_grad", False)
        require(not attached, "The losses are still attached to the graph.", "graph-kept")
        return {"losses": losses, "trained weight": model.weight.detach().cpu()}

check(
    train_epoch, expected, [inputs, lambda draw: inputs(draw, "cpu")], probe=probe, unchanged=False
)
### BEGIN HIDDEN TESTS
check(train_epoch, expected, inputs, probe=probe, unchanged=False, hidden="larger batches")
### END HIDDEN TESTS

# %% twin
def train_epoch(model, optimizer, batches):
    device = model.weight.device
    losses = torch.empty(len(batches), device=device)
    for step, batch in enumerate(batches):
        x, y = (part.to(device, non_blocking=True) for part in batch)
        loss = (model(x) - y).square().mean()
        loss.backward()
        optimizer.step()
        model.zero_grad()
        losses[step] = loss.detach()
    return losses.to("cpu")

# %% wrong too-many-transfers
def train_epoch(model, optimizer, batches):
    device, losses = model.weight.device, []
    for x, y in batches:
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x.to(device)), y.to(device))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return torch.tensor(losses)

# %% wrong explained-error
def train_epoch(model, optimizer, batches):
    device, losses = model.weight.device, []
    for x, y in batches:
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x.to(device)), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses).cpu()

# %% wrong graph-kept
def train_epoch(model, optimizer, batches):
    device, losses = model.weight.device, []
    for x, y in batches:
        optimizer.zero_grad()
        losses.append(nn.functional.mse_loss(model(x.to(device)), y.to(device)))
        losses[-1].backward()
        optimizer.step()
    return torch.stack(losses).cpu()

# %% [markdown]
# ## Summary
#
# | To | Write | Beware |
# | :--- | :--- | :--- |
# | Choose a device | `"cuda" if torch.cuda.is_available() else "cpu"` | Do it once |
# | Move a tensor | `x = x.to(device)` | Keep the result. It is `x` itself if already there |
# | Move a module | `model.to(device)` | Plain attributes stay behind: `register_buffer` |
# | Make a tensor | `device=x.device`, `zeros_like(x)`, `x.new_zeros(n)` | The default is the CPU |
# | Make a trainable one | `device=device, requires_grad=True` | `to` afterwards gives no leaf |
# | Mix devices | Only 0-dim CPU tensors, CPU indices, and copies | Shape `[1]` is not 0-dim |
# | Get values | `item()`, `tolist()`, `detach().cpu().numpy()` | Each waits, so ask once |
# | Avoid hidden waits | `where`, `clamp`, `masked_fill` | `if`, `print` and `x[mask]` wait |
# | Upload and go on | `pin_memory()`, then `non_blocking=True` | Coming back, synchronise first |
# | Load a file | `torch.load(file, map_location="cpu")` | Files remember their device |
# | Time | Warm up, and `synchronize()` before each reading | Otherwise you time the queueing |
