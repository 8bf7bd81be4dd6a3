"""The JSON Schema of what `json_form.document` writes."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from freshgraph.errors import SCHEMA


class Untitled(GenerateJsonSchema):
    """A title only repeats the name, and a model pays for it on every turn."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _AsWritten(Untitled):
    """A field is written even if it has a default, and a named tuple is written as an object."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        return not field.get("serialization_exclude_if")

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def named_tuple_schema(self, schema: Any) -> dict[str, Any]:
        properties = {f["name"]: self.generate_inner(f["schema"]) for f in schema["fields"]}
        return {"type": "object", "properties": properties, "required": list(properties)}


def document_schema(result: type) -> dict[str, Any]:
    schema = TypeAdapter(result).json_schema(schema_generator=_AsWritten)
    return {
        "type": "object",
        "properties": {"schema": {"const": SCHEMA}, **schema["properties"]},
        "required": ["schema", *schema["required"]],
        "$defs": schema.get("$defs", {}),
    }
