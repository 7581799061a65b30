"""`simulate()`: starting and ending a simulation, and the counts that it keeps."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ContextDecorator, ExitStack, contextmanager
from typing import Any, Self

import torch

from tensortutor.devices import autocast, internals, memory, runtime, threads
from tensortutor.devices.events import Event, size_text
from tensortutor.devices.machine import MOST_CARDS, Machine, machine
from tensortutor.devices.patching import Patches
from tensortutor.devices.real_cards import try_gpus
from tensortutor.devices.state import driver, simulating
from tensortutor.words import large_count

NOTICE = '"cuda" is simulated here: real values and CUDA\'s rules, computed on the CPU. No timings.'

_patches = Patches()


class Simulation(ContextDecorator):
    """A stretch of code in which `"cuda"` works without a GPU, and the record of what it did.

    Simulations nest. Each counts what happens while it runs. They share one machine, unless the
    inner one has `cards` of its own.
    """

    def __init__(
        self, announce: bool = True, capacity: int | None = None, cards: int | None = None
    ) -> None:
        if cards is not None and (type(cards) is not int or not 1 <= cards <= MOST_CARDS):
            raise ValueError(f"`cards` is a whole number from 1 to {MOST_CARDS}, not {cards!r}.")
        if capacity is not None and (type(capacity) is not int or capacity < 0):
            raise ValueError(f"`capacity` is a whole number of bytes, not {capacity!r}.")
        self._memory_count = memory.MemoryCount(capacity)
        self.events: list[Event] = []
        self._announce, self._cards = announce, cards
        self._own_machine = ExitStack()
        self._thread: int | None = None

    def start(self) -> Self:
        """Begin, for code that cannot use `with`, such as the cells of a notebook."""
        if self._thread is not None:
            raise RuntimeError("This simulation is already running. Call `simulate()` for another.")
        with driver.lock:
            if not simulating():
                if self._announce:
                    print(NOTICE)
                _install()
                machine().memory.reset_peak()
            if self._cards:
                Machine(self._cards).use(self._own_machine)
            memory.open_counts.append(self._memory_count)
            driver.logs.append(self.events)
        self._thread = threading.get_ident()
        threads.enter()
        return self

    def stop(self) -> None:
        """End this simulation. When the last one ends, torch is as it was."""
        if self._thread is None:
            return
        if self._thread != threading.get_ident():
            raise RuntimeError("Stop a simulation in the thread that started it.")
        self._thread = None
        try:
            threads.leave()
        finally:
            with driver.lock:
                driver.logs[:] = [events for events in driver.logs if events is not self.events]
                memory.open_counts.remove(self._memory_count)
                self._own_machine.close()
                if not simulating():
                    _patches.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _recreate_cm(self) -> "Simulation":
        return Simulation(self._announce, self._memory_count.capacity, self._cards)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Act as a machine with no GPU, as an empty `CUDA_VISIBLE_DEVICES` would."""
        before, driver.hidden = driver.hidden, True
        try:
            yield
        finally:
            driver.hidden = before

    def reset(self) -> None:
        """Forget what has been counted so far."""
        self.events.clear()
        self._memory_count.reset_peak()

    @property
    def held_bytes(self) -> int:
        """The bytes, on all cards, of the living tensors that were made in this simulation."""
        return self._memory_count.held[memory.TOTAL]

    @property
    def peak_bytes(self) -> int:
        """The most that `held_bytes` has been."""
        return self._memory_count.peak[memory.TOTAL]

    @property
    def to_device(self) -> int:
        """The number of copies from the CPU to the GPU."""
        return sum(event.kind == "to_device" for event in self.events)

    @property
    def to_host(self) -> int:
        """The number of copies from the GPU to the CPU. Each `.item()` is one."""
        return sum(event.kind == "to_host" for event in self.events)

    @property
    def transfers(self) -> int:
        return self.to_device + self.to_host

    @property
    def bytes_to_device(self) -> int:
        return sum(event.nbytes for event in self.events if event.kind == "to_device")

    @property
    def bytes_to_host(self) -> int:
        return sum(event.nbytes for event in self.events if event.kind == "to_host")

    @property
    def between_cards(self) -> int:
        """The number of copies from one card to another. The CPU does not wait for them."""
        return sum(event.kind == "between_cards" for event in self.events)

    @property
    def bytes_between_cards(self) -> int:
        return sum(event.nbytes for event in self.events if event.kind == "between_cards")

    @property
    def syncs(self) -> int:
        """How often the CPU waited for the GPU. Every blocking copy is such a wait."""
        return sum(event.waits for event in self.events)

    def causes(self, kind: str = "") -> str:
        """What caused the events of one kind, or else the waits, as in "item × 5, cpu × 1"."""
        chosen = [e for e in self.events if (e.kind == kind if kind else e.waits)]
        counts = Counter(event.cause for event in chosen)
        return ", ".join(f"{cause} × {count}" for cause, count in counts.most_common())

    def __repr__(self) -> str:
        between = f"{self.between_cards:,} between cards ({size_text(self.bytes_between_cards)}), "
        return (
            f"Simulated GPU: {large_count(self.to_device, 'transfer')} to the device "
            f"({size_text(self.bytes_to_device)}), {self.to_host:,} to the host "
            f"({size_text(self.bytes_to_host)}), {between if self.between_cards else ''}"
            f"{large_count(self.syncs, 'synchronisation')}."
        )

    def timeline(self) -> Any:
        """A picture of the events in their order. A notebook draws it, and `print` gives text."""
        from tensortutor.devices.timeline import draw

        return draw(self.events, repr(self))


def simulate(
    *, announce: bool = True, capacity: int | None = None, cards: int | None = None
) -> Simulation:
    """A context manager in which `"cuda"` works without a GPU. A real card is left untouched.

    Args:
        announce: Print a line that says so, unless a simulation is running already.
        capacity: The bytes that the tensors made in this simulation may hold on each card at once.
            One more raises `torch.OutOfMemoryError`.
        cards: Simulate a new machine with this many cards, on which CUDA has not started yet. Set
            `CUDA_VISIBLE_DEVICES` inside the block to hide some. Without it there is one card, or
            those of the simulation that is running.
    """
    return Simulation(announce, capacity, cards)


def simulate_if_needed(cards: int = 1) -> None:
    """Use real GPUs if that many work, and otherwise simulate from here on. Says which."""
    trial = try_gpus(cards)
    if trial.problem:
        print(trial.problem)
    if not trial.works:
        simulate(announce=False, cards=cards if cards > 1 else None).start()
        torch.cuda.init()
    if simulating():
        print(NOTICE)
    else:
        print(f'"cuda" is a real GPU here: {torch.cuda.get_device_name()}.')


def _install() -> None:
    driver.pid = os.getpid()
    try:
        for part in (runtime, autocast, internals, threads):
            part.install(_patches)
    except BaseException:
        _patches.close()
        raise
