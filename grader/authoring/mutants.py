"""Small ways to damage a piece of Python: change a constant or an operator, or drop a step."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_MODULES = {"torch", "F", "nn", "np", "math"}


class Mutant(NamedTuple):
    line: int
    change: str
    source: str


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source: str, lines: range) -> Iterator[Mutant]:
    """Every distinct program that differs from `source` by one change within `lines`."""
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for place, node in enumerate(ast.walk(tree)):
        line = getattr(node, "lineno", 0)
        for replacement in _replacements(node) if line in lines else ():
            damaged = copy.deepcopy(tree)
            target = list(ast.walk(damaged))[place]
            text = ast.unparse(
                ast.fix_missing_locations(_Replace(target, replacement).visit(damaged))
            )
            if text not in seen:
                seen.add(text)
                yield Mutant(line, f"{_first_line(node)}  →  {_first_line(replacement)}", text)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(value=float(number)):
            yield ast.Constant(number + 1)
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
        case ast.Compare(ops=[comparison]):
            yield _with(node, ops=[_OPERATORS[type(comparison)]()])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T" | "mT"):
            yield inner
        case ast.With(body=body):
            yield ast.If(ast.Constant(True), body, [])
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()
        case ast.Call(func=function, args=arguments, keywords=keywords):
            if isinstance(function, ast.Attribute) and _root(function) not in _MODULES:
                yield function.value
            elif arguments and not isinstance(arguments[0], ast.Starred):
                yield arguments[0]
            for keyword in keywords:
                yield _with(node, keywords=[other for other in keywords if other is not keyword])


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _root(node: ast.AST) -> str | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _first_line(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node)).split("\n")[0]
