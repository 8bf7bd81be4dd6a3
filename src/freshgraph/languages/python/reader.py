"""Python: functions, classes and variables."""

from tree_sitter import Node

from freshgraph.languages.python.annotations import INJECTED, instance_chain
from freshgraph.languages.python.expressions import GROUPS, WRAPPERS, ValueReader
from freshgraph.outline.calls import Argument
from freshgraph.outline.comments import tidy
from freshgraph.outline.model import UNKNOWN, Parameter, ParameterKind
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, OWN, joined

_REST: dict[str, ParameterKind] = {
    "list_splat_pattern": "rest",
    "dictionary_splat_pattern": "keywords",
}


class Reader(ValueReader):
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

    def on_decorator(self, node: Node) -> None:
        """A decorator without parentheses is called all the same, with the definition."""
        self.descend(node)
        expression = parts(node)[0]
        if expression.type in ("identifier", "attribute"):
            self.begin_call(expression, "operand").append(Argument("", UNKNOWN))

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
                is_abc = self.text(field(base, "value")).endswith("ABCMeta")
                self.draft.flags.add("abc" if is_abc else "metaclass")
        if self._type_checking:
            self.draft.flags.add("stub")
        self.begin_body(node, body)
        outer, self.owner = self.owner, self.draft
        with self.scoped("class"):
            self._suite(body)
        self.owner = outer

    def _function_parts(self, node: Node, name: Node) -> None:
        draft = self.draft
        parameters, returns = field(node, "parameters"), field(node, "return_type")
        body = field(node, "body")
        names = self._parameters(parameters, draft.parameters)
        self.each(node, name, parameters, body)
        if child(node, "async"):
            draft.flags.add("async")
        if returns:
            result = self._instance(returns)
            # An async generator is iterated, not awaited.
            is_awaited = draft.flags >= {"async"} and not self.text(returns).startswith("Async")
            self.yields(joined(result, "<awaitable>") if is_awaited else result, returns)
        if any(not _is_placeholder(statement) for statement in parts(body)):
            draft.flags.add("acts")
        draft.returns = self.flat(returns)
        self.begin_body(node, body)
        if draft.name == "__getattr__" and names and self.answers_only_literals(body, names[0][0]):
            draft.flags.add("literal")
        if draft.short.startswith("test") and "local" not in draft.flags:
            bare = {each.name for each in draft.parameters if each.required and not each.type}
            names = [(n, f"{FIXED}{INJECTED}.{n}()" if n in bare else chain) for n, chain in names]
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
        return instance_chain(self.flat(annotation))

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
        self.target(left, self._instance(annotation) if annotation else chain)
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
            elif part.type in GROUPS or part.type in WRAPPERS:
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
            self.target(left, None)
            while right and right.type == "assignment":
                self.target(field(right, "left"), None)
                right = field(right, "right")
        self.visit(right)


def _is_placeholder(statement: Node) -> bool:
    """Whether it is what a stub's body holds: a docstring, `...`, `pass` or `raise`."""
    if statement.type == "expression_statement":
        return statement.children[0].type in ("string", "ellipsis")
    return statement.type in ("pass_statement", "raise_statement")
