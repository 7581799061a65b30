"""Reads an autograd graph into a list of steps, without changing the graph or any gradient."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

from tensortutor.pictures.strides import same_storage


@dataclass(eq=False)
class Step:
    """One tensor of the graph. Without a `node` it is a leaf or lies outside the graph."""

    node: Any = None
    output: int = 0
    tensor: torch.Tensor | None = None
    saved_value: torch.Tensor | None = None  # all that is known of an unnamed tensor's value
    name: str = ""
    named: bool = False
    inputs: list[Step | None] = field(default_factory=list)  # None: an input that needs no grad
    cut: list[Step] = field(default_factory=list)  # values come from these; no gradient goes back
    reached: bool = False

    @property
    def shape(self) -> list[int]:
        if self.tensor is not None:
            return list(self.tensor.shape)
        return list(self.node._input_metadata[self.output].shape)

    @property
    def tracked(self) -> bool:
        return self.tensor is None or self.tensor.requires_grad


Saved = list[Step | torch.Tensor | str]


class Graph:
    """Every step behind `output` and the named tensors, each after its inputs."""

    def __init__(self, output: torch.Tensor, named: Mapping[str, torch.Tensor]) -> None:
        self._known: dict[Any, Step] = {}
        self._ordered: dict[Step, None] = {}
        self.output = self._of_tensor(output)
        for name, tensor in named.items():
            step = self._of_tensor(tensor)
            step.name, step.named = step.name or name, True
        self._walk(self.output)
        for step in self._ordered:
            step.reached = step.tracked
        reached, self._ordered = self._ordered, {}
        for tensor in named.values():
            if self._of_tensor(tensor) not in reached:
                self._walk(self._of_tensor(tensor))
        self.steps = list(self._ordered | reached)
        self.output.name = self.output.name or "output"
        spare = (name for n in itertools.count(1) if (name := f"t{n}") not in named)
        for step in self.steps:
            step.name = step.name or next(spare)
        self._find_detached()

    def _of_tensor(self, tensor: torch.Tensor) -> Step:
        node = tensor.grad_fn
        key = id(tensor) if node is None else (node, tensor.output_nr)
        step = self._known.setdefault(key, Step(node, tensor.output_nr))
        step.tensor = tensor
        return step

    def _of_edge(self, node: Any, output: int) -> Step | None:
        if node is None:
            return None
        if type(node).__name__ == "AccumulateGrad":
            return self._of_tensor(node.variable)
        return self._known.setdefault((node, output), Step(node, output))

    def _walk(self, root: Step) -> None:
        """Depth first without recursion, since a loop can leave a graph thousands deep."""
        stack = [(root, False)]
        while stack:
            step, done = stack.pop()
            if done:
                self._ordered[step] = None
            elif step not in self._ordered:
                edges = step.node.next_functions if step.node is not None else ()
                step.inputs = [self._of_edge(*edge) for edge in edges]
                stack.append((step, True))
                stack += [(source, False) for source in reversed(step.inputs) if source]

    def _find_detached(self) -> None:
        """A tensor outside the graph that is the very memory of one inside was detached from it."""
        tracked = [step for step in self.steps if step.tracked]
        for step in (step for step in self.steps if not step.tracked):
            if step.tensor is not None and (source := _same_memory(step.tensor, tracked)):
                step.cut.append(source)

    def saved(self, step: Step) -> Saved:
        """What a step keeps for its backward pass, or a word on why that is gone."""
        kept: Saved = []
        for slot in (slot for slot in dir(step.node) if slot.startswith("_raw_saved_")):
            try:
                # Unpacking through a hook would run the user's code, such as a checkpoint.
                if any(raw.unpack_hook for raw in _several(getattr(step.node, slot))):
                    kept.append("packed")
                    continue
                public = "saved_tensors" if slot == "_raw_saved_tensors" else slot[len("_raw") :]
                kept += map(self._identify, _several(getattr(step.node, public)))
            except RuntimeError as error:
                kept.append("changed in place" if "inplace" in str(error) else "freed")
        return kept

    def _identify(self, tensor: torch.Tensor) -> Step | torch.Tensor:
        if tensor.requires_grad:
            key = id(tensor) if tensor.grad_fn is None else (tensor.grad_fn, tensor.output_nr)
            if key not in self._known:
                return tensor
            self._known[key].saved_value = tensor
            return self._known[key]
        return _same_memory(tensor, (step for step in self.steps if not step.tracked)) or tensor

    def gradients(self, seed: torch.Tensor) -> dict[Step, torch.Tensor]:
        """What `output.backward(seed)` would send to each step.

        The nodes are called one by one. The engine would run hooks and fill retained gradients.
        """
        arriving = {self.output: seed}
        siblings: dict[Any, list[Step]] = {}
        reached = [step for step in self.steps if step.reached and step.node is not None]
        for step in reached:
            siblings.setdefault(step.node, []).append(step)
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            for steps in reversed(siblings.values()):
                given = {step.output: arriving[step] for step in steps if step in arriving}
                for source, gradient in _call(steps[0], given) if given else ():
                    if gradient is not None:
                        gradient = _fitted(gradient, source)
                        arriving[source] = (
                            arriving[source] + gradient if source in arriving else gradient
                        )
        return arriving


def _call(step: Step, given: Mapping[int, torch.Tensor]) -> Iterable[tuple[Step, Any]]:
    node = step.node
    gradients = [
        given[n] if n in given else _zeros(facts, given)
        for n, facts in enumerate(node._input_metadata)
    ]
    if isinstance(node, torch.autograd.function.BackwardCFunction):
        # A custom backward answers for every argument, tensor or not, and may work in place.
        answers = node.apply(*(gradient.clone() for gradient in gradients))
        answers = answers if isinstance(answers, tuple) else (answers,)
        needed = itertools.compress(answers, node.needs_input_grad)
        return zip(filter(None, step.inputs), needed, strict=False)
    answers = node(*gradients)
    answers = answers if isinstance(answers, tuple) else (answers,)
    return [(source, g) for source, g in zip(step.inputs, answers, strict=True) if source]


def _zeros(facts: Any, given: Mapping[int, torch.Tensor]) -> torch.Tensor:
    return next(iter(given.values())).new_zeros(facts.shape, dtype=facts.dtype)


def _fitted(gradient: torch.Tensor, source: Step) -> torch.Tensor:
    """Undo broadcasting and type promotion, as the engine does between nodes."""
    like = (
        source.tensor if source.tensor is not None else source.node._input_metadata[source.output]
    )
    if list(gradient.shape) != source.shape:
        gradient = gradient.sum_to_size(source.shape)
    return gradient.to(like.dtype)


def _several(value: Any) -> list[Any]:
    values = value if isinstance(value, tuple | list) else [value]
    return [value for value in values if value is not None]


def _same_memory(x: torch.Tensor, steps: Iterable[Step]) -> Step | None:
    for step in steps:
        y = step.tensor
        if y is not None and same_storage(x, y) and _geometry(x) == _geometry(y):
            return step
    return None


def _geometry(x: torch.Tensor) -> tuple[Any, ...]:
    return x.shape, x.stride(), x.storage_offset()
