"""The types that the checker tells apart."""

import itertools
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tree_sitter import Node

_MOST_OPTIONS = 64


class Type:
    """Of a direct instance, nothing is known."""


ANY = Type()  # we could not work it out, so it may even be `void`
OUTSIDE = Type()  # `any`, or a type of a package
TOP = Type()  # `unknown`


@dataclass(frozen=True)
class Primitive(Type):
    name: str
    literal: str | None = None


@dataclass(frozen=True)
class Union(Type):
    options: tuple[Type, ...]
    name: str = ""


@dataclass(frozen=True)
class Variable(Type):
    """Stands for a type parameter while its argument is inferred."""

    name: str


@dataclass(frozen=True)
class Member:
    type: Callable[[Type], Type]  # given the value that has it, which is what `this` means
    is_optional: bool = False
    private_to: int = 0  # the id of its class's node, if it is private
    owner: str = ""  # the name of the type that declares it
    is_guard: bool = False  # as in `isAdmin(): this is Admin`
    node: Node | None = None  # in an object literal, the property


@dataclass
class Body:
    members: dict[str, Member] = field(default_factory=dict)
    # Both hold `Signature`s, which are built on this module.
    calls: list[Any] = field(default_factory=list)
    constructors: list[Any] = field(default_factory=list)
    index: Type | None = None  # what any other key holds
    is_open: bool = False  # it may have members that are not listed
    may_be_any: bool = False  # it is a literal that spreads what may be `any`
    ancestors: list["Object"] = field(default_factory=list)
    places: list[tuple[str, str]] = field(default_factory=list)  # each declaration's path and name

    @cached_property
    def has_guards(self) -> bool:
        return any(each.is_guard for each in self.members.values())

    def inherit(self, base: "Object") -> None:
        other = base.body
        self.members = other.members | self.members
        self.calls += other.calls
        self.constructors += other.constructors
        self.index = self.index or other.index
        self.is_open = self.is_open or other.is_open
        self.ancestors += (base, *other.ancestors)
        self.places += other.places


@dataclass(eq=False)
class Object(Type):
    name: str
    read: Callable[[], Body]
    origin: Hashable = None  # the same for all instances of a generic type
    arguments: tuple[Type, ...] = ()
    library: str = ""  # its name, if `library.d.ts` declares it
    items: tuple[Type, ...] | None = None  # of a tuple
    source: str = ""  # of a promise, the function that returned it
    _body: Body | None = None

    @property
    def body(self) -> Body:
        if self._body is None:
            self._body = Body(is_open=True)  # what a type that needs itself sees
            self._body = self.read()
        return self._body


@dataclass(frozen=True)
class Subtype(Type):
    """Some type that has at least what `bound` has."""

    bound: Object
    # Of a type parameter, the id of its function or class. In that code it has nothing more.
    home: int = 0


STRING, NUMBER, BOOLEAN, VOID = map(Primitive, ("string", "number", "boolean", "void"))
NEVER = Union(())


def is_opaque(type_: Type) -> bool:
    return type(type_) is Type


def is_nullish(type_: Type) -> bool:
    return isinstance(type_, Primitive) and type_.name in ("null", "undefined", "void")


def options_of(type_: Type) -> tuple[Type, ...]:
    return type_.options if isinstance(type_, Union) else (type_,)


def present(type_: Type) -> list[Type]:
    """The options of a type, without `null` and `undefined`."""
    return [each for each in options_of(type_) if not is_nullish(each)]


def object_of(type_: Type) -> Object | None:
    """The object type, or the bound of a subtype."""
    if isinstance(type_, Subtype):
        return type_.bound
    return type_ if isinstance(type_, Object) else None


def is_promise(type_: Type) -> bool:
    return isinstance(type_, Object) and type_.library == "Promise"


def union(types: Iterable[Type]) -> Type:
    options: dict[Type, None] = {}
    for each in types:
        if each is ANY:
            return ANY
        options.update(dict.fromkeys(options_of(each)))
    for opaque in (OUTSIDE, TOP):
        if opaque in options:
            return opaque
    return next(iter(options)) if len(options) == 1 else Union(tuple(options))


def mapped(type_: Type, change: Callable[[Type], Type]) -> Type:
    """Change each option but `null` and `undefined`."""
    options = present(type_)
    return union(map(change, options)) if options else ANY


def widened(type_: Type) -> Type:
    """`string` for a string's literal type, and so on."""
    if not present(type_):
        return ANY
    return union(Primitive(e.name) if isinstance(e, Primitive) else e for e in options_of(type_))


def subtype(bound: Type, home: int = 0) -> Type:
    if isinstance(bound, Object):
        return Subtype(bound, home)
    if isinstance(bound, Union):
        return union(subtype(each, home) for each in bound.options)
    if isinstance(bound, Primitive):
        return Primitive(bound.name)
    if isinstance(bound, Subtype):
        return bound if home else Subtype(bound.bound)
    return ANY


def intersection(types: Iterable[Type]) -> Type:
    parts = [each for each in dict.fromkeys(types) if each is not TOP]
    if len(parts) < 2:
        return parts[0] if parts else TOP
    choices = itertools.product(*map(options_of, parts))
    first = list(itertools.islice(choices, _MOST_OPTIONS + 1))
    return ANY if len(first) > _MOST_OPTIONS else union(map(_joined, first))


def _joined(parts: tuple[Type, ...]) -> Type:
    if primitives := [each for each in parts if isinstance(each, Primitive)]:
        return subtype(primitives[0]) if len(set(primitives)) > 1 else primitives[0]
    objects = [found for each in parts if (found := object_of(each))]
    if not objects:
        return ANY
    whole = Object("", lambda: _merged(objects)) if objects[1:] else objects[0]
    return whole if all(isinstance(each, Object) for each in parts) else Subtype(whole)


def _merged(parts: list[Object]) -> Body:
    body = Body()
    for part in parts:
        shared = body.members.keys() & part.body.members
        both = {name: _both(body.members[name], part.body.members[name]) for name in shared}
        body.inherit(part)
        body.members |= both
    return body


def _both(one: Member, other: Member) -> Member:
    return replace(
        one,
        type=lambda this: intersection([one.type(this), other.type(this)]),
        is_optional=one.is_optional and other.is_optional,
    )


def holding(type_: Type) -> Callable[[Type], Type]:
    """For `Member.type`."""
    return lambda _: type_


def literal_keys(type_: Type) -> list[str] | None:
    """The strings in a union of strings; None for any other type."""
    keys = [each.literal if isinstance(each, Primitive) else None for each in options_of(type_)]
    return None if None in keys else [key for key in keys if key is not None]
