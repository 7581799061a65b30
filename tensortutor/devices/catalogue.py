"""How torch checks each operator's devices, read from the operator table that torch ships.

torch generates its CUDA wrappers from `native_functions.yaml`. Reading the same file gives the
rule and the wrapper's name for every operator of the installed version.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Entry:
    #: The generated function that insists on one device for all arguments, if there is one.
    wrapper: str | None = None
    #: The operator has no CUDA kernel of its own: it calls other operators.
    composite: bool = False


def entry_for(operator: str) -> Entry:
    """`operator` is a name such as "add.Tensor"."""
    text = _table().get(operator, "")
    name, _, overload = operator.partition(".")
    structured = re.search(r"^  structured(: True|_delegate)", text, re.MULTILINE)
    if not structured and not re.search(r"^    (\w+, )*CUDA(, \w+)*:", text, re.MULTILINE):
        return Entry(composite="\n    CompositeExplicit" in text and "\n    CPU" not in text)
    if re.search(r"^  device_check: NoCheck", text, re.MULTILINE):
        return Entry()
    if re.search(r"\*, .*Tensor\([a-z]!\)", text.partition("->")[0]):
        name += "_out"
    if structured:
        return Entry(f"wrapper_CUDA_{name}_{overload}" if overload else f"wrapper_CUDA_{name}")
    return Entry(f"wrapper_CUDA_{overload}_{name}")


@cache
def _table() -> dict[str, str]:
    source = files("torchgen") / "packaged" / "ATen" / "native" / "native_functions.yaml"
    entries = source.read_text(encoding="utf-8").split("\n- func: ")[1:]
    return {entry.partition("(")[0]: entry for entry in entries}
