"""Turning the two modes on and off. torch keeps modes per thread, where a card serves them all."""

import concurrent.futures.thread
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from tensortutor.devices.calls import CALLS
from tensortutor.devices.operators import OPERATORS
from tensortutor.devices.patching import Patches


class _Thread(threading.local):
    #: How many simulations this thread is inside.
    depth = 0
    #: The device that `set_default_device` had set before the first of them.
    default_device: torch.device | None = None


_thread = _Thread()


def enter() -> None:
    """Put our modes below all others, which then see every call just as it was written."""
    _thread.depth += 1
    if _thread.depth > 1:
        return
    _thread.default_device = _default_device()
    modes = _get_current_function_mode_stack()
    # torch insists that the default device's mode is the lowest.
    lowest = sum(isinstance(mode, DeviceContext) for mode in modes[:1])
    _set_function_modes([*modes[:lowest], CALLS, *modes[lowest:]])
    _set_dispatch_modes([OPERATORS, *_dispatch_modes()])


def leave() -> None:
    _thread.depth -= 1
    if _thread.depth:
        return
    _set_function_modes([mode for mode in _get_current_function_mode_stack() if mode is not CALLS])
    _set_dispatch_modes([mode for mode in _dispatch_modes() if mode is not OPERATORS])
    if _default_device() != _thread.default_device:
        torch.set_default_device(_thread.default_device)


def install(patches: Patches) -> None:
    """Take in the threads that start from now on, and the jobs of pools that already run."""
    patches.around(threading.Thread, "_bootstrap_inner", _run_inside)
    patches.around(concurrent.futures.thread._WorkItem, "run", _run_inside)


def _run_inside(original: Callable[..., Any], *args: Any) -> Any:
    enter()
    try:
        return original(*args)
    finally:
        leave()


def _default_device() -> torch.device | None:
    context = getattr(torch._GLOBAL_DEVICE_CONTEXT, "device_context", None)
    return None if context is None else context.device


def _set_function_modes(modes: list[Any]) -> None:
    for _ in range(torch._C._len_torch_function_stack()):
        torch._C._pop_torch_function_stack()
    for mode in modes:
        torch._C._push_on_torch_function_stack(mode)


def _dispatch_modes() -> list[Any]:
    """torch's own tracing modes have fixed slots outside the stack."""
    return [mode for mode in _get_current_dispatch_mode_stack() if not hasattr(mode, "_mode_key")]


def _set_dispatch_modes(modes: list[Any]) -> None:
    for _ in _dispatch_modes():
        torch._C._pop_torch_dispatch_stack(None)
    for mode in modes:
        torch._C._push_on_torch_dispatch_stack(mode)
