"""Chooses which positions of a tensor are drawn, so that any size fits in a small picture."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Index = tuple[int, ...]

WHOLE_CELLS = 200
WHOLE_LINE = 24
WHOLE_BLOCKS = 16
ELIDED_CELLS = 120


@dataclass(frozen=True)
class Window:
    """For each dimension of `shape`, the positions that are drawn."""

    shape: Index
    kept: tuple[Index, ...]

    @property
    def whole(self) -> bool:
        return all(len(kept) == size for kept, size in zip(self.kept, self.shape, strict=True))

    def indices(self) -> Iterator[Index]:
        return itertools.product(*self.kept)

    def with_gaps(self, dim: int) -> list[int | None]:
        """The kept positions, with None wherever some are left out."""
        return with_gaps(self.kept[dim], self.shape[dim])


def with_gaps(kept: Sequence[int], size: int) -> list[int | None]:
    line: list[int | None] = []
    expected = 0
    for position in kept:
        line += [position] if position == expected else [None, position]
        expected = position + 1
    return line if expected == size else [*line, None]


def window(shape: Sequence[int], focus: Index | None = None) -> Window:
    """All of a small shape; of a large one, both ends of each dimension and `focus`."""
    shape = tuple(shape)
    if 0 in shape:
        return Window(shape, tuple(() for _ in shape))
    kept = (
        ends(size, count, focus[dim] if focus else None)
        for dim, (size, count) in enumerate(zip(shape, _counts(shape), strict=True))
    )
    return Window(shape, tuple(kept))


def ends(size: int, count: int, focus: int | None = None) -> Index:
    """`count` positions out of `size`: the first ones, the last ones and `focus`."""
    if count >= size:
        return tuple(range(size))
    tail = max(count // 3, 1) if count > 1 else 0
    kept = [*range(count - tail), *range(size - tail, size)]
    if focus is not None and focus not in kept:
        kept[count - tail - 1] = focus
    return tuple(sorted(kept))


def _counts(shape: Index) -> list[int]:
    if (
        math.prod(shape) <= WHOLE_CELLS
        and max(shape, default=0) <= WHOLE_LINE
        and math.prod(shape[:-2]) <= WHOLE_BLOCKS
    ):
        return list(shape)
    line = {1: 12, 2: 9}.get(len(shape), 5)
    counts = [min(size, 3) for size in shape[:-2]]
    counts += [size if size <= line + 1 else line for size in shape[-2:]]
    # Outer dimensions give way first: down to both ends, then to a single position.
    for least, cells in ((2, ELIDED_CELLS), (1, WHOLE_CELLS)):
        for dim in range(len(shape) - 2):
            if math.prod(counts) > cells or math.prod(counts[:-2]) > 8:
                counts[dim] = min(counts[dim], least)
    return counts


def unravel(position: int, shape: Sequence[int]) -> Index:
    """The index of the element that comes at `position` in reading order."""
    index = []
    for size in reversed(shape):
        position, within = divmod(position, size)
        index.append(within)
    return tuple(reversed(index))


def ravel(index: Index, shape: Sequence[int]) -> int:
    position = 0
    for within, size in zip(index, shape, strict=True):
        position = position * size + within
    return position


def checked_index(at: int | Sequence[int], shape: Sequence[int]) -> Index:
    """A user's `at=` as the index of one element, with negative positions counted from the end."""
    index = tuple(map(int, at)) if isinstance(at, Sequence) else (int(at),)
    pairs = list(zip(index, shape, strict=False))
    if len(index) != len(shape) or not all(-size <= i < size for i, size in pairs):
        raise IndexError(
            f"at={at} is not an element of shape {list(shape)}. Give one position per dimension."
        )
    return tuple(i % size for i, size in pairs)
