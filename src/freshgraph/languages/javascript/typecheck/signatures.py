"""One way to call a function or a class."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.scopes import Scope, parameters_of, pattern_of
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    OUTSIDE,
    VOID,
    Object,
    Subtype,
    Type,
    mapped,
    options_of,
    subtype,
)
from freshgraph.outline.nodes import child, field, parts


class Parameter(NamedTuple):
    name: str
    annotation: Node | None
    is_required: bool
    is_rest: bool


@dataclass(eq=False)
class Signature:
    name: str
    node: Node | None  # what has the parameters; None for a class with no constructor
    scope: Scope  # around `generic`
    generic: Node  # what has the type parameters, which for a constructor is the class
    evaluate: Callable[[Node | None, Scope], Type]  # from an annotation to its type
    returns: Callable[[Scope], Type]
    # From the scope of `generic` to that of `node`. They differ for an inherited constructor.
    inner: Callable[[Scope], Scope] = lambda scope: scope
    takes_anything: bool = False
    private_to: int = 0

    @cached_property
    def _bound(self) -> dict[Hashable, Scope]:
        return {}

    @cached_property
    def _unbound(self) -> Scope:
        return self.bind({})

    @cached_property
    def _home(self) -> Scope:
        return self.inner(self._unbound)

    def bind(self, given: Mapping[str, Type]) -> Scope:
        """A type parameter that is not given is some subtype of its constraint."""
        if (key := tuple(given.items())) not in self._bound:
            self._bound[key] = self.scope.instantiate(self.generic, given)
        return self._bound[key]

    @cached_property
    def variables(self) -> dict[str, Node]:
        listed = parts(field(self.generic, "type_parameters"))
        return {self.scope.text(field(each, "name")): each for each in listed}

    @cached_property
    def parameters(self) -> list[Parameter]:
        found = []
        for node in parameters_of(self.node) if self.node else ():
            name = " ".join(self._home.text(pattern_of(node)).split())
            is_rest = name.startswith("...")
            is_optional = node.type == "optional_parameter" or field(node, "value") is not None
            if name != "this":
                is_required = not is_optional and not is_rest
                found.append(Parameter(name, field(node, "type"), is_required, is_rest))
        return found

    @property
    def is_ours(self) -> bool:
        return bool(self._home.file.path)

    @property
    def source(self) -> bytes:
        return self._home.file.source

    @cached_property
    def most(self) -> int | None:
        is_open = self.takes_anything or any(each.is_rest for each in self.parameters)
        return None if is_open else len(self.parameters)

    @property
    def is_guard(self) -> bool:
        declared = field(self.node, "return_type")
        return declared is not None and declared.type != "type_annotation"

    @property
    def is_async(self) -> bool:
        return self.node is not None and child(self.node, "async") is not None

    def lacking(self, given: int) -> Parameter | None:
        """The first parameter that must have an argument, and has none."""
        for position, parameter in enumerate(self.parameters[given:], given):
            if not parameter.is_required:
                continue
            type_ = self.parameter(position)
            if self.written(position) in self.variables and self.node == self.generic:
                return parameter
            if type_ is not ANY and VOID not in options_of(type_):
                return parameter
        return None

    def takes(self, given: int) -> bool:
        return (self.most is None or given <= self.most) and self.lacking(given) is None

    def _at(self, position: int) -> Parameter | None:
        if position < len(self.parameters):
            return self.parameters[position]
        return next((each for each in self.parameters if each.is_rest), None)

    def written(self, position: int) -> str:
        parameter = self._at(position)
        text = self._home.text(parameter.annotation if parameter else None)
        return " ".join(text.lstrip(":").split())

    def parameter(self, position: int, bound: Scope | None = None) -> Type:
        bound = bound or self._unbound
        if (key := (self, position)) not in bound.known:
            bound.known[key] = self._parameter(position, bound)
        return bound.known[key]

    def _parameter(self, position: int, bound: Scope) -> Type:
        parameter = self._at(position)
        if parameter is None:
            return ANY
        if parameter.annotation is None:
            return OUTSIDE
        declared = self.evaluate(parameter.annotation, self.inner(bound))
        if not parameter.is_rest:
            return declared
        return mapped(declared, lambda each: item_of(each, position - len(self.parameters) + 1))

    def result(self, bound: Scope | None = None) -> Type:
        return self.returns(bound or self._unbound)


def item_of(type_: Type, position: int | None = None) -> Type:
    """What an array holds, or a tuple at a position."""
    if isinstance(type_, Subtype):
        return subtype(item_of(type_.bound), type_.home)
    if not isinstance(type_, Object) or type_.library != "Array":
        return ANY
    if position is None or type_.items is None:
        return type_.arguments[0]
    return type_.items[position] if position < len(type_.items) else ANY
