"""A notebook as a module: what "Run all" would define, without what cannot affect the strategy."""

import ast
import re
import textwrap
import warnings
from pathlib import PureWindowsPath

from tourney.entrants.notebooks.dataflow import needed_statements
from tourney.errors import InputError
from tourney.messages import quoted

# A call of this name stands for what only IPython could do.
_IPYTHON = "only_in_ipython"
_LINE_MAGICS = [
    (r"(\w+\s*=\s*)?%(?:time|prun)\s+(.*)", r"\1\2\3"),
    (r"%timeit\s+(?:-\w+\s*\d*\s+)*(.*)", rf"\1if {_IPYTHON}(): \2"),
    (r"%(?:run|reset|xdel|store\s+-r)\b.*", rf"\1{_IPYTHON}(globals())"),
    (r"([\w, ]+=\s*)[%!].*", rf"\1\2{_IPYTHON}()"),
    (r"(?:[%!?].*|[\w.]+\?+|(?:pip|conda) install .*|ls|pwd)", r"\1pass"),
]


def _without_magics(source: str) -> str:
    """Only a line at which the parser stops is ever touched, so Python keeps its meaning."""
    lines = source.split("\n")
    while True:
        try:
            ast.parse("\n".join(lines))
            return "\n".join(lines)
        except SyntaxError as error:
            number = min(error.lineno or 1, len(lines)) - 1
            rules = (
                (re.fullmatch(rf"(\s*){old}\s*", lines[number]), new) for old, new in _LINE_MAGICS
            )
            plain = next((found.expand(new) for found, new in rules if found), lines[number])
            if plain == lines[number]:
                raise
            lines[number] = plain


def _python(cell: str, written: dict[str, str]) -> str:
    """A cell that writes a file adds it to `written`."""
    found = re.match(r"\s*%%(\w+)(.*)\n?", cell)
    if not found:
        return _without_magics(textwrap.dedent(cell))
    magic, words, body = found[1], found[2].split(), cell[found.end() :]
    if magic in ("writefile", "file") and words:
        path = PureWindowsPath(words[-1].strip("\"'"))
        name = path.name if path.anchor or ".." in path.parts else path.as_posix()
        written[name] = (written.get(name, "") if "-a" in words else "") + body
    if magic == "timeit":
        return f"if {_IPYTHON}():\n{textwrap.indent(_python(body, written), ' ')}\n pass"
    return _python(body, written) if magic in ("time", "capture", "prun") else ""


class _AsInJupyter(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = node.id == "__name__" and isinstance(node.ctx, ast.Load)
        return ast.Constant("__main__") if is_read else node


def _cells(content: bytes) -> list[str]:
    import nbformat  # It takes a while to load.

    try:
        read = nbformat.reader.reads(content.decode("utf-8-sig"))  # type: ignore[no-untyped-call]
        cells = nbformat.convert(read, 4).cells  # type: ignore[no-untyped-call]
        return [str(cell.source) for cell in cells if cell.cell_type == "code"]
    except Exception:
        raise InputError("this is not a notebook that Jupyter could open. Save it again") from None


def _module(cells: list[str], written: dict[str, str]) -> str:
    places: dict[ast.stmt, tuple[int, str]] = {}
    flaws = []
    for number, cell in enumerate(cells, 1):
        cell = cell.replace("\r\n", "\n")
        try:
            for one in _AsInJupyter().visit(ast.parse(_python(cell, written))).body:
                lines = re.sub(r"\A\s*%%(?!timeit).*\n", "", cell).split("\n")
                places[one] = (number, lines[min(one.lineno, len(lines)) - 1])
        except SyntaxError as error:
            flaws.append((number, f"cell {number}, line {error.lineno or 1}: {error.msg}"))
    kept = needed_statements(list(places))
    # "Run all" stops at a flaw, which is harmless only after all that counts.
    for number, flaw in flaws:
        if not kept or number < places[kept[-1]][0] or re.search(r"(?m)^class ", cells[number - 1]):
            raise InputError(flaw)
    texts = {one: ast.unparse(one) for one in kept}
    for one in (one for one in kept if f"{_IPYTHON}(" in texts[one]):
        number, line = places[one]
        raise InputError(
            f"cell {number}: {quoted(line)} may affect the strategy, and only Jupyter can run it. "
            "Remove it, or write it as plain Python"
        )
    first = [one for one in kept if getattr(one, "module", "") == "__future__"]
    shown = ["display = print"] if any("display(" in text for text in texts.values()) else []
    ordered = [*map(texts.get, first), *shown, *(texts[one] for one in kept if one not in first)]
    return "".join(f"{text}\n\n" for text in ordered)


def as_module(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The module, and the files that the notebook writes with `%%writefile`."""
    written: dict[str, str] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            return _module(_cells(content), written).encode(), written
    except (RecursionError, MemoryError, UnicodeError):
        raise InputError("its code is too tangled to read") from None
