"""What the frameworks share whose routes are annotated methods, and whose objects are injected."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from freshgraph.languages.framework import EntryKind, EntryPoint, Framework, Link, link_to
from freshgraph.languages.routing.annotations import Group, Written, annotations_of, text_of
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import words_of


class ControllerFramework(Framework):
    """It reads only outlines, so it serves each language of its platform."""

    CAN_BREAK = False
    PACKAGES: ClassVar[tuple[str, ...]] = ()  # what the imports of the framework start with
    COMPONENTS: ClassVar[frozenset[str]] = frozenset()  # annotations of the classes that it makes
    INJECTING: ClassVar[frozenset[str]] = frozenset()  # annotations of the members that it fills
    # The annotations, or the names, of the methods that run when it makes an object.
    STARTING: ClassVar[frozenset[str]] = frozenset()
    FACTORIES: ClassVar[frozenset[str]] = frozenset()  # annotations of methods that make one

    def annotations(self, symbol: Symbol) -> dict[str, Group]:
        """A definition's annotations, if its file imports the framework."""
        if not symbol.definition.decorators:
            return {}
        imports = self.program.outline(symbol.path).imports
        is_used = any(each.module.startswith(self.PACKAGES) for each in imports)
        return annotations_of(symbol) if is_used else {}

    def marked(self, *names: str) -> Iterator[Symbol]:
        """The definitions of the shipped code that have one of these annotations."""
        for symbol in self.code_using(*names):
            if (
                self.program.kind(symbol.path) == "source"
                and self.annotations(symbol).keys() & names
            ):
                yield symbol

    def texts(self, user: Symbol, values: Sequence[Written]) -> list[str]:
        return [text_of(self.program, user, value) for value in values]

    def entry(
        self, kind: EntryKind, label: str, handler: Symbol, others: Iterable[Symbol] = ()
    ) -> EntryPoint:
        owner = self.program.owner(handler)
        made = [owner, *self._starters(owner)] if owner else []
        symbols = dict.fromkeys((handler, *made, *others, *self._fields_of_signature(handler)))
        return EntryPoint(kind, label, handler, handler.definition.line, tuple(symbols))

    def _fields_of_signature(self, handler: Symbol) -> Iterator[Symbol]:
        """The framework reads and writes every field of a request's body and of a response."""
        holders = [handler]
        for holder in holders:  # it grows
            for model in self._types_in(holder):
                members = self.program.all_members(model)
                fields = [m for m in members if m.definition.kind == "attribute"]
                holders += [each for each in fields if each not in holders]
        return iter(holders[1:])

    def _types_in(self, symbol: Symbol) -> Iterator[Symbol]:
        """The types of ours in the signature of a function or a field."""
        definition = symbol.definition
        written = " ".join([definition.returns, *(each.type for each in definition.parameters)])
        for name in dict.fromkeys(words_of(written)):
            types = self.program.lookup(*symbol, name).symbols
            yield from (each for each in types if each.definition.kind in ("class", "interface"))

    # Injection

    def links(self, symbol: Symbol) -> Iterator[Link]:
        if self._is_injected(symbol):
            for wanted in self._types_in(symbol):
                line = self.program.line_with(symbol, wanted.definition.short)
                yield link_to(self._providers(wanted), line, "calls")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        if target.definition.kind != "method":
            return
        made: list[Symbol] = []
        if self.FACTORIES & self.annotations(target).keys():
            made = list(self._types_in(target))
        elif self._is_starter(target) and (owner := self.program.owner(target)):
            made = list(filter(self._is_component, (owner, *self.program.descendants(owner))))
        types = [each for one in made for each in (one, *self.program.ancestors(one)[0])]
        yield from self.code_using(*(each.definition.short for each in types), like=target.path)

    def _is_injected(self, symbol: Symbol) -> bool:
        definition = symbol.definition
        if (self.INJECTING | self.FACTORIES) & self.annotations(symbol).keys():
            return True
        owner = self.program.owner(symbol) if definition.parent else None
        if owner is None or not self._is_component(owner):
            return False
        if definition.kind == "attribute":  # Lombok writes the constructor
            return any(n.endswith("ArgsConstructor") for n in owner.definition.decorator_names)
        return self.program.language(symbol.path).is_constructor(definition)

    def _providers(self, wanted: Symbol) -> Iterator[Symbol]:
        """The code that runs to make an object of a type."""
        types = [wanted, *self.program.descendants(wanted)]
        for each in filter(self._is_component, types):
            yield from self._starters(each)
        names = {each.definition.short for each in types}
        for factory in self.marked(*self.FACTORIES):
            if not names.isdisjoint(words_of(factory.definition.returns)):
                yield factory

    def _is_component(self, symbol: Symbol) -> bool:
        return not self.COMPONENTS.isdisjoint(self.annotations(symbol))

    def _starters(self, owner: Symbol) -> list[Symbol]:
        return list(filter(self._is_starter, self.program.all_members(owner)))

    def _is_starter(self, member: Symbol) -> bool:
        definition = member.definition
        if self.program.language(member.path).is_constructor(definition):
            return True
        names = (definition.short, *definition.decorator_names)
        return definition.kind == "method" and not self.STARTING.isdisjoint(names)


def joined(*parts: str) -> str:
    """A path with one slash before each part that is not empty."""
    return "/" + "/".join(filter(None, (part.strip("/") for part in parts)))
