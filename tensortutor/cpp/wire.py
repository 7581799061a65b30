"""Values on their way between Python and a cell. native/wire.cpp is the other end.

A message holds storages, then tensors that refer to them, then values, each a tag and its content.
Whole storages travel, so strides, offsets and shared memory arrive as they were. The reply repeats
the arguments, so a change to one, or a view of one, comes back as just that.
"""

import ctypes
import numbers
import struct
from collections.abc import Iterable, Sequence
from typing import Any

import torch

_NO_GRADIENT, _LEAF, _HAS_HISTORY = range(3)


def _integers(*values: int) -> bytes:
    return struct.pack(f"{len(values)}q", *values)


def _text(text: str) -> bytes:
    encoded = text.encode(errors="surrogateescape")
    return _integers(len(encoded)) + encoded


def _dtype(dtype: torch.dtype) -> bytes:
    return _text(str(dtype).removeprefix("torch."))


class Request:
    def __init__(self, action: str, name: str, folder: str, arguments: Sequence[object]) -> None:
        self.storages: list[torch.UntypedStorage] = []
        self.tensors: list[torch.Tensor] = []
        self._descriptions: list[bytes] = []
        values = self._value(list(arguments))
        parts = [_integers(len(self.storages))]
        for storage in self.storages:
            size = storage.nbytes()
            parts += [
                _integers(size),
                bytes((ctypes.c_char * size).from_address(storage.data_ptr())),
            ]
        parts += [_integers(len(self.tensors)), *self._descriptions]
        self.message = b"".join([*parts, _text(action), _text(name), _text(folder), values])

    def _value(self, value: object) -> bytes:
        match value:
            case None:
                return b"N"
            case bool():
                return b"B" + _integers(value)
            case torch.Tensor():
                return b"T" + _integers(self._tensor(value))
            case numbers.Integral():
                if not -(2**63) <= int(value) < 2**63:
                    raise OverflowError(f"{value} does not fit in C++'s int64_t")
                return b"I" + _integers(int(value))
            case numbers.Real():
                return b"F" + struct.pack("d", float(value))
            case str():
                return b"S" + _text(value)
            case torch.dtype():
                return b"D" + _dtype(value)
            case torch.device():
                return b"V" + _text(str(value))
            case list() | tuple() | range():
                return b"L" + _integers(len(value)) + b"".join(map(self._value, value))
        raise TypeError(
            f"a {type(value).__name__} cannot be passed to C++. Pass tensors, numbers, strings, "
            "dtypes or devices, or lists of those."
        )

    def _tensor(self, tensor: torch.Tensor) -> int:
        for index, known in enumerate(self.tensors):
            if known is tensor:
                return index
        dense = tensor.layout == torch.strided and not (tensor.is_quantized or tensor.is_nested)
        if not dense or tensor.device.type != "cpu":
            raise TypeError(
                "only dense CPU tensors can be passed to C++. Use .cpu() or .to_dense()."
            )
        if tensor.is_conj() or tensor.is_neg():
            tensor = tensor.resolve_conj().resolve_neg()
        grad = self._tensor(tensor.grad) if tensor.is_leaf and tensor.grad is not None else -1
        storage = tensor.untyped_storage()
        known_storages = [known._cdata for known in self.storages]
        if storage._cdata not in known_storages:
            self.storages.append(storage)
            known_storages.append(storage._cdata)
        self.tensors.append(tensor)
        self._descriptions.append(
            _integers(known_storages.index(storage._cdata))
            + _dtype(tensor.dtype)
            + _integers(int(tensor.storage_offset()), tensor.dim(), *tensor.shape)
            + _integers(tensor.dim(), *tensor.stride(), tensor.requires_grad, grad)
        )
        return len(self.tensors) - 1


class _CutOff(torch.autograd.Function):
    """Marks a result whose history stayed in C++, so that `backward` fails instead of stopping."""

    @staticmethod
    def forward(context: Any, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.detach()

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> None:
        raise RuntimeError(
            "Gradients cannot flow back into a %%cpp cell, which runs in another process. "
            "Call backward() in the C++ code."
        )


class Reply:
    def __init__(self, message: memoryview, request: Request) -> None:
        self._message, self._position, self._request = message, 0, request
        self._storages = [self._storage(index) for index in range(self._integer())]
        described = [self._tensor(index) for index in range(self._integer())]
        self._tensors = [tensor for tensor, _ in described]
        for tensor, grad in described:
            if grad >= 0 and tensor.is_leaf:
                tensor.grad = self._tensors[grad]
        self.value = self._value()

    def _take(self, count: int) -> memoryview:
        self._position += count
        return self._message[self._position - count : self._position]

    def _integer(self) -> int:
        return struct.unpack("q", self._take(8))[0]

    def _list(self) -> Iterable[int]:
        return range(self._integer())

    def _text(self) -> str:
        return bytes(self._take(self._integer())).decode(errors="replace")

    def _storage(self, index: int) -> torch.UntypedStorage:
        sent = self._request.storages
        if not self._integer():
            return sent[index]
        data = self._take(self._integer())
        storage = (
            sent[index] if index < len(sent) else torch.UntypedStorage(len(data), device="cpu")
        )
        if storage.nbytes() < len(data):
            storage.resize_(len(data))
        if data:
            ctypes.memmove(storage.data_ptr(), bytes(data), len(data))
        torch.autograd.graph.increment_version(
            [t for t in self._request.tensors if t.untyped_storage()._cdata == storage._cdata]
        )
        return storage

    def _tensor(self, index: int) -> tuple[torch.Tensor, int]:
        storage, dtype = self._storages[self._integer()], getattr(torch, self._text())
        offset = self._integer()
        sizes = tuple(self._integer() for _ in self._list())
        strides = tuple(self._integer() for _ in self._list())
        gradient, grad = self._integer(), self._integer()
        is_argument = index < len(self._request.tensors)
        if is_argument:
            tensor = self._request.tensors[index]
        else:
            tensor = torch.empty(0, dtype=dtype, device="cpu")
        layout = (tensor.untyped_storage()._cdata, tensor.storage_offset(), tensor.shape)
        if (*layout, tensor.stride()) != (storage._cdata, offset, sizes, strides):
            with torch.no_grad():
                tensor.set_(storage, offset, sizes, strides)
        if tensor.is_leaf and tensor.requires_grad != (gradient != _NO_GRADIENT):
            tensor.requires_grad_(gradient != _NO_GRADIENT)
        if gradient == _HAS_HISTORY and not is_argument:
            tensor = _CutOff.apply(tensor)
        return tensor, grad

    def _value(self) -> Any:
        match bytes(self._take(1)):
            case b"N":
                return None
            case b"B":
                return bool(self._integer())
            case b"I":
                return self._integer()
            case b"F":
                return struct.unpack("d", self._take(8))[0]
            case b"S":
                return self._text()
            case b"T":
                return self._tensors[self._integer()]
            case b"D":
                return getattr(torch, self._text())
            case b"V":
                return torch.device(self._text())
            case b"U":
                return tuple(self._value() for _ in self._list())
            case _:
                return [self._value() for _ in self._list()]
