"""Several cards. The real half needs two of them."""

import ast
import copy
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn

from tensortutor.devices import simulate, try_gpus

FIRST, SECOND = torch.device("cuda:0"), torch.device("cuda:1")


@pytest.fixture(params=["simulator", "real"])
def kind(request):
    if request.param == "real" and not (trial := try_gpus(2)).works:
        pytest.skip(trial.problem or "fewer than two CUDA cards")
    return request.param


@pytest.fixture
def cards(kind):
    if kind == "simulator":
        with simulate(announce=False, cards=2):
            yield
    else:
        with torch.cuda.device(0), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            yield


@pytest.fixture
def program(kind):
    """Run code as a new program that has not used CUDA, and give its `result`."""

    def run(code):
        code = f"import os, torch\n{code}"
        if kind == "simulator":
            with simulate(announce=False, cards=2):
                exec(code, names := {})
            return names["result"]
        command = [sys.executable, "-c", f"{code}\nprint(repr(result))"]
        environment = {k: v for k, v in os.environ.items() if k != "CUDA_VISIBLE_DEVICES"}
        return ast.literal_eval(subprocess.check_output(command, env=environment, text=True))

    return run


UUIDS = """
count = torch.cuda.device_count()
result = [str(torch.cuda.get_device_properties(i).uuid) for i in range(count)]
"""


def show_only(value):
    return f"os.environ['CUDA_VISIBLE_DEVICES'] = {value!r}\n"


@pytest.mark.parametrize(
    ("value", "numbers"),
    [("1", [1]), ("1,0", [1, 0]), ("", []), ("-1", []), ("1,-1,0", [1]), ("0,99,1", [0])],
)
def test_the_variable_hides_and_renumbers(program, value, numbers):
    every = program(UUIDS)
    assert len(set(every)) == len(every) >= 2
    assert program(show_only(value) + UUIDS) == [every[number] for number in numbers]


def test_a_hidden_card_cannot_be_reached_by_its_old_number(program):
    code = """
try:
    result = str(torch.ones(1, device="cuda").device), torch.ones(1, device="cuda:1").item()
except RuntimeError as error:
    result = str(error)
"""
    assert "invalid device ordinal" in program(show_only("1") + code)
    assert "No CUDA GPUs are available" in program(show_only("") + code)


@pytest.mark.parametrize(
    ("before", "counts"),
    [
        ("torch.manual_seed(0)", True),
        ("torch.cuda.device_count()", True),
        ("torch.ones(1).cuda()", False),
        ("torch.cuda.init()", False),
    ],
)
def test_the_variable_counts_only_until_cuda_starts(program, before, counts):
    assert (len(program(f"{before}\n{show_only('1')}{UUIDS}")) == 1) == counts


@pytest.mark.parametrize(
    "code",
    [
        "torch.ones(2, device='cuda:1')",
        "torch.tensor([1.0], device=1)",
        "a.to('cuda:1')",
        "a.cuda(1)",
        "a.to(b)",
        "a.type_as(b)",
        "torch.as_tensor(a, device='cuda:1')",
        "torch.zeros_like(a, device='cuda:1')",
        "b[1:] * torch.tensor(2.0)",
        "b[torch.tensor([0])]",
        "b.new_zeros(3)",
        "b.new_tensor([1])",
        "b.double()",
        "b.type('torch.cuda.DoubleTensor')",
        "b.softmax(0).sum()",
        "copy.deepcopy(b)",
        "torch.zeros_like(b).copy_(a)",
        "nn.Linear(2, 2).cuda().to('cuda:1')(b)",
    ],
)
def test_results_on_the_second_card(cards, code):
    a, b = torch.ones(2, device=FIRST), torch.ones(2, device=SECOND)
    result = eval(code, {"torch": torch, "nn": nn, "copy": copy, "a": a, "b": b})
    assert (result.device, result.get_device()) == (SECOND, 1)
    assert "device='cuda:1'" in repr(result)


def test_plain_cuda_is_the_current_device(cards):
    a = torch.ones(2, device="cuda")
    with torch.cuda.device(1):
        assert torch.cuda.current_device() == torch.accelerator.current_device_index() == 1
        b = torch.ones(2, device="cuda")
        assert b.device == a.cuda().device == a.to("cuda").device == SECOND
        assert torch.cuda.current_stream().device == SECOND
        assert (a + 1).device == torch.zeros_like(a).device == FIRST
        assert torch.ones(1).is_cpu
        with torch.cuda.device(-1):
            assert torch.cuda.current_device() == 1
    assert torch.cuda.current_device() == 0 and b.cuda().device == FIRST


def test_set_device_lasts_and_is_for_one_thread(cards):
    torch.cuda.set_device("cuda:1")
    assert torch.ones(1).cuda().device == SECOND
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.cuda.current_device).result() == 0
    with pytest.raises(ValueError, match="specified index"):
        torch.cuda.set_device("cuda")
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        torch.cuda.set_device(torch.cuda.device_count())
    assert torch.cuda.current_device() == 1


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("a + b", "two devices, cuda:0 and cuda:1!"),
        ("b * a", "two devices, cuda:1 and cuda:0!"),
        ("a + b.sum()", "two devices, cuda:0 and cuda:1!"),
        ("b.add_(a)", "two devices, cuda:1 and cuda:0!"),
        ("b + a.cpu()", "two devices, cuda:1 and cpu!"),
        ("a @ b", "mat2 is on cuda:1, different from other tensors on cuda:0"),
        ("torch.cat([a, b])", "is on cuda:1, different from other tensors on cuda:0"),
        ("torch.stack([a, b])", "is on cuda:1, different from other tensors on cuda:0"),
        ("a[b.long()]", r"same device as the indexed tensor \(cuda:0\)"),
        ("torch.conv1d(a[None], b[None])", "weight is on cuda:1, different from other tensors"),
        ("a.grad = b", "gradient located on device with index '1'"),
        ("a.requires_grad_().exp().backward(b)", "expected device cuda:0 but got cuda:1"),
    ],
)
def test_two_cards_do_not_mix(cards, code, words):
    a, b = torch.ones(2, 2, device=FIRST), torch.ones(2, 2, device=SECOND)
    with pytest.raises(RuntimeError, match=words):
        exec(code, {"torch": torch, "a": a, "b": b})


def test_a_copy_between_cards_is_a_copy_and_the_cpu_does_not_wait(cards):
    a, b = torch.arange(3.0, device=FIRST), torch.zeros(2, 3, device=SECOND)
    torch.cuda.set_sync_debug_mode("error")
    try:
        moved = a.to(SECOND)
        b[1] = a
    finally:
        torch.cuda.set_sync_debug_mode("default")
    moved += 1
    assert moved.to(SECOND) is moved and b.device == SECOND
    assert (a.tolist(), moved.tolist(), b[1].tolist()) == ([0, 1, 2], [1, 2, 3], [0, 1, 2])


def test_a_model_on_two_cards_trains_as_on_the_cpu(cards):
    def train(first, second):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(3, 4).to(first), nn.Linear(4, 2).to(second))
        optimizer, x = torch.optim.Adam(model.parameters()), torch.randn(5, 3).to(first)
        for _ in range(2):
            optimizer.zero_grad()
            hidden = model[0](x).relu()
            (model[1](hidden.to(second))[:, 0].mean() + hidden.sum().to(second)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        assert all(p.grad.device == p.device for p in model.parameters())
        return [p.detach().cpu() for p in model.parameters()]

    torch.testing.assert_close(train(FIRST, SECOND), train("cpu", "cpu"))


def test_each_card_has_its_own_memory(cards):
    def held():
        return torch.tensor([torch.cuda.memory_allocated(card) for card in (0, 1)])

    before = held()
    a = torch.ones(1024, device=FIRST)
    b = a.to(SECOND, torch.float64)
    assert (held() - before).tolist() == [4096, 8192]
    with torch.cuda.device(1):
        assert torch.cuda.memory_allocated() == before[1] + 8192
    del a, b
    torch.cuda.reset_peak_memory_stats(0)
    assert torch.cuda.max_memory_allocated(0) == before[0]
    assert torch.cuda.max_memory_allocated(1) >= before[1] + 8192


def test_each_card_has_its_own_generator(cards):
    torch.manual_seed(0)
    first = torch.rand(3, device=SECOND)
    torch.manual_seed(0)
    torch.rand(3, device=FIRST)
    torch.cuda.manual_seed(1)  # of the current card alone
    assert torch.equal(torch.rand(3, device=SECOND), first)
    assert len(torch.cuda.get_rng_state_all()) == torch.cuda.device_count()


def test_a_file_remembers_its_card(cards):
    torch.save(torch.ones(2, device=SECOND), file := io.BytesIO())
    for where, wanted in [(None, SECOND), ("cuda:0", FIRST), ({"cuda:1": "cuda:0"}, FIRST)]:
        assert torch.load(io.BytesIO(file.getvalue()), map_location=where).device == wanted
