import ipywidgets
import pytest
import torch
from pictures_support import Page, boxed, texts

from tensortutor.explorers import explore

VIEW = "application/vnd.jupyter.widget-view+json"


class Live:
    """The widget behind a displayed explorer."""

    def __init__(self, seen):
        reference = f"IPY_MODEL_{seen.bundle[VIEW]['model_id']}"
        line, buttons, self.canvas = ipywidgets.widget_serialization["from_json"](
            reference, None
        ).children
        self.fields = [child for child in line.children if isinstance(child, ipywidgets.Text)]
        self.buttons = buttons.children[1:]

    def type(self, *typed):
        for field, text in zip(self.fields, typed, strict=True):
            field.value = text
        return Page(self.canvas.value)


@pytest.fixture
def x():
    return torch.arange(12).view(3, 4)


@pytest.mark.parametrize("explorer", [explore.index, explore.reshape, explore.broadcast])
def test_one_output_holds_the_widget_and_a_fixed_still(notebook, explorer):
    first, second = notebook(explorer), notebook(explorer)
    assert set(first.bundle) == {VIEW, "text/html", "text/plain"}
    assert (first.html, first.text) == (second.html, second.text)
    live = Live(first)
    assert Page(live.canvas.value).rows == first.rows
    pictures = set()
    for button in live.buttons:
        button.click()
        pictures.add(live.canvas.value)
    assert len(pictures) == len(live.buttons)


def test_typing_an_index(notebook, x):
    live = Live(notebook(explore.index, x))
    for text, expected in {
        "-1, ::2": x[-1, ::2],
        " x[1:, 0] ": x[1:, 0],
        "None, ..., 3": x[..., 3],
        "[0, 2], torch.tensor([1, 3])": x[[0, 2], [1, 3]],
        "(x > 2) & ~(x % 2 == 0)": x[(x > 2) & (x % 2 == 1)],
        "x[:, 0] > 4": x[2],
    }.items():
        assert boxed(live.type(text).tables[0]) == list(map(str, expected.tolist()))


def test_typing_shapes_and_methods_shows_strides(notebook, x):
    live = Live(notebook(explore.reshape, x))
    for text in ("2, -1", "(2, 6)", "[2, 6]", "2x6", "2 6", "x.view(2, 6)"):
        assert live.type(text).rows[2][1:] == ["[2, 6]", "(6, 1)", "yes", "x's"]
    page = live.type("permute(1, 0).flatten(start_dim=0)")
    assert page.rows[2][1:] == ["[4, 3]", "(1, 4)", "no", "x's"]
    assert page.rows[3][1:] == ["[12]", "(1,)", "yes", "a copy"]
    assert texts(page.tables[-1])[:4] == ["0", "4", "8", "1"]
    live.type("T.view(-1)")
    assert "fails" in live.canvas.value and "reshape" in live.canvas.value


def test_typing_two_shapes(notebook):
    live = Live(notebook(explore.broadcast))
    assert texts(live.type("2, 1", "2").tables[-1]) == ["11", "21", "12", "22"]
    assert texts(live.type("", "2").tables[-1]) == ["11", "21"]
    live.type("2, 3", "2")
    assert "do not broadcast" in live.canvas.value


def test_typed_text_is_never_run(notebook, x, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "open('made', 'w')"
    for explorer in (explore.index, explore.reshape):
        live = Live(notebook(explorer, x))
        for text in (code, f"view({code})", "zero_()", "x.zero_()", "0] + [1", "1,,", "9**9**9"):
            live.type(text)
            assert "Type a" in live.canvas.value
        assert "img" not in live.type("<img src=x>").tags
    assert not list(tmp_path.iterdir()) and x.sum() == 66


def test_a_wrong_index_gets_its_explanation_or_else_torchs_words(notebook, x, monkeypatch):
    monkeypatch.setattr("tensortutor.errors.explain", lambda error: f"Plainly: {error}")
    assert "Plainly: index 7" in notebook(explore.index, x, start="7").text
    monkeypatch.setattr("tensortutor.errors.explain", lambda error: None)
    assert "IndexError: index 7" in notebook(explore.index, x, start="7").text


@pytest.mark.parametrize(
    ("explorer", "typed"),
    [
        (explore.reshape, ["repeat(99999, 99999)"]),
        (explore.reshape, ["expand(9999999999, 3, 4).contiguous()"]),
        (explore.reshape, ["view(" + "1, " * 30 + "12)"]),
        (explore.index, ["0, " * 100]),
        (explore.broadcast, ["99999, 99999", "1"]),
    ],
)
def test_huge_requests_are_refused(notebook, explorer, typed):
    live = Live(notebook(explorer))
    live.type(*typed)
    assert "Keep to" in live.canvas.value
