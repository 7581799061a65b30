import subprocess
import sys
import warnings

import numpy as np
import pytest
import torch
from pictures_support import Page, boxed, texts

from tensortutor.pictures import show, tensor_picture

NAN, INF = float("nan"), float("inf")

ODD = {
    "empty": lambda: torch.zeros(0, 3),
    "empty inside": lambda: torch.zeros(2, 0, 3),
    "0-dim": lambda: torch.tensor(2.5),
    "bool": lambda: torch.eye(3, dtype=torch.bool),
    "not finite": lambda: torch.tensor([[NAN, INF], [-INF, 1]]),
    "complex": lambda: torch.tensor([[1 + 2j, NAN], [0, -1j]]).conj(),
    "half": lambda: torch.ones(2, 2, dtype=torch.float16),
    "bfloat16": lambda: torch.ones(30, 30, dtype=torch.bfloat16),
    "uint8": lambda: torch.ones(30, 30, dtype=torch.uint8),
    "meta": lambda: torch.empty(2, 2, device="meta"),
    "sparse": lambda: torch.eye(3).to_sparse(),
    "csr": lambda: torch.eye(40).to_sparse_csr(),
    "quantized": lambda: torch.quantize_per_tensor(torch.ones(2, 2), 0.5, 0, torch.qint8),
    "expanded": lambda: torch.arange(3.0).expand(3, 3),
    "huge": lambda: torch.zeros(1).expand(10**6, 10**6),
    "7-dim": lambda: torch.ones([3] * 7),
    "in a graph": lambda: torch.ones(2, 2, requires_grad=True) * 2,
    "array": lambda: np.arange(4.0).reshape(2, 2)[::-1],
    "read-only array": lambda: np.broadcast_to(np.arange(2), (2, 2)),
    "list": lambda: [[1, 2], [3, 4]],
    "number": lambda: 3,
}


@pytest.mark.parametrize("kind", ODD)
def test_every_picture_takes_every_kind_of_tensor(notebook, kind):
    with warnings.catch_warnings(action="ignore"):
        x = ODD[kind]()
    state = torch.get_rng_state()
    calls = [
        lambda: show(x),
        lambda: show.index(x)[...],
        lambda: show.storage(x),
        lambda: show.move(lambda t: t.unsqueeze(0), x),
        lambda: show.broadcast(x, 2, op="*"),
        lambda: show.reduce(x),
        lambda: show.matmul(x, x),
        lambda: show.graph(x),
    ]
    for call in calls:
        seen = notebook(call)
        assert seen.text.strip()
        assert len(seen.html) < 60_000
        assert not seen.tags & {"style", "script", "svg"}
        assert notebook(call).bundle == seen.bundle
    assert torch.equal(torch.get_rng_state(), state)


def test_text_form_labels_every_axis(capsys):
    show(x=torch.arange(8).view(2, 2, 2))
    assert capsys.readouterr().out.splitlines() == [
        "x  [2, 2, 2] int64",
        "    dim 0   x[0]      x[1]",
        "  dim 2 →    0  1      0  1",
        "dim 1 ↓ 0    0  1      4  5",
        "        1    2  3      6  7",
    ]


@pytest.mark.parametrize("shape", [(), (5,), (2, 3), (2, 3, 4), (2, 2, 3, 2), (2, 1, 2, 2, 3)])
def test_small_tensors_are_drawn_whole(notebook, shape):
    x = torch.arange(torch.Size(shape).numel()).view(shape)
    assert sorted(map(int, texts(notebook(show, x).tables[0]))) == list(range(x.numel()))


@pytest.mark.parametrize("shape", [(500,), (50, 60), (20, 20, 20), (7, 8, 9, 10), (4,) * 6, (9, 1)])
def test_the_first_marked_element_stays_in_view(shape):
    x = torch.arange(torch.Size(shape).numel()).view(shape)
    for wrong in range(0, x.numel(), x.numel() // 7):
        picture = tensor_picture(x, "x", x == wrong)
        assert f"*{wrong}*" in picture.text
        assert boxed(Page(picture.html).tables[0]) == [str(wrong)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, -2.0], ["1.", "-2."]),
        ([0.1, 2.25], ["0.10", "2.25"]),
        ([1 / 3, -0.0, -3.1e-8], ["0.333", "0.000", "0.000"]),
        ([2.98e-8, 0.0], ["≈0", "≈0"]),
        ([1e-8, 1e-4, 1.0, -1e9], ["1e-8", "1e-4", "1.000", "-1e9"]),
        ([0.00123, 0.0005], ["1.23e-3", "5e-4"]),
        ([NAN, -INF, 0.5], ["nan", "-inf", "0.5"]),
        ([1 - 0.5j], ["1.0-0.5j"]),
        ([2**62 + 1], [str(2**62 + 1)]),
    ],
)
def test_numbers_are_brief_and_free_of_rounding_noise(notebook, values, expected):
    assert texts(notebook(show, torch.tensor(values)).tables[0]) == expected


def test_any_number_of_dimensions_is_elided(notebook):
    assert 0 < len(notebook(show, torch.ones(1).expand([2] * 40)).tables[0]) <= 200


def test_digits_reveal_a_small_difference():
    assert "1.000002" in tensor_picture(torch.tensor([1.000002]), "x", digits=6).text


@pytest.mark.parametrize("sparse_dims", [1, 2])
def test_a_sparse_tensor_reads_like_its_dense_twin(notebook, sparse_dims):
    x = torch.arange(900.0).view(30, 30) % 4
    assert notebook(show, x.to_sparse(sparse_dims)).rows == notebook(show, x).rows


def test_a_vast_sparse_tensor_is_never_made_dense(notebook):
    x = torch.sparse_coo_tensor([[1, 1], [0, 0]], [3, 4], (10**9, 10**9), check_invariants=True)
    assert texts(notebook(show, x).tables[0]).count("7") == 1


def test_collections_are_drawn_piece_by_piece(notebook):
    x = torch.tensor([[1, 5], [7, 2]])
    seen = notebook(show, best=x.max(1), grad=None)
    assert [texts(table) for table in seen.tables] == [["5", "7"], ["1", "0"]]
    assert "best.indices" in seen.text and "None" in seen.text
    assert "96 more" in notebook(show, torch.arange(100).split(1)).text
    nested = torch.nested.nested_tensor([x[0], x[1, :1]], layout=torch.jagged)
    assert [texts(table) for table in notebook(show, nested).tables] == [["1", "5"], ["7"]]


def test_text_stays_text(notebook):
    hostile = "<img src=x> $a$"
    for seen in (
        notebook(show, **{hostile: 1}),
        notebook(show, hostile),
        notebook(show.batch, [[0]], itos=[hostile]),
        notebook(show.graph, **{hostile: torch.ones(1, requires_grad=True)}),
    ):
        assert "img" not in seen.tags and hostile in seen.text


@pytest.mark.parametrize("value", [[[1, 2], [3]], object(), np.array(["a"])])
def test_what_cannot_be_drawn_says_what_can(value):
    with pytest.raises(TypeError, match="Pass a tensor"):
        show(value)


@pytest.mark.slow
def test_a_script_gets_text_without_loading_ipython():
    script = (
        "import sys; from tensortutor import show, explore"
        "\nsys.stdout.reconfigure(encoding='ascii')"
        "\nshow([[71, 2]]); explore.broadcast()"
        "\nassert not {'IPython', 'ipywidgets', 'matplotlib'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "71" in done.stdout and "a + b" in done.stdout
