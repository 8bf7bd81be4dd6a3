"""TypeScript and JavaScript: the insides of functions, values and classes."""

from tree_sitter import Node

from freshgraph.languages.javascript.module_syntax import ModuleReader
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import OWN, Scope

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature", "enum_assignment")
_HERITAGE = ("class_heritage", "extends_clause", "implements_clause", "extends_type_clause")


class MemberReader(ModuleReader):
    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._bodies: dict[Scope, Draft] = {}

    def read_function(self, node: Node, header: Node, this: str | None = None) -> None:
        parameters = field(node, "parameters") or field(node, "parameter")
        body, returns = field(node, "body"), field(node, "return_type")
        decorators = [part for part in node.children if part.type == "decorator"]
        with self.scoped("function"):
            if this or node.type != "arrow_function":
                self.declare("this", this)
            self._bodies[self.scope] = self.draft
            self.draft.parameters = self.parameters(parameters)
            skipped = child(node, "function"), child(node, "=>")
            self.each(node, field(node, "name"), parameters, body, *decorators, *skipped)
            self.draft.returns = self.flat(returns).lstrip(": ")
            if returns:
                self.yields(self.instance(returns), node)
            self.draft.flags.update(["async"] if child(node, "async") else [])
            self.begin_body(header, body, _undecorated(header))
            if body and body.type == "statement_block":
                self.each(body)
            elif body:
                self.tokens.append("=>")
                self.returned(self.visit(body), body)

    def on_return_statement(self, node: Node) -> None:
        value = next(iter(parts(node)), None)
        chain = self.visit(value)
        self.descend(node, value)
        scope = self.scope
        while scope.kind != "function" and scope.parent:
            scope = scope.parent
        if self._bodies.get(scope) is self.draft:  # and not a callback inside it
            self.returned(chain, node)

    def read_value(
        self, span: Node, annotation: Node | None, value: Node | None, word: str
    ) -> None:
        self.draft.returns = self.flat(annotation).lstrip(": ")
        self.tokens = self.draft.body
        self.tokens += [word] if word else []
        chain = self.visit(value)
        self.yields(self.instance(annotation) if annotation else chain, span)
        self.begin_body(span, None, _undecorated(span))

    def read_class(self, node: Node, header: Node, span: Node | None = None) -> None:
        body = field(node, "body")
        heritage = [part for part in node.children if part.type in _HERITAGE]
        decorators = [p for n in {node, span or node} for p in n.children if p.type == "decorator"]
        outer, self.owner = self.owner, None if self.in_function else self.draft
        with self.scoped("members"):
            self._decorate(sorted(decorators, key=lambda part: part.start_byte))
            self.each(node, field(node, "name"), body, *heritage, *decorators)
            for part in heritage:
                self._heritage(part)
            self.begin_body(header, body, _undecorated(header))
            self._members(body)
        self.owner = outer

    def _heritage(self, node: Node) -> None:
        for part in node.children:
            if part.type in _HERITAGE:
                self._heritage(part)
            elif not part.is_named or part.is_extra or part.type == "type_arguments":
                self.visit(part)
            else:
                chain = self.visit(part)
                self.extends(UNKNOWN if not chain or "(" in chain else chain, part)

    def _decorate(self, decorators: list[Node]) -> None:
        for part in decorators:
            self.visit(part)
            self.draft.decorators.append(self.flat(part)[1:])
            self.draft.start = min(self.draft.start, line_of(part))

    def _members(self, body: Node | None) -> None:
        decorators: list[Node] = []
        for part in body.named_children if body else ():
            if part.type == "decorator":
                decorators.append(part)
            elif part.type in (*_METHODS, *_FIELDS, "property_identifier"):
                self._member(part, decorators + [p for p in part.children if p.type == "decorator"])
                decorators = []
            else:
                self.draft.flags.update(["dynamic"] if part.type == "index_signature" else [])
                self.visit(part)

    def _member(self, node: Node, decorators: list[Node]) -> None:
        name = field(node, "name") or field(node, "property") or node
        value, annotation = field(node, "value"), field(node, "type")
        function = node if node.type in _METHODS else value if is_one_of(value, FUNCTIONS) else None
        this = OWN if self.owner else UNKNOWN
        short = self.unquoted(name) if name.type == "string" else name
        with self.define(short, "method" if function else "attribute", node) as draft:
            words = {self.text(part) for part in node.children if part.end_byte <= name.start_byte}
            draft.flags |= words & {"static", "abstract", "override"}
            if "private" not in words and not draft.short.startswith("#"):
                draft.flags.add("exported")
            self._decorate(decorators)
            if name.type == "computed_property_name":
                self.visit(name)
            if function is not node:
                self.each(node, name, value, child(node, "="), *decorators)
            if function:
                self.read_function(function, node, this)
                return
            with self.scoped("members"):
                self.declare("this", this)
                self.read_value(node, annotation, value, "")


def is_one_of(node: Node | None, kinds: tuple[str, ...]) -> bool:
    return node is not None and node.type in kinds


def _undecorated(node: Node) -> int:
    first = next((p for p in node.children if p.type != "decorator" and not p.is_extra), node)
    return first.start_byte
