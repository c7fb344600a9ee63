"""bot.toml, which describes a program."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from tourney.entrants.spec import read_value
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import quoted
from tourney.tabletop.validation import validate
from tourney.toml_file import parse_toml

BOT_FILE = "bot.toml"


def _words(value: Any) -> Any:
    if not (isinstance(value, list) and all(isinstance(word, str | int | float) for word in value)):
        raise ValueError('must be a list of words, such as ["node", "bot.js"]. No shell reads it')
    if not value or not str(value[0]).strip() or "\0" in "".join(map(str, value)):
        raise ValueError("must begin with the name of a program")
    return [str(value[0]).strip(), *map(str, value[1:])]


def _require_named(keys: Iterable[str]) -> None:
    if hidden := [key for key in keys if key.startswith("_")]:
        raise InputError(f"the parameter {quoted(hidden[0])} must not begin with _. Rename it.")


Command = Annotated[list[str], BeforeValidator(_words)]


class BotFile(BaseModel, frozen=True):
    name: str = ""
    description: str = ""
    command: Command
    build: Annotated[Command | None, BeforeValidator(lambda words: words or None)] = None
    repeatable: bool = True
    params: dict[str, Any] = {}

    def parameter_model(self, keys: Iterable[str] = ()) -> type[BaseModel]:
        """A program takes any parameter. These are those of its bot.toml, and `keys`."""
        _require_named(keys := [*self.params, *keys])
        anything = Annotated[Any, BeforeValidator(read_value)]
        fields: dict[str, Any] = {key: (anything, Field(self.params.get(key))) for key in keys}
        return create_model("Parameters", __config__=ConfigDict(protected_namespaces=()), **fields)

    def parameters(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """As the program is sent them."""
        return self.params | {key: read_value(value) for key, value in given.items()}


def read_bot_file(content: bytes, place: object = BOT_FILE) -> BotFile:
    try:
        bot = validate(BotFile, parse_toml(content, has_counts=False), "key")
        _require_named(bot.params)
    except InputError as error:
        raise BrokenStrategy(f"{place}: {error}") from None
    return bot
