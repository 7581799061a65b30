"""A private copy of what some code can reach in the notebook, for edited code to run among."""

import copy
import io
import pickle
from collections.abc import Callable
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import torch

from tensortutor.checks.torch_calls import nested_code

_MOST_BYTES = 20_000_000  # Every run needs a new copy.
_BYTES_PER_OBJECT = 1000  # In the time that it takes to copy.


def own_names(names: dict[str, Any], code: CodeType, notebook: dict[str, Any]) -> dict[str, Any]:
    """`names`, with copies of all that the code can reach through the notebook's own code.

    Raises if that is too large or cannot be copied, and then the code must not run.
    """
    return _Copier(names, notebook).names_for(code)


class _Copier(pickle.Pickler):
    """Pickling visits every object. Here functions and classes get copies too, as they are met."""

    def __init__(self, names: dict[str, Any], notebook: dict[str, Any]) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file)
        self._own, self._unread, self._notebook = dict(names), dict(names), notebook
        self._waiting: list[tuple[Any, Callable[[Any], None]]] = []  # A value, and where it goes.
        self._copies: dict[int, Any] = {}
        self._size = 0

    def names_for(self, code: CodeType) -> dict[str, Any]:
        self._read_by(code)
        for value, _ in self._waiting:  # It grows on the way.
            self.dump(value)
        self._file.seek(0)
        reader = _Reader(self._file, self._copies)
        for _, put in self._waiting:
            put(reader.load())
        return self._own

    def persistent_id(self, value: Any) -> int | None:
        is_array = isinstance(value, torch.Tensor | np.ndarray)
        self._size += _BYTES_PER_OBJECT + (value.nbytes if is_array else 0)
        if self._size > _MOST_BYTES:
            raise MemoryError
        if not (is_array or isinstance(value, ModuleType | type | FunctionType | CellType)):
            return None
        return id(value) if self._copy_of(value) is not None else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, staticmethod | classmethod):
            return type(value), (value.__func__,)
        if isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        return NotImplemented

    def _read_by(self, code: CodeType) -> None:
        for name in {name for part in nested_code(code) for name in part.co_names}:
            if name in self._unread and not isinstance(self._unread[name], ModuleType):
                self._waiting.append((self._unread.pop(name), partial(self._own.__setitem__, name)))

    def _copy_of(self, value: Any) -> Any:
        """What is inside a function or a class is filled in later, since it may lead back here."""
        if id(value) in self._copies:
            return self._copies[id(value)]
        new, parts = value, dict[str, Any]()
        if isinstance(value, torch.Tensor | np.ndarray):
            new = copy.deepcopy(value, self._copies)
        elif isinstance(value, CellType):
            new, parts = CellType(), {"cell_contents": value.cell_contents}
        elif self._is_notebooks(value) and isinstance(value, type):
            bases = tuple(map(self._copy_of, value.__bases__))
            new = type(value)(value.__name__, bases, {})
            parts = {k: v for k, v in vars(value).items() if k not in _MADE_WITH_A_CLASS}
        elif isinstance(value, FunctionType) and (self._is_notebooks(value) or value.__closure__):
            scope = self._own if self._is_notebooks(value) else value.__globals__
            cells = tuple(map(self._copy_of, value.__closure__ or ()))
            new = FunctionType(value.__code__, scope, value.__name__, None, cells)
            parts = {k: getattr(value, k) for k in ("__defaults__", "__kwdefaults__", "__dict__")}
            if scope is self._own:
                self._read_by(value.__code__)
        self._waiting += [(part, partial(setattr, new, name)) for name, part in parts.items()]
        self._copies[id(value)] = new
        return new

    def _is_notebooks(self, value: Any) -> bool:
        if isinstance(value, type):
            members = (getattr(each, "__func__", each) for each in vars(value).values())
            is_named = value.__module__ == self._notebook.get("__name__")
            return is_named or any(
                type(f) is FunctionType and self._is_notebooks(f) for f in members
            )
        return getattr(value, "__globals__", None) is self._notebook


_MADE_WITH_A_CLASS = ("__dict__", "__weakref__", "__orig_bases__", "__parameters__", "_abc_impl")


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, copies: dict[int, Any]) -> None:
        super().__init__(file)
        self._copies = copies

    def persistent_load(self, key: int) -> Any:
        return self._copies[key]
