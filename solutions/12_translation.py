# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [06_matmul, 07_autograd, 08_devices, 11_text_batching]
#     grade_lessons: false
# ---

# %% [markdown]
# # A translator
#
# This chapter puts the course to work: you train a German-to-English translator from nothing, in a
# minute or two on a laptop. After it you can
#
# - take a real corpus from text to bucketed batches on a device;
# - follow every shape through an encoder, a decoder and attention;
# - measure a loss fairly, and tell whether it is any good;
# - translate sentences of your own.
#
# The lessons download 1.3 MB once. The exercises use small made-up inputs: they need only the setup
# cell, with no download and no training.

# %% setup
# %load_ext tensortutor
import math
import time
from collections import Counter

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader

from tensortutor import check, show, tabulate
from tensortutor.checks import require
from tensortutor.text import EOS, PAD, SOS, UNK, BucketSampler, Vocab, load_multi30k, progress_bar

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# %% [markdown]
# ## The corpus
#
# Multi30k (Elliott, Frank, Sima'an and Specia, 2016) describes photographs in English and German.
# It comes in three parts: we learn from *train*, watch our progress on *validation*, and score the
# model on *test* once, at the end.
#
# The course does not redistribute the corpus, so no sentence of it is printed here. Look at
# `corpus.train[:5]` in a cell of your own. With no network, set `TENSORTUTOR_MULTI30K` to a folder
# that holds the files.

# %%
corpus = load_multi30k()
corpus

# %% [markdown]
# Tokenize as in chapter 11. Build the vocabularies from the training pairs alone: the other two
# parts stand for text that the model has never met, unknown words and all.

# %%
import spacy

split_de, split_en = spacy.blank("de").tokenizer, spacy.blank("en").tokenizer

def words(text, tokenizer):
    return [token.lower_ for token in tokenizer(text.strip())]

tokenized = {
    part: [(words(de, split_de), words(en, split_en)) for de, en in pairs]
    for part, pairs in corpus._asdict().items()
}
vocab_de = Vocab((de for de, en in tokenized["train"]), min_freq=2)
vocab_en = Vocab((en for de, en in tokenized["train"]), min_freq=2)
print("German: ", len(vocab_de), vocab_de.itos[:9])
print("English:", len(vocab_en), vocab_en.itos[:9])
print("Only white space:", [token for token in vocab_de.itos if token.isspace()])

# %% [markdown]
# Real text is untidy: two of the German "words" are stray spaces. We keep them, so that the sizes
# and ids are exactly those of the classic torchtext tutorials, 7853 and 5893.
#
# A plain list has `__len__` and `__getitem__`, so it will do as a dataset.

# %%
data = {
    part: [
        (torch.tensor(vocab_de.encode(de)), torch.tensor(vocab_en.encode(en))) for de, en in pairs
    ]
    for part, pairs in tokenized.items()
}
print("One English sentence:", data["train"][3176][1].tolist())
for part, examples in data.items():
    ids = torch.cat([de[1:-1] for de, en in examples])
    print(f"{part}: {(ids == UNK).float().mean():.1%} of {len(ids):,} German tokens are unknown")

# %% [markdown]
# ## Batches
#
# Each side of a batch is padded to its own longest sentence. The training batches change with every
# epoch. For the other two parts the order does not matter, so they are simply sorted.

# %%
def pad_pairs(examples):
    return [pad_sequence(side, padding_value=PAD) for side in zip(*examples)]

def make_loader(examples, length=lambda de, en: (len(de), len(en)), **options):
    sampler = BucketSampler([length(de, en) for de, en in examples], batch_size=128, **options)
    return DataLoader(examples, batch_sampler=sampler, collate_fn=pad_pairs)

loaders = {part: make_loader(examples, shuffle=part == "train") for part, examples in data.items()}
print({part: len(loader) for part, loader in loaders.items()}, "batches")

source, target = next(iter(loaders["train"]))
source, target = source.to(device), target.to(device)
source.shape, target.shape

# %% [markdown]
# How much does bucketing save? A pair has two lengths, so it matters what the pools of 100 batches
# are sorted by. torchtext's recipe used both lengths. Given a tuple, `BucketSampler` looks first at
# the longer one, which does better still.

# %%
import matplotlib.pyplot as plt

ways = {
    "shuffled": make_loader(data["train"], pool=1),
    "by German length": make_loader(data["train"], lambda de, en: len(de)),
    "by German, ties by English": make_loader(
        data["train"], lambda de, en: 100 * len(de) + len(en)
    ),
    "by the longer side (ours)": make_loader(data["train"]),
}
real, padding = [], []
for way, loader in ways.items():
    places = torch.cat([side.flatten() for batch in loader for side in batch])
    real.append(int((places != PAD).sum()) / 1000)
    padding.append(int((places == PAD).sum()) / 1000)
    print(f"{way:27} {(places == PAD).float().mean():4.0%} padding")

figure, axes = plt.subplots(figsize=(7, 2.6), layout="constrained")
axes.barh(list(ways), real, label="real tokens")
axes.barh(list(ways), padding, left=real, label="padding", color="silver")
axes.set(xlabel="thousands of places in one epoch, both languages")
axes.invert_yaxis()
axes.legend(loc="lower right")
plt.show()

# %% exercise budget_batches [markdown] points=2
# ### Batches by size in memory
#
# 128 long sentences need several times the memory of 128 short ones, so large systems limit the
# *places* in a batch instead: its sentences times its longest length.
#
# Go through the indices of `lengths` in order, without sorting. Add each to the current batch if
# that leaves the batch with at most `budget` places, and otherwise start a new batch with it.
# Return the batches as lists of indices. No length is above `budget`.
#
# Hint: If sentence `i` joins a batch, what are the batch's two sizes then?
#
# Hint: Keep the longest length of the current batch, and reset it with each new batch. Do not lose
# the last batch.

# %% answer
def budget_batches(lengths, budget):
    """list of int, int -> list of lists of indices"""
    ### BEGIN SOLUTION
    batches = []
    for i in range(len(lengths)):
        if batches and (len(batches[-1]) + 1) * max(lengths[batches[-1][0] : i + 1]) <= budget:
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches
    ### END SOLUTION

# %% check
def within_budget(budget_batches, lengths, budget):
    def places(batch):
        return pad_sequence([torch.ones(lengths[i]) for i in batch]).numel()

    batches = budget_batches(lengths, budget)
    nested = isinstance(batches, list) and all(isinstance(batch, list) for batch in batches)
    require(nested, "Return a list of batches, each a list of indices.", "wrong-type")
    drawn, every = [i for batch in batches for i in batch], list(range(len(lengths)))
    lost = [i for i in every if i not in drawn]
    require(not lost, f"{batches} lacks the indices {lost}.", "items-lost")
    require(drawn == every, f"{batches} should hold every index once, in order.")
    require(all(batches), f"{batches} has an empty batch.", "extra-items")
    for batch in batches:
        over = f"Once padded, the batch {batch} has {places(batch)} places: over the budget."
        require(places(batch) <= budget, over)
    for batch in batches[:-1]:
        full = places([*batch, batch[-1] + 1]) > budget
        require(full, f"The batch {batch} had room for sentence {batch[-1] + 1}.")

def inputs(draw):
    return [draw.integer(1, 6) for _ in range(3 * draw.size("n?"))], draw.choice([6, 8, 12, 18])

check(budget_batches, None, inputs, probe=within_budget)
### BEGIN HIDDEN TESTS
uneven = [9, 1, 1, 1, 1, 3, 3, 3, 3, 1, 9], 9
check(budget_batches, None, [inputs, uneven], probe=within_budget, hidden="very uneven lengths")
### END HIDDEN TESTS

# %% twin
def budget_batches(lengths, budget):
    batches, current, longest = [], [], 0
    for i, length in enumerate(lengths):
        longest = max(longest, length)
        if longest * (len(current) + 1) > budget:
            batches.append(current)
            current, longest = [], length
        current.append(i)
    return [*batches, current] if current else batches

# %% wrong
def budget_batches(lengths, budget):
    batches = []
    for i, length in enumerate(lengths):
        if batches and sum(lengths[j] for j in batches[-1]) + length <= budget:
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches

# %% wrong items-lost
def budget_batches(lengths, budget):
    batches, current = [], []
    for i in range(len(lengths)):
        if (len(current) + 1) * max(lengths[j] for j in [*current, i]) > budget:
            batches.append(current)
            current = []
        current.append(i)
    return batches

# %% [markdown]
# ## What the model must learn
#
# A translator writes one token at a time. Given the German sentence and the English so far, it
# gives a probability to every possible next token. In training we feed it the *correct* English so
# far, whatever it would have written. This is **teacher forcing**, and it makes every place of a
# sentence an example.

# %%
ours = vocab_en.encode(words("A cat reads.", split_en))
for t in range(1, len(ours)):
    print(f"{' '.join(vocab_en.itos[i] for i in ours[:t]):20} -> {vocab_en.itos[ours[t]]}")

# %% exercise shift [markdown]
# ### Inputs and labels
#
# From a time-first batch of targets, return what the decoder reads and what it must predict, as a
# pair. `labels[t]` is the token that follows `inputs[t]`, so both have one row fewer than `target`.
#
# Hint: Which row is never predicted, and which row has nothing after it?
#
# Hint: Two slices along time: one drops the last row, the other the first.

# %% answer
def shift(target):
    """[length, batch] -> inputs [length - 1, batch], labels [length - 1, batch]"""
    ### BEGIN SOLUTION
    return target[:-1], target[1:]
    ### END SOLUTION

# %% check
def expected(target):
    shape = [len(target) - 1, target.shape[1]]
    read = tabulate(shape, lambda t, b: target[t, b])
    return read, tabulate(shape, lambda t, b: target[t + 1, b])

def inputs(draw):
    return draw.ints("length>=2 batch")

check(shift, expected, inputs, view=True)
### BEGIN HIDDEN TESTS
check(shift, expected, inputs, view=True, hidden="larger batches")
### END HIDDEN TESTS

# %% twin
def shift(target):
    return target.unfold(0, 2, 1).unbind(2)

# %% wrong wrong-dimension
def shift(target):
    return target[:, :-1], target[:, 1:]

# %% wrong wrong-order
def shift(target):
    return target[1:], target[:-1]

# %% [markdown]
# The loss at one place is minus the log of the probability that the model gave to the right token:
# 0 if it was sure and right, and large if it was sure and wrong. `F.cross_entropy` computes that
# from raw scores, called **logits**, of shape `[places, vocabulary]`, and takes the mean. With
# `reduction="none"` it gives the loss of each place instead.
#
# Padding is very easy to predict. Count it, and the loss looks better than it is, by an amount that
# depends on the batching. Here a model knows nothing about two real tokens, and is sure of two
# pads:

# %%
logits = torch.zeros(4, 10)
logits[2:, PAD] = 20
labels = torch.tensor([7, EOS, PAD, PAD])
print(f"every place:  {F.cross_entropy(logits, labels):.2f}")
print(f"real places:  {F.cross_entropy(logits[:2], labels[:2]):.2f}")
print(f"ignore_index: {F.cross_entropy(logits, labels, ignore_index=PAD):.2f}")

# %% exercise token_loss [markdown] points=2
# ### Fix the bug: a flattering loss
#
# This should return the mean loss over the places whose label is not `PAD`, as a 0-dim tensor.
# There is at least one. Whoever wrote it did think of the padding, but the loss still falls when
# more is added.
#
# Hint: The padded places add nothing to the sum. What is the sum divided by?
#
# Hint: Divide by the number of real labels, or let `cross_entropy` leave the padding out.

# %% answer
def token_loss(logits, labels):
    """[length, batch, vocabulary], [length, batch] -> []"""
    ### BEGIN SOLUTION
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=PAD)
    ### END SOLUTION

# %% check
def expected(logits, labels):
    losses = [
        scores.exp().sum().log() - scores[label]
        for row_scores, row_labels in zip(logits, labels)
        for scores, label in zip(row_scores, row_labels)
        if label != PAD
    ]
    return sum(losses) / len(losses)

def inputs(draw):
    logits = draw.floats("length batch vocabulary>=5", low=-3, high=3)
    lengths = draw.ints("batch", low=1, high=len(logits) + 1)
    ids = [UNK, *range(EOS, logits.shape[2])]
    return logits, tabulate(
        logits.shape[:2], lambda t, b: draw.choice(ids) if t < lengths[b] else PAD
    )

def with_more_padding(token_loss, logits, labels):
    loss = token_loss(logits, labels)
    if isinstance(loss, torch.Tensor) and loss.dim() == 0:
        more = torch.cat([logits, logits]), torch.cat([labels, torch.full_like(labels, PAD)])
        again = token_loss(*more)
        same = torch.allclose(again, loss, atol=1e-4, equal_nan=True)
        halved = not same and torch.allclose(again, loss / 2, atol=1e-4)
        require(not halved, "You divide by all the places, padded ones too.", "padding-counted")
        require(same, "More rows of padding change your loss.", "padding-counted")
    return loss

check(token_loss, expected, inputs, probe=with_more_padding, loops=False, gradients=True)
### BEGIN HIDDEN TESTS
check(token_loss, expected, inputs, gradients=True, hidden="other batches")
### END HIDDEN TESTS

# %% twin
def token_loss(logits, labels):
    chosen = logits.log_softmax(dim=2).gather(2, labels[:, :, None]).squeeze(2)
    return -chosen[labels != PAD].mean()

# %% bug padding-counted
def token_loss(logits, labels):
    losses = F.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
    return (losses * (labels.flatten() != PAD)).mean()

# %% wrong padding-counted
def token_loss(logits, labels):
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=0)

# %% wrong wrong-operation
def token_loss(logits, labels):
    return F.cross_entropy(logits.softmax(2).flatten(0, 1), labels.flatten(), ignore_index=PAD)

# %% [markdown]
# ## A baseline
#
# Is a loss of 4 good? You cannot tell without something to beat. The **unigram** model ignores the
# German and the English so far, and gives each token its share of the training text. Adding 1 to
# every count keeps any probability from being 0.
#
# `exp(loss)` is the **perplexity**: the model is as unsure as if it chose among that many equally
# likely tokens.

# %%
seen = Counter(i for de, en in data["train"] for i in en[1:].tolist())
total = seen.total() + len(vocab_en)

def unigram_loss(examples):
    losses = [-math.log((seen[i] + 1) / total) for de, en in examples for i in en[1:].tolist()]
    return sum(losses) / len(losses)

baseline = unigram_loss(data["validation"])
print(f"blind guessing: loss {math.log(len(vocab_en)):.2f}, perplexity {len(vocab_en)}")
print(f"unigram:        loss {baseline:.2f}, perplexity {math.exp(baseline):.0f}")

# %% [markdown]
# `torch.bincount` is the `Counter` of tensors. Given a 1-dim tensor of ids, it returns how often
# each of 0, 1, 2 and so on occurs. It stops at the highest id that it sees, or at `minlength`
# counts if that is more.

# %%
ids = torch.tensor([3, 0, 3, 3])
print(torch.bincount(ids), torch.bincount(ids, minlength=6))

# %% exercise unigram [markdown] points=2
# ### The baseline, in tensors
#
# Return the unigram model's log-probability (the natural log) for each id from 0 to `size - 1`, as
# float32. Count the ids in the padded batch `labels`, leaving out the padding. Then add 1 to all
# `size` counts, that of `PAD` too, and divide by their sum.
#
# Hint: Which ids should be counted, and how do you pick them out as a 1-dim tensor?
#
# Hint: Mask, count, add 1, divide, and take the `log`. The highest ids may never occur.

# %% answer
def unigram(labels, size):
    """[length, batch], int -> [size]"""
    ### BEGIN SOLUTION
    counts = torch.bincount(labels[labels != PAD], minlength=size) + 1
    return (counts / counts.sum()).log()
    ### END SOLUTION

# %% check
def expected(labels, size):
    real = [i for i in labels.flatten().tolist() if i != PAD]
    return tabulate([size], lambda i: math.log((real.count(i) + 1) / (len(real) + size)))

def inputs(draw):
    size = draw.size("size>=5")
    return draw.indices("length batch", below=size), size

def with_more_padding(unigram, labels, size):
    result = unigram(labels, size)
    if isinstance(result, torch.Tensor) and result.shape == (size,):
        again = unigram(F.pad(labels, (0, 0, 0, 1), value=PAD), size)
        same = again.shape != result.shape or torch.allclose(again, result, 1e-4, equal_nan=True)
        require(same, "One more row of padding changes your result.", "padding-counted")
    return result

check(unigram, expected, inputs, probe=with_more_padding, loops=False)
### BEGIN HIDDEN TESTS
only_padding = torch.full([2, 3], PAD), 6
check(unigram, expected, [inputs, only_padding], hidden="ids that never occur")
### END HIDDEN TESTS

# %% twin
def unigram(labels, size):
    counts = F.one_hot(labels.flatten(), size).sum(0).float()
    counts[PAD] = 0
    return counts.log1p().log_softmax(0)

# %% wrong padding-counted
def unigram(labels, size):
    counts = torch.bincount(labels.flatten(), minlength=size) + 1
    return (counts / counts.sum()).log()

# %% wrong ignored-argument
def unigram(labels, size):
    counts = torch.bincount(labels[labels != PAD]) + 1
    return (counts / counts.sum()).log()

# %% wrong not-finite
def unigram(labels, size):
    counts = torch.bincount(labels[labels != PAD], minlength=size)
    return (counts / counts.sum()).log()

# %% [markdown]
# ## The model
#
# An **encoder** reads the German and leaves one vector for each token: the *memory*. A **decoder**
# reads the English so far. At each place, **attention** lets it look things up in the memory: it
# scores every German vector by a dot product with its own state, turns the scores into weights with
# a softmax, and takes the weighted mean.
#
# Padding must get no weight. A score of 0 is not enough, since `exp(0)` is 1. It takes minus
# infinity.

# %%
scores = torch.tensor([2.0, 1.0, 3.0])
is_real = torch.tensor([True, True, False])
show(
    unmasked=scores.softmax(0).round(decimals=2),
    zeroed=(scores * is_real).softmax(0).round(decimals=2),
    masked=scores.masked_fill(~is_real, -math.inf).softmax(0).round(decimals=2),
)

# %% exercise attend [markdown] points=3
# ### Attention over a padded memory
#
# Everything here is batch-first, and the queries are the decoder's states. For each query, score
# the memory vectors of the same sentence by their dot product with it, divided by `sqrt(width)`.
# Take a softmax over the places where `mask` is `True`, and return the mean of the memory under
# those weights. Each sentence has a real place.
#
# Hint: The scores have shape `[batch, target, source]`. Which product gives that, and along which
# dimension must the weights add up to 1?
#
# Hint: `memory.mT` swaps the last two dimensions. The mask needs a dimension for the queries:
# `mask[:, None]`.

# %% answer
def attend(queries, memory, mask):
    """[batch, target, width], [batch, source, width], bool [batch, source] -> like queries"""
    ### BEGIN SOLUTION
    scores = queries @ memory.mT / math.sqrt(memory.shape[2])
    return scores.masked_fill(~mask[:, None], -math.inf).softmax(dim=2) @ memory
    ### END SOLUTION

# %% check
def expected(queries, memory, mask):
    def element(b, t, k):
        real = [vector for vector, keep in zip(memory[b], mask[b]) if keep]
        weights = [((queries[b, t] * v).sum() / len(v) ** 0.5).exp() for v in real]
        return sum(weight * v[k] for weight, v in zip(weights, real)) / sum(weights)

    return tabulate(queries.shape, element)

def inputs(draw):
    queries = draw.floats("batch target width", low=-2, high=2)
    memory = draw.floats("batch source width", low=-2, high=2)
    lengths = draw.ints("batch", low=1, high=memory.shape[1] + 1)
    return queries, memory, tabulate(memory.shape[:2], lambda b, s: s in range(lengths[b]))

def with_other_padding(attend, queries, memory, mask):
    result = attend(queries, memory, mask)
    if isinstance(result, torch.Tensor) and result.shape == queries.shape:
        again = attend(queries, memory + ~mask[:, :, None], mask)
        same = torch.allclose(again, result, atol=1e-4, equal_nan=True)
        require(same, "Other numbers at the padded places change your result.", "padding-counted")
    return result

check(
    attend,
    expected,
    inputs,
    probe=with_other_padding,
    loops=False,
    gradients=True,
    without=["scaled_dot_product_attention"],
)
### BEGIN HIDDEN TESTS
check(attend, expected, inputs, gradients=True, hidden="other batches")
### END HIDDEN TESTS

# %% twin
def attend(queries, memory, mask):
    scores = torch.einsum("btk,bsk->bts", queries, memory) * queries.size(-1) ** -0.5
    weights = torch.where(mask.unsqueeze(1), scores, -1e9).softmax(-1)
    return torch.bmm(weights, memory)

# %% wrong padding-counted
def attend(queries, memory, mask):
    scores = queries @ memory.mT / math.sqrt(memory.shape[2])
    return (scores * mask[:, None]).softmax(dim=2) @ memory

# %% wrong padding-counted
def attend(queries, memory, mask):
    return (queries @ memory.mT / math.sqrt(memory.shape[2])).softmax(dim=2) @ memory

# %% wrong wrong-dimension
def attend(queries, memory, mask):
    scores = queries @ memory.mT / math.sqrt(memory.shape[2])
    return scores.masked_fill(~mask[:, None], -math.inf).softmax(dim=1) @ memory

# %% [markdown]
# torch has that built in, as `F.scaled_dot_product_attention`. Here is the whole model. `S` and `T`
# are the source and target lengths, `B` the batch and `W` the width.
#
# Scoring all 5893 words at every place would cost more than all the rest together, so the last
# layer saves twice. It sees only the real places. And in place of `nn.Linear` and `cross_entropy`
# it is an *adaptive* softmax, which scores the 400 commonest words and two groups of rarer ones,
# and looks inside a group only when it must. That works because our ids go by falling count.

# %%
class Translator(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.embed_de = nn.Embedding(len(vocab_de), width)
        self.embed_en = nn.Embedding(len(vocab_en), width)
        for table in (self.embed_de, self.embed_en):
            nn.init.normal_(table.weight, std=0.3)  # a small start is sooner overwritten
        self.encoder = nn.GRU(width, width // 2, bidirectional=True)  # half for each direction
        self.decoder = nn.GRU(width, width)
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width))
        self.choose = nn.AdaptiveLogSoftmaxWithLoss(
            width, len(vocab_en), cutoffs=[400, 1600], div_value=1.5, head_bias=True
        )

    def encode(self, source):
        """[S, B] -> memory [B, S, W], mask [B, 1, S], the decoder's first state [1, B, W]"""
        mask = source != PAD
        vectors = self.embed_de(source)  # [S, B, W]
        packed = pack_padded_sequence(vectors, mask.sum(0).cpu(), enforce_sorted=False)
        outputs, (forwards, backwards) = self.encoder(packed)
        memory = vectors + pad_packed_sequence(outputs, total_length=len(source))[0]
        return memory.transpose(0, 1), mask.T[:, None], torch.cat([forwards, backwards], 1)[None]

    def decode(self, so_far, memory, mask, state):
        """[T, B] -> features [T, B, W], and the state to go on from"""
        outputs, state = self.decoder(self.embed_en(so_far), state)  # [T, B, W]
        found = F.scaled_dot_product_attention(outputs.transpose(0, 1), memory, memory, mask)
        return self.mix(torch.cat([outputs, found.transpose(0, 1)], dim=2)), state

    def forward(self, source, target):
        """[S, B], [T, B] -> the loss at each real place, [places]"""
        features, _ = self.decode(target[:-1], *self.encode(source))
        labels = target[1:]
        return -self.choose(features[labels != PAD], labels[labels != PAD]).output

WIDTH, EPOCHS = 96, 3
torch.manual_seed(0)
model = Translator(WIDTH).to(device)
print(f"{sum(p.numel() for p in model.parameters()):,} parameters")

# %% [markdown]
# Test a model before you train it. The best test of masks is that more padding changes nothing.

# %%
with torch.no_grad():
    plain = model(source, target)
    extra = model(F.pad(source, (0, 0, 0, 5), value=PAD), F.pad(target, (0, 0, 0, 5), value=PAD))
print("One loss for each real label:", len(plain) == int((target[1:] != PAD).sum()))
print("Five more rows of padding change nothing:", torch.allclose(plain, extra, atol=1e-2))

# %% [markdown]
# ## What bucketing does to the clock
#
# Time the forward and backward pass on both kinds of batch. The two take turns, so that a busy
# moment hits both, and the first rounds only warm up. On a GPU, wait for the work to finish before
# reading the clock, as in chapter 8.

# %% varies timings depend on the machine
def seconds_for(source, target):
    source, target = source.to(device), target.to(device)
    if device.type == "cuda":
        torch.cuda.synchronize()
    start = time.perf_counter()
    model(source, target).mean().backward()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start

rounds = zip(range(24), make_loader(data["train"], pool=1), make_loader(data["train"]))
seconds = torch.tensor([[seconds_for(*a), seconds_for(*b)] for _, a, b in rounds])
slow, fast = (1000 * seconds[4:].mean(dim=0)).tolist()
print(f"On {device.type}: {slow:.0f} ms a step shuffled, {fast:.0f} ms bucketed")
print(f"Shuffled batches take {slow / fast:.1f} times as long")

# %% [markdown]
# Shuffled batches have twice the places, but expect less than twice the time: the packed encoder
# and the last layer already skip the padding. A model that skips none gains more.
#
# ## Training
#
# To judge the model on a whole part of the corpus, gather the loss of every token and take one
# mean. No gradients are needed for that. `eval()` and `train()` switch layers such as dropout off
# and on. We have none yet, but you may add some.

# %%
@torch.no_grad()
def evaluate(batches):
    model.eval()
    losses = [model(source.to(device), target.to(device)) for source, target in batches]
    return torch.cat(losses).mean().item()

validation_losses = [evaluate(loaders["validation"])]
print("Untrained, it is worse than the baseline:", validation_losses[0] > baseline)

# %% exercise corpus_loss [markdown]
# ### Fix the bug: a mean of means
#
# Most models return one mean loss for each batch. This should combine them into the mean loss per
# token of the whole corpus, as a Python float. `means[i]` is the mean over the real (not `PAD`)
# places of `label_batches[i]`. As it stands, the result changes with the batch size, and bucketing
# makes that worse.
#
# Hint: Should a batch of 4 tokens count as much as a batch of 4000?
#
# Hint: A batch's mean times its number of real labels is its summed loss.

# %% answer
def corpus_loss(means, label_batches):
    """list of float, list of [length_i, batch_i] -> float"""
    ### BEGIN SOLUTION
    counts = [(labels != PAD).sum().item() for labels in label_batches]
    return sum(mean * count for mean, count in zip(means, counts)) / sum(counts)
    ### END SOLUTION

# %% check
def expected(means, label_batches):
    one_per_token = [
        mean for mean, labels in zip(means, label_batches) for i in labels.flatten() if i != PAD
    ]
    return sum(one_per_token) / len(one_per_token)

def inputs(draw):
    def sentence():
        return torch.tensor([*draw.random.choices([UNK, 4, 5], k=draw.integer(0, 3)), EOS])

    sizes = [draw.integer(1, 3) for _ in range(draw.size("batches"))]
    batches = [pad_sequence([sentence() for _ in range(n)], padding_value=PAD) for n in sizes]
    return [draw.number(1, 6) for _ in batches], batches

def with_more_padding(corpus_loss, means, label_batches):
    loss = corpus_loss(means, label_batches)
    if isinstance(loss, float):
        more = [F.pad(label_batches[0], (0, 0, 0, 1), value=PAD), *label_batches[1:]]
        moved = abs(corpus_loss(means, more) - loss) > 1e-4
        require(not moved, "One more row of padding gives a batch more weight.", "padding-counted")
    return loss

check(corpus_loss, expected, inputs, probe=with_more_padding)
### BEGIN HIDDEN TESTS
check(corpus_loss, expected, inputs, hidden="more batches, of unequal sizes")
### END HIDDEN TESTS

# %% twin
def corpus_loss(means, label_batches):
    counts = torch.stack([labels.ne(PAD).sum() for labels in label_batches])
    return float(torch.tensor(means) @ (counts / counts.sum()))

# %% bug ignored-argument
def corpus_loss(means, label_batches):
    return sum(means) / len(means)

# %% wrong padding-counted
def corpus_loss(means, label_batches):
    counts = [labels.numel() for labels in label_batches]
    return sum(mean * count for mean, count in zip(means, counts)) / sum(counts)

# %% wrong
def corpus_loss(means, label_batches):
    counts = [labels.shape[1] for labels in label_batches]
    return sum(mean * count for mean, count in zip(means, counts)) / sum(counts)

# %% [markdown]
# The loop is chapter 7's, with two additions that let it take large steps safely. The learning rate
# climbs for the first tenth of the run and then falls to nearly nothing. And clipping scales down
# any gradient whose norm is above 1.
#
# This cell takes a minute or two on a CPU. It starts from a new model, so you can run it again.

# %%
torch.manual_seed(0)
model = Translator(WIDTH).to(device)
steps = EPOCHS * len(loaders["train"])
optimizer = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98), fused=True)
schedule = torch.optim.lr_scheduler.OneCycleLR(
    optimizer, 0.015, steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
)

train_losses, validation_losses = [], [evaluate(loaders["validation"])]
with progress_bar(total=steps, desc="Training", unit="step") as bar:
    for epoch in range(EPOCHS):
        model.train()
        loaders["train"].batch_sampler.set_epoch(epoch)
        for source, target in loaders["train"]:
            loss = model(source.to(device), target.to(device)).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            train_losses.append(loss.item())
            bar.set_postfix(loss=f"{train_losses[-1]:.2f}", refresh=False)
            bar.update()
        validation_losses.append(evaluate(loaders["validation"]))
print(f"Trained for {len(train_losses)} steps: {EPOCHS} passes over {len(data['train']):,} pairs.")

# %% varies each processor rounds differently, and training amplifies that
figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
axes.plot(range(1, steps + 1), train_losses, linewidth=0.6, label="training batch")
axes.plot(range(0, steps + 1, steps // EPOCHS), validation_losses, "o", label="validation")
axes.axhline(baseline, color="grey", linestyle="--", label="unigram baseline")
axes.set(xlabel="step", ylabel="loss per token", ylim=(0, None))
axes.legend()
plt.show()

# %% [markdown]
# Bucketing makes the training curve more jagged: a batch of long sentences is harder than a
# batch of short ones.
#
# Your losses will differ a little from anyone else's, since processors round differently and every
# step builds on the last. So state results as claims with room to spare. The third one matters
# most. A model could beat the baseline just by learning English, so we hand each sentence its
# neighbour's German and see whether it notices.

# %%
mismatched = [(source.roll(1, dims=1), target) for source, target in loaders["validation"]]
claims = {
    "The validation loss fell further after epoch 1": validation_losses[-1] < validation_losses[1],
    "It is under half the unigram baseline's": validation_losses[-1] < baseline / 2,
    "With the wrong German it is over 1 higher": evaluate(mismatched) > validation_losses[-1] + 1,
    "The test loss is under half the baseline's too": (
        evaluate(loaders["test"]) < unigram_loss(data["test"]) / 2
    ),
}
for claim, holds in claims.items():
    print(f"{claim}: {holds}")

# %% [markdown]
# ## Translating
#
# Now there is no correct English to feed in. Start from `<sos>`, take the likeliest next token,
# feed that back, and stop at `<eos>`. This is **greedy decoding**. It needs a limit, because
# nothing forces a model to stop.

# %%
@torch.no_grad()
def translate(text, limit=40):
    model.eval()
    source = torch.tensor(vocab_de.encode(words(text, split_de)), device=device)
    memory, mask, state = model.encode(source[:, None])  # a batch of one
    written = [SOS]
    while written[-1] != EOS and len(written) <= limit:
        last = torch.tensor([[written[-1]]], device=device)
        features, state = model.decode(last, memory, mask, state)
        written.append(model.choose.predict(features[0]).item())
    return " ".join(vocab_en.decode(written))

# Sentences of our own, each with words that its translation should have.
trials = {
    "Eine alte Frau liest ein Buch am Strand.": {"woman", "book", "beach"},
    "Drei Hunde spielen mit einem gelben Ball im Schnee.": {"three", "dogs", "ball", "snow"},
    "Ein Koch trinkt Kaffee in der Küche.": {"chef", "coffee", "kitchen"},
    "Ein Mädchen mit einem grünen Hut sitzt auf einem Pferd.": {"girl", "green", "hat", "horse"},
    "Die Katze schläft unter einem roten Auto.": {"cat", "under", "red", "car"},
}
hits = sum(len(wanted & set(translate(text).split())) for text, wanted in trials.items())
print("Over two thirds of those words appear:", hits > 2 / 3 * sum(map(len, trials.values())))

# %% varies the trained weights differ a little between processors
for text in [*trials, "Leider habe ich meine Steuererklärung vergessen."]:
    print(f"{text}\n    {translate(text)}")

# %% [markdown]
# Try your own. The model has only ever read descriptions of photographs, so it manages people,
# animals, clothes and places. The last sentence ("Unfortunately I have forgotten my tax return") is
# from another world.

# %% exercise greedy [markdown] points=3
# ### Decode a whole batch at once
#
# `translate` does one sentence at a time. Do `count` at once. `step(so_far)` stands for the model:
# it takes all the ids so far, `[t, count]`, and returns logits for the next token,
# `[count, vocabulary]`.
#
# Start from one row of `SOS`, and add a row of likeliest tokens at a time. Once a sentence has
# written `EOS`, it gets only `PAD`. Stop as soon as every sentence has written `EOS`, or when
# `limit` rows have been added. Return all the rows, the first included.
#
# Hint: What must you remember about each sentence from one step to the next?
#
# Hint: Keep a bool tensor `done` of shape `[count]`. Each step: `argmax`, put `PAD` where `done`,
# add the row, update `done`, and leave the loop if `done.all()`.

# %% answer
def greedy(step, count, limit):
    """function, int, int -> int64 [at most limit + 1, count]"""
    ### BEGIN SOLUTION
    so_far = torch.full([1, count], SOS)
    for _ in range(limit):
        done = (so_far == EOS).any(dim=0)
        if done.all():
            break
        row = step(so_far).argmax(dim=1).masked_fill(done, PAD)
        so_far = torch.cat([so_far, row[None]])
    return so_far
    ### END SOLUTION

# %% check
# The made-up model follows a script: at step t, sentence b's likeliest token is script[t, b].
def with_scripted_model(greedy, script, limit):
    count = script.shape[1]

    def step(so_far):
        fits = isinstance(so_far, torch.Tensor) and so_far.shape[1:] == (count,)
        require(fits, "`step` takes a tensor of shape [t, count].")
        require(len(so_far) <= len(script), "`step` was called after `limit` rows were added.")
        right = expected(script, limit)[: len(so_far)].tolist()
        given = so_far[: len(right)].tolist()
        require(given == right, f"`step` was given {given}, but the ids so far are {right}.")
        return F.one_hot(script[len(so_far) - 1], 9) - 2.0

    rows, right = greedy(step, count, limit), expected(script, limit)
    if isinstance(rows, torch.Tensor) and rows.dim() == 2 and len(rows) > len(right):
        late = rows[: len(right)].tolist() == right.tolist()
        require(not late, f"{rows.tolist()} should stop after {len(right)} rows.", "extra-items")
    return rows

def expected(script, limit):
    sentences = [[SOS, *column[:limit]] for column in script.T.tolist()]
    sentences = [ids[: ids.index(EOS) + 1] if EOS in ids else ids for ids in sentences]
    return pad_sequence([torch.tensor(ids) for ids in sentences], padding_value=PAD)

def inputs(draw):
    limit, count = draw.shape("limit count")
    return tabulate([limit + 1, count], lambda t, b: draw.choice([EOS, EOS, UNK, 5, 6, 7])), limit

early = torch.tensor([[5, EOS], [EOS, 6], [7, 8], [5, 5], [6, 6]]), 4
check(greedy, expected, [inputs, early], probe=with_scripted_model)
### BEGIN HIDDEN TESTS
check(greedy, expected, inputs, probe=with_scripted_model, hidden="longer and larger batches")
### END HIDDEN TESTS

# %% twin
def greedy(step, count, limit):
    rows, done = [torch.tensor([SOS] * count)], torch.zeros(count, dtype=torch.bool)
    while len(rows) <= limit and not done.all():
        rows.append(torch.where(done, PAD, step(torch.stack(rows)).max(-1).indices))
        done |= rows[-1] == EOS
    return torch.stack(rows)

# %% wrong
def greedy(step, count, limit):
    so_far = torch.full([1, count], SOS)
    for _ in range(limit):
        row = step(so_far).argmax(dim=1)
        so_far = torch.cat([so_far, row[None]])
        if (row == EOS).all():
            break
    return so_far

# %% wrong
def greedy(step, count, limit):
    so_far = torch.full([1, count], SOS)
    for _ in range(limit):
        so_far = torch.cat([so_far, step(so_far).argmax(dim=1)[None]])
        if (so_far == EOS).any():
            break
    return so_far

# %% question peeking [markdown]
# ### Too good to be true
#
# A friend changes `forward` to decode `target[1:]` instead of `target[:-1]`, and keeps the labels.
# Training and validation loss both drop to almost 0, yet `translate` writes nonsense. What has the
# model learnt, and why does the validation loss not expose it?

# %% answer [markdown]
# At each place the decoder now reads the very token that it must predict, so it learns to copy its
# input. Validation uses the same teacher forcing, so the answer leaks there too. Only `translate`
# has no correct English to feed in: it gives the model its own last token, and copying that gets
# nowhere.

# %% [markdown]
# ## Going further
#
# - **A better model.** This one is sized for your patience. Raise `EPOCHS` first, then `WIDTH`, and
#   lower the learning rate of 0.015 as the model grows. When the validation loss turns upwards
#   while the training loss still falls, the model is memorising: add `nn.Dropout` after the
#   embeddings.
# - **No more `<unk>`.** Use chapter 11's subwords in place of words.
# - **Your own languages.** `read_parallel("mine.fr", "mine.en")`, from `tensortutor.text`, gives
#   pairs like those of `corpus.train`. With fewer than 1600 target words, lower the `cutoffs`.
# - **Keeping it.** `torch.save(model.state_dict(), "translator.pt")`, and
#   `vocab_de.save("de.json")` and likewise for English. The weights mean nothing without their
#   vocabularies.
#
# ## Summary
#
# | Step | Write | Beware |
# | --- | --- | --- |
# | vocabularies | `Vocab(sentences, min_freq=2)` | from the training part only |
# | batches | `DataLoader(data, batch_sampler=..., collate_fn=...)` | sort by both lengths |
# | device | `model.to(device)`, `source.to(device)` | lengths for packing stay on the CPU |
# | teacher forcing | read `target[:-1]`, predict `target[1:]` | unshifted, the model copies |
# | attention | `F.scaled_dot_product_attention(q, k, v, mask)` | mask before the softmax |
# | loss | `F.cross_entropy(..., ignore_index=PAD)` | average over tokens, not places or batches |
# | judging | `torch.no_grad()`, `model.eval()` | compare with a baseline, and read real output |
# | translating | feed back the `argmax` until `EOS` | set a limit |
