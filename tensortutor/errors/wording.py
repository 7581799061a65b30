"""One wording for a call with wrong arguments, whichever version of torch refused it.

Rules and fingerprints know the wording of torch 2.13. Torch names the faulty argument only if the
function has one form, or one form for that many arguments. Otherwise it lists the forms. Older
versions have a second form, for named dimensions, of most functions, so they list where 2.13
names. Newer versions add to each listed form why it did not match.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

_LISTS_FORMS = re.compile(
    r"(\w+)\(\) received an invalid combination of arguments - got \((.*)\), but expected one of:"
)
_REASON = re.compile(r"\s+didn't match because:.*")
_FORM = re.compile(r"^ \* \((.*)\)$", re.MULTILINE)
_NAMED = re.compile(r"\bnames? \w")
_ALIASES = {"axis": "dim", "keepdims": "keepdim"}
_WHOLE = r"int|numpy\.u?int\d+"
_SEQUENCE = r"tuple|list|torch\.Size"
#: The types that a parameter takes. One that is not listed takes the type of its own name.
_TAKES = {
    "Tensor": r"Tensor|Parameter",
    "int": _WHOLE,
    "float": rf"{_WHOLE}|bool|float|numpy\.float\d+",
    "Number": rf"{_WHOLE}|bool|float|complex|numpy\.float\d+",
    "tuple of ints": rf"{_WHOLE}|{_SEQUENCE}",
    "tuple of Tensors": _SEQUENCE,
    "torch.device": r"torch\.device|str|int",
}
_NUMERIC = ("int", "float", "Number", "tuple of ints")


class _Parameter(NamedTuple):
    type: str
    name: str
    is_required: bool
    is_positional: bool


def usual_wording(text: str, first_non_integer: Callable[[], str]) -> str:
    """The message as torch 2.13 words it. The function names a type among the call's arguments."""
    if not (call := _LISTS_FORMS.match(text)):
        return text
    text = _REASON.sub("", text)
    listed = _FORM.findall(text)
    forms = [_parameters(form) for form in listed if not _NAMED.search(form)]
    if len(forms) == len(listed):
        return text
    given = [each for each in call[2].split(", ") if each]
    if len(forms) > 1:
        forms = [f for f in forms if sum(p.is_required for p in f) <= len(given) <= len(f)]
    fault = _fault(forms[0], given, first_non_integer) if len(forms) == 1 else None
    return f"{call[1]}(){fault}" if fault else text


def _parameters(form: str) -> list[_Parameter]:
    found, is_positional = [], True
    for part in re.sub(r" = (\(.*?\)|\[.*?\])", " = ...", form).split(", "):
        declared, _, default = part.partition(" = ")
        kind, _, name = declared.rpartition(" ")
        is_positional &= part != "*"
        if kind:
            found.append(_Parameter(kind, name, not default, is_positional))
    return found


def _fault(
    form: list[_Parameter], given: list[str], first_non_integer: Callable[[], str]
) -> str | None:
    """What torch's parser says of the only form that could be meant."""
    by_place = [each for each in given if "=" not in each]
    pairs = [each.split("=", 1) for each in given if "=" in each]
    by_name = {_ALIASES.get(name, name): kind for name, kind in pairs}
    places = [parameter for parameter in form if parameter.is_positional]
    if [p.type for p in places] == ["tuple of ints"] and re.fullmatch(
        _WHOLE, (by_place or [""])[0]
    ):
        by_place = by_place[:1]  # The sizes may be given one by one.
    if len(by_place) > len(places):
        plural = "s" * (len(places) != 1)
        return f" takes {len(places)} positional argument{plural} but {len(by_place)} were given"

    doubt = None  # A tensor may hold one number, None may be allowed, and a tuple may be right.
    for place, parameter in enumerate(form):
        is_by_place = place < len(by_place)
        found = by_place[place] if is_by_place else by_name.pop(parameter.name, None)
        if found is None and parameter.is_required:
            missing = [f'"{each.name}"' for each in form[place:] if each.is_required]
            return f" missing {len(missing)} required positional arguments: {', '.join(missing)}"
        if found is None or (found == "NoneType" and not parameter.is_required):
            continue
        position = f" (position {place + 1})" * is_by_place
        must = f": argument '{parameter.name}'{position} must be {parameter.type}"
        may_fit = found == "NoneType" or (found == "Tensor" and parameter.name != "dim")
        if may_fit and parameter.type in _NUMERIC:
            doubt = doubt or f"{must}, not {found}"
        elif not re.fullmatch(_TAKES.get(parameter.type, re.escape(parameter.type)), found):
            return f"{must}, not {found}"
        elif parameter.type == "tuple of ints" and found in ("tuple", "list"):
            element = first_non_integer()
            doubt = doubt or (element and f"{must}, but found element of type {element} at pos 0")
    for name in by_name:
        if any(parameter.name == name for parameter in form):
            return f" got multiple values for argument '{name}'"
        return f" got an unexpected keyword argument '{name}'"
    return doubt
