"""The arithmetic between a tensor's indices and positions in its storage."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import torch

from tensortutor.pictures.window import Index

MOST_STEPS = 2_000  # odd strides make the search a subset sum, so it has to give up somewhere


@dataclass(frozen=True)
class Strides:
    shape: Index
    strides: Index
    offset: int

    @classmethod
    def of(cls, x: torch.Tensor, shift: int = 0) -> Strides:
        return cls(tuple(x.shape), x.stride(), int(x.storage_offset()) + shift)

    def position(self, index: Index) -> int:
        return self.offset + sum(i * step for i, step in zip(index, self.strides, strict=True))

    def indices(self, position: int) -> Iterator[Index]:
        """The elements that sit at a position, found without visiting the others."""
        if 0 in self.shape:
            return
        dims = sorted(range(len(self.shape)), key=lambda dim: -self.strides[dim])
        index = [0] * len(dims)
        steps = 0

        def search(depth: int, left: int) -> Iterator[Index]:
            nonlocal steps
            if depth == len(dims):
                if left == 0:
                    yield tuple(index)
                return
            dim = dims[depth]
            size, step = self.shape[dim], self.strides[dim]
            reach = sum((self.shape[d] - 1) * self.strides[d] for d in dims[depth + 1 :])
            if step:
                choices = range(max(0, -((reach - left) // step)), min(size, left // step + 1))
            else:
                choices = range(size if left == 0 else 0)
            for index[dim] in choices:
                steps += 1
                if steps > MOST_STEPS:
                    return
                yield from search(depth + 1, left - index[dim] * step)

        yield from search(0, position - self.offset)

    def index(self, position: int) -> Index | None:
        return next(self.indices(position), None)


def storage_length(x: torch.Tensor) -> int:
    return x.untyped_storage().nbytes() // x.element_size()


def whole_storage(x: torch.Tensor) -> torch.Tensor:
    """Everything in the storage behind `x`, as a flat view."""
    return x.as_strided((storage_length(x),), (1,), 0)


def same_storage(a: torch.Tensor, b: torch.Tensor) -> bool:
    if a.layout != torch.strided or b.layout != torch.strided:
        return False
    return a.untyped_storage() is b.untyped_storage()
