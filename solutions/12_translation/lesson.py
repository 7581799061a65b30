# ---
# jupyter:
#   tensortutor:
#     sittings: [70, 90]
#     needs: [06_matmul, 07_autograd, 08_devices, 11_text_batching]
#     route: language
#     grade_lessons: false
# ---

# %% [markdown]
# # A translator
#
# This chapter puts the course to work. You write the batches, the loss, the attention and the
# decoding of a German-to-English translator, and then train it from nothing, in about two minutes
# on a laptop. After it you can
#
# - take a real corpus from text to batches on a device;
# - measure a loss fairly, and tell whether it is any good;
# - follow every shape through the model;
# - translate sentences of your own, and measure how good the translations are.
#
# As in chapter 11, a *place* is one position of one sentence in a batch. The German is the
# *source*, and the English is the *target*.
#
# The lessons download 1.3 MB once. The exercises use small made-up inputs: they need only the setup
# cell, with no download and no training. Ids 0 to 3 are `UNK`, `PAD`, `SOS` and `EOS`.

# %% setup
# %load_ext tensortutor
import math
from collections import Counter

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader

from tensortutor import check, show, tabulate
from tensortutor.checks import require
from tensortutor.devices import choose_device, device_probe
from tensortutor.text import EOS, PAD, SOS, UNK, BucketSampler, Vocab
from tensortutor.text import load_multi30k, progress_bar

device = choose_device()  # "cuda" if there is an NVIDIA GPU that works, or else the CPU

# %% [markdown]
# ## The corpus
#
# Multi30k (Elliott, Frank, Sima'an and Specia, 2016) describes photographs in English and German.
# It comes in three parts: we learn from *train*, watch our progress on *validation*, and score the
# model on *test* once, at the end.
#
# Multi30k's terms allow only non-commercial research and education.
# The course does not redistribute the corpus, so no sentence of it is printed here. Look at
# `corpus.train[:5]` in a cell of your own. If this computer cannot download it,
# the error says which files to copy here. Put them in a folder, and set the environment
# variable `TENSORTUTOR_MULTI30K` to that folder before you start Jupyter.

# %%
corpus = load_multi30k()
corpus

# %% [markdown]
# Tokenize as in chapter 11. Build the vocabularies from the training pairs alone: the other two
# parts stand for new text, which will have some unknown words.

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
# A plain list has `__len__` and `__getitem__`, so it can serve as a dataset.

# %%
data = {
    part: [
        (torch.tensor(vocab_de.encode(de)), torch.tensor(vocab_en.encode(en)))
        for de, en in pairs
    ]
    for part, pairs in tokenized.items()
}
print("One English sentence:", data["train"][3176][1].tolist())
for part, examples in data.items():
    ids = torch.cat([de[1:-1] for de, en in examples])
    unknown = (ids == UNK).float().mean()
    print(f"{part}: {unknown:.1%} of {len(ids):,} German tokens are unknown")

# %% [markdown]
# ## Batches
#
# Each side of a batch is padded to its own longest sentence. The training batches change with every
# epoch. For the other two parts the order does not matter, so they are simply sorted.

# %%
def pad_pairs(examples):
    return [pad_sequence(side, padding_value=PAD) for side in zip(*examples)]

def make_loader(examples, length=lambda de, en: (len(de), len(en)), **options):
    lengths = [length(de, en) for de, en in examples]
    sampler = BucketSampler(lengths, batch_size=128, **options)
    return DataLoader(examples, batch_sampler=sampler, collate_fn=pad_pairs)

loaders = {
    part: make_loader(examples, shuffle=part == "train")
    for part, examples in data.items()
}
print({part: len(loader) for part, loader in loaders.items()}, "batches")

source, target = next(iter(loaders["train"]))
source, target = source.to(device), target.to(device)
source.shape, target.shape

# %% [markdown]
# How much padding does bucketing save? Each pool of 100 batches is sorted by length, but a pair has
# two lengths. The next cell compares plain shuffling with three ways to sort:
#
# - by the German length alone;
# - by the German length, and pairs with the same German length by the English one;
# - by the larger of the two lengths. `BucketSampler` does this when each length is a tuple.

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

# %% include budget_batches.py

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
    so_far = " ".join(vocab_en.itos[i] for i in ours[:t])
    print(f"{so_far:20} -> {vocab_en.itos[ours[t]]}")

# %% include shift.py

# %% [markdown]
# ## A fair loss
#
# The loss at one place is minus the log of the probability that the model gave to the right token.
# It is near 0 if the model was sure and right, and large if it was sure and wrong. This is chapter
# 07's cross-entropy. `F.cross_entropy` computes it from the logits (the raw scores), of shape
# `[places, vocabulary]`, and takes the mean. With `reduction="none"` it gives the loss of each
# place instead.
#
# Padding is very easy to predict. If the mean includes it, the loss looks better than it is, and it
# depends on how much padding the batch has. `ignore_index=PAD` leaves out every place whose label
# is `PAD`. In this example, a model knows nothing about two real tokens, and is sure of two pads:

# %%
logits = torch.zeros(4, 10)
logits[2:, PAD] = 20
labels = torch.tensor([7, EOS, PAD, PAD])
print(f"every place:  {F.cross_entropy(logits, labels):.2f}")
print(f"real places:  {F.cross_entropy(logits[:2], labels[:2]):.2f}")
print(f"ignore_index: {F.cross_entropy(logits, labels, ignore_index=PAD):.2f}")

# %% include token_loss.py

# %% [markdown]
# That is the loss of one batch. To judge a model we want one number for a whole part of the corpus,
# and its batches differ in size.

# %% include corpus_loss.py

# %% [markdown]
# ## A baseline
#
# Is a loss of 4 good? To tell, you need a **baseline**: a very simple model that yours must beat.
# Here are two.
#
# - *Blind guessing* gives every token of the vocabulary the same probability.
# - The **unigram model** gives each token its share of the training text. It too ignores the
#   German, and the English so far. We add 1 to every count, so that no probability is 0.
#
# `exp(loss)` is called the **perplexity**. A perplexity of 200 means that the model is as unsure as
# if it chose among 200 equally likely tokens.

# %%
seen = Counter(i for de, en in data["train"] for i in en[1:].tolist())
total = seen.total() + len(vocab_en)

def unigram_loss(examples):
    ids = [i for de, en in examples for i in en[1:].tolist()]
    losses = [-math.log((seen[i] + 1) / total) for i in ids]
    return sum(losses) / len(losses)

baseline = unigram_loss(data["validation"])
print(f"blind guessing: loss {math.log(len(vocab_en)):.2f}, perplexity {len(vocab_en)}")
print(f"unigram:        loss {baseline:.2f}, perplexity {math.exp(baseline):.0f}")

# %% [markdown]
# `torch.bincount` counts, as a `Counter` does. Given a 1-dim tensor of ids, it returns how often
# each of 0, 1, 2 and so on occurs. It stops at the highest id that it sees. With `minlength=6`, it
# returns at least 6 counts.

# %%
ids = torch.tensor([3, 0, 3, 3])
print(torch.bincount(ids), torch.bincount(ids, minlength=6))

# %% include unigram.py

# %% [markdown]
# ---
#
# **End of the first sitting.** You have the batches, the loss and a score to beat. When you come
# back, run the setup cell and go on from here.

# %% [markdown]
# ## Attention
#
# The model has two parts. The **encoder** reads the German, and makes one vector for each token.
# Together, these vectors are the *memory*. The **decoder** reads the English so far, and makes a
# query vector at each place.
#
# Chapter 06's attention joins the two. The memory's vectors serve as both the keys and the values:
#
# 1. Score each German vector by its dot product with the query, divided by the square root of the
#    *width*, which is the number of features.
# 2. Turn the scores into weights, with a softmax.
# 3. Multiply each German vector by its weight, and add them up.
#
# To write "dog", the model should learn to give most weight to "Hund". Attention from one sequence
# to another is called **cross-attention**.
#
# In chapter 6 a mask hid the future. Here it hides the German padding, which must get no weight. A
# score of 0 is not enough, since `exp(0)` is 1. The score must be minus infinity.

# %%
scores = torch.tensor([2.0, 1.0, 3.0])
is_real = torch.tensor([True, True, False])
show(
    unmasked=scores.softmax(0).round(decimals=2),
    zeroed=(scores * is_real).softmax(0).round(decimals=2),
    masked=scores.masked_fill(~is_real, -math.inf).softmax(0).round(decimals=2),
)

# %% include attention_weights.py
# %% include attend.py

# %% [markdown]
# Torch has that built in: `F.scaled_dot_product_attention(queries, memory, memory, mask[:, None])`.
# `memory` stands there twice, as the keys and as the values. Our translator will use your function.
#
# ## Translating
#
# When the model translates a new sentence, there is no correct English to give it. So it reads what
# it has written itself. Start from `<sos>`, add the likeliest next token, and repeat until that
# token is `<eos>`. This is **greedy decoding**. It needs a limit, because nothing forces a model to
# stop. The toy model below looks only at the last token, and with one small change it never ends.

# %%
itos = ["<unk>", "<pad>", "<sos>", "<eos>", "very", "good"]
table = torch.zeros(6, 6)  # table[i] holds the logits for the token after i
table[SOS, 4], table[4, 5], table[5, EOS] = 1, 1, 1

for very_after_very in [0.9, 1.1]:
    table[4, 4] = very_after_very
    written = [SOS]
    while written[-1] != EOS and len(written) <= 6:
        written.append(table[written[-1]].argmax().item())
    print(*[itos[i] for i in written])

# %% [markdown]
# One sentence at a time is slow. In a batch, the sentences end at different steps, so each step
# must know which of them are done.

# %% include next_row.py
# %% include greedy.py
# %% include peeking.py

# %% [markdown]
# A low loss does not prove that the translations are good. So a translator is also judged on what
# it writes by itself. The score **BLEU** compares that with a human translation. It counts how many
# of the words occur there, and how many of the sequences of two, three and four words. A
# translation that is too short loses points. BLEU goes from 0 to 100. It knows nothing of meaning,
# so it says little about one sentence, and is used on a whole test set. The `sacrebleu` package
# computes it in the standard way.

# %%
import sacrebleu

human = "my old cat is sleeping on the warm piano ."
for attempt in [
    human,
    "my old cat is sleeping on the cold piano .",
    "my old cat is sleeping",
    "my elderly cat sleeps on top of the warm piano .",
]:
    print(f"{sacrebleu.sentence_bleu(attempt, [human]).score:3.0f}  {attempt}")

# %% [markdown]
# ## The other parts
#
# You know `nn.Embedding` and `nn.GRU` from chapter 11, and `nn.Linear` and Adam from chapter 7. The
# translator needs only a few things more.
#
# **Reading both ways.** What a German word means often depends on what comes after it. A
# **bidirectional GRU** is two GRUs, one reading forwards and one backwards. Their outputs are
# joined at each place, and there are two final states.

# %%
both_ways = nn.GRU(8, 4, bidirectional=True)
outputs, states = both_ways(torch.zeros(5, 3, 8))  # [length, batch, width]
outputs.shape, states.shape

# %% [markdown]
# **Adding instead of replacing.** `x + layer(x)` is a *residual connection*. The layer need only
# learn a correction, and the gradient has a direct way back to `x`.
#
# **Keeping the numbers in a steady range.** `nn.LayerNorm` standardises each vector by its own mean
# and standard deviation. Then it multiplies by a scale and adds a shift, both of which it learns.
# Below, the second row's numbers are 100 times those of the first, yet both rows give almost
# exactly the same output.

# %%
x = torch.tensor([[1.0, 2, 3, 6], [100, 200, 300, 600]])
show(x=x, normalised=nn.LayerNorm(4)(x).detach().round(decimals=2))

# %% [markdown]
# **One table for reading and writing.** The last layer gives each English word a logit, so its
# weight has a row for each word, just as the embedding has. *Weight tying* uses one parameter for
# both. Then what is learnt about a word in one job helps in the other.

# %%
embed, choose = nn.Embedding(2000, 8), nn.Linear(8, 2000)
print(embed.weight.shape, choose.weight.shape)
choose.weight = embed.weight

# %% [markdown]
# **Large steps, safely.** We train for only two minutes, so we want a high learning rate. Three
# things make that safer:
#
# - The rate follows a *schedule*. It rises from 0 during the first tenth of the run, while Adam's
#   averages rest on only a few gradients. That is the *warm-up*. Then it falls to 0, so that the
#   last steps make only small corrections. An optimizer keeps its rate in `param_groups[0]["lr"]`,
#   where we can set it before each step.
# - We lower the second of Adam's `betas` from 0.999 to 0.98. Its average of the squared gradients
#   then remembers about 50 steps, not 1000, and notices sooner when they grow.
# - *Gradient clipping* scales the whole gradient down if its norm is above a limit. Its direction
#   stays the same. So one unusual batch cannot give a huge gradient.

# %%
weight = torch.zeros(2, requires_grad=True)
weight.grad = torch.tensor([30.0, 40.0])
nn.utils.clip_grad_norm_([weight], max_norm=1.0)
weight.grad

# %% include project.py

# %% [markdown]
# ## Summary
#
# | Step | Write | Beware |
# | --- | --- | --- |
# | vocabularies | `Vocab(sentences, min_freq=2)` | from the training part only |
# | batches | sort by length, then cut by count or by places | a pair has two lengths |
# | device | `model.to(device)`, `source.to(device)` | lengths for packing stay on the CPU |
# | teacher forcing | read each row, predict the next | with no shift, it learns to copy |
# | loss | `F.cross_entropy(..., ignore_index=PAD)` | average over tokens, not places or batches |
# | attention | `F.scaled_dot_product_attention(q, k, v, mask)` | mask before the softmax |
# | large steps | a schedule, and `clip_grad_norm_` | clip after `backward`, before `step` |
# | translating | feed back the `argmax` until `EOS` | set a limit; after `EOS`, only `PAD` |
# | judging | `sacrebleu.corpus_bleu(ours, [theirs])` | compare with a baseline; read real output |

# %% terms [markdown]
# - **teacher forcing**: Training a model to predict the next token from the correct tokens before
#   it, and not from those that it wrote itself.
# - **baseline**: A very simple model, whose score shows whether a better model has learnt anything.
# - **unigram model**: A model that gives each token its share of the training text as its
#   probability, whatever came before.
# - **perplexity**: `exp` of the mean cross-entropy. The model is as unsure as if it chose among
#   that many equally likely tokens.
# - **encoder**: The part of a model that turns the input sequence into vectors.
# - **decoder**: The part of a model that predicts the output, one token after another.
# - **cross-attention**: Attention whose queries come from one sequence, and whose keys and values
#   come from another.
# - **greedy decoding**: Writing a sequence by always taking the likeliest next token.
# - **BLEU**: A score from 0 to 100 for translations. It counts the words and short sequences of
#   words that they share with human translations.
# - **bidirectional GRU**: Two GRUs that read a sequence in opposite directions. Their outputs are
#   joined at each position.

# %% [markdown]
# ## Read next
#
# - [Neural Machine Translation by Jointly Learning to Align and Translate](https://arxiv.org/abs/1409.0473)
#   is the paper that brought attention to translation.
# - [PyTorch's translation tutorial](https://pytorch.org/tutorials/intermediate/seq2seq_translation_tutorial.html)
#   builds another translator from an encoder, a decoder and attention.
