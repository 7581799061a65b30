"""The small changes to one torch call that undo a common mistake."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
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


_REDUCTIONS = set(
    "sum mean prod std var amax amin max min argmax argmin any all logsumexp median".split()
)
# Where `dim` stands among the positional arguments.
_DIM_POSITION = {
    **dict.fromkeys(_REDUCTIONS, 1),
    **dict.fromkeys("cat concat stack unbind squeeze unsqueeze unflatten flip".split(), 1),
    **dict.fromkeys("cumsum cumprod softmax log_softmax sort argsort size".split(), 1),
    **dict.fromkeys("gather scatter scatter_ scatter_add scatter_add_ index_add_".split(), 1),
    **dict.fromkeys("index_select select narrow unfold count_nonzero".split(), 1),
    **dict.fromkeys("split chunk tensor_split topk roll repeat_interleave norm".split(), 2),
}
_COUNTING = set("arange linspace logspace randint eye tril triu narrow topk unfold".split())
_PRODUCTS = {"matmul", "mm", "bmm", "mv"}
_ELEMENTWISE = {"add", "sub", "mul", "div", "truediv", "eq", "ne", "lt", "le", "gt", "ge"}
_NEIGHBOURS = [
    ("cat", "stack", "`cat` lengthens a dimension that exists; `stack` makes a new one."),
    ("sum", "mean", "`sum` adds up; `mean` also divides by the count."),
    ("max", "min", "one finds the largest, the other the smallest."),
    ("amax", "amin", "one finds the largest, the other the smallest."),
    ("argmax", "argmin", "one finds the largest, the other the smallest."),
    ("amax", "argmax", "one gives the largest value, the other its position."),
    ("any", "all", "`any` asks for one True; `all` for nothing but True."),
    ("split", "tensor_split", "`split` takes lengths; `tensor_split` a count or cut positions."),
    ("chunk", "tensor_split", "`chunk` may give fewer pieces than asked; `tensor_split` never."),
    ("chunk", "split", "`chunk` takes the number of pieces; `split` takes their length."),
    ("tril", "triu", "`tril` keeps the lower triangle, `triu` the upper."),
    ("rand", "randn", "`rand` is uniform between 0 and 1; `randn` is normal around 0."),
    ("zeros", "ones", "check the value to start from."),
    ("softmax", "log_softmax", "one gives probabilities, the other their logarithms."),
    ("scatter", "scatter_add", "`scatter` overwrites; `scatter_add` adds up repeats."),
]
_OTHER_BOUNDARY = {"lt": torch.le, "le": torch.lt, "gt": torch.ge, "ge": torch.gt}
_OPPOSITE = {"lt": torch.gt, "le": torch.ge, "gt": torch.lt, "ge": torch.le}


def _products(call: Call) -> Iterator[Repair]:
    if call.joins_two_tensors and call.name == "mul":
        text = "`*` multiplies element by element. The matrix product is `@`."
        yield Repair("star-for-matmul", text, lambda c: c.args[0] @ c.args[1])
    if call.joins_two_tensors and call.name in _PRODUCTS:
        text = "`@` sums over a dimension. The product element by element is `*`."
        yield Repair("matmul-for-star", text, lambda c: c.args[0] * c.args[1])
        for place, side in enumerate(("left", "right")):
            text = f"the {side} operand has its last two dimensions the wrong way round."
            yield Repair("transposed", text, _editing(place, lambda x: x.mT))


def _gradients(call: Call) -> Iterator[Repair]:
    if call.name == "backward":
        text = "`backward` adds to whatever `.grad` already holds. Clear it first."
        yield Repair("gradient-accumulated", text, _backward_afresh)
    cuts = call.name in ("detach", "item", "data", "tensor") and call.args
    if cuts and getattr(call.args[0], "requires_grad", False):
        text = f"`{call.name}` gives the value without its history, so no gradient flows past it."
        yield Repair("gradient-cut", text, lambda c: c.args[0])


def _keepdim(call: Call) -> Iterator[Repair]:
    if call.name in _REDUCTIONS or call.name in ("norm", "linalg_vector_norm"):
        if call.kwargs.get("keepdim") or call.kwargs.get("keepdims"):
            text = f"`{call.name}` keeps a dimension of size 1 that should go."
            yield Repair("extra-dimension", text, _editing("keepdim", lambda _: False))
        else:
            text = (
                f"`{call.name}` drops the dimension that it reduces, so the rest no longer lines "
                "up. `keepdim=True` leaves it there with size 1."
            )
            yield Repair("missing-dimension", text, _editing("keepdim", lambda _: True))


def _dimension(call: Call) -> Iterator[Repair]:
    for key in _dimension_keys(call):
        given = call.get(key)
        if given is None and call.name == "squeeze":
            cause, text = "missing-dimension", "`squeeze()` drops every size-1 dimension. Name one."
        elif given is None:
            cause, text = "wrong-dimension", f"`{call.name}` needs to be told its `{key}`."
        else:
            cause, text = (
                "wrong-dimension",
                f"`{call.name}` is given the wrong dimension ({given}).",
            )
        dims: Iterable[int] = range(-call.rank - 1, call.rank + 1)
        if call.name == "squeeze":  # any other dimension would only switch the call off
            shape = call.args[0].shape if call.args else ()
            dims = [dim for dim in range(-len(shape), len(shape)) if shape[dim] == 1]
        for dim in dims:
            value = [dim] if isinstance(given, list | tuple) else dim
            yield Repair(cause, text, _editing(key, partial(_constant, value)))
        for count in range(2, min(call.rank, 4)) if call.name in _REDUCTIONS else ():
            for several in combinations(range(call.rank), count):
                yield Repair(cause, text, _editing(key, partial(_constant, several)))


def _conventions(call: Call) -> Iterator[Repair]:
    if call.name in ("var", "std"):
        text = f"`{call.name}` divides by `n - correction`, and `correction` is 1 unless you say."
        yield Repair("wrong-scale", text, _editing("correction", lambda given: int(given == 0)))
    if call.name == "pad" and len(call.args) > 1 and len(call.args[1]) == 4:
        text = "`pad` starts from the last dimension: left, right, top, bottom."
        yield Repair("wrong-dimension", text, _editing(1, lambda pad: (*pad[2:], *pad[:2])))


def _needless(call: Call) -> Iterator[Repair]:
    if call.name == "neg":
        yield Repair("wrong-sign", "the minus sign should not be there.", lambda c: c.args[0])
    if call.name == "softmax":
        text = "`softmax` should not be there. What follows needs the raw scores."
        yield Repair("wrong-operation", text, lambda c: c.args[0])


def _index_dimension(call: Call) -> Iterator[Repair]:
    if call.name in ("getitem", "setitem"):
        text = "the index lands on the wrong dimension. Indices are matched from the left."
        for skipped in (slice(None), ...):
            yield Repair("wrong-dimension", text, _editing(1, partial(_behind, skipped)))
        first = next(iter(_parts(call.args[1])), None)
        if first is ... or (isinstance(first, slice) and first == slice(None)):
            yield Repair("wrong-dimension", text, _editing(1, lambda index: _parts(index)[1:]))
        parts = _parts(call.args[1])
        if len(parts) == 2 and all(map(torch.is_tensor, parts)):
            text = "the two indices are in the wrong order. The first one picks along dimension 0."
            yield Repair("wrong-dimension", text, _editing(1, lambda index: index[::-1]))
        if any(map(_stops_at_zero, parts)):
            text = "a slice stops at 0, so it is empty. `-0` is 0, and does not count from the end."
            yield Repair("wrong-boundary", text, _editing(1, _open_ended))


def _broadcast(call: Call) -> Iterator[Repair]:
    if call.name in _ELEMENTWISE and call.joins_two_tensors:
        left, right = (list(tensor.shape) for tensor in call.args)
        text = (
            f"shapes {left} and {right} meet here. Broadcasting lines them up from the right, "
            "which pairs the wrong dimensions."
        )
        for place in (0, 1):
            for method, dim in (("unsqueeze", -1), ("squeeze", -1), ("unsqueeze", 1)):
                edit = operator.methodcaller(method, dim)
                yield Repair("accidental-broadcast", text, _editing(place, edit))
            yield Repair("accidental-broadcast", text, _editing(place, lambda x: x[:, None, None]))
    if call.name in ("where", "masked_fill", "masked_fill_") and len(call.args) == 3:
        text = "the mask lines up with the wrong dimensions. Broadcasting starts from the right."
        for index in (np.s_[..., None], np.s_[:, None], np.s_[:, None, None]):
            edit_mask = _editing(int(call.name != "where"), operator.itemgetter(index))
            yield Repair("accidental-broadcast", text, edit_mask)


def _operation(call: Call) -> Iterator[Repair]:
    if call.args and hasattr(torch.Tensor, call.name + "_") and torch.is_tensor(call.args[0]):
        text = f"`{call.name}` returns a new tensor, which is thrown away. `{call.name}_` writes."
        yield Repair("write-lost", text, partial(_run_as, getattr(torch.Tensor, call.name + "_")))
    for first, second, difference in _NEIGHBOURS:
        if call.name in (first, second):
            other = getattr(torch, second if call.name == first else first)
            text = f"this mixes up `{first}` and `{second}`: {difference}"
            yield Repair("wrong-operation", text, partial(_run_as, other))
    if call.kwargs.get("reduction") in ("sum", "mean"):
        text = "`reduction` is wrong: `sum` adds up; `mean` also divides by the count."
        swap = {"sum": "mean", "mean": "sum"}.get
        yield Repair("wrong-operation", text, _editing("reduction", swap))
    if call.name in ("and", "or"):
        other = operator.or_ if call.name == "and" else operator.and_
        text = "`&` needs both sides to be True; `|` needs one."
        yield Repair("wrong-operation", text, partial(_run_as, other))
    if call.name in ("div", "floordiv"):
        other = operator.floordiv if call.name == "div" else operator.truediv
        text = "`/` keeps the fraction and gives floats; `//` rounds down."
        yield Repair("wrong-operation", text, partial(_run_as, other))
    if call.name in _OTHER_BOUNDARY:
        text = "this comparison gives the wrong verdict when its two sides are equal."
        yield Repair("wrong-boundary", text, partial(_run_as, _OTHER_BOUNDARY[call.name]))
        text = "this comparison points the wrong way."
        yield Repair("inverted-mask", text, partial(_run_as, _OPPOSITE[call.name]))


def _order(call: Call) -> Iterator[Repair]:
    if call.name in _PRODUCTS | {"sub", "div", "outer"} and len(call.args) == 2:
        text = "the two operands are in the wrong order."
        yield Repair("swapped-arguments", text, lambda c: c.function(*c.args[::-1]))
    if call.name in ("cat", "stack") and call.args:
        text = "the pieces are in the wrong order."
        yield Repair("swapped-arguments", text, _editing(0, lambda pieces: pieces[::-1]))


def _masks(call: Call) -> Iterator[Repair]:
    for place, value in enumerate(call.args):
        if torch.is_tensor(value) and value.dtype == torch.bool:
            text = "the mask is True where it should be False."
            yield Repair("inverted-mask", text, _editing(place, torch.logical_not))


def _counts(call: Call) -> Iterator[Repair]:
    if call.name in ("getitem", "setitem"):
        for place, part in enumerate(_parts(call.args[1])):
            fields = ("start", "stop") if isinstance(part, slice) else ("",) * (type(part) is int)
            text = (
                "a slice starts or stops one position away. It includes its start, not its stop."
                if isinstance(part, slice)
                else "an index is one position away. The first is 0 and the last is -1."
            )
            for field in fields:
                for step in (1, -1):
                    yield Repair(
                        "off-by-one", text, _editing(1, partial(_shift, place, field, step))
                    )
    elif call.name in _COUNTING:
        keys: list[int | str] = [*range(len(call.args)), *call.kwargs]
        if call.name in ("tril", "triu") and len(keys) == 1:
            keys = ["diagonal"]
        for key in keys:
            is_count = key == "diagonal" or type(call.get(key)) is int
            if is_count and key not in _dimension_keys(call):
                text = f"a number given to `{call.name}` is 1 away from the right one."
                for step in (1, -1):
                    yield Repair("off-by-one", text, _editing(key, partial(_add, step)))


def _reshape(call: Call) -> Iterator[Repair]:
    if call.name in ("view", "reshape"):
        text = f"`{call.name}` keeps the elements in their order. A `transpose` must move them."
        for dims in combinations(range(min(call.rank, 5)), 2):
            moved = _editing(0, partial(_transposed, dims))
            yield Repair("reshaped-not-permuted", text, moved)
        for dim in range(4):
            yield Repair("reshaped-not-permuted", text, partial(_regroup_then_swap, dim))


# Tried in this order, so the more telling name wins when two changes would both do.
REPAIRS = [
    _products,
    _gradients,
    _keepdim,
    _dimension,
    _conventions,
    _index_dimension,
    _broadcast,
    _needless,
    _operation,
    _order,
    _masks,
    _counts,
    _reshape,
]


def _dimension_keys(call: Call) -> list[int | str]:
    for keyword in ("dim", "dims", "axis", "dimension", "start_dim"):
        if keyword in call.kwargs:
            return [keyword]
    if call.name in ("transpose", "flatten"):
        return [*range(1, len(call.args))] or ["start_dim"]
    position = _DIM_POSITION.get(call.name)
    if position is None:
        return []
    if position >= len(call.args):
        return ["dim"]
    return [] if torch.is_tensor(call.args[position]) else [position]


def _editing(key: int | str, edit: Callable[[Any], Any]) -> Callable[[Call], Any]:
    return lambda call: call.with_argument(key, edit(call.get(key))).run()


def _constant(value: Any, given: Any) -> Any:
    return value


def _transposed(dims: tuple[int, int], x: torch.Tensor) -> torch.Tensor:
    return x.transpose(*dims).contiguous()


def _regroup_then_swap(dim: int, call: Call) -> torch.Tensor:
    swapped = call.run().transpose(dim, dim + 1).shape
    return _transposed((dim, dim + 1), call.args[0].reshape(swapped))


def _add(step: int, given: int | None) -> int:
    return (given or 0) + step


def _run_as(function: Callable[..., Any], call: Call) -> Any:
    return replace(call, function=function).run()


def _parts(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def _stops_at_zero(part: Any) -> bool:
    return isinstance(part, slice) and type(part.stop) is int and part.stop == 0


def _open_ended(index: Any) -> tuple[Any, ...]:
    return tuple(slice(p.start, None, p.step) if _stops_at_zero(p) else p for p in _parts(index))


def _behind(skipped: Any, index: Any) -> tuple[Any, ...]:
    return (skipped, *_parts(index))


def _shift(place: int, field: str, step: int, index: Any) -> tuple[Any, ...]:
    parts = list(_parts(index))
    part = parts[place]
    if field == "start":
        parts[place] = slice(_add(step, part.start), part.stop, part.step)
    elif field == "stop":
        parts[place] = slice(part.start, _add(step, part.stop) or None, part.step)
    elif (part < 0) == (part + step < 0):  # 0 and -1 are opposite ends, not neighbours
        parts[place] = part + step
    return tuple(parts)


def _backward_afresh(call: Call) -> Any:
    nodes, seen = [call.args[0].grad_fn], set()
    while nodes:
        node = nodes.pop()
        if node is not None and node not in seen:
            seen.add(node)
            nodes.extend(following for following, _ in node.next_functions)
            if hasattr(node, "variable"):
                node.variable.grad = None
    return call.run()
