"""Really makes a mistake, as a notebook cell would, and hands back the exception."""

import io
import linecache
import warnings

import numpy as np
import torch
from torch import nn
from torch.nn.utils import rnn
from torch.utils import data


def saved(value):
    file = io.BytesIO()
    torch.save(value, file)
    file.seek(0)
    return file


def namespace():
    """The variables that every mistake may use."""
    return {
        "__name__": "__main__",
        "io": io,
        "np": np,
        "torch": torch,
        "nn": nn,
        "F": nn.functional,
        "rnn": rnn,
        "DataLoader": data.DataLoader,
        "data": data,
        "saved": saved,
        "x": torch.arange(6.0).view(2, 3),
        "v": torch.arange(4.0),
        "cube": torch.zeros(2, 3, 4),
        "ids": torch.tensor([0, 2, 1]),
        "mask": torch.tensor([True, False, True]),
        "w": torch.ones(3, requires_grad=True),
        "arr": np.ones((2, 3)),
    }


def provoke(code, with_source=True):
    filename = f"<cell {hash(code)} {with_source}>"
    if with_source:
        linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compiled = compile(code, filename, "exec")
        try:
            exec(compiled, namespace())
        except Exception as error:
            return error
    raise AssertionError(f"Nothing was raised by: {code}")
