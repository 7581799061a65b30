"""CUDA without a GPU: inside `simulate()`, `"cuda"` has real values and CUDA's rules.

A simulated CUDA tensor is a CPU tensor with a mark on its storage (`placement`). Two modes keep up
the appearance: `calls` reads and rewrites the devices that Python code names, and `operators`
passes marks on and applies CUDA's `rules`. What no mode can reach is patched for the duration.
"""

from tensortutor.devices.events import Event
from tensortutor.devices.probes import device_probe, require_device, require_traffic
from tensortutor.devices.real_cards import choose_device, try_gpus
from tensortutor.devices.refusals import NotSimulated
from tensortutor.devices.simulation import Simulation, simulate, simulate_if_needed
from tensortutor.devices.state import simulating

__all__ = [
    "Event",
    "NotSimulated",
    "Simulation",
    "choose_device",
    "device_probe",
    "require_device",
    "require_traffic",
    "simulate",
    "simulate_if_needed",
    "simulating",
    "try_gpus",
]
