"""The Pydantic model that checks a command's options, as people write them."""

import os
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, create_model

from tourney.options import Option, declared
from tourney.tabletop.validation import WHOLE

_KINDS: dict[Any, Any] = {
    int: Annotated[int, WHOLE],
    bool: Annotated[bool, BeforeValidator(lambda value: str(value).strip())],
    str: Annotated[
        str,
        Field(min_length=1),
        BeforeValidator(lambda text: os.fspath(text) if isinstance(text, os.PathLike) else text),
    ],
}


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _field(option: Option) -> tuple[Any, Any]:
    kind: Any = _KINDS.get(option.kind, option.kind)
    if isinstance(kind, tuple):
        return Literal[kind], option.default
    kind = Annotated[kind, Field(ge=option.least, gt=option.above, le=option.most)]
    if option.read:
        kind = Annotated[kind, BeforeValidator(option.read)]
    if option.many:
        return Annotated[list[kind], BeforeValidator(as_list)], []
    return kind, option.default


@cache
def model_of(options: type) -> type[BaseModel]:
    fields: dict[str, Any] = {name: _field(option) for name, option in declared(options).items()}
    return create_model(options.__name__, **fields)
