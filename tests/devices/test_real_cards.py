"""A card is used only if it works. The cards here are stand-ins, since CI has no real one."""

import warnings
from contextlib import ExitStack

import pytest
import torch
from torch.overrides import TorchFunctionMode

from tensortutor.devices import (
    Simulation,
    choose_device,
    simulate,
    simulate_if_needed,
    simulating,
    try_gpus,
)

TOO_OLD = RuntimeError(
    "CUDA error: no kernel image is available for execution on the device\nMore."
)
BUSY = RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable\nMore.")


class Cards(TorchFunctionMode):
    """Each card raises its error for a tensor that is made on it, or works if that is None."""

    def __init__(self, errors):
        self.errors = errors

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        device = torch.device(kwargs.get("device") or "cpu")
        if device.type == "cuda" and not simulating():
            if error := self.errors[device.index or 0]:
                warnings.warn("Found GPU0, which is of cuda capability 6.0.", stacklevel=1)
                raise error
            kwargs = {**kwargs, "device": "cpu"}
        return function(*args, **kwargs)


@pytest.fixture
def plug_in(monkeypatch):
    """Gives the machine cards, and afterwards ends a simulation that the test has left running."""
    start = Simulation.start
    with ExitStack() as stack:

        def plug_in(*errors):
            monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(errors))
            monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors))
            monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
            monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Tesla P100")
            stack.enter_context(Cards(errors))

        monkeypatch.setattr(Simulation, "start", lambda self: stack.push(start(self)))
        yield plug_in


@pytest.mark.parametrize(("cards", "kind"), [([], "cpu"), ([None], "cuda"), ([None, BUSY], "cuda")])
def test_the_usual_machines_get_their_device_without_a_word(plug_in, capsys, cards, kind):
    plug_in(*cards)
    assert choose_device().type == kind and not capsys.readouterr().out


def test_a_mac_gets_the_cpu(plug_in, monkeypatch):
    plug_in()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    assert choose_device().type == "cpu"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("error", "reason"), [(TOO_OLD, "too old"), (BUSY, "busy or unavailable")])
def test_a_card_that_fails_gives_way_to_the_cpu_with_one_line(plug_in, capsys, error, reason):
    plug_in(error)
    assert choose_device().type == "cpu"
    (line,) = capsys.readouterr().out.splitlines()
    assert reason in line and line.endswith("The CPU is used instead.")


@pytest.mark.parametrize("cards", [[TOO_OLD], [None, TOO_OLD]])
def test_a_card_that_fails_gives_way_to_the_simulator(plug_in, capsys, cards):
    plug_in(*cards)
    simulate_if_needed(len(cards))
    problem, notice = capsys.readouterr().out.splitlines()
    assert "too old" in problem and "simulated" in notice
    assert torch.ones(2, device=f"cuda:{len(cards) - 1}").sum().item() == 2


def test_cards_that_work_are_not_simulated(plug_in, capsys):
    plug_in(None, None)
    simulate_if_needed(2)
    assert not simulating() and "a real GPU here: Tesla P100" in capsys.readouterr().out


def test_a_simulated_card_is_chosen_and_nothing_is_counted():
    with simulate() as gpu:
        assert choose_device().type == "cuda" and not try_gpus(2).works
        assert not gpu.events
