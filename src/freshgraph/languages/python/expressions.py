"""Python: expressions, and the statements that bind names."""

from tree_sitter import Node

from freshgraph.languages.python.module_syntax import ModuleReader
from freshgraph.outline.draft import Draft
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import INHERITED

GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
WRAPPERS = ("list_splat_pattern", "list_splat", "as_pattern_target", "parenthesized_expression")
_OWN = ("self", "cls")
_PARENTHESES = ("tuple_pattern", "parenthesized_expression")


class ValueReader(ModuleReader):
    owner: Draft | None = None  # the class that `self` means

    def target(self, node: Node | None, chain: str | None) -> None:
        if node is None:
            return
        if node.type == "identifier":
            if self.scope.kind == "file" or self.text(node) in self.scope.outside:
                self.use(node, code="w")
            else:
                self.bind(node, chain)
        elif node.type in _PARENTHESES and len(parts(node)) == 1 and not child(node, ","):
            self.target(parts(node)[0], chain)
        elif node.type in GROUPS or node.type in WRAPPERS:
            self.tokens.append("*" if "splat" in node.type else "unpack")
            for part in node.named_children:
                self.target(part, None)
            self.tokens.append(")")
        else:
            self.visit(node)
            self.mark(node, "w")
            self._field(node, chain)

    def _field(self, node: Node, chain: str | None) -> None:
        owner = self.owner
        if owner and node.type == "attribute" and self.text(field(node, "object")) in _OWN:
            self.assign_field(owner, self.text(field(node, "attribute")), chain, node)

    def on_augmented_assignment(self, node: Node) -> None:
        if not self.read_all(node):
            self.descend(node)

    def on_for_statement(self, node: Node) -> None:
        left = field(node, "left")
        self.target(left, None)
        self.descend(node, left)

    on_for_in_clause = on_for_statement

    def on_as_pattern_target(self, node: Node) -> None:
        self.target(node, None)

    def on_named_expression(self, node: Node) -> None:
        name, inner = field(node, "name"), self.scope
        self.descend(node, name)
        while self.scope.kind == "block" and self.scope.parent:
            self.scope = self.scope.parent
        self.target(name, None)
        self.scope = inner

    def on_global_statement(self, node: Node) -> None:
        self.scope.outside.update(self.text(name) for name in parts(node))
        self.tokens.append(self.flat(node).replace(" ", ""))

    def on_tuple_pattern(self, node: Node) -> None:
        if len(parts(node)) == 1 and not child(node, ","):
            self.through(node)
        else:
            self.descend(node)

    def on_splat_pattern(self, node: Node) -> None:
        name = child(node, "identifier") if node.children[-1].type == "identifier" else None
        captures = node.type == "splat_pattern" or node.children[0].type == "case_pattern"
        self.descend(node, name if captures else None)
        self.target(name if captures else None, None)

    on_as_pattern = on_splat_pattern

    def on_keyword_pattern(self, node: Node) -> None:
        self.tokens.append(self.text(node.children[0]))
        self.descend(node, node.children[0])

    def _comprehension(self, node: Node) -> None:
        first = field(child(node, "for_in_clause"), "right")
        with self.scoped():
            self.descend(node)
        if first and first.type == "identifier":
            # The first iterable is read in the scope outside: `[x for x in x]`.
            self.record(first, self.text(first), "", "r")

    on_list_comprehension = on_set_comprehension = _comprehension
    on_dictionary_comprehension = on_generator_expression = _comprehension

    # Expressions

    def on_identifier(self, node: Node) -> str:
        return self.use(node, code="t" if self.in_type else "r")

    def on_attribute(self, node: Node) -> str:
        code = "t" if self.in_type else "r"
        return self.member(node, field(node, "object"), field(node, "attribute"), code)

    def on_dotted_name(self, node: Node) -> None:
        """Met only in `case` patterns, where a lone name captures."""
        if node.child_count == 1 and node.parent and node.parent.type != "class_pattern":
            self.target(node.children[0], None)
            return
        chain = ""
        for part in parts(node):
            chain = self.use(part, chain)

    def on_call(self, node: Node) -> str | None:
        function = field(node, "function")
        if self.read_all(node):
            return None
        chain = self.callee(function)
        self.descend(node, function)
        self.notice_call(chain, node)
        return INHERITED if chain == "super()" else chain

    def on_return_statement(self, node: Node) -> None:
        value = next(iter(parts(node)), None)
        chain = self.visit(value)
        self.descend(node, value)
        if value and value.type != "none":
            self.returned(chain, node)

    def on_yield(self, node: Node) -> None:
        self.descend(node)
        self.returned(None, node)

    def on_keyword_argument(self, node: Node) -> None:
        name = field(node, "name")
        self.tokens.append(self.text(name))
        self.descend(node, name)

    def on_tuple(self, node: Node) -> None:
        self.tokens.append("tuple")
        self.each(node)
        self.tokens.append(")")

    on_expression_list = on_tuple

    def on_subscript(self, node: Node) -> None:
        self.descend(node)
        if child(node, ",") and len(parts(node)) == 2:
            self.tokens.append(",")

    def on_expression_statement(self, node: Node) -> None:
        # A string on its own documents the assignment above it.
        text = self.plain_string(node.children[0]) if node.child_count == 1 else None
        if text is None:
            self.through(node)
        else:
            self.draft.notes.append(text)

    def on_pass_statement(self, node: Node) -> None:
        """It is only what an empty body must say."""

    on_line_continuation = on_pass_statement
    on_parenthesized_expression = on_case_pattern = ModuleReader.through
    on_binary_operator = ModuleReader.operation
    on_comment = ModuleReader.note
