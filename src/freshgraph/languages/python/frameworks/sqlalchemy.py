"""SQLAlchemy's declarative models and queries, also through Flask-SQLAlchemy and SQLModel."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target, wrapped
from freshgraph.outline.calls import Call
from freshgraph.text import word_set

_BASE = re.compile(
    r"sqlalchemy\.[\w.]*(?:DeclarativeBase(?:NoMeta)?|MappedAsDataclass|AsyncAttrs|declarative_base\(\))"
    r"|flask_sqlalchemy\.SQLAlchemy\(\)\.Model"
)
_MEMBERS = word_set("awaitable_attrs metadata query_class registry type_annotation_map")
_NARROWING = "distinct filter filter_by limit offset options order_by unique where"
_SINGLE = "first first_or_404 get get_or_404 one one_or_none"


class SQLAlchemy(Framework):
    WRAPPERS = {  # noqa: RUF012
        "query": {
            **dict.fromkeys(_NARROWING.split(), "call query"),
            **dict.fromkeys(_SINGLE.split(), "call"),
            "all": "call list",
            "<item>": "",
        }
    }

    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None:
        if not _BASE.fullmatch(base):
            return None
        if name == "query":
            return wrapped(owner, "query")
        if name in _MEMBERS or name.startswith("_"):
            return FOREIGN
        return UNKNOWN if self._may_be_mapped(owner, name) else Target("missing")

    def _may_be_mapped(self, owner: Symbol, name: str) -> bool:
        """Whether a table, or another model's `backref`, may add the attribute."""
        for path, each in (owner, *self.program.ancestors(owner)[0]):
            if self.program.names(path).definitions("__table__", each.name):
                return True
        for path in self.program.mentioning(["backref"], owner.path):
            code = self.program.outline(path).code()
            if any(name in each.strings and "backref" in each.words for each in code):
                return True
        return False

    def fetched(self, owner: Symbol, function: str) -> Target | None:
        if function in ("get", "get_one", "query") and self._is_model(owner):
            return wrapped(owner, "query" if function == "query" else "")
        return None

    def links(self, symbol: Symbol) -> Iterator[Link]:
        """The keywords of `filter_by`, and of a model's constructor."""
        for call in symbol.definition.calls:
            model = self._model_of(symbol, call) if call.keywords else None
            if model is None:
                continue
            for keyword in call.keywords:
                name, target = model.definition.name, self.program.member(model, keyword)
                absence = f"`{name}` has no column `{keyword}`"
                yield Link(f"{name}.{keyword}", call.line, target, absence, conclusive=True)

    def _model_of(self, caller: Symbol, call: Call) -> Symbol | None:
        if call.name == "filter_by":
            query = self.program.value(caller, call.receiver)
            return query.owner if query.kind == "wrapped" and query.name == "query" else None
        if call.name[:1].isupper():
            for model in self.program.lookup(*caller, call.chain).symbols:
                has_constructor = self.program.member(model, "__init__").symbols
                if self._is_model(model, plain=True) and not has_constructor:
                    return model
        return None

    def _is_model(self, model: Symbol, plain: bool = False) -> bool:
        """With `plain`, SQLModel's do not count."""
        if model.definition.kind != "class":
            return False
        bases = self.program.outside_bases(model)
        return any(map(_BASE.fullmatch, bases)) or (not plain and "sqlmodel.SQLModel" in bases)
