"""The process group that `torch.distributed` talks to when the ranks are threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NoReturn

import torch
import torch.distributed as dist
from torch import Tensor

Tensors = list[Tensor]
# Its stubs describe the overloads for callers, and not what a subclass is called with.
_C10D: Any = torch._C._distributed_c10d

_REDUCTIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "SUM": torch.add,
    "AVG": torch.add,
    "PRODUCT": torch.mul,
    "MIN": torch.minimum,
    "MAX": torch.maximum,
}


class Group(_C10D.ProcessGroup):
    """One object serves all ranks. torch calls these methods by their names."""

    def __init__(
        self, size: int, rank: Callable[[], int], meet: Callable[[str, Any], list[Any]]
    ) -> None:
        super().__init__(0, size)
        self._rank, self._meet = rank, meet

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """Unlike `init_process_group`, this leaves no trace, and may stand in for another group."""
        world = dist.distributed_c10d._world
        outer, world.default_pg = world.default_pg, self
        world.pg_map[self] = (self.getBackendName(), dist.Store())  # Windows lacks HashStore
        try:
            yield
        finally:
            world.default_pg = outer
            del world.pg_map[self]

    def rank(self) -> int:
        return self._rank()

    def getBackendName(self) -> str:
        return "threads"

    def broadcast(self, tensors: Tensors, options: Any) -> Any:
        offers = self._exchange(f"broadcast from rank {options.rootRank}", tensors[0])
        return _written(tensors, [offers[options.rootRank]])

    def allreduce(self, tensors: Tensors, options: Any) -> Any:
        return _written(tensors, [self._reduced("all_reduce", tensors[0], options)])

    def reduce(self, tensors: Tensors, options: Any) -> Any:
        total = self._reduced(f"reduce to rank {options.rootRank}", tensors[0], options)
        return _written(tensors, [total] if self.rank() == options.rootRank else tensors)

    def allgather(self, outputs: list[Tensors], inputs: Tensors, options: Any = None) -> Any:
        return _written(outputs[0], self._exchange("all_gather", inputs[0]))

    def reduce_scatter(self, outputs: Tensors, inputs: list[Tensors], options: Any) -> Any:
        total = self._reduced("reduce_scatter", torch.stack(inputs[0]), options)
        return _written(outputs, [total[self.rank()]])

    def barrier(self, opts: Any = None) -> Any:
        self._meet("barrier", None)
        return _written([], [])

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise RuntimeError(
            "Ranks that are threads, as in a check, have only these collectives: broadcast, "
            "all_reduce, reduce, all_gather, reduce_scatter and barrier."
        )

    send = recv = recv_anysource = gather = scatter = alltoall = alltoall_base = _refuse
    all_to_all_single = all_gather_single = reduce_scatter_single = _refuse
    _allgather_base = _reduce_scatter_base = _refuse

    def _exchange(self, collective: str, tensor: Tensor) -> Tensors:
        kind = f"{str(tensor.dtype).removeprefix('torch.')} {list(tensor.shape)}"
        return self._meet(f"{collective} with {kind}", tensor.detach().clone())

    def _reduced(self, collective: str, tensor: Tensor, options: Any) -> Tensor:
        name = options.reduceOp.op.name
        if name not in _REDUCTIONS:
            raise RuntimeError(f"Ranks that are threads reduce only by {', '.join(_REDUCTIONS)}.")
        label = collective if name == "SUM" else f"{collective} ({name})"
        total = reduce(_REDUCTIONS[name], self._exchange(label, tensor))
        return total / self.size() if name == "AVG" else total


def _written(targets: Tensors, values: Tensors) -> Any:
    """As in gloo, autograd does not see the write."""
    if [target.shape for target in targets] != [value.shape for value in values]:
        raise RuntimeError(
            f"The collective needs room for the shapes {[list(value.shape) for value in values]}, "
            f"but was given {[list(target.shape) for target in targets]}."
        )
    for target, value in zip(targets, values, strict=True):
        target.data.copy_(value.data)
    future: Any = torch.futures.Future()
    future.set_result(targets)
    return _C10D._create_work_from_future(future)
