"""A notebook's code cells as one module, with its magics as IPython reads them."""

import ast
import re
import tempfile
import warnings
from pathlib import Path, PureWindowsPath

from tourney.errors import InputError
from tourney.machine import require_resources
from tourney.messages import quoted

HEADING = b"# %% The code of a notebook, which is run statement by statement.\n"
# IPython reads a cell again for each of its magics. This bounds their number times its length.
MOST_READING = 20_000_000
_CELL = "# %% cell "
_CELL_MAGIC = "get_ipython().run_cell_magic("


def _is_python(source: str) -> bool:
    try:
        return bool(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _python(cell: str, written: dict[str, str]) -> str:
    """A cell that writes a module adds it to `written`, since that may hold the strategy."""
    if _is_python(cell):
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        python: str = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    except Exception:
        python = cell
    if not _is_python(python):  # It may be a magic without its sign, which only a shell can tell.
        return f"get_ipython().run_cell({cell!r})"
    if python.startswith(_CELL_MAGIC) and cell.lstrip().startswith("%%"):
        magic, line, body = ast.literal_eval(python.removeprefix(_CELL_MAGIC[:-1]))
        if magic in ("time", "capture", "prun"):
            return _python(body, written)
        path = PureWindowsPath("".join(line.split()[-1:]).strip("\"'"))
        is_module = path.suffix == ".py" and not (path.anchor or ".." in path.parts)
        if magic in ("writefile", "file") and is_module:
            if not line.startswith("-"):
                written[path.as_posix()] = body
            elif path.as_posix() in written:
                written[path.as_posix()] += body
    return python


def as_module(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The module, and those that the notebook writes with `%%writefile`."""
    import nbformat  # It takes a while to load.

    written: dict[str, str] = {}
    with warnings.catch_warnings(action="ignore"):
        try:
            read = nbformat.reader.reads(content.decode("utf-8-sig"))  # type: ignore[no-untyped-call]
            every = nbformat.convert(read, 4).cells  # type: ignore[no-untyped-call]
            cells = [re.sub("\r\n?", "\n", one.source) for one in every if one.cell_type == "code"]
        except Exception:
            require_resources(Path(tempfile.gettempdir()))
            cause = "this is not a notebook that Jupyter could open. Save it again"
            raise InputError(cause) from None
        magics = (len(re.findall(r"(?m)(^|=)[ \t]*[%!?/,;]|\?$", one)) * len(one) for one in cells)
        if sum(magics) > MOST_READING:
            raise InputError("its cells are too long for so many magics. Split them")
        texts = [f"\n{_CELL}{n}\n{_python(one, written)}\n" for n, one in enumerate(cells, 1)]
    return HEADING + "".join(texts).encode(errors="replace"), written


def cell_starts(module: str) -> list[int]:
    return [number for number, line in enumerate(module.split("\n"), 1) if line.startswith(_CELL)]


def running_statement(file: Path, frames: list[tuple[str, int]]) -> str:
    """That of a notebook which these frames began in, if any. The latest call is first."""
    lines = [line for name, line in frames if Path(name) == file]
    module = file.read_bytes() if lines and file.is_file() and not file.is_symlink() else b""
    return (
        statement_at(module.decode(errors="replace"), lines[-1])
        if module.startswith(HEADING)
        else ""
    )


def statement_at(module: str, line: int) -> str:
    """Such as `cell 3: "!ls"`, with a magic as it was typed."""
    *before, statement = module.split("\n")[:line]
    cell = next((one for one in reversed(before) if one.startswith(_CELL)), "")
    for call, typed in (
        (r"(?:system|getoutput)\((['\"])(.*)\1\)", r"!\2"),
        (r"run_line_magic\(('\w+'), (['\"])(.*)\2\)", lambda it: f"%{it[1][1:-1]} {it[3]}"),
        (r"run_cell_magic\('(\w+)'.*", r"%%\1"),
        (r"run_cell\((['\"])(.*?)(\\n.*|\1\))", r"\2"),
    ):
        statement = re.sub(rf"get_ipython\(\)\.{call}", typed, statement)
    return f"{cell.removeprefix('# %% ')}: {quoted(statement.strip())}"
