"""Running a notebook's statements in order. One that cannot run must be nothing to the strategy.

Such a statement leaves all that it names in doubt. So does any later one that names what is in
doubt. The notebook is refused if the code of a strategy reaches any of that.
"""

import __future__

import ast
import asyncio
import os
import re
import tempfile
from bisect import bisect
from collections.abc import Callable, Hashable
from functools import cached_property
from importlib import invalidate_caches
from inspect import iscoroutine
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from tourney.children.watch import Use, unwatched
from tourney.engine.player import Unscorable
from tourney.engine.strategy import strategies_in
from tourney.entrants.left_out import NoResults
from tourney.entrants.notebooks.cells import cell_starts, statement_at
from tourney.entrants.notebooks.reach import CHANCE, EVERYTHING, Names, Reach
from tourney.failures import Failure, Kind

SHELL, PERSON = "needs a shell", "needs a person"
_OF_THE_SHELL = "pip uv conda mamba micromamba sc sx system ! script sh bash perl ruby python "
_OF_THE_SHELL += "python2 python3 pypy mkdir rmdir mv rm cp cat ls ll"
_OF_A_PERSON = ("timeit", "debug", "edit", "pdb", "store")
_OF_THE_SCREEN = "matplotlib config load_ext reload_ext autoreload aimport pinfo pinfo2"
_DEPTHS = {ast.FunctionDef: 0, ast.AsyncFunctionDef: 0, ast.ClassDef: 1}  # Of the code that runs.
_BINDING = (ast.Assign, ast.For, ast.Import, ast.ImportFrom, *_DEPTHS)
_BOUND = re.compile(r"(?m)^\W*?\b(?:class |def )?(\w+)(?:\s*[-+*/]?=|\(.*:)")


class _Skipped(BaseException):
    pass


class Shell:
    """What `get_ipython()` gives: IPython's own shell, without a system's or a screen.

    `lacks` is told what a statement needs, and with which text. It raises.
    """

    def __init__(self, module: ModuleType, lacks: Callable[[str, str], NoReturn]) -> None:
        self._module = module
        self._lacks = lacks

    @cached_property
    def _ipython(self) -> Any:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        def raise_again(*_: object, **__: object) -> None:
            raise

        variables = vars(self._module)
        before = dict(variables)
        with unwatched(), tempfile.TemporaryDirectory() as home:
            config = Config({"HistoryManager": {"enabled": False}})
            shell: Any = InteractiveShell(home, user_module=self._module, config=config)  # type: ignore[no-untyped-call]
        variables.update(before)
        shell.showtraceback = raise_again
        shell.system = shell.getoutput = self.system
        shell.get_local_scope = lambda _: variables
        return shell

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ipython, name)

    def system(self, command: str) -> NoReturn:
        self._lacks(SHELL, command)

    getoutput = system

    def run_line_magic(self, name: str, *texts: str) -> Any:
        if name in _OF_THE_SHELL.split():
            self.system(" ".join(texts))
        if name in _OF_A_PERSON:
            self._lacks(PERSON, " ".join(texts))
        if name in _OF_THE_SCREEN.split():
            return None
        shell = self._ipython
        try:
            return (shell.run_cell_magic if texts[1:] else shell.run_line_magic)(name, *texts)
        finally:
            invalidate_caches()  # It may have written a module.
            vars(self._module).setdefault("get_ipython", lambda: self)

    run_cell_magic = run_line_magic

    def run_cell(self, cell: str) -> Any:
        """For one that is no Python."""
        word = re.fullmatch(r"\s*(\w+)[ \t]+([^=\n][^\n]*)\s*", cell)
        if word and self._ipython.find_line_magic(word[1]):
            return self.run_line_magic(*word.groups())
        return exec(compile(cell, "the cell", "exec"), vars(self._module))


class Notebook:
    """`refuse` raises, and sees to it that no `except` of the notebook's can hide that."""

    def __init__(
        self, module: ModuleType, text: str, file: str, refuse: Callable[[Unscorable], NoReturn]
    ) -> None:
        self._module = module
        self._variables = vars(module)
        self._text = text
        self._file = file
        self._refuse = refuse
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._line = 0
        """Of the statement that is running."""
        self._doubt = ""
        """Which skipped statement that one hangs on, and why it was skipped."""
        self._doubts: dict[Hashable, tuple[str, object]] = {}
        """By name, or by the id of an object."""
        self._written: list[str] = []
        """By that statement."""
        self._shell_line = ""
        shell = Shell(module, self._lacks)
        self._variables |= {"get_ipython": lambda: shell, "display": print}
        self._variables["input"] = lambda *_: self._lacks(PERSON, "")
        os.environ["MPLBACKEND"] = "agg"

    def _skip(self, cause: str) -> None:
        self._doubt = self._doubt or f"{statement_at(self._text, self._line)} {cause}"

    def _lacks(self, need: str, text: str) -> NoReturn:
        self._skip(need)
        if need == SHELL and not re.match(r"\s*(\S*(pip3?|conda|mamba) )?install ", text):
            self._shell_line = self._doubt
            self._doubts |= {
                ("file", word): (self._doubt, 0) for word in re.findall(r"[\w.-]+", text)
            }
        raise _Skipped(need)

    def _refusal(self, doubt: str, consequence: str) -> NoReturn:
        self._refuse(Unscorable(Failure(Kind.NOTEBOOK, f"{doubt}, {consequence}")))

    def on_use(self, use: Use, path: str) -> None:
        """Any file may be one that a skipped statement would have written."""
        if use in (Use.WRITE, Use.APPEND):
            self._written.append(Path(path).name)
        else:
            name = os.path.basename(path)  # noqa: PTH119
            doubt = self._doubts.get(("file", name), ("",))[0]
            if (doubt or self._shell_line) and not os.path.lexists(path):
                self._refusal(doubt or self._shell_line, f"and {name} is then not found")
            doubt = self._shell_line if use == Use.LIST else doubt * os.path.isfile(path)  # noqa: PTH113
            if doubt and not self._line:
                self._refusal(doubt, f"and the strategy uses {name}")
            self._doubt = self._doubt or doubt

    def _doubt_of(self, reach: Reach) -> str:
        keys = [*reach.names.read, *reach.changeable, EVERYTHING]
        every = self._doubts if EVERYTHING in reach.changeable else keys
        return next((self._doubts[key][0] for key in every if key in self._doubts), "")

    def _names(self, statement: ast.stmt, code: Any) -> Names:
        """The text of a magic is code too, unless it is for the shell."""
        names = Names().of(code, _DEPTHS.get(type(statement), 99)) if code else Names()
        text = ast.unparse(statement).replace("\\n", "\n")
        if not code or re.search(r"get_ipython\(\)\.run_", text):
            words = set(re.findall(r"\w+", text)) if SHELL not in self._doubt else set()
            names.read |= words
            names.attributes |= words
            names.bound |= words & set(_BOUND.findall(re.sub("['\"]", "\n", text)))
            names.read |= {"globals"} if re.search("_magic.'(run|store|reset)'", text) else set()
        names.read.discard("get_ipython")
        return names

    def _run(self, statement: ast.stmt, results: NoResults, doubt: str) -> BaseException | None:
        self._line = statement.lineno
        self._doubt = doubt
        self._written = []
        code = failure = None
        try:
            alone = ast.Module([statement], [])
            code = compile(alone, self._file, "exec", self._flags, True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            if self._doubts and not doubt:
                self._doubt = self._doubt_of(Reach(self._variables, self._names(statement, code)))
            if iscoroutine(outcome := eval(code, self._variables)):
                asyncio.run(outcome)
        except (KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:
            failure = error
        if results.refusals:
            results.refusals.clear()
            self._skip("needs the results of a tournament")
        elif failure:
            self._skip(f"fails with {type(failure).__name__}: {getattr(failure, 'msg', failure)}")
        if self._doubt:
            self._cast_doubt(statement, self._names(statement, code))
        elif self._doubts and isinstance(statement, _BINDING):
            for name in Names().of(code, 0).bound if code else ():
                self._doubts.pop(name, None)
        return failure

    def _cast_doubt(self, statement: ast.stmt, names: Names) -> None:
        reach = Reach(self._variables, names)
        # A file that it reads is none that it would have written.
        texts = [getattr(node, "value", 0) for node in ast.walk(statement)]
        files = [one for one in texts if isinstance(one, str) and "tournament" in self._doubt]
        named = [*names.bound, *(("file", one.rpartition("/")[2]) for one in files + self._written)]
        for key, value in (dict.fromkeys(named) | reach.changeable).items():
            self._doubts.setdefault(key, (self._doubt, value))

    def run(self, results: NoResults) -> None:
        stops: dict[int, str] = {}  # By cell. Jupyter would run nothing more of that.
        starts = cell_starts(self._text)
        for statement in ast.parse(self._text).body:
            cell = bisect(starts, statement.lineno)
            if failure := self._run(statement, results, stops.get(cell, "")):
                text = ast.unparse(statement).replace("\\n", "\n")
                if re.search(r"class \w+\(.*(Strategy|bundled)", text):
                    self._refusal(self._doubt, "and defines a strategy")
                if isinstance(failure, SystemExit | AssertionError) or re.search(r"\braise ", text):
                    stops[cell] = self._doubt
        self._line = 0
        own = {
            name for name, one in self._variables.items() if isinstance(one, type | FunctionType)
        }
        is_played = self._module.__name__ == "__main__"  # Otherwise another file imports it.
        start = Names(set(strategies_in(self._module)) if is_played else own)
        if not self._doubts:
            return
        reach = Reach(self._variables, start, whole=True)
        reach.changeable.pop(CHANCE, None)  # The generators are seeded for each game.
        if reach.names.read and (doubt := self._doubt_of(reach)):
            self._refusal(doubt, "and the strategy may depend on it")
