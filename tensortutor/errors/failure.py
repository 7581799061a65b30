"""Everything that a rule may know about an exception."""

import ast
import sys
from functools import cached_property
from types import FrameType, TracebackType
from typing import Any

from tensortutor.errors.site import Site, find_site
from tensortutor.errors.values import (
    UNKNOWN,
    Operand,
    from_torch,
    is_a,
    is_tensor,
    named_parts,
    shape_of,
)
from tensortutor.errors.wording import usual_wording
from tensortutor.words import listing

_LIBRARIES = {"torch", "numpy", "matplotlib", "spacy", "tokenizers", "tensortutor", "IPython"}
_MESSAGE_LIMIT = 3000
_MOST_OPERANDS = 4
_SELECTORS = ("mask", "index", "indices", "condition")
_SELECTOR_AT = {
    "where": 0, "one_hot": 0, "embedding": 0, "masked_": 1, "take": 1, "tensor_split": 1,
    "gather": 2, "scatter": 2, "index_": 2,
}  # fmt: skip


class Failure:
    def __init__(self, error: Exception) -> None:
        self.error = error
        # A C++ cell's error quotes its own line, and the Python frames only lead to the cell.
        self.in_cpp = is_a(error, "tensortutor.cpp.errors", "CppError")
        self._learner: TracebackType | None = None
        self._below: list[FrameType] = []
        self.frames: list[FrameType] = []
        step = None if self.in_cpp else error.__traceback__
        while step is not None:
            self.frames.append(step.tb_frame)
            if _in_library(step.tb_frame):
                self._below.append(step.tb_frame)
            else:
                self._learner, self._below = step, []
            step = step.tb_next
        text = str(error).partition("\nat line ")[0] if self.in_cpp else str(error)
        self.text = text = usual_wording(text, self._first_non_integer)
        if len(text) > _MESSAGE_LIMIT:  # Workers and TorchScript put the real message last.
            text = f"{text[: _MESSAGE_LIMIT // 2]} {text[-_MESSAGE_LIMIT // 2 :]}"
        self.message = f"{type(error).__name__}: {' '.join(text.split())}"

    def _first_non_integer(self) -> str:
        """The type of what stands where a size should, in a tuple or in the call of a layer."""
        for operand in [*self.args, *self.site.keywords.values()]:
            if isinstance(operand.node, ast.List | ast.Tuple) and operand.node.elts:
                operand = self.site.read(operand.node.elts[0])
            elif type(operand.value) in (list, tuple) and operand.value:
                operand = Operand(operand.node, operand.value[0])
            elif not self.came_from_library:
                continue
            if isinstance(getattr(operand.node, "op", None), ast.Div):
                return "float"
            if isinstance(operand.node, ast.Dict):
                return "dict"
            if type(operand.value) is not int:
                return "" if operand.value is UNKNOWN else type(operand.value).__name__
        return ""

    @cached_property
    def site(self) -> Site:
        try:
            return find_site(self._learner) if self._learner else Site()
        except Exception:
            return Site()  # The message alone still makes an explanation.

    @property
    def op(self) -> str:
        """The function or operator as the learner wrote it, or ""."""
        return self.site.op

    @property
    def args(self) -> list[Operand]:
        return self.site.args

    def arg(self, position: int, keyword: str = "") -> Any:
        """The value of an argument, counting a method's tensor as the first, or UNKNOWN."""
        if keyword in self.site.keywords:
            return self.site.keywords[keyword].value
        before = self.args[: position + 1]
        if len(before) <= position or any(isinstance(a.node, ast.Starred) for a in before):
            return UNKNOWN
        return before[position].value

    def shape(self, position: int = 0) -> list[int] | None:
        """The shape of an argument, if the failing operation received it as it stands."""
        return None if self.layer is not None else shape_of(self.arg(position))

    def name(self, position: int, default: str) -> str:
        """An argument as it was written, for use in a fix."""
        if position >= len(self.args) or self.layer is not None:
            return default
        operand = self.args[position]
        plausible = is_tensor(operand.value) or operand.value is UNKNOWN
        quotable = not isinstance(operand.node, ast.Starred | ast.Slice | ast.ListComp)
        return (operand.text if plausible and quotable else "") or default

    @property
    def x(self) -> str:
        return self.name(0, "x")

    @cached_property
    def tensors(self) -> list[Operand]:
        """The operands that are known to be tensors, including those inside a list."""
        found = []
        for operand in [*self.args, *self.site.keywords.values()]:
            if isinstance(operand.node, ast.List | ast.Tuple):
                found += [self.site.read(item) for item in operand.node.elts]
            elif type(operand.value) in (list, tuple):
                found += [
                    Operand(ast.Subscript(operand.node, ast.Constant(i), ast.Load()), item)
                    for i, item in enumerate(operand.value[: _MOST_OPERANDS + 1])
                ]
            else:
                found.append(operand)
        return [operand for operand in found if operand.shape is not None and operand.text]

    @property
    def selectors(self) -> list[Operand]:
        """The arguments that are the operation's mask or its indices, where that is known."""
        if isinstance(self.site.node, ast.Subscript):
            return self.args[1:]
        named = [value for name, value in self.site.keywords.items() if name.endswith(_SELECTORS)]
        if self.layer is not None:
            return self.args[:1] if self.passed_through("embedding") else named
        place = next((at for op, at in _SELECTOR_AT.items() if self.op.startswith(op)), None)
        return named or ([] if place is None else self.args[place : place + 1])

    @cached_property
    def involves_torch(self) -> bool:
        """Evidence that an error of Python's own wording has to do with PyTorch."""
        if self.tensors or self.passed_through("torch"):
            return True
        nodes = [self.site.node, *(operand.node for operand in self.args)]
        if isinstance(self.site.node, ast.stmt):  # A statement's body is not what failed.
            del nodes[0]
        return any(
            from_torch(self.site.read(part).value)
            for node in nodes
            if node is not None
            for part in ast.walk(node)
            if isinstance(part, ast.Name | ast.Attribute)
        )

    @property
    def torch_in_scope(self) -> bool:
        return self._learner is not None and "torch" in self._learner.tb_frame.f_globals

    @cached_property
    def layer(self) -> Any:
        """The innermost of PyTorch's own modules that was running, or None."""
        for frame in reversed(self._below):
            owner = frame.f_locals.get("self")
            if frame.f_code.co_name == "forward" and is_a(owner, "torch.nn", "Module"):
                return owner
        return None

    @property
    def place(self) -> str:
        """Which part of a model was running, by its name in `named_modules`, or ""."""
        calls = [frame for frame in self.frames if frame.f_code.co_name == "_call_impl"]
        running = [frame.f_locals.get("self") for frame in calls]
        for model in running[:-1]:
            for name, part in named_parts(model):
                if part is running[-1]:
                    kind, whole = type(part).__name__, type(model).__name__
                    return f"The error is in the layer `{name}` (`{kind}`) of `{whole}`."
        return ""

    def inner(self, name: str) -> Any:
        """A variable of the innermost PyTorch function that has one of this name, or UNKNOWN."""
        for frame in reversed(self._below):
            if _package(frame) == "torch" and name in frame.f_locals:
                return frame.f_locals[name]
        return UNKNOWN

    @property
    def came_from_library(self) -> bool:
        return bool(self._below)

    def passed_through(self, *names: str) -> bool:
        """Whether the error came out of a library function or module with one of these names."""
        return any(
            frame.f_code.co_name in names
            or not set(names).isdisjoint(str(frame.f_globals.get("__name__")).split("."))
            for frame in self._below
        )

    def describe_operands(self, aspect: str) -> str:
        """For example "`a` has shape [2, 3] and `b` has shape [4]."."""
        if not aspect:
            return ""
        operands = self.tensors
        if (
            aspect == "selector dtype"
        ):  # The mask or index, and not the tensor that it selects from.
            operands = [t for t in self.selectors if t.dtype and t.text]
        facts = {operand.text: _describe(operand, aspect) for operand in operands}
        if aspect == "device" and len(set(facts.values())) < 2:
            return ""
        phrases = [f"`{text}` {fact}" for text, fact in facts.items()][:_MOST_OPERANDS]
        return f"{listing(phrases)}." if phrases else ""


def _describe(operand: Operand, aspect: str) -> str:
    if aspect.endswith("dtype"):
        return f"is {operand.dtype}"
    if aspect == "device":
        return f"is on {operand.value.device}"
    return f"has shape {operand.shape}"


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _in_library(frame: FrameType) -> bool:
    package = _package(frame)
    # Code run by `exec` in a bare namespace has no module name, or that of the builtins.
    return package in _LIBRARIES or (package in sys.stdlib_module_names and package != "builtins")
