"""Writes commands.md from the command line's own declarations: python docs/commands.py"""

from pathlib import Path

from typer.main import get_command

from tourney.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
HEAD = """# Command reference

This page is made from the commands themselves, by `make docs`.
[Options and configs](config.md) says how flags, keys and keywords go together.
"""


def page() -> str:
    parts = [HEAD]
    for name, command in sorted(get_command(app).commands.items()):
        context = command.context_class(command, info_name=f"tourney {name}", terminal_width=80)
        parts.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
