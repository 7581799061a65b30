"""Names that PyTorch does not have: misspellings, and habits from elsewhere."""

import difflib
import sys

from tensortutor.errors.failure import Failure
from tensortutor.errors.rule import Advice, Rules
from tensortutor.errors.rules.constructors import misspelt_method
from tensortutor.errors.rules.usage import USAGE
from tensortutor.errors.values import UNKNOWN, attribute, is_a, package_of
from tensortutor.facts import STEP_ORDER

rules = Rules(here="")

_INSTEAD = {
    "astype": "`x.to(torch.float32)`, or a shorthand such as `x.float()`",
    "copy": "`x.clone()`",
    "append": (
        "a Python list to collect the pieces, then one `torch.stack(pieces)` or `torch.cat(pieces)`"
    ),
    "extend": "`torch.cat([x, more])`",
    "expand_dims": "`x.unsqueeze(dim)`",
    "newaxis": "`None`, as in `x[:, None]`",
    "array": "`torch.tensor(data)`",
    "ndarray": "`torch.Tensor`",
    "constant": "`torch.tensor(data)`",
    "identity": "`torch.eye(n)`",
    "power": "`x ** n`",
    "length": "`len(x)` or `x.numel()`",
    "len": "`len(x)` or `x.numel()`",
    "rank": "`x.dim()`",
    "dims": "`x.dim()` or `x.shape`",
    "sizes": "`x.shape`",
    "strides": "`x.stride()`",
    "to_numpy": "`x.numpy()`",
    "to_list": "`x.tolist()`",
    "value": "`x.item()`",
    "reverse": "`x.flip(0)`",
    "fill": "`x.fill_(value)`",
    "average": "`x.mean()`",
    "avg": "`x.mean()`",
    "reduce_sum": "`x.sum(dim)`",
    "reduce_mean": "`x.mean(dim)`",
    "array_split": "`x.tensor_split(n)`",
    "array_equal": "`torch.equal(a, b)`",
    "take_along_axis": "`x.gather(dim, index)`",
    "shuffle": "`x[torch.randperm(len(x))]`",
    "uniform": "`torch.rand(size)`",
    "gpu": "`x.to('cuda')`",
    "zero_grad": "`x.grad = None` on a tensor, or `optimizer.zero_grad()`",
    "parameters": "a list of the tensors themselves, as in `torch.optim.SGD([w], lr=0.1)`",
    "gradient": "`x.grad`",
    "inv": "`torch.linalg.inv(x)`",
}
_ON_MODULES = {
    "device": "`next(model.parameters()).device`",
    "dtype": "`next(model.parameters()).dtype`",
    "shape": "the shape of its weight or its output, as in `layer.weight.shape`",
    "grad": "a parameter's gradient, as in `layer.weight.grad`",
    "backward": "`loss.backward()`, on the loss that you computed",
    "step": "`optimizer.step()`",
    "fit": "a loop of your own: compute the loss, call `backward`, then `optimizer.step()`",
    "predict": "`model(x)`",
    "save": "`torch.save(model.state_dict(), path)`",
    "load": "`model.load_state_dict(torch.load(path))`",
}
_HOMES = (
    "torch",
    "torch.nn",
    "torch.nn.functional",
    "torch.linalg",
    "torch.autograd",
    "torch.optim",
    "torch.utils.data",
    "torch.nn.utils.rnn",
    "torch.cuda",
)
_IMPORTS = {
    "torch": "import torch",
    "nn": "from torch import nn",
    "F": "import torch.nn.functional as F",
    "optim": "from torch import optim",
    "DataLoader": "from torch.utils.data import DataLoader",
    "Dataset": "from torch.utils.data import Dataset",
    "TensorDataset": "from torch.utils.data import TensorDataset",
    "pad_sequence": "from torch.nn.utils.rnn import pad_sequence",
    "pack_padded_sequence": "from torch.nn.utils.rnn import pack_padded_sequence",
    "pad_packed_sequence": "from torch.nn.utils.rnn import pad_packed_sequence",
    "Tensor": "from torch import Tensor",
}


def _closest(name: str, names: list[str]) -> str:
    # A name that differs only in case or underscores beats any other near miss.
    plain = {
        known.lower().replace("_", ""): known
        for known in sorted(names, reverse=True)
        if known[0] != "_" and known != name
    }
    matches = difflib.get_close_matches(name.lower().replace("_", ""), plain, n=1, cutoff=0.8)
    # In a short name, two swapped letters fall below the cutoff.
    swaps = (name[:i] + name[i + 1] + name[i] + name[i + 2 :] for i in range(len(name) - 1))
    matches = matches or [swapped for swapped in swaps if swapped in plain]
    return plain[matches[0]] if matches else ""


def _home(name: str) -> str:
    """The full name of a function or class that lives in one of PyTorch's usual modules."""
    for module in _HOMES:
        if module in sys.modules and callable(vars(sys.modules[module]).get(name)):
            return f"{module}.{name}"
    return ""


@rules.on(r"AttributeError: '(?:Tensor|Parameter)' object has no attribute '(\w+)'")
def no_such_tensor_attribute(f: Failure, name: str) -> Advice:
    cause = f"Tensors have no `{name}`."
    if name in ("items", "keys") and f.arg(0) is not UNKNOWN and f.arg(0).numel() > 1:
        return (
            f"{cause} That is a method of dicts, and `{f.x}` is a tensor.",
            "If it can be either, test which with `isinstance`. Otherwise look at what made it.",
        )
    if name in _INSTEAD:
        return cause, f"Use {_INSTEAD[name]}."
    if home := _home(name):
        return (
            f"`{name}` is a function, not a method of tensors.",
            f"Write `{USAGE.get(name, home + '(x, ...)')}`.",
        )
    if close := _closest(name, dir(sys.modules["torch"].Tensor)):
        return cause, f"Did you mean `{close}`?"
    return (
        cause,
        "Check that this variable holds what you think it does. "
        "Type its name and a dot, then press Tab, to see what a tensor has.",
    )


@rules.on(
    r"module '(torch(?:\.[\w.]+)?)' has no attribute '(\w+)'"
    r"|cannot import name '(\w+)' from '(torch(?:\.[\w.]+)?)'"
)
def no_such_function(f: Failure, module: str, name: str) -> Advice:
    if "cannot import" in f.message:
        module, name = name, module
    cause = f"`{module}` has no `{name}`."
    if module == "torch.jit" and not hasattr(sys.modules[module], "trace"):
        return (
            f"{cause} This version of PyTorch has dropped TorchScript.",
            "Use `torch.export.export(model, (x,))`, with `torch.export.save` and "
            "`torch.export.load`. A TorchScript file needs an older PyTorch.",
        )
    close = _closest(name, dir(sys.modules[module]))
    if close.lower() == name.lower():
        return cause, f"Letter case matters: write `{module}.{close}`."
    if name in _INSTEAD:
        return cause, f"Use {_INSTEAD[name]}."
    if home := _home(name):
        return cause, f"It lives elsewhere: `{home}`."
    if hasattr(sys.modules["torch"].Tensor, name):
        return cause, f"It belongs to the tensor itself: `{USAGE.get(name, 'x.' + name)}`."
    return (
        cause,
        f"Did you mean `{module}.{close}`?"
        if close
        else f"Type `{module}.` and press Tab to see what it has.",
    )


@rules.on(r"AttributeError: '([\w.]+)' object has no attribute '(\w+)'")
def no_such_module_attribute(f: Failure, kind: str, name: str) -> Advice:
    owner = getattr(f.error, "obj", None)
    cause = f"`{kind}` has no `{name}`."
    if is_a(owner, "torch.optim", "Optimizer"):
        return (
            cause,
            f"{STEP_ORDER}. Settings such as `lr` are in `optimizer.param_groups`.",
        )
    if is_a(owner, "torch.utils.data", "DataLoader"):
        return (
            cause,
            "Take a batch from it first, with `for batch in loader:` or `next(iter(loader))`.",
        )
    if is_a(owner, "torch.utils.data", "Dataset") and hasattr(sys.modules["torch"].Tensor, name):
        return (
            cause,
            "A dataset is a collection of samples: use `len(dataset)`, or `dataset[0]` for one.",
        )
    if is_a(owner, "torch", "device"):
        return (
            cause,
            "A device has only `.type` and `.index`. To look for a GPU, use "
            "`torch.cuda.is_available()`.",
        )
    if not f.passed_through("module") or not is_a(f.inner("self"), "torch.nn", "Module"):
        return None
    owner = f.inner("self")
    if name in _ON_MODULES:
        return cause, f"Use {_ON_MODULES[name]}."
    if advice := misspelt_method(owner, "__init__"):
        return advice
    if kind.endswith("DataParallel"):
        return f"{cause} It only wraps your model.", f"Write `model.module.{name}`."
    members = [
        member
        for store in ("_parameters", "_buffers", "_modules")
        for member in attribute(owner, store)
    ]
    if close := _closest(name, [*members, *dir(sys.modules["torch.nn"].Module)]):
        return cause, f"Did you mean `{close}`?"
    if longer := [member for member in members if name in member.split("_")]:
        return f"{cause} It has `{longer[0]}`.", f"Did you mean `{longer[0]}`?"
    if hasattr(sys.modules["torch"].Tensor, name):
        return (
            f"`.{name}` belongs to tensors, and this is the module `{kind}`.",
            "Call the module on an input first, and use the tensor that it returns.",
        )
    if package_of(owner) == "torch":
        return cause, "Check the spelling. `dir(model)` lists all that a module has."
    return (
        cause,
        f"If it is your own class, assign `self.{name}` in `__init__`, then run the cell again "
        "and make a new instance.",
    )


@rules.on(r"NameError: name '(\w+)' is not defined")
def not_imported(f: Failure, name: str) -> Advice:
    if name in _IMPORTS:
        return (
            f"`{name}` has not been imported in this session. "
            "Restarting the kernel forgets every import.",
            f"Run the notebook's first cell, or `{_IMPORTS[name]}`.",
        )
    if f.torch_in_scope and name in ("cuda", "cpu", "mps"):
        return (
            f"There is no variable `{name}`. A device's name is a string.",
            f"Write `'{name}'`, in quotes.",
        )
    if f.torch_in_scope and (
        name in ("tensor", "float32", "float64", "float16", "int64")
        or USAGE.get(name, "").startswith("torch.")
    ):
        return f"`{name}` is PyTorch's, so it needs its prefix.", f"Write `torch.{name}`."
    return None


rules.add(
    "package-name",
    r"No module named '(?:pytorch|PyTorch|Torch)'",
    "The project is called PyTorch, but its package is `torch`.",
    "Write `import torch`.",
)
rules.add(
    "torch-not-installed",
    r"No module named 'torch'",
    "PyTorch is not installed in the Python that runs this notebook.",
    "Choose the course's kernel, or start JupyterLab with `tensortutor lab`.",
)
rules.add(
    "no-such-submodule",
    r"No module named '(torch\.[\w.]+)'",
    "PyTorch has no module `{0}`.",
    "Check the spelling. Import a class or function with `from`, as in "
    "`from torch.utils.data import DataLoader`.",
)
