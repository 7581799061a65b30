"""One torch call, and the means to change it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch

from tensortutor.checks.compare import tensors_in


@dataclass(frozen=True)
class Call:
    name: str
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)

    def get(self, key: int | str) -> Any:
        return self.args[key] if isinstance(key, int) else self.kwargs.get(key)

    def with_argument(self, key: int | str, value: Any) -> "Call":
        if isinstance(key, str):
            return replace(self, kwargs={**self.kwargs, key: value})
        return replace(self, args=(*self.args[:key], value, *self.args[key + 1 :]))

    @property
    def rank(self) -> int:
        return next((tensor.dim() for tensor in tensors_in(self.args)), 0)

    @property
    def joins_two_tensors(self) -> bool:
        return len(self.args) == 2 and all(torch.is_tensor(a) and a.dim() for a in self.args)


@dataclass(frozen=True)
class Repair:
    cause: str
    text: str
    apply: Callable[[Call], Any]


def editing(key: int | str, edit: Callable[[Any], Any]) -> Callable[[Call], Any]:
    return lambda call: call.with_argument(key, edit(call.get(key))).run()


def run_as(function: Callable[..., Any], call: Call) -> Any:
    return replace(call, function=function).run()
