"""What FastAPI runs for a handler: its dependencies, and the models of its body and response."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.python.frameworks.pydantic import BASES
from freshgraph.languages.routing.labels import HTTP_METHODS
from freshgraph.languages.target import Symbol
from freshgraph.outline.calls import Call
from freshgraph.outline.name_index import words_of

_MARKERS = ("Depends", "Security")
_ROUTES = (*HTTP_METHODS, "api_route", "websocket")
_CALLED = ("__call__", "__init__", "__post_init__")
_ANNOTATED_CLASS = re.compile(r"""(?:[\w.]*Annotated\[)?["']?([\w.]+)""")


class FastAPIInjection(Framework):
    CAN_BREAK = False

    def links(self, symbol: Symbol) -> Iterator[Link]:
        if not self.program.mentions.using("fastapi"):
            return
        calls = symbol.definition.calls
        for call in calls:
            if self._is_marker(symbol, call):
                yield link_to(self._dependencies(symbol, call), call.line, "calls", "resolved")
        for use in symbol.definition.uses:
            if use.kind == "type" or self._is_alias(symbol):
                aliases = filter(self._injects, self.program.resolve(*symbol, use).symbols)
                yield link_to(aliases, use.line, "uses", "resolved")
        if routes := [call for call in calls if self._is_route(symbol, call)]:
            yield from self._models(symbol, routes)

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        if not self.program.mentions.using("fastapi"):
            return
        name = target.definition.short
        if self._injects(target):
            yield from self.code_using(name, like=target.path)
        for each in self._injectors:
            if name in _CALLED or each.definition.may_use(name):
                yield each
        owner = self.program.owner(target) if _is_part_of_model(target) else None
        if owner and self._is_model(owner):
            yield from self._users_of_model(owner)

    # Dependencies

    @cached_property
    def _injectors(self) -> list[Symbol]:
        return list(self.code_using(*_MARKERS))

    def _is_marker(self, user: Symbol, call: Call) -> bool:
        if call.name not in _MARKERS:
            return False
        return self.program.outside_name(user, call.chain).startswith("fastapi.")

    def _dependencies(self, user: Symbol, call: Call) -> Iterator[Symbol]:
        """The functions that `Depends(...)` calls."""
        argument = call.argument(0, "dependency")
        for chain in [argument.chain] if argument else _annotated_classes(user):
            value = self.program.value(user, chain)
            for each in value.symbols:
                if each.definition.kind != "class":
                    yield each
                    continue
                for name in _CALLED[:1] if value.instance else _CALLED[1:]:
                    yield from self.program.member(each, name).symbols

    def _is_alias(self, symbol: Symbol) -> bool:
        return symbol.definition.kind in ("variable", "type") and not symbol.definition.parent

    def _injects(self, symbol: Symbol) -> bool:
        """Whether it is an alias such as `Annotated[User, Depends(f)]`, or an alias of one."""
        pending = [symbol]
        for alias in pending:  # it grows
            if not self._is_alias(alias):
                continue
            if any(self._is_marker(alias, call) for call in alias.definition.calls):
                return True
            if not alias.definition.makes_calls:
                targets = (self.program.resolve(*alias, use) for use in alias.definition.uses)
                pending += [each for t in targets for each in t.symbols if each not in pending]
        return False

    # Models

    def _is_route(self, user: Symbol, call: Call) -> bool:
        if call.name not in _ROUTES or not call.receiver:
            return False
        return self.program.outside_name(user, call.chain).startswith("fastapi.")

    def _models(self, handler: Symbol, routes: list[Call]) -> Iterator[Link]:
        """FastAPI validates and serialises every field, though the handler names few of them."""
        definition = handler.definition
        parameters = (
            each for each in definition.parameters if "Depends" in each.type + each.default
        )
        injected = {word for each in parameters for word in words_of(each.type)}
        injected -= set(words_of(definition.returns))
        for use in definition.uses:
            is_declared = use.kind == "type" and use.name not in injected
            if is_declared or routes[0].line <= use.line < definition.line:
                for model in filter(self._is_model, self.program.resolve(*handler, use).symbols):
                    yield link_to(self._parts(model), use.line, "uses")

    def _parts(self, model: Symbol) -> Iterator[Symbol]:
        """The fields and validators of a model, and of the models that its fields hold."""
        models = [model]
        for each in models:  # it grows
            nearest = {m.definition.short: m for m in reversed(self.program.all_members(each))}
            for member in filter(_is_part_of_model, nearest.values()):
                if "Relationship" in member.definition.names:  # SQLModel leaves these out
                    continue
                yield member
                types = (use for use in member.definition.uses if use.kind == "type")
                held = (s for use in types for s in self.program.resolve(*member, use).symbols)
                models += [other for other in held if other not in models and self._is_model(other)]

    def _users_of_model(self, model: Symbol) -> Iterator[Symbol]:
        """The functions that name a model, an heir of it, or a model that holds one of those."""
        models = [model]
        for each in models:  # it grows
            for user in self.code_using(each.definition.short, like=each.path):
                holder = self.program.owner(user)
                if user.definition.kind in ("function", "method"):
                    yield user
                elif holder and holder not in models and self._is_model(holder):
                    models.append(holder)

    def _is_model(self, symbol: Symbol) -> bool:
        if symbol.definition.kind != "class":
            return False
        return not BASES.isdisjoint(self.program.outside_bases(symbol))


def _is_part_of_model(member: Symbol) -> bool:
    names = member.definition.decorator_names
    is_hook = any(name.endswith(("validator", "serializer", "computed_field")) for name in names)
    return is_hook or member.definition.kind == "attribute"


def _annotated_classes(user: Symbol) -> Iterator[str]:
    """With no argument, `Depends()` calls the class that the parameter is declared as."""
    written = [(each.type, each.default) for each in user.definition.parameters]
    for declared, default in written or [(user.definition.signature.partition("= ")[2], "")]:
        if "Depends()" in declared + default and (named := _ANNOTATED_CLASS.match(declared)):
            yield named[1]
