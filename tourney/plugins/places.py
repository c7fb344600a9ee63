"""Where strategies lie: the bundled folders, paths as users write them, and a folder's files."""

from pathlib import Path

from tourney.errors import InputError
from tourney.jit import PACKAGE
from tourney.messages import quoted
from tourney.plugins.programs.bot_file import BOT_FILE


def bundled_folder(name: str) -> Path:
    """`strategies` or `configs`: inside the package in a wheel, and beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def user_path(text: str | Path, base: Path | None = None) -> Path:
    """An absolute path from one that may start with `~`, or have been written on Windows."""
    try:
        path = (base or Path.cwd()) / Path(text).expanduser()
        other = (base or Path.cwd()) / Path(str(text).replace("\\", "/")).expanduser()
        return (path if path.exists() else other).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{quoted(str(text))} is not a usable path: {error}") from None


def strategy_files(folder: Path) -> list[Path]:
    """Its Python files, and the bot.toml of it and of each folder in it."""
    skipped = (".", "__", "test_", "conftest.py")
    files = [
        path for path in sorted(folder.glob("*.py"), key=str) if not path.name.startswith(skipped)
    ]
    if (folder / BOT_FILE).is_file():
        return [folder / BOT_FILE]
    return files + sorted(folder.glob(f"*/{BOT_FILE}"))


def holds_code(folder: Path) -> bool:
    return (folder / BOT_FILE).is_file() or any(folder.glob("*.py"))
