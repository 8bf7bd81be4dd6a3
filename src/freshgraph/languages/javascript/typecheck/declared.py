"""The members and signatures of interfaces, classes and functions."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import replace

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.names import Declared
from freshgraph.languages.javascript.typecheck.scopes import (
    CLASSES,
    METHODS,
    Scope,
    is_static,
    parameters_of,
    pattern_of,
)
from freshgraph.languages.javascript.typecheck.signatures import Signature
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    Body,
    Member,
    Object,
    Primitive,
    Type,
    object_of,
    present,
    union,
    widened,
)
from freshgraph.languages.javascript.typecheck.written import WrittenTypes
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scanner import unescaped

_FIELDS = ("property_signature", "public_field_definition")
_WITH_THIS = ("interface_declaration", *CLASSES)
_MOST_ANCESTORS = 30


class DeclaredTypes(WrittenTypes):
    @abstractmethod
    def inferred_result(self, function: Scope) -> Type:
        """What a function with no declared result returns."""

    # Functions

    def signature(
        self, name: str, node: Node, scope: Scope, outer: Scope | None = None
    ) -> Signature:
        """`outer` is the scope around the function's code, if that is not `scope`."""

        def returns(bound: Scope) -> Type:
            if declared := field(node, "return_type") or field(node, "type"):
                return self.written(declared, bound)
            if field(node, "body"):
                return self.inferred_result((outer or scope).enter(node))
            return ANY

        return Signature(name, node, scope, node, self.written, returns)

    def function(
        self, name: str, nodes: list[Node], scope: Scope, outer: Scope | None = None
    ) -> Type:
        def read() -> Body:
            # Callers do not see the signature of the implementation behind overloads.
            shown = [each for each in nodes if field(each, "body") is None] or nodes
            signatures = [self.signature(name, each, scope, outer) for each in shown]
            return Body(calls=signatures, is_open=True)

        return Object("", read)

    # Members

    def body_written(self, node: Node, scope: Scope, name: str) -> Body:
        if node.type == "object_type":
            places = [(scope.file.path, name)] if name else []
            return self._with_members(Body(places=places), name, node, scope)
        signatures = [self.signature("", node, scope)]
        if node.type == "function_type":
            return Body(calls=signatures, is_open=True)
        return Body(constructors=signatures, is_open=True)

    def body_of(self, declared: Declared, arguments: tuple[Type, ...]) -> Body:
        name, nodes, outer = declared
        path = outer.file.path
        body = Body(places=[(path, name)] if path else [])
        scopes = [self.with_arguments(each, outer, [*arguments]) for each in nodes]
        for scope in scopes:
            self._with_members(body, name, field(scope.node, "body"), scope)
        if path and outer.parent is None and nodes[0].type == "interface_declaration":
            # In a script, an interface adds to the global one of its name.
            outline = self.program.outline(path)
            body.is_open = body.is_open or not (outline.imports or outline.exports)
        for base in (each for scope in scopes for each in self._bases(scope)):
            found = object_of(base)
            if found:
                body.inherit(found)
            body.is_open = body.is_open or found is not base
        return body

    def _bases(self, scope: Scope) -> list[Type]:
        if scope.node.type == "interface_declaration":
            listed = parts(child(scope.node, "extends_type_clause"))
            return [self.written(each, scope) for each in listed]
        clause = _extends(scope.node)
        if clause is None:
            return []
        base = self._superclass(scope)
        return [self.instance(base, self._base_arguments(scope)) if base else ANY]

    def _superclass(self, scope: Scope) -> Declared | None:
        base = self.dotted(field(_extends(scope.node), "value"), scope, is_type=False)
        if not isinstance(base, Declared) or base.nodes[0].type not in CLASSES:
            return None
        return base._replace(nodes=base.scope.types.get(base.name, base.nodes))

    def _base_arguments(self, scope: Scope) -> list[Type]:
        listed = parts(field(_extends(scope.node), "type_arguments"))
        return [self.written(each, scope) for each in listed]

    def _with_members(
        self, body: Body, owner: str, block: Node | None, scope: Scope, static: bool = False
    ) -> Body:
        named: dict[str, list[Node]] = {}
        for node in parts(block):
            kind = node.type
            if is_static(node) != static:
                continue
            if kind == "call_signature":
                body.calls.append(self.signature("", node, scope))
            elif kind == "construct_signature":
                body.constructors.append(self.signature("", node, scope))
            elif kind == "index_signature":
                is_plain = scope.text(field(node, "index_type")) == "string"
                body.index = self.written(field(node, "type"), scope) if is_plain else ANY
            elif kind in METHODS or kind in _FIELDS:
                name = key_of(field(node, "name"), scope)
                if name == "constructor" and scope.node.type in CLASSES:
                    for each in filter(_is_property, parameters_of(node)):
                        named.setdefault(scope.text(pattern_of(each)), []).append(each)
                elif name is not None:
                    named.setdefault(name, []).append(node)
                elif not self._is_symbol(scope.text(field(node, "name"))[1:-1], scope):
                    body.is_open = True
        for name, nodes in named.items():
            member = self._member(owner, name, nodes, scope)
            if name in body.members:  # two declarations of one interface may overload it
                member = replace(member, type=lambda _: ANY)
            body.members[name] = member
        return body

    def _member(self, owner: str, name: str, nodes: list[Node], scope: Scope) -> Member:
        first = nodes[0]
        words = [scope.text(child(each, "accessibility_modifier")) for each in nodes]
        is_private = all(word == "private" for word in words)
        declared = field(first, "return_type")
        known: dict[Hashable, Type] = {}
        names_this = any("this" in _header(each, scope) for each in nodes)

        def type_(this: Type) -> Type:
            inner = scope
            if names_this and scope.parent and scope.node.type in _WITH_THIS:
                inner = scope.parent.instantiate(scope.node, {**scope.given, "this": this})
            return self._member_type(f"{owner}.{name}".lstrip("."), nodes, inner)

        return Member(
            lambda this: self.once(known, this if names_this else None, lambda: type_(this)),
            is_optional=child(first, "?") is not None or first.type == "optional_parameter",
            private_to=scope.node.id if is_private else 0,
            owner=owner,
            is_guard=declared is not None and declared.type != "type_annotation",
        )

    def _member_type(self, name: str, nodes: list[Node], scope: Scope) -> Type:
        first = nodes[0]
        # The code of a class has one scope, in which its type arguments are not known.
        is_class = scope.node.type in CLASSES
        code = scope.parent.enter(scope.node) if is_class and scope.parent else None
        if first.type in METHODS:
            if not any(child(each, "get", "set") for each in nodes):
                return self.function(name, nodes, scope, code)
            getters = [each for each in nodes if child(each, "get")]
            types = [self.signature(name, each, scope, code).result() for each in getters]
            setters = (parameters_of(each) for each in nodes if child(each, "set"))
            types += (self.written(field(each[0], "type"), scope) for each in setters if each)
            return union(types)
        if declared := field(first, "type"):
            return self.written(declared, scope)
        value = field(first, "value")
        if code is None or value is None or first.type != "public_field_definition":
            return ANY
        return widened(self.named_value(name, value, code.enter(first)))

    def named_value(self, name: str, value: Node, scope: Scope) -> Type:
        """The type of what a variable or a field is given. A function takes its name."""
        if value.type in ("arrow_function", "function_expression"):
            return self.function(name, [value], scope)
        return self.value(value, scope)

    def _is_symbol(self, key: str, scope: Scope) -> bool:
        """Whether a computed key is a symbol, which no name after a dot can mean."""
        if key.startswith("Symbol."):
            return True
        meaning = self.meaning(key, scope, is_type=False)
        if not isinstance(meaning, Declared) or len(meaning.nodes) != 1:
            return False
        made = meaning.scope.text(field(meaning.nodes[0], "value"))
        return made.startswith(("Symbol(", "Symbol.for("))

    # Classes

    def class_value(self, declared: Declared) -> Type:
        """The type of the class itself, which has the static members."""
        node = declared.nodes[0]

        def read() -> Body:
            body = Body(constructors=self.constructors(declared), is_open=True)
            scope = declared.scope.instantiate(node, {})
            return self._with_members(body, declared.name, field(node, "body"), scope, static=True)

        return Object("", read)

    def own_instance(self, code: Scope) -> Type:
        """What `this` is in the code of a class."""
        declared = self.declaration_of(code)
        listed = parts(field(code.node, "type_parameters"))
        variables = (Declared(code.text(field(each, "name")), [each], code) for each in listed)
        return self.instance(declared, [self.instance(each, []) for each in variables])

    def declaration_of(self, code: Scope) -> Declared:
        assert code.parent is not None
        name = code.text(field(code.node, "name"))
        nodes = code.parent.types.get(name, [])
        if code.node in nodes:
            return Declared(name, nodes, code.parent)
        return Declared(name, [code.node], code.parent.instantiate(code.node, {}))

    def constructors(self, declared: Declared, inherited: bool = False) -> list[Signature]:
        """With `inherited`, those that `super()` calls."""
        heir = next(each for each in declared.nodes if each.type in CLASSES)
        merged = declared._replace(nodes=declared.scope.types.get(declared.name, declared.nodes))
        if heir not in merged.nodes:
            merged = declared

        def returns(bound: Scope) -> Type:
            listed = parts(field(heir, "type_parameters"))
            names = (bound.text(field(each, "name")) for each in listed)
            variables = (Declared(name, bound.types[name], bound) for name in names)
            return self.instance(merged, [self.instance(each, []) for each in variables])

        blank = Signature(declared.name, None, declared.scope, heir, self.written, returns)
        return self._constructors(blank, declared.name, lambda scope: scope, inherited, 0)

    def _constructors(
        self, blank: Signature, name: str, inner: Callable[[Scope], Scope], skip: bool, depth: int
    ) -> list[Signature]:
        scope = inner(blank.bind({}))
        members = parts(field(scope.node, "body"))
        own = [each for each in members if scope.text(field(each, "name")) == "constructor"]
        if own and not skip:
            shown = [each for each in own if field(each, "body") is None] or own
            is_private = scope.text(child(own[0], "accessibility_modifier")) == "private"
            named = replace(blank, name=name, private_to=scope.node.id if is_private else 0)
            return [replace(named, node=each, inner=inner) for each in shown]
        if _extends(scope.node) is None:
            return [replace(blank, name=name)]
        base = self._superclass(scope)
        if base is None or depth > _MOST_ANCESTORS or any(each.has_error for each in base.nodes):
            return [replace(blank, takes_anything=True)]
        node = next(each for each in base.nodes if each.type in CLASSES)

        def above(bound: Scope) -> Scope:
            return self.with_arguments(node, base.scope, self._base_arguments(inner(bound)))

        return self._constructors(blank, base.name, above, False, depth + 1)


def signatures_of(type_: Type, new: bool = False) -> list[Signature]:
    """Those of every option of a type; none if one of them may have others."""
    found: list[Signature] = []
    for option in present(type_):
        owner = object_of(option)
        own = (owner.body.constructors if new else owner.body.calls) if owner else []
        may_be_called = owner is None or owner is not option or owner.body.is_open
        if not own and may_be_called and not isinstance(option, Primitive):
            return []
        found += own
    return found


def key_of(name: Node | None, scope: Scope) -> str | None:
    """The name of a member; None if it is computed."""
    if name is None or name.type == "computed_property_name":
        return None
    text = scope.text(name)
    return unescaped(text[1:-1]) if name.type == "string" else text


def _extends(class_: Node) -> Node | None:
    return child(child(class_, "class_heritage"), "extends_clause")


def _is_property(parameter: Node) -> bool:
    return child(parameter, "accessibility_modifier", "override_modifier", "readonly") is not None


def _header(member: Node, scope: Scope) -> str:
    end = field(member, "body") or field(member, "value")
    source = scope.file.source[member.start_byte : end.start_byte if end else member.end_byte]
    return source.decode()
