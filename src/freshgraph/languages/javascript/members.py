"""TypeScript and JavaScript: the insides of functions, values and classes.

Flags that definitions get here, beside the modifiers as they are written:

| accessor  | a getter or a setter                                                      |
| annotated | a function whose type is declared on the variable that holds it           |
| bodiless  | the signature of an overload, or of something that is implemented elsewhere |
| dynamic   | a type that may have members which it does not list                       |
| extends   | a class whose first base is its superclass                                |
| literal   | what it holds or returns is an object literal, whose keys are its `fields` |
| plain     | a function with no declared type that surely returns no promise           |
"""

from tree_sitter import Node

from freshgraph.languages.javascript.calls import PRIMITIVE_VALUES
from freshgraph.languages.javascript.module_syntax import ModuleReader
from freshgraph.outline.calls import SPREAD_KEYWORDS
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import OWN, Scope

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature", "enum_assignment")
_UNLISTED = ("index_signature", "call_signature", "construct_signature", "ERROR")
_PLAIN_VALUES = (
    *PRIMITIVE_VALUES,
    "array",
    "null",
    "object",
    "regex",
    "undefined",
    "unary_expression",
)
_HERITAGE = ("class_heritage", "extends_clause", "implements_clause", "extends_type_clause")


class MemberReader(ModuleReader):
    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._bodies: dict[Scope, Draft] = {}
        self._results: dict[Draft, list[Node | None]] = {}  # what each `return` gives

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
            if child(node, "async"):
                self.draft.flags.add("async")
            if child(node, "*"):
                self.draft.flags.add("generator")
            if body is None:
                self.draft.flags.add("bodiless")
            if returns:
                self.yields(self.instance(returns), node)
            self.begin_body(header, body, _undecorated(header))
            if body and body.type == "statement_block":
                self.each(body)
            elif body:
                self.tokens.append("=>")
                self._read_result(body, body)
            results = self._results.pop(self.draft, [])
            if body and not returns and {"generator", "annotated"}.isdisjoint(self.draft.flags):
                self._infer_result(results)

    def _read_result(self, value: Node | None, place: Node) -> None:
        chain = self.visit(value)
        if "generator" not in self.draft.flags:
            self.returned(chain, place)
        self._results.setdefault(self.draft, []).append(unwrapped(value))

    def _infer_result(self, results: list[Node | None]) -> None:
        if "async" not in self.draft.flags and all(map(self._is_plain, results)):
            self.draft.flags.add("plain")
        if results:
            self.take_keys(results)

    def _is_plain(self, value: Node | None) -> bool:
        if value is None:
            return True
        if value.type == "binary_expression":
            return self.text(field(value, "operator")) not in ("&&", "||", "??")
        return value.type in _PLAIN_VALUES and all(
            each.keyword not in ("then", SPREAD_KEYWORDS) for each in self.properties(value)
        )

    def take_keys(self, values: list[Node | None]) -> None:
        """If each value is an object literal with known keys, make those the current fields."""
        literals = [(value, self.properties(value)) for value in values if value]
        keys = {each.keyword for _, properties in literals for each in properties}
        if len(literals) < len(values) or SPREAD_KEYWORDS in keys or "local" in self.draft.flags:
            return
        if all(properties for _, properties in literals):
            self.draft.flags.add("literal")
            for value, properties in literals:
                for each in properties:
                    self.assign_field(self.draft, each.keyword, each.chain, value)

    def on_return_statement(self, node: Node) -> None:
        value = next(iter(parts(node)), None)
        scope = self.scope
        while scope.kind != "function" and scope.parent:
            scope = scope.parent
        if self._bodies.get(scope) is self.draft:  # and not a callback inside it
            self._read_result(value, node)
        else:
            self.visit(value)
        self.descend(node, value)

    def read_value(
        self, span: Node, annotation: Node | None, value: Node | None, word: str
    ) -> None:
        self.draft.returns = self.flat(annotation).lstrip(": ")
        self.tokens = self.draft.body
        self.tokens += [word] if word else []
        self.yields(self.read_declared(annotation, value), span)
        if annotation is None and self.draft.kind == "variable":
            self.take_keys([unwrapped(value)])
        self.begin_body(span, None, _undecorated(span))

    def read_declared(self, annotation: Node | None, value: Node | None) -> str | None:
        """Visit the value of a variable or a field, and return the chain of what that holds."""
        chain = self.visit(value)
        return self.instance(annotation) if annotation else chain

    def read_alias(self, value: Node | None) -> None:
        """`A & { b: B }` is read like an interface that extends `A`."""
        pending = [value] if value else []
        while pending:
            part = pending.pop()
            if part.type in ("intersection_type", "parenthesized_type"):
                self.tokens.append("&")
                pending += reversed(part.named_children)
            elif part.type == "object_type":
                self._members(part)
            elif part.is_extra:
                self.visit(part)
            elif part == value:
                self.visit(part)
                self.yields(self.instance(part), part)
                self.draft.flags.add("dynamic")
            else:
                self.visit(part)
                name = self.instance(part)
                self.extends(name[:-2] if name.endswith("()") else UNKNOWN, part)

    def read_class(self, node: Node, header: Node, span: Node | None = None) -> None:
        body = field(node, "body")
        heritage = [part for part in node.children if part.type in _HERITAGE]
        decorators = [p for n in {node, span or node} for p in n.children if p.type == "decorator"]
        outer, self.owner = self.owner, None if self.in_function else self.draft
        with self.scoped("members"):
            self._decorate(sorted(decorators, key=lambda part: part.start_byte))
            self.each(node, field(node, "name"), body, *heritage, *decorators)
            if child(node, "abstract"):
                self.draft.flags.add("abstract")
            if child(node, "enum"):
                self.draft.flags.add("enum")
            for part in heritage:
                self._heritage(part)
            self.begin_body(header, body, _undecorated(header))
            self._members(body)
        self.owner = outer

    def _heritage(self, node: Node) -> None:
        if node.type != "extends_type_clause" and child(node, "extends"):
            self.draft.flags.add("extends")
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
                self.draft.flags.update(["dynamic"] if part.type in _UNLISTED else [])
                self.visit(part)

    def _member(self, node: Node, decorators: list[Node]) -> None:
        name = field(node, "name") or field(node, "property") or node
        value, annotation = field(node, "value"), field(node, "type")
        function = node if node.type in _METHODS else value if is_one_of(value, FUNCTIONS) else None
        this = OWN if self.owner else UNKNOWN
        if name.type == "computed_property_name" and not self.text(name).startswith("[Symbol."):
            self.draft.flags.add("dynamic")  # a constant may stand for any name
        short = self.unquoted(name) if name.type == "string" else name
        with self.define(short, "method" if function else "attribute", node) as draft:
            words = {self.text(part) for part in node.children if part.end_byte <= name.start_byte}
            draft.flags |= words & {"static", "abstract", "override", "private", "protected"}
            if words & {"get", "set"}:
                draft.flags.add("accessor")
            if child(node, "?"):
                draft.flags.add("optional")
            if function and annotation:
                draft.flags.add("annotated")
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


def unwrapped(value: Node | None) -> Node | None:
    """A value without parentheses, `satisfies` and `as const`, which leave its type as it is."""
    while value and parts(value):
        is_constant = value.type == "as_expression" and child(value, "const") is not None
        if not is_constant and value.type not in (
            "parenthesized_expression",
            "satisfies_expression",
        ):
            break
        value = parts(value)[0]
    return value


def _undecorated(node: Node) -> int:
    first = next((p for p in node.children if p.type != "decorator" and not p.is_extra), node)
    return first.start_byte
