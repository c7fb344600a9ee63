"""Taking local paths out of errors and logs, before they stand on a page."""

import re
import sys
import tempfile
from pathlib import Path

_FOLDERS = re.compile(r"""(?<![\w.:/\\<~…])(?:[A-Za-z]:|…)?[/\\](?:[^\s"'/\\:<>]+[/\\]+)+""")
# An entrant's working copy, as a traceback or as the strategy itself names it.
_WORKING_COPY = re.compile(
    r"""(?:\bplugins|[^\s"']*\btourney-\w+)[/\\]"""
    r"""(?:[^\s"'/\\]+[/\\])*?[\w-]+-[0-9a-f]{8}(?:-[0-9a-f]{12})?[/\\]"""
)


def without_paths(text: str) -> str:
    """Of each absolute path, only the file's name is left."""
    # These come first, since they may have spaces.
    known = {Path.cwd(), Path.home(), Path(sys.prefix), Path(tempfile.gettempdir())}
    for folder in sorted((str(path) for path in known if path.name), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?!\w)", "…", text)
    return _FOLDERS.sub("…/", _WORKING_COPY.sub("", text))
