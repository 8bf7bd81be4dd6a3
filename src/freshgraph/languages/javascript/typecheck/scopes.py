"""Which declarations a name can mean at a place in a syntax tree."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.types import Subtype, Type, options_of
from freshgraph.outline.name_index import words_of
from freshgraph.outline.nodes import child, field, parts
from freshgraph.text import word_set

FUNCTION_VALUES = word_set("arrow_function function_expression generator_function")
FUNCTIONS = word_set("function_declaration function_signature generator_function_declaration")
METHODS = word_set("abstract_method_signature method_definition method_signature")
CLASSES = word_set("abstract_class_declaration class class_declaration")
NAMESPACES = word_set("internal_module module")
WITH_BODIES = FUNCTION_VALUES | FUNCTIONS | METHODS
# The nodes that have a scope of their own.
SCOPES = (WITH_BODIES | CLASSES) | word_set("""
    call_signature catch_clause construct_signature constructor_type for_in_statement for_statement
    function_type interface_declaration public_field_definition statement_block switch_body
    type_alias_declaration
""")

_VARIABLES = ("lexical_declaration", "variable_declaration", "using_declaration")
_TYPES = ("interface_declaration", "type_alias_declaration")
_WRAPPERS = word_set("""
    ambient_declaration await_expression export_statement expression_statement switch_case
    switch_default
""")
_STATEMENTS = ("_statement", "_block", "_clause", "switch_body", "switch_case", "switch_default")

Declarations = dict[str, list[Node]]


class File:
    """A parsed file, with what has been worked out about its nodes, by their ids."""

    def __init__(self, path: str, source: bytes, root: Node) -> None:
        self.path, self.source = path, source  # the library's path is ""
        self.top = Scope(self, root, None)
        self.scopes: dict[int, Scope] = {}
        self.values: dict[Hashable, Type] = {}
        self.words: dict[int, set[str]] = {}
        self.declarations: dict[int, tuple[Declarations, Declarations]] = {}
        self.contexts: dict[int, Type] = {}  # the type that a function is expected to have

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""


class Scope:
    """`given` has the types of type parameters, and of `this` as a type, where they are known."""

    def __init__(
        self, file: File, node: Node, parent: "Scope | None", given: Mapping[str, Type] = {}
    ) -> None:
        self.file, self.node, self.parent, self.given = file, node, parent, given
        self.known: dict[Hashable, Type] = {}

    def enter(self, node: Node) -> "Scope":
        """The scope of the code inside a node."""
        if node.id not in self.file.scopes:
            self.file.scopes[node.id] = Scope(self.file, node, self)
        return self.file.scopes[node.id]

    def instantiate(self, node: Node, given: Mapping[str, Type]) -> "Scope":
        """The scope of a declaration's annotations, for one set of type arguments."""
        return Scope(self.file, node, self, given)

    def deciding(self, node: Node) -> "Scope":
        """The outermost scope in which a node means the same, so that its type is made once."""
        if node.id not in self.file.words:
            self.file.words[node.id] = set(words_of(self.text(node)))
        words, scope = self.file.words[node.id], self
        while scope.parent and "this" not in words:
            if not all(map(words.isdisjoint, (scope.types, scope.values, scope.given))):
                break
            scope = scope.parent
        return scope

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def text(self, node: Node | None) -> str:
        return self.file.text(node)

    @property
    def values(self) -> Declarations:
        return self._declarations[0]

    @property
    def types(self) -> Declarations:
        return self._declarations[1]

    @cached_property
    def _declarations(self) -> tuple[Declarations, Declarations]:
        if self.node.id not in self.file.declarations:
            self.file.declarations[self.node.id] = self._read_declarations()
        return self.file.declarations[self.node.id]

    def _read_declarations(self) -> tuple[Declarations, Declarations]:
        values: Declarations = {}
        types: Declarations = {}
        for node in self._declaring_nodes():
            kind, name = node.type, self.text(field(node, "name"))
            if kind in (*_TYPES, "type_parameter"):
                types.setdefault(name, []).append(node)
            elif kind in FUNCTIONS or kind in FUNCTION_VALUES:
                values.setdefault(name, []).append(node)
            elif kind in CLASSES or kind in NAMESPACES or kind == "enum_declaration":
                for table in (values, types):
                    table.setdefault(name.partition(".")[0], []).append(node)
            elif kind == "import_alias":
                for table in (values, types):
                    table.setdefault(self.text(parts(node)[0]), []).append(node)
            else:
                for bound in bound_names(pattern_of(node)):
                    values.setdefault(self.text(bound), []).append(node)
        return values, types

    def _declaring_nodes(self) -> Iterator[Node]:
        node, kind = self.node, self.node.type
        if kind in ("program", "statement_block", "switch_body", "for_statement"):
            for body in self._merged_bodies():
                yield from _hoisted(body)
        elif kind == "catch_clause" or (kind == "for_in_statement" and field(node, "kind")):
            yield node
        else:
            if kind in ("class", "function_expression") and field(node, "name"):
                yield node
            yield from parts(field(node, "type_parameters"))
            yield from parameters_of(node)

    def _merged_bodies(self) -> list[Node]:
        """The blocks of a namespace see each other's names."""
        for nodes in self.parent.types.values() if self.parent else ():
            bodies = [field(each, "body") for each in nodes if each.type in NAMESPACES]
            if self.node in bodies:
                return [each for each in bodies if each]
        return [self.node]


def _hoisted(block: Node) -> Iterator[Node]:
    for node in block.named_children:
        kind = node.type
        if kind in _VARIABLES:
            yield from parts(node)
        elif kind == "assignment_expression" and child(node, "using"):
            yield node  # the grammar takes the declaration for an assignment
        elif kind in _WRAPPERS:
            yield from _hoisted(node)
        elif kind in FUNCTIONS or kind in NAMESPACES or kind.endswith(("_declaration", "_alias")):
            yield node


def parameters_of(function: Node) -> list[Node]:
    single = field(function, "parameter")
    return [single] if single else parts(field(function, "parameters"))


def pattern_of(declaration: Node) -> Node | None:
    """The name or the pattern of a variable, a parameter, a loop or a `catch`."""
    if declaration.type == "identifier":
        return declaration
    names = ("pattern", "name", "left", "parameter")
    return next((found for name in names if (found := field(declaration, name))), None)


def bound_names(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern", "this"):
        yield pattern
    elif inner := field(pattern, "value") or field(pattern, "left"):
        yield from bound_names(inner)
    else:
        for part in parts(pattern):
            yield from bound_names(part)


def returned_values(function: Scope) -> Iterator[tuple[Node, Scope]]:
    """What each `return` of a function gives, with its scope."""
    body = field(function.node, "body")
    if body and body.type != "statement_block":
        yield body, function
        return
    pending = [(body, function)] if body else []
    for node, outer in pending:  # it grows
        scope = outer.enter(node) if node.type in SCOPES else outer
        if node.type == "return_statement":
            yield from ((value, scope) for value in parts(node))
        elif node.type != "expression_statement":
            inner = (each for each in node.named_children if each.type.endswith(_STATEMENTS))
            pending += ((each, scope) for each in inner)


def is_exact(type_: Type, scope: Scope) -> bool:
    """Whether code in a scope can count on no more than the type lists."""
    homes = {each.home for each in options_of(type_) if isinstance(each, Subtype)}
    return not homes or homes <= {each.node.id for each in scope.outward()}


def is_static(member: Node) -> bool:
    return child(member, "static") is not None
