"""The calls that carry a tensor from one device to the other, and its gradient back."""

from collections.abc import Callable
from typing import Any

import torch
from torch._C import DisableTorchFunction

from tensortutor.devices.placement import (
    CPU,
    bytes_in,
    device_of,
    is_pinned,
    names_gpu,
    on_gpu,
    pin,
    place,
    tensors_in,
    type_name,
)
from tensortutor.devices.state import Call, during, record, thread

Function = Callable[..., Any]


def move(tensor: torch.Tensor, gpu: bool, *args: Any, **kwargs: Any) -> torch.Tensor:
    """`tensor.to(*args, **kwargs)`, landing on the card if `gpu` and on the host if not.

    The upper mode must be off, as it is inside its own handlers.
    """
    source = on_gpu(tensor)
    with during(ambient=gpu, explicit=True):
        result = tensor.to(*args, **kwargs) if args or kwargs else tensor
        if source == gpu:
            return result
        if result is tensor:
            waits = not kwargs.get("non_blocking") and not any(arg is True for arg in args)
            result = tensor.to(copy=True, non_blocking=not waits)
        if result.grad_fn is not None and tensor.requires_grad:
            result.grad_fn.register_hook(lambda gradients, _: _send_back(gradients, source))
    return result


def _send_back(gradients: tuple[Any, ...], gpu: bool) -> tuple[Any, ...]:
    with DisableTorchFunction(), during(Call("backward")):
        return tuple(None if gradient is None else move(gradient, gpu) for gradient in gradients)


def returning_gradient(tensor: torch.Tensor) -> torch.Tensor:
    """An alias through which gradients come back to the tensor's own device."""
    source = on_gpu(tensor)
    with DisableTorchFunction():
        if not (tensor.requires_grad and torch.is_grad_enabled()):
            return tensor
        alias = tensor.view_as(tensor)
        if alias.grad_fn is not None:
            alias.grad_fn.register_hook(lambda gradients, _: _send_back(gradients, source))
    return alias


def _host_device(device: Any) -> tuple[bool, Any]:
    """Whether `device` is the card, and what torch is told in its place."""
    return (True, CPU) if names_gpu(device) else (False, device)


def to(func: Function, tensor: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
    gpu = on_gpu(tensor)
    first = args[0] if args else kwargs.get("tensor", kwargs.get("other"))
    if isinstance(first, torch.Tensor):
        gpu = on_gpu(first)
    elif isinstance(first, int | str | torch.device):
        gpu, device = _host_device(first)
        args = (device, *args[1:])
    elif kwargs.get("device") is not None:
        gpu, kwargs["device"] = _host_device(kwargs["device"])
    return move(tensor, gpu, *args, **kwargs)


def cuda(
    func: Function,
    tensor: torch.Tensor,
    device: Any = None,
    non_blocking: bool = False,
    **kwargs: Any,
) -> torch.Tensor:
    if not names_gpu("cuda" if device is None else device):
        raise RuntimeError("Invalid device, must be cuda device")
    return move(tensor, True, CPU, non_blocking=non_blocking, **kwargs)


def cpu(func: Function, tensor: torch.Tensor, **kwargs: Any) -> torch.Tensor:
    return move(tensor, False, CPU, **kwargs)


def type_as(func: Function, tensor: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    return move(tensor, on_gpu(other), other)


def type_(
    func: Function, tensor: torch.Tensor, dtype: Any = None, non_blocking: bool = False
) -> Any:
    if dtype is None:
        return type_name(tensor)
    if isinstance(dtype, torch.dtype):
        return move(tensor, on_gpu(tensor), dtype, non_blocking)
    name = dtype
    if isinstance(dtype, type):
        name = f"{dtype.__module__}.{dtype.__name__}"
    gpu = isinstance(name, str) and name.startswith("torch.cuda.")
    with DisableTorchFunction(), during(Call()):
        example = torch.empty(0, device=CPU).type(name.replace("cuda.", "") if gpu else dtype)
    return move(tensor, gpu, example, non_blocking)


def from_data(func: Function, *args: Any, **kwargs: Any) -> torch.Tensor:
    """`torch.tensor` and its kin read their data on the host, and then copy it over."""
    method = func.__name__ == "new_tensor"
    data = args[method] if len(args) > method else kwargs.get("data", kwargs.get("obj"))
    if func is torch.as_tensor:
        args, kwargs = args[:1], dict(zip(("dtype", "device"), args[1:], strict=False)) | kwargs
    like = args[0] if method else data
    gpu = isinstance(like, torch.Tensor) and on_gpu(like)
    if kwargs.get("device") is not None:
        gpu, kwargs["device"] = _host_device(kwargs["device"])
    pinned = wants_pinning(kwargs, gpu)
    if isinstance(data, torch.Tensor) and on_gpu(data) != gpu and func.__name__ != "asarray":
        if func is torch.as_tensor:
            return move(data, gpu, kwargs["device"], kwargs.get("dtype"))
        with during(ambient=gpu, explicit=True):
            return func(*args, **kwargs)
    if isinstance(data, list | tuple):
        for element in filter(on_gpu, tensors_in(data)):
            record("to_host", bytes_in(element))
    tracked = gpu and kwargs.pop("requires_grad", False)
    with during(ambient=False, unchecked=True):
        result = func(*args, **kwargs)
    if pinned:
        pin(result)
    result = move(result, gpu)
    with DisableTorchFunction():
        return result.requires_grad_() if tracked else result


def wants_pinning(kwargs: dict[str, Any], gpu: bool) -> bool:
    """Take `pin_memory` out of a factory's arguments: only a real driver can honour it."""
    pinned = bool(kwargs.pop("pin_memory", False))
    if pinned and gpu:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    return pinned


def legacy_new(func: Function, tensor: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
    gpu = on_gpu(tensor)
    if gpu and names_gpu(kwargs.get("device")):
        del kwargs["device"]
    with during(ambient=gpu):
        return move(func(tensor, *args, **kwargs), gpu)


def pin_memory(func: Function, tensor: torch.Tensor, device: Any = None) -> torch.Tensor:
    with DisableTorchFunction():
        if device_of(tensor) != CPU:
            raise RuntimeError(
                f"cannot pin '{type_name(tensor)}' only dense CPU tensors can be pinned"
            )
        if is_pinned(tensor):
            return tensor
        result = tensor.clone()
    pin(result)
    return result


def to_numpy(func: Function, tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
    if on_gpu(tensor):
        if not kwargs.get("force"):
            raise TypeError(
                "can't convert cuda:0 device type tensor to numpy. "
                "Use Tensor.cpu() to copy the tensor to host memory first."
            )
        tensor = move(tensor, False)
    return func(tensor, *args, **kwargs)


def to_list(func: Function, tensor: torch.Tensor) -> Any:
    if on_gpu(tensor):
        record("to_host", bytes_in(tensor))
    return func(tensor)


def copy_storage(storage: Any, gpu: bool) -> torch.UntypedStorage:
    with DisableTorchFunction(), during(Call(unchecked=True)):
        result = torch.UntypedStorage(storage.nbytes()).copy_(storage)
    place(result, gpu)
    if on_gpu(storage) != gpu:
        cause = thread.call.name or ("load" if gpu else "save")
        record("to_device" if gpu else "to_host", storage.nbytes(), cause=cause)
    return result
