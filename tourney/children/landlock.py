"""Landlock, which confines a process to some files. Each later ABI confines more."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

LATEST = 6  # The latest ABI whose additions are used.
TRUNCATION = 3  # The first that confines truncating a file,
SIGNALS = 6  # and the first that confines signals.
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16, 6: 16}  # How many each ABI knows.


def _ruleset(abi: int) -> Any:
    from py_landlock import RulesetAttr, create_ruleset

    network = 0b11 if abi >= 4 else 0
    scopes = 0b11 if abi >= SIGNALS else 0
    return create_ruleset(RulesetAttr((1 << _FILE_RIGHTS[abi]) - 1, network, scopes))


def working_abi() -> int:
    """0 without Landlock. Some kernels report more than they have, so a ruleset is really made."""
    if sys.platform != "linux":
        return 0
    import py_landlock

    with suppress(py_landlock.LandlockError):
        for abi in range(min(LATEST, py_landlock.get_abi_version()), 0, -1):
            with suppress(py_landlock.LandlockError):
                os.close(_ruleset(abi))
                return abi
    return 0


def confine(abi: int, readable: Iterable[Path], writable: Iterable[Path]) -> None:
    from py_landlock import AccessFs as Access
    from py_landlock import PathBeneathAttr, add_rule, restrict_self
    from py_landlock.prctl import set_no_new_privs

    reading = Access.READ_FILE | Access.EXECUTE
    writing = Access.WRITE_FILE | Access.TRUNCATE
    making = Access.MAKE_DIR | Access.MAKE_REG | Access.MAKE_SYM | Access.REFER
    all_use = reading | Access.READ_DIR | writing | making | Access.REMOVE_DIR | Access.REMOVE_FILE
    rights = {path: reading | Access.READ_DIR if path.is_dir() else reading for path in readable}
    rights |= dict.fromkeys(writable, all_use) | {Path(os.devnull): Access.READ_FILE | writing}
    ruleset = _ruleset(abi)
    for path, access in rights.items():
        opened = os.open(path, getattr(os, "O_PATH"))  # noqa: B009
        add_rule(ruleset, PathBeneathAttr(access & ((1 << _FILE_RIGHTS[abi]) - 1), opened))
        os.close(opened)
    set_no_new_privs()
    restrict_self(ruleset, None)
    os.close(ruleset)
