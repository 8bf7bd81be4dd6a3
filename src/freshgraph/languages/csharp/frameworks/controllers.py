"""The actions of ASP.NET Core's controllers."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.csharp.frameworks.aspnet import ELLIPSIS, constant, label, serves
from freshgraph.languages.csharp.members import short_name
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.framework import EntryPoint, Framework
from freshgraph.languages.target import Symbol

_VERBS = {
    f"Http{each}": each.upper()
    for each in ["Get", "Post", "Put", "Patch", "Delete", "Head", "Options"]
}
_BASES = ("Controller", "ControllerBase")
_MARKS = ("ApiController", "Controller")

Attributes = list[tuple[str, list[str]]]  # each name with its positional arguments


class Controllers(Framework):
    CAN_BREAK = False

    @cached_property
    def _resolver(self) -> CSharpResolver:
        return resolver_of(self.program)

    def entry_points(self) -> Iterator[EntryPoint]:
        words = [*_BASES, *(f"{name}Attribute" for name in (*_MARKS, "Route", *_VERBS))]
        paths = {path for word in words for path in self.program.mentions.using(word)}
        classes: dict[Symbol, None] = {}
        for path in sorted(path for path in paths if serves(self.program, path)):
            for each in self.program.names(path).members(""):
                if each.kind == "class" and self._is_controller(Symbol(path, each)):
                    heirs = self.program.descendants(Symbol(path, each))
                    classes.update(dict.fromkeys((Symbol(path, each), *heirs)))
        for owner in classes:
            parts = [each.definition for each in self._resolver.parts(owner)]
            if any(each.has("abstract") or not each.has("arity=0") for each in parts):
                continue
            if self.program.kind(owner.path) != "test" and any(each.has("pub") for each in parts):
                yield from self._actions(owner)

    def _is_controller(self, owner: Symbol) -> bool:
        marks = dict(self._attributes(owner))
        bases = (short_name(base) for _, base in self._resolver.outside_bases(owner))
        if owner.definition.short.endswith("Controller") or not marks.keys().isdisjoint(_MARKS):
            return True
        return any(base in _BASES for base in bases)

    def _attributes(self, symbol: Symbol) -> Attributes:
        attributes = []
        for call in symbol.definition.calls:
            if call.has("attribute"):
                texts = [
                    constant(self.program, symbol, each.chain) if each.text is None else each.text
                    for each in call.arguments
                ]
                attributes.append((short_name(call.name).removesuffix("Attribute"), texts))
        return attributes

    def _actions(self, owner: Symbol) -> Iterator[EntryPoint]:
        resolver = self._resolver
        classes = [e for e in resolver.hierarchy(owner)[0] if e.definition.kind == "class"]
        levels = [
            [a for part in resolver.parts(each) for a in self._attributes(part)] for each in classes
        ]
        if any(name == "NonController" for level in levels for name, _ in level):
            return
        prefixes = next(filter(None, (_firsts(level, "Route") for level in levels)), [])
        areas = [area for level in levels for area in _firsts(level, "Area")]
        tokens = {
            "controller": owner.definition.short.removesuffix("Controller"),
            "area": "".join(areas[:1]),
        }
        members = [member for each in classes for member in resolver.declared_members(each)]
        constructors = [each for each in members if each.definition.has("constructor")]
        for action in self._public_methods(members):
            namesakes = (each for each in members if _slot(each) == _slot(action))
            inherited = [self._attributes(each) for each in namesakes]
            if any(name == "NonAction" for level in inherited for name, _ in level):
                continue
            attributes = next(
                (each for each in inherited if _selectors(each) != [("ANY", None)]), inherited[0]
            )
            names = _firsts(attributes, "ActionName")
            tokens["action"] = names[0] if names else action.definition.short.removesuffix("Async")
            for text in _labels(prefixes, attributes, tokens):
                yield EntryPoint(
                    "http", text, action, action.definition.line, (action, *constructors)
                )

    def _public_methods(self, members: list[Symbol]) -> Iterator[Symbol]:
        """Each as the nearest class has it. One that overrides the framework's is no action."""
        slots: dict[object, list[Symbol]] = {}
        for each in members:
            definition = each.definition
            if (
                definition.kind == "method"
                and definition.has("pub")
                and definition.short.isidentifier()
            ) and not any(map(definition.has, ("constructor", "protected", "static"))):
                slots.setdefault(_slot(each), []).append(each)
        for nearest, *rest in slots.values():
            first = (rest or [nearest])[-1].definition
            if not first.has("override") and first.short != "Dispose":
                yield nearest


def _slot(method: Symbol) -> tuple[str, ...]:
    return method.definition.short, *(each.type for each in method.definition.parameters)


def _firsts(attributes: Attributes, wanted: str) -> list[str]:
    return [texts[0] for name, texts in attributes if name == wanted and texts]


def _selectors(attributes: Attributes) -> list[tuple[str, str | None]]:
    """The pairs of a method and a template that an action's own attributes make."""
    own = [(_VERBS[name], texts[0]) for name, texts in attributes if name in _VERBS and texts]
    bare = [_VERBS[name] for name, texts in attributes if name in _VERBS and not texts]
    bare += (each.upper() for name, texts in attributes if name == "AcceptVerbs" for each in texts)
    if routes := _firsts(attributes, "Route"):
        return [*own, *product(bare or ["ANY"], routes)]
    return [*own, *((verb, None) for verb in bare)] or [("ANY", None)]


def _labels(prefixes: list[str], attributes: Attributes, tokens: dict[str, str]) -> Iterator[str]:
    for verb, template in _selectors(attributes):
        if template is None and not prefixes:  # a conventional route of the application applies
            options = [[ELLIPSIS, "[area]", "[controller]", "[action]"]]
        elif template and template.startswith(("/", "~/")):
            options = [[template.removeprefix("~")]]
        else:
            options = [[prefix.removeprefix("~"), template or ""] for prefix in prefixes or [""]]
        for templates in options:
            yield label(verb, *(_filled(each, tokens) for each in templates))


def _filled(template: str, tokens: dict[str, str]) -> str:
    return re.sub(r"\[(\w+)\]", lambda match: tokens.get(match[1].lower(), match[0]), template)
