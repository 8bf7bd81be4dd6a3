"""The type that an annotation stands for."""

import re
from abc import abstractmethod
from dataclasses import replace

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.names import Declared, Names
from freshgraph.languages.javascript.typecheck.scopes import CLASSES, Scope
from freshgraph.languages.javascript.typecheck.signatures import item_of
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    BOOLEAN,
    NEVER,
    OUTSIDE,
    STRING,
    TOP,
    Body,
    Member,
    Object,
    Primitive,
    Subtype,
    Type,
    Union,
    intersection,
    literal_keys,
    mapped,
    object_of,
    present,
    subtype,
    union,
)
from freshgraph.languages.javascript.typecheck.utilities import (
    UTILITIES,
    Members,
    keys_of,
    reshaped,
)
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scanner import unescaped
from freshgraph.text import word_set

_KEYWORDS = {"any": OUTSIDE, "never": NEVER, "object": OUTSIDE, "unknown": TOP}
_PRIMITIVES = word_set("bigint boolean null number string symbol undefined void")
_TRANSPARENT = word_set("""
    constraint default_type optional_type parenthesized_type readonly_type type_annotation
""")
# `Omit`, as many projects spell it out.
_OMIT = re.compile(r"Pick<(\w+), Exclude<keyof \1, (\w+)>>")


class WrittenTypes(Names):
    @abstractmethod
    def body_of(self, declared: Declared, arguments: tuple[Type, ...]) -> Body:
        """That of an interface or a class."""

    @abstractmethod
    def body_written(self, node: Node, scope: Scope, name: str) -> Body:
        """That of an object type or a function type."""

    def written(self, node: Node | None, scope: Scope) -> Type:
        if node is None or node.has_error:
            return ANY
        scope = scope.deciding(node)
        return self.once(scope.known, node.id, lambda: self._written(node, scope))

    def _written(self, node: Node, scope: Scope) -> Type:
        kind, inner = node.type, parts(node)
        if kind in _TRANSPARENT:
            return self.written(inner[0], scope)
        if kind in ("predefined_type", "literal_type"):
            return self._keyword(node, scope)
        if kind in ("type_identifier", "nested_type_identifier", "this_type", "generic_type"):
            return self.named_type(
                field(node, "name") if kind == "generic_type" else node, node, scope
            )
        if kind == "union_type":
            return union(self.written(each, scope) for each in inner)
        if kind == "intersection_type":
            if any(scope.text(each) == "any" for each in inner):
                return OUTSIDE
            return intersection(self.written(each, scope) for each in inner)
        if kind == "array_type":
            return self.from_library("Array", self.written(inner[0], scope))
        if kind == "tuple_type":
            return self._tuple(inner, scope)
        if kind in ("object_type", "function_type", "constructor_type"):
            return self._inline(node, scope)
        if kind == "lookup_type":
            return self.indexed(self.written(inner[0], scope), self.written(inner[-1], scope))
        if kind == "index_type_query":
            keys = keys_of(self.written(inner[0], scope))
            return OUTSIDE if keys is ANY else keys
        if kind == "type_query":
            return self.value(inner[0], scope)
        if kind == "type_predicate_annotation":
            return BOOLEAN
        if kind == "conditional_type":
            return self._conditional(node, scope)
        return STRING if kind == "template_literal_type" else ANY

    def _keyword(self, node: Node, scope: Scope) -> Type:
        text = scope.text(node)
        if child(node, "string") and node.type == "literal_type":
            return Primitive("string", unescaped(text[1:-1]))
        if text in ("true", "false"):
            return Primitive("boolean", text)
        if text in _PRIMITIVES:
            return Primitive(text)
        return _KEYWORDS.get(
            text, OUTSIDE if node.type == "predefined_type" else Primitive("number")
        )

    def _tuple(self, nodes: list[Node], scope: Scope) -> Type:
        if any("..." in scope.text(each).partition(":")[0] for each in nodes):
            plain = (self.written(each, scope) for each in nodes if each.type != "rest_type")
            rests = (
                self.written(parts(each)[0], scope) for each in nodes if each.type == "rest_type"
            )
            return self.from_library("Array", union([*plain, *(mapped(e, item_of) for e in rests)]))
        labelled = (
            field(each, "type") if each.type.endswith("_parameter") else each for each in nodes
        )
        items = tuple(self.written(each, scope) for each in labelled)
        return replace(self.from_library("Array", union(items) if items else ANY), items=items)

    def _inline(self, node: Node, scope: Scope) -> Type:
        if mapping := _mapping(node):
            return self._mapped(mapping, scope)
        return Object("", lambda: self.body_written(node, scope, ""))

    def _mapped(self, node: Node, scope: Scope) -> Type:
        """As in `{ [K in keyof T]?: Box<T[K]> }`."""
        clause, value = child(node, "mapped_type_clause"), field(node, "type")
        keys = field(clause, "type")
        if keys is None or value is None or field(clause, "alias"):
            return ANY
        is_optional = None if value.type == "type_annotation" else "omitting" not in value.type

        def member(name: str, was: Member) -> Member:
            given = {scope.text(field(clause, "name")): Primitive("string", name)}
            return Member(
                lambda _: self.written(parts(value)[0], scope.instantiate(node, given)),
                was.is_optional if is_optional is None else is_optional,
                owner=was.owner,
            )

        def change(members: Members) -> Members:
            return {name: member(name, each) for name, each in members.items()}

        if keys.type == "index_type_query":
            original = self.written(parts(keys)[0], scope)
            return mapped(original, lambda each: reshaped(each, change, keeps_index=False))
        names = literal_keys(self.written(keys, scope))
        plain = dict.fromkeys(names or (), Member(lambda _: ANY))
        return Object("", lambda: Body(change(plain))) if names else ANY

    def _conditional(self, node: Node, scope: Scope) -> Type:
        """Only a test for `any`, for `never` or of a literal is decided."""
        left, right = field(node, "left"), field(node, "right")
        if left and left.type == "type_identifier" and scope.text(right) in ("any", "unknown"):
            # It stands there to take the options of a union one by one.
            options = present(self.written(left, scope))
            scopes = (scope.instantiate(node, {scope.text(left): each}) for each in options)
            types = [self.written(field(node, "consequence"), each) for each in scopes]
            return union(types) if types else ANY
        if left and right and left.type == right.type == "tuple_type" and not parts(left)[1:]:
            left, right = next(iter(parts(left)), None), next(iter(parts(right)), None)
        if scope.text(right) != "never" and (right is None or right.type != "literal_type"):
            return ANY
        given, wanted = self.written(left, scope), self.written(right, scope)
        is_literal = isinstance(given, Primitive) and given.literal is not None
        if not is_literal and not (isinstance(given, Object) and wanted == NEVER):
            return ANY
        return self.written(field(node, "consequence" if given == wanted else "alternative"), scope)

    # Named types

    def named_type(self, name: Node | None, holder: Node, scope: Scope) -> Type:
        """`holder` is the node that has the type arguments, if there are any."""
        arguments = [self.written(each, scope) for each in parts(field(holder, "type_arguments"))]
        meaning = self.dotted(name, scope, is_type=True)
        if isinstance(meaning, Declared):
            return self.instance(meaning, arguments)
        text = scope.text(name)
        is_imported = scope.file.path and self.program.names(scope.file.path).imports(text)
        if not is_imported and (utility := UTILITIES.get((text, len(arguments)))):
            return utility(*arguments)
        if text in _PRIMITIVES:
            return Primitive(text)
        # A package's generic type may just be its argument, and that may be `void`.
        return ANY if text == "this" or Primitive("void") in arguments else OUTSIDE

    def from_library(self, name: str, *arguments: Type) -> Object:
        found = self.instance(Declared(name, self.library.types[name], self.library), [*arguments])
        return found if isinstance(found, Object) else Object(name, lambda: Body(is_open=True))

    def instance(self, declared: Declared, arguments: list[Type]) -> Type:
        """A declared type with these type arguments; the others take their defaults."""
        name, nodes, scope = declared
        if name in scope.given:
            return scope.given[name]
        kinds = {each.type for each in nodes}
        if any(each.has_error for each in nodes):
            return ANY
        if kinds == {"type_parameter"}:
            is_in_its_code = scope.file.scopes.get(scope.node.id) is scope
            constraint = self.written(field(nodes[0], "constraint"), scope)
            return subtype(constraint, scope.node.id if is_in_its_code else 0)
        wanted = {"type_alias_declaration", "interface_declaration", *CLASSES}
        declared = declared._replace(nodes=[each for each in nodes if each.type in wanted])
        if not declared.nodes:
            return OUTSIDE
        key = name, tuple(arguments)
        if declared.nodes[0].type == "type_alias_declaration":
            return self.once(scope.known, key, lambda: self._alias(declared, arguments))
        if key not in scope.known:
            scope.known[key] = self._object(declared, arguments)
        return scope.known[key]

    def _alias(self, declared: Declared, arguments: list[Type]) -> Type:
        node = declared.nodes[0]
        scope = self.with_arguments(node, declared.scope, arguments)
        value = field(node, "value")
        if (omit := _OMIT.fullmatch(scope.text(value))) and {*omit.groups()} <= scope.given.keys():
            return UTILITIES["Omit", 2](*(scope.given[name] for name in omit.groups()))
        type_ = self.written(value, scope)
        if value is None or value.type not in ("object_type", "intersection_type", "union_type"):
            return type_
        if isinstance(type_, Union):
            return replace(type_, name=declared.name)
        found = object_of(type_)
        if found is None or found.name:
            return type_
        given = tuple(scope.given.values())
        named = replace(found, name=declared.name, origin=node.id, arguments=given)
        if value.type == "object_type" and not _mapping(value):
            named.read = lambda: self.body_written(value, scope, declared.name)
        return Subtype(named) if isinstance(type_, Subtype) else named

    def _object(self, declared: Declared, arguments: list[Type]) -> Object:
        name, (first, *_), scope = declared
        given = tuple(self.with_arguments(first, scope, arguments).given.values())
        library = "" if scope.file.path else name
        return Object(name, lambda: self.body_of(declared, given), first.id, given, library)

    def with_arguments(self, node: Node, outer: Scope, arguments: list[Type]) -> Scope:
        given: dict[str, Type] = {}
        scope = outer.instantiate(node, given)
        for position, each in enumerate(parts(field(node, "type_parameters"))):
            name = scope.text(field(each, "name"))
            if position < len(arguments):
                given[name] = arguments[position]
            else:
                given[name] = self.written(field(each, "value"), scope)
        return scope

    # Members

    def apparent(self, type_: Type) -> Object | None:
        """The object type whose members a value has."""
        if isinstance(type_, Primitive) and type_.name in ("boolean", "number", "string"):
            return self.from_library(type_.name.capitalize())
        return object_of(type_)

    def member(self, type_: Type, name: str) -> Type:
        """A variable of a union may be narrowed, so the options that lack it are left out."""
        types = []
        for option in present(type_):
            owner = self.apparent(option)
            if owner is None:
                return ANY
            found = owner.body.members.get(name)
            held = found.type(option) if found else owner.body.index
            if held is not None:
                types.append(subtype(held, option.home) if isinstance(option, Subtype) else held)
            elif owner.body.is_open or isinstance(option, Subtype):
                return ANY
        return union(types) if types else ANY

    def indexed(self, type_: Type, key: Type) -> Type:
        names = literal_keys(key)
        if names and all(isinstance(k, Primitive) and k.name == "string" for k in present(key)):
            return union(self.member(type_, name) for name in names)
        return mapped(type_, _under_any_key)


def _mapping(node: Node) -> Node | None:
    """The one member of a mapped type."""
    return next((each for each in parts(node) if child(each, "mapped_type_clause")), None)


def _under_any_key(type_: Type) -> Type:
    if isinstance(type_, Object) and not type_.library and not type_.body.members:
        return type_.body.index or ANY
    return item_of(type_)
