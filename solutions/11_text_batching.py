# ---
# jupyter:
#   tensortutor:
#     minutes: 90
#     needs: [02_indexing, 04_joining, 05_broadcasting]
# ---

# %% [markdown]
# # Text into batches
#
# A model reads rectangles of numbers. Text is neither numbers nor rectangular. After this chapter
# you can
#
# - split sentences into tokens, and turn tokens into ids and back;
# - pad sentences into one tensor, and keep the padding out of your results;
# - feed a `DataLoader` batches of similar length, so that little work is wasted;
# - spell unseen words with subwords.
#
# Everything runs offline, on 300 German sentences and their English translations. They are
# model-written: a language model made them up for this course.

# %% setup
# %load_ext tensortutor
from collections import Counter
from itertools import pairwise

import spacy
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader, Dataset

from tensortutor import check, show, tabulate
from tensortutor.checks import require
from tensortutor.text import BucketSampler, Vocab, sample_pairs

UNK, PAD, SOS, EOS = 0, 1, 2, 3
nlp = {"de": spacy.blank("de"), "en": spacy.blank("en")}

# %%
pairs = sample_pairs()
len(pairs), pairs[:3]

# %% [markdown]
# ## Tokens
#
# A **token** is the unit that a model reads: here, a word or a punctuation mark. Splitting at
# spaces is not enough, since it makes `morning.` a different word from `morning`.
# `spacy.blank("en")`, in the setup cell, is spaCy with only a language's splitting rules, so there
# is no model to download.

# %%
sentence = pairs[1][1]
print(sentence.split())
print([token.text for token in nlp["en"](sentence)])

# %% [markdown]
# Each language has its own abbreviations and contractions, so use its own rules. The items are
# spaCy `Token` objects, and `.text` is the string. Any white space but a single space becomes a
# token too, whose `.is_space` is `True`.

# %%
sentence = "Prof. Lenz mag z.B.  Tee.\n"
for language in ["de", "en"]:
    print(language, [token.text for token in nlp[language](sentence)])

# %% [markdown]
# Lower-casing lets `Der` and `der` share what is learnt about them. Do it *after* splitting,
# because the rules look at capitals. `token.lower_` is short for `token.text.lower()`. In spaCy
# the underscore means "as a string", not "in place": `token.lower` is a number.

# %% exercise tokenize [markdown]
# ### Tokenize
#
# Return the tokens of `text` as a list of lower-case strings, split by spaCy's rules for `language`
# (`"de"` or `"en"`). Leave out tokens that are only white space. `ß` stays `ß`.
#
# Hint: What do you get when you loop over `nlp[language](text)`?
#
# Hint: One list comprehension will do, with an `if` for the white space.

# %% answer
def tokenize(text, language):
    """str, "de" or "en" -> list of str"""
    ### BEGIN SOLUTION
    return [token.text.lower() for token in nlp[language](text) if not token.is_space]
    ### END SOLUTION

# %% check
examples = [
    (("Good night!", "en"), ["good", "night", "!"]),
    (("It isn't far.", "en"), ["it", "is", "n't", "far", "."]),
    (("Süße Äpfel, bitte.", "de"), ["süße", "äpfel", ",", "bitte", "."]),
    (("Prof. Lenz kommt.", "de"), ["prof.", "lenz", "kommt", "."]),
    (("Tee, z.B. grüner", "de"), ["tee", ",", "z.b.", "grüner"]),
    ((" ja\tnein  doch\n", "de"), ["ja", "nein", "doch"]),
    (("", "de"), []),
]
check(tokenize, examples=examples)

### BEGIN HIDDEN TESTS
def expected(text, language):
    return " ".join(token.lower_ for token in nlp[language](text)).split()

def inputs(draw):
    words = ["Dr.", "Mrs.", "ÖL", "Straße,", "can't", "(café)", "z.B.", "3,50", "Ja!", "猫", "\xa0"]
    return " ".join(draw.random.choices(words, k=draw.size("words?"))), draw.choice(["de", "en"])

check(tokenize, expected, inputs, hidden="abbreviations, accents and odd spaces")
### END HIDDEN TESTS

# %% twin
def tokenize(text, language):
    return [token.lower_ for token in nlp[language].tokenizer(text) if token.text.strip()]

# %% wrong
def tokenize(text, language):
    return text.lower().split()

# %% wrong
def tokenize(text, language):
    return [token.text for token in nlp[language](text.lower()) if not token.is_space]

# %% wrong extra-items
def tokenize(text, language):
    return [token.text.lower() for token in nlp[language](text)]

# %% [markdown]
# ## A vocabulary
#
# A **vocabulary** gives each token a number, its **id**. Making one starts with counting. A few
# tokens are everywhere, and most are rare.

# %%
german = [[token.lower_ for token in nlp["de"](de)] for de, en in pairs]
english = [[token.lower_ for token in nlp["en"](en)] for de, en in pairs]

every_token = [token for tokens in german for token in tokens]
distinct = set(every_token)
print(len(every_token), "tokens,", len(distinct), "distinct")
print({token: every_token.count(token) for token in [".", "der", "zug", "trompete"]})
print(sum(every_token.count(token) == 1 for token in distinct), "occur only once")

# %% exercise count_tokens [markdown]
# ### Count the tokens
#
# `list.count` reads the whole corpus again for every token. Count in one pass: return a dict
# (Python's `collections.Counter` is one) from each token in `sentences` to the number of times it
# occurs. A sentence is a list of tokens, and may be empty.
#
# Hint: What does `Counter(["a", "b", "a"])` give?
#
# Hint: Give `Counter` every token of every sentence, or call its `update` once for each sentence.

# %% answer
def count_tokens(sentences):
    """list of lists of str -> {token: count}"""
    ### BEGIN SOLUTION
    return Counter(token for tokens in sentences for token in tokens)
    ### END SOLUTION

# %% check
def expected(sentences):
    joined = [token for tokens in sentences for token in tokens]
    return {token: joined.count(token) for token in joined}

def inputs(draw):
    words = ["ja", "nein", "süß", "."]
    return [draw.random.choices(words, k=draw.integer(0, 4)) for _ in range(draw.size("n?"))]

check(count_tokens, expected, inputs)
### BEGIN HIDDEN TESTS
check(count_tokens, expected, [inputs, ([[], ["猫", " ", "猫"], []],)], hidden="other corpora")
### END HIDDEN TESTS

# %% twin
def count_tokens(sentences):
    counts = {}
    for tokens in sentences:
        for token in tokens:
            counts[token] = counts.get(token, 0) + 1
    return counts

# %% wrong
def count_tokens(sentences):
    return Counter(token for tokens in sentences for token in set(tokens))

# %% wrong
def count_tokens(sentences):
    counts = {}
    for tokens in sentences:
        counts.update(Counter(tokens))
    return counts

# %% [markdown]
# A model learns next to nothing from a word that it sees once, so tokens seen fewer than `min_freq`
# times get no id. Four **special tokens** come first:
#
# | Id | Token | Stands for |
# | --- | --- | --- |
# | 0 | `<unk>` | any word that has no id |
# | 1 | `<pad>` | filling, after a short sentence |
# | 2 | `<sos>` | the start of a sentence |
# | 3 | `<eos>` | the end of a sentence |
#
# A vocabulary is just a list, `itos` ("id to string"), and the dict that reverses it, `stoi`.
# The course's `Vocab` holds the two. You will build its parts yourself.

# %%
vocab_de, vocab_en = Vocab(german, min_freq=2), Vocab(english, min_freq=2)
print(len(vocab_de), "German and", len(vocab_en), "English entries")
print(vocab_de.itos[:10])
print(vocab_de.stoi["zug"], "trompete" in vocab_de.stoi)

# %% [markdown]
# Tokens with equal counts need a rule too. A `Counter`'s `most_common` leaves them in the order in
# which it met them, so shuffling the corpus changes the ids, and a saved model then reads the
# wrong words.

# %%
print(Counter(["zug", "bus"]).most_common())
print(Counter(["bus", "zug"]).most_common())

# %% exercise make_itos [markdown] points=2
# ### From counts to a vocabulary
#
# Return the list `itos`: first the `specials`, then every token of `counts` that occurs at least
# `min_freq` times, commonest first. Break ties in code-point order, which is how Python's `<`
# compares strings: `"zug" < "äpfel"`. No special token is in `counts`.
#
# Hint: How does Python order tuples such as `(2, "bus")` and `(2, "zug")`?
#
# Hint: `reverse=True` would turn the ties round as well. Sort by the key `(-count, token)`.

# %% answer
def make_itos(counts, specials, min_freq):
    """{token: count}, list of str, int -> list of str"""
    ### BEGIN SOLUTION
    kept = [token for token, count in counts.items() if count >= min_freq]
    return specials + sorted(kept, key=lambda token: (-counts[token], token))
    ### END SOLUTION

# %% check
def expected(counts, specials, min_freq):
    def goes_before(a, b):
        return counts[a] > counts[b] or (counts[a] == counts[b] and a < b)

    at = {sum(goes_before(other, token) for other in counts): token for token in counts}
    return specials + [at[i] for i in range(len(at)) if not counts[at[i]] < min_freq]

def inputs(draw):
    words = draw.random.sample(["zug", "bus", "äpfel", "öl", "ja", ".", "7", "猫"], draw.size("n?"))
    specials = ["<unk>", "<pad>", "<sos>", "<eos>"][: draw.choice([1, 2, 4])]
    return Counter({word: draw.integer(1, 3) for word in words}), specials, draw.integer(1, 2)

def with_usual_slips(make_itos, counts, specials, min_freq):
    right = expected(counts, specials, min_freq)
    itos = make_itos(counts, specials, min_freq)
    if isinstance(itos, list) and itos != right:
        lost = itos == expected(counts, specials, min_freq + 1)
        require(not lost, "You drop tokens seen exactly `min_freq` times. Keep them.", "off-by-one")
        tied = [counts[str(s)] for s in itos] == [counts[s] for s in right]
        tied = tied and set(itos) == set(right) and itos[: len(specials)] == specials
        require(not tied, f"In {itos}, equal counts are not in code-point order.", "wrong-order")
    return itos

check(make_itos, expected, inputs, probe=with_usual_slips)
### BEGIN HIDDEN TESTS
tied = Counter({"é": 3, "z": 3, "Z": 3, "ab": 3, "a": 3, "x": 10, "y": 2}), ["<unk>"], 3
check(make_itos, expected, [inputs, tied], hidden="many ties")
### END HIDDEN TESTS

# %% twin
def make_itos(counts, specials, min_freq):
    ranked = sorted(sorted(counts), key=counts.get, reverse=True)
    return [*specials, *(token for token in ranked if counts[token] >= min_freq)]

# %% wrong wrong-order
def make_itos(counts, specials, min_freq):
    return specials + [token for token, count in counts.most_common() if count >= min_freq]

# %% wrong off-by-one
def make_itos(counts, specials, min_freq):
    kept = [token for token, count in counts.items() if count > min_freq]
    return specials + sorted(kept, key=lambda token: (-counts[token], token))

# %% wrong input-changed
def make_itos(counts, specials, min_freq):
    kept = [token for token, count in counts.items() if count >= min_freq]
    specials += sorted(kept, key=lambda token: (-counts[token], token))
    return specials

# %% [markdown]
# ## Ids
#
# To **numericalize** a sentence is to look up each token and put `<sos>` and `<eos>` round the
# result. A word with no id becomes `<unk>`, and is lost for good.

# %%
tokens = ["mein", "nachbar", "spielt", "trompete", "."]
ids = vocab_de.encode(tokens)
print(ids)
print([vocab_de.itos[i] for i in ids])

# %% [markdown]
# That is a plain list, like the output of most tokenizers. It has no tensor methods until you pass
# it to `torch.tensor`.

# %% raises
ids.to("cpu")

# %% exercise numericalize [markdown]
# ### Numericalize
#
# Return an int64 tensor: `SOS`, the id of each token, then `EOS`. `stoi` is a plain dict. A token
# that it lacks gets the id `UNK`. An empty sentence still has its start and its end.
#
# Hint: Which dict method takes a value to fall back on?
#
# Hint: Build the whole list with `stoi.get(token, UNK)`, then call `torch.tensor` once.

# %% answer
def numericalize(tokens, stoi):
    """list of n str, {token: id} -> int64 [n + 2]"""
    ### BEGIN SOLUTION
    return torch.tensor([SOS] + [stoi.get(token, UNK) for token in tokens] + [EOS])
    ### END SOLUTION

# %% check
def expected(tokens, stoi):
    def element(i):
        if i in (0, len(tokens) + 1):
            return SOS if i == 0 else EOS
        matches = [number for token, number in stoi.items() if token == tokens[i - 1]]
        return matches[0] if matches else UNK

    return tabulate([len(tokens) + 2], element)

def inputs(draw):
    words = ["der", "zug", "größe", "猫", "."]
    itos = ["<unk>", "<pad>", "<sos>", "<eos>", *draw.random.sample(words, 3)]
    return draw.random.choices(words, k=draw.size("n?")), {s: i for i, s in enumerate(itos)}

check(numericalize, expected, inputs)
### BEGIN HIDDEN TESTS
check(numericalize, expected, inputs, hidden="longer sentences with unknown words")
### END HIDDEN TESTS

# %% twin
def numericalize(tokens, stoi):
    ids = torch.full([len(tokens) + 2], UNK)
    ids[0], ids[-1] = SOS, EOS
    for place, token in enumerate(tokens, start=1):
        if token in stoi:
            ids[place] = stoi[token]
    return ids

# %% wrong items-lost
def numericalize(tokens, stoi):
    return torch.tensor([SOS] + [stoi[token] for token in tokens if token in stoi] + [EOS])

# %% wrong wrong-dtype
def numericalize(tokens, stoi):
    return torch.Tensor([SOS] + [stoi.get(token, UNK) for token in tokens] + [EOS])

# %% wrong wrong-type
def numericalize(tokens, stoi):
    return [SOS] + [stoi.get(token, UNK) for token in tokens] + [EOS]

# %% [markdown]
# An id is a row number. A model's first layer, `nn.Embedding`, is a table with one vector for each
# id, so it needs `len(vocab)` rows. Forget to count the specials and the rarest words fall off its
# end, perhaps hours into training.

# %% raises
too_small = torch.nn.Embedding(len(vocab_de) - 4, 8)
too_small(torch.tensor([vocab_de.stoi["öl"]]))

# %% [markdown]
# ## Padding
#
# A batch is several sentences in one tensor. But their lengths differ.

# %% raises
torch.tensor([vocab_de.encode(tokens) for tokens in german[:3]])

# %% [markdown]
# `pad_sequence` fills the short ones up to the longest. Always pass `padding_value`: its default is
# 0, which here means `<unk>`.

# %%
sentences = [torch.tensor(vocab_de.encode(tokens)) for tokens in german[:3]]
batch = pad_sequence(sentences, padding_value=PAD)
show.batch(batch, pad=PAD, itos=vocab_de.itos)

# %% [markdown]
# The result is **time-first**, `[length, batch]`: each sentence runs down a column. Recurrent
# layers expect that, since `batch[t]` is then all that they need at step `t`. Most transformer code
# wants `[batch, length]`, which is `batch_first=True`.

# %%
by_rows = pad_sequence(sentences, batch_first=True, padding_value=PAD)
show.batch(by_rows, pad=PAD, batch_first=True, itos=vocab_de.itos)

# %% [markdown]
# Mixing up the two layouts raises no error. `batch[1]` looks like a sentence, but it is the first
# word of every sentence.

# %%
print("batch[1]:   ", [vocab_de.itos[i] for i in batch[1]])
print("batch[:, 1]:", [vocab_de.itos[i] for i in batch[:, 1]])

# %% exercise predict_padding [markdown]
# ### Predict: what `pad_sequence` returns
#
# ```python
# a, b = torch.tensor([2, 7, 3]), torch.tensor([2, 9, 8, 5, 3])
# x = pad_sequence([a, b], padding_value=1)
# y = pad_sequence([a, b], batch_first=True)
# ```
#
# Give each result as a list of numbers.
#
# Hint: Which of `x` and `y` has a sentence in each column?
#
# Hint: Draw both on paper. `y` was given no `padding_value`.

# %% answer
def predict_padding():
    ### BEGIN SOLUTION
    return {
        "x.shape": [5, 2],
        "x[1]": [7, 9],
        "x[:, 0]": [2, 7, 3, 1, 1],
        "y[0]": [2, 7, 3, 0, 0],
    }
    ### END SOLUTION

# %% check
def expected():
    a, b = torch.tensor([2, 7, 3]), torch.tensor([2, 9, 8, 5, 3])
    x = pad_sequence([a, b], padding_value=1)
    y = pad_sequence([a, b], batch_first=True)
    return {
        "x.shape": list(x.shape),
        "x[1]": x[1].tolist(),
        "x[:, 0]": x[:, 0].tolist(),
        "y[0]": y[0].tolist(),
    }

check(predict_padding, expected, [()], prediction=True)
### BEGIN HIDDEN TESTS
check(predict_padding, expected, [()], prediction=True, hidden="the same predictions")
### END HIDDEN TESTS

# %% twin
def predict_padding():
    start = [2, 7, 3]
    return {"x.shape": (5, 2), "x[1]": (7, 9), "x[:, 0]": start + [1, 1], "y[0]": start + [0, 0]}

# %% wrong
def predict_padding():
    return {"x.shape": [2, 5], "x[1]": [2, 9, 8, 5, 3], "x[:, 0]": [2, 2], "y[0]": [2, 7, 3, 0, 0]}

# %% wrong
def predict_padding():
    return {"x.shape": [5, 2], "x[1]": [7, 9], "x[:, 0]": [2, 7, 3, 1, 1], "y[0]": [2, 7, 3, 1, 1]}

# %% exercise pad_by_hand [markdown] points=2
# ### Pad by hand
#
# Given one or more 1-dim int64 tensors, return them as a time-first batch, filled up with the id
# `pad`. A sentence may be empty. A loop over the sentences is fine.
#
# Hint: What shape has the result, and what is in it before any sentence is?
#
# Hint: Start from `torch.full`, then assign each sentence to the top of its column.

# %% answer
def pad_by_hand(sentences, pad):
    """list of [length_i], int -> [longest, batch]"""
    ### BEGIN SOLUTION
    batch = torch.full([max(len(ids) for ids in sentences), len(sentences)], pad)
    for column, ids in enumerate(sentences):
        batch[: len(ids), column] = ids
    return batch
    ### END SOLUTION

# %% check
def expected(sentences, pad):
    shape = [max(map(len, sentences)), len(sentences)]
    return tabulate(shape, lambda t, b: sentences[b][t] if t < len(sentences[b]) else pad)

def inputs(draw):
    lengths = [draw.integer(0, draw.size("length")) for _ in range(draw.size("batch"))]
    return [draw.ints(n, low=4, high=30) for n in lengths], draw.choice([1, 1, 0, -100])

check(pad_by_hand, expected, inputs, without=["pad_sequence"])
### BEGIN HIDDEN TESTS
check(pad_by_hand, expected, inputs, without=["pad_sequence"], hidden="larger batches")
### END HIDDEN TESTS

# %% twin
def pad_by_hand(sentences, pad):
    longest = max(map(len, sentences))
    padded = [torch.nn.functional.pad(s, (0, longest - len(s)), value=pad) for s in sentences]
    return torch.stack(padded, dim=1)

# %% wrong transposed
def pad_by_hand(sentences, pad):
    batch = torch.full([len(sentences), max(map(len, sentences))], pad)
    for row, ids in enumerate(sentences):
        batch[row, : len(ids)] = ids
    return batch

# %% wrong wrong-dtype
def pad_by_hand(sentences, pad):
    batch = torch.ones(max(map(len, sentences)), len(sentences)) * pad
    for column, ids in enumerate(sentences):
        batch[: len(ids), column] = ids
    return batch

# %% wrong forbidden-function
def pad_by_hand(sentences, pad):
    return pad_sequence(sentences, padding_value=pad)

# %% exercise sentence_at [markdown]
# ### Fix the bug: one sentence from a batch
#
# This should return the ids of sentence `i` of a time-first batch, without its padding. Every other
# id stays, `UNK` included. It has two bugs.
#
# Hint: Is a sentence a row or a column? And which ids does `> PAD` throw away?
#
# Hint: `UNK` is 0, which is less than `PAD`.

# %% answer
def sentence_at(batch, i):
    """[length, batch], int -> [length of sentence i]"""
    ### BEGIN SOLUTION
    ids = batch[:, i]
    return ids[ids != PAD]
    ### END SOLUTION

# %% check
def expected(batch, i):
    ids = [int(row[i]) for row in batch if row[i] != PAD]
    return torch.tensor(ids, dtype=torch.int64)

def inputs(draw):
    words = [UNK, UNK, 4, 5, 6, 7, 8]
    lengths = [draw.integer(0, draw.size("length")) for _ in range(draw.size("batch"))]
    sentences = [torch.tensor([SOS, *draw.random.choices(words, k=n), EOS]) for n in lengths]
    return pad_sequence(sentences, padding_value=PAD), draw.integer(0, len(lengths) - 1)

check(sentence_at, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(sentence_at, expected, inputs, hidden="larger batches with unknown words")
### END HIDDEN TESTS

# %% twin
def sentence_at(batch, i):
    return batch.T[i, : batch.ne(PAD).sum(0)[i]]

# %% bug
def sentence_at(batch, i):
    ids = batch[i]
    return ids[ids > PAD]

# %% wrong items-lost
def sentence_at(batch, i):
    ids = batch[:, i]
    return ids[ids > PAD]

# %% wrong inverted-mask
def sentence_at(batch, i):
    ids = batch[:, i]
    return ids[ids == PAD]

# %% [markdown]
# Going back to words is **decoding**. In a batch that a model wrote, what follows a sentence's
# first `<eos>` need not be padding: the model babbles on until the whole batch is done. Sentence 1
# below is just `in`.

# %%
written = torch.tensor(
    [vocab_en.encode(["the", "train", "is", "late", "."]), [SOS, 9, EOS, 6, 4, EOS, 5]]
)
show.batch(written.T, pad=PAD, itos=vocab_en.itos)

# %% exercise decode_batch [markdown] points=2
# ### Decode a batch
#
# Return one string for each sentence of a time-first batch: its tokens, joined by single spaces.
# Every column starts with `SOS`; leave that out. The sentence ends just before its first `EOS`, or
# at the bottom of the column if it has none.
#
# Hint: How do you get a Python list for each column?
#
# Hint: Loop over `batch[1:].T.tolist()`. If `EOS` is in a list, `.index(EOS)` says where to cut it.

# %% answer
def decode_batch(batch, itos):
    """[length, batch], list of str -> list of batch str"""
    ### BEGIN SOLUTION
    texts = []
    for ids in batch[1:].T.tolist():
        end = ids.index(EOS) if EOS in ids else len(ids)
        texts.append(" ".join(itos[i] for i in ids[:end]))
    return texts
    ### END SOLUTION

# %% check
def expected(batch, itos):
    length, count = batch.shape
    return [
        " ".join(itos[batch[t, b]] for t in range(1, length) if EOS not in batch[: t + 1, b])
        for b in range(count)
    ]

def inputs(draw):
    def element(t, b):
        return draw.choice([UNK, EOS, EOS, 4, 5, 6, 7]) if t else SOS

    words = draw.random.sample(["the", "café", "is", "open", "猫", "."], 4)
    itos = ["<unk>", "<pad>", "<sos>", "<eos>", *words]
    return tabulate(draw.shape("length batch"), element), itos

check(decode_batch, expected, inputs)
### BEGIN HIDDEN TESTS
check(decode_batch, expected, inputs, hidden="empty and unfinished sentences")
### END HIDDEN TESTS

# %% twin
def decode_batch(batch, itos):
    alive = (batch == EOS).cumsum(0) == 0
    return [" ".join(itos[i] for i in ids[keep][1:]) for ids, keep in zip(batch.T, alive.T)]

# %% wrong
def decode_batch(batch, itos):
    return [" ".join(itos[i] for i in ids if i not in (SOS, PAD, EOS)) for ids in batch.T.tolist()]

# %% wrong
def decode_batch(batch, itos):
    return [" ".join(itos[i] for i in ids[1 : ids.index(EOS)]) for ids in batch.T.tolist()]

# %% [markdown]
# ## Masks
#
# Padding is there only to make the rectangle, and must not change any result. A **mask** says which
# places are real, and its sum over time gives the lengths back.

# %%
mask = batch != PAD
show(batch=batch, mask=mask, lengths=mask.sum(0))

# %% [markdown]
# Libraries disagree on what `True` means. In Hugging Face's `attention_mask` and torch's
# `scaled_dot_product_attention` it marks what to use. In the `key_padding_mask` of
# `nn.MultiheadAttention` it marks what to ignore. In this course, `True` is real.

# %% exercise length_mask [markdown]
# ### A mask from lengths
#
# Once ids have become vectors there is no `PAD` to compare with, so masks are often made from the
# lengths. Return a time-first bool mask with `total` rows, `True` in the first `lengths[b]` places
# of column `b`. No length is above `total`.
#
# Hint: Place `t` of sentence `b` is real when which comparison holds?
#
# Hint: Broadcast a column of positions, `[total, 1]`, against `lengths`.

# %% answer
def length_mask(lengths, total):
    """[batch], int -> bool [total, batch]"""
    ### BEGIN SOLUTION
    return torch.arange(total)[:, None] < lengths
    ### END SOLUTION

# %% check
def expected(lengths, total):
    return tabulate([total, len(lengths)], lambda t, b: t in range(lengths[b]), dtype=torch.bool)

def inputs(draw):
    total = draw.size("total")
    return draw.ints("batch?", low=0, high=total + 1), total

check(length_mask, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(length_mask, expected, inputs, hidden="larger batches and empty sentences")
### END HIDDEN TESTS

# %% twin
def length_mask(lengths, total):
    return (lengths.unsqueeze(1) >= torch.arange(1, total + 1)).T

# %% wrong wrong-boundary
def length_mask(lengths, total):
    return torch.arange(total)[:, None] <= lengths

# %% wrong transposed
def length_mask(lengths, total):
    return torch.arange(total) < lengths[:, None]

# %% wrong inverted-mask
def length_mask(lengths, total):
    return torch.arange(total)[:, None] >= lengths

# %% [markdown]
# Forgetting the mask raises no error either. Here are scores for the tokens of two sentences. The
# first has only a 4 and an 8, so its mean is 6. The zeros leave its sum at 12, but `mean` divides
# by 4 places and gives 3. Beside a longer neighbour it would give less still.

# %%
scores = pad_sequence([torch.tensor([4.0, 8.0]), torch.tensor([1.0, 3.0, 7.0, 9.0])])
show.reduce(scores, 0)
scores.mean(dim=0)

# %% exercise sentence_vectors [markdown] points=2
# ### Fix the bug: a mean that counts the padding
#
# This should return the mean of each sentence's real token vectors, where `mask` is `True`. Padded
# places hold arbitrary finite numbers, not zeros. A sentence with no tokens gets a vector of zeros.
#
# Hint: Padding gets into both the sum and the count. What should each be?
#
# Hint: `mask[:, :, None]` broadcasts against `vectors`. `clamp(min=1)` keeps a count of 0 from
# making NaN.

# %% answer
def sentence_vectors(vectors, mask):
    """[length, batch, width], bool [length, batch] -> [batch, width]"""
    ### BEGIN SOLUTION
    real = mask[:, :, None]
    return (vectors * real).sum(dim=0) / real.sum(dim=0).clamp(min=1)
    ### END SOLUTION

# %% check
def expected(vectors, mask):
    def element(b, k):
        real = [vectors[t, b, k] for t in range(len(mask)) if mask[t, b]]
        return sum(real) / len(real) if real else 0.0

    return tabulate(vectors.shape[1:], element)

def inputs(draw):
    vectors = draw.floats("length batch width")
    lengths = draw.ints("batch", low=0, high=len(vectors) + 1)
    return vectors, tabulate(vectors.shape[:2], lambda t, b: t in range(lengths[b]))

def with_more_padding(sentence_vectors, vectors, mask):
    result = sentence_vectors(vectors, mask)
    if isinstance(result, torch.Tensor) and result.shape == vectors.shape[1:]:
        more = torch.cat([vectors, vectors]), torch.cat([mask, torch.zeros_like(mask)])
        again = sentence_vectors(*more)
        if again.shape == result.shape and result.isfinite().all():
            halved = result.any() and torch.allclose(again, result / 2, atol=1e-4)
            require(not halved, "You divide by all the places, padded ones too.", "padding-counted")
            other = sentence_vectors(vectors + ~mask[:, :, None], mask)
            same = torch.allclose(other, result, atol=1e-4)
            require(same, "The numbers at padded places get into your sum.", "padding-counted")
    return result

check(sentence_vectors, expected, inputs, probe=with_more_padding, loops=False)
### BEGIN HIDDEN TESTS
check(sentence_vectors, expected, inputs, hidden="other batches, with empty sentences")
### END HIDDEN TESTS

# %% twin
def sentence_vectors(vectors, mask):
    weights = (mask / mask.sum(0)).nan_to_num()
    return torch.einsum("tbk,tb->bk", vectors, weights)

# %% bug padding-counted
def sentence_vectors(vectors, mask):
    return vectors.mean(dim=0)

# %% wrong padding-counted
def sentence_vectors(vectors, mask):
    return (vectors * mask[:, :, None]).mean(dim=0)

# %% wrong not-finite
def sentence_vectors(vectors, mask):
    return (vectors * mask[:, :, None]).sum(dim=0) / mask.sum(dim=0)[:, None]

# %% exercise last_vectors [markdown]
# ### Each sentence's last vector
#
# `vectors[-1]` is padding for all but the longest sentences. Return the vector at the last *real*
# place of each sentence. Every length is at least 1.
#
# Hint: At which row does a sentence of length 3 end?
#
# Hint: Pair two index tensors, as in chapter 2: one row and one column for each sentence.

# %% answer
def last_vectors(vectors, lengths):
    """[length, batch, width], [batch] -> [batch, width]"""
    ### BEGIN SOLUTION
    return vectors[lengths - 1, torch.arange(len(lengths))]
    ### END SOLUTION

# %% check
def expected(vectors, lengths):
    return tabulate(vectors.shape[1:], lambda b, k: vectors[: lengths[b], b, k][-1])

def inputs(draw):
    vectors = draw.floats("length batch width")
    return vectors, draw.ints("batch", low=1, high=len(vectors) + 1)

check(last_vectors, expected, inputs, loops=False)
### BEGIN HIDDEN TESTS
check(last_vectors, expected, inputs, hidden="other batches")
### END HIDDEN TESTS

# %% twin
def last_vectors(vectors, lengths):
    return vectors.take_along_dim((lengths - 1).view(1, -1, 1), dim=0).squeeze(0)

# %% wrong ignored-argument
def last_vectors(vectors, lengths):
    return vectors[-1]

# %% wrong accidental-broadcast
def last_vectors(vectors, lengths):
    return vectors[lengths - 1]

# %% [markdown]
# ## Packed sequences
#
# A recurrent layer such as `nn.GRU` reads one row at a time and updates a state. It returns the
# state after every step (the *outputs*), and the final one. The layer takes no mask, so it reads
# the padding too. **Packing** removes the padding: `data` holds the real tokens, step after step
# with the longest sentence first, and `batch_sizes` says how many sentences are still going at
# each step.

# %%
small = torch.tensor([[10, 20, 30], [11, 21, PAD], [PAD, 22, PAD]])
packed = pack_padded_sequence(small, lengths=[2, 3, 1], enforce_sorted=False)
show(padded=small, data=packed.data, batch_sizes=packed.batch_sizes)

# %% [markdown]
# A sentence's final state should not depend on its neighbours in the batch. Only with packing is
# that so. `pad_packed_sequence` turns the outputs back into a rectangle, in the original order. The
# lengths must be on the CPU, wherever the data is.

# %%
torch.manual_seed(0)
embed, gru = torch.nn.Embedding(len(vocab_de), 8), torch.nn.GRU(8, 8)

_, alone = gru(embed(sentences[2][:, None]))
_, padded_state = gru(embed(batch))
outputs, packed_state = gru(pack_padded_sequence(embed(batch), mask.sum(0), enforce_sorted=False))

print("padded, same as alone:", torch.allclose(padded_state[:, 2], alone[:, 0], atol=1e-4))
print("packed, same as alone:", torch.allclose(packed_state[:, 2], alone[:, 0], atol=1e-4))
outputs, output_lengths = pad_packed_sequence(outputs)
outputs.shape, output_lengths

# %% exercise predict_packing [markdown]
# ### Predict: a packed batch
#
# ```python
# x = torch.tensor([[4, 5, 6],
#                   [1, 7, 8],
#                   [1, 9, 1],
#                   [1, 3, 1]])
# packed = pack_padded_sequence(x, lengths=[1, 4, 2], enforce_sorted=False)
# ```
#
# Give each result as a list of numbers.
#
# Hint: In which order do the columns stand once the longest is first?
#
# Hint: Reorder the columns, then read row by row and skip the padding.

# %% answer
def predict_packing():
    ### BEGIN SOLUTION
    return {"packed.data": [5, 6, 4, 7, 8, 9, 3], "packed.batch_sizes": [3, 2, 1, 1]}
    ### END SOLUTION

# %% check
def expected():
    x = torch.tensor([[4, 5, 6], [1, 7, 8], [1, 9, 1], [1, 3, 1]])
    packed = pack_padded_sequence(x, lengths=[1, 4, 2], enforce_sorted=False)
    return {"packed.data": packed.data.tolist(), "packed.batch_sizes": packed.batch_sizes.tolist()}

check(predict_packing, expected, [()], prediction=True)
### BEGIN HIDDEN TESTS
check(predict_packing, expected, [()], prediction=True, hidden="the same predictions")
### END HIDDEN TESTS

# %% twin
def predict_packing():
    steps = [(5, 6, 4), (7, 8), (9,), (3,)]
    return {"packed.data": sum(steps, ()), "packed.batch_sizes": [len(step) for step in steps]}

# %% wrong
def predict_packing():
    return {"packed.data": [4, 5, 6, 7, 8, 9, 3], "packed.batch_sizes": [3, 2, 1, 1]}

# %% wrong
def predict_packing():
    return {"packed.data": [5, 7, 9, 3, 6, 8, 4], "packed.batch_sizes": [4, 2, 1]}

# %% [markdown]
# ## `Dataset` and `DataLoader`
#
# Three parts make the batches of a training run:
#
# | Part | Its job |
# | --- | --- |
# | a sampler | chooses the indices of each batch |
# | a `Dataset` | gives the example at an index; it needs only `__len__` and `__getitem__` |
# | a `collate_fn` | turns a list of examples into tensors |
#
# `DataLoader` runs them in that order.

# %%
class Translations(Dataset):
    def __init__(self, sources, targets):
        self.sources = [torch.tensor(vocab_de.encode(tokens)) for tokens in sources]
        self.targets = [torch.tensor(vocab_en.encode(tokens)) for tokens in targets]

    def __len__(self):
        return len(self.sources)

    def __getitem__(self, i):
        return self.sources[i], self.targets[i]

dataset = Translations(german, english)
dataset[2]

# %% exercise FlatCorpus [markdown]
# ### A dataset in one tensor
#
# Millions of tiny tensors waste memory, so large corpora keep all their ids in one flat tensor,
# sentence after sentence, with each sentence's length beside it. Finish `__getitem__`: it returns
# sentence `i`, for `i` from 0 to `len(self) - 1`, as a slice of `ids`. A sentence may be empty.
#
# Hint: With lengths `[2, 3, 1]`, `self.ends` is `[2, 5, 6]`. Where does sentence 1 start?
#
# Hint: A sentence starts its own length before its end.

# %% answer
class FlatCorpus(Dataset):
    def __init__(self, ids, lengths):
        """[all tokens], [sentences]"""
        self.ids, self.lengths, self.ends = ids, lengths, lengths.cumsum(0)

    def __len__(self):
        return len(self.lengths)

    def __getitem__(self, i):
        """int -> [lengths[i]]"""
        ### BEGIN SOLUTION
        return self.ids[self.ends[i] - self.lengths[i] : self.ends[i]]
        ### END SOLUTION

# %% check
def every_item(FlatCorpus, ids, lengths):
    corpus = FlatCorpus(ids, lengths)
    return [corpus[i] for i in range(len(corpus))]

def expected(ids, lengths):
    stream = iter(ids.tolist())
    return [tabulate([n], lambda t: next(stream), dtype=torch.int64) for n in lengths.tolist()]

def inputs(draw):
    lengths = draw.ints("sentences", low=0, high=5)
    return draw.ints(int(lengths.sum()), low=4), lengths

check(FlatCorpus, expected, inputs, probe=every_item, view=True)
### BEGIN HIDDEN TESTS
check(FlatCorpus, expected, inputs, probe=every_item, view=True, hidden="larger corpora")
### END HIDDEN TESTS

# %% twin
class FlatCorpus(Dataset):
    def __init__(self, ids, lengths):
        self.pieces = ids.split(lengths.tolist())

    def __len__(self):
        return len(self.pieces)

    def __getitem__(self, i):
        return self.pieces[i]

# %% wrong
class FlatCorpus(Dataset):
    def __init__(self, ids, lengths):
        self.ids, self.lengths, self.ends = ids, lengths, lengths.cumsum(0)

    def __len__(self):
        return len(self.lengths)

    def __getitem__(self, i):
        return self.ids[self.ends[i - 1] : self.ends[i]]

# %% wrong
class FlatCorpus(Dataset):
    def __init__(self, ids, lengths):
        self.ids, self.lengths, self.ends = ids, lengths, lengths.cumsum(0)

    def __len__(self):
        return len(self.lengths)

    def __getitem__(self, i):
        return self.ids[self.ends[i] : self.ends[i] + self.lengths[i]]

# %% [markdown]
# The default `collate_fn` stacks the examples, which fails on sentences.

# %% raises
next(iter(DataLoader(dataset, batch_size=3)))

# %% [markdown]
# Ours must pad. This one keeps only the German side. Each batch is as long as its own longest
# sentence, and the last has what is left over: never assume that a batch has `batch_size` columns.

# %%
def german_only(examples):
    return pad_sequence([source for source, target in examples], padding_value=PAD)

[tuple(source.shape) for source in DataLoader(dataset, batch_size=64, collate_fn=german_only)]

# %% exercise collate [markdown] points=2
# ### Collate pairs
#
# `examples` is a list of one or more `(source, target)` pairs of 1-dim id tensors. Return three
# tensors: the sources and the targets, each time-first and padded with `PAD` to its own longest
# sentence, and the sources' lengths. Keep the examples in their order.
#
# Hint: How do you turn a list of pairs into two lists?
#
# Hint: `sources, targets = zip(*examples)`. Take the lengths before you pad.

# %% answer
def collate(examples):
    """list of ([s_i], [t_i]) -> [longest s, batch], [longest t, batch], int64 [batch]"""
    ### BEGIN SOLUTION
    sources, targets = zip(*examples)
    return (
        pad_sequence(sources, padding_value=PAD),
        pad_sequence(targets, padding_value=PAD),
        torch.tensor([len(source) for source in sources]),
    )
    ### END SOLUTION

# %% check
def expected(examples):
    def side(k):
        ids = [example[k] for example in examples]
        shape = [max(map(len, ids)), len(ids)]
        return tabulate(shape, lambda t, b: ids[b][t] if t < len(ids[b]) else PAD)

    return side(0), side(1), tabulate([len(examples)], lambda b: len(examples[b][0]))

def inputs(draw):
    def sentence():
        return torch.tensor([SOS, *draw.random.choices([UNK, 4, 5, 6], k=draw.integer(0, 3)), EOS])

    return [(sentence(), sentence()) for _ in range(draw.size("batch"))]

check(collate, expected, inputs)
### BEGIN HIDDEN TESTS
check(collate, expected, inputs, hidden="larger batches, and a last batch of one")
### END HIDDEN TESTS

# %% twin
def collate(examples):
    source = pad_sequence([pair[0] for pair in examples], True, PAD).T
    target = pad_sequence([pair[1] for pair in examples], True, PAD).T
    return source, target, (source != PAD).sum(0)

# %% wrong wrong-fill
def collate(examples):
    sources, targets = zip(*examples)
    return pad_sequence(sources), pad_sequence(targets), torch.tensor([len(s) for s in sources])

# %% wrong transposed
def collate(examples):
    sources, targets = zip(*examples)
    lengths = torch.tensor([len(source) for source in sources])
    return pad_sequence(sources, True, PAD), pad_sequence(targets, True, PAD), lengths

# %% [markdown]
# ## Bucketing
#
# The model computes on padding and then throws the result away. Training wants its examples in a
# random order, which is `shuffle=True`. But in a shuffled batch, one long sentence makes all the
# others pay.

# %%
torch.manual_seed(0)
shuffled = DataLoader(dataset, batch_size=8, shuffle=True, collate_fn=german_only)
show.batch(next(iter(shuffled)), pad=PAD)

# %% exercise padding_share [markdown]
# ### How much is padding?
#
# `lengths` lists each sentence's length, all at least 1. `batches` is a list of one or more
# batches, each a list of indices into `lengths`, and every index is in exactly one. Each batch
# gets padded to its own longest sentence. Return the share of all the batches' places that are
# padding, as a float from 0 to 1.
#
# Hint: How many places has one batch, and how many of them are real?
#
# Hint: Add up the places and the real tokens over all batches, and divide once. The mean of each
# batch's share would give a small batch too much weight.

# %% answer
def padding_share(lengths, batches):
    """list of int, list of lists of indices -> float"""
    ### BEGIN SOLUTION
    places = sum(len(batch) * max(lengths[i] for i in batch) for batch in batches)
    real = sum(lengths[i] for batch in batches for i in batch)
    return 1 - real / places
    ### END SOLUTION

# %% check
def expected(lengths, batches):
    padded = [pad_sequence([torch.ones(lengths[i]) for i in batch]) for batch in batches]
    return (torch.cat([batch.flatten() for batch in padded]) == 0).float().mean().item()

def inputs(draw):
    count = 2 * draw.size("n")
    order, size = draw.random.sample(range(count), count), draw.integer(2, 3)
    lengths = [draw.integer(1, 9) for _ in order]
    return lengths, [order[start : start + size] for start in range(0, count, size)]

check(padding_share, expected, inputs)
### BEGIN HIDDEN TESTS
check(padding_share, expected, inputs, hidden="more batches, and a short last one")
### END HIDDEN TESTS

# %% twin
def padding_share(lengths, batches):
    groups = [torch.tensor(lengths)[batch] for batch in batches]
    wasted = sum(int((group.max() - group).sum()) for group in groups)
    return wasted / (wasted + sum(int(group.sum()) for group in groups))

# %% wrong
def padding_share(lengths, batches):
    groups = [[lengths[i] for i in batch] for batch in batches]
    return sum(1 - sum(group) / (len(group) * max(group)) for group in groups) / len(groups)

# %% wrong ignored-argument
def padding_share(lengths, batches):
    return 1 - sum(lengths) / (len(lengths) * max(lengths))

# %% [markdown]
# **Bucketing** puts sentences of similar length together. Sorting the whole corpus once would do
# that, but would give the same batches in every epoch (every pass over the data). So, each epoch:
#
# 1. Shuffle the indices.
# 2. Cut them into **pools** of several batches' worth, and sort each pool by length.
# 3. Cut each pool into batches.
# 4. Shuffle the batches, or training would go from short to long again and again.
#
# `BucketSampler` does this, and a `DataLoader` takes it as `batch_sampler`, in place of
# `batch_size` and `shuffle`. `pool` counts the batches in a pool, so `pool=1` is plain shuffling.

# %%
lengths_de = [len(source) for source in dataset.sources]
bucketed = DataLoader(
    dataset, batch_sampler=BucketSampler(lengths_de, 8, pool=10), collate_fn=german_only
)
show.batch(next(iter(bucketed)), pad=PAD)

# %%
import matplotlib.pyplot as plt

shares = {}
for pool in [1, 2, 5, 10, 38]:
    sampler = BucketSampler(lengths_de, 8, pool=pool)
    loader = DataLoader(dataset, batch_sampler=sampler, collate_fn=german_only)
    places = torch.cat([source.flatten() for source in loader])
    shares[str(pool)] = 100 * (places == PAD).float().mean().item()

figure, axes = plt.subplots(figsize=(6, 2.8), layout="constrained")
axes.bar_label(axes.bar(shares.keys(), shares.values()), fmt="%.0f%%")
axes.set(
    xlabel="batches in a pool (1: shuffled, 38: all sorted)", ylabel="padding (%)", ylim=(0, 55)
)
plt.show()

# %% exercise bucket [markdown] points=3
# ### Bucket by length
#
# Write steps 2 and 3. `order` is a list of indices that is already shuffled. Cut it into pools of
# `pool * batch_size` indices, sort each pool by `lengths`, shortest first, and cut it into batches
# of `batch_size`. Return all the batches in that order, as lists of indices. Equal lengths may come
# in any order. The last pool and the last batch may be short: no index may be lost or repeated.
#
# Hint: How do you cut a list into pieces of `n`, keeping a short last piece? You need that twice.
#
# Hint: `items[start : start + n] for start in range(0, len(items), n)` cuts, and
# `sorted(piece, key=lambda i: lengths[i])` sorts.

# %% answer
def bucket(order, lengths, batch_size, pool):
    """list of indices, list of int, int, int -> list of lists of indices"""

    ### BEGIN SOLUTION
    def cut(items, n):
        return [items[start : start + n] for start in range(0, len(items), n)]

    batches = []
    for piece in cut(order, pool * batch_size):
        batches += cut(sorted(piece, key=lambda i: lengths[i]), batch_size)
    return batches
    ### END SOLUTION

# %% check
def well_bucketed(bucket, order, lengths, batch_size, pool):
    batches = bucket(order, lengths, batch_size, pool)
    nested = isinstance(batches, list) and all(isinstance(b, list | tuple) for b in batches)
    nested = nested and not any(isinstance(i, list) for batch in batches for i in batch)
    require(nested, "Return a list of batches, each a list of indices.", "wrong-type")
    drawn = [i for batch in batches for i in batch]
    for i in order:
        require(i in drawn, f"Index {i} is in none of the batches {batches}.", "items-lost")
    require(len(drawn) == len(order), f"{batches} holds more indices than `order`.", "extra-items")
    sizes = [len(batch) for batch in batches]
    fits = all(n == batch_size for n in sizes[:-1]) and all(0 < n <= batch_size for n in sizes)
    require(fits, f"The batch sizes are {sizes}. Only the last may be short, and none empty.")
    span = pool * batch_size
    for place, i in enumerate(drawn):
        stayed = order.index(i) // span == place // span
        require(stayed, f"Index {i} has left its pool of {span} in {batches}.", "wrong-order")
        rising = place % span == 0 or lengths[drawn[place - 1]] <= lengths[i]
        require(rising, f"In {batches}, sentence {i} follows a longer one.", "wrong-order")

def inputs(draw):
    count = 3 * draw.size("n?")
    lengths = [draw.integer(0, 9) for _ in range(count)]
    return draw.random.sample(range(count), count), lengths, draw.size("batch"), draw.integer(1, 3)

check(bucket, None, inputs, probe=well_bucketed)
### BEGIN HIDDEN TESTS
long = list(range(22, -1, -1)), [7 * i % 11 for i in range(23)], 3, 3
check(bucket, None, [inputs, long], probe=well_bucketed, hidden="short last pools and batches")
### END HIDDEN TESTS

# %% twin
def bucket(order, lengths, batch_size, pool):
    if not order:
        return []
    pools = torch.tensor(order).split(pool * batch_size)
    ranked = [
        piece[torch.tensor(lengths)[piece].argsort(descending=True).flip(0)] for piece in pools
    ]
    return [batch.tolist() for batch in torch.cat(ranked).split(batch_size)]

# %% wrong wrong-order
def bucket(order, lengths, batch_size, pool):
    ranked = sorted(order, key=lambda i: lengths[i])
    return [ranked[start : start + batch_size] for start in range(0, len(ranked), batch_size)]

# %% wrong items-lost
def bucket(order, lengths, batch_size, pool):
    batches = []
    for start in range(0, len(order), pool * batch_size):
        piece = sorted(order[start : start + pool * batch_size], key=lambda i: lengths[i])
        for k in range(len(piece) // batch_size):
            batches.append(piece[k * batch_size : (k + 1) * batch_size])
    return batches

# %% wrong items-lost
def bucket(order, lengths, batch_size, pool):
    batches = []
    for start in range(0, len(order), pool * batch_size):
        piece = torch.tensor([lengths[i] for i in order[start : start + pool * batch_size]])
        batches += [batch.tolist() for batch in piece.argsort().split(batch_size)]
    return batches

# %% [markdown]
# Steps 1 and 4 must be random from one epoch to the next, yet the same in every run of the program.
# A `torch.Generator` is a random stream of your own: seeded once, it repeats whatever else draws
# random numbers in between.

# %%
for run in range(2):
    generator = torch.Generator().manual_seed(7)
    print("run", run, [torch.randperm(5, generator=generator).tolist() for epoch in range(3)])

# %% exercise epoch_orders [markdown]
# ### Fix the bug: every epoch is the same
#
# This should return a list for each of `epochs` epochs, holding the indices 0 to `count - 1` in a
# newly shuffled order. The same `seed` must give the same lists, and another seed other lists. It
# must not disturb torch's global random stream, which the model uses too.
#
# Hint: What does a generator give straight after it is seeded?
#
# Hint: Seed one `torch.Generator` before the loop, and pass it to each `randperm`.

# %% answer
def epoch_orders(count, epochs, seed):
    """int, int, int -> list of epochs lists of count indices"""
    ### BEGIN SOLUTION
    generator = torch.Generator().manual_seed(seed)
    return [torch.randperm(count, generator=generator).tolist() for _ in range(epochs)]
    ### END SOLUTION

# %% check
def well_shuffled(epoch_orders, count, epochs, seed):
    state = torch.get_rng_state()
    orders = epoch_orders(count, epochs, seed)
    untouched = torch.equal(state, torch.get_rng_state())
    nested = isinstance(orders, list) and all(isinstance(order, list) for order in orders)
    require(nested, "Return a list of lists of indices.", "wrong-type")
    require(len(orders) == epochs, f"There are {len(orders)} lists for {epochs} epochs.")
    for order in orders:
        lost = [i for i in range(count) if i not in order]
        require(not lost, f"{order} lacks the indices {lost}.", "items-lost")
        require(len(order) == count, f"{order} holds more than {count} indices.", "extra-items")
    require(len(set(map(tuple, orders))) == epochs, "Two epochs are the same.", "wrong-seeding")
    require(untouched, "torch's global random stream was reseeded or drawn from.", "wrong-seeding")
    again, other = epoch_orders(count, epochs, seed), epoch_orders(count, epochs, seed + 1)
    require(again == orders, "The same seed gave other lists.", "wrong-seeding")
    require(other != orders, "Another seed gave the same lists.", "wrong-seeding")

def inputs(draw):
    return draw.size("count>=16"), draw.size("epochs"), draw.integer(0, 99)

check(epoch_orders, None, inputs, probe=well_shuffled)
### BEGIN HIDDEN TESTS
check(epoch_orders, None, [inputs, (40, 6, 0)], probe=well_shuffled, hidden="more epochs")
### END HIDDEN TESTS

# %% twin
def epoch_orders(count, epochs, seed):
    import random

    stream = random.Random(seed)
    return [stream.sample(range(count), count) for _ in range(epochs)]

# %% bug wrong-seeding
def epoch_orders(count, epochs, seed):
    orders = []
    for _ in range(epochs):
        torch.manual_seed(seed)
        orders.append(torch.randperm(count).tolist())
    return orders

# %% wrong wrong-seeding
def epoch_orders(count, epochs, seed):
    torch.manual_seed(seed)
    return [torch.randperm(count).tolist() for _ in range(epochs)]

# %% wrong items-lost
def epoch_orders(count, epochs, seed):
    generator = torch.Generator().manual_seed(seed)
    return torch.randint(count, [epochs, count], generator=generator).tolist()

# %% [markdown]
# ## Subwords
#
# No list of words is ever complete, least of all in German, which glues words together at will.

# %%
novel = "der fahrradschlüssel ist im sommergarten ."
vocab_de.decode(vocab_de.encode(novel.split()))

# %% [markdown]
# **Byte-pair encoding** (BPE) spells rare words with pieces. It starts from single characters,
# finds the commonest pair of neighbours in the corpus, merges that into a new piece, and repeats.
# The list of merges is all that it learns.

# %%
# One long string, with spaces round each piece and a line for each word.
spelt = "\n".join("".join(f" {letter} " for letter in token) for token in every_token)
merges = []
for _ in range(300):
    neighbours = Counter(pair for word in spelt.split("\n") for pair in pairwise(word.split()))
    left, right = max(sorted(neighbours), key=neighbours.get)
    spelt = spelt.replace(f" {left}  {right} ", f" {left}{right} ")
    merges.append((left, right))
print(merges[:8])
print(merges[-4:])

# %% [markdown]
# Hugging Face's `tokenizers` library applies such a list quickly. It is what reads the
# `tokenizer.json` that comes with a pretrained model (`Tokenizer.from_file`). Common words stay
# whole, new ones fall into known pieces, and only an unseen *character* is still unknown.

# %%
from tokenizers import Tokenizer, models, pre_tokenizers

letters = sorted(set("".join(every_token)))
pieces = [*vocab_de.itos[:4], *letters, *dict.fromkeys(left + right for left, right in merges)]
bpe = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges, unk_token="<unk>"))
bpe.pre_tokenizer = pre_tokenizers.Whitespace()
if hasattr(bpe, "compile"):  # a step that tokenizers 1.0 added
    bpe = bpe.compile()

print(len(pieces), "pieces")
for text in [novel, "die 猫 schläft ."]:
    print([bpe.id_to_token(i) for i in bpe.encode(text).ids])

# %% [markdown]
# The price is longer sequences. Production tokenizers also mark where each word starts, so that the
# pieces can be joined again, and start from bytes, so that nothing is unknown. Padding, masks and
# bucketing work on their ids just as on ours.

# %% exercise split_word [markdown] points=2
# ### Spell a word in subwords
#
# Return the pieces of `word`. Start from its characters and apply each merge in turn. A merge
# `(left, right)` goes through the pieces once, from left to right, and joins each `left` that is
# directly followed by a `right`. A piece that it has just made is not looked at again.
#
# Hint: For one merge, build a new list piece by piece. When do you add a piece, and when do you
# extend the last one?
#
# Hint: If the new list ends in `left` and the next piece is `right`, replace that end with
# `left + right`. Otherwise append the piece.

# %% answer
def split_word(word, merges):
    """str, list of (str, str) -> list of str"""
    ### BEGIN SOLUTION
    pieces = list(word)
    for left, right in merges:
        merged = []
        for piece in pieces:
            if merged and merged[-1] == left and piece == right:
                merged[-1] = left + right
            else:
                merged.append(piece)
        pieces = merged
    return pieces
    ### END SOLUTION

# %% check
examples = [
    (("süß", []), ["s", "ü", "ß"]),
    (("lesen", [("e", "n")]), ["l", "e", "s", "en"]),
    (("schach", [("c", "h"), ("s", "ch")]), ["sch", "a", "ch"]),
    (("schach", [("s", "ch"), ("c", "h")]), ["s", "ch", "a", "ch"]),
    (("eis", [("i", "s"), ("e", "i")]), ["e", "is"]),
    (("schifffahrt", [("f", "f")]), ["s", "c", "h", "i", "ff", "f", "a", "h", "r", "t"]),
    (("", [("e", "n")]), []),
]
check(split_word, examples=examples)

### BEGIN HIDDEN TESTS
def expected(word, merges):
    spelt = "".join(f"<{letter}>" for letter in word)
    for left, right in merges:
        spelt = spelt.replace(f"<{left}><{right}>", f"<{left}{right}>")
    return spelt[1:-1].split("><") if word else []

def inputs(draw):
    known, merges = ["a", "ü"], []
    for _ in range(draw.size("merges?")):
        merges.append((draw.choice(known), draw.choice(known)))
        known.append("".join(merges[-1]))
    return "".join(draw.random.choices("aü", k=2 * draw.size("letters?"))), merges

check(split_word, expected, inputs, hidden="repeated letters and merges that build on each other")
### END HIDDEN TESTS

# %% twin
def split_word(word, merges):
    pieces = [*word]
    for pair in merges:
        i = 0
        while i < len(pieces) - 1:
            if (pieces[i], pieces[i + 1]) == pair:
                pieces[i : i + 2] = ["".join(pair)]
            i += 1
    return pieces

# %% wrong
def split_word(word, merges):
    spelt = " ".join(word)
    for left, right in merges:
        spelt = spelt.replace(f"{left} {right}", left + right)
    return spelt.split()

# %% wrong
def split_word(word, merges):
    pieces = []
    for letter in word:
        if pieces and (pieces[-1], letter) in merges:
            pieces[-1] += letter
        else:
            pieces.append(letter)
    return pieces

# %% [markdown]
# ## If you meet torchtext
#
# Older tutorials do all this with torchtext's `Field` and `BucketIterator`. torchtext has been
# retired, and does not work with today's torch. You have now built what it did. The names below
# that are not torch's or spaCy's come from `tensortutor.text`.
#
# | torchtext | Today |
# | --- | --- |
# | `Field(tokenize="spacy", lower=True)` | `[token.lower_ for token in nlp["de"](text)]` |
# | `Field(init_token="<sos>", eos_token="<eos>")` | `[SOS, *ids, EOS]`, as `vocab.encode` does |
# | `field.build_vocab(train, min_freq=2)` | `Vocab(sentences, min_freq=2)` |
# | `field.vocab.itos`, `field.vocab.stoi` | a list, and a dict read with `.get(token, UNK)` |
# | `field.pad`, `field.process` | `pad_sequence(sentences, padding_value=PAD)` in a `collate_fn` |
# | `Field(batch_first=True)` | `pad_sequence(..., batch_first=True)` |
# | `Field(include_lengths=True)` | return the lengths from the `collate_fn` |
# | `Multi30k.splits(...)` | `load_multi30k()` |
# | `TranslationDataset(path, exts, fields)` | `read_parallel(source_path, target_path)` |
# | `BucketIterator(data, ...)` | `DataLoader(data, batch_sampler=sampler, collate_fn=...)` |
# | its `batch_size` and `sort_key` | `sampler = BucketSampler(lengths, batch_size)` |
# | its `sort_within_batch=True` | `pack_padded_sequence(..., enforce_sorted=False)` |
# | its `device`, and `batch.src` | `for source, target in loader:`, then `source.to(device)` |
#
# ## Summary
#
# | To | Write | Beware |
# | --- | --- | --- |
# | tokenize | `spacy.blank("de")(text)` | lower-case afterwards; odd spaces are tokens |
# | number the tokens | specials, then by `(-count, token)` | ties need a rule |
# | embed ids | `nn.Embedding(len(vocab), width)` | count the specials |
# | make a batch | `pad_sequence(ids, padding_value=PAD)` | time-first; pads with 0 by default |
# | read one sentence | `batch[:, i]` | `batch[i]` is a time step |
# | find what is real | `mask = batch != PAD`, `mask.sum(0)` | `mean` and `[-1]` see the padding |
# | run a recurrent layer | `pack_padded_sequence`, `pad_packed_sequence` | CPU lengths |
# | load batches | `DataLoader(data, batch_sampler=..., collate_fn=...)` | the last batch is short |
# | waste less | sort within pools, then shuffle the batches | seed once, not every epoch |
# | spell any word | subwords, with `tokenizers` | longer sequences |
