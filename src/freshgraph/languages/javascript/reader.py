"""TypeScript and JavaScript: declarations and test callbacks."""

import re

from tree_sitter import Node

from freshgraph.languages.javascript.expressions import PATTERN_NAMES
from freshgraph.languages.javascript.members import FUNCTIONS, MemberReader, is_one_of
from freshgraph.languages.javascript.repair import repaired
from freshgraph.outline.model import UNKNOWN, Kind
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import OWN

_LOADERS = frozenset(
    {"require()", "require.resolve()", "jest.requireActual()", "vi.importActual()"}
    | {f"{runner}.{verb}()" for runner in ("jest", "vi") for verb in ("mock", "doMock")}
)
_COMPUTED_IMPORT = re.compile(
    rb"""import\.meta\.glob|require\.context|(?:import|require)\s*\((?!\s*(["'])[^"']*\1\s*[,)])"""
)
_MOST_COPIES = 32
_TEST = re.compile(
    rb"(?:Deno\.)?[xf]?(describe|suite|context|it|test|specify|bench)(?:\.\w+)*[(`<]"
)
_ASSIGNED = re.compile(r"(?:module\.)?exports\.([\w$]+)|([\w$]+)(?:\.prototype)?\.([\w$]+)")


class Reader(MemberReader):
    repair = staticmethod(repaired)

    _statement: Node | None = None  # the `export` or `declare` around the next declaration

    def on_export_statement(self, node: Node) -> None:
        declaration, value = field(node, "declaration"), field(node, "value")
        first = len(self.drafts)
        default = child(node, "default") is not None
        if declaration and self.source.startswith(b"default ", declaration.start_byte):
            # A signature with no name: see `repair`.
            with self.define("default", "function", node):
                self.read_function(declaration, declaration)
        elif declaration:
            self._declaration(declaration, node)
        elif value:
            self.export_value("default", value, node)
        elif child(node, "="):
            self.flags.add("open")
            self.export_value("default", parts(node)[-1], node)
        else:
            self.export_list(node)
            if self.draft is not self.module:
                self.draft.flags.add("dynamic")
        parent = "" if self.draft is self.module else self.draft.name
        for draft in self.drafts[first:] if declaration else ():
            if draft.parent == parent and "local" not in draft.flags:
                draft.flags.add("exported")
                if not parent:
                    self.export("default" if default else draft.name, draft.name, node)

    def export_value(self, name: str, value: Node, span: Node) -> None:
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
            with self.define("global", "module", node) as draft:
                draft.flags.add("ambient")
                self.begin_body(node, block)
                self.each(block)
        else:
            first = len(self.drafts)
            for part in parts(node):
                self._declaration(part, node)
            for draft in self.drafts[first : first + 1]:
                draft.flags.add("declared")

    def _span(self, node: Node) -> Node:
        span, self._statement = self._statement or node, None
        return span

    def on_internal_module(self, node: Node) -> None:
        name, body = field(node, "name"), field(node, "body")
        with self.define(self.unquoted(name), "module", self._span(node)) as draft:
            if name and (name.type == "string" or self.text(name).strip() == "global"):
                draft.flags.add("ambient")
            self.begin_body(node, body)
            self.each(body)

    on_module = on_internal_module

    def on_import_alias(self, node: Node) -> None:
        """`import Short = Long.Name`, which may be a type as well as a value."""
        name, *_, value = parts(node) * 2
        with self.define(name, "variable", self._span(node)):
            self.begin_body(node, None)
            self.yields(self.visit(value), node)

    # Functions and variables

    def on_function_declaration(self, node: Node) -> None:
        name = field(node, "name") or node
        with self.define(name, "function", self._span(node)):
            self.read_function(node, node)
        self.declare(self.text(name), None)

    on_generator_function_declaration = on_function_signature = on_function_declaration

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
        if name.type == "identifier" and (not outer.local or (value and value.type in FUNCTIONS)):
            self._named_value(name, value, span, annotation, keyword)
            self.declare(self.text(name), None)
        elif outer.local:
            chain = self.read_declared(annotation, value)
            self.descend(node, name, value)
            self.tokens.append(keyword)
            while keyword == "var" and self.scope.kind == "block" and self.scope.parent:
                self.scope = self.scope.parent
            self.pattern(name, chain, annotation)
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
        kind: Kind = "function" if shape in FUNCTIONS else "variable"
        with self.define(name, "class" if shape == "class" else kind, span):
            self.visit(annotation)
            if annotation and shape in (*FUNCTIONS, "class"):
                self.draft.flags.add("annotated")
            if value and kind == "function":
                self.read_function(value, span)
            elif value and shape == "class":
                self.read_class(value, span)
            else:
                self.read_value(span, annotation, value, keyword)
            self.draft.signature = self.draft.signature.removeprefix("export ")

    def on_assignment_expression(self, node: Node) -> str | None:
        left, right = field(node, "left"), field(node, "right")
        if left and child(node, "using"):  # TypeScript's grammar takes it for an assignment
            self.bind(left, self.visit(right))
            self.descend(node, left, right)
            return None
        top = self.draft is self.module and not self.in_function
        if top and left and right and self._assigned_definition(self.flat(left), right, node):
            return None
        self.visit(left)
        self.mark(left, "w")
        chain = self.visit(right)
        self.descend(node, left, right)
        if left and not self.is_typed:
            self._note_assignment(left, chain)
        return chain

    def _note_assignment(self, left: Node, chain: str | None) -> None:
        """With no declared types, an assignment can change a variable's type, or add a member."""
        if left.type == "identifier":
            if binding := self.scope.find(self.text(left), left.start_byte):
                again = binding._replace(chain=UNKNOWN)
                binding.scope.bindings[self.text(left)].append(again)
        elif self.owner and self.text(field(left, "object")) == "this":
            if name := field(left, "property"):
                self.assign_field(self.owner, self.text(name), chain, left)
            else:
                self.owner.flags.add("dynamic")

    def _assigned_definition(self, target: str, value: Node, node: Node) -> bool:
        """CommonJS exports, and methods that are assigned to an object or its prototype."""
        if target == "module.exports":
            self._module_exports(value, node)
            return True
        match = _ASSIGNED.fullmatch(target)
        if match and match[1]:
            self.flags.add("commonjs")
            self.export_value(match[1], value, node)
            return True
        if match and value.type in FUNCTIONS:
            with self.define(match[3], "method", node, match[2]) as draft:
                draft.flags.update(("exported", "assigned"))
                if ".prototype." in target:
                    draft.flags.add("prototype")
                self.record(node, match[2], "", "r")
                self.read_function(value, node, OWN)
            return True
        return False

    def _module_exports(self, value: Node, node: Node) -> None:
        self.flags.add("commonjs")
        if value.type != "object":
            self.flags.add("open")
            self.export_value("default", value, node)
            return
        for part in value.named_children:
            key, inner = field(part, "key") or field(part, "name"), field(part, "value")
            if part.type == "shorthand_property_identifier":
                self.export_value(self.text(part), part, part)
            elif key is None or key.type == "computed_property_name":
                self.flags.update([] if part.is_extra else ["open"])
                self.visit(part)
            elif inner:
                self.export_value(self.unquoted(key), inner, part)
            else:
                with self.define(key, "function", part):
                    self.read_function(part, part)
                self.export(self.flat(key), self.flat(key), part)

    # Classes and types

    def on_class_declaration(self, node: Node) -> None:
        name, span = field(node, "name") or node, self._span(node)
        kind: Kind = "interface" if node.type == "interface_declaration" else "class"
        with self.define(name, kind, span):
            self.read_class(node, node, span)
        self.declare(self.text(name), None)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration
    on_enum_declaration = on_class_declaration

    def on_class(self, node: Node) -> None:
        with self.scoped(), self.define(field(node, "name") or "class", "class", node):
            self.declare(self.draft.short, None)
            self.read_class(node, node)

    def on_type_alias_declaration(self, node: Node) -> None:
        name, value = field(node, "name") or node, field(node, "value")
        with self.define(name, "type", self._span(node)), self.scoped("members"):
            self.each(node, name, value)
            self.tokens = self.draft.body
            self.read_alias(value)
            self.begin_body(node, value if is_one_of(value, ("object_type",)) else None)
            self.draft.signature = self.draft.signature.rstrip(" =")
        self.declare(self.text(name), None)

    # Calls

    def on_call_expression(self, node: Node) -> str | None:
        function = field(node, "function")
        match = _TEST.match(self.source, node.start_byte)
        if match and function and self._test(node, function, match[1]):
            return None
        chain = self.read_call(node, function)
        loads = chain in _LOADERS or is_one_of(function, ("import",))
        if loads and (module := self.named_module(node)):
            with self.guarding(chain.startswith(("jest.", "vi."))):  # a mock may be virtual
                flag = "require" if chain == "require()" else "dynamic"
                self.add_import(module, "", "", node, flag)
        elif _COMPUTED_IMPORT.match(self.source, node.start_byte):
            self.holder.flags.add("loader")
        return chain

    def _test(self, node: Node, function: Node, word: bytes) -> bool:
        title, *rest = parts(field(node, "arguments")) or [node]
        if title.type in FUNCTIONS or not any(part.type in FUNCTIONS for part in rest):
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


def _bound_names(pattern: Node) -> list[Node]:
    names, pending = [], [pattern]
    while pending:
        node = pending.pop()
        inner = field(node, "value") or field(node, "left")
        if node.type in PATTERN_NAMES:
            names.append(node)
        else:
            pending += [inner] if inner else reversed(parts(node))
    return names
