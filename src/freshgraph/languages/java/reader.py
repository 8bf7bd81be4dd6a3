"""Java.

`this(...)`, `super(...)` and an enum's constants are recorded as calls of the class, with the flag
"delegates". The call that makes an anonymous class lists its methods as "defines=name/count", or
"overrides=name/count" for those that are marked so.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.languages.java.library import COLLECTIONS
from freshgraph.outline.calls import Argument
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Kind, Parameter
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, INHERITED, OWN, called, joined
from freshgraph.outline.walker import Walker

LAMBDA = "<lambda>"  # the chain of a lambda or a method reference

TEST_ANNOTATIONS = frozenset(
    {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"}
)
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")
_INTERFACES = ("interface_declaration", "annotation_type_declaration")
# A record's component stands for its accessor.
_ALWAYS_PUBLIC = ("enum_constant", "formal_parameter", "spread_parameter")
_FLAGS = frozenset({"static", "abstract", "private", "protected"})
_KIND_FLAGS = {
    "enum_declaration": ["enum"],
    "record_declaration": ["record"],
    "constructor_declaration": ["constructor"],
    "compact_constructor_declaration": ["constructor", "compact"],
}


class Reader(Walker):
    PUNCTUATED = frozenset({"for_statement"})

    _superclass = UNKNOWN  # of the innermost class

    def on_package_declaration(self, node: Node) -> None:
        name = child(node, "scoped_identifier", "identifier")
        self.package = self.flat(name).replace(" ", "")
        self.tokens.append(self.package)
        self.each(node, name)

    def on_import_declaration(self, node: Node) -> None:
        path = self.flat(child(node, "scoped_identifier", "identifier")).replace(" ", "")
        if path.startswith("lombok"):
            self.flags.add("lombok")
        static = "static" if child(node, "static") else ""
        if child(node, "asterisk"):
            self.add_import(path, "*", "", node, static)
        else:
            module, _, name = path.rpartition(".")
            self.add_import(module, name, name, node, static)

    def on_module_declaration(self, node: Node) -> None:
        with self.guarding():  # the names of modules look like those of packages
            self.descend(node)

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
            draft.flags.update(_KIND_FLAGS.get(node.type, ()))
            if any(text.startswith("lombok.") for text in draft.decorators):
                self.flags.add("lombok")
            draft.flags.update(["test"] if names & TEST_ANNOTATIONS else [])
            draft.flags.update(["override"] if "Override" in names else [])
            if "private" not in words and "local" not in draft.flags:
                draft.flags.add("exported")
                implied = outer.kind == "interface" or node.type in _ALWAYS_PUBLIC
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
        if self.in_function:
            self.declare(self.text(name), None)
        with self._member(name, "interface" if node.type in _INTERFACES else "class", node) as own:
            self.each(node, name, body, components, child(node, "modifiers"))
            for clause in (part for part in node.children if part.type in _HERITAGE):
                for base in parts(child(clause, "type_list") or clause):
                    self.extends(self._type_name(base), base)
            for part in parts(components):
                self._field(part, child(part, "variable_declarator") or part)
                self._parameter(part)
            self._begin_body(node, body)
            superclass = next(iter(parts(child(node, "superclass"))), None)
            if superclass:
                own.flags.add("extends")
            if any(field(part, "body") for part in parts(body) if part.type == "enum_constant"):
                own.flags.add("specialised")
            outer, self._superclass = self._superclass, self._type_name(superclass)
            # In a local class, a bare name may be inherited from a base that is not followed.
            with self.guarding("local" in own.flags):
                self.each(body)
            self._superclass = outer

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def on_enum_body_declarations(self, node: Node) -> None:
        self.each(node)

    def on_method_declaration(self, node: Node) -> None:
        name, body, returns = (field(node, key) for key in ("name", "body", "type"))
        with self._member(name, "method", node) as draft:
            self.each(node, name, body, child(node, "modifiers"))
            for part in parts(field(node, "parameters")):
                if part.type != "receiver_parameter":
                    self._parameter(part)
            if body is None and not child(child(node, "modifiers"), "native"):
                draft.flags.add("bodiless")
            draft.returns = self.flat(returns) + self.flat(field(node, "dimensions"))
            self.yields(self._declared(returns, node), node)
            self._begin_body(node, body)
            self.each(body)

    def _parameter(self, node: Node) -> None:
        rest = child(node, "variable_declarator")
        declared = field(node, "type") or next(iter(parts(node)[-2:]), None)
        written = self.flat(declared) + self.flat(field(node, "dimensions"))
        name = self.flat(field(rest or node, "name"))
        self.draft.parameters.append(Parameter(name, written, "", "rest" if rest else "plain"))

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.draft.flags.add("delegating")
        is_own = self.text(field(node, "constructor")) == "this"
        self._delegate(node, self.draft.short if is_own else self._superclass)

    def _delegate(self, node: Node, owner: str) -> None:
        listed = field(node, "arguments")
        self.each(node, listed, field(node, "body"), field(node, "name"), child(node, "modifiers"))
        if owner != UNKNOWN:
            qualifier, _, name = owner.rpartition(".")
            self.record(node, name, qualifier, "c")
        self.add_call(node, owner, "delegates").extend(self._arguments(node))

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
            if node.type == "enum_constant":
                self._delegate(node, draft.parent.rpartition(".")[2])
                self.visit(field(node, "body"))
                self.yields(OWN, node)
            else:
                self.each(declarator, name, declared, child(node, "modifiers"))
                draft.returns = self.flat(declared) + self.flat(field(declarator, "dimensions"))
                self.yields(self._declared(declared, declarator), node)
            self._begin_body(node, field(node, "body"))

    def on_class_body(self, node: Node) -> None:
        """The body of an anonymous class, where a bare name may be inherited from anywhere."""
        is_of_enum = node.parent is not None and node.parent.type == "enum_constant"
        with self.scoped(), self.guarding(not is_of_enum):
            self.each(node)

    def _type_name(self, node: Node | None) -> str:
        text = self.flat(node)
        name = text.partition("<")[0] if text.endswith(">") else text
        plain = name != "var" and ">." not in text and all(map(str.isidentifier, name.split(".")))
        return name if plain else UNKNOWN

    def _instance(self, node: Node | None) -> str:
        """The chain of a value of a type."""
        if node and node.type == "array_type":
            chain = self._instance(field(node, "element"))
            for _ in range(self.text(field(node, "dimensions")).count("[")):
                chain = joined(chain, "<array>")
            return chain
        if node and node.type == "wildcard":
            return self._instance(parts(node)[-1]) if child(node, "extends") else UNKNOWN
        name = self._type_name(node)
        arguments = parts(child(node, "type_arguments"))
        if arguments and name in COLLECTIONS and self._is_from_java_util(name):
            return joined(self._instance(arguments[-1]), COLLECTIONS[name])
        return called(name)

    def _is_from_java_util(self, name: str) -> bool:
        origins = [each.module for each in self.imports if each.name == name]
        origins = origins or [each.module for each in self.imports if each.name == "*"]
        return "java.util" in origins or name == "Iterable"

    def _declared(self, declared: Node | None, declarator: Node) -> str:
        """The same, unless brackets after the name make it an array, as in `int sizes[]`."""
        return UNKNOWN if field(declarator, "dimensions") else self._instance(declared)

    # Local variables

    def on_local_variable_declaration(self, node: Node) -> None:
        declarators = [part for part in node.children if part.type == "variable_declarator"]
        declared = field(node, "type")
        self.descend(node, *declarators)
        for declarator in declarators:
            name, value = declarator.children[0], field(declarator, "value")
            chain = self.visit(value)
            self.descend(declarator, name, value)
            if self.text(declared) != "var":
                chain = self._declared(declared, declarator)
            self.bind(name, chain, name)

    on_spread_parameter = on_local_variable_declaration

    def on_formal_parameter(self, node: Node) -> None:
        name = field(node, "name")
        declared, value = field(node, "type") or field(node, "right"), field(node, "value")
        chain = self.visit(value)
        if node.type == "enhanced_for_statement":
            chain = joined(chain, "<item>")
        if name:
            is_inferred = self.text(declared) == "var"
            self.bind(name, chain if is_inferred else self._declared(declared, node), value or name)
        self.descend(node, name, value)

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

    def on_lambda_expression(self, node: Node) -> str:
        parameters = field(node, "parameters")
        with self.scoped():
            if parameters and parameters.type != "formal_parameters":
                for name in parts(parameters) or [parameters]:
                    self.bind(name)
            else:
                self.visit(parameters)
            self.descend(node, parameters)
        return FIXED + LAMBDA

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

    def on_method_reference(self, node: Node) -> str:
        owner, name = node.children[0], node.children[-1]
        if name.is_named:
            self.member(node, owner, name, "c")
        else:
            self.descend(node)
        return FIXED + LAMBDA

    def on_method_invocation(self, node: Node) -> str:
        owner, name = field(node, "object"), field(node, "name") or node
        if owner:
            receiver = self.visit(owner) or UNKNOWN
            if owner.type != "super" and child(node, "super"):  # Walks.super.move()
                receiver = called(receiver)
            chain = self.use(name, receiver, "c")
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
        flags = ["anonymous", *self._methods_of(body)] if body else []
        # In `outer.new Inner()`, the class is a member of whatever `outer` is.
        with self.guarding(node.children[0].type != "new"):
            self.callee(name)
            arguments = self.begin_call(name, "new", *flags)
        if name != declared:
            self.each(declared, name)
        self.descend(node, declared, field(node, "arguments"), body)
        arguments += self._arguments(node)
        self.visit(body)
        return UNKNOWN if body else self._instance(declared)

    def _methods_of(self, body: Node) -> Iterator[str]:
        for method in parts(body):
            if method.type == "method_declaration":
                is_marked = "@Override" in self.text(child(method, "modifiers"))
                name, count = (
                    self.text(field(method, "name")),
                    len(parts(field(method, "parameters"))),
                )
                yield f"{'overrides' if is_marked else 'defines'}={name}/{count}"

    def on_array_access(self, node: Node) -> str:
        (_, array), *_ = self.descend_for_chains(node)
        return joined(array, "<index>")

    def on_cast_expression(self, node: Node) -> str:
        self.descend(node)
        types = node.children_by_field_name("type")
        return self._instance(types[0]) if len(types) == 1 else UNKNOWN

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

    def on_string_literal(self, node: Node) -> str:
        self.literal(self.text(node)[1:-1])
        return f"{FIXED}String()"

    def on_decimal_integer_literal(self, node: Node) -> str:
        return self._primitive(node, "long" if self.text(node)[-1] in "lL" else "int")

    def on_decimal_floating_point_literal(self, node: Node) -> str:
        return self._primitive(node, "float" if self.text(node)[-1] in "fF" else "double")

    def on_character_literal(self, node: Node) -> str:
        return self._primitive(node, "char")

    def on_true(self, node: Node) -> str:
        return self._primitive(node, "boolean")

    on_false = on_true

    def _primitive(self, node: Node, name: str) -> str:
        self.tokens.append(self.text(node))
        return f"{FIXED}{name}()"

    on_binary_expression = Walker.operation
    on_parenthesized_expression = Walker.through
    on_line_comment = on_block_comment = Walker.note
