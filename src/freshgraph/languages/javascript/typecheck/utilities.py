"""TypeScript's utility types, such as `Partial` and `Omit`."""

from collections.abc import Callable
from dataclasses import replace

from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    Body,
    Member,
    Object,
    Primitive,
    Subtype,
    Type,
    Union,
    holding,
    is_opaque,
    literal_keys,
    mapped,
    object_of,
    options_of,
    subtype,
    union,
)

Members = dict[str, Member]


def reshaped(type_: Type, change: Callable[[Members], Members], keeps_index: bool = True) -> Type:
    original = object_of(type_)
    if original is None or original.library:
        return ANY

    def read() -> Body:
        body = original.body
        public = {name: each for name, each in body.members.items() if not each.private_to}
        index = body.index if keeps_index or body.index is None else ANY
        return Body(change(public), index=index, is_open=body.is_open, places=body.places)

    changed = Object(original.name, read)
    return Subtype(changed) if isinstance(type_, Subtype) else changed


def _with_optional(type_: Type, is_optional: bool) -> Type:
    def change(members: Members) -> Members:
        return {name: replace(each, is_optional=is_optional) for name, each in members.items()}

    return mapped(type_, lambda each: reshaped(each, change))


def _chosen(type_: Type, keys: Type, keep: bool) -> Type:
    names, original = literal_keys(keys), object_of(type_)
    # The keys of a type with an index signature are all strings, so `Omit` forgets its members.
    if names is None or original is None or original.body.index is not None:
        return ANY
    return reshaped(type_, lambda had: {k: v for k, v in had.items() if (k in names) == keep})


def _record(keys: Type, value: Type) -> Type:
    names = literal_keys(keys)
    if names is None:
        # Keys that we cannot list may be none at all.
        return Object("", lambda: Body(index=subtype(value) if is_opaque(keys) else value))
    return Object("", lambda: Body(dict.fromkeys(names, Member(holding(value)))))


def keys_of(type_: Type) -> Type:
    if not isinstance(type_, Object) or type_.library:
        return ANY
    body = type_.body
    if body.is_open or body.index is not None or not body.members:
        return ANY
    public = (name for name, each in body.members.items() if not each.private_to)
    return Union(tuple(Primitive("string", name) for name in public))


def awaited(type_: Type) -> Type:
    def one(option: Type) -> Type:
        found = object_of(option)
        if found is None:
            return option if isinstance(option, Primitive) else ANY
        if found.library == "Promise":
            inner = awaited(found.arguments[0])
            return inner if found is option else subtype(inner)
        may_be_thenable = found.body.is_open and not found.body.calls
        return ANY if may_be_thenable or "then" in found.body.members else option

    return mapped(type_, one)


def _excluded(whole: Type, part: Type) -> Type:
    if literal_keys(whole) is None or literal_keys(part) is None:
        return ANY
    return union(each for each in options_of(whole) if each not in options_of(part))


def _return_type(function: Type) -> Type:
    calls = function.body.calls if isinstance(function, Object) else []
    return calls[-1].result() if calls else ANY


UTILITIES: dict[tuple[str, int], Callable[..., Type]] = {
    ("Awaited", 1): awaited,
    ("Exclude", 2): _excluded,
    ("NonNullable", 1): lambda type_: mapped(type_, lambda each: each),
    ("Omit", 2): lambda type_, keys: _chosen(type_, keys, keep=False),
    ("Partial", 1): lambda type_: _with_optional(type_, True),
    ("Pick", 2): lambda type_, keys: _chosen(type_, keys, keep=True),
    ("Readonly", 1): lambda type_: union([type_]),
    ("Record", 2): _record,
    ("Required", 1): lambda type_: _with_optional(type_, False),
    ("ReturnType", 1): _return_type,
    ("SubtypeOf", 1): subtype,  # our own, for `library.d.ts`
}
