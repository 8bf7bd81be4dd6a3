"""Calls through a table of modules, classes or functions, which no import or type leads to."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Use
from freshgraph.outline.name_index import words_of

_ITEM = re.compile(r"(.+)\.(?:<index>|<item>|get\(\)|values\(\)\.<item>)(?:\(\))?")
_EMPTY = re.compile(r"= ?(?:\{\}|\[\]|(?:new )?[\w.]*(?:[dD]ict|list|[sS]et|Map)\b.*\(\w*\));?$")


class Registries(Framework):
    CAN_BREAK = False

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._held: dict[str, list[Target]] = {}
        self._tables: dict[str, list[Symbol]] = {}

    def links(self, symbol: Symbol) -> Iterator[Link]:
        for use in symbol.definition.uses:
            if members := list(self._members(symbol, use)):
                yield link_to(members, use.line, "calls" if use.kind == "call" else "uses")
            for table in self.program.resolve(*symbol, use).symbols if use.kind == "read" else ():
                if _starts_empty(table) and table not in self._filled_by(symbol):
                    yield link_to(self._registered(table), use.line, "uses")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        path, definition = target
        # Constructors and operators are not called by name, yet most files have those names.
        is_special = bool(definition.parent) and definition.short.startswith("__")
        for other in () if is_special else self.program.mentioning([definition.short], path):
            for holder, use in self.program.names(other).uses_of(definition.short):
                # A class that fits a protocol is found by dispatch, which a module is not.
                may_fit = use.receiver and (not definition.parent or _ITEM.fullmatch(use.receiver))
                if may_fit and target in self._members(Symbol(other, holder), use):
                    yield Symbol(other, holder)
        for table in self._tables_of(target):
            yield from self.code_using(table.definition.short, like=path)

    # Tables that are written out: `languages = {"go": golang}`, `languages[name].install()`

    def _members(self, user: Symbol, use: Use) -> Iterator[Symbol]:
        """What a member of a table's item, or of a value of the items' protocol, may be."""
        for table in self._tables_behind(user, use):
            for item in self._items(table):
                yield from self.program.resolver(table.path).member(item, use.name).symbols

    def _tables_behind(self, user: Symbol, use: Use) -> list[Symbol]:
        if item := _ITEM.fullmatch(use.receiver):
            tables = self.program.lookup(*user, item[1]).symbols
            return [each for each in tables if each.definition.kind in ("variable", "attribute")]
        if not use.receiver.endswith("()"):
            return []
        declared = self.program.lookup(*user, use.receiver).element
        if declared is None or not _is_protocol(declared):
            return []
        if declared.key not in self._tables:
            name = declared.definition.short
            self._tables[declared.key] = [
                each
                for each in self.code_using(name, like=declared.path)
                if each.definition.kind == "variable" and name in words_of(each.definition.returns)
            ]
        return self._tables[declared.key]

    def _items(self, table: Symbol) -> list[Target]:
        if table.key not in self._held:
            uses = table.definition.uses
            qualifiers = {use.receiver for use in uses}
            values = (use for use in uses if use.kind != "type" and use.chain not in qualifiers)
            self._held[table.key] = [self.program.value(table, use.chain) for use in values]
        return self._held[table.key]

    # Tables that a decorator fills: `@register("csv")`, `EXPORTERS[name]()`

    def _registered(self, table: Symbol) -> Iterator[Symbol]:
        for filler in self.code_using(table.definition.short, like=table.path):
            if table in self._filled_by(filler):
                users = self.code_using(filler.definition.short, like=table.path)
                yield from (each for each in users if table in self._tables_of(each))

    def _tables_of(self, symbol: Symbol) -> Iterator[Symbol]:
        """The tables that a definition's decorators put it in."""
        for name in symbol.definition.decorator_names:
            for decorator in self.program.lookup(*symbol, name).symbols:
                yield from self._filled_by(decorator)

    def _filled_by(self, function: Symbol) -> Iterator[Symbol]:
        """The tables in which a function, or one inside it, stores a parameter."""
        path, definition = function
        names = self.program.names(path)
        named = (Symbol(path, each) for n in definition.names for each in names.definitions(n))
        for table in filter(_starts_empty, named):
            code = (definition, *names.members(definition.name))
            parameters = "|".join(re.escape(p.name) for each in code for p in each.parameters)
            lines = self.program.text(path).split("\n")[definition.line - 1 : definition.end]
            stores = (
                rf"(?:\] ?= ?|\.(?:append|add|push)\(|\.set(?:default)?\(.*, ?)(?:{parameters})"
            )
            statement = rf"\b{re.escape(table.definition.short)}\b.*{stores}\)?;?\s*(?:#.*)?$"
            if parameters and any(re.search(statement, line) for line in lines):
                yield table


def _starts_empty(symbol: Symbol) -> bool:
    definition = symbol.definition
    return definition.kind == "variable" and _EMPTY.search(definition.signature) is not None


def _is_protocol(symbol: Symbol) -> bool:
    bases = symbol.definition.bases
    return symbol.definition.kind == "interface" or any(b.endswith("Protocol") for b in bases)
