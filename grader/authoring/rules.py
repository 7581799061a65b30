"""The behaviour that a check demands, read from its call, so that the prompt can state it."""

import ast
import re
from contextlib import suppress
from typing import Any

from grader.errors import UserError
from tensortutor.cell_code import parse_cell

Rules = dict[str, Any]
_WORTH_LINE = re.compile(r"^(\*\*Rules:\*\* .*)?\*[\d.]+ points?[.,].*\*$", re.MULTILINE)

# Each option of `check` that demands something, the value at which it does, and its words.
_DEMANDS = {
    "prediction": (True, "predict without calling torch"),
    "in_place": (True, "change the first argument in place"),
    "view": (True, "return a view"),
    "copy": (True, "share no memory with the inputs"),
    "loops": (False, "no Python loop"),
    "gradients": (True, "let gradients flow"),
}


def check_calls(code: str | ast.AST) -> list[ast.Call]:
    return [
        node
        for node in ast.walk(parse_cell(code) if isinstance(code, str) else code)
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "check"
    ]


def rules_of(call: ast.Call) -> Rules:
    options = {
        keyword.arg: ast.literal_eval(keyword.value)
        for keyword in call.keywords
        if keyword.arg in (*_DEMANDS, "without", "unchanged")
    }
    rules = {key: value for key, (value, _) in _DEMANDS.items() if options.get(key) == value}
    if options.get("without"):
        rules["without"] = options["without"]
    if options.get("unchanged", True):
        rules["unchanged"] = True
    return rules


def public_rules(calls: list[ast.Call]) -> Rules:
    return {k: v for call in calls if not is_hidden(call) for k, v in rules_of(call).items()}


def is_hidden(call: ast.Call) -> bool:
    return any(keyword.arg == "hidden" for keyword in call.keywords)


def unfair_demand(calls: list[ast.Call]) -> tuple[int, str] | None:
    """The line of a hidden call that demands more than the public ones, and what it demands."""
    public = public_rules(calls)
    for call in filter(is_hidden, calls):
        for option, value in rules_of(call).items():
            if public.get(option) != value:
                problem = (
                    f"A hidden test may not demand {option}={value}: the public check does not."
                )
                return call.lineno, problem
    return None


def require_fair(cell_name: str, tests: str) -> None:
    """For tests that an instructor may have corrected in a course's source/."""
    with suppress(SyntaxError, ValueError):  # Only literal options can be compared.
        if unfair := unfair_demand(check_calls(tests)):
            raise UserError(
                f"In {cell_name}, line {unfair[0]}: {unfair[1]} Change both calls alike."
            )


def worth_line(points: float, rules: Rules | None) -> str:
    """What stands under a prompt. A written question has no rules."""
    worth = f"{points:g} point{'s' * (points != 1)}"
    if rules is None:
        return f"*{worth}, marked by hand. Double-click the cell below to write your answer.*"
    words = _in_words(rules)
    return f"**Rules:** {'; '.join(words)}. " * bool(words) + f"*{worth}.*"


def with_worth_line(prompt: str, points: float, tests: str | None) -> str:
    """The prompt, stating these points and the rules that `tests` have now."""
    with suppress(SyntaxError, ValueError):
        rules = None if tests is None else public_rules(check_calls(tests))
        return _WORTH_LINE.sub(worth_line(points, rules), prompt, count=1)
    return prompt


def _in_words(rules: Rules) -> list[str]:
    words = [text for key, (_, text) in _DEMANDS.items() if key in rules]
    if "without" in rules:
        words.append("do without " + ", ".join(f"`{name}`" for name in rules["without"]))
    if "unchanged" in rules and not {"prediction", "in_place"} & set(rules):
        words.append("leave the inputs unchanged")
    return words
