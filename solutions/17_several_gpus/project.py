# %% [markdown]
# ## Project: the digits on two processes
#
# You train a small convolutional network on the digits of chapter 16, in three ways: in one
# process, in two processes with your own functions, and in two processes with DDP. If data
# parallelism is done rightly, all three end with the same weights.
#
# The network has no dropout and no batch norm. With dropout, each rank would draw its own random
# numbers. With batch norm, each rank would use the mean of its own shard. Both can be used with
# DDP, but the runs would then differ. We use float64, so that rounding errors stay tiny.
#
# *Digits: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, as shipped with
# scikit-learn.*

# %% project
import matplotlib.pyplot as plt
from sklearn.datasets import load_digits

digits = load_digits()
torch.manual_seed(0)
order = torch.randperm(len(digits.target))
images = torch.tensor(digits.images / 16).unsqueeze(1)[order]
labels = torch.tensor(digits.target)[order]

def new_model(seed):
    torch.manual_seed(seed)
    layers = nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(8 * 4 * 4, 10)).double()

def train(model, rows, after_backward=lambda: None):
    """Three epochs on these rows of each batch of 50. Returns the weights after each step."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    history = []
    for _ in range(3):
        for x, y in zip(images[:1400].split(50), labels[:1400].split(50)):
            optimizer.zero_grad()
            F.cross_entropy(model(x[rows]), y[rows]).backward()
            after_backward()
            optimizer.step()
            history.append(torch.cat([p.detach().flatten() for p in model.parameters()]))
    return torch.stack(history)

# %% [markdown]
# **First, one process.** It takes all 50 rows of each batch. `slice(0, 50)` is the index `0:50`.

# %% project within 5%
alone = new_model(seed=0)
reference = train(alone, slice(0, 50))
right = alone(images[1400:]).argmax(dim=1) == labels[1400:]
print(f"Accuracy on the 397 other digits: {right.double().mean():.0%}")

# %% [markdown]
# **Now two processes.** The two ranks start with different weights, so your `copy_rank_0` is
# needed. The ranks train four times. They use your `average_gradients` or DDP, and they split each
# batch into 25 and 25 rows, or into 40 and 10. Before you run the cell, predict which runs will
# match.

# %% project
def two_runs(cut):
    rank = dist.get_rank()
    rows, count = (slice(0, cut), cut) if rank == 0 else (slice(cut, 50), 50 - cut)

    model = new_model(seed=rank)
    copy_rank_0(model)
    yours = train(model, rows, lambda: average_gradients(model, count))

    with_ddp = train(DistributedDataParallel(new_model(seed=rank)), rows)
    return {f"yours, {cut} + {50 - cut}": yours, f"DDP, {cut} + {50 - cut}": with_ddp}

on_rank_0, on_rank_1 = run_in_processes(lambda: {**two_runs(25), **two_runs(40)})
for name, history in on_rank_0.items():
    equal = torch.allclose(history, on_rank_1[name], rtol=0, atol=1e-5)
    matches = torch.allclose(history, reference, rtol=0, atol=1e-5)
    print(f"{name:>14}:  replicas equal: {equal}   same as one process: {matches}")

# %% [markdown]
# The plot shows how far each run's weights are from those of the single process. The vertical axis
# is logarithmic. A difference below 1e-12 is only rounding, so it is drawn at 1e-12. If your
# function divides the counts in float32, its rounding is larger, near 1e-7.

# %% project
_, axes = plt.subplots(figsize=(7, 3), layout="constrained")
for (name, history), style in zip(on_rank_0.items(), ["-", "--", ":", "-."]):
    axes.semilogy((history - reference).abs().amax(dim=1).clamp(min=1e-12), style, label=name)
axes.set(xlabel="step", ylabel="largest difference in a weight")
axes.legend()
plt.show()

# %% [markdown]
# With unequal shards, DDP's replicas stay equal to each other, and nothing warns you. But each of
# rank 1's samples counts four times as much as one of rank 0's, so it is another training run.
#
# **Try:** take out the call of `copy_rank_0`. Are your replicas equal at the end? Put it back, add
# `nn.BatchNorm2d(8)` after the convolution, and run the whole project again.
