"""Every mistake in mistakes/ is really made, and must be recognised as the kind above it.

In those files "# kind" starts a group, each line is a cell, and "... " continues a cell.
"""

import re
from pathlib import Path

import pytest
import torch
from errors_support import provoke

from tensortutor.errors import diagnose, explain


def read_mistakes():
    for path in sorted((Path(__file__).parent / "mistakes").glob("*.txt")):
        for entry in re.split(r"\n+(?!\.\.\. )", path.read_text(encoding="utf-8").strip()):
            if entry.startswith("# "):
                kind = entry[2:]
            else:
                yield kind, entry.replace("\n... ", "\n")


MISTAKES = list(read_mistakes())
NEED_NO_GPU = ("cuda-not-built", "no-accelerator", "load-onto-missing-gpu")


@pytest.mark.parametrize(("kind", "code"), MISTAKES, ids=[kind for kind, _ in MISTAKES])
def test_mistake_is_explained(kind, code):
    if kind in NEED_NO_GPU and torch.cuda.is_available():
        pytest.skip("not a mistake on a machine with a GPU")
    if kind in ("cuda-not-built", "no-accelerator") and torch.backends.cuda.is_built():
        kind = "no-gpu-found"  # The same code fails for another reason, with another fix.
    if kind == "dataset-lengths-differ" and torch.__version__ < "2.11":
        pytest.skip("torch 2.10 accepts tensors of different lengths")
    error = provoke(code)
    if re.search(r"jit\.(trace|script|load)", code) and not hasattr(torch.jit, "trace"):
        kind = "no-such-function"
        assert "dropped TorchScript" in explain(error)
    explanation = diagnose(error)
    assert explanation is not None, repr(error)
    assert explanation.kind == kind
    text = explain(error)
    assert re.fullmatch(r"Cause: .+\.\n(Here: .+\.\n)?Fix: .+[.?]", text)
    assert text.count("`") % 2 == 0
    assert not re.search(r"``|\{\d\}|0x[0-9a-f]{6}|shape None", text)
