import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensortutor.text import EOS, PAD, SOS, SPECIALS, UNK, CorpusError, Vocab

corpora = st.lists(st.lists(st.text("aZäß猫 ", min_size=1, max_size=2), max_size=8), max_size=8)
quick = settings(max_examples=50, derandomize=True, deadline=None)


@quick
@given(corpora, st.integers(1, 3))
def test_specials_come_first_then_falling_count_then_code_points(sentences, min_freq):
    counts = Counter(token for sentence in sentences for token in sentence)
    kept = sorted((-count, token) for token, count in counts.items() if count >= min_freq)
    vocab = Vocab(iter(sentences), min_freq)
    assert vocab.itos == ["<unk>", "<pad>", "<sos>", "<eos>"] + [token for _, token in kept]
    assert [vocab[token] for token in vocab] == list(range(len(vocab)))


@quick
@given(corpora)
def test_decoding_undoes_encoding_whatever_follows_the_end(sentences):
    vocab = Vocab(sentences)
    for sentence in sentences:
        assert vocab.decode(np.array([*vocab.encode(sentence), PAD, UNK, -100])) == sentence


def test_rare_unseen_and_special_looking_words_are_unknown():
    vocab = Vocab([["ja", "ja", "nein", "<pad>", "<pad>"]], min_freq=2)
    assert vocab.itos == [*SPECIALS, "ja"]
    assert vocab.encode(["ja", "nein", "doch", "<pad>", "<eos>"]) == [SOS, 4, *[UNK] * 4, EOS]
    assert "ja" in vocab
    assert "nein" not in vocab


def test_max_size_keeps_the_commonest_and_counts_the_specials():
    assert Vocab([["a", "b", "b"]], max_size=5).itos == [*SPECIALS, "b"]


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda v: Vocab(["not tokenized"]), TypeError, "Tokenize it first"),
        (lambda v: v.encode("not tokenized"), TypeError, "Tokenize it first"),
        (lambda v: v.encode([4]), TypeError, "must be a str"),
        (lambda v: v[4], TypeError, r"itos\[id\]"),
        (lambda v: v.decode(np.ones((3, 1), int)), TypeError, "one column"),
        (lambda v: v.decode([4.0]), TypeError, "integer ids"),
        (lambda v: v.decode([5]), IndexError, "no id 5"),
        (lambda v: v.decode([-1]), IndexError, "no id -1"),
        (lambda v: Vocab([], max_size=3), ValueError, "special tokens alone need 4"),
    ],
)
def test_misuse_is_explained(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(Vocab([["ja"]]))


def test_a_saved_vocabulary_gives_the_same_ids(tmp_path):
    vocab = Vocab([["straße", "\n", "猫", "猫", '"']])
    vocab.save(tmp_path / "de.json")
    assert Vocab.load(tmp_path / "de.json").stoi == vocab.stoi
    assert [path.name for path in tmp_path.iterdir()] == ["de.json"]


def test_format_one_opens(tmp_path):
    path = tmp_path / "de.json"
    path.write_text('{"format": 1, "itos": ["<unk>", "<pad>", "<sos>", "<eos>", "ja"]}')
    assert Vocab.load(path)["ja"] == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not a saved vocabulary"),
        ("[]", "not a saved vocabulary"),
        (json.dumps({"format": 1, "itos": ["ja"]}), "not a saved vocabulary"),
        (json.dumps({"format": 1, "itos": [*SPECIALS, "a", "a"]}), "not a saved vocabulary"),
        (json.dumps({"format": 2}), "Upgrade"),
    ],
)
def test_another_file_is_refused(tmp_path, content, message):
    (tmp_path / "de.json").write_text(content)
    with pytest.raises(CorpusError, match=message):
        Vocab.load(tmp_path / "de.json")


def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(CorpusError, match="Cannot write"):
        Vocab([]).save(tmp_path / "absent" / "de.json")
    with pytest.raises(CorpusError, match="Cannot read"):
        Vocab.load(tmp_path / "absent" / "de.json")
