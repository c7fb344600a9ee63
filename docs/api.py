"""Writes api.md from the exported names and their docstrings: python docs/api.py"""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import FunctionType

import tourney
from tourney import rl
from tourney.results.outcome import Outcome

PAGE = Path(__file__).with_name("api.md")
MODULES = (tourney, rl)
INTERNAL = {"files", "report", "seen_by"}  # The manual uses these words in other senses.
HEAD = """# Python reference

These are all the names that `tourney` and `tourney.rl` export.
Anything else may change between releases.
`make docs` writes this page from the docstrings, which `help(tourney.Turn)` shows in full.

A function that plays games takes [its command's flags](commands.md) as keywords.
[Formats](formats.md#results-in-python) lists the columns of each table.
"""


@cache
def _mentioned() -> set[str]:
    pages = {PAGE.parents[1] / "README.md", *PAGE.parent.glob("*.md")}
    pages -= {PAGE, PAGE.with_name("commands.md"), PAGE.with_name("architecture.md")}
    code = (span for one in pages for span in re.findall("`+([^`]+)`+", one.read_text("utf-8")))
    return {word for span in code for word in re.findall(r"\w+", span)} - INTERNAL


def _assigned(body: list[ast.stmt]) -> dict[str, str]:
    """The variables of a module or a class, each with the docstring that follows it, if any."""
    found = {}
    for one, after in pairwise([*body, None]):
        if isinstance(one, ast.Assign | ast.AnnAssign):
            target = one.targets[0] if isinstance(one, ast.Assign) else one.target
            text = after.value.value if isinstance(getattr(after, "value", 0), ast.Constant) else ""
            found[ast.unparse(target)] = text if isinstance(after, ast.Expr) else ""
    return found


def constant_doc(name: str) -> str:
    home = import_module(f"tourney.{tourney._HOMES[name]}")
    return _assigned(ast.parse(inspect.getsource(home)).body)[name]


def members(cls: type) -> dict[str, str]:
    """With their docstrings. A member is public if the manual speaks of it."""
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("tourney."):
            body = ast.parse(inspect.getsource(base)).body[0].body
            methods = (one for one in body if isinstance(one, ast.FunctionDef))
            own = _assigned(body) | {one.name: ast.get_docstring(one) or "" for one in methods}
            found |= {name: text or found.get(name, "") for name, text in own.items()}
    return {name: text for name, text in found.items() if name[0] != "_" and name in _mentioned()}


def _parameters(function: FunctionType) -> str:
    """As the source has them, so that a job's options stay one `**options`."""
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    every = inspect.signature(bare).parameters.values()
    return str(inspect.Signature([one for one in every if one.name not in ("self", "cls")]))


def _spelt(name: str, value: object) -> str:
    if isinstance(value, type):
        value = vars(value).get("__init__") if name in ("Game", "Turn", "Turns") else None
    function = inspect.unwrap(getattr(value, "__func__", value))
    return f"`{name}{_parameters(function) if inspect.isfunction(function) else ''}`"


def _first_sentence(text: str) -> str:
    paragraph = " ".join(text.strip().partition("\n\n")[0].split())
    return re.split(r"(?<=[^.][.?]) ", paragraph)[0]


def _line(name: str, value: object, text: str) -> str:
    return f"- {_spelt(name, value)}: {_first_sentence(text)}"


def _class(name: str, cls: type) -> str:
    """What it inherits unchanged is only listed for the base."""
    base = next((one for one in (tourney.Results, Outcome) if one in cls.__mro__[1:]), None)
    inherited = members(base) if base else {}
    own = {one: text for one, text in members(cls).items() if inherited.get(one) != text}
    about = _first_sentence(cls.__doc__)
    if cls is Outcome:
        about = "Each result of a job has these. The class itself is not exported."
    elif base:
        about += f" It has all that [`{base.__name__}`](#{base.__name__.lower()}) has."
    lines = [_line(one, getattr(cls, one, None), text) for one, text in own.items() if text]
    plain = ", ".join(_spelt(one, getattr(cls, one, None)) for one, text in own.items() if not text)
    lines = [f"- {plain}", *lines] if plain else lines
    parts = [f"### {_spelt(name, cls)}", about, "\n".join(lines)]
    return "\n\n".join(filter(None, parts))


def page() -> str:
    parts = []
    for module in MODULES:
        every = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
        classes = {name: value for name, value in every.items() if isinstance(value, type)}
        classes |= {"Outcome": Outcome} if module is tourney else {}
        lines = [
            _line(name, value, value.__doc__ if callable(value) else constant_doc(name))
            for name, value in every.items()
            if name not in classes
        ]
        parts += [f"## `{module.__name__}`", "\n".join(lines)]
        parts += [_class(name, cls) for name, cls in classes.items()]
    return HEAD + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
