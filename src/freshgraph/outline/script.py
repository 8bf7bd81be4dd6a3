"""TypeScript and JavaScript: declarations, members and test callbacks."""

import re

from tree_sitter import Node

from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Kind
from freshgraph.outline.scopes import OWN, Scope
from freshgraph.outline.script_modules import ModuleReader
from freshgraph.outline.walker import child, field, line_of, parts

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature", "enum_assignment")
_BOUND = ("identifier", "shorthand_property_identifier_pattern")
_HERITAGE = ("class_heritage", "extends_clause", "implements_clause", "extends_type_clause")
_LOADERS = frozenset(
    {"require()", "require.resolve()", "jest.requireActual()", "vi.importActual()"}
    | {f"{runner}.{verb}()" for runner in ("jest", "vi") for verb in ("mock", "doMock")}
)
_MOST_COPIES = 32
_TEST = re.compile(
    rb"(?:Deno\.)?[xf]?(describe|suite|context|it|test|specify|bench)(?:\.\w+)*[(`<]"
)
_ASSIGNED = re.compile(r"(?:module\.)?exports\.([\w$]+)|([\w$]+)(?:\.prototype)?\.([\w$]+)")


class Reader(ModuleReader):
    _statement: Node | None = None  # the `export` or `declare` around the next declaration

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._bodies: dict[Scope, Draft] = {}

    def on_export_statement(self, node: Node) -> None:
        declaration, value = field(node, "declaration"), field(node, "value")
        first = len(self.drafts)
        default = child(node, "default") is not None
        if declaration:
            self._declaration(declaration, node)
        elif value:
            self._export_value("default", value, node)
        elif child(node, "="):
            self.flags.add("open")
            self._export_value("default", parts(node)[-1], node)
        else:
            self.export_list(node)
        parent = "" if self.draft is self.module else self.draft.name
        for draft in self.drafts[first:] if declaration else ():
            if draft.parent == parent and "local" not in draft.flags:
                draft.flags.add("exported")
                if not parent:
                    self.export("default" if default else draft.name, draft.name, node)

    def _export_value(self, name: str, value: Node, span: Node) -> None:
        if value.type in ("identifier", "shorthand_property_identifier"):
            self.export(name, self.text(value), value)
            return
        self._named_value(name, value, span)
        self.export(name, name, span)

    def _declaration(self, node: Node, span: Node) -> None:
        self._statement = self._statement or span
        self.visit(node)
        self._statement = None

    def on_ambient_declaration(self, node: Node) -> None:
        block = child(node, "statement_block")
        if block:
            self._statement = None
            with self.define("global", "module", node):
                self.begin_body(node, block)
                self.each(block)
        else:
            for part in parts(node):
                self._declaration(part, node)

    def _span(self, node: Node) -> Node:
        span, self._statement = self._statement or node, None
        return span

    def on_internal_module(self, node: Node) -> None:
        name, body = field(node, "name"), field(node, "body")
        with self.define(self.unquoted(name), "module", self._span(node)):
            self.begin_body(node, body)
            self.each(body)

    on_module = on_internal_module

    # Functions and variables

    def on_function_declaration(self, node: Node) -> None:
        name = field(node, "name") or node
        with self.define(name, "function", self._span(node)):
            self._function(node, node)
        self.declare(self.text(name), None)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def _function(self, node: Node, header: Node, this: str | None = None) -> None:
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

    def on_lexical_declaration(self, node: Node) -> None:
        span = self._span(node)
        alone = len(parts(node)) == 1
        for part in node.named_children:
            if part.type == "variable_declarator":
                self._declarator(part, span if alone else part, node.children[0].type)
            else:
                self.visit(part)

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def _declarator(self, node: Node, span: Node, keyword: str) -> None:
        name, annotation, value = node.children[0], field(node, "type"), field(node, "value")
        if span.type != "export_statement" and self.import_by_call(name, value):
            return
        outer = self.scope
        if name.type == "identifier" and (not outer.local or (value and value.type in _FUNCTIONS)):
            self._named_value(name, value, span, annotation, keyword)
            self.declare(self.text(name), None)
        elif outer.local:
            chain = self.visit(value)
            self.descend(node, name, value)
            self.tokens.append(keyword)
            while keyword == "var" and self.scope.kind == "block" and self.scope.parent:
                self.scope = self.scope.parent
            self.pattern(name, self.instance(annotation) if annotation else chain)
            self.scope = outer
        else:
            self._destructured(node, span)

    def _destructured(self, node: Node, span: Node) -> None:
        """Each name holds the whole statement; past a few, only a pointer to the first name."""
        first = len(self.drafts)
        for index, bound in enumerate(_bound_names(node.children[0])):
            with self.define(bound, "variable", span) as draft, self.scoped("members"):
                self.begin_body(node, None)
                if index < _MOST_COPIES:
                    self.pattern(node.children[0], self.visit(field(node, "value")))
                else:
                    draft.uses[self.drafts[first].short, "", draft.line] = "r"

    def _named_value(
        self,
        name: Node | str,
        value: Node | None,
        span: Node,
        annotation: Node | None = None,
        keyword: str = "",
    ) -> None:
        shape = value.type if value else ""
        kind: Kind = "function" if shape in _FUNCTIONS else "variable"
        with self.define(name, "class" if shape == "class" else kind, span):
            self.visit(annotation)
            if value and kind == "function":
                self._function(value, span)
            elif value and shape == "class":
                self._class(value, span)
            else:
                self._value(span, annotation, value, keyword)
            self.draft.signature = self.draft.signature.removeprefix("export ")

    def _value(self, span: Node, annotation: Node | None, value: Node | None, word: str) -> None:
        self.draft.returns = self.flat(annotation).lstrip(": ")
        self.tokens = self.draft.body
        self.tokens += [word] if word else []
        chain = self.visit(value)
        self.yields(self.instance(annotation) if annotation else chain, span)
        self.begin_body(span, None, _undecorated(span))

    def on_assignment_expression(self, node: Node) -> str | None:
        left, right = field(node, "left"), field(node, "right")
        top = self.draft is self.module and not self.in_function
        if top and left and right and self._assigned_definition(self.flat(left), right, node):
            return None
        self.visit(left)
        self.mark(left, "w")
        chain = self.visit(right)
        self.descend(node, left, right)
        if self.owner and self.text(field(left, "object")) == "this" and field(left, "property"):
            self.assign_field(self.owner, self.text(field(left, "property")), chain, node)
        return chain

    def _assigned_definition(self, target: str, value: Node, node: Node) -> bool:
        """CommonJS exports, and methods that are assigned to an object or its prototype."""
        if target == "module.exports":
            self._module_exports(value, node)
            return True
        match = _ASSIGNED.fullmatch(target)
        if match and match[1]:
            self.flags.add("commonjs")
            self._export_value(match[1], value, node)
            return True
        if match and value.type in _FUNCTIONS:
            with self.define(match[3], "method", node, match[2]) as draft:
                draft.flags.update(("exported", "assigned"))
                self.record(node, match[2], "", "r")
                self._function(value, node, OWN)
            return True
        return False

    def _module_exports(self, value: Node, node: Node) -> None:
        self.flags.add("commonjs")
        if value.type != "object":
            self.flags.add("open")
            self._export_value("default", value, node)
            return
        for part in value.named_children:
            key, inner = field(part, "key") or field(part, "name"), field(part, "value")
            if part.type == "shorthand_property_identifier":
                self._export_value(self.text(part), part, part)
            elif key is None or key.type == "computed_property_name":
                self.flags.update([] if part.is_extra else ["open"])
                self.visit(part)
            elif inner:
                self._export_value(self.unquoted(key), inner, part)
            else:
                with self.define(key, "function", part):
                    self._function(part, part)
                self.export(self.flat(key), self.flat(key), part)

    # Classes and types

    def on_class_declaration(self, node: Node) -> None:
        name, span = field(node, "name") or node, self._span(node)
        kind: Kind = "interface" if node.type == "interface_declaration" else "class"
        with self.define(name, kind, span):
            self._class(node, node, span)
        self.declare(self.text(name), None)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration
    on_enum_declaration = on_class_declaration

    def on_class(self, node: Node) -> None:
        with self.scoped(), self.define(field(node, "name") or "class", "class", node):
            self.declare(self.draft.short, None)
            self._class(node, node)

    def _class(self, node: Node, header: Node, span: Node | None = None) -> None:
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
        function = node if node.type in _METHODS else value if _is(value, _FUNCTIONS) else None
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
                self._function(function, node, this)
                return
            with self.scoped("members"):
                self.declare("this", this)
                self._value(node, annotation, value, "")

    def on_type_alias_declaration(self, node: Node) -> None:
        name, value = field(node, "name") or node, field(node, "value")
        with self.define(name, "type", self._span(node)), self.scoped():
            self.each(node, name, value)
            self.tokens = self.draft.body
            self.visit(value)
            self.begin_body(node, value if _is(value, ("object_type",)) else None)
            self.draft.signature = self.draft.signature.rstrip(" =")
        self.declare(self.text(name), None)

    # Calls

    def on_call_expression(self, node: Node) -> str | None:
        function = field(node, "function")
        match = _TEST.match(self.source, node.start_byte)
        if match and function and self._test(node, function, match[1]):
            return None
        chain = self.callee(function)
        self.descend(node, function)
        loads = chain in _LOADERS or _is(function, ("import",))
        if loads and (module := self.named_module(node)):
            with self.guarding(chain.startswith(("jest.", "vi."))):  # a mock may be virtual
                flag = "require" if chain == "require()" else "dynamic"
                self.add_import(module, "", "", node, flag)
        return chain

    def _test(self, node: Node, function: Node, word: bytes) -> bool:
        title, *rest = parts(field(node, "arguments")) or [node]
        if title.type in _FUNCTIONS or not any(part.type in _FUNCTIONS for part in rest):
            return False
        suite = word in (b"describe", b"suite", b"context") or ".describe" in self.text(function)
        name = self.flat(title).strip("\"'`")[:200] or "untitled"
        with self.define(name, "suite" if suite else "test", node, dot=" > ") as draft:
            draft.flags.add("test")
            draft.signature = self.between(node.start_byte, title.end_byte)[:300] + ")"
            self.tokens = draft.body
            self.callee(function)
            self.each(field(node, "arguments"), title if title.type == "string" else None)
        return True


def _is(node: Node | None, kinds: tuple[str, ...]) -> bool:
    return node is not None and node.type in kinds


def _undecorated(node: Node) -> int:
    first = next((p for p in node.children if p.type != "decorator" and not p.is_extra), node)
    return first.start_byte


def _bound_names(pattern: Node) -> list[Node]:
    names, pending = [], [pattern]
    while pending:
        node = pending.pop()
        inner = field(node, "value") or field(node, "left")
        if node.type in _BOUND:
            names.append(node)
        else:
            pending += [inner] if inner else reversed(parts(node))
    return names
