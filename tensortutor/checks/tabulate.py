"""Building a tensor one element at a time: the slow, plain way that checks describe a result."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import torch

_ANY_DTYPE = "_tensortutor_any_dtype"


def tabulate(
    shape: Sequence[int], element: Callable[..., Any], dtype: torch.dtype | None = None
) -> torch.Tensor:
    """The tensor of this shape that holds `element(i, j, ...)` at position `[i, j, ...]`.

    Elements are numbers or 0-dim tensors. Tensors lend the result their dtype and gradients.
    """
    values = [element(*position) for position in product(*map(range, shape))]
    dtypes = {value.dtype for value in values if isinstance(value, torch.Tensor)}
    if dtypes:
        dtype = dtype or reduce(torch.promote_types, dtypes)
        flat = torch.stack([_as_tensor(value, dtype) for value in values])
    else:
        flat = torch.tensor(values, dtype=dtype)
    result = flat.reshape(tuple(shape))
    if not values and dtype is None:
        setattr(result, _ANY_DTYPE, True)
    return result


def has_any_dtype(tensor: torch.Tensor) -> bool:
    """Whether `tabulate` had no element from which to learn this tensor's dtype."""
    return hasattr(tensor, _ANY_DTYPE)


def _as_tensor(value: Any, dtype: torch.dtype) -> torch.Tensor:
    if isinstance(value, torch.Tensor) and value.dtype == dtype:
        return value
    return torch.as_tensor(value, dtype=dtype)
