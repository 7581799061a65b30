"""Seeded random inputs that a person can read: small, and with distinct values."""

import math
import random
import re
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

import torch

T = TypeVar("T")
Layout = Literal["contiguous", "transposed", "stepped"]
# Given a size's name and its place among the names, the size that this case wants.
Sizing = Callable[[str, int], int]

_SIZE = re.compile(r"(?P<name>[A-Za-z_]\w*)(?:(?P<empty>\?)|>=(?P<low>\d+))?")


class Draw:
    """The source of one case's inputs.

    A shape is given as sizes and names: `"batch? rows>=2 cols"`, or `"batch", 3 * heads`. A name
    has one value within a case. It is at least 1, unless `?` allows 0 or `>=` asks for more.
    """

    def __init__(self, seed: str, sizing: Sizing, layout: Layout = "contiguous") -> None:
        self.random = random.Random(seed)
        self.sizes: dict[str, int] = {}
        self.lowest: dict[str, int] = {}
        self._sizing = sizing
        self._layout = layout

    def size(self, spec: str) -> int:
        """The value of one named size."""
        if spec.isdigit():
            return int(spec)
        match = _SIZE.fullmatch(spec)
        if match is None:
            raise ValueError(f"{spec!r} is not a size. Write n, n? or n>=3.")
        name = match["name"]
        if name not in self.sizes:
            low = 0 if match["empty"] else int(match["low"] or 1)
            wanted = self._sizing(name, len(self.sizes))
            self.lowest[name] = low
            self.sizes[name] = max(low, wanted + max(low - 2, 0))
        return self.sizes[name]

    def shape(self, *specs: str | int) -> list[int]:
        return [self.size(word) for spec in specs for word in str(spec).split()]

    def floats(
        self,
        *shape: str | int,
        low: float = -9,
        high: float = 9,
        dtype: torch.dtype = torch.float32,
        requires_grad: bool = False,
        contiguous: bool = False,
    ) -> torch.Tensor:
        """Distinct numbers from `low` to `high`, with as few decimals as that allows."""
        if high <= low:
            raise ValueError(f"high ({high}) must be above low ({low}).")
        sizes = self.shape(*shape)
        count, scale = math.prod(sizes), 10
        while (high - low) * scale < count + 2:
            scale *= 10
        grid = range(math.ceil(low * scale), math.floor(high * scale) + 1)
        values = [step / scale for step in self.random.sample(grid, count)]
        return self._tensor(values, sizes, dtype, contiguous).requires_grad_(requires_grad)

    def ints(
        self,
        *shape: str | int,
        low: int = 0,
        high: int = 100,
        dtype: torch.dtype = torch.int64,
        contiguous: bool = False,
    ) -> torch.Tensor:
        """Integers from `low` to `high - 1`, distinct if the range is wide enough."""
        sizes = self.shape(*shape)
        count, grid = math.prod(sizes), range(low, high)
        if count <= len(grid):
            return self._tensor(self.random.sample(grid, count), sizes, dtype, contiguous)
        return self._tensor(self.random.choices(grid, k=count), sizes, dtype, contiguous)

    def indices(self, *shape: str | int, below: str | int) -> torch.Tensor:
        """Positions in a dimension of size `below`. They may repeat."""
        sizes = self.shape(*shape)
        values = self.random.choices(range(self.size(str(below))), k=math.prod(sizes))
        return self._tensor(values, sizes, torch.int64, contiguous=True)

    def bools(self, *shape: str | int) -> torch.Tensor:
        sizes = self.shape(*shape)
        values = self.random.choices([False, True], k=math.prod(sizes))
        return self._tensor(values, sizes, torch.bool, contiguous=False)

    def integer(self, low: int, high: int) -> int:
        """A Python int from `low` to `high`, both included."""
        return self.random.randint(low, high)

    def number(self, low: float = -9, high: float = 9) -> float:
        """A Python float with two decimals."""
        return round(self.random.uniform(low, high), 2)

    def choice(self, options: Sequence[T]) -> T:
        return self.random.choice(options)

    def _tensor(
        self, values: Sequence[float], sizes: list[int], dtype: torch.dtype, contiguous: bool
    ) -> torch.Tensor:
        if contiguous or self._layout == "contiguous" or not sizes:
            return torch.tensor(values, dtype=dtype).view(sizes).detach()
        if self._layout == "transposed":
            stored = torch.tensor(values, dtype=dtype).view(sizes[::-1])
            return stored.permute(*reversed(range(len(sizes)))).detach()
        spaced = torch.zeros([*sizes[:-1], 2 * sizes[-1] + 1], dtype=dtype)[..., 1::2]
        return spaced.copy_(torch.tensor(values, dtype=dtype).view(sizes)).detach()
