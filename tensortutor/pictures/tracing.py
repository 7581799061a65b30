"""Finds out where a function puts each element, by running it on numbered stand-ins."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tensortutor.pictures.strides import Strides, same_storage, storage_length, whole_storage
from tensortutor.pictures.values import MOST_FOLLOWED, MOST_TRACED, element, read
from tensortutor.pictures.window import Index, unravel, window

# Stand-ins are numbers that neither a constant nor simple arithmetic is likely to produce.
FIRST, STEP = 1000.375, 7.125

Element = tuple[int, Index]  # which tensor, and where in it


class Trace:
    """The results of `function(*inputs)`, and the input element behind each result element."""

    def __init__(self, function: Callable[..., Any], inputs: Sequence[torch.Tensor]) -> None:
        self._function = function
        self._inputs = [_compact(x, MOST_FOLLOWED) for x in inputs]
        copies = [_copy(_compact(x, MOST_TRACED)) for x in inputs]
        self.results = _run(function, copies)
        self.views_of = [
            next((n for n, copy in enumerate(copies) if same_storage(copy, result)), None)
            for result in self.results
        ]
        lengths = [storage_length(x) for x in self._inputs]
        self._starts = [sum(lengths[:n]) for n in range(len(lengths) + 1)]
        self.too_large = max(sum(lengths), sum(y.numel() for y in self.results)) > MOST_FOLLOWED
        self._runs = [] if self.too_large or any(x.is_meta for x in inputs) else self._trace()

    @property
    def followed(self) -> set[int]:
        """The inputs whose elements could be followed."""
        return {n for run in self._runs for n in run.inputs}

    def origin(self, result: int, index: Index) -> Element | None:
        return next(filter(None, (self._origin(run, result, index) for run in self._runs)), None)

    def destinations(self, n: int, indices: Sequence[Index]) -> dict[Index, Element]:
        """The first place where each of these elements of input `n` lands, if it does."""
        found: dict[Index, Element] = {}
        strides = Strides.of(self._inputs[n], self._starts[n])
        wanted = [FIRST + STEP * strides.position(index) for index in indices]
        for run in (run for run in self._runs if n in run.inputs):
            hits = np.flatnonzero(np.isin(run.numbers, wanted))
            numbers, firsts = np.unique(run.numbers[hits], return_index=True)
            places = dict(zip(numbers.tolist(), hits[firsts].tolist(), strict=True))
            for index, number in zip(indices, wanted, strict=True):
                if number in places:
                    result = int(np.searchsorted(run.starts, places[number], side="right")) - 1
                    within = places[number] - int(run.starts[result])
                    found[index] = result, unravel(within, self.results[result].shape)
        return found

    def _trace(self) -> list[_Run]:
        everything = list(range(len(self._inputs)))
        if run := self._attempt(everything):
            return [run]
        # An input that serves as an index or a mask has to keep its real values.
        singles = [self._attempt([n]) for n in everything] if len(everything) > 1 else []
        return [run for run in singles if run]

    def _attempt(self, traced: list[int]) -> _Run | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                inputs = [
                    self._stand_in(n) if n in traced else _copy(x)
                    for n, x in enumerate(self._inputs)
                ]
                results = _run(self._function, inputs)
                numbers = [y.to_dense().cpu().double().reshape(-1).numpy() for y in results]
        except Exception:  # The function is the learner's, and it has already run on real inputs.
            return None
        if [y.shape for y in results] != [y.shape for y in self.results]:
            return None
        starts = np.cumsum([0, *map(len, numbers)])
        run = _Run(traced, np.concatenate(numbers), starts)
        return run if self._agrees(run) else None

    def _stand_in(self, n: int) -> torch.Tensor:
        x = self._inputs[n]
        numbers = torch.arange(*self._starts[n : n + 2], dtype=torch.float64, device=x.device)
        return numbers.mul_(STEP).add_(FIRST).as_strided(x.shape, x.stride(), x.storage_offset())

    def _origin(self, run: _Run, result: int, index: Index) -> Element | None:
        numbers = run.numbers[run.starts[result] : run.starts[result + 1]]
        position = (float(numbers.reshape(self.results[result].shape)[index]) - FIRST) / STEP
        if position.is_integer():
            for n in run.inputs:
                if self._starts[n] <= position < self._starts[n + 1]:
                    source = Strides.of(self._inputs[n], self._starts[n]).index(int(position))
                    return None if source is None else (n, source)
        return None

    def _agrees(self, run: _Run) -> bool:
        """Whether the real values moved as the stand-ins did. Under `sort`, say, they do not."""
        moved = False
        for result in {*range(min(len(self.results), 12)), len(self.results) - 1}:
            y = self.results[result]
            for index, value in read(y, window(y.shape)).items():
                if origin := self._origin(run, result, index):
                    source = element(self._inputs[origin[0]], origin[1])
                    if source is None or not np.isclose(value, source, 1e-2, 0, equal_nan=True):
                        return False
                    moved = True
        return moved


@dataclass
class _Run:
    inputs: list[int]
    numbers: np.ndarray  # every result, flattened and joined
    starts: np.ndarray


def _compact(x: torch.Tensor, limit: int) -> torch.Tensor:
    """A small slice of a vast storage, as a copy of its own."""
    return x.clone() if x.numel() <= limit < storage_length(x) else x


def _copy(x: torch.Tensor) -> torch.Tensor:
    """A copy with the same strides, so that `view` fails or works as it would on `x`."""
    return whole_storage(x).clone().as_strided(x.shape, x.stride(), x.storage_offset())


def _run(function: Callable[..., Any], inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        output = function(*inputs)
    results = list(output) if isinstance(output, tuple | list) else [output]
    if not results or not all(isinstance(y, torch.Tensor) for y in results):
        raise TypeError(
            f"The function returned {type(output).__name__}. Make it return a tensor or several, "
            "as in show.move(lambda x: x.t(), x)."
        )
    return [y.detach() for y in results]
