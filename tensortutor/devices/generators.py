"""Random numbers on the simulated card: a stream of its own, apart from the CPU's, as in CUDA."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from tensortutor.devices.placement import GPU, names_gpu
from tensortutor.devices.state import card, simulating

_REAL = torch._C.Generator
# One seed gives other numbers on a GPU than on the CPU, so no lesson may come to rely on it.
_SALT = 0x9E3779B9
_DEFAULT_SEED = 67280421310721


class GpuGenerator(_REAL):
    """What `torch.Generator(device="cuda")` returns."""

    def __new__(cls, device: Any = GPU) -> "GpuGenerator":
        return super().__new__(cls)

    def __init__(self, device: Any = GPU) -> None:
        self._device = GPU if isinstance(device, int) else torch.device(device)
        self.manual_seed(_DEFAULT_SEED)

    @property
    def device(self) -> torch.device:  # type: ignore[override]
        return self._device

    def manual_seed(self, seed: int) -> "GpuGenerator":
        super().manual_seed(seed ^ _SALT)
        return self

    def initial_seed(self) -> int:
        return super().initial_seed() ^ _SALT

    def seed(self) -> int:
        return super().seed() ^ _SALT

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._device,), self.get_state()

    def __setstate__(self, state: Any) -> None:
        self.set_state(state)


class _AnyGenerator(type(_REAL)):  # type: ignore[misc]
    def __instancecheck__(cls, value: Any) -> bool:
        return type.__instancecheck__(_REAL if cls is Generator else cls, value)


class Generator(_REAL, metaclass=_AnyGenerator):
    """Stands in for `torch.Generator`."""

    def __new__(cls, device: Any = "cpu") -> Any:
        if simulating() and names_gpu(device):
            return GpuGenerator(device)
        return _REAL(device) if cls is Generator else super().__new__(cls, device)  # type: ignore[call-arg]


default = GpuGenerator()


def check_generator(generator: Any, gpu: bool) -> None:
    if isinstance(generator, _REAL) and isinstance(generator, GpuGenerator) != gpu:
        wanted, found = ("cuda", "cpu") if gpu else ("cpu", "cuda")
        raise RuntimeError(f"Expected a '{wanted}' device type for generator but found '{found}'")


@contextmanager
def drawing_on_gpu() -> Iterator[None]:
    """Lend the card's state to the CPU's generator, since not every operator takes a generator."""
    host = torch.default_generator
    with card.lock:
        saved = host.get_state()
        host.set_state(default.get_state())
        try:
            yield
        finally:
            default.set_state(host.get_state())
            host.set_state(saved)


def _manual_seed(seed: int) -> None:
    default.manual_seed(int(seed))


def _seed() -> None:
    default.seed()


def _get_state(device: Any = "cuda") -> torch.Tensor:
    names_gpu(device)
    return default.get_state()


def _set_state(new_state: torch.Tensor, device: Any = "cuda") -> None:
    names_gpu(device)
    default.set_state(new_state)


def _set_states(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        _set_state(state, index)


#: Stand-ins for the functions of `torch.cuda.random`.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "manual_seed": _manual_seed,
    "manual_seed_all": _manual_seed,
    "seed": _seed,
    "seed_all": _seed,
    "initial_seed": default.initial_seed,
    "get_rng_state": _get_state,
    "get_rng_state_all": lambda: [_get_state()],
    "set_rng_state": _set_state,
    "set_rng_state_all": _set_states,
}
