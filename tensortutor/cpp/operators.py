"""Shows a cell's TORCH_LIBRARY operators in `torch.ops`, while their code stays in the worker.

Loading the library into the kernel would work once: a second load of the same namespace aborts the
process, and a crash in the operator would take the kernel with it.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch

Call = Callable[[str, list[Any]], Any]
_libraries: dict[str, torch.library.Library] = {}


def withdraw(namespaces: Iterable[str]) -> None:
    for namespace in namespaces:
        if library := _libraries.pop(namespace, None):
            library._destroy()


def publish(schemas: list[str], call: Call) -> None:
    for text in schemas:
        schema = torch._C.parse_schema(text)
        namespace, name = schema.name.split("::")
        if schema.overload_name:
            name += f".{schema.overload_name}"
        if namespace not in _libraries:
            _libraries[namespace] = torch.library.Library(namespace, "FRAGMENT")
        forward = partial(_forward, call, f"{namespace}::{name}", schema)
        _libraries[namespace].define(text.removeprefix(f"{namespace}::"))
        _libraries[namespace].impl(name, forward, "CompositeImplicitAutograd")


def _forward(call: Call, name: str, schema: Any, /, *given: Any, **named: Any) -> Any:
    rest = [named.get(p.name, p.default_value) for p in schema.arguments[len(given) :]]
    return call(name, [*given, *rest])
