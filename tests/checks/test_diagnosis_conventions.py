"""Mistakes about torch's conventions for splitting, padding and reducing."""

import pytest
import torch
import torch.nn.functional as F

from tensortutor import CheckFailed, check

MISTAKES = [
    ("wrong-operation", lambda x: x.chunk(2), lambda x: x.split(2)),
    ("wrong-dimension", lambda x: x.amax(1), lambda x: x.amax((0, 2))),
    ("wrong-dimension", lambda x: F.pad(x, (0, 1, 2, 3)), lambda x: F.pad(x, (2, 3, 0, 1))),
    ("wrong-scale", lambda x: x.std(2) + 1, lambda x: x.std(2, correction=0) + 1),
    ("wrong-scale", lambda x: x / x.abs().amax(2, True), lambda x: x / x.abs().sum(2, True)),
    (
        "reshaped-not-permuted",
        lambda x: x.flatten().exp().view(-1, len(x)),
        lambda x: x.flatten(1).exp().T,
    ),
]


@pytest.mark.parametrize(("named", "answer", "oracle"), MISTAKES)
def test_the_mistake_is_named(named, answer, oracle):
    with pytest.raises(CheckFailed) as caught:
        check(answer, oracle, lambda draw: draw.floats("a b c>=2"))
    assert caught.value.cause == named


def test_rows_of_one_element_are_not_called_multiples():
    with pytest.raises(CheckFailed) as caught:
        check(torch.exp, torch.sigmoid, lambda draw: draw.floats("n 1"))
    assert "rows" not in caught.value.feedback
