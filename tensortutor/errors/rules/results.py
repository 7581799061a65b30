"""Results that are not what they were taken for: None, a pair, a method, a list."""

import ast
import re
import sys

from tensortutor.errors.failure import Failure
from tensortutor.errors.rule import Advice, Rules
from tensortutor.errors.values import (
    UNKNOWN,
    from_torch,
    is_a,
    is_tensor,
)
from tensortutor.errors.words import (
    article,
    count,
)

rules = Rules(here="")

_PAIRS = ("max", "min", "sort", "topk", "median", "mode", "kthvalue", "cummax", "cummin")
# Names that point to a tensor even when nothing else in the line does.
_TENSOR_WORDS = {
    "to",
    "cuda",
    "cpu",
    "view",
    "unsqueeze",
    "squeeze",
    "permute",
    "backward",
    "detach",
    "item",
    "numel",
    "dim",
    "numpy",
    "requires_grad",
    "requires_grad_",
    "grad",
    "long",
    "float",
    "contiguous",
    "device",
    "zero_",
    "masked_fill",
    "softmax",
    "clone",
}


def _is_tensor_attribute(name: str) -> bool:
    return hasattr(getattr(sys.modules.get("torch"), "Tensor", None), name)


def _parts(f: Failure) -> list[ast.expr]:
    operands = [*f.args, *f.site.keywords.values()]
    return [
        part
        for operand in operands
        for part in ast.walk(operand.node)
        if isinstance(part, ast.expr)
    ]


@rules.on(r"^(?:TypeError|AttributeError).*NoneType")
def grad_is_none(f: Failure) -> Advice:
    for part in _parts(f):
        if not (isinstance(part, ast.Attribute) and part.attr == "grad"):
            continue
        owner = f.site.read(part.value)
        tensor, name = owner.value, owner.text or "x"
        if not is_tensor(tensor) or tensor.retains_grad:
            continue
        if not tensor.requires_grad:
            return (
                f"`{name}.grad` is `None` because `{name}` does not require a gradient.",
                "Create it with `requires_grad=True`. Under `no_grad`, update with "
                f"`{name} -= ...`, since `{name} = {name} - ...` makes a new, untracked tensor.",
            )
        if not tensor.is_leaf:
            return (
                f"`{name}.grad` is `None` because `{name}` was computed from other tensors, and "
                "only leaves keep their gradient.",
                f"Call `{name}.retain_grad()` before `backward`. "
                "If it is a weight, create it directly and update it in place under "
                "`torch.no_grad()`.",
            )
        if tensor.grad is None:
            return (
                f"`{name}.grad` is `None` until a `backward` call reaches `{name}`, and again "
                "after `zero_grad`.",
                f"Call `backward()` on a result computed from `{name}` first.",
            )
    return None


@rules.on(r"^(?:TypeError|AttributeError).*NoneType")
def none_used_as_tensor(f: Failure) -> Advice:
    if (
        any(operand.maker in ("backward", "step", "zero_grad") for operand in f.args)
        and f.involves_torch
    ):
        return (
            "`backward`, `step` and `zero_grad` do their work in place and return `None`.",
            "Call it on a line of its own. Afterwards, read the gradient from the input's `.grad`.",
        )
    name = getattr(f.error, "name", None) or ""
    if name == "next_functions":
        return (
            "This tensor has no `grad_fn`: it is a leaf, or was computed without tracking.",
            "Start from a result that was computed from a tensor with `requires_grad=True`.",
        )
    meets_tensor = re.search(r"'Tensor' and 'NoneType'|'NoneType' and 'Tensor'", f.message)
    if name in _TENSOR_WORDS or meets_tensor or (_is_tensor_attribute(name) and f.involves_torch):
        return (
            "This value is `None`, not a tensor.",
            "Look for a function with no `return`, or a `.grad` that is read before `backward`.",
        )
    return None


@rules.on(r"^(?:TypeError|AttributeError).*(?:torch\.return_types\.(\w+)|tuple|multiply sequence)")
def pair_used_as_tensor(f: Failure, maker: str = "") -> Advice:
    for operand in f.args:
        if type(operand.value).__module__ == "torch.return_types":
            maker = maker or type(operand.value).__name__
        elif operand.maker in _PAIRS and f.involves_torch and "argument" not in f.message:
            maker = maker or operand.maker
    if maker in _PAIRS:
        return (
            f"`{maker}` returns a pair here, the values and their indices, not one tensor.",
            "Take `.values` or `.indices`, or unpack it: `values, indices = ...`.",
        )
    if maker:
        return (
            f"`{maker.replace('_', '.')}` returns several tensors in a named tuple.",
            "Print it to see its fields and take the one you need, such as `.solution` for "
            "`lstsq`.",
        )
    return None


@rules.on(r"^(?:TypeError|AttributeError).*(?:builtin_function_or_method|'method'|'function')")
def method_not_called(f: Failure) -> Advice:
    for operand in [*f.args, *f.site.keywords.values()]:
        if not isinstance(operand.node, ast.Attribute):
            continue
        owner, name = f.site.read(operand.node.value), operand.node.attr
        if not (from_torch(owner.value) or (owner.value is UNKNOWN and f.involves_torch)):
            continue
        if name == "index" and owner.maker in _PAIRS:
            return (
                "The positions in this pair are called `indices`.",
                "Write `.indices` in place of `.index`.",
            )
        if name in ("values", "indices"):
            return (
                f"This is a plain tensor, not a `(values, indices)` pair, so `.{name}` is only a "
                "method for sparse tensors.",
                f"Drop `.{name}`, or pass `dim=` to `max` or `min` to get the pair.",
            )
        homes = [
            getattr(sys.modules.get("torch"), "Tensor", None),
            getattr(sys.modules.get("torch.nn"), "Module", None),
            sys.modules.get("torch"),
        ]
        if any(callable(getattr(home, name, None)) for home in homes):
            text = operand.text or f"x.{name}"
            if isinstance(f.site.node, ast.Subscript):
                other = f", or index `{owner.text or 'x'}.shape`" if name == "size" else ""
                return (
                    f"`{name}` is a function, so it takes round brackets, not square ones.",
                    f"Write `{text}(...)`{other}.",
                )
            return (
                f"`{text}` is a method, and without brackets it is never called.",
                f"Write `{text}()`.",
            )
    methods = [getattr(f.error, "obj", None), *(operand.value for operand in f.args)]
    for method in methods:
        if type(method) is type(len) and is_tensor(method.__self__):
            return (
                f"This is the tensor's `{method.__name__}` method itself, which was never called.",
                f"Add the brackets where it was written: `.{method.__name__}()`.",
            )
    return None


@rules.on(r"TypeError: '([\w.]+)' object is not callable")
def attribute_called(f: Failure, found: str) -> Advice:
    function = f.site.node.func if isinstance(f.site.node, ast.Call) else None
    if found == "torch.Size":
        return (
            "A shape is a value, not a method, so it takes no round brackets.",
            "Write `x.shape`, and `x.shape[0]` for one size. The method is `x.size()`.",
        )
    if found == "torch.dtype" and (f.op != "dtype"):
        return (
            "A dtype is a value, not a function.",
            "To convert, use `x.to(torch.float32)`. To read a tensor's dtype, write `x.dtype` "
            "without brackets.",
        )
    if found == "module" and from_torch(f.site.callee):
        return (
            f"`{f.op}` is a module of PyTorch, not a function.",
            "Call something inside it. For random numbers, use `torch.rand` or `torch.randn`.",
        )
    if (
        isinstance(function, ast.Attribute)
        and f.involves_torch
        and not f.passed_through("torch")
        and f.op
        in (
            "T",
            "mT",
            "ndim",
            "dtype",
            "device",
            "layout",
            "grad",
            "data",
            "requires_grad",
            "is_leaf",
            "is_cuda",
            "grad_fn",
            "values",
            "indices",
        )
    ):
        setter = (
            " To turn gradients on, call `.requires_grad_()`." if f.op == "requires_grad" else ""
        )
        return (
            f"`.{f.op}` is an attribute, not a method.",
            f"Drop the brackets after `.{f.op}`.{setter}",
        )
    if f.op == "step" and f.passed_through("optim"):
        return (
            "`step` takes no loss: it reads the gradients that `backward` left.",
            "Call `loss.backward()`, then `optimizer.step()`.",
        )
    if found in ("Tensor", "Parameter", "torch.device"):
        return (
            "Round brackets call a function, and this is a "
            + ("device." if found == "torch.device" else "tensor."),
            "Index with square brackets, and write attributes such as `.T` without any. "
            "Check too that no variable has taken a function's name, as in `sum = x.sum()`.",
        )
    return None


@rules.on(
    r"AttributeError: '(list|tuple|dict|int|float|bool|str|generator|range|torch\.Size)' object "
    r"has no attribute '(\w+)'"
)
def not_a_tensor(f: Failure, found: str, name: str) -> Advice:
    value = getattr(f.error, "obj", None)
    holds_tensors = type(value) in (list, tuple) and any(is_tensor(item) for item in value[:8])
    numeric = found in ("list", "tuple") and name in (
        "shape",
        "size",
        "reshape",
        "T",
        "t",
        "sum",
        "mean",
        "dtype",
        "argmax",
        "transpose",
        "flatten",
        "ndim",
    )
    if not _is_tensor_attribute(name) or not (
        name in _TENSOR_WORDS
        or holds_tensors
        or f.involves_torch
        or (numeric and f.torch_in_scope)
        or found == "torch.Size"
    ):
        return None
    cause = f"`.{name}` belongs to tensors, and this is {article(f'`{found}`')}."
    if f.passed_through("torch") and found != "tuple":
        return (
            f"PyTorch needs a tensor here, and was given a value of type `{found}`.",
            "Use `torch.tensor(values)` for numbers, or `torch.stack(tensors)` for tensors.",
        )
    if found in ("int", "float", "bool"):
        return (
            f"`.{name}` belongs to tensors, and this is a plain Python number, as `.item()` gives.",
            "Keep the tensor for computing and for `backward`, and use `.item()` only to print "
            "or record it.",
        )
    if found == "torch.Size":
        return (
            cause,
            f"Use `.{name}` on the tensor, not on its shape. `x.numel()` counts the elements.",
        )
    if found == "dict":
        return (
            cause,
            "Apply it to each value, as in `{key: value.to(device) for key, value in "
            "batch.items()}`.",
        )
    if holds_tensors:
        pick = (
            "Unpack it, as in `first, second = ...`, or pick one with `[0]`"
            if found == "tuple"
            else "Pick one with `[0]`, or apply it to each in turn"
        )
        return (
            f"`.{name}` belongs to tensors, and this is a {found} of {count(len(value), 'item')}.",
            f"{pick}. To make one tensor of them, use `torch.stack` or `torch.cat`.",
        )
    if found == "str":
        return (
            cause,
            "Turn the text into token ids, and those into a tensor. "
            "If you are looping over a dict, use `.values()`.",
        )
    return cause, "Make it a tensor first, with `torch.tensor(values)`."


@rules.on(
    r"unsupported operand type\(s\) for (.+?): '([\w.]+)' and '([\w.]+)'"
    r"|(not supported between) instances of '([\w.]+)' and '([\w.]+)'"
    r"|can only (concatenate) (\w+) \(not \"([\w.]+)\"\)"
)
def operand_is_not_tensor(f: Failure, _: str, left: str, right: str) -> Advice:
    other = next((kind for kind in (left, right) if kind not in ("Tensor", "Parameter")), "")
    if "torch.Size" in (left, right) or any(
        is_a(operand.value, "torch", "Size") for operand in f.args
    ):
        return (
            "A shape is a tuple of sizes, not a number.",
            "Pick one size with `x.shape[0]`, or count the elements with `x.numel()`. "
            "To extend a shape, write `(*x.shape, 1)`.",
        )
    if "tuple" in (left, right) and f.involves_torch:
        return (
            "One side is a tuple, not a tensor. `split`, `chunk`, `autograd.grad` and recurrent "
            "layers all return tuples.",
            "Unpack it or pick one item with `[0]`. For a tuple of numbers, use "
            "`torch.tensor(values)`.",
        )
    if not {left, right} & {"Tensor", "Parameter"} or not other:
        return None
    if other == "str":
        return (
            "One side is a tensor and the other is text.",
            "To print both, use an f-string: `f'loss {loss}'`. To compare tokens, use their ids.",
        )
    return (
        f"One side is a tensor and the other is of type `{other}`.",
        "Make both tensors, for example with `torch.tensor(values)`.",
    )


@rules.on(r"IndexError: tuple index out of range")
def shape_index_out_of_range(f: Failure) -> Advice:
    shape = f.arg(0)
    if f.args and f.args[0].maker == "size" and f.involves_torch:
        return (
            "The index is past the end of the tensor's shape.",
            "Dimensions count from 0, and `size(-1)` is the last. "
            "Print the shape to see how many there are.",
        )
    if not is_a(shape, "torch", "Size"):
        return None
    return (
        f"The shape is {list(shape)}, with {count(len(shape), 'size')}, and the index is past "
        "its end.",
        "Dimensions count from 0, and `shape[-1]` is the last. "
        "Check whether a reduction or an index removed one.",
    )


@rules.on(r"'generator' object is not subscriptable|object of type 'generator' has no len")
def parameters_indexed(f: Failure) -> Advice:
    source = f.args[0].maker if f.args else ""
    if source not in ("parameters", "named_parameters", "buffers", "children", "modules"):
        return None
    return (
        f"`{source}()` yields its items one at a time; it is not a list.",
        f"Wrap it: `list(model.{source}())`.",
    )


@rules.on(r"does not support the context manager protocol|AttributeError: __enter__")
def no_grad_without_brackets(f: Failure) -> Advice:
    if not f.involves_torch:
        return None
    return (
        "`with` needs a context object, and this is the class or function that makes one.",
        "Add the brackets: `with torch.no_grad():`.",
    )


rules.add(
    "shape-used-as-number",
    r"'torch.Size' object cannot be interpreted as an integer",
    "A shape is a tuple of sizes, and one integer is needed here.",
    "Pick one: `x.shape[0]`, or `len(x)`.",
)
rules.add(
    "read-only-attribute",
    r"attribute '(\w+)' of 'torch._C.\w+' objects is not writable",
    "A tensor's `{0}` can be read but not assigned.",
    "Make a new tensor and keep it: `x = x.reshape(...)` for the shape, `x = x.to(...)` for the "
    "dtype or device.",
)
rules.add(
    "read-only-attribute",
    r"'torch.Size' object does not support item assignment",
    "A tensor's shape can be read but not assigned.",
    "Use `x = x.reshape(...)`. To edit the sizes, copy them with `list(x.shape)`.",
)


@rules.on(
    r"'(?:int|float)' object is not (?:subscriptable|iterable)"
    r"|object of type '(?:int|float)' has no len"
)
def number_used_as_sequence(f: Failure) -> Advice:
    if f.passed_through("random_split"):
        return (
            "`random_split` takes a list, with one entry for each part.",
            "Write `random_split(dataset, [0.8, 0.2])`.",
        )
    source = ast.unparse(f.args[0].node) if f.args else ""
    if not (
        f.involves_torch
        and re.search(r"\.(?:ndim|(?:item|numel|dim)\(\)|size\(.+\)|shape\[[^:]+\])$", source)
    ):
        return None
    return (
        f"`{source}` is one Python number, not a sequence.",
        "Use it as it is, or count up to it with `range(...)`. All the sizes are in `x.shape`.",
    )
