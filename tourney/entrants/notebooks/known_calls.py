"""What is known of the functions and methods that a notebook may call, by their names.

A `scalar` changes nothing, and its result holds none of its arguments. A `reader` changes nothing.
A `changer` changes the container that it is a method of. An `unknown` one may change all that it is
given, and one of the `world` may also read and write files and the state of libraries.
"""

import ast
import re
from typing import Literal

import tourney
from tourney.entrants.left_out import TOURNAMENTS

Kind = Literal["tournament", "scalar", "reader", "changer", "unknown", "world"]


def _words(text: str) -> set[str]:
    return set(text.split())


REFLECTIVE = _words("exec eval globals locals vars")
BUILDERS = _words(".__init__ .__post_init__")
IN_PLACE = _words("out inplace")  # Keywords.
FRESH = _words("list dict set sorted defaultdict Counter OrderedDict deque zeros ones")
LAZY = _words("iter map filter zip enumerate reversed defaultdict cycle count chain islice product")
CHANGERS = _words("""
    append appendleft extend insert remove pop popleft popitem clear sort reverse add discard update
    setdefault
""")
_SHOWING = _words("matplotlib seaborn plotly IPython pprint google.colab warnings logging")
_PLAIN = _SHOWING | _words("""
    __future__ abc collections copy dataclasses datetime enum fractions functools itertools json
    math numpy os.path pandas pathlib pydantic re scipy.stats statistics string time tourney tqdm
    typing
""")
_SCALARS = _words("""
    print display len int float bool str repr abs round range isinstance hash id any all format help
""")
_UNKNOWN = _words("""
    setattr delattr next setitem copyto put putmask put_along_axis place fill_diagonal at reduce
""")
_READERS = _words("""
    __init__ items keys values get copy index count format join split strip lower upper startswith
    endswith mean std var sum min max argmax argmin argsort round head tail describe groupby query
    sort_values set_index reset_index astype tolist item dot reshape idxmax idxmin iterrows
    itertuples to_dict to_numpy to_list to_string to_frame to_markdown plot bar barh hist scatter
    errorbar legend savefig set_title set_xlabel set_ylabel play best_play winning_play plays lay
    play_many best_plays from_menu
""")
_WRITES = re.compile(
    r"open|input|__import__|(write|save|to_)\w*|dump|tofile|mkdir|touch|unlink|rename|set(err|_op\w+)"
)
_READS = re.compile(r"(^|\.)(read|load|fromfile|genfromtxt|exists|is_?file|glob|iterdir)\w*$")


def imports(node: ast.AST) -> dict[str, str]:
    """What each name that is imported anywhere below stands for."""
    found = {}
    for one in ast.walk(node):
        for alias in one.names if isinstance(one, ast.Import | ast.ImportFrom) else ():
            if isinstance(one, ast.ImportFrom):
                found[alias.asname or alias.name] = f"{one.module}.{alias.name}"
            elif alias.asname:
                found[alias.asname] = alias.name
            else:
                found[alias.name.partition(".")[0]] = alias.name.partition(".")[0]
        if getattr(one, "module", "") == "tourney" and found.get("*") == "tourney.*":
            found |= {name: f"tourney.{name}" for name in tourney.__all__}
    return found


def _within(name: str, packages: set[str]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def keeps_nothing(name: str) -> bool:
    """Whether it is of a library that has no state which a strategy could feel."""
    return _within(name, _PLAIN) and "random" not in name.split(".")


def reads_files(callee: str) -> bool:
    return bool(_READS.search(callee))


def kind_of(function: str) -> Kind:
    """For a built-in function, or one of a library by its full name."""
    library, _, name = function.rpartition(".")
    if library == "tourney" and name in TOURNAMENTS:
        return "tournament"
    if _within(function, _SHOWING) or (not library and name in _SCALARS):
        return "scalar"
    if (library and not keeps_nothing(function)) or _WRITES.fullmatch(name):
        return "world"
    return "unknown" if name in _UNKNOWN or name in CHANGERS - {"add"} else "reader"


def kind_of_method(name: str) -> Kind:
    if name in _READERS:
        return "reader"
    return "changer" if name in CHANGERS else "world" if _WRITES.fullmatch(name) else "unknown"
