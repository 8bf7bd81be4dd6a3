"""Python: expressions, and the statements that bind names."""

import re

from tree_sitter import Node

from freshgraph.languages.python.module_syntax import ModuleReader
from freshgraph.outline.calls import SPREAD, SPREAD_KEYWORDS, Argument
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import INHERITED, called, joined
from freshgraph.text import word_set

GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
WRAPPERS = ("list_splat_pattern", "list_splat", "as_pattern_target", "parenthesized_expression")
_OWN = ("self", "cls")
_PARENTHESES = ("tuple_pattern", "parenthesized_expression")
_SPREADS = {"list_splat": SPREAD, "dictionary_splat": SPREAD_KEYWORDS}
_SAME_ITEMS = ("iter", "list", "reversed", "set", "sorted", "tuple")
_ASSERTS_FAILURE = re.compile(r"(?:[rR]aises\w*|assertWarns)$")
# A function that fetches instances of its first argument, and how many arguments it then has.
_FETCHES = re.compile(r"get_(?:object|list)_or_404 \d+|get(?:_one)? 2|query 1")
_PLAIN_VALUES = word_set("""
    binary_operator comparison_operator concatenated_string dictionary dictionary_comprehension
    expression_list false float integer list list_comprehension not_operator set string true tuple
""")
# What a node's parent does with its value.
_USAGES = {
    "await": "awaited",
    "expression_statement": "dropped",
    "assignment": "assigned",
    "return_statement": "returned",
    "argument_list": "argument",
    "keyword_argument": "argument",
    **dict.fromkeys(
        word_set("""
            assert_statement binary_operator elif_clause for_in_clause for_statement if_statement
            as_pattern if_clause list_splat not_operator raise_statement unary_operator
            while_statement with_item
        """),
        "operand",
    ),
}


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
        left, right = field(node, "left"), field(node, "right")
        self.target(left, joined(self._chain_of(right), "<item>"))
        self.descend(node, left)

    on_for_in_clause = on_for_statement

    def on_as_pattern_target(self, node: Node) -> None:
        pattern, name = node.parent, child(node, "identifier")
        clause = pattern.parent if pattern else None
        is_local = name and self.scope.kind != "file" and self.text(name) not in self.scope.outside
        if pattern and clause and name and is_local and clause.type == "except_clause":
            # The name holds the exception inside its own clause only.
            self.bind(name, called(self._chain_of(parts(pattern)[0])), after=pattern)
            self.declare(self.text(name), None, since=clause.end_byte)
        else:
            self.target(node, None)

    def on_named_expression(self, node: Node) -> None:
        name, inner = field(node, "name"), self.scope
        chain = self._chain_of(field(node, "value")) if inner.kind == "function" else None
        self.descend(node, name)
        while self.scope.kind == "block" and self.scope.parent:
            self.scope = self.scope.parent
        self.target(name, chain)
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
        arguments = self.begin_call(function, _usage(node), "expected" if self.expecting else "")
        with self.expecting_errors(_ASSERTS_FAILURE.search(self.text(function)[-40:]) is not None):
            arguments += self._arguments(node)
        self.notice_call(chain, node)
        if chain == "super()":
            return INHERITED
        given = [argument.chain for argument in arguments if not argument.keyword]
        return (given and _fetched(self.text(function)[-40:], given[0], len(given))) or chain

    def _arguments(self, call: Node) -> list[Argument]:
        listed = field(call, "arguments")
        self.tokens.append(call.type)
        if listed and listed.type == "argument_list":
            self.each(call, field(call, "function"), listed)
            arguments = [self._argument(*pair) for pair in self.descend_for_chains(listed)]
        else:
            self.each(call, field(call, "function"))
            arguments = [Argument("", UNKNOWN)]
        self.tokens.append(")")
        return arguments

    def _argument(self, node: Node, chain: str | None) -> Argument:
        keyword, value = _SPREADS.get(node.type, ""), node
        if node.type == "keyword_argument":
            keyword, value = self.text(field(node, "name")), field(node, "value") or node
        return Argument(keyword, chain or UNKNOWN, self.literal_text(value))

    def _chain_of(self, node: Node | None) -> str | None:
        """The chain of an expression that is yet to be visited, as a loop's iterable is."""
        if node is None:
            return None
        if node.type == "identifier":
            return self.text(node)
        if node.type == "attribute":
            return joined(
                self._chain_of(field(node, "object")), self.text(field(node, "attribute"))
            )
        if node.type != "call":
            return None
        first = next(iter(parts(field(node, "arguments"))), None)
        function = self._chain_of(field(node, "function"))
        if function in _SAME_ITEMS:
            return self._chain_of(first)
        given = len(parts(field(node, "arguments")))
        return _fetched(
            self.text(field(node, "function"))[-40:], self.flat(first), given
        ) or called(function)

    def on_await(self, node: Node) -> str:
        chains = [chain for _, chain in self.descend_for_chains(node)]
        return joined(chains[0] if chains else None, "<awaited>")

    def on_return_statement(self, node: Node) -> None:
        value = next(iter(parts(node)), None)
        chain = self.visit(value)
        self.descend(node, value)
        if value and value.type != "none":
            self.returned(chain, node)
            if value.type not in _PLAIN_VALUES:
                self.draft.flags.add("computes")

    def on_yield(self, node: Node) -> None:
        chains = [chain for _, chain in self.descend_for_chains(node)]
        is_fixture = any("fixture" in text for text in self.draft.decorators)
        self.returned(chains[0] if is_fixture and chains else None, node)
        self.draft.flags.add("generator")

    def on_keyword_argument(self, node: Node) -> str | None:
        name, value = field(node, "name"), field(node, "value")
        self.tokens += (self.text(name), node.type)
        self.each(node, name, value)
        chain = self.visit(value)
        self.tokens.append(")")
        return chain

    def on_tuple(self, node: Node) -> None:
        self.tokens.append("tuple")
        self.each(node)
        self.tokens.append(")")

    on_expression_list = on_tuple

    def on_subscript(self, node: Node) -> str | None:
        (_, chain), *_ = self.descend_for_chains(node)
        if child(node, ",") and len(parts(node)) == 2:
            self.tokens.append(",")
        return chain if child(node, "slice") else joined(chain, "<index>")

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


def _usage(call: Node) -> str:
    parent = call.parent
    while parent and parent.type == "parenthesized_expression":
        call, parent = parent, parent.parent
    if parent is None:
        return ""
    if parent.type == "boolean_operator":
        # The left side is tested for truth; the right side is the value of the whole.
        is_tested = field(parent, "left") == call or _usage(parent) == "operand"
        return "operand" if is_tested else ""
    if parent.type == "conditional_expression" and parts(parent)[1:2] == [call]:
        return "operand"
    is_unpacked = parent.type == "assignment" and parent.children[0].type in GROUPS
    if is_unpacked or (parent.type == "subscript" and field(parent, "value") == call):
        return "operand"
    if parent.type == "comparison_operator" and not child(parent, "is", "is not"):
        return "operand"
    return _USAGES.get(parent.type, "")


def _fetched(callee: str, subject: str, count: int) -> str | None:
    """Write `session.get(User, 1)` as "User.<get>", which an ORM's rules know to be a user."""
    name = callee.rpartition(".")[2]
    is_class = subject[:1].isupper() and not subject.isupper() and subject.isidentifier()
    if is_class and _FETCHES.fullmatch(f"{name} {count}"):
        return f"{subject}.<{name}>"
    return None
