"""An operation as a tool: its description, its two schemas and the check of its arguments."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from freshgraph.errors import FreshgraphError
from freshgraph.graph import Json
from freshgraph.json_schema import Untitled, document_schema
from freshgraph.operations.base import Operation
from freshgraph.operations.table import table
from freshgraph.text import some

_PAID = "It sends files to a model, which can cost money: ask the user first."
_FLAG_OR_QUOTE = re.compile(r"`[^`]*`|'[^']*'|--[a-z-]+")
_STRINGS = {"type": "array", "items": {"type": "string"}}
# What a reply may add to any result.
_ADDED_KEYS = {"warnings": _STRINGS, "truncated": _STRINGS, "text": {"type": "string"}}


class _Error(NamedTuple):
    code: int
    cause: str
    mend: str
    candidates: list[str]


class _Failure(NamedTuple):
    error: _Error


@dataclass(frozen=True)
class Tool:
    operation: Operation

    @property
    def description(self) -> str:
        does = (inspect.getdoc(self.operation.run) or "").partition("\n")[0]
        return f"{does} {_PAID}" if self.operation.outside == "model" else does

    @property
    def input_schema(self) -> Json:
        schema = self._arguments.model_json_schema(schema_generator=Untitled)
        del schema["title"]
        return schema

    @property
    def output_schema(self) -> Json:
        """The result or a failure, since some clients check failures against it too."""
        result = self.operation.run.__annotations__["return"]
        success, failure = document_schema(result.json_type or result), document_schema(_Failure)
        definitions = success.pop("$defs") | failure.pop("$defs")
        return {
            "type": "object",
            "properties": _ADDED_KEYS,
            "anyOf": [success, failure],
            "$defs": definitions,
        }

    @property
    def needs_repository(self) -> bool:
        """False for an operation that takes `Workspace | None`."""
        return type(None) not in get_args(self._parameters[0].annotation)

    def check(self, arguments: object) -> dict[str, Any]:
        """The keyword arguments for the operation."""
        try:
            checked = self._arguments.model_validate(arguments)
        except ValidationError as error:
            faults = [f"{_where(each['loc'])}: {each['msg']}" for each in error.errors()]
            raise self._refusal(some(faults)) from error
        values = {name.removeprefix("the_"): value for name, value in checked}
        for name, value in values.items():
            if any("\0" in text for text in _strings(value)):
                raise self._refusal(f"{name}: holds a NUL character")
        return values

    def reworded(self, message: str) -> str:
        """Return a message with `name` for each `--name` of ours, except in quoted text."""
        names = {f"--{each.name.replace('_', '-')}": f"`{each.name}`" for each in self._parameters}
        return _FLAG_OR_QUOTE.sub(lambda match: names.get(match[0], match[0]), message)

    def _refusal(self, faults: str) -> FreshgraphError:
        names = ", ".join(parameter.name for parameter in self._parameters[1:])
        cause = f"Bad arguments for {self.operation.name} ({faults})."
        return FreshgraphError(cause, f"It takes {names or 'none'}.")

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.operation.run).parameters.values())

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for parameter in self._parameters[1:]:
            hint = parameter.annotation
            kind, words = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
            default = ... if parameter.default is parameter.empty else parameter.default
            # Aliased, since names such as `json` and `copy` belong to BaseModel.
            field = Field(default, alias=parameter.name, description=words)
            fields[f"the_{parameter.name}"] = (kind, field)
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        return create_model(self.operation.name, __config__=config, **fields)


def tools(*, everything: bool) -> dict[str, Tool]:
    return {name: Tool(entry) for name, entry in table().items() if everything or entry.mcp}


def _where(location: tuple[int | str, ...]) -> str:
    return ".".join(map(str, location))[:80] or "arguments"


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
