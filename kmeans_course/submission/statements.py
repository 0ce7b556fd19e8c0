"""A cell's code as top-level statements, each with the names that it binds and reads."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from kmeans_course.course.magics import parsed
from kmeans_course.sandbox.shell import IDLE

SALVAGE_LIMIT = 50_000  # characters in a broken cell
LONGEST_STATEMENT = 12  # unindented lines: decorators, or a table typed at the margin
_UNINDENTED = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b|\Z)", re.MULTILINE)
_LINE = re.compile(r".*?(?:\r\n|\r|\n|\Z)")
# The kit's own calls, which grading never runs.
_CHECK = re.compile(r"(?:with )?check\('(\w+)'|progress\('|hand_in\(|_find_lab\(")
_IDLE = re.compile(rf"get_ipython\(\)\.(system\(|run_\w+_magic\('({'|'.join(IDLE)})')")
_REFLECTION = {"eval", "exec", "get_ipython", "globals", "setattr", "vars", "__import__"}
# Code that imports only these has no honest way to a k-means library.
_BASIC = "numpy|math|random|itertools|functools|collections|statistics|typing|copy|heapq"
_BASIC_IMPORT = re.compile(rf"^ *(import ({_BASIC})\b[\w. ]*$|from ({_BASIC})\b\S* import )", re.M)


@dataclass(frozen=True)
class Statement:
    text: str
    kind: Literal["import", "def", "class", "check", "other"]
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    subject: str = ""  # the package that it imports, or the exercise that it checks
    inert: bool = False  # running it does nothing but bind its names
    opaque: bool = False  # it may bind or read names that it does not spell out
    empty: bool = False  # a function that holds nothing but its stub
    unfinished: bool = False  # a function that returns nothing, and raises NotImplementedError

    @cached_property
    def self_contained(self) -> bool:
        """Whether it plainly brings in nothing but NumPy and Python's own basics."""
        return not (self.opaque or re.search("import|__", _BASIC_IMPORT.sub("", self.text)))


@lru_cache(maxsize=1024)
def statements(source: str) -> tuple[tuple[Statement, ...], SyntaxError | None]:
    """A cell's statements and its syntax error. A broken cell keeps the parts that are whole."""
    try:
        return tuple(_statements(source)), None
    except SyntaxError as error:
        return tuple(_whole_parts(source[:SALVAGE_LIMIT])), error.with_traceback(None)


def _whole_parts(source: str) -> Iterator[Statement]:
    blocks = _UNINDENTED.split(source)
    while blocks:
        taken = 1
        for count in range(1, min(len(blocks), LONGEST_STATEMENT) + 1):
            with suppress(SyntaxError):
                yield from list(_statements("".join(blocks[:count])))
                taken = count
                break
        del blocks[:taken]


def _statements(source: str) -> Iterator[Statement]:
    code, tree = parsed(source)
    lines = _LINE.findall(code)
    with warnings.catch_warnings(action="ignore"):
        try:
            for node in (part for whole in tree.body for part in _single_imports(whole)):
                if not _IDLE.match(text := _text(node, lines)):
                    yield _statement(node, text)
        except RecursionError as error:
            raise SyntaxError("too deeply nested") from error


def _single_imports(node: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements, so that an answer loads only what it uses."""
    if isinstance(node, ast.Import):
        return [ast.Import([name]) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [name], node.level) for name in node.names]
    return [node]


def _text(node: ast.stmt, lines: list[str]) -> str:
    """Functions and classes as they were typed, so that errors quote the student's own line."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return ast.unparse(node)
    first = min(part.lineno for part in (node, *node.decorator_list))
    return "".join(lines[first - 1 : node.end_lineno]).rstrip()


def _statement(node: ast.stmt, text: str) -> Statement:
    if checked := _CHECK.match(text):
        return Statement(text, "check", subject=checked[1] or "")
    # Outside a function, some Pythons refuse to index an `await`.
    table = symtable.symtable(re.sub(r"\bawait ", "", text), "<cell>", "exec")
    symbols = list(_global_symbols(table))
    binds = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    reads = frozenset(s.get_name() for s in symbols if s.is_referenced() or s.is_declared_global())
    opaque = not reads.isdisjoint(_REFLECTION) or "__main__']" in text
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(module):
            star = text.endswith("*")
            package = (module or "").partition(".")[0]
            return Statement(text, "import", binds, reads, package, not star, star)
        case ast.FunctionDef(body=body):
            inert = not (node.decorator_list or _calls(node.args))
            unfinished = any(map(_is_stub, body)) and not _holds(node, ast.Return)
            empty = all(map(_is_filler, body))
            return Statement(text, "def", binds, reads, "", inert, opaque, empty, unfinished)
        case ast.ClassDef():
            return Statement(text, "class", binds, reads, opaque=opaque)
        case ast.Assign([ast.Name()], value) | ast.Expr(value):
            return Statement(text, "other", binds, reads, "", not _calls(value), opaque)
        case ast.AugAssign() | ast.Delete():
            return Statement(text, "other", binds, reads | binds, opaque=opaque)
    return Statement(text, "other", binds, reads, opaque=opaque)


def _global_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """The symbols, at any depth, that stand for names of the notebook."""
    top = table.get_type() == "module"
    for symbol in table.get_symbols():
        if top or symbol.is_global():
            yield symbol
    for child in table.get_children():
        yield from _global_symbols(child)


def _calls(node: ast.AST) -> bool:
    return _holds(node, ast.Call) or _holds(node, ast.Await)


def _holds(node: ast.AST, kind: type[ast.AST]) -> bool:
    return any(isinstance(part, kind) for part in ast.walk(node))


def _is_stub(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)


def _is_filler(node: ast.stmt) -> bool:
    constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return constant or isinstance(node, ast.Pass) or _is_stub(node)
