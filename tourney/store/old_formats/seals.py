"""Telling whether an entrant of formats 1 to 4 is one that has just been entered again.

Formats 1 to 3 left files out. Format 4 took every file that the code spelt, wherever it lay. All
four kept only some of a notebook's statements.
"""

import ast
from contextlib import suppress

from tourney.entrants.candidates import Candidate
from tourney.entrants.code import with_private_files
from tourney.entrants.entrant import Entrant
from tourney.entrants.files import Bundle, File
from tourney.entrants.notebooks.cells import HEADING
from tourney.entrants.roster import Roster
from tourney.errors import InputError


def _is_notebook(file: File) -> bool:
    return next(file.chunks(), b"").startswith(HEADING)


def _has_statements(notebook: File, kept: File) -> bool:
    def statements(file: File) -> list[str]:
        texts = map(ast.unparse, ast.parse(file.read()).body)
        return [text.replace("__name__", "'__main__'") for text in texts]

    whole = "\n".join([*statements(notebook), "display = print"])
    return all(one in whole for one in statements(kept))


def _contents(files: Bundle) -> dict[str, str]:
    return {file.sha256: name for name, file in files.items()}


def _has_same_files(stored: Entrant, old: Bundle, new: Entrant, now: Bundle) -> bool:
    if not stored.is_sealed:
        return all(old[name].sha256 == now[name].sha256 for name in old.keys() & now.keys())
    before, after = _contents(old), _contents(now)
    around = new.source.surroundings
    unused = [before[key] for key in before.keys() - after.keys()]
    still_there = around and all(
        around.may_have_had(name) or around.may_have_had(f"{around.home}/{name}") for name in unused
    )
    changed = any(old[name].sha256 != now[name].sha256 for name in old.keys() & now.keys())
    return (
        not changed
        and after.keys() <= before.keys()
        and bool(still_there or new.source.file not in now)
    )


def is_earlier_seal(stored: Entrant, old: Bundle, new: Entrant, roster: Roster) -> bool:
    """`old` has the stored one's files. Of a notebook, only play can show that nothing is new."""
    source = stored.source
    limits = roster.catalogue.limits
    one, other = (
        (it.source.attribute, it.source.file, it.spelt_parameters) for it in (stored, new)
    )
    if source.surroundings or source.kind == "object" or source.file not in old or one != other:
        return False
    now = with_private_files(new.source, roster.bundles[new.folder], limits)
    notebooks = {name for name, file in now.items() if _is_notebook(file)}
    plain = [{name: it[name] for name in it.keys() - notebooks} for it in (old, now)]
    with suppress(InputError, SyntaxError):
        if not _has_same_files(stored, plain[0], new, plain[1]):
            return False
        if not all(_has_statements(now[name], old[name]) for name in notebooks & old.keys()):
            return False
        if source.file not in notebooks:
            return True
        first, second = (
            Candidate.of(entrant, files).trial(entrant.sealed_parameters, {}, limits)
            for entrant, files in ((stored, old), (new, now))
        )
        return not first.differs_from(second)
    return False
