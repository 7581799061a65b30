import json
import random

import pytest
import torch
from pictures_support import boxed, texts

from tensortutor.pictures import show


def counting(*shape):
    return torch.arange(torch.Size(shape).numel()).view(shape)


def numbers(found):
    return sorted(map(int, found))


def test_an_index_boxes_exactly_what_it_picks(notebook):
    x = counting(4, 3, 2).permute(2, 1, 0)
    parts = [0, -1, slice(None), slice(1, None), slice(None, None, 2), slice(2, 1), None, [1, 0]]
    chance = random.Random(0)
    keys = [tuple(chance.choices(parts, k=chance.randint(1, 3))) for _ in range(60)]
    for key in [*keys, x % 5 == 0, (..., torch.tensor(1)), (torch.tensor([[0], [1]]), [0, 2])]:
        seen = notebook(show.index(x).__getitem__, key)
        assert numbers(boxed(seen.tables[0])) == x[key].unique().tolist()
        if x[key].numel():
            assert ("A view" in seen.text) == (x[key]._base is not None)
            for cell in seen.tables[1]:
                assert not cell.tag or x[tuple(json.loads(cell.tag))] == int(cell.text)


@pytest.mark.parametrize("key", [(500_000, slice(7, 9)), ([500_000], [7])])
def test_an_index_into_a_huge_tensor_shows_its_first_pick(notebook, key):
    seen = notebook(show.index(torch.arange(10**6).expand(10**6, -1)).__getitem__, key)
    assert boxed(seen.tables[0])[0] == "7" and "500000" in seen.text


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_a_mask_is_followed_at_any_size(notebook, dims):
    x = counting(3, 1000, 1000).mT
    mask = x[(..., *[0] * (3 - dims))] % 3 != 1
    seen = notebook(show.index(x).__getitem__, mask)
    picked = set(x[mask].flatten().tolist())
    assert set(boxed(seen.tables[0])) == {t for t in texts(seen.tables[0]) if int(t) in picked}
    assert all(x[tuple(json.loads(cell.tag))] == int(cell.text) for cell in seen.tables[1])


def test_too_many_elements_are_drawn_but_not_followed(notebook):
    x = counting(1500, 1000)
    for seen in (
        notebook(show.index(x).__getitem__, torch.arange(1500)),
        notebook(show.move, lambda x: x.T, x),
    ):
        assert "too many" in seen.text and "1499999" in texts(seen.tables[1])
        assert not any(cell.tag for cell in seen.tables[1])
    corner = notebook(show.move, lambda x: x.T, x[:2, :3], at=(0, 2))
    assert "goes to `[2, 0]`" in corner.text
    with pytest.raises(RuntimeError, match="view size"):
        show.move(lambda x: x.view(-1), x[:2, :3])


def test_storage_maps_positions_to_indices(notebook):
    x = counting(2, 3) * 10
    seen = notebook(show.storage, x=x, t=x.t(), row=x[1].expand(4, 3), copy=x.clone())
    assert ["storage 1", "0", "10", "20", "30", "40", "50"] in seen.rows
    assert ["t", "[0,0]", "[1,0]", "[2,0]", "[0,1]", "[1,1]", "[2,1]"] in seen.rows
    assert ["row", "", "", "", "[0,0]", "[0,1]", "[0,2]"] in seen.rows
    assert [cell.tag for cell in seen.tables[1]] == ["@0", "@3", "@1", "@4", "@2", "@5"]
    assert "×4" in seen.text and "stride (0, 1), offset 3" in seen.text
    assert "`x`, `t` and `row` share" in seen.text and "`copy` has" in seen.text


def test_storage_sees_memory_shared_with_arrays_and_other_dtypes(notebook):
    x = torch.arange(4.0)
    seen = notebook(show.storage, tail=x.numpy()[2:], x=x, bits=x.view(torch.int32))
    assert ["tail", "", "", "[0]", "[1]"] in seen.rows
    assert "Storages 1 and 2 overlap" in seen.text


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.permute(2, 0, 1),
        lambda x: x.transpose(0, 2).reshape(4, -1),
        lambda x: x.flip(1).roll(1, 2),
        lambda x: x.unfold(2, 2, 1),
        lambda x: x.repeat(1, 2, 1),
        lambda x: x[:, :1].expand(2, 2, 3),
        lambda x: x.split([1, 2], dim=2),
        lambda x: x.transpose_(0, 1),
        lambda x: x.flatten()[torch.randperm(12)],
    ],
)
def test_move_names_the_true_origin_of_each_element(notebook, function):
    x = counting(2, 2, 3) // 2
    state = torch.get_rng_state()
    before, *after = notebook(show.move, function, x).tables
    assert torch.equal(x, counting(2, 2, 3) // 2) and torch.equal(torch.get_rng_state(), state)
    origins = []
    for cell in (cell for table in after for cell in table):
        index = tuple(json.loads(cell.tag))
        origins.append(int(counting(2, 2, 3)[index]))
        assert x[index] == int(cell.text)
        assert cell.colour in {source.colour for source in before if source.text == cell.text}
    moved = function(counting(2, 2, 3))
    pieces = moved if isinstance(moved, tuple) else [moved]
    assert sorted(origins) == numbers(n for piece in pieces for n in piece.flatten())


def test_move_follows_one_element_and_tells_views_from_copies(notebook):
    x = counting(2, 2, 3) + 1
    seen = notebook(show.move, lambda x: x.permute(2, 0, 1), x, at=(1, 0, 2))
    assert [boxed(table) for table in seen.tables] == [["9"], ["9"]]
    assert "goes to `[2, 1, 0]`" in seen.text and "is a view" in seen.text
    assert "x.permute(2, 0, 1)" in seen.text
    assert "is a copy" in notebook(show.move, lambda x: x.mT.reshape(-1), x).text
    with pytest.raises(RuntimeError, match="view size"):
        show.move(lambda x: x.view(-1), x.mT)


def test_move_tells_inputs_indices_and_new_elements_apart(notebook):
    x = counting(2)
    joined = notebook(show.move, lambda p, q: torch.cat([p, torch.ones(1), q]), x, x).tables[2]
    assert [cell.tag for cell in joined] == ["p[0]", "p[1]", "", "q[0]", "q[1]"]
    assert [cell.dashed for cell in joined] == [False, False, True, False, False]
    picked = notebook(show.move, lambda x, i: x.gather(0, i), x * 0, torch.tensor([1, 1, 0]))
    assert [cell.tag for cell in picked.tables[2]] == ["[1]", "[1]", "[0]"]


@pytest.mark.parametrize("function", [lambda x: x + 1, lambda x: x.sort()[0], lambda x: x[x > 1]])
def test_move_claims_no_origin_that_it_cannot_know(notebook, function):
    seen = notebook(show.move, function, torch.tensor([2, 2, 0, 1]))
    assert "no element is followed" in seen.text
    assert not any(cell.tag for cell in seen.tables[1])


def test_broadcast_agrees_with_torch(notebook):
    chance = random.Random(0)
    for _ in range(60):
        a, b = (counting(*chance.choices([1, 2, 3], k=chance.randint(0, 3))) for _ in "ab")
        seen = notebook(show.broadcast, a, b, op="-")
        try:
            expected = a - b
        except RuntimeError:
            assert "do not broadcast" in seen.text
            continue
        left, right, result = seen.tables[-3:]
        assert numbers(texts(result)) == numbers(expected.flatten())
        assert sum(not cell.dashed for cell in left) == a.numel()
        assert sum(not cell.dashed for cell in right) == b.numel()


@pytest.mark.parametrize("dim", [0, 1, -1, (0, 2), None])
@pytest.mark.parametrize("keepdim", [False, True])
def test_reduce_boxes_the_group_behind_the_boxed_result(notebook, dim, keepdim):
    x = counting(2, 3, 4)
    source, result = notebook(show.reduce, x, dim, keepdim=keepdim).tables
    assert numbers(texts(result)) == numbers(x.sum(dim).flatten())
    assert [sum(numbers(boxed(source)))] == numbers(boxed(result))


def test_reduce_writes_out_other_reductions(notebook):
    assert "max(0, 3) = 3" in notebook(show.reduce, counting(2, 3), 0, "max").text


@pytest.mark.parametrize(
    ("left", "right", "at"),
    [
        ((2, 3), (3, 4), (1, -1)),
        ((3,), (3,), ()),
        ((2, 3), (3,), 1),
        ((3,), (2, 3, 2), (1, 1)),
        ((2, 1, 2, 3), (2, 3, 2), (1, 1, 0, 1)),
    ],
)
def test_matmul_boxes_the_row_and_column_behind_an_element(notebook, left, right, at):
    a, b = counting(*left), counting(*right)
    row, column, result = notebook(show.matmul, a, b, at=at).tables
    assert numbers(texts(result)) == numbers((a @ b).flatten())
    products = [int(m) * int(n) for m, n in zip(boxed(row), boxed(column), strict=True)]
    assert [sum(products)] == numbers(boxed(result)) == [(a @ b)[at]]


def test_matmul_explains_a_mismatch(notebook):
    assert "length 3, but" in notebook(show.matmul, counting(2, 3), counting(2, 3)).text


@pytest.mark.parametrize("batch_first", [False, True])
def test_batch_marks_and_counts_padding(notebook, batch_first):
    ids = torch.tensor([[2, 0, 9], [2, 1, 1]])
    ids = ids if batch_first else ids.t()
    seen = notebook(show.batch, ids, batch_first=batch_first, itos=["a", "<pad>", "<sos>"])
    assert [cell.text for cell in seen.tables[0] if cell.dashed] == ["<pad>"] * 2
    assert "Lengths: 3, 1." in seen.text and "33%" in seen.text


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda x: show(), "something to draw"),
        (lambda x: show.move(x, x), "a function"),
        (lambda x: show.move(lambda x: None, x), "return a tensor"),
        (lambda x: show.matmul(x), "show.matmul"),
        (lambda x: show.matmul(x, x, at=(2, 0)), "not an element"),
        (lambda x: show.broadcast(x, x, op="plus"), "Choose from"),
        (lambda x: show.reduce(x, 2), "no dim 2"),
        (lambda x: show.batch(x[0]), r"\[length, batch\]"),
    ],
)
def test_misuse_names_the_fix(call, advice):
    with pytest.raises((TypeError, ValueError, IndexError), match=advice):
        call(counting(2, 2))


def test_device_tensors_draw_like_cpu_ones(notebook):
    from tensortutor.devices import simulate

    calls = [
        lambda x: show(x.expand(50, 2, 2)),
        lambda x: show.index(x)[x > 1],
        lambda x: show.storage(x, x[1]),
        lambda x: show.move(lambda x: x.t(), x),
        lambda x: show.broadcast(x, x[0], op="+"),
        lambda x: show.reduce(x, 0),
        lambda x: show.matmul(x, x),
        lambda x: show.graph((x.requires_grad_() * x).sum(), backward=True),
        show.batch,
    ]
    for call in calls:
        expected = notebook(call, counting(2, 2).float())
        with simulate():
            seen = notebook(call, counting(2, 2).float().to("cuda"))
        assert (seen.rows, seen.tables) == (expected.rows, expected.tables)


def test_a_sparse_tensor_is_not_said_to_have_views(notebook):
    x = torch.eye(2).to_sparse()
    for seen in (notebook(show.index(x).__getitem__, 0), notebook(show.move, torch.t, x)):
        assert "view" not in seen.text and "dense copy" in seen.text
