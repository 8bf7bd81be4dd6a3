"""TypeScript and JavaScript: expressions, types, patterns and scopes."""

from tree_sitter import Node

from freshgraph.languages.javascript.annotations import instance_chain, property_type
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Parameter
from freshgraph.outline.nodes import child, field, last_line_of, line_of, parts
from freshgraph.outline.scanner import unescaped
from freshgraph.outline.scopes import INHERITED, joined
from freshgraph.outline.walker import Walker

PATTERN_NAMES = ("identifier", "shorthand_property_identifier_pattern")


class ValueReader(Walker):
    PUNCTUATED = frozenset({"array", "array_pattern"})

    owner: Draft | None = None  # the class that `this` means

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        # By the offset of a callback, the chain of the value that it will be given.
        self.first_parameters: dict[int, str] = {}

    @property
    def is_typed(self) -> bool:
        return self.language != "javascript"

    # Names

    def on_identifier(self, node: Node) -> str:
        if self.source.startswith(b"import(", node.start_byte):  # a type: see `repair`
            module = self.text(node).removeprefix("import(").strip("\"') ")
            self.tokens.append(module)
            self.add_import(module, "", "", node, "type")
            return UNKNOWN
        return self.use(node)

    on_shorthand_property_identifier = on_shorthand_property_identifier_pattern = on_identifier

    def on_type_identifier(self, node: Node) -> str:
        return self.use(node, code="t")

    def on_this(self, node: Node) -> str:
        self.tokens.append("this")
        return "this"

    on_this_type = on_this

    def on_super(self, node: Node) -> str:
        self.tokens.append("super")
        return INHERITED if self.owner else UNKNOWN

    def on_member_expression(self, node: Node) -> str:
        optional = child(node, "optional_chain", "?.")
        if optional:
            self.tokens.append("?.")
        # After `typeof`, the grammar's fields name the parts of an inner link too.
        owner, *_, name = parts(node) * 2
        return self.member(node, owner, name if name != owner else None)

    on_nested_identifier = on_member_expression

    def on_nested_type_identifier(self, node: Node) -> str:
        return self.member(node, field(node, "module"), field(node, "name"), "t")

    def on_unary_expression(self, node: Node) -> None:
        with self.guarding(node.children[0].type == "typeof"):
            self.descend(node)

    def on_as_expression(self, node: Node) -> str:
        value, *_, last = parts(node) * 2
        chain = self.visit(value)
        self.descend(node, value)
        return (chain or UNKNOWN) if last == value else self.instance(last)

    def on_await_expression(self, node: Node) -> str:
        chains = [chain for _, chain in self.descend_for_chains(node)]
        return joined(chains[0], "<awaited>") if chains else UNKNOWN

    def on_subscript_expression(self, node: Node) -> str:
        visited = self.descend_for_chains(node)
        if not visited or visited[-1][0].type == "string":
            return UNKNOWN
        return joined(visited[0][1], "<index>")

    def on_non_null_expression(self, node: Node) -> str | None:
        self.tokens.append("!")
        return self.through(node)

    def on_pair(self, node: Node) -> str | None:
        key = field(node, "key")
        if key and key.type == "string":
            self.tokens.append(self.text(key)[1:-1])
        else:
            self.visit(key)
        value = field(node, "value")
        self.descend(node, key, value)
        return self.visit(value)

    # Types

    def on_generic_type(self, node: Node) -> str | None:
        name = field(node, "name")
        chain = self.visit(name)
        self.descend(node, name)
        return chain

    def instance(self, annotation: Node | None) -> str:
        """The chain for a value of a declared type."""
        return instance_chain(annotation)

    def type_text(self, annotation: Node | None) -> str:
        """A declared type on one line. Members that only line breaks kept apart get a `;`."""
        written = next(iter(parts(annotation)), None)
        if written and written.type == "object_type" and line_of(written) < last_line_of(written):
            return "{ " + "; ".join(map(self.flat, parts(written))) + " }"
        return self.flat(annotation).lstrip(": ")

    def on_type_parameter(self, node: Node) -> None:
        name = field(node, "name") or child(node, "type_identifier", "identifier")
        if name:
            self.bind(name)
        self.descend(node, name)

    on_mapped_type_clause = on_type_parameter

    def on_conditional_type(self, node: Node) -> None:
        with self.scoped("conditional"):
            self.descend(node)

    def on_infer_type(self, node: Node) -> None:
        inner = self.scope
        while self.scope.kind != "conditional" and self.scope.parent:
            self.scope = self.scope.parent
        self.on_type_parameter(node)
        self.scope = inner

    def on_index_signature(self, node: Node) -> None:
        name = field(node, "name")
        self.tokens.append(self.text(name))
        with self.scoped():
            self.descend(node, name)

    # Patterns

    def pattern(
        self, node: Node | None, chain: str | None = None, annotation: Node | None = None
    ) -> None:
        """Bind the names of a declaration or a parameter."""
        if node is None:
            return
        if node.type in PATTERN_NAMES:
            if node.type != "identifier":
                self.record(node, self.text(node), chain or UNKNOWN, "r")
                chain = None  # it has a default, which may be of another type
            self.bind(node, chain)
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            left = field(node, "left")
            with self.guarding():
                self.pattern(left, chain if left and left.type != "identifier" else None)
            self.descend(node, left)
        elif node.type == "pair_pattern":
            key, value = field(node, "key"), field(node, "value")
            if key and key.type == "property_identifier":
                self.pattern(value, self.use(key, chain or UNKNOWN))
            else:
                self.visit(key)
                self.pattern(value)
        elif node.type in ("object_pattern", "array_pattern", "rest_pattern"):
            self._compound_pattern(node, chain, annotation)
        else:
            self.visit(node)

    def _compound_pattern(self, node: Node, chain: str | None, annotation: Node | None) -> None:
        self.tokens.append(node.type)
        for part in node.children:
            if part.type == "shorthand_property_identifier_pattern":
                member = self.use(part, chain or UNKNOWN)
                declared = property_type(annotation, self.text(part))
                self.bind(part, self.instance(declared) if declared else member)
            elif part.is_named:
                self.pattern(part, chain if part.type == "pair_pattern" else None)
            elif node.type == "array_pattern" and part.type == "," and _before_item(part):
                self.tokens.append(",")
        self.tokens.append(")")

    def parameters(self, node: Node | None, first: str = UNKNOWN) -> list[Parameter]:
        found: list[Parameter] = []
        self.tokens.append("parameters")
        listed = node and node.type == "formal_parameters"
        for part in node.named_children if node and listed else [node] if node else ():
            if part.is_extra:
                self.visit(part)
            else:
                found.append(self._parameter(part, UNKNOWN if found else first))
        self.tokens.append(")")
        return found

    def _parameter(self, node: Node, given: str) -> Parameter:
        core = field(node, "pattern") or field(node, "name") or field(node, "left") or node
        annotation, default = field(node, "type"), field(node, "value") or field(node, "right")
        self.pattern(core, self.instance(annotation) if annotation else given, annotation)
        if core.type == "this":
            self.declare("this", UNKNOWN)
        if core is not node:
            self.each(node, core)
        if self.owner and child(node, "accessibility_modifier", "override_modifier", "readonly"):
            self.assign_field(self.owner, self.text(core), self.instance(annotation), node)
        value = self.flat(default) or ("undefined" if node.type == "optional_parameter" else "")
        name, written = self.flat(core).removeprefix("..."), self.type_text(annotation)
        return Parameter(name, written, value, "rest" if core.type == "rest_pattern" else "plain")

    def on_required_parameter(self, node: Node) -> None:
        """Met on its own only as a labelled member of a tuple type."""
        name = field(node, "name")
        self.tokens.append(self.text(name))
        self.descend(node, name)

    on_optional_parameter = on_required_parameter

    # Scopes

    def on_arrow_function(self, node: Node) -> None:
        parameters = field(node, "parameters") or field(node, "parameter")
        name = field(node, "name")
        with self.scoped("function"):
            if node.type != "arrow_function":
                self.declare("this", None)
            if name and name.type == "identifier":
                self.bind(name)
            else:
                self.visit(name)
            self.parameters(parameters, self.first_parameters.pop(node.start_byte, UNKNOWN))
            self.descend(node, parameters, name)

    on_function_expression = on_generator_function = on_function_type = on_arrow_function
    on_constructor_type = on_call_signature = on_construct_signature = on_arrow_function
    on_method_definition = on_method_signature = on_arrow_function

    def on_for_in_statement(self, node: Node) -> None:
        left = field(node, "left") if field(node, "kind") else field(node, "parameter")
        right = field(node, "right")
        items = joined(self.visit(right), "<item>")
        with self.scoped():
            self.pattern(left, items if child(node, "of") and not child(node, "await") else None)
            self.descend(node, left, right)

    on_catch_clause = on_for_in_statement

    def on_try_statement(self, node: Node) -> None:
        with self.guarding(field(node, "handler") is not None and self._loads(node)):
            self.descend(node)

    def _loads(self, node: Node) -> bool:
        text = self.text(field(node, "body"))
        return "require(" in text or "import(" in text

    # Literals

    def on_string(self, node: Node) -> None:
        self.literal(unescaped(self.text(node)[1:-1]))

    def on_template_string(self, node: Node) -> None:
        self.tokens.append("`")
        for part in node.named_children:
            if part.type == "string_fragment":
                self.literal(self.text(part))
            else:
                self.visit(part)
        self.tokens.append("`")

    def on_number(self, node: Node) -> None:
        self.tokens.append(self.text(node).lower())

    def on_jsx_text(self, node: Node) -> None:
        self.tokens += self.text(node).split()

    def on_jsx_closing_element(self, node: Node) -> None:
        """It only repeats what came before."""

    def on_empty_statement(self, node: Node) -> None:
        if node.parent and node.parent.type not in ("program", "statement_block"):
            self.tokens.append(";")

    on_parenthesized_expression = on_parenthesized_type = Walker.through
    on_expression_statement = Walker.through
    on_union_type = Walker.operation
    on_statement_block = on_for_statement = on_switch_body = Walker.block
    on_comment = on_html_comment = on_hash_bang_line = Walker.note


def _before_item(comma: Node) -> bool:
    return comma.next_sibling is not None and comma.next_sibling.type != "]"
