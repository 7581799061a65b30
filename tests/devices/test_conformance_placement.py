"""Where tensors land, and how they say so. Every test holds for real CUDA too."""

import copy
import io
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

pytestmark = pytest.mark.usefixtures("cuda")
CARD = torch.device("cuda", 0)


def on_card(*shape):
    return torch.randn(*shape).cuda()


MAKERS = {
    "zeros": lambda device: torch.zeros(2, 3, device=device),
    "empty": lambda device: torch.empty(0, device=device),
    "arange": lambda device: torch.arange(3, device=device),
    "randperm": lambda device: torch.randperm(3, device=device),
    "linspace": lambda device: torch.linspace(0, 1, 3, device=device),
    "tensor": lambda device: torch.tensor([[1, 2]], device=device),
    "tensor of a number": lambda device: torch.tensor(1.5, device=device),
    "as_tensor": lambda device: torch.as_tensor(np.ones(2), device=device),
    "as_tensor of a tensor": lambda device: torch.as_tensor(torch.ones(2), device=device),
    "asarray": lambda device: torch.asarray([1, 2], device=device),
    "like": lambda device: torch.ones_like(torch.ones(2), device=device),
    "new_full": lambda device: torch.ones(2).new_full((3,), 7, device=device),
    "new_tensor": lambda device: torch.ones(2).new_tensor([3], device=device),
    "to": lambda device: torch.ones(2).to(device),
    "to by keyword": lambda device: torch.ones(2).to(device=device, dtype=torch.int32),
    "to with a dtype": lambda device: torch.ones(2).to(device, torch.float64, True),
    "cuda": lambda device: torch.ones(2).cuda(device),
    "module": lambda device: torch.nn.Linear(2, 2, device=device).weight,
    "moved module": lambda device: torch.nn.Linear(2, 2).to(device).weight,
}


@pytest.mark.parametrize("name", MAKERS)
def test_every_spelling_of_the_device_reaches_the_card(name):
    for device in ("cuda", "cuda:0", 0, torch.device("cuda"), CARD):
        x = MAKERS[name](device)
        assert (x.device, x.is_cuda, x.is_cpu, x.get_device()) == (CARD, True, False, 0)


@pytest.mark.parametrize("name", ["zeros", "tensor", "like", "to", "cuda", "moved module"])
def test_a_card_that_does_not_exist_is_refused(name):
    with pytest.raises(torch.AcceleratorError, match="CUDA error: invalid device ordinal"):
        MAKERS[name](f"cuda:{torch.cuda.device_count()}")


FOLLOWERS = {
    "view": lambda x: x.t()[0],
    "data": lambda x: x.data,
    "parameter": torch.nn.Parameter,
    "dtype": lambda x: x.to(torch.float64).half(),
    "like": torch.rand_like,
    "new_zeros": lambda x: x.new_zeros(0),
    "new_tensor": lambda x: x.new_tensor([1, 2]),
    "new": lambda x: x.new([1, 2]),
    "as_tensor": torch.as_tensor,
    "to a tensor": lambda x: torch.ones(2).to(x),
    "type_as": lambda x: torch.ones(2).type_as(x),
    "named tuple": lambda x: x.max(0).indices,
    "iteration": lambda x: next(iter(x)),
    "where": lambda x: torch.where(x > 0, 1.0, 0.0),
    "one_hot": lambda x: F.one_hot(x.argmax(1), 3),
    "pad_sequence": lambda x: torch.nn.utils.rnn.pad_sequence([x, x[:1]]),
    "sparse": lambda x: x.to_sparse().coalesce(),
    "vmap": torch.vmap(lambda row: row + torch.ones(3, device=row.device)),
    "func.grad": torch.func.grad(lambda x: x[0].sum()),
    "sample": lambda x: torch.distributions.Categorical(logits=x).sample(),
    "deepcopy": copy.deepcopy,
    "copy": copy.copy,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)),
}


@pytest.mark.parametrize("name", FOLLOWERS)
def test_a_result_lands_where_its_input_is(name):
    assert FOLLOWERS[name](on_card(2, 3)).device == CARD
    assert FOLLOWERS[name](torch.randn(2, 3)).device.type == "cpu"


def test_naming_the_cpu_overrides_the_input():
    x = on_card(2)
    for y in (x.cpu(), x.to("cpu"), torch.ones_like(x, device="cpu"), x.new_ones(2, device="cpu")):
        assert y.is_cpu
    assert x.is_cuda


def test_moving_copies_and_staying_does_not():
    array = np.zeros(2)
    host = torch.from_numpy(array)
    card = torch.as_tensor(array, device="cuda")
    assert host.cpu() is host and card.cuda() is card and card.to("cuda") is card
    host.cuda().add_(1)
    card.cpu().add_(1)
    card += 5
    assert host.is_cpu and array.tolist() == [0, 0] and card.tolist() == [5, 5]


def test_a_subclass_survives_the_move():
    class Image(torch.Tensor):
        pass

    moved = torch.ones(2).as_subclass(Image).cuda()
    assert type(moved) is type(moved.cpu()) is Image and moved.is_cuda


def test_default_devices_nest_and_end():
    with torch.device("cuda"):
        assert torch.tensor([1]).is_cuda and torch.nn.Linear(2, 2).bias.is_cuda
        assert torch.ones(1, device="cpu").is_cpu and torch.from_numpy(np.ones(1)).is_cpu
        with torch.device("cpu"):
            assert torch.ones(1).is_cpu
    torch.set_default_device("cuda")
    try:
        assert torch.get_default_device() == torch.rand(1).device == CARD
    finally:
        torch.set_default_device(None)
    assert torch.ones(1).is_cpu


def test_a_meta_module_is_given_memory_on_the_card():
    assert torch.nn.Linear(2, 2, device="meta").to_empty(device="cuda").weight.device == CARD
    assert on_card(2).to("meta").is_meta


def test_printing_names_the_device():
    x = torch.tensor([1.0, 2.0], device="cuda", requires_grad=True)
    assert repr(x) == "tensor([1., 2.], device='cuda:0', requires_grad=True)"
    assert f"{x * 2}" == "tensor([2., 4.], device='cuda:0', grad_fn=<MulBackward0>)"
    assert str(x.detach().double()) == "tensor([1., 2.], device='cuda:0', dtype=torch.float64)"
    assert repr(x.cpu()) == "tensor([1., 2.], grad_fn=<ToCopyBackward0>)"
    assert f"{x.sum():.2f}" == "3.00"
    assert "device='cuda:0'" in repr(torch.nn.Parameter(x))


@pytest.mark.filterwarnings("ignore:The torch.cuda.*DtypeTensor constructors")
def test_tensor_types():
    x = torch.cuda.FloatTensor([1, 2])
    assert x.type() == "torch.cuda.FloatTensor" and x.tolist() == [1, 2]
    assert torch.cuda.LongTensor(2, 3).type() == "torch.cuda.LongTensor"
    assert isinstance(x, torch.cuda.FloatTensor) and not isinstance(x.cpu(), torch.cuda.FloatTensor)
    assert x.type(torch.int32).type() == "torch.cuda.IntTensor"
    assert x.type(torch.LongTensor).type() == "torch.LongTensor"
    for wanted in (torch.cuda.DoubleTensor, "torch.cuda.DoubleTensor"):
        assert torch.ones(1).type(wanted).type() == "torch.cuda.DoubleTensor"


@pytest.mark.parametrize("convert", [torch.Tensor.numpy, np.asarray])
def test_numpy_is_refused(convert):
    with pytest.raises(TypeError, match=r"can't convert cuda:0 device type tensor to numpy\. Use"):
        convert(on_card(2))


def test_values_come_back():
    x = torch.tensor([1.0, 2.0], device="cuda")
    assert x.cpu().numpy().tolist() == x.numpy(force=True).tolist() == x.tolist() == [1, 2]
    gathered = torch.tensor([x[1], x[0]])
    assert gathered.is_cpu and gathered.tolist() == [2, 1]


def test_the_cuda_module():
    assert torch.cuda.is_available() and torch.accelerator.is_available()
    assert torch.accelerator.current_accelerator().type == "cuda"
    assert torch.cuda.current_device() == 0 and torch.device(0) == CARD
    with torch.cuda.device(0):
        torch.cuda.synchronize()
        torch.cuda.current_stream().synchronize()
        torch.cuda.empty_cache()
    with pytest.raises(torch.AcceleratorError, match="invalid device ordinal"):
        torch.cuda.set_device(torch.cuda.device_count())
    with pytest.raises(AssertionError, match="Invalid device id"):
        torch.cuda.get_device_name(torch.cuda.device_count())


def test_pinned_memory():
    x = torch.ones(3)
    pinned = x.pin_memory()
    assert pinned.is_cpu and pinned.is_pinned() and pinned[1:].is_pinned()
    assert not x.is_pinned() and not (pinned + 1).is_pinned() and pinned.pin_memory() is pinned
    assert torch.empty(2, pin_memory=True).is_pinned()
    assert torch.tensor([1], pin_memory=True).is_pinned()
    assert pinned.to("cuda", non_blocking=True).tolist() == [1, 1, 1]
    assert x.cuda().to("cpu", non_blocking=True).is_pinned()
    with pytest.raises(RuntimeError, match=r"cannot pin 'torch\.cuda\.FloatTensor' only dense CPU"):
        x.cuda().pin_memory()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("workers", [0, 1])
def test_a_loader_pins_its_batches(workers):
    loader = DataLoader(TensorDataset(torch.arange(4)), 2, pin_memory=True, num_workers=workers)
    batches = [batch for (batch,) in loader]
    assert all(batch.is_pinned() and batch.is_cpu for batch in batches)
    assert torch.cat([batch.cuda(non_blocking=True) for batch in batches]).tolist() == [0, 1, 2, 3]


def saved(value, **options):
    file = io.BytesIO()
    torch.save(value, file, **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    ("map_location", "card", "host"),
    [
        (None, "cuda", "cpu"),
        ("cpu", "cpu", "cpu"),
        (CARD, "cuda", "cuda"),
        ({"cuda:0": "cpu", "cpu": "cuda:0"}, "cpu", "cuda"),
        (lambda storage, location: storage, "cpu", "cpu"),
        (lambda storage, location: storage.cuda(0), "cuda", "cuda"),
    ],
)
def test_a_file_remembers_devices(map_location, card, host, zipped):
    x = torch.arange(4.0, device="cuda")
    file = saved([x, x[2:], torch.ones(1)], _use_new_zipfile_serialization=zipped)
    safely = zipped or torch.__version__ < "2.14"  # Newer ones may refuse that for the old format.
    whole, part, other = torch.load(file, map_location=map_location, weights_only=safely)
    assert [t.device.type for t in (whole, part, other)] == [card, card, host]
    part += 10
    assert whole.tolist() == [0, 1, 12, 13]


def test_loading_onto_a_card_that_does_not_exist():
    with pytest.raises(RuntimeError, match="Attempting to deserialize object on CUDA device"):
        torch.load(saved(torch.ones(1)), map_location=f"cuda:{torch.cuda.device_count()}")


def test_the_card_has_a_random_stream_of_its_own():
    torch.manual_seed(3)
    host, card = torch.rand(4), torch.rand(4, device="cuda")
    torch.manual_seed(3)
    assert torch.equal(torch.rand(4, device="cuda"), card) and torch.equal(torch.rand(4), host)
    assert not torch.equal(card.cpu(), host)
    torch.cuda.manual_seed(3)
    assert torch.cuda.initial_seed() == 3
    with torch.random.fork_rng(devices=[0]):
        torch.rand(4, device="cuda")
    assert torch.equal(torch.rand(4, device="cuda"), card)


def test_a_generator_serves_one_device():
    generator = torch.Generator(device="cuda").manual_seed(1)
    assert generator.device.type == "cuda" and isinstance(generator, torch.Generator)
    first = torch.randn(3, device="cuda", generator=generator)
    assert torch.equal(first, on_card(3).normal_(generator=generator.manual_seed(1)))
    with pytest.raises(RuntimeError, match="a 'cpu' device type for generator but found 'cuda'"):
        torch.randn(3, generator=generator)
    with pytest.raises(RuntimeError, match="a 'cuda' device type for generator but found 'cpu'"):
        torch.randn(3, device="cuda", generator=torch.Generator())


def test_threads_share_the_card():
    x, results = on_card(2), []
    thread = threading.Thread(target=lambda: results.append(x + torch.ones(2, device="cuda")))
    thread.start()
    thread.join()
    with ThreadPoolExecutor(2) as pool:
        results += pool.map(lambda n: x * n, range(3))
        assert isinstance(pool.submit(torch.add, x, torch.ones(2)).exception(), RuntimeError)
    assert [result.device for result in results] == [CARD] * 4
