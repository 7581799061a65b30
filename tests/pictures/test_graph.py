import json

import pytest
import torch

from tensortutor.pictures import show


def table(seen):
    heads, *rows = seen.rows
    return {row[0]: dict(zip(heads, row, strict=True)) for row in rows}


def leaf():
    return torch.tensor([1.0, 2.0], requires_grad=True)


def test_a_shared_leaf_appears_once_and_collects_both_branches(notebook):
    x = torch.ones(2, 2, requires_grad=True)
    y = (x + 2) * (x + 5) + 3
    mean = y.mean()
    seen = notebook(show.graph, mean, x=x, y=y, backward=True)
    rows = table(seen)
    assert [row[0] for row in seen.rows[1:]] == ["x", "t1", "t2", "t3", "y", "output"]
    assert rows["t3"]["grad_fn"] == "MulBackward0(t1, t2)" and rows["t3"]["saved"] == "t1, t2"
    assert (rows["t2"]["value"], rows["t1"]["backward sends"]) == ("all 6.", "all 1.5")
    assert (rows["x"]["backward sends"], rows["x"][".grad"]) == ("all 2.25", "None")
    mean.backward()
    seen = notebook(show.graph, mean, x=x, y=y, backward=True)
    rows = table(seen)
    assert (rows["x"][".grad"], rows["y"][".grad"]) == ("all 2.25", "not kept")
    assert rows["t3"]["saved"] == "freed" and "cannot run again" in seen.text


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, factor, x):
        ctx.factor = factor
        ctx.save_for_backward(x)
        return factor * x

    @staticmethod
    def backward(ctx, gradient):
        return None, gradient * ctx.factor


def assigned(x):
    y = x * 2
    y[0] = x[1] ** 2
    return y


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x,
        lambda x: x * x + x,
        lambda x: (x[:, None] * x).sum(0),
        lambda x: torch.cat(x.split(1)[::-1]) * x.unbind()[1],
        lambda x: x.sort(descending=True).values.double(),
        lambda x: Scale.apply(3, x) + x,
        lambda x: x.detach() * x,
        assigned,
    ],
)
def test_backward_column_is_what_backward_then_gives(notebook, function):
    x, v = leaf(), torch.tensor([1.0, 10.0])
    y = function(x)
    sent = table(notebook(show.graph, y, x=x, backward=v))["x"]["backward sends"]
    assert x.grad is None and v.tolist() == [1, 10]
    y.backward(v)
    assert json.loads(sent.replace(".", "")) == x.grad.tolist()


def test_drawing_runs_no_hook_and_fills_no_retained_gradient(notebook):
    x, calls = leaf(), []
    h = x * x
    h.retain_grad()
    h.register_hook(calls.append)
    notebook(show.graph, h.sum(), h=h, backward=True)
    assert not calls and h.grad is None and x.grad is None


def test_a_cut_edge_is_named(notebook):
    w = leaf()
    h = w * 3
    d = h.detach()
    seen = notebook(show.graph, z=d * w, w=w, h=h, d=d)
    assert table(seen)["d"]["grad_fn"] == "None: detached from h"
    assert table(seen)["z"]["grad_fn"] == "MulBackward0(d, w)"
    assert "(h)" in seen.text and "(w)" not in seen.text


def test_a_saved_tensor_changed_in_place_is_flagged(notebook):
    y = leaf().exp()
    y += 1
    seen = notebook(show.graph, y.sum(), backward=True)
    assert table(seen)["t2"]["saved"] == "changed in place" and "would fail" in seen.text


def test_a_module_names_its_parameters(notebook):
    layer = torch.nn.Linear(2, 1)
    rows = table(notebook(show.graph, layer(torch.ones(2)), layer=layer))
    assert rows["layer.weight"]["shape"] == "[1, 2]"


def test_a_deep_graph_is_elided(notebook):
    y = x = leaf()
    for _ in range(2000):
        y = y + y
    seen = notebook(show.graph, y, x=x)
    assert "x" in table(seen) and len(seen.rows) < 32 and "Left out" in seen.text


@pytest.mark.parametrize("backward", [True, torch.ones(3)])
def test_backward_needs_the_outputs_shape(backward):
    with pytest.raises(ValueError, match=r"\[2\]"):
        show.graph(leaf() * 2, backward=backward)
