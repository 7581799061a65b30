# ---
# jupyter:
#   tensortutor:
#     sittings: [80, 90, 90]
#     needs: [07_autograd]
#     grade_lessons: false
# ---

# %% [markdown]
# # Training real models
#
# Chapter 07 trained a small network with a short loop. This chapter adds what real projects use.
# After it you can build a convolutional network, train it on batches, measure it fairly, save it,
# and adapt it to a new task. You can also find the bug in a script that runs without an error but
# learns badly. At the end, layers that you wrote yourself read handwritten digits with at least
# 98% right answers.

# %% setup
# %load_ext tensortutor
import copy

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset, TensorDataset

from tensortutor import check, describe, require, show, tabulate

def digit_sets():
    """The training, validation and test sets. Each is a pair (images, labels)."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    order = torch.randperm(1797, generator=torch.Generator().manual_seed(0))
    images = torch.tensor(digits.images, dtype=torch.float32)[order, None] / 16
    labels = torch.tensor(digits.target)[order]
    return list(zip(images.split([1200, 200, 397]), labels.split([1200, 200, 397])))

def with_wrong_labels(data):
    """The first 300 samples of a set, with a random label for every third one."""
    images, labels = data[0][:300], data[1][:300].clone()
    labels[::3] = torch.randint(10, (100,), generator=torch.Generator().manual_seed(0))
    return images, labels

# %% [markdown]
# ## Three sets of images
#
# We use the handwritten digits of chapter 07. The **label** of an image is the right answer: the
# digit that it shows. `digit_sets`, from the first cell, shuffles the images and splits them into
# three sets.
#
# - The **training set** is used to compute gradients. The model learns from it.
# - The **validation set** is used to measure the model while you work on it. With it you choose the
#   **hyperparameters**: the settings that are not learnt, such as the learning rate.
# - The **test set** is used once, at the end. No choice depended on it, so it shows fairly how the
#   model does on new data.

# %%
training, validation, test = digit_sets()
sets = {"training": training, "validation": validation, "test": test}
for name, (images, labels) in sets.items():
    print(f"{name:<10} images {list(images.shape)}, labels {list(labels.shape)}")

# %% [markdown]
# *Digits: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, as shipped with
# scikit-learn.*
#
# torch's image layers expect the shape `[batch, channels, height, width]`. A **channel** is one
# grid of numbers that covers the whole image. A colour photograph has three channels: red, green
# and blue. These grey images have one. Their values run from 0 to 1, because networks learn best
# from inputs that are neither huge nor tiny.

# %% include as_images.py

# %% [markdown]
# ## Convolution
#
# A linear layer has a separate weight for every pixel. If it learns to find an edge in one corner,
# it knows nothing about edges in the other corners.
#
# A **convolution** uses the same few weights everywhere. These weights form a small grid, called
# the **kernel**. Lay the kernel on a window of the image, multiply the numbers that lie on each
# other, and add the products. That gives one number of the result. Then move the kernel by one
# pixel, and repeat.

# %%
image = torch.tensor([[0, 1, 9, 9, 0], [0, 2, 9, 9, 0], [0, 0, 9, 9, 0]])
kernel = torch.tensor([[-1, 1], [-1, 1]])
result = tabulate([2, 4], lambda i, j: (image[i : i + 2, j : j + 2] * kernel).sum())

show.index(image=image)[0:2, 1:3]
show(kernel=kernel, result=result)

# %% [markdown]
# The marked window gives `result[0, 1]`, which is −1 + 9 − 2 + 9 = 15. This kernel subtracts each
# pixel from its right neighbour. So the result is far from 0 where the image has a vertical edge.
# The result is smaller than the image, because the kernel must fit inside the image.
#
# `tabulate` is a slow Python loop. The fast way uses `unfold` from chapter 03, which gives all the
# windows at once. In one dimension, a convolution is then a single matrix product:

# %%
row = torch.tensor([0, 1, 9, 9, 0])
show.matmul(windows=row.unfold(0, 2, 1), kernel=torch.tensor([-1, 1]), at=(1,))

# %% [markdown]
# For an image, unfold twice. The first two dimensions then say where a window is. The last two hold
# its pixels.

# %%
windows = image.unfold(0, 2, 1).unfold(1, 2, 1)
print(windows.shape)
print(windows[0, 1])

# %% include filter_image.py

# %% [markdown]
# ## `nn.Conv2d`
#
# A convolutional layer has several kernels, and each one makes one channel of the output. Such an
# output channel is also called a **feature map**, because it shows where a pattern was found. Here
# `F.conv2d` applies two kernels to a digit. Red is positive, and blue is negative.

# %%
import matplotlib.pyplot as plt

edge = torch.tensor([[-1.0, 0, 1], [-1, 0, 1], [-1, 0, 1]])
kernels = torch.stack([edge, edge.T])[:, None]  # [2, 1, 3, 3]
digit = training[0][training[1] == 0][:1]  # the first image of a zero: [1, 1, 8, 8]
maps = F.conv2d(digit, kernels, padding=1)  # [1, 2, 8, 8]; padding is explained below

_, axes = plt.subplots(1, 3, figsize=(7, 2.5), layout="constrained")
axes[0].imshow(digit[0, 0], cmap="gray_r")
axes[1].imshow(maps[0, 0], cmap="RdBu_r", vmin=-3, vmax=3)
axes[2].imshow(maps[0, 1], cmap="RdBu_r", vmin=-3, vmax=3)
for each, title in zip(axes, ["input", "channel 0: vertical edges", "channel 1: horizontal edges"]):
    each.set_title(title, fontsize=10)
    each.axis("off")
plt.show()

# %% [markdown]
# We chose those kernels ourselves. In the layer `nn.Conv2d(in_channels, out_channels, k)` they are
# parameters, so training finds them. Each kernel covers a window of `k` × `k` pixels in *all* the
# input channels, and adds everything up. Each output channel also has one bias.

# %%
layer = nn.Conv2d(3, 16, 5)
print("weight:", list(layer.weight.shape), " bias:", list(layer.bias.shape))
print("output:", list(layer(torch.zeros(10, 3, 32, 32)).shape))

# %% [markdown]
# Two options change the size of the output.
#
# - `padding=1` first adds a border of zeros, one pixel wide, on all four sides. With a 3 × 3
#   kernel, the output is then as large as the input.
# - `stride=2` moves the kernel two pixels at a time. (This stride is the step of `unfold`. It is
#   not the stride of a tensor's storage.)
#
# The height of the output is `(height + 2 * padding - k) // stride + 1`. The width follows the same
# rule.
#
# A common mistake is to forget the channel dimension. The layer then reads these 50 grey images as
# one image with 50 channels:

# %% raises
nn.Conv2d(1, 16, 3)(torch.zeros(50, 8, 8))

# %% include convolve.py
# %% include why_convolution.py

# %% [markdown]
# ## Pooling, and a whole network
#
# **Pooling** makes each channel smaller. Max pooling cuts the channel into tiles, and keeps the
# largest value of each tile. It keeps the fact that a pattern was found, and forgets exactly where.
# It has no parameters.

# %%
grid = torch.tensor([[[[1.0, 5, 2, 0], [3, 4, 8, 6], [0, 0, 1, 2], [7, 0, 3, 1]]]])
show(before=grid[0, 0], after=nn.MaxPool2d(2)(grid)[0, 0])

# %% include max_pool.py

# %% [markdown]
# A **convolutional network** (CNN) repeats convolution, activation function and pooling. A
# convolution is linear, so it needs a non-linear activation function such as the ReLU after it,
# just as a linear layer does. At the end, `nn.Flatten` turns each image into one row, and a linear
# layer gives a score for each class.
#
# `describe(model, x)` runs the model once, and lists the shapes at each layer.

# %%
network = nn.Sequential(
    nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
    nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
    nn.Flatten(), nn.Linear(16 * 2 * 2, 10),
)
describe(network, training[0][:50])

# %% include layer_shapes.py

# %% [markdown]
# ## What a module registers
#
# A module keeps a record of the parameters and layers that you assign to `self`. We say that it
# *registers* them. Only registered parameters appear in `parameters()`, so only they reach the
# optimizer.
#
# A module does not look inside a plain Python list. **`nn.ModuleList`** is a list that registers
# its layers. You loop over it in `forward`, as over any list.

# %%
class TwoLists(nn.Module):
    def __init__(self):
        super().__init__()
        self.plain = [nn.Linear(2, 2), nn.Linear(2, 2)]
        self.registered = nn.ModuleList([nn.Linear(2, 2), nn.Linear(2, 2)])

[name for name, _ in TwoLists().named_parameters()]

# %% [markdown]
# Some tensors belong to a model but must not be trained, such as the mean of the training data.
# Such a tensor is a **buffer**. You make one with `register_buffer`, and read it as an attribute.
#
# The **state dict**, `model.state_dict()`, is a dict of all the parameters and buffers by name. It
# is what you save to keep a model. A tensor that is only assigned to `self` is not in it.

# %%
class ThreeTensors(nn.Module):
    def __init__(self):
        super().__init__()
        self.trained = nn.Parameter(torch.ones(2))
        self.register_buffer("saved", torch.ones(2))
        self.forgotten = torch.ones(2)

module = ThreeTensors()
print("parameters:  ", [name for name, _ in module.named_parameters()])
print("state dict:  ", list(module.state_dict()))
print("module.saved:", module.saved)

# %% include Standardise.py

# %% [markdown]
# ## Initialisation
#
# **Initialisation** is the choice of the weights before training. They are usually random. To see
# why, suppose that all the weights and biases of a network start equal. Look at a *hidden layer*,
# which means any layer before the last one. All its outputs are equal. So the weights of each
# output get the same gradients, and the outputs stay equal. The layer computes only one thing, many
# times.
#
# The size of the weights matters too. Each output of a layer is a sum over many inputs. The number
# of those inputs is the layer's **fan-in**. Below, random data goes through 12 layers with a fan-in
# of 200, each followed by a ReLU. We try three sizes of weights.

# %%
torch.manual_seed(0)
_, axes = plt.subplots(figsize=(7, 3), layout="constrained")
for std, style in [(0.3, "^:"), (0.1, "o-"), (0.03, "v--")]:
    x, sizes = torch.randn(100, 200), []
    for _ in range(12):
        x = (x @ (std * torch.randn(200, 200))).relu()
        sizes.append(x.std().item())
    axes.semilogy(range(1, 13), sizes, style, label=f"std {std}")
axes.set(xlabel="layer", ylabel="standard deviation of its output")
axes.legend(title="weights", loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# With weights that are too large, the values grow at every layer. With weights that are too small,
# they shrink towards 0. Gradients go back through the same weights, so they grow or shrink too.
# These two problems are called exploding gradients and vanishing gradients.
#
# The values keep their size when the weights have the standard deviation
# $\sqrt{2 / \text{fan-in}}$. Here that is 0.1. This rule is **He initialisation**, also called
# Kaiming initialisation, after the researcher Kaiming He. The 2 makes up for the ReLU, which sets
# about half of the values to 0.
#
# `nn.Linear` and `nn.Conv2d` start with smaller random weights than that, which work well if the
# network has few layers. `nn.init.kaiming_normal_(weight)` overwrites a weight with random numbers
# that follow this rule.

# %%
torch.manual_seed(0)
layer = nn.Linear(200, 200)
print(f"default: {layer.weight.std():.2f}")
nn.init.kaiming_normal_(layer.weight)
print(f"He:      {layer.weight.std():.2f}")

# %% include he_scaled.py

# %% [markdown]
# ---
#
# **End of the first sitting.** You can build a convolutional network. The second sitting adds two
# more layers, feeds the network with batches, and hunts for bugs. When you come back, run the first
# cell of the chapter and go on from here.

# %% [markdown]
# ## Dropout
#
# A network can learn its training samples by heart, and then do badly on new ones. **Dropout**
# makes that harder. At each training step it sets a random share `p` of its inputs to 0, so the
# network cannot rely on any single value. It divides the other values by `1 - p`, so that on
# average each value stays the same.
#
# When you use the trained model, you want no randomness. So every module has two modes.
# `model.train()` switches to **training mode**, and `model.eval()` switches to **evaluation mode**.
# Both calls reach all the layers inside the model. They only set the attribute `training` to `True`
# or `False`. A new module is in training mode.

# %% varies the random choice differs between machines
torch.manual_seed(0)
layer, ones = nn.Dropout(p=0.5), torch.ones(3, 6)
in_training = layer(ones)
layer.eval()
show({"training mode": in_training, "evaluation mode": layer(ones)})

# %% include dropout.py

# %% [markdown]
# ## Batch normalisation
#
# Initialisation sets the size of the values only at the start. **Batch normalisation**, or batch
# norm, sets it at every step. For each channel, it subtracts the mean and divides by the standard
# deviation. Both are taken over all the pixels of all the images in the batch. Then it multiplies
# by a learnt `weight` and adds a learnt `bias`, which start as 1 and 0. A *deep* network, which
# means one with many layers, usually trains much faster with it.

# %%
import matplotlib.pyplot as plt

torch.manual_seed(0)
x = torch.randn(100, 2, 4, 4)
x[:, 0], x[:, 1] = 3 * x[:, 0] + 10, 0.5 * x[:, 1] - 5
norm = nn.BatchNorm2d(2)  # for 2 channels
y = norm(x).detach()

_, axes = plt.subplots(1, 2, figsize=(8, 2.4), layout="constrained")
for each, values, title in zip(axes, [x, y], ["before batch norm", "after batch norm"]):
    for c, style in enumerate(["-", "--"]):
        each.hist(values[:, c].flatten(), 25, histtype="step", ls=style, label=f"channel {c}")
    each.set(title=title, xlabel="value", ylabel="count")
axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# In training mode, the result for one image depends on the other images of its batch. A finished
# model must not behave like that. So the layer keeps two buffers, `running_mean` and `running_var`,
# and uses them in evaluation mode in place of the batch's own mean and variance.
#
# The buffers start as 0 and 1. Each batch in training mode moves them a tenth of the way towards
# its own values. The means of our two channels are near 10 and −5:

# %%
def rounded(tensor):
    return [round(value) for value in tensor.tolist()]

norm = nn.BatchNorm2d(2)
for count in range(1, 51):
    norm(x)
    if count in (5, 10, 50):
        print(f"running_mean after {count} batches: about", rounded(norm.running_mean))

# %% include BatchNorm.py

# %% [markdown]
# ## `Dataset` and `DataLoader`
#
# Real data is often too large for one step. So each step uses a small batch, also called a
# **mini-batch**. An epoch is one pass through all the training samples, batch by batch. Two Python
# objects work together to make these batches: a dataset and a data loader.
#
# A **dataset** gives single samples. It needs two methods. Python calls `__len__` for
# `len(dataset)`, and `__getitem__` for `dataset[i]`. A dataset can also read a file or change an
# image in `__getitem__`.

# %%
class Squares(Dataset):
    def __len__(self):
        return 7

    def __getitem__(self, i):
        return torch.tensor(i), torch.tensor(i * i)

Squares()[3]

# %% [markdown]
# A **data loader** asks a dataset for samples, and stacks them into batches. One loop over it is
# one epoch. The last batch holds what is left, so it may be smaller.

# %%
loader = DataLoader(Squares(), batch_size=3)
for numbers, squares in loader:
    print(numbers, squares)
print(len(loader), "batches,", len(loader.dataset), "samples")

# %% [markdown]
# For training, pass `shuffle=True`. The loader then takes the samples in a new random order in
# each epoch. If your data is already in tensors, `TensorDataset` is a ready-made dataset: its item
# `i` is the tuple of row `i` of each tensor.

# %%
training, validation, test = digit_sets()
loader = DataLoader(TensorDataset(*training), batch_size=50, shuffle=True)
images, labels = next(iter(loader))  # the first batch
images.shape, labels.shape

# %% [markdown]
# A digit that is moved by one pixel is still the same digit. Making more training samples by such
# small changes is called **data augmentation**. To move an image, pad it and then take a slice.
# This one moves to the left:

# %%
image = torch.tensor([[1, 2, 3], [4, 5, 6]])
show.index(padded=F.pad(image, (1, 1)))[:, 2:5]

# %% include ShiftedImages.py

# %% [markdown]
# ## `train()` and `eval()`
#
# A training script goes back and forth between training and measuring. Each needs its own settings.
#
# | | Training | Measuring |
# | :--- | :--- | :--- |
# | First call | `model.train()` | `model.eval()` |
# | Dropout | Drops values | Does nothing |
# | Batch norm | Uses the batch, and updates its buffers | Uses its buffers |
# | Autograd | Records a graph | Switch it off with `torch.no_grad()` |
#
# The mode and autograd are separate switches. `eval()` does not stop the recording, and `no_grad`
# does not change the mode. A mode stays until you change it.

# %%
model = nn.Sequential(nn.Linear(2, 2), nn.Dropout(0.5))
with torch.no_grad():
    print("under no_grad, model.training is", model.training)
model.eval()
print("after eval(), the result requires grad:", model(torch.ones(1, 2)).requires_grad)

# %% [markdown]
# Besides the loss, we measure the **accuracy**: the share of the samples for which the right class
# has the highest score.
#
# `F.cross_entropy` returns the mean loss of its batch. With the option `reduction="sum"` it returns
# the total, which you can add up over several batches.

# %% include evaluate.py

# %% [markdown]
# ## Silent bugs and `watch`
#
# Many bugs in training raise no error. The script runs, and the model learns badly. Such a bug is
# a **silent bug**. These questions find most of them:
#
# 1. Is the loss better than guessing? With 10 classes, equal scores give the loss
#    $-\ln(1/10) = 2.30$.
# 2. Does the loss function get what it expects? `F.cross_entropy` expects logits: raw
#    scores, with no softmax.
# 3. Does the optimizer hold all the parameters?
# 4. Is the order `zero_grad`, `backward`, `step`, for every batch?
# 5. Is the model in the right mode, in every epoch?
#
# Tensortutor can check your reasoning. Write `%%watch` as the first line of a cell. The cell runs
# as usual, and `watch` reports the silent bugs that it knows. Can you see the bug in this loop
# before you read the report?

# %% varies the report gives the cell's number, which depends on what ran before
# %%watch
torch.manual_seed(0)
model = nn.Sequential(nn.Flatten(), nn.Linear(64, 10))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for images, labels in DataLoader(TensorDataset(*training), batch_size=50):
    loss = F.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()

# %% [markdown]
# For a script of your own, run `tensortutor watch train.py` in a terminal, on a computer where the
# course is installed. `watch` knows only common bugs, so a run with no report can still be wrong.
# That is why you should reason first. One bug can also give several reports.
#
# Each of the next three exercises is a whole training script with one silent bug. To add a cell for
# your trials, click on the answer cell and then on **+** in the toolbar.
#
# The scripts give `SGD` the option `momentum=0.9`. Each step then uses the new gradient plus 0.9
# times the direction of the step before, which usually speeds up learning.

# %% include stuck_run.py
# %% include slow_run.py
# %% include normalised_run.py

# %% [markdown]
# ---
#
# **End of the second sitting.** You can train a network, measure it, and find its silent bugs. The
# third sitting makes the training better, and reuses a trained model. When you come back, run the
# first cell of the chapter and go on from here.

# %% include overfitting.py
# %% include read_the_curves.py

# %% [markdown]
# ## Keeping the best weights
#
# The simplest cure for overfitting is **early stopping**: use the weights from the epoch with the
# lowest validation loss. `model.state_dict()` gives you the weights, and
# `model.load_state_dict(state)` copies them back into a model.
#
# Be careful: the tensors in a state dict share memory with the model. `copy.deepcopy`, from
# Python's `copy` module, copies a dict together with everything in it.

# %%
layer = nn.Linear(1, 1, bias=False)
nn.init.constant_(layer.weight, 1.0)  # fills the weight with 1.0
shared, copied = layer.state_dict(), copy.deepcopy(layer.state_dict())
nn.init.constant_(layer.weight, 5.0)  # in place, like an optimizer's step
print("shared:", shared["weight"].item(), " copied:", copied["weight"].item())

# %% include best_run.py

# %% [markdown]
# ## Weight decay
#
# A method that works against overfitting is called **regularisation**. You know dropout, data
# augmentation and early stopping. Another is **weight decay**: every step also shrinks each weight
# a little. A weight then stays large only if the gradients keep pushing it there.
#
# `torch.optim.AdamW` is Adam with weight decay. At each step it multiplies each parameter by
# `1 - lr * weight_decay`, and then takes Adam's step. Here is the same training twice: without
# weight decay, and with it.

# %%
_, (left, right) = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
plot_curves(left, weight_decay=0)
plot_curves(right, weight_decay=0.6)
plt.show()

# %% include weight_decay_and_schedulers.py
# %% include stalled_run.py

# %% [markdown]
# ## Gradient clipping
#
# One unusual batch can give a huge gradient, and one huge step can ruin a model. **Gradient
# clipping** sets a limit. `clip_grad_norm_` treats the gradients of all the parameters as one long
# vector, and computes its norm (its length). If the norm is above `max_norm`, it scales all the
# gradients down by the same factor, in place. So the direction stays the same.
#
# Call it after `backward()` and before `step()`. It returns the norm from before the clipping.

# %%
w = nn.Parameter(torch.zeros(2))
(w * torch.tensor([30.0, 40.0])).sum().backward()
print("before:", w.grad)
length = nn.utils.clip_grad_norm_([w], max_norm=1.0)
print("after: ", w.grad, f"(the norm was {length:.0f})")

# %% include train_epoch.py

# %% include saving.py
# %% include resume.py

# %% [markdown]
# ## Freezing and fine-tuning
#
# Large models are seldom trained from random weights. You take a **pretrained** model, which has
# already learnt a similar task, and train it a little more on your own data. That is
# **fine-tuning**.
#
# The last layer of a model is called its *head*, and the rest is its *body*. The body has learnt
# patterns that are useful for many tasks, such as edges. The head fits only the old classes. So the
# cheapest method is to train a new head, and to **freeze** the body: switch off `requires_grad` for
# its parameters. A frozen parameter gets no new gradient. Once `zero_grad()` has removed any old
# gradient, the optimizer leaves that parameter as it is.
#
# `requires_grad_(False)` on a module freezes all its parameters. You can index an `nn.Sequential`
# like a list, and assign a new layer to a position.

# %%
model = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
model[0].requires_grad_(False)
model(torch.ones(1, 64)).sum().backward()
for name, parameter in model.named_parameters():
    print(name, "has no gradient" if parameter.grad is None else "has a gradient")
print("The head has", model[-1].in_features, "inputs and", model[-1].out_features, "outputs.")

# %% [markdown]
# Freezing does not change the mode. A frozen batch norm still updates its buffers in training mode.

# %% include new_head.py

# %% [markdown]
# ## Low-rank adapters
#
# Sometimes a new head is not enough, and the body must change too. But training all its weights
# needs memory for all their gradients and for Adam's averages.
#
# A **low-rank adapter** (LoRA) keeps a weight frozen, and learns a correction that is added to it.
# The correction is the product of two thin matrices, `up @ down`. Their shared size is called the
# *rank*. Here, with rank 1, 4 + 6 numbers give a correction for all 24 weights:

# %%
up, down = torch.tensor([[1], [0], [2], [-1]]), torch.tensor([[1, 2, 0, 3, 1, 2]])
show.matmul(up=up, down=down, at=(2, 3))

# %% [markdown]
# Such a product cannot be just any matrix: above, every row is a multiple of `down`. For
# fine-tuning it is often enough, and the saving is large. A weight of 1,000 × 1,000 has a million
# numbers. An adapter of rank 8 for it has 16,000.

# %% include LowRank.py
# %% include why_zero_start.py
# %% include project.py

# %% [markdown]
# ## Summary
#
# | You write | What it does | Beware |
# | :--- | :--- | :--- |
# | `nn.Conv2d(c_in, c_out, 3, padding=1)` | Finds patterns | Channels come before the height |
# | `nn.MaxPool2d(2)` | Halves height and width | An odd size is rounded down |
# | `nn.ModuleList(layers)` | Registers a list of layers | A plain list is not registered |
# | `self.register_buffer(name, t)` | Saved, but not trained | A plain attribute is not saved |
# | `nn.init.kaiming_normal_(weight)` | He initialisation | Do not start all weights equal |
# | `nn.Dropout(p)` | Drops random values | `p` is the share that is dropped |
# | `nn.BatchNorm2d(channels)` | Normalises each channel | Evaluation mode uses its buffers |
# | `model.train()`, `model.eval()` | Switches the mode | `eval()` does not stop autograd |
# | `DataLoader(dataset, 50, shuffle=True)` | Makes batches | The last batch may be smaller |
# | `torch.optim.AdamW(parameters)` | Adam with weight decay | `weight_decay` is 0.01 by default |
# | `scheduler.step()` | Changes the learning rate | Once an epoch, if the plan counts epochs |
# | `nn.utils.clip_grad_norm_(parameters, 1)` | Clips gradients | After `backward`, before `step` |
# | `copy.deepcopy(model.state_dict())` | Keeps the weights | Without a copy, they go on changing |
# | `torch.save`, `torch.load` | Writes and reads a file | Save the optimizer and scheduler too |
# | `layer.requires_grad_(False)` | Freezes a layer | `eval()` does not freeze |
# | `%%watch` | Reports silent bugs | It knows only common bugs |

# %% terms [markdown]
# - **hyperparameter**: A setting that you choose and that is not learnt, such as the learning rate.
# - **convolution**: An operation that moves a small grid of weights over an image, and gives the
#   weighted sum of each window.
# - **kernel**: The small grid of weights of a convolution. The word also has other meanings: a
#   function that runs on a GPU, and the process that runs a notebook.
# - **feature map**: One output channel of a convolution. It shows where in the image a pattern was
#   found.
# - **pooling**: Making an image smaller by keeping one number for each tile, such as its largest
#   value.
# - **convolutional network**: A network that is built from convolutions, usually with activation
#   functions and pooling between them. It is also called a CNN.
# - **buffer**: A tensor that belongs to a module and is saved with it, but is not trained.
# - **state dict**: A dict of a module's parameters and buffers, by name. Optimizers and schedulers
#   have one too.
# - **initialisation**: The choice of a model's weights before training.
# - **fan-in**: The number of inputs that one output of a layer adds up.
# - **He initialisation**: Random weights whose standard deviation is the square root of 2 / fan-in.
#   It keeps the size of the values steady through layers with ReLUs.
# - **dropout**: A layer that sets a random share of its inputs to 0 during training, and scales up
#   the others.
# - **training mode**: The mode after `model.train()`. Dropout drops values, and batch norm uses the
#   mean and variance of the batch.
# - **evaluation mode**: The mode after `model.eval()`. Dropout does nothing, and batch norm uses
#   its stored mean and variance.
# - **batch normalisation**: A layer that gives each channel the mean 0 and the variance 1 over the
#   batch, and then applies a learnt scale and shift.
# - **dataset**: An object that has a length and gives one sample for each index.
# - **data loader**: An object that takes samples from a dataset and stacks them into batches.
# - **accuracy**: The share of the samples for which the right class has the highest score.
# - **silent bug**: A bug that raises no error, but makes the results wrong or the model learn
#   badly.
# - **learning curve**: A plot of the training loss or the validation loss against the epochs.
# - **overfitting**: Learning details of the training samples that do not hold for new data. The
#   training loss falls while the validation loss rises.
# - **underfitting**: Doing badly even on the training samples.
# - **early stopping**: Using the weights from the epoch with the lowest validation loss.
# - **regularisation**: Any method that works against overfitting, such as dropout or weight decay.
# - **weight decay**: Shrinking each weight a little at every training step.
# - **scheduler**: An object that changes an optimizer's learning rate by a plan.
# - **gradient clipping**: Scaling the gradients down when their norm is above a limit.
# - **checkpoint**: A file with all that is needed to go on training: the states of the model, the
#   optimizer and the scheduler.
# - **pretrained**: Already trained on another task or on other data.
# - **fine-tuning**: Training a pretrained model a little more, on your own data.
# - **freeze**: To switch off `requires_grad` for a parameter, so that training leaves it as it is.
# - **low-rank adapter**: A trained correction to a frozen weight, made as the product of two thin
#   matrices. It is also called LoRA.

# %% [markdown]
# ## Read next
#
# - [A Recipe for Training Neural Networks](https://karpathy.github.io/2019/04/25/recipe/), by
#   Andrej Karpathy, gives an order of work that finds silent bugs early.
# - [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685) is the
#   paper that introduced the adapter that you wrote.
