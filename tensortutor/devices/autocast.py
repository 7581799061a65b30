"""`torch.autocast("cuda")`, by the lists in the `autocast_mode.h` that torch ships.

torch's own kernels cast only real CUDA tensors. Ours stand at the same height in the dispatcher,
under the autocast key of a device that nobody simulates, so they too see inside composite calls.
The key is on only while autocast for "cuda" is on in a simulation.
"""

import re
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._ops import OpOverload
from torch.utils._pytree import tree_map_only

from tensortutor.cpp.toolchain import find_libtorch
from tensortutor.devices.patching import Patches
from tensortutor.devices.placement import on_gpu, tensors_in
from tensortutor.devices.state import simulating

Function = Callable[..., Any]

_KEY = DispatchKey.AutocastIPU  # type: ignore[attr-defined]


class _Thread(threading.local):
    def __init__(self) -> None:
        #: The low-precision copy of each weight, kept until the outermost block ends.
        self.casts: dict[int, tuple[torch.Tensor, torch.Tensor]] = {}


_thread = _Thread()


def install(patches: Patches) -> None:
    patches.around(torch, "set_autocast_enabled", _set_enabled)
    patches.around(torch, "clear_autocast_cache", _clear_cache)
    patches.callback(_switch, False)
    patches.callback(_thread.casts.clear)


def _set_enabled(original: Function, *args: Any) -> None:
    original(*args)
    _switch(torch.is_autocast_enabled("cuda"))


def _clear_cache(original: Function) -> None:
    original()
    _thread.casts.clear()


def _switch(on: bool) -> None:
    if on:
        _register_kernels()
    torch._C._dispatch_tls_set_dispatch_key_included(_KEY, on)
    torch._C._dispatch_tls_set_dispatch_key_excluded(_KEY, not on)


def _eligible(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and tensor.dtype != torch.float64 and on_gpu(tensor)


def _cast(dtype: torch.dtype, tensor: torch.Tensor) -> torch.Tensor:
    if not _eligible(tensor) or tensor.dtype == dtype:
        return tensor
    weight = tensor.dtype == torch.float32 and tensor.requires_grad and tensor.is_leaf
    caching = torch.is_autocast_cache_enabled() and not torch.is_inference_mode_enabled()
    if not (weight and caching) or tensor._is_view():
        return tensor.to(dtype)
    if id(tensor) not in _thread.casts:
        with torch.enable_grad():
            _thread.casts[id(tensor)] = tensor, tensor.to(dtype)
    return _thread.casts[id(tensor)][1]


def _run_in(dtype: torch.dtype, operator: OpOverload, args: Any, kwargs: Any) -> Any:
    args, kwargs = tree_map_only(torch.Tensor, partial(_cast, dtype), (args, kwargs))
    return operator(*args, **kwargs)


def _lower(operator: OpOverload, args: Any, kwargs: Any) -> Any:
    return _run_in(torch.get_autocast_dtype("cuda"), operator, args, kwargs)


def _widest(operator: OpOverload, args: Any, kwargs: Any) -> Any:
    wide = any(_eligible(tensor) and tensor.dtype == torch.float32 for tensor in tensors_in(args))
    return (
        _run_in(torch.float32, operator, args, kwargs) if wide else _lower(operator, args, kwargs)
    )


def _float32_unless_told(operator: OpOverload, args: Any, kwargs: Any) -> Any:
    names = [argument.name for argument in operator._schema.arguments]
    told = (dict(zip(names, args, strict=False)) | kwargs).get("dtype")
    if told is None and _eligible(args[0]):
        args, kwargs = args[: names.index("dtype")], kwargs | {"dtype": torch.float32}
    return operator(*args, **kwargs)


def _banned(operator: OpOverload, args: Any, kwargs: Any) -> Any:
    raise RuntimeError(
        "torch.nn.functional.binary_cross_entropy and torch.nn.BCELoss are unsafe to autocast.\n"
        "Give the raw scores to binary_cross_entropy_with_logits or torch.nn.BCEWithLogitsLoss."
    )


def _kernel(policy: Function, operator: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    with torch._C._ExcludeDispatchKeyGuard(DispatchKeySet(_KEY)):
        if simulating() and any(map(on_gpu, tensors_in(args))):
            return policy(operator, args, kwargs)
        return operator(*args, **kwargs)


def _policies() -> dict[tuple[str, str], Function]:
    """By an operator's name and overload."""
    header = (find_libtorch().headers / "ATen" / "autocast_mode.h").read_text(encoding="utf-8")
    float32 = partial(_run_in, torch.float32)
    policies: dict[tuple[str, str], Function] = {
        ("binary_cross_entropy", ""): _banned,
        ("norm", "Scalar"): float32,
        ("norm", "ScalarOpt_dim"): float32,
    }
    lists: dict[str, Function] = {
        "LOWER_PRECISION_FP": _lower,
        "FP32": float32,
        "FP32_SET_OPT_DTYPE": _float32_unless_told,
        "PROMOTE": _widest,
    }
    for name, policy in lists.items():
        macro = header.partition(f"#define AT_FORALL_{name}(_)")[2].partition("\n\n")[0]
        policies |= dict.fromkeys(re.findall(r"_\((\w+)(?:, (\w+))?\)", macro), policy)
    return policies


@cache
def _register_kernels() -> list[torch.library.Library]:
    """The kernels last as long as these libraries do, which the cache keeps."""
    others, listed = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
    others.fallback(torch.library.fallthrough_kernel, _KEY.name)
    for (name, overload), policy in _policies().items():
        operator = getattr(getattr(torch.ops.aten, name), overload or "default")
        listed.impl(operator, partial(_kernel, policy, operator), _KEY.name)
    return [others, listed]
