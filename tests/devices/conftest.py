import pytest
import torch

from tensortutor.devices import simulate, try_gpus


@pytest.fixture(params=["simulator", "real"])
def cuda(request):
    """Run a conformance test twice: in the simulator, and on a card if there is one."""
    if request.param == "simulator":
        with simulate(announce=False):
            torch.manual_seed(0)
            yield
        return
    if not (trial := try_gpus()).works:
        pytest.skip(trial.problem or "no CUDA card")
    torch.manual_seed(0)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


@pytest.fixture
def gpu():
    """A running simulation, for what only the simulator offers."""
    with simulate(announce=False) as simulation:
        yield simulation
