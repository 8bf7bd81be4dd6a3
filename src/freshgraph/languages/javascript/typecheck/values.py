"""The type of an expression, and of a variable."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.declared import DeclaredTypes, key_of, signatures_of
from freshgraph.languages.javascript.typecheck.names import Declared
from freshgraph.languages.javascript.typecheck.scopes import (
    CLASSES,
    FUNCTION_VALUES,
    FUNCTIONS,
    METHODS,
    NAMESPACES,
    WITH_BODIES,
    Scope,
    is_exact,
    is_static,
    parameters_of,
    pattern_of,
    returned_values,
)
from freshgraph.languages.javascript.typecheck.signatures import item_of
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    BOOLEAN,
    NUMBER,
    OUTSIDE,
    STRING,
    TOP,
    VOID,
    Body,
    Member,
    Object,
    Primitive,
    Type,
    holding,
    is_opaque,
    mapped,
    options_of,
    present,
    subtype,
    union,
    widened,
)
from freshgraph.languages.javascript.typecheck.utilities import awaited, reshaped
from freshgraph.languages.target import Module
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scanner import unescaped
from freshgraph.text import word_set

_COMPARISONS = word_set("!= !== < <= == === > >= in instanceof")
_CONSTANTS: dict[str, Type] = {
    "false": Primitive("boolean", "false"),
    "null": Primitive("null"),
    "number": NUMBER,
    "template_string": STRING,
    "true": Primitive("boolean", "true"),
    "undefined": Primitive("undefined"),
}
_REFERENCES = word_set("""
    identifier member_expression shorthand_property_identifier subscript_expression this
""")


class Values(DeclaredTypes):
    @abstractmethod
    def narrowed(self, node: Node, scope: Scope, declared: Type) -> Type: ...

    @abstractmethod
    def result_of_call(self, node: Node, scope: Scope, expected: Type) -> Type: ...

    def value(self, node: Node | None, scope: Scope, expected: Type = ANY) -> Type:
        if node is None or node.has_error:
            return ANY
        return self.once(scope.file.values, node.id, lambda: self._value(node, scope, expected))

    def _value(self, node: Node, scope: Scope, expected: Type) -> Type:
        kind = node.type
        if kind in _REFERENCES:
            return self.narrowed(node, scope, self.referred(node, scope))
        if kind in ("call_expression", "new_expression"):
            return self.result_of_call(node, scope, expected)
        if kind == "string":
            return Primitive("string", unescaped(scope.text(node)[1:-1]))
        if kind in FUNCTION_VALUES or kind == "method_definition":
            scope.file.contexts[node.id] = expected
            return self.function("", [node], scope)
        if kind == "class":
            return self.class_value(self.declaration_of(scope.enter(node)))
        if kind == "object":
            return self.literal(parts(node), scope, expected)
        if kind == "array":
            return self._array(node, scope, expected)
        inner = parts(node)
        if kind in ("parenthesized_expression", "non_null_expression", "jsx_expression"):
            return self.value(inner[0] if len(inner) == 1 else None, scope, expected)
        if kind == "await_expression":
            return awaited(self.value(inner[0], scope))
        if kind in ("as_expression", "satisfies_expression"):
            # The grammar reads `value as a.b.C` as a member of `value as a.b`.
            if scope.file.source.startswith(b".", node.end_byte):
                return ANY
            stated = self.written(inner[-1], scope) if inner[1:] else expected
            held = self.value(inner[0], scope, stated)
            return stated if inner[1:] and kind == "as_expression" else held
        if kind == "ternary_expression":
            return union([self.value(each, scope, expected) for each in inner[1:]])
        if kind == "binary_expression":
            return self._binary(node, scope, expected)
        return _CONSTANTS.get(kind, ANY)

    def _binary(self, node: Node, scope: Scope, expected: Type) -> Type:
        operator = scope.text(field(node, "operator"))
        if operator == "+":
            sides = (widened(self.value(each, scope)) for each in reversed(parts(node)))
            return STRING if any(present(each) == [STRING] for each in sides) else OUTSIDE
        if operator not in ("&&", "||", "??"):
            return BOOLEAN if operator in _COMPARISONS else OUTSIDE
        left = self.value(field(node, "left"), scope, ANY if operator == "&&" else expected)
        right = self.value(field(node, "right"), scope, expected)
        if operator != "&&":
            return union([left, right])
        # An object is never falsy, but a left side of type `any` makes the whole so.
        falsy = [each for each in options_of(left) if isinstance(each, Primitive)]
        return subtype(right) if is_opaque(left) else union([*falsy, right])

    # Literals

    def _array(self, node: Node, scope: Scope, expected: Type) -> Type:
        items = []
        for position, each in enumerate(parts(node)):
            if each.type == "spread_element":
                items.append(mapped(self.value(parts(each)[0], scope), item_of))
            else:
                wanted = [item_of(e, position) for e in present(expected) if _may_be_array(e)]
                items.append(self.value(each, scope, union(wanted) if wanted else ANY))
        return self.from_library("Array", union(items) if items else ANY)

    def literal(self, properties: list[Node], scope: Scope, expected: Type) -> Object:
        """The type of an object literal, or of the attributes of an element."""
        body = Body()
        for node in properties:
            name, value = property_of(node, scope)
            if value and value.type == "spread_element":
                _spread(body, self.value(parts(value)[0], scope))
            elif name is None:
                body.is_open = True
            elif child(node, "get", "set"):
                body.members[name] = Member(holding(ANY), node=node)
            else:
                held = self.value(value, scope, self.member(expected, name)) if value else BOOLEAN
                body.members[name] = Member(holding(held), node=node)
        return Object("", lambda: body)

    # Names

    def referred(self, node: Node, scope: Scope) -> Type:
        """The type of a variable or a member, as it is declared."""
        if node.type == "this":
            return self.this(scope)
        if node.type == "subscript_expression":
            owner, index = self.value(field(node, "object"), scope), field(node, "index")
            if (digits := scope.text(index)).isdecimal():
                return mapped(owner, lambda each: item_of(each, int(digits)))
            return ANY if is_opaque(owner) else self.indexed(owner, self.value(index, scope))
        meaning = self._in_namespace(node, scope)
        if meaning or node.type != "member_expression":
            return self.value_named(meaning)
        holder, name = ends_of(node)
        return self.member(self.value(holder, scope), scope.text(name))

    def _in_namespace(self, node: Node, scope: Scope) -> Declared | Module | None:
        if node.type != "member_expression":
            is_name = node.type.endswith("identifier")
            return self.meaning(scope.text(node), scope, is_type=False) if is_name else None
        owner, name = ends_of(node)
        outer = self._in_namespace(owner, scope)
        return self.inside(outer, scope.text(name), is_type=False) if outer else None

    def value_named(self, meaning: Declared | Module | None) -> Type:
        if isinstance(meaning, Module):
            return self.once(self.library.known, meaning, lambda: self._module(meaning))
        if meaning is None:
            return ANY
        return self.once(meaning.scope.known, meaning.name, lambda: self._declared(meaning))

    def _module(self, module: Module) -> Type:
        def member(name: str) -> Member:
            return Member(lambda _: self.value_named(self.inside(module, name, is_type=False)))

        def read() -> Body:
            names = self.program.resolver(module.place).exported_names(module)
            return Body({name: member(name) for name in names}, index=ANY)

        return Object("", read)

    def _declared(self, declared: Declared) -> Type:
        name, nodes, scope = declared
        first = nodes[0]
        if any(each.has_error and each.type not in WITH_BODIES for each in nodes):
            return ANY
        if first.type in FUNCTIONS:
            return self.function(name, [each for each in nodes if each.type in FUNCTIONS], scope)
        if first.type in CLASSES:
            return self.class_value(declared) if first != scope.node else ANY
        if first.type in (*NAMESPACES, "enum_declaration", "import_alias") or nodes[1:]:
            return ANY
        if name == "default":
            return self.named_value(name, first, scope)
        if first == scope.node and first.type in FUNCTION_VALUES:
            return ANY
        bindings = self.bindings(pattern_of(first), self.given_to(first, scope), scope)
        return next((held for node, _, held in bindings if scope.text(node) == name), ANY)

    def given_to(self, node: Node, scope: Scope) -> Type:
        """The type of what a variable, a parameter, a loop or a `catch` takes apart or binds."""
        if declared := field(node, "type"):
            return self.written(declared, scope)
        if node.type == "catch_clause":
            return TOP
        if node.type == "for_in_statement":
            if not child(node, "of") or scope.parent is None:
                return STRING
            items = mapped(self.value(field(node, "right"), scope.parent), _iterated)
            return awaited(items) if child(node, "await") else items
        if node.type == "variable_declarator":
            value = field(node, "value")
            held = self.named_value(scope.text(field(node, "name")), value, scope) if value else ANY
            return widened(held)
        listed = [e for e in parameters_of(scope.node) if scope.text(pattern_of(e)) != "this"]
        if node not in listed or scope.text(node).startswith("..."):
            return ANY
        position = listed.index(node)
        context = scope.file.contexts.get(scope.node.id, ANY)
        # A subtype of a function type may take wider types.
        if not is_exact(context, scope):
            return ANY
        types = [each.parameter(position) for each in signatures_of(context)]
        return union(types) if types else ANY

    def bindings(
        self, pattern: Node | None, given: Type, scope: Scope
    ) -> Iterator[tuple[Node | None, tuple[Node, Type] | None, Type]]:
        """Each name that a pattern binds, or the key and the object that it reads, with a type."""
        if pattern is None:
            return
        if pattern.type == "object_pattern":
            taken: list[str | None] = []
            for part in parts(pattern):
                if part.type == "rest_pattern":
                    rest = ANY if None in taken else _without(given, taken)
                    yield from self.bindings(parts(part)[0], rest, scope)
                    continue
                key = field(part, "key") or field(part, "left") or part
                taken.append(name := key_of(key, scope))
                if name is not None:
                    yield None, (key, given), ANY
                held = ANY if name is None else self.member(given, name)
                yield from self.bindings(field(part, "value") or part, held, scope)
        elif pattern.type == "array_pattern":
            position = 0
            for part in pattern.children:
                position += part.type == ","
                if part.is_named and not part.is_extra and part.type != "rest_pattern":
                    items = [item_of(each, position) for each in present(given)]
                    yield from self.bindings(part, union(items) if items else ANY, scope)
        elif pattern.type.endswith("assignment_pattern"):
            default = self.value(field(pattern, "right"), scope)
            yield from self.bindings(field(pattern, "left"), union([given, default]), scope)
        elif pattern.type != "rest_pattern" or pattern.parent == scope.node:
            yield pattern, None, given

    def this(self, scope: Scope) -> Type:
        for each in scope.outward():
            node = each.node
            if "this" in each.values:
                return self.value_named(Declared("this", each.values["this"], each))
            if node.type in METHODS or node.type == "public_field_definition":
                is_own = each.parent and each.parent.node.type in CLASSES and not is_static(node)
                return self.own_instance(each.parent) if is_own and each.parent else ANY
            if node.type in CLASSES or (node.type in WITH_BODIES and node.type != "arrow_function"):
                break
        return ANY

    # Results

    def wanted_result(self, function: Scope) -> Type:
        """What a function's `return` must give, by its annotation or else by its context."""
        node = function.node
        if child(node, "*"):
            return ANY
        wanted = self.written(field(node, "return_type"), function)
        if field(node, "return_type") is None:
            context = function.file.contexts.get(node.id, ANY)
            results = [each.result() for each in signatures_of(context)]
            wanted = union(results) if results else ANY
        if not child(node, "async"):
            return wanted
        return union([awaited(wanted), self.from_library("Promise", awaited(wanted))])

    def inferred_result(self, function: Scope) -> Type:
        return self.once(function.known, "return", lambda: self._inferred_result(function))

    def _inferred_result(self, function: Scope) -> Type:
        if child(function.node, "*") or function.node.has_error:
            return ANY
        wanted = self.wanted_result(function)
        values = [self.value(node, scope, wanted) for node, scope in returned_values(function)]
        # A method that returns `this` gives whatever subclass it is called on.
        this = self.this(function)
        types = [subtype(each) if each is this else each for each in options_of(union(values))]
        result = union(types) if types else VOID
        if child(function.node, "async"):
            return self.from_library("Promise", awaited(result))
        return result


def _without(whole: Type, keys: list[str | None]) -> Type:
    """What `...rest` holds in a pattern that has taken some keys."""
    return mapped(
        whole, lambda each: reshaped(each, lambda had: {k: had[k] for k in had if k not in keys})
    )


def ends_of(member: Node) -> tuple[Node, Node]:
    """The two sides of a dot. After `typeof`, the grammar's fields name an inner link's too."""
    inner = parts(member)
    return inner[0], inner[-1]


def property_of(node: Node, scope: Scope) -> tuple[str | None, Node | None]:
    """The name and the value of a property or an attribute. A spread has no name."""
    if node.type == "pair":
        return key_of(field(node, "key"), scope), field(node, "value")
    if node.type == "method_definition":
        return key_of(field(node, "name"), scope), node
    if node.type == "shorthand_property_identifier":
        return scope.text(node), node
    if node.type == "jsx_attribute":
        name, *value = parts(node)
        return scope.text(name), value[0] if value else None
    return None, child(node, "spread_element") or node


def _spread(body: Body, spread: Type) -> None:
    objects = [each for each in options_of(spread) if not isinstance(each, Primitive)]
    known = [each for each in objects if isinstance(each, Object) and not each.library]
    if not objects or known != objects or any(e.body.is_open or e.body.index for e in known):
        body.is_open = True
        body.may_be_any = body.may_be_any or not all(isinstance(e, Object) for e in objects)
        body.members = {k: replace(v, type=holding(ANY)) for k, v in body.members.items()}
    elif known[1:]:
        body.members |= {name: Member(holding(ANY)) for e in known for name in e.body.members}
    else:
        for name, member in known[0].body.members.items():
            held = holding(ANY) if name in body.members else member.type
            body.members[name] = Member(held, member.is_optional and name not in body.members)


def _iterated(type_: Type) -> Type:
    if isinstance(type_, Object) and type_.library in ("Array", "Set"):
        return type_.arguments[0]
    return item_of(type_)


def _may_be_array(type_: Type) -> bool:
    if isinstance(type_, Object):
        return type_.library == "Array" or type_.body.is_open
    return not isinstance(type_, Primitive)
