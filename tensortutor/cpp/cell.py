"""Sorts a cell into definitions and statements, and writes the C++ file that it stands for.

This is no C++ parser. It only finds where each top-level piece ends and what kind it is, and leaves
every judgement of the code to the compiler.
"""

import re
from dataclasses import dataclass
from functools import cached_property

CELL_FILE = "cell"
FIRST_LINE = 2  # the editor counts the `%%cpp` line

_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?\*/
      | R"(?P<mark>[^\s()\\]{0,16})\(.*?\)(?P=mark)"
      | "(?:\\.|[^"\\\n])*" | (?P<number>\b\d[\w']*) | '(?:\\.|[^'\\\n])+'""",
    re.S | re.X,
)
_DIRECTIVE = re.compile(r"#(?:\\\n|[^\n])*")
_CONTROL = r"(?:if|else|for|while|do|switch|try|catch|return|throw|delete|goto)\b"
_FUNCTION = re.compile(
    rf"(?!{_CONTROL})(?P<result>(?:\[\[.*?\]\]|decltype\(auto\)|<[^;{{}}]*>|[\w\s:*&])+?[\s*&>])"
    r"(?P<name>(?:\w+::)*(?:operator\s*(?:\(\)|[^\w\s(]+)|~?\w+))\s*\((?P<parameters>.*)\)"
    r"\s*(?:const\s*)?(?:noexcept\s*)?(?:->[^={}]+)?(?:try\s*)?",
    re.S,
)
_OPERATORS = re.compile(r"TORCH_LIBRARY\w*\s*\(\s*(\w+)")
_BLOCK_HEAD = re.compile(r'TORCH_LIBRARY\w*\s*\(|(?:inline\s+)?namespace\b|extern\s*"|\w+::~?\w+\(')
_DEFINITION = re.compile(r"(?:using|typedef|template|struct|class|union|enum|namespace|extern)\b")
_DECLARATION = re.compile(rf"(?!{_CONTROL})(?:<[^;=]*>|[\w\s:*&])+?[\s*&>](\w+)\s*[=;({{\[]")
_SLOW_PARTS = re.compile(
    r"\b(?:nn|optim|jit|serialize|enumtype|nested|mps|xpu|profiler)\s*::"
    r"|\btorch\s*::\s*(?:nn|optim|jit|data|save|load|OrderedDict|ExpandingArray)\b"
    r"|\bAutogradContext\b|\bgrad_fn\b.*\bnext_edges\b"
)
_IN_PRELUDE = re.compile(
    r'#\s*include\s*[<"](?:torch/(?:torch|all|extension)\.h|cassert|assert\.h)[>"]'
)


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    code: str  # with comments and literals blanked
    head: str | None  # what precedes the body, in a function or a block such as a namespace


@dataclass(frozen=True)
class Function:
    name: str
    parameters: str

    @property
    def parameter_names(self) -> list[str]:
        flat = self.parameters
        while (flatter := re.sub(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}", " ", flat)) != flat:
            flat = flatter
        found = (re.search(r"[\w*&]\W*?[\s*&](\w+)\s*$", p.split("=")[0]) for p in flat.split(","))
        return [match[1] if match else "" for match in found]


class Cell:
    def __init__(self, source: str) -> None:
        self.source = source.lstrip("\ufeff").replace("\r\n", "\n")
        self.code = _NOT_CODE.sub(_blank, self.source)
        self.pieces = _split(self.code)

    @cached_property
    def _defined(self) -> list[re.Match[str]]:
        return [m for piece in self.pieces if (m := _FUNCTION.fullmatch(piece.head or ""))]

    @property
    def is_program(self) -> bool:
        return any(match["name"] == "main" for match in self._defined)

    @cached_property
    def functions(self) -> list[Function]:
        """Those that Python gets: not templates, overloaded or `static` ones, nor a program's."""
        names = [match["name"] for match in self._defined]
        return [
            Function(match["name"], match["parameters"])
            for match in self._defined
            if match["name"].isidentifier()
            and names.count(match["name"]) == 1
            and not re.search(r"\b(?:template|static|consteval)\b", match["result"])
            and not re.search(r"\bauto\b|\.\.\.", match["parameters"])
            and not self.is_program
        ]

    @property
    def operator_namespaces(self) -> set[str]:
        return set(_OPERATORS.findall(self.code))

    @property
    def needs_all_of_torch(self) -> bool:
        return bool(_SLOW_PARTS.search(self.code))

    @property
    def is_blank(self) -> bool:
        """Whether this is an untouched exercise, whose fate is known without compiling it."""
        bodies = [p.code[len(p.head) :] for p in self.pieces if p.head is not None]
        return (
            bool(self.functions)
            and not self.statements
            and all("".join(body.split()) == "{not_attempted();}" for body in bodies)
        )

    def mentions_function(self, name: str) -> bool:
        return bool(re.search(rf"(?<![\w.:]){re.escape(name)}\s*\(", self.code))

    @cached_property
    def statements(self) -> list[Piece]:
        """What goes into `main`. A variable stays outside it if a later definition uses it."""
        if self.is_program:
            return []
        statements: list[Piece] = []
        used_later: set[str] = set()
        for piece in reversed(self.pieces):
            declared = _DECLARATION.match(piece.code)
            if (
                piece.head is not None
                or _DEFINITION.match(piece.code)
                or (piece.code.startswith("#") and not re.match(r"#\s*pragma", piece.code))
                or (declared and declared[1] in used_later)
            ):
                used_later |= _free_names(piece)
            elif piece.code != ";":
                statements.insert(0, piece)
        return statements

    def translation_unit(self, folder: str = "") -> str:
        """`folder` goes before the file names in the compiler's messages."""

        def placed(piece: Piece) -> str:
            line = self.source.count("\n", 0, piece.start) + FIRST_LINE
            column = piece.start - self.source.rfind("\n", 0, piece.start) - 1
            text = self.source[piece.start : piece.end]
            if _IN_PRELUDE.match(text):
                return ""
            return f'#line {line} "{folder}{CELL_FILE}"\n{" " * column}{text}\n'

        parts = [placed(piece) for piece in self.pieces if piece not in self.statements]
        if self.statements:
            # #if and its kin may surround statements as well as definitions.
            inside = [
                piece
                for piece in self.pieces
                if piece in self.statements or re.match(r"#\s*(?:if|el|endif)", piece.code)
            ]
            last = self.source.rstrip().count("\n") + FIRST_LINE
            end = f'#line {last} "{folder}{CELL_FILE}"\n}}\n'
            parts += ["int main() {\n", *map(placed, inside), end]
        if self.functions:
            parts.append(f'#line 1 "{folder}bindings"\n')
            parts += [f"void tensortutor_{f.name}({_types(f)});\n" for f in self.functions]
            parts += [f"TENSORTUTOR_OFFER({f.name})\n" for f in self.functions]
        return "".join(parts)

    def quote(self, line: int, column: int | None = None) -> str:
        """The cell's line as the editor numbers it, with a caret under the column."""
        lines = self.source.split("\n")
        if not 0 <= line - FIRST_LINE < len(lines):
            return ""
        text = lines[line - FIRST_LINE].replace("\t", " ").rstrip()
        if column:  # the compiler counts bytes
            column = len(text.encode(errors="replace")[: column - 1].decode(errors="ignore")) + 1
        quoted = f"{line:4} | {text[:200]}"
        return f"{quoted}\n     | {'^':>{column}}" if column and column <= 200 else quoted


def _types(function: Function) -> str:
    """The parameters, without default values whose literals were blanked."""
    return re.sub(r"'\s*'", "'x'", re.sub(r'"\s*"', '""', function.parameters))


def _free_names(piece: Piece) -> set[str]:
    """The names that a definition uses and does not itself declare."""
    used = set(re.findall(r"(?<![\w.:])[A-Za-z_]\w*", piece.code))
    if piece.head is None:
        return used
    own = re.findall(r"(?<!\w)(?!return|else)(?:\w+|\w>)[*&]* +(\w+)\s*[=,;){(:]", piece.code)
    return used - set(own)


def _blank(match: re.Match[str]) -> str:
    text = match[0]
    if match["number"]:
        return text
    spaces = re.sub(r"[^\n]", " ", text)
    return spaces if text[0] == "/" else f"{text[-1]}{spaces[2:]}{text[-1]}"


def _split(code: str) -> list[Piece]:
    pieces, position = [], 0
    while found := re.compile(r"\S").search(code, position):
        start = found.start()
        directive = _DIRECTIVE.match(code, start)
        position, head = (directive.end(), None) if directive else _piece_end(code, start)
        text = code[start:position].rstrip()
        pieces.append(Piece(start, start + len(text), text, head))
    return pieces


def _piece_end(code: str, start: int) -> tuple[int, str | None]:
    depth, head, ends_with_brace = 0, None, False
    for mark in re.compile(r"[(\[{}\]);]").finditer(code, start):
        if mark[0] == "{" and depth == 0 and not ends_with_brace:
            before = code[start : mark.start()]
            if _FUNCTION.fullmatch(before) or _BLOCK_HEAD.match(before):
                head = before
            ends_with_brace = head is not None or not before or bool(re.match(_CONTROL, before))
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth <= 0 and (mark[0] == ";" or (mark[0] == "}" and ends_with_brace)):
            if re.compile(r"\s*catch\b").match(code, mark.end()):
                continue
            return mark.end(), head
    return len(code), head
