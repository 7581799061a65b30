"""Modules, backward and optimizers give on the card what they give on the CPU."""

import copy
import io

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.usefixtures("cuda")


def assert_same(card, host):
    assert card.is_cuda
    torch.testing.assert_close(card.cpu(), host, rtol=1e-3, atol=1e-4)


def packed(module, x):
    output, _ = module(pack_padded_sequence(x, [2, 3, 1, 3], enforce_sorted=False))
    padded, lengths = pad_packed_sequence(output)
    assert lengths.is_cpu
    return padded


def causal(module, x):
    return module(x, nn.Transformer.generate_square_subsequent_mask(3, device=x.device))


def first(module, x):
    return module(x)[0]


MODULES = {
    "convolution": lambda: (nn.Sequential(nn.Conv1d(4, 2, 2), nn.MaxPool1d(2)), nn.Module.__call__),
    "silu": lambda: (nn.Sequential(nn.Linear(4, 2), nn.SiLU()), nn.Module.__call__),
    "batch norm": lambda: (nn.BatchNorm1d(4), nn.Module.__call__),
    "lstm": lambda: (nn.LSTM(4, 2, num_layers=2, bidirectional=True), first),
    "packed gru": lambda: (nn.GRU(4, 2), packed),
    "cell": lambda: (nn.LSTMCell(4, 2), lambda module, x: module(x[0])[0]),
    "attention": lambda: (
        nn.MultiheadAttention(4, 2, add_zero_attn=True),
        lambda m, x: m(x, x, x)[0],
    ),
    "transformer": lambda: (nn.TransformerEncoderLayer(4, 2, 8, dropout=0), causal),
    "embedding": lambda: (nn.Embedding(4, 2), lambda module, x: module(x.argmax(-1))),
    "smoothed loss": lambda: (
        nn.Linear(4, 4),
        lambda module, x: F.cross_entropy(module(x), x.argmax(1), label_smoothing=0.1),
    ),
}


@pytest.mark.parametrize("name", MODULES)
def test_forward_and_backward(name):
    host, forward = MODULES[name]()
    card = copy.deepcopy(host).cuda()
    x = torch.randn(3, 4, 4)
    expected, result = forward(host, x), forward(card, x.cuda())
    assert_same(result, expected)
    expected.sin().sum().backward()
    result.sin().sum().backward()
    for ours, theirs in zip(card.parameters(), host.parameters(), strict=True):
        assert_same(ours.grad, theirs.grad)
    for ours, theirs in zip(card.buffers(), host.buffers(), strict=True):
        assert_same(ours, theirs)
    with torch.inference_mode():
        assert_same(forward(card.eval(), x.cuda()), forward(host.eval(), x))


OPTIMIZERS = {
    "sgd": lambda parameters: torch.optim.SGD(parameters, 0.1, momentum=0.9),
    "adam": torch.optim.Adam,
    "adam, one tensor at a time": lambda parameters: torch.optim.Adam(parameters, foreach=False),
    "fused adamw": lambda parameters: torch.optim.AdamW(parameters, fused=True),
    "rmsprop": torch.optim.RMSprop,
    "lbfgs": lambda parameters: torch.optim.LBFGS(parameters, max_iter=2),
}


def train(model, optimizer, x):
    def closure():
        optimizer.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        return loss

    for _ in range(2):
        optimizer.step(closure)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_training_goes_on_from_a_checkpoint_made_on_the_cpu(name):
    host, x = nn.Linear(3, 2), torch.randn(5, 3)
    optimizer = OPTIMIZERS[name](host.parameters())
    if name != "lbfgs":  # its history is not moved by `load_state_dict`
        train(host, optimizer, x)
    file = io.BytesIO()
    torch.save([host.state_dict(), optimizer.state_dict()], file)
    weights, state = torch.load(io.BytesIO(file.getvalue()))
    card = nn.Linear(3, 2).cuda()
    card.load_state_dict(weights)
    resumed = OPTIMIZERS[name](card.parameters())
    resumed.load_state_dict(state)
    train(host, optimizer, x)
    train(card, resumed, x.cuda())
    assert_same(card.weight, host.weight)


def test_optimizer_state_stays_behind_when_the_model_moves():
    model = nn.Linear(3, 2)
    optimizer = torch.optim.Adam(model.parameters())
    train(model, optimizer, torch.ones(1, 3))
    with pytest.raises(RuntimeError, match="same device"):
        train(model.cuda(), optimizer, torch.ones(1, 3, device="cuda"))


def test_one_optimizer_serves_both_devices():
    weights = [torch.ones(2, device=device, requires_grad=True) for device in ("cuda", "cpu")]
    (weights[0].sum().cpu() + weights[1].sum()).backward()
    torch.optim.Adam(weights, lr=0.5, foreach=True).step()
    assert_same(weights[0], weights[1])
    assert weights[1].is_cpu and weights[1][0].item() == pytest.approx(0.5)


def test_a_module_moves_in_place_with_its_buffers_and_gradients():
    model = nn.BatchNorm1d(2)
    model.plain = torch.ones(2)
    weight = model.weight
    model(torch.randn(3, 2)).sum().backward()
    assert model.to("cuda") is model and model.weight is weight
    assert weight.is_cuda and weight.grad.is_cuda and model.plain.is_cpu
    assert all(value.is_cuda for value in copy.deepcopy(model).state_dict().values())
    assert model.cpu().weight.grad.is_cpu and model.running_mean.is_cpu


def assigned(x):
    y = torch.zeros(3, 2, device="cuda" if x.is_cpu else "cpu")
    y[1] = x * 2
    return y


CROSSINGS = {
    "to": lambda x: x.to("cuda" if x.is_cpu else "cpu", torch.float64) * 2,
    "both ways": lambda x: x.cuda().cpu() + x.cpu().cuda().cpu(),
    "assignment": assigned,
    "scalars": lambda x: x.cpu()[0] * torch.ones(2).cuda() + x.cpu()[1] * torch.ones(2).cuda(),
    "cpu indices": lambda x: x.cuda()[torch.tensor([0, 0])].sum().cpu() + 2 * x.cpu()[1:].sum(),
}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("name", CROSSINGS)
def test_a_gradient_comes_back_to_its_leaf(name, device):
    x = torch.ones(2, device=device, requires_grad=True)
    CROSSINGS[name](x).sum().backward()
    assert x.grad.device == x.device and x.grad.tolist() == [2, 2]


def test_second_derivatives_cross_too():
    x = torch.tensor([2.0], requires_grad=True)
    (slope,) = torch.autograd.grad((x.cuda() ** 3).sum(), x, create_graph=True)
    (curvature,) = torch.autograd.grad(slope.sum(), x)
    assert slope.is_cpu and curvature.is_cpu and curvature.item() == 12


def test_a_moved_tensor_is_no_leaf():
    assert not torch.ones(2, requires_grad=True).cuda().is_leaf
    assert torch.tensor([1.0], device="cuda", requires_grad=True).is_leaf


def test_hooks_and_custom_functions_see_the_card():
    seen = []

    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return x * 2, x * 3

        @staticmethod
        def backward(context, used, unused):
            seen.extend([used.device.type, unused.device.type])
            return used * torch.full((2,), 2.0, device=used.device) + unused

    x = torch.ones(2, device="cuda", requires_grad=True)
    x.register_hook(lambda gradient: gradient + torch.ones(2, device="cuda"))
    Twice.apply(x)[0].sum().backward()
    assert seen == ["cuda", "cuda"] and x.grad.is_cuda and x.grad.tolist() == [3, 3]
    x.register_hook(lambda gradient: gradient + torch.ones(2))
    with pytest.raises(RuntimeError, match="same device"):
        x.sum().backward()


def test_a_hook_may_not_move_the_gradient():
    x = torch.ones(2, device="cuda", requires_grad=True)
    x.register_hook(torch.Tensor.cpu)
    with pytest.raises(RuntimeError, match="has changed the type of value"):
        x.sum().backward()


def test_a_custom_function_must_return_gradients_on_the_right_device():
    class Stray(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return x * 2

        @staticmethod
        def backward(context, gradient):
            return torch.ones(2)

    with pytest.raises(RuntimeError, match="index 0 - expected device cuda:0 but got cpu"):
        Stray.apply(torch.ones(2, device="cuda", requires_grad=True)).sum().backward()


@pytest.mark.parametrize("reentrant", [True, False])
def test_checkpointing_replays_dropout(reentrant):
    x = torch.ones(50, device="cuda", requires_grad=True)
    y = checkpoint(F.dropout, x, use_reentrant=reentrant)
    y.sum().backward()
    assert torch.equal(x.grad, y)


def test_saved_tensors_can_wait_on_the_cpu():
    x = torch.tensor([1.0, 2.0], device="cuda", requires_grad=True)
    with torch.autograd.graph.save_on_cpu():
        y = (x * x).sum()
    y.backward()
    assert_same(x.grad, torch.tensor([2.0, 4.0]))


def test_sparse_gradients():
    table = nn.Embedding(3, 2, sparse=True).cuda()
    before = table.weight.detach().cpu()
    table(torch.tensor([1], device="cuda")).sum().backward()
    torch.optim.SGD(table.parameters(), 1).step()
    assert table.weight.grad.is_cuda
    assert_same(table.weight.detach(), before - torch.tensor([[0], [1], [0]]))
