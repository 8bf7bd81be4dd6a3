"""pydantic's models, and SQLModel's, which build on them."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.program import Program
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target
from freshgraph.outline import Definition
from freshgraph.text import word_set

BASES = word_set("""
    pydantic.BaseModel pydantic.BaseSettings pydantic.main.BaseModel pydantic.v1.BaseModel
    pydantic_settings.BaseSettings sqlmodel.SQLModel
""")
_MEMBERS = word_set("""
    Config construct copy dict from_orm json metadata parse_file parse_obj parse_raw schema
    schema_json update_forward_refs validate _calculate_keys _copy_and_set_values _decompose_class
    _enforce_dict_if_root _get_value _init_private_attributes _iter _setattr_handler
    _check_frozen _set_validated_attribute
""")
_PREFIXES = ("__", "_abc_", "_build_", "_sa_", "_settings_", "model_", "settings_", "sqlmodel_")


def is_model(program: Program, owner: Symbol) -> bool:
    return not BASES.isdisjoint(program.outside_bases(owner))


def has_default(field: Definition) -> bool:
    """A call of `Field` is no default unless it is given one."""
    for call in field.calls:
        if call.name == "Field":
            if call.positional or any(word.startswith("default") for word in call.keywords):
                return "Field(..." not in field.signature
            if re.search(r"= ?(?:\w+\.)?Field\(", field.signature):
                return False
    return bool(field.body_hash)


class Pydantic(Framework):
    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None:
        if base not in BASES:
            return None
        if name in ("model_validate", "model_validate_json", "model_copy"):
            return Target("wrapped", owner=owner, name="call")
        if name in _MEMBERS or name.startswith(_PREFIXES):
            return FOREIGN
        return UNKNOWN if "allow" in self._settings(owner).lower() else Target("missing")

    def links(self, symbol: Symbol) -> Iterator[Link]:
        """The keywords of a model's constructor. By default, pydantic ignores unknown ones."""
        for call in symbol.definition.calls:
            if not call.keywords or not call.name[:1].isupper():
                continue
            for model in self.program.lookup(*symbol, call.chain).symbols:
                if self._takes_only_fields(model):
                    # A test may pass an unknown one on purpose, to see it ignored or refused.
                    is_meant = not self.program.is_test_code(symbol) and not call.has("expected")
                    for keyword in call.keywords:
                        yield self._keyword(model, keyword, call.line)._replace(conclusive=is_meant)

    def _keyword(self, model: Symbol, keyword: str, line: int) -> Link:
        name = model.definition.name
        absence = f"`{name}` has no field `{keyword}`, so that argument is lost"
        return Link(f"{name}.{keyword}", line, self.program.member(model, keyword), absence)

    def _takes_only_fields(self, model: Symbol) -> bool:
        if model.definition.kind != "class":
            return False
        lineage = [model, *self.program.ancestors(model)[0]]
        if not is_model(self.program, model) or self.program.member(model, "__init__").symbols:
            return False
        # An alias, or a validator of the whole input, may still take the old name.
        members = [m for path, each in lineage for m in self.program.names(path).members(each.name)]
        words = {word for member in members for word in member.words}
        return not any("alias" in word or word in ("root_validator", "mode") for word in words)

    def _settings(self, owner: Symbol) -> str:
        """The text of a model's configuration."""
        texts: list[str] = []
        for path, each in (owner, *self.program.ancestors(owner)[0]):
            names = self.program.names(path)
            settings = [*names.definitions("model_config", each.name), each]
            settings += names.members(f"{each.name}.Config")
            texts += (word for setting in settings for word in setting.words)
        return " ".join(texts)
