"""What is taken out of errors and logs before they stand on a league's pages."""

import re
import sys
import tempfile
from pathlib import Path

_FOLDERS = re.compile(r"""(?<![\w.:/\\<~…])(?:[A-Za-z]:|…)?[/\\](?:[^\s"'/\\:<>]+[/\\]+)+""")


def without_paths(text: str) -> str:
    """Of each absolute path, only the file's name is left."""
    # These come first, since they may have spaces.
    known = {Path.cwd(), Path.home(), Path(sys.prefix), Path(tempfile.gettempdir())}
    for folder in sorted((str(path) for path in known if path.name), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?!\w)", "…", text)
    return _FOLDERS.sub("…/", text)


def first_sentence(reason: str) -> str:
    """Why an entrant is out, without the source, the log and the position that may follow."""
    return without_paths(re.split(r"(?<!\.)\.\s|:?\n", reason)[0].removesuffix("."))[:300] + "."
