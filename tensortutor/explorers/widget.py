"""Text boxes above a picture that follows them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tensortutor import transient
from tensortutor.pictures.picture import Picture, in_kernel, note, stacked

# ipywidgets marks a widget whose kernel is gone. Its controls would still take input.
_WHEN_STOPPED = """<style>
.tensortutor-stopped, .jupyter-widgets-disconnected.tensortutor-controls {display: none !important}
.jupyter-widgets-disconnected .tensortutor-stopped {display: block !important}
</style><p class="tensortutor-stopped">The kernel has stopped. Run this cell to explore.</p>"""

_IF_DEAD = "If you see no explorer above, run this cell again. Or click here for its first picture."
# JupyterLab puts "model not found" in the place of a dead widget, which is the output above.
_HIDE_ERROR = """<style>
.jp-OutputArea-child:has(+ * .tensortutor-still):has(.jp-OutputArea-output.jupyter-widgets)
{display: none}
</style>"""


@dataclass(frozen=True)
class Box:
    """A text box with the code that surrounds it, as in `x[` and `]`."""

    before: str
    start: str
    after: str
    width: int  # pixels


def display_explorer(
    boxes: Sequence[Box], examples: Sequence[Sequence[str]], draw: Callable[..., Picture]
) -> None:
    """Display one output: the live widget, and its starting picture for where widgets don't run."""
    first = draw(*(box.start for box in boxes))
    typed = ", ".join(f"`{box.before}{box.start}{box.after}`" for box in boxes)
    still = stacked([note(f"Explorer, at {typed}. Run this cell in Jupyter to change it."), first])
    if not in_kernel():
        still.display()
        return
    from IPython.display import display

    widget = _build(boxes, examples, draw, first)
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({**still._repr_mimebundle_(), transient.WIDGET_VIEW: view}, raw=True)
    if transient.widgets_are_saved:  # Once reopened, a widget is dead and hides its still picture.
        folded = f'<details class="tensortutor-still"><summary>{_IF_DEAD}</summary>{first.html}'
        display({"text/html": f"{_HIDE_ERROR}{folded}</details>"}, raw=True)


def _build(
    boxes: Sequence[Box],
    examples: Sequence[Sequence[str]],
    draw: Callable[..., Picture],
    first: Picture,
) -> Any:
    import ipywidgets as widgets

    canvas = widgets.HTML(_framed(first))
    fields = [widgets.Text(box.start, layout={"width": f"{box.width}px"}) for box in boxes]

    def redraw(change: Any) -> None:
        canvas.value = _framed(draw(*(field.value for field in fields)))

    def button(example: Sequence[str]) -> Any:
        def fill(clicked: Any) -> None:
            for field, text in zip(fields, example, strict=True):
                field.value = text

        made = widgets.Button(description=_caption(example), layout={"width": "auto"})
        made.on_click(fill)
        return made

    def code(text: str) -> Any:
        return widgets.Label(text, style={"font_family": "monospace"}, layout={"margin": "2px 6px"})

    line = []
    for box, field in zip(boxes, fields, strict=True):
        field.observe(redraw, "value")
        line += [code(box.before), field, code(box.after)]
    buttons = [widgets.Label("Try"), *map(button, examples)]
    rows = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in (line, buttons)]
    return widgets.VBox([*(row.add_class("tensortutor-controls") for row in rows), canvas])


def _caption(example: Sequence[str]) -> str:
    return example[0] if len(example) == 1 else " + ".join(f"[{text}]" for text in example)


def _framed(picture: Picture) -> str:
    """Borrow the styles of an ordinary output, so that the live picture looks like the others."""
    style = "line-height:normal;margin-top:8px"
    return f'<div class="jp-RenderedHTMLCommon" style="{style}">{_WHEN_STOPPED}{picture.html}</div>'
