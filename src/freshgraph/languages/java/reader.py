"""Java."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.outline.calls import Argument
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Kind
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, INHERITED, OWN, called
from freshgraph.outline.walker import Walker

_TESTS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")
_INTERFACES = ("interface_declaration", "annotation_type_declaration")
_FLAGS = frozenset({"static", "abstract", "private", "protected"})


class Reader(Walker):
    PUNCTUATED = frozenset({"for_statement"})

    def on_package_declaration(self, node: Node) -> None:
        name = child(node, "scoped_identifier", "identifier")
        self.package = self.flat(name).replace(" ", "")
        self.tokens.append(self.package)
        self.each(node, name)

    def on_import_declaration(self, node: Node) -> None:
        path = self.flat(child(node, "scoped_identifier", "identifier")).replace(" ", "")
        static = "static" if child(node, "static") else ""
        if child(node, "asterisk"):
            self.add_import(path, "*", "", node, static)
        else:
            module, _, name = path.rpartition(".")
            self.add_import(module, name, name, node, static)

    # Definitions

    @contextmanager
    def _member(self, name: Node | None, kind: Kind, node: Node) -> Iterator[Draft]:
        modifiers, outer = child(node, "modifiers"), self.draft
        words = {part.type for part in modifiers.children} if modifiers else set()
        with self.define(name or node, kind, node) as draft:
            self.visit(modifiers)
            draft.decorators = [self.flat(part)[1:] for part in parts(modifiers)]
            names = {text.partition("(")[0].rpartition(".")[2] for text in draft.decorators}
            draft.flags |= words & _FLAGS
            draft.flags.update(["test"] if names & _TESTS else [])
            draft.flags.update(["override"] if "Override" in names else [])
            if "private" not in words and "local" not in draft.flags:
                draft.flags.add("exported")
                implied = outer.kind == "interface" or node.type == "enum_constant"
                draft.flags.update(["pub"] if implied or words & {"public", "protected"} else [])
            with self.scoped("function" if kind == "method" else "members"):
                yield draft

    def _begin_body(self, node: Node, body: Node | None) -> None:
        """Close the signature, leaving its annotations out."""
        modifiers = child(node, "modifiers")
        self.begin_body(node, body, modifiers.end_byte if modifiers else None)
        words = [part.type for part in modifiers.children if not part.is_named] if modifiers else []
        self.draft.signature = " ".join([*words, self.draft.signature])

    def on_class_declaration(self, node: Node) -> None:
        name, body, components = (field(node, key) for key in ("name", "body", "parameters"))
        with self._member(name, "interface" if node.type in _INTERFACES else "class", node) as own:
            self.each(node, name, body, components, child(node, "modifiers"))
            for clause in (part for part in node.children if part.type in _HERITAGE):
                for base in parts(child(clause, "type_list") or clause):
                    self.extends(self._type_name(base), base)
            for part in parts(components):
                self._field(part, part)
                self.parameter(field(part, "name"), field(part, "type"))
            self._begin_body(node, body)
            self.each(body)
        if self.in_function:
            self.declare(own.short, None)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def on_enum_body_declarations(self, node: Node) -> None:
        self.each(node)

    def on_method_declaration(self, node: Node) -> None:
        name, body, returns = (field(node, key) for key in ("name", "body", "type"))
        with self._member(name, "method", node) as draft:
            self.each(node, name, body, child(node, "modifiers"))
            for part in parts(field(node, "parameters")):
                declared = field(part, "type") or next(iter(parts(part)[-2:]), None)
                inner = child(part, "variable_declarator")
                self.parameter(field(inner or part, "name"), declared, inner is not None)
            draft.flags.update(["constructor"] if "constructor" in node.type else [])
            draft.returns = self.flat(returns)
            self.yields(self._instance(returns), node)
            self._begin_body(node, body)
            self.each(body)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            self._field(node, declarator)
            if self.in_function:
                self.declare(self.text(field(declarator, "name")), None)

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Node) -> None:
        self._field(node, node)

    def _field(self, node: Node, declarator: Node) -> None:
        name, declared = field(declarator, "name"), field(node, "type")
        with self._member(name, "attribute", node) as draft:
            self.visit(declared)
            self.tokens = draft.body
            self.each(declarator, name, declared, child(node, "modifiers"))
            draft.returns = self.flat(declared)
            self.yields(self._instance(declared) if declared else OWN, node)
            self._begin_body(node, field(node, "body"))

    def on_class_body(self, node: Node) -> None:
        """The body of an anonymous class, where a bare name may be inherited from anywhere."""
        with self.scoped(), self.guarding():
            self.each(node)

    def _type_name(self, node: Node | None) -> str:
        text = self.flat(node)
        name = text.partition("<")[0] if text.endswith(">") else text
        plain = name != "var" and all(map(str.isidentifier, name.split(".")))
        return name if plain else UNKNOWN

    def _instance(self, node: Node | None) -> str:
        return called(self._type_name(node))

    # Local variables

    def on_local_variable_declaration(self, node: Node) -> None:
        declarators = [part for part in node.children if part.type == "variable_declarator"]
        declared = field(node, "type")
        self.descend(node, *declarators)
        for declarator in declarators:
            name, value = declarator.children[0], field(declarator, "value")
            chain = self.visit(value)
            self.descend(declarator, name, value)
            self.bind(
                name, chain if self.text(declared) == "var" else self._instance(declared), name
            )

    on_spread_parameter = on_local_variable_declaration

    def on_formal_parameter(self, node: Node) -> None:
        name = field(node, "name")
        if name:
            self.bind(name, self._instance(field(node, "type") or field(node, "right")), name)
        self.descend(node, name)

    on_catch_formal_parameter = on_resource = on_instanceof_expression = on_formal_parameter

    def on_enhanced_for_statement(self, node: Node) -> None:
        with self.scoped():
            self.on_formal_parameter(node)

    def on_type_pattern(self, node: Node) -> None:
        name = child(node, "type_identifier" if node.type == "type_parameter" else "identifier")
        if name:
            self.bind(name)
        self.descend(node, name)

    on_record_pattern_component = on_type_parameter = on_type_pattern

    def on_lambda_expression(self, node: Node) -> None:
        parameters = field(node, "parameters")
        with self.scoped():
            if parameters and parameters.type != "formal_parameters":
                for name in parts(parameters) or [parameters]:
                    self.bind(name)
            else:
                self.visit(parameters)
            self.descend(node, parameters)

    on_block = on_for_statement = on_catch_clause = on_switch_block = Walker.block
    on_try_with_resources_statement = Walker.block

    # Expressions

    def on_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_type_identifier(self, node: Node) -> str:
        if self.text(node) == "var":
            self.tokens.append("var")
            return UNKNOWN
        return self.use(node, code="t")

    def on_this(self, node: Node) -> str:
        self.tokens.append(node.type)
        return UNKNOWN if "local" in self.draft.flags else OWN if node.type == "this" else INHERITED

    on_super = on_this

    def on_field_access(self, node: Node) -> str:
        owner, *_, name = parts(node) * 2
        code = "t" if node.type == "scoped_type_identifier" else "r"
        return self.member(node, owner, name, code)

    on_scoped_identifier = on_scoped_type_identifier = on_field_access

    def on_method_reference(self, node: Node) -> None:
        owner, name = node.children[0], node.children[-1]
        if name.is_named:
            self.member(node, owner, name, "c")
        else:
            self.descend(node)

    def on_method_invocation(self, node: Node) -> str:
        owner, name = field(node, "object"), field(node, "name") or node
        if owner:
            chain = self.use(name, self.visit(owner) or UNKNOWN, "c")
        else:
            # Methods and variables are named apart, so no local variable hides this one.
            self.use(name, FIXED, "c")
            chain = FIXED + self.text(name)
        arguments = self.begin_call(name)
        self.descend(node, owner, name, field(node, "arguments"))
        arguments += self._arguments(node)
        return called(chain)

    def _arguments(self, call: Node) -> Iterator[Argument]:
        for value, chain in self.descend_for_chains(field(call, "arguments")):
            is_plain = value.type == "string_literal" and not child(value, "escape_sequence")
            yield Argument("", chain or UNKNOWN, self.text(value)[1:-1] if is_plain else None)

    def on_object_creation_expression(self, node: Node) -> str:
        declared = field(node, "type")
        name = declared.children[0] if declared and declared.type == "generic_type" else declared
        body = child(node, "class_body")
        self.callee(name)
        arguments = self.begin_call(name, "new")
        if name != declared:
            self.each(declared, name)
        self.descend(node, declared, field(node, "arguments"), body)
        arguments += self._arguments(node)
        self.visit(body)
        return UNKNOWN if body else self._instance(declared)

    def on_cast_expression(self, node: Node) -> str:
        self.descend(node)
        return self._instance(field(node, "type"))

    def on_labeled_statement(self, node: Node) -> None:
        label = child(node, "identifier")
        self.tokens.append(self.text(label))
        self.descend(node, label)

    on_break_statement = on_continue_statement = on_element_value_pair = on_labeled_statement

    def on_switch_label(self, node: Node) -> None:
        # A bare name here is most often a constant of the enum that is switched on.
        for name in (part for part in node.children if part.type == "identifier"):
            self.record(name, self.text(name), UNKNOWN, "r")
        with self.guarding():
            self.descend(node)

    def on_string_literal(self, node: Node) -> None:
        self.literal(self.text(node)[1:-1])

    on_binary_expression = Walker.operation
    on_parenthesized_expression = Walker.through
    on_line_comment = on_block_comment = Walker.note
