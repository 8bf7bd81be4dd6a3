"""C#: types and local variables.

In a chain, the name of a type has its arity, as in "Result`1()". That tells it from a namesake with
other type parameters, and from a property that is named after its type.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.languages.csharp.library import WRAPPED
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import FIXED, called, joined
from freshgraph.outline.walker import Walker

_NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_DECORATED_TYPES = ("nullable_type", "ref_type", "scoped_type", "array_type", "pointer_type")


def last_part(node: Node) -> Node:
    """Unlike `parts`, it knows `this`, which the grammar leaves unnamed."""
    return next((part for part in reversed(node.children) if not part.is_extra), node)


def built_in(name: str) -> str:
    return f"{FIXED}{name}`0()"


class VariableReader(Walker):
    PUNCTUATED = frozenset({"for_statement", "array_rank_specifier", "type_argument_list"})

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self.conditional_lines: set[int] = set()
        self.type_parameters: frozenset[str] = frozenset()
        self.returning = UNKNOWN  # the type that a `return` must give
        self.expected: dict[int, str] = {}  # by the id of an expression, the type that it needs
        self.items: dict[int, str] = {}  # by the id of a lambda, what its parameter holds

    def name_of(self, node: Node | None) -> str:
        return self.text(node).removeprefix("@")

    def record(self, node: Node, name: str, receiver: str, code: str) -> None:
        super().record(node, name.removeprefix("@"), receiver, code)

    def local(self, name: Node | None, chain: str | None = None) -> None:
        if name:
            self.tokens.append(self.name_of(name))
            if (
                line_of(name) in self.conditional_lines
                and self.name_of(name) in self.scope.bindings
            ):
                chain = None  # another branch of an `#if` gives it another type
            self.declare(self.name_of(name), chain, name.start_byte, name.end_byte)

    def expect(self, node: Node | None, chain: str) -> None:
        if node:
            self.expected[node.id] = chain

    @contextmanager
    def function(self, node: Node, returning: str = UNKNOWN) -> Iterator[None]:
        """The scope of something with a body or with type parameters."""
        outer = self.returning, self.type_parameters
        listed = parts(child(node, "type_parameter_list"))
        self.type_parameters |= {self.name_of(field(each, "name")) for each in listed}
        self.returning = returning
        with self.scoped("members"):
            yield
        self.returning, self.type_parameters = outer

    # Types

    def type_of(self, node: Node | None) -> str:
        """Visit a type, and return the chain of a value of it."""
        if node is None:
            return UNKNOWN
        if node.type in _NAMES:
            chain, arguments = self.type_name(node)
            wrapper = WRAPPED.get(chain.removeprefix(FIXED).rpartition(".")[2])
            return joined(arguments[-1], wrapper) if wrapper else called(chain)
        if node.type in _DECORATED_TYPES:
            inner = field(node, "type")
            chain = self.type_of(inner)
            self.descend(node, inner)
            if node.type == "array_type":
                return joined(chain, "<list>")
            return UNKNOWN if node.type == "pointer_type" else chain
        self.visit(node)
        return built_in(self.text(node)) if node.type == "predefined_type" else UNKNOWN

    def type_name(self, node: Node, suffix: str = "") -> tuple[str, list[str]]:
        """The chain of a named type, and those of its type arguments."""
        receiver, last = FIXED, node
        if node.type in ("qualified_name", "alias_qualified_name"):
            first, last = node.children[0], last_part(node)
            if node.type == "qualified_name":
                receiver = self.type_name(first)[0]
            else:
                self.tokens.append(self.text(first))
                receiver = f"{FIXED}global`0" if self.text(first) == "global" else UNKNOWN
            self.each(node, first, last)
        word, arguments, arity = self._generic(last)
        name = self.name_of(word).removesuffix(suffix) + suffix
        if receiver == FIXED and (name in self.type_parameters or name in ("dynamic", "var")):
            self.tokens.append(name)
            return UNKNOWN, arguments
        self.tokens.append(name)
        self.record(word, name, receiver, "t")
        marked = f"{name}`{arity}"
        return FIXED + marked if receiver == FIXED else joined(receiver, marked), arguments

    def _generic(self, node: Node) -> tuple[Node, list[str], int]:
        """Visit the type arguments of a name. Returns the name, their chains and their number."""
        listed = child(node, "type_argument_list") if node.type == "generic_name" else None
        if listed is None:
            return node, [], 0
        types = parts(listed)
        self.tokens.append("<")
        chains = [self.type_of(each) for each in types]
        self.each(listed, *types)
        arity = 1 + sum(part.type == "," for part in listed.children)
        self.tokens.append(str(arity))
        return node.children[0], chains or [UNKNOWN], arity

    def on_qualified_name(self, node: Node) -> str:
        return self.type_name(node)[0]

    on_alias_qualified_name = on_qualified_name

    def on_nullable_type(self, node: Node) -> None:
        self.type_of(node)

    on_array_type = on_ref_type = on_scoped_type = on_pointer_type = on_nullable_type

    def on_predefined_type(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        return built_in(self.text(node)).removesuffix("()")

    def on_cast_expression(self, node: Node) -> str:
        """Anything that has a type, and may give a name to a value of it."""
        declared, name = field(node, "type"), field(node, "name")
        chain = self.type_of(declared)
        self.local(name, chain)
        self.descend(node, declared, name)
        return chain

    def on_declaration_expression(self, node: Node) -> str:
        declared = field(node, "type")
        if declared is None or declared.type != "pointer_type":
            return self.on_cast_expression(node)
        # The grammar takes the argument `width * height` for a pointer named `height`.
        with self.guarding():
            self.each(declared)
            self.each(node, declared)
        return UNKNOWN

    on_declaration_pattern = on_catch_declaration = on_cast_expression
    on_default_expression = on_array_creation_expression = on_type_pattern = on_cast_expression
    on_from_clause = on_type_parameter_constraint = on_cast_expression

    def on_typeof_expression(self, node: Node) -> None:
        self.on_cast_expression(node)

    on_sizeof_expression = on_stackalloc_expression = on_typeof_expression

    def on_tuple_element(self, node: Node) -> None:
        self.type_of(field(node, "type"))
        self.tokens.append(self.text(field(node, "name")))

    def on_as_expression(self, node: Node) -> str:
        self.descend(node, field(node, "right"))
        return self.type_of(field(node, "right"))

    def on_is_expression(self, node: Node) -> None:
        self.on_as_expression(node)

    def on_goto_statement(self, node: Node) -> None:
        """Anything in which a bare name is no reference."""
        labels = [] if child(node, "case") else [p for p in parts(node) if p.type == "identifier"]
        self.tokens += map(self.text, labels)
        self.descend(node, *labels)

    on_labeled_statement = on_type_parameter = on_goto_statement
    on_type_parameter_constraints_clause = on_extern_alias_directive = on_goto_statement

    # Local variables

    def on_variable_declaration(self, node: Node) -> None:
        written = field(node, "type")
        declared = self.type_of(written)
        declarators = [part for part in node.children if part.type == "variable_declarator"]
        self.descend(node, written, *declarators)
        for declarator in declarators:
            name, value = field(declarator, "name"), self.value_of(declarator)
            self.expect(value, declared)
            self.descend(declarator, name, value)
            chain = self.visit(value)
            self.local(name, chain if self.text(written) == "var" else declared)

    def value_of(self, node: Node) -> Node | None:
        """What stands after the `=` of a declaration."""
        return last_part(node) if child(node, "=") else None

    def on_parameter(self, node: Node) -> None:
        self.on_cast_expression(node)

    on_receiver_parameter = on_parameter

    def on_parameter_list(self, node: Node) -> None:
        self.on_cast_expression(node)  # a `params` parameter has no node of its own

    on_bracketed_parameter_list = on_parameter_list

    def on_tuple_pattern(self, node: Node) -> None:
        names = [part for part in parts(node) if part.type == "identifier"]
        for name in names:
            self.local(name)
        self.descend(node, *names)

    on_parenthesized_variable_designation = on_var_pattern = on_list_pattern = on_tuple_pattern
    on_join_into_clause = on_tuple_pattern

    def on_let_clause(self, node: Node) -> None:
        source = next((part for part in node.children if part.type in ("in", "=")), None)
        name = source.prev_named_sibling if source else None
        self.local(name)
        self.descend(node, name)

    on_join_clause = on_let_clause

    def on_query_expression(self, node: Node) -> None:
        with self.scoped():
            self.on_tuple_pattern(node)

    def on_foreach_statement(self, node: Node) -> None:
        written, left, right = (field(node, key) for key in ("type", "left", "right"))
        item, declared = joined(self.visit(right), "<item>"), self.type_of(written)
        with self.scoped():
            if left and left.type == "identifier":
                self.local(left, item if self.text(written) == "var" else declared)
            else:
                self.visit(left)
            self.descend(node, written, left, right)

    def on_lambda_expression(self, node: Node) -> None:
        implicit, written = child(node, "implicit_parameter"), field(node, "type")
        with self.function(node), self.scoped():
            self.local(implicit, self.items.get(node.id))
            self.type_of(written)
            self.descend(node, implicit, written)

    on_anonymous_method_expression = on_lambda_expression

    def on_local_function_statement(self, node: Node) -> None:
        name, written = field(node, "name"), field(node, "type")
        self.tokens.append(self.text(name))
        self.declare(self.name_of(name), None)
        with self.function(node), self.scoped():
            self.type_of(written)
            self.descend(node, name, written)

    on_block = on_for_statement = on_while_statement = on_using_statement = Walker.block
    on_catch_clause = on_switch_body = on_switch_expression_arm = on_fixed_statement = Walker.block

    def on_recursive_pattern(self, node: Node) -> None:
        written, name = field(node, "type"), field(node, "name")
        chain, clause = self.type_of(written), child(node, "property_pattern_clause")
        self.local(name, chain)
        for pattern in clause.children if clause else ():
            if pattern.type == "subpattern":
                self.on_subpattern(pattern, chain)
            else:
                self.visit(pattern)
        self.descend(node, written, name, clause)

    def on_subpattern(self, node: Node, receiver: str = UNKNOWN) -> None:
        path = node.children[0] if child(node, ":") else None
        for name in self.text(path).split(".") if path else ():
            self.tokens.append(name.strip())
            self.record(node, name.strip(), receiver, "r")
            receiver = joined(receiver, name.strip())
        self.descend(node, path)
