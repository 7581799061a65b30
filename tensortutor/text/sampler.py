"""Batches of examples of similar length, which need little padding."""

import numbers
import random
from collections.abc import Iterable, Iterator
from typing import Any


class BucketSampler:
    """A `batch_sampler` for `DataLoader` that puts examples of similar length together.

    Each epoch shuffles the examples, sorts them within pools of `pool` batches, cuts the batches
    and shuffles those. Every example comes exactly once, and at most one batch is short. The order
    depends only on `seed` and the epoch, which goes up by one with each pass.

    `lengths` has a number for each example, or a tuple such as (source length, target length).
    `shuffle=False` sorts all examples and gives the same batches every time, for evaluation.
    """

    def __init__(
        self,
        lengths: Iterable[Any],
        batch_size: int,
        *,
        pool: int = 100,
        shuffle: bool = True,
        drop_last: bool = False,
        seed: int = 0,
    ) -> None:
        self.batch_size = _at_least_one("batch_size", batch_size)
        self.pool = _at_least_one("pool", pool)
        self.shuffle = shuffle
        self.drop_last = drop_last
        self.seed = seed
        self.epoch = 0
        self._keys = _sort_keys(lengths)

    def set_epoch(self, epoch: int) -> None:
        """Make the next pass that of `epoch`, counted from 0: for resuming a run."""
        self.epoch = epoch

    def __len__(self) -> int:
        full, left_over = divmod(len(self._keys), self.batch_size)
        return full + bool(left_over and not self.drop_last)

    def __iter__(self) -> Iterator[list[int]]:
        # A generator, so that the epoch moves on only when a batch is drawn: a DataLoader with
        # workers calls iter() twice for each pass.
        rng = random.Random(f"{self.seed}/{self.epoch}")
        self.epoch += 1
        count = len(self._keys)
        order = list(range(count))
        if self.shuffle:
            rng.shuffle(order)
        # Dropping before sorting, or it would always be the longest examples that are lost.
        del order[len(self) * self.batch_size :]
        pool_size = self.pool * self.batch_size if self.shuffle else max(count, 1)
        pool_of = {example: place // pool_size for place, example in enumerate(order)}
        order.sort(key=lambda example: (pool_of[example], self._keys[example]))
        starts = list(range(0, len(order), self.batch_size))
        if self.shuffle:
            rng.shuffle(starts)
        for start in starts:
            yield order[start : start + self.batch_size]


def _at_least_one(name: str, value: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    return int(value)


def _sort_keys(lengths: Iterable[Any]) -> list[tuple[float, ...]]:
    keys: list[tuple[float, ...]] = []
    for index, entry in enumerate(lengths):
        if hasattr(entry, "tolist"):
            entry = entry.tolist()
        key = tuple(entry) if isinstance(entry, tuple | list) else (entry,)
        numeric = key and all(isinstance(part, numbers.Real) for part in key)
        if not numeric or (keys and len(key) != len(keys[0])):
            raise TypeError(
                f"BucketSampler takes the examples' lengths, not the examples, but entry {index} "
                f"is {repr(entry)[:60]}. Pass [len(x) for x in data], or for pairs "
                "[(len(source), len(target)) for source, target in data]."
            )
        keys.append(key)
    # The longest part leads. Sorting by the source alone first leaves twice as much padding.
    return [(max(key), *key) for key in keys]
