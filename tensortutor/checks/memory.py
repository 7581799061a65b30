"""Whether values share memory, and whether inputs were changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from tensortutor.checks.compare import plain, tensors_in, wrong_elements


def shares_memory(result: Any, arguments: Any) -> list[bool]:
    """For each non-empty tensor or array in `result`, whether it lies in an argument's memory."""
    owned = list(_spans(arguments))
    return [
        any(start < other_end and other_start < end for other_start, other_end in owned)
        for start, end in _spans(result)
    ]


def snapshot(value: Any) -> Any:
    """A record of a value's contents, for `differs`."""
    if isinstance(value, torch.Tensor):
        return None if value.is_meta else plain(value).clone()
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, dict):
        return [(key, snapshot(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [snapshot(item) for item in value]
    return value if isinstance(value, int | str) else None


def differs(before: Any, after: Any) -> bool:
    """Whether two snapshots differ."""
    if type(before) is not type(after):
        return True
    if isinstance(before, torch.Tensor):
        if (before.shape, before.dtype) != (after.shape, after.dtype):
            return True
        return not torch.equal(before, after) and bool(wrong_elements(before, after, (0, 0)).any())
    if isinstance(before, list | tuple):
        return len(before) != len(after) or any(map(differs, before, after))
    return bool(before != after)


def _spans(value: Any) -> Iterator[tuple[int, int]]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, np.ndarray) and item.size:
            yield np.lib.array_utils.byte_bounds(item)
        for tensor in tensors_in(item):
            if tensor.numel() and tensor.layout == torch.strided:
                storage = tensor.untyped_storage()
                yield storage.data_ptr(), storage.data_ptr() + storage.nbytes()
