"""The manual as a site: `make docs`. Its pages are the README and those that its table lists."""

import re
import runpy
import shutil
from pathlib import Path

from sphinx.util import logging

import tourney

_API = runpy.run_path(str(Path(__file__).with_name("api.py")))
project = html_title = "Rummy Tourney"
release = tourney.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
# Or it would walk the whole machine, through the drives of `make windows`.
exclude_patterns = [".venv"]
default_role = "code"
myst_heading_anchors = 3
html_theme = "furo"
html_show_copyright = html_copy_source = False
html_show_search_summary = False  # A page that is opened from the disk cannot fetch others.
html_search_scorer = str(Path(__file__).with_name("search_order.js"))
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"


def _contents(readme: str) -> str:
    """A section of the sidebar for each need in the README's table of pages."""
    lines = []
    for need, title, page in re.findall(r"(?m)^\| (\w*) ?\| \[(.*?)\]\((\S+)\.md\)", readme):
        lines += ["```", "```{toctree}", ":hidden:", f":caption: {need}"] if need else []
        lines.append(f"{title} <{page}>")
    return "\n".join(["", *lines[1:], "```", ""])


def _entry(module: object, name: str) -> str:
    value = getattr(module, name)
    if isinstance(value, type):
        members = ", ".join(_API["members"](value))
        options = f"   :members: {members}\n   :undoc-members:\n"
        return f".. autoclass:: {name}\n{options if members else ''}"
    if callable(value):
        return f".. autofunction:: {name}\n"
    text = _API["constant_doc"](name).splitlines()[0]
    return f".. py:data:: {name}\n\n   {text}\n"


def _reference() -> str:
    parts = []
    for module in _API["MODULES"]:
        entries = [_entry(module, name) for name in sorted(module.__all__, key=str.lower)]
        body = "\n".join([f".. py:module:: {module.__name__}\n", *entries])
        parts.append(f"\n## `{module.__name__}`\n\n```{{eval-rst}}\n{body}```\n")
    return "".join(parts)


def _complete(app, page, source):
    if page == root_doc:
        source[0] += _contents(source[0])
    elif page == "docs/api":
        source[0] = _API["HEAD"] + _reference()  # The site has room for whole docstrings.


def _require_docstring(app, what, name, value, options, lines):
    if what != "attribute" and not any(lines):
        logging.getLogger(__name__).warning("%s is public, and has no docstring", name)


def _add_index(app, error):
    if not error:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.connect("source-read", _complete)
    app.connect("autodoc-process-docstring", _require_docstring)
    app.connect("build-finished", _add_index)
