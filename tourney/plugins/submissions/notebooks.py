"""A notebook as a module: its classes, with the imports, functions and constants that they use."""

import ast
import re
import warnings
from collections.abc import Iterator

from tourney.errors import InputError

_PLAYS_GAMES = {"run", "compare", "league", "tune", "grid", "resume", "Game"}
_ALTERS = {"append", "extend", "insert", "add", "update", "setdefault", "sort", "reverse"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_AROUND_PYTHON = re.compile(r"\A\s*%%(time|capture|writefile|file)\b.*")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+\s*=\s*)?[%!?].*|[\w.]+\?+|pip install .*)$")


def _statements(source: str, number: int) -> list[ast.stmt]:
    source = _AROUND_PYTHON.sub("", source)
    if source.lstrip().startswith("%%"):
        return []
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            return ast.parse(text).body
        except SyntaxError as error:
            cause = f"cell {number}, line {error.lineno}: {error.msg}"
    if re.search(r"(?m)^\s*(class|def) ", source):
        raise InputError(cause)
    return []


def _reads(statement: ast.AST) -> set[str]:
    """The module's names that it uses, roughly: a function's own variables are not those."""
    if isinstance(statement, ast.Name):
        return {statement.id}
    names = {name for inner in ast.iter_child_nodes(statement) for name in _reads(inner)}
    for node in ast.walk(statement) if isinstance(statement, ast.FunctionDef) else ():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.discard(node.id)
    shared = (node.names for node in ast.walk(statement) if isinstance(node, ast.Global))
    return names.union(*shared) if isinstance(statement, ast.FunctionDef) else names


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _writes(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, _IMPORTS):
        yield from ((one.asname or one.name).partition(".")[0] for one in node.names)
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield _root(node)
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _ALTERS:
        yield _root(node.func)
    elif not isinstance(node, ast.comprehension):
        for inner in ast.iter_child_nodes(node):
            yield from _writes(inner)


def _plays_games(statement: ast.stmt) -> bool:
    called = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(getattr(one, "attr", getattr(one, "id", "")) in _PLAYS_GAMES for one in called)


def _without_experiments(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """An experiment plays games, or uses what has come of that."""
    tainted: set[str] = set()
    for statement in statements:
        plays = _plays_games(statement) or bool(_reads(statement) & tainted)
        if plays and not isinstance(statement, ast.ClassDef):
            tainted.update(_writes(statement))
        if isinstance(statement, _DEFINITIONS) or not plays:
            yield statement


def _is_wanted(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__" or statement.names[0].name == "*"
    return isinstance(statement, ast.ClassDef) and bool(statement.bases)


def _cells(content: bytes) -> list[str]:
    import nbformat  # It takes a while to load.

    try:
        read = nbformat.reader.reads(content.decode("utf-8-sig"))  # type: ignore[no-untyped-call]
        cells = nbformat.convert(read, 4).cells  # type: ignore[no-untyped-call]
        return [str(cell.source) for cell in cells if cell.cell_type == "code"]
    except Exception:
        raise InputError("this is not a notebook that Jupyter could open. Save it again") from None


def as_module(content: bytes) -> bytes:
    try:
        with warnings.catch_warnings(action="ignore"):
            cells = [_statements(cell, number) for number, cell in enumerate(_cells(content), 1)]
        statements = list(_without_experiments([one for cell in cells for one in cell]))
        kept = set(filter(_is_wanted, statements))
        written = {one: set(_writes(one)) for one in statements}
        fresh = kept
        while fresh:
            used = {name for one in fresh for name in _reads(one)}
            fresh = {one for one in statements if written[one] & used} - kept
            kept = kept | fresh
        ordered = sorted(statements, key=lambda one: getattr(one, "module", "") != "__future__")
        return "".join(f"{ast.unparse(one)}\n\n" for one in ordered if one in kept).encode()
    except (RecursionError, MemoryError, UnicodeError):
        raise InputError("its code is too tangled to read") from None
