"""logs/LABEL.log: what each entrant has printed, and its tracebacks."""

from collections.abc import Iterable
from pathlib import Path

from tourney.messages import printable
from tourney.store.files import file_names, writing

MAX_BYTES = 1_000_000
_FULL = f"\n[The log is full: it keeps the first {MAX_BYTES:,} bytes.]\n".encode()


class Logs:
    def __init__(self, folder: Path, labels: Iterable[str]) -> None:
        self._files = {
            label: folder / "logs" / f"{name}.log" for label, name in file_names(labels).items()
        }

    @property
    def exists(self) -> bool:
        return any(file.exists() for file in self._files.values())

    def begin(self) -> None:
        """Makes the files, so that an entrant which has printed nothing has an empty one."""
        for file in self._files.values():
            with writing(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch()

    def add(self, label: str, text: str) -> None:
        file = self._files[label]
        with writing(file):
            room = MAX_BYTES - (file.stat().st_size if file.exists() else 0)
            if room > 0 and text:
                content = printable(text.replace("\r\n", "\n"), keep="\n\t").encode()
                if len(content) > room - len(_FULL):
                    content = content[: max(0, room - len(_FULL))] + _FULL
                file.parent.mkdir(exist_ok=True)
                with file.open("ab") as opened:
                    opened.write(content)

    def read(self, label: str) -> str:
        file = self._files[label]
        return file.read_text("utf-8", "replace") if file.exists() else ""
