"""Which mixtures of devices CUDA takes, what it says of the rest, and when the CPU waits."""

import re
from contextlib import nullcontext

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

pytestmark = pytest.mark.usefixtures("cuda")

TWO = (
    "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu"
)


def wrapper(argument, method, where="cpu"):
    others = "cuda:0" if where == "cpu" else "cpu"
    return (
        f"Expected all tensors to be on the same device, but got {argument} is on {where}, "
        f"different from other tensors on {others} "
        f"(when checking argument in method wrapper_CUDA_{method})"
    )


def run(code):
    """Run one line. `g` is on the GPU, `c` on the CPU, `s` is 0-dim, `i` holds indices."""
    names = {"torch": torch, "F": F, "nn": nn, "pack": pack_padded_sequence}
    host = {"": torch.rand(2, 2) + 1, "s": torch.tensor(2.0), "i": torch.tensor([1, 0])}
    host["mask"] = torch.eye(2, dtype=torch.bool)
    for suffix, tensor in host.items():
        names |= {f"c{suffix}": tensor, f"g{suffix}": tensor.cuda()}
    return lambda: exec(code, names) or names


REFUSED = {
    "g + c": TWO,
    "c * g": TWO,
    "g > c": TWO,
    "g + torch.ones(1)": TWO,
    "gs + c": TWO,
    "g += c": TWO,
    "cs += gs": TWO,
    "torch.add(g, g, out=c)": TWO,
    "torch.where(cmask, g, g)": TWO,
    "gmask.logical_and(cmask)": TWO,
    "F.mse_loss(g, c)": TWO,
    "torch._foreach_add_([g], [c])": TWO,
    "g[gi] = c": TWO,
    "torch.addcmul(g, cs, g)": "CPU Scalar support for tensor1 argument is not supported",
    "g @ c": wrapper("mat2", "mm"),
    "c @ g": wrapper("mat2", "mm", "cuda:0"),
    "g @ c[0]": wrapper("mat", "addmv_", "cuda:0"),
    "g[None] @ c[None]": wrapper("mat2", "bmm"),
    "torch.einsum('ij,jk', g, c)": wrapper("mat2", "bmm"),
    "nn.Linear(2, 2).cuda()(c)": wrapper("mat1", "addmm"),
    "nn.Linear(2, 2)(g)": wrapper("mat1", "addmm", "cuda:0"),
    "torch.cat([g, c])": wrapper("tensors", "cat"),
    "torch.stack([gs, cs])": wrapper("tensors", "cat"),
    "g.clamp(min=cs)": "Expected all tensors to be on the same device",
    "g.index_select(0, ci)": wrapper("index", "_index_select"),
    "g.gather(0, ci[None])": wrapper("index", "gather"),
    "F.embedding(ci, g)": wrapper("index", "_index_select"),
    "F.cross_entropy(g, ci)": wrapper("target", "nll_loss_forward"),
    "nn.LayerNorm(2)(g)": wrapper("weight", "_native_layer_norm"),
    "nn.BatchNorm1d(2)(g)": "but got weight is on cpu",
    "torch.equal(g, c)": wrapper("other", "_equal"),
    "torch.allclose(g, c)": TWO,
    "c[gi]": "indices should be either on cpu or on the same device as the indexed tensor (cpu)",
    "c[gmask]": "indices should be either on cpu or on the same device as the indexed tensor (cpu)",
    "g.masked_fill(cmask, 0)": "self and mask to be on the same device, but got mask on cpu",
    "nn.Conv1d(2, 2, 1)(g)": (
        "Input type (torch.cuda.FloatTensor) and weight type (torch.FloatTensor) should be the same"
    ),
    "nn.GRU(2, 2).cuda()(g, c[:1])": (
        "Input and hidden tensors are not at the same device, found input tensor at cuda:0 and "
        "hidden tensor at cpu"
    ),
    "nn.LSTM(2, 2).cuda()(c)": "Input and parameter tensors are not at the same device",
    "pack(g, gi + 1)": "'lengths' argument should be a 1D CPU int64 tensor, but got 1D cuda:0 Long",
    "F.scaled_dot_product_attention(g, c, g)": "query, key, and value to have the same device type",
    "torch.meshgrid(gi, ci, indexing='ij')": "meshgrid expects all tensors to have the same device",
    "g.tensor_split(gi)": "tensor_split expected tensor_indices_or_sections to be on cpu",
    "g.grad = c": "attempting to assign a gradient with device type 'cpu' to a tensor with device",
    "(g.requires_grad_() * 2).backward(c)": "expected device cuda:0 but got cpu",
    "g.long() @ g.long()": "\"addmm_cuda\" not implemented for 'Long'",
}


@pytest.mark.parametrize("code", REFUSED)
def test_refused(code):
    for mode in [nullcontext] + [torch.inference_mode] * ("grad" not in code):
        with mode(), pytest.raises(RuntimeError, match=re.escape(REFUSED[code])):
            run(code)()


ACCEPTED = {
    "y = g + cs": "cuda",
    "y = cs / g": "cuda",
    "y = gs * cs": "cuda",
    "y = g.mul_(cs)": "cuda",
    "y = g >= cs": "cuda",
    "y = torch.maximum(g, cs)": "cuda",
    "y = torch.where(gmask, cs, g)": "cuda",
    "y = g.masked_fill(gmask, cs)": "cuda",
    "y = torch.addcmul(g, g, cs)": "cuda",
    "y = g[ci]": "cuda",
    "y = g[ci, gi]": "cuda",
    "y = g[cmask]": "cuda",
    "y = g[[1, 0]]": "cuda",
    "y = c[gi[0]]": "cpu",
    "y = g.copy_(c)": "cuda",
    "y = c.copy_(g)": "cpu",
    "y = c.fill_(gs)": "cpu",
    "y = g.view_as(c)": "cuda",
    "y = c.expand_as(g)": "cpu",
    "y = g; y[0] = c[1]": "cuda",
    "y = c; y[:, 0] = g[1]": "cpu",
    "y = g; y[cmask] = 0": "cuda",
    "y = g; y[ci] = 0.5": "cuda",
    "y = g; y[ci, 0] = True": "cuda",
    "y = g; y[ci] = g * 2": "cuda",
    "y = g; y[gi] = cs": "cuda",
    "y = c; y.data = g": "cuda",
    "y = g.tensor_split(ci[:1])[0]": "cuda",
    "y = pack(g, ci + 1).data": "cuda",
    "y = pack(g, ci + 1).batch_sizes": "cpu",
    "y = torch._foreach_mul([g, c], cs)[1]": "cpu",
}


@pytest.mark.parametrize("code", ACCEPTED)
def test_accepted_with_the_values_that_the_cpu_gives(code):
    torch.manual_seed(1)
    result = run(code)()["y"]
    torch.manual_seed(1)
    expected = run(re.sub(r"\bg(s|i|mask|)\b", r"c\1", code))()["y"]
    assert result.device.type == ACCEPTED[code]
    torch.testing.assert_close(result.cpu(), expected)


WAITS = [
    *("gs.item()", "float(gs)", "bool(gs > 0)", "g.tolist()", "g.cpu()", "repr(g)", "f'{gs}'"),
    *("c.cuda()", "torch.tensor([1], device='cuda')", "g[ci]", "g[gi[0]]", "g[gmask]"),
    *("g.nonzero()", "g.unique()", "g.masked_select(gmask)", "torch.equal(g, g)", "F.one_hot(gi)"),
    *("gi.repeat_interleave(gi)", "g[gmask] = g[0]", "torch.where(gmask, g, cs)"),
]
GOES_ON = [
    *("(g @ g).sum()", "g.shape", "g + cs", "g[gi]", "g[gmask] = 0", "torch.where(gmask, g, 0)"),
    *("torch.zeros(2, device='cuda')", "c.pin_memory().cuda(non_blocking=True)", "g.to('cuda')"),
    *("F.one_hot(gi, 2)", "F.cross_entropy(g.requires_grad_(), gi).backward()", "cs.item()"),
]


@pytest.mark.filterwarnings("ignore:Synchronization debug mode is a prototype")
@pytest.mark.parametrize("code", WAITS + GOES_ON)
def test_which_calls_make_the_cpu_wait(code):
    line = run(code)
    waits = pytest.raises(RuntimeError, match="called a synchronizing CUDA operation")
    torch.cuda.set_sync_debug_mode("error")
    try:
        with waits if code in WAITS else nullcontext():
            line()
    finally:
        torch.cuda.set_sync_debug_mode("default")
