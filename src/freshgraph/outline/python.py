"""Python: definitions, bindings and expressions."""

from tree_sitter import Node

from freshgraph.outline.comments import tidy
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Parameter, ParameterKind
from freshgraph.outline.python_module import ModuleReader
from freshgraph.outline.scopes import INHERITED, OWN, called
from freshgraph.outline.walker import child, field, parts

_GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_WRAPPERS = ("list_splat_pattern", "list_splat", "as_pattern_target", "parenthesized_expression")
_OWN = ("self", "cls")
_SAME_TYPE = ("Optional", "Final", "ClassVar", "Annotated")
_REST: dict[str, ParameterKind] = {
    "list_splat_pattern": "rest",
    "dictionary_splat_pattern": "keywords",
}


class Reader(ModuleReader):
    _class: Draft | None = None

    def read_file(self, root: Node) -> None:
        self._suite(root)

    def _suite(self, body: Node | None) -> None:
        first = next(iter(parts(body)), None)
        doc = self.plain_string(first.children[0]) if first and first.child_count == 1 else None
        if doc is None or (first and first.type != "expression_statement"):
            self.each(body)
        else:
            self.draft.doc = tidy(doc)
            self.draft.notes.append(doc)
            self.each(body, first)

    # Definitions

    def on_decorated_definition(self, node: Node) -> None:
        self._definition(field(node, "definition") or node, node)

    def on_function_definition(self, node: Node) -> None:
        self._definition(node, node)

    on_class_definition = on_function_definition

    def _definition(self, node: Node, span: Node) -> None:
        name = field(node, "name")
        if name is None:
            self.descend(span)
            return
        is_class = node.type == "class_definition"
        member = self.draft.kind == "class"
        with self.define(name, "class" if is_class else "method" if member else "function", span):
            self._visibility()
            if span is not node:
                self._decorators(span, node)
            if is_class:
                self._class_parts(node, name)
            else:
                self._function_parts(node, name)
        self._declare_member(self.text(name), span)

    def _decorators(self, span: Node, definition: Node) -> None:
        self.each(span, definition)
        found = (part for part in span.children if part.type == "decorator")
        self.draft.decorators = [self.flat(part)[1:].strip() for part in found]
        for text in self.draft.decorators:
            if text in ("staticmethod", "classmethod"):
                self.draft.flags.add("static")
            elif text.endswith("abstractmethod"):
                self.draft.flags.add("abstract")

    def _visibility(self) -> None:
        name = self.draft.short
        special = self.draft.parent and name.startswith("__") and name.endswith("__")
        if (special or not name.startswith("_")) and "local" not in self.draft.flags:
            self.draft.flags.add("exported")

    def _declare_member(self, name: str, node: Node) -> None:
        if self.scope.kind == "class" and not self.in_function:
            self.declare(name, f"{OWN}.{name}", 0, node.end_byte)
        else:
            self.declare(name, None)

    def _class_parts(self, node: Node, name: Node) -> None:
        bases, body = field(node, "superclasses"), field(node, "body")
        self.each(node, name, bases, body)
        for base in bases.named_children if bases else ():
            self.visit(base)
            if base.type not in ("keyword_argument", "comment"):
                plain = field(base, "value") if base.type == "subscript" else base
                self.extends(self.dotted(plain), base)
            elif self.text(field(base, "name")) == "metaclass":
                self.draft.flags.add("metaclass")
        self.begin_body(node, body)
        outer, self._class = self._class, self.draft
        with self.scoped("class"):
            self._suite(body)
        self._class = outer

    def _function_parts(self, node: Node, name: Node) -> None:
        draft = self.draft
        parameters, returns = field(node, "parameters"), field(node, "return_type")
        body = field(node, "body")
        names = self._parameters(parameters, draft.parameters)
        self.each(node, name, parameters, body)
        if child(node, "async"):
            draft.flags.add("async")
        elif returns:
            self.yields(self._instance(returns), returns)
        draft.returns = self.flat(returns)
        self.begin_body(node, body)
        method = draft.kind == "method" and "local" not in draft.flags
        if method and names and "staticmethod" not in draft.decorators:
            names[0] = (names[0][0], OWN if draft.parameters[0].kind != "rest" else UNKNOWN)
        with self.scoped("function"):
            for parameter, chain in names:
                self.declare(parameter, chain)
            self._suite(body)

    def _parameters(self, node: Node | None, found: list[Parameter]) -> list[tuple[str, str]]:
        """Visit parameters in the scope around the function, and list their names and chains."""
        names = []
        kind: ParameterKind = "plain"
        for part in node.named_children if node else ():
            if part.type == "positional_separator":
                found[:] = [parameter._replace(kind="positional") for parameter in found]
            elif part.type == "keyword_separator":
                kind = "keyword"
            if part.is_extra or part.type.endswith("_separator"):
                self.visit(part)
                continue
            core = part.children[0] if part.type.endswith("_parameter") else part
            annotation, default = field(part, "type"), field(part, "value")
            self.tokens.append(self.flat(core))
            if core is not part:
                self.descend(part, core)
            name, rest = self.flat(core).lstrip("* "), _REST.get(core.type)
            found.append(Parameter(name, self.flat(annotation), self.flat(default), rest or kind))
            names.append((name, UNKNOWN if rest else self._instance(annotation)))
            kind = "keyword" if rest else kind
        return names

    def _instance(self, annotation: Node | None) -> str:
        """The chain for a value of an annotated type."""
        options = set(self.flat(annotation).replace(" ", "").strip("\"'").split("|")) - {"None"}
        text = options.pop() if len(options) == 1 else ""
        outer, _, inner = text.partition("[")
        if outer.rpartition(".")[2] in _SAME_TYPE:
            outer = inner.partition(",")[0].partition("[")[0].strip("]\"'")
        if outer.rpartition(".")[2] == "Self":
            return OWN
        return called(outer) if all(map(str.isidentifier, outer.split("."))) else UNKNOWN

    def on_lambda(self, node: Node) -> None:
        parameters = field(node, "parameters")
        names = self._parameters(parameters, [])
        with self.scoped():
            for name, _ in names:
                self.declare(name, None)
            self.descend(node, parameters)

    def on_type_alias_statement(self, node: Node) -> None:
        left, right = field(node, "left"), field(node, "right")
        name = self.flat(left).partition("[")[0]
        with self.define(name, "type", node):
            self._visibility()
            self.tokens.append(self.flat(left)[len(name) :])
            self.begin_body(node, None)
            self.visit(right)

    # Bindings

    def on_assignment(self, node: Node) -> str | None:
        left, annotation, right = field(node, "left"), field(node, "type"), field(node, "right")
        if self.read_all(node):
            return None
        if self.scope.kind in ("file", "class") and not self.in_function:
            names = self._assigned_names(node)
            for name in names:
                self._variable(name, node, simple=len(names) == 1 and name == left)
            if names:
                return None
        chain = self.visit(right)
        self.descend(node, left, right)
        self._target(left, self._instance(annotation) if annotation else chain)
        return chain

    def _assigned_names(self, node: Node) -> list[Node]:
        names = []
        pending = [node]
        while pending:
            part = pending.pop()
            if part.type == "assignment":
                right = field(part, "right")
                pending += [right] if right and right.type == "assignment" else []
                pending.append(part.children[0])
            elif part.type == "identifier":
                names.append(part)
            elif part.type in _GROUPS or part.type in _WRAPPERS:
                pending += reversed(parts(part))
        # Each name gets a copy of the statement's uses, so a huge unpacking is plain code.
        return names if len(names) <= 32 else []

    def _variable(self, name: Node, node: Node, simple: bool) -> None:
        left, annotation, right = field(node, "left"), field(node, "type"), field(node, "right")
        with self.define(name, "attribute" if self.scope.kind == "class" else "variable", node):
            self._visibility()
            self.visit(annotation)
            self.draft.returns = self.flat(annotation)
            self.tokens = self.draft.body
            if simple:
                chain = self.visit(right)
                self.yields(self._instance(annotation) if annotation else chain, node)
            else:
                self._shared_value(left, right)
            self.draft.signature = self.flat(node)
        self._declare_member(self.text(name), node)

    def _shared_value(self, left: Node | None, right: Node | None) -> None:
        """Visit `a, b = value` or `a = b = value` for one of its names."""
        with self.scoped():
            self._target(left, None)
            while right and right.type == "assignment":
                self._target(field(right, "left"), None)
                right = field(right, "right")
        self.visit(right)

    def _target(self, node: Node | None, chain: str | None) -> None:
        if node is None:
            return
        if node.type == "identifier":
            if self.scope.kind == "file" or self.text(node) in self.scope.outside:
                self.use(node, code="w")
            else:
                self.bind(node, chain)
        elif node.type in _GROUPS or node.type in _WRAPPERS:
            self.tokens.append("*" if "splat" in node.type else "unpack")
            for part in node.named_children:
                self._target(part, None)
            self.tokens.append(")")
        else:
            self.visit(node)
            self.mark(node, "w")
            self._field(node, chain)

    def _field(self, node: Node, chain: str | None) -> None:
        owner = self._class
        if owner and node.type == "attribute" and self.text(field(node, "object")) in _OWN:
            self.assign_field(owner, self.text(field(node, "attribute")), chain, node)

    def on_augmented_assignment(self, node: Node) -> None:
        if not self.read_all(node):
            self.descend(node)

    def on_for_statement(self, node: Node) -> None:
        left = field(node, "left")
        self._target(left, None)
        self.descend(node, left)

    on_for_in_clause = on_for_statement

    def on_as_pattern_target(self, node: Node) -> None:
        self._target(node, None)

    def on_named_expression(self, node: Node) -> None:
        name, inner = field(node, "name"), self.scope
        self.descend(node, name)
        while self.scope.kind == "block" and self.scope.parent:
            self.scope = self.scope.parent
        self._target(name, None)
        self.scope = inner

    def on_global_statement(self, node: Node) -> None:
        self.scope.outside.update(self.text(name) for name in parts(node))
        self.tokens.append(self.flat(node).replace(" ", ""))

    def on_case_pattern(self, node: Node) -> None:
        inner = node.children[0]
        if inner.type == "dotted_name" and inner.child_count == 1:
            self._target(inner.children[0], None)
        else:
            self.descend(node)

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

    def on_pass_statement(self, node: Node) -> None:
        """It is only what an empty body must say."""

    on_line_continuation = on_pass_statement
    on_parenthesized_expression = on_expression_statement = ModuleReader.through
    on_binary_operator = ModuleReader.operation
    on_comment = ModuleReader.note
