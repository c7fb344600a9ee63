"""What `get_ipython()` gives in a notebook: IPython's own shell, without a system's or a screen."""

import re
import tempfile
from collections.abc import Callable
from functools import cached_property
from importlib import invalidate_caches
from types import ModuleType
from typing import Any, NoReturn

from tourney.children.watch import unwatched

SHELL, PERSON = "needs a shell", "needs a person"
_OF_THE_SHELL = "pip uv conda mamba micromamba sc sx system ! script sh bash perl ruby python "
_OF_THE_SHELL += "python2 python3 pypy mkdir rmdir mv rm cp cat ls ll"
_OF_A_PERSON = ("timeit", "debug", "edit", "pdb", "store")
_OF_THE_SCREEN = "matplotlib config load_ext reload_ext autoreload aimport pinfo pinfo2"


class Shell:
    """`lacks` is told what a statement needs, and with which text. It raises."""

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
