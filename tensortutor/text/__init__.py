"""Parallel text for PyTorch: corpora, a vocabulary, and batches of similar length."""

from tensortutor.text.bar import progress_bar
from tensortutor.text.multi30k import CorpusStatus, Splits, load_multi30k, multi30k_status
from tensortutor.text.parallel import CorpusError, read_parallel, sample_pairs
from tensortutor.text.sampler import BucketSampler
from tensortutor.text.vocab import EOS, PAD, SOS, SPECIALS, UNK, Vocab

__all__ = [
    "EOS",
    "PAD",
    "SOS",
    "SPECIALS",
    "UNK",
    "BucketSampler",
    "CorpusError",
    "CorpusStatus",
    "Splits",
    "Vocab",
    "load_multi30k",
    "multi30k_status",
    "progress_bar",
    "read_parallel",
    "sample_pairs",
]
