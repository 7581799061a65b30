"""Lays a tensor out as labelled rows, columns and blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from tensortutor.pictures.numbers import written
from tensortutor.pictures.picture import Picture, note, side_by_side, text_picture, titled
from tensortutor.pictures.table import BLUE, ORANGE, PINK, Cell, Label, Look, Row, table
from tensortutor.pictures.values import as_tensor, read, summary
from tensortutor.pictures.window import Index, Window, unravel, window

Painter = Callable[[Index, str], Cell]

BAND_WIDTH = 90  # characters across, before blocks go on to another band
MOST_PIECES = 12
_TINTS = {"True": BLUE, "nan": PINK, "inf": ORANGE, "-inf": ORANGE}


def tensor_picture(
    x: Any,
    title: str | None = None,
    marked: torch.Tensor | None = None,
    digits: int | None = None,
) -> Picture:
    """Draw `x`. `marked` flags wrong elements, and the first of them always stays in view."""
    x = as_tensor(x)
    if x.is_nested:
        pieces = x.unbind()
        named = [(f"{title or ''}[{n}]", piece) for n, piece in enumerate(pieces)]
        row = few(named, lambda name, piece: tensor_picture(piece, name, digits=digits))
        return titled(title, f"nested, {len(pieces)} pieces", side_by_side(row))
    if marked is None:
        return painted(x, title, digits=digits)
    if marked.shape != x.shape:
        raise ValueError(f"marked has shape {list(marked.shape)}, not {list(x.shape)}.")
    view = window(x.shape, first_true(marked))
    wrong = read(marked, view)

    def paint(index: Index, text: str) -> Cell:
        return Cell(text, look=Look.WRONG if wrong[index] else Look.PLAIN)

    return painted(x, title, paint, view, digits=digits)


def first_true(mask: torch.Tensor) -> Index | None:
    if not mask.any():
        return None
    return unravel(int(mask.reshape(-1).to(torch.uint8).argmax()), mask.shape)


def few(items: Sequence[tuple[Any, ...]], draw: Callable[..., Picture]) -> list[Picture]:
    """Draw each item, or of very many the first ones and the last."""
    if len(items) <= MOST_PIECES:
        return [draw(*item) for item in items]
    gap = text_picture(f"… {len(items) - 4} more …")
    return [*(draw(*item) for item in items[:3]), gap, draw(*items[-1])]


def painted(
    x: torch.Tensor,
    title: str | None,
    paint: Painter | None = None,
    view: Window | None = None,
    *,
    detail: str | None = None,
    digits: int | None = None,
    axes: Mapping[int, str] | None = None,
) -> Picture:
    """Draw `x` under a heading. `paint` turns an element's index and text into its cell."""
    view = view or window(x.shape)
    texts = written(read(x, view), digits)
    cells = {index: (paint or _by_value)(index, text) for index, text in texts.items()}
    body = grid(view, cells, title, axes)
    return titled(title, summary(x) if detail is None else detail, body)


def _by_value(index: Index, text: str) -> Cell:
    """Tint what the eye looks for first: the pattern of a mask, and values that are not finite."""
    return Cell(text, _TINTS.get(text))


def grid(
    view: Window,
    cells: Mapping[Index, Cell],
    title: str | None = None,
    axes: Mapping[int, str] | None = None,
) -> Picture:
    """The last dimension runs across, the one before it down, and the others count blocks."""
    rank = len(view.shape)
    if not cells:
        return note("(no elements)")
    if rank == 0:
        return table([[Label("no dims"), cells[()]]])
    names = {dim: f"dim {dim}" for dim in range(rank)} | dict(axes or {})
    name = title if title and title.isidentifier() and len(title) <= 8 else ""
    columns = view.with_gaps(-1)
    widest = max(max(len(cell.text), len(cell.tag), 2) for cell in cells.values())
    rows: list[Row] = []
    for band in _bands(view, max(1, BAND_WIDTH // (len(columns) * (widest + 2) + 2))):
        if band == [None]:
            rows.append([Label("⋮")])
            continue
        if rank > 2:
            outer = names[0] if rank == 3 else f"dims 0{', ' if rank == 4 else '-'}{rank - 3}"
            heads = [[Label(f"{name}{list(block or ())}", len(columns))] for block in band]
            rows.append(_across(outer, band, heads))
        numbers = [Label("…" if column is None else str(column)) for column in columns]
        rows.append(_across(f"{names[rank - 1]} →", band, [numbers] * len(band)))
        for n, row in enumerate(view.with_gaps(-2) if rank > 1 else [0]):
            if row is None:
                rows.append([Label("⋮")])
                continue
            at = (row,) if rank > 1 else ()
            blocks = [
                [
                    Label("…") if block is None or column is None else cells[(*block, *at, column)]
                    for column in columns
                ]
                for block in band
            ]
            label = f"{names[rank - 2]} ↓ {row}" if rank > 1 and n == 0 else str(row)
            rows.append(_across(label if rank > 1 else "", band, blocks))
    return table(rows)


def _across(label: str, band: list[Index | None], parts: Sequence[Row]) -> Row:
    """One table row through every block of a band. A block of None is a gap."""
    row: list[Cell | Label] = [Label(label)]
    for n, (block, part) in enumerate(zip(band, parts, strict=True)):
        if block is None:
            row.append(Label("…"))
        else:
            row += [Label(), *part] if n and band[n - 1] is not None else part
    return row


def _bands(view: Window, most: int) -> list[list[Index | None]]:
    """Blocks grouped into horizontal bands of at most `most`."""
    if len(view.shape) < 3:
        return [[()]]
    bands: list[list[Index | None]] = []
    for prefix in _prefixes(view, ()):
        if prefix is None:
            if not bands or bands[-1] != [None]:
                bands.append([None])
            continue
        bands.append([])
        for position in view.with_gaps(-3):
            if position is not None and sum(block is not None for block in bands[-1]) >= most:
                bands.append([])
            bands[-1].append(None if position is None else (*prefix, position))
    return bands


def _prefixes(view: Window, start: Index) -> Iterator[Index | None]:
    """The indices in view of all but the last three dimensions, with None for a gap."""
    if len(start) == len(view.shape) - 3:
        yield start
        return
    for position in view.with_gaps(len(start)):
        yield from [None] if position is None else _prefixes(view, (*start, position))
