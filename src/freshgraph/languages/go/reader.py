"""Go."""

import re

from tree_sitter import Node

from freshgraph.outline.calls import SPREAD, Argument
from freshgraph.outline.draft import digest
from freshgraph.outline.model import UNKNOWN, Kind, Parameter
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import OWN, called
from freshgraph.outline.walker import Walker

_DIRECTIVE = re.compile(r"//(?:go:(?!generate)| \+build |export )")
_VERSION = re.compile(r"[./]v\d+$")
_TYPE_NAME = re.compile(r"\*?([^\W\d][\w.]*)(?:\[.*\])?")
_KINDS: dict[str, Kind] = {"struct_type": "class", "interface_type": "interface"}


class Reader(Walker):
    PUNCTUATED = frozenset({"for_clause"})

    def on_package_clause(self, node: Node) -> None:
        self.package = self.text(child(node, "package_identifier"))
        self.tokens.append(self.package)

    def on_import_spec(self, node: Node) -> None:
        module, alias = self.text(field(node, "path"))[1:-1], self.text(field(node, "name"))
        if module == "C":
            self.flags.add("cgo")
        if alias in (".", "_"):
            self.add_import(module, "*" if alias == "." else "", "", node)
        else:
            guess = _VERSION.sub("", module).rpartition("/")[2].removeprefix("go-")
            self.add_import(module, "", alias or guess, node, "" if alias else "guessed")

    def on_comment(self, node: Node) -> None:
        self.note(node)
        text = self.text(node)
        if _DIRECTIVE.match(text) or "#include" in text:
            for word in text.split():
                self.literal(word)

    on_import_declaration = on_import_spec_list = on_var_declaration = Walker.through
    on_var_spec_list = on_type_declaration = on_statement_list = Walker.through
    on_parenthesized_expression = on_parenthesized_type = on_literal_element = Walker.through

    # Definitions

    def _visibility(self) -> None:
        if self.draft.short[:1].isupper() and "local" not in self.draft.flags:
            self.draft.flags.add("exported")

    def on_function_declaration(self, node: Node) -> None:
        name, body = field(node, "name") or node, field(node, "body")
        receiver = next(iter(parts(field(node, "receiver"))), None)
        owner = self._type_name(field(receiver, "type")) if receiver else None
        kind: Kind = "function" if node.type == "function_declaration" else "method"
        with self.define(name, kind, node, owner), self.scoped("function"):
            self._visibility()
            if receiver:
                self._receiver(receiver)
            parameters, result = field(node, "parameters"), field(node, "result")
            self.draft.parameters = self._parameters(parameters)
            self.each(node, name, body, parameters, field(node, "receiver"))
            self.draft.returns = self.flat(result)
            first = result
            if result and result.type == "parameter_list":
                first = field(next(iter(parts(result)), None), "type")
            self.yields(self._instance(first), node)
            self.begin_body(node, body)
            self.each(body)

    on_method_declaration = on_function_declaration

    def _receiver(self, node: Node) -> None:
        written = field(node, "type")
        self.declare(self.text(field(node, "name")), OWN)
        # The type's own name is left out, so that renaming it changes none of its methods.
        self.tokens.append(self.flat(node).replace(self._type_name(written), "").replace(" ", ""))
        for name in re.findall(r"\w+", self.text(written).partition("[")[2]):
            self.declare(name, None)
        self.record(node, self._type_name(written), "", "t")

    def _type_name(self, node: Node | None) -> str:
        match = _TYPE_NAME.fullmatch(self.flat(node).strip("()").replace(" ", ""))
        return match[1] if match else ""

    def _instance(self, node: Node | None) -> str:
        name = self._type_name(node)
        return UNKNOWN if name == "map" else called(name)

    def on_type_spec(self, node: Node) -> None:
        name, value = field(node, "name") or node, field(node, "type")
        kind = _KINDS.get(value.type if value else "", "type")
        with self.define(name, kind, node) as draft, self.scoped("members"):
            self._visibility()
            self.each(node, name, value)
            self.tokens = draft.body
            if value and kind != "type":
                draft.signature = (
                    f"type {self.between(node.start_byte, value.children[0].end_byte)}"
                )
                self._members(child(value, "field_declaration_list") or value)
            else:
                self.visit(value)
                draft.signature = f"type {self.flat(node)}"
                if node.type == "type_alias" or self._instance(value) != UNKNOWN:
                    self.extends(self._type_name(value), node)
        self.declare(self.text(name), None)

    on_type_alias = on_type_spec

    def _members(self, body: Node) -> None:
        for part in body.named_children:
            names = part.children_by_field_name("name")
            if part.type == "method_elem":
                self.on_function_declaration(part)
            elif part.type == "field_declaration" and names:
                for name in names:
                    self._variable(name, "attribute", part, names)
            elif part.is_extra:
                self.visit(part)
            else:
                self.tokens = self.draft.head
                self.visit(part)
                self.extends(self._type_name(field(part, "type") or part), part)
                self.tokens = self.draft.body

    def _variable(self, name: Node, kind: Kind, node: Node, names: list[Node]) -> None:
        declared, values = field(node, "type"), parts(field(node, "value"))
        index = names.index(name)
        with self.define(name, kind, node) as draft:
            self._visibility()
            self.visit(declared)
            self.tokens = draft.body
            self.visit(field(node, "tag"))
            chain = self.visit(values[min(index, len(values) - 1)] if values else None)
            self.yields(self._instance(declared) if declared else None if index else chain, node)
            draft.returns, draft.signature = self.flat(declared), self.flat(node)

    def on_var_spec(self, node: Node) -> None:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if self.in_function:
            self._assign(node, names, field(node, "value"), field(node, "type"))
            return
        for name in names:
            self._variable(name, "variable", node, names)

    def on_const_declaration(self, node: Node) -> None:
        repeated, index = "", 0
        for part in node.named_children:
            if part.type != "const_spec":
                self.visit(part)
                continue
            first, value = len(self.drafts), field(part, "value")
            self.on_var_spec(part)
            repeated = "".join(self.flat(value).split()) if value else repeated
            # A constant with no value repeats the one above it, and `iota` is its place.
            for draft in self.drafts[first:]:
                draft.body += [] if value else [repeated]
                draft.body += [str(index)] if "iota" in repeated else []
            index += 1

    # Local variables

    def _assign(self, node: Node, names: list[Node], value: Node | None, of: Node | None) -> None:
        values = parts(value) if value and value.type == "expression_list" else [value]
        chains = [self.visit(part) for part in values]
        self.visit(of)
        self.tokens.append(node.type)
        for index, name in enumerate(names):
            chain = self._instance(of) if of else chains[index] if index < len(chains) else None
            self.bind(name, chain, value or node)

    def on_short_var_declaration(self, node: Node) -> None:
        if child(node, ":="):
            self._assign(node, parts(field(node, "left")), field(node, "right"), None)
        else:
            self.descend(node)

    def on_range_clause(self, node: Node) -> None:
        left = field(node, "left") if child(node, ":=") else None
        self.descend(node, left)
        for name in parts(left):
            self.bind(name, None, node)

    on_receive_statement = on_range_clause

    def on_type_switch_statement(self, node: Node) -> None:
        alias = field(node, "alias")
        with self.scoped():
            for name in parts(alias):
                self.bind(name, None, field(node, "value"))
            self.descend(node, alias)

    def on_parameter_list(self, node: Node) -> None:
        self._parameters(node)

    on_type_parameter_list = on_parameter_list

    def _parameters(self, node: Node | None) -> list[Parameter]:
        found = []
        for part in node.named_children if node else ():
            if part.is_extra:
                self.visit(part)
                continue
            declared, rest = field(part, "type"), part.type.startswith("variadic")
            names = [name for name in part.children_by_field_name("name") if name.is_named]
            first = len(self.tokens)
            self.descend(part, *names)
            written = digest(self.tokens[first:])
            del self.tokens[first:]
            for name in (*names,) or (None,):
                self.tokens.append(written)
                if name:
                    generic = part.type == "type_parameter_declaration"
                    chain = None if rest or generic else self._instance(declared)
                    self.bind(name, chain, None if generic else node)
                if declared:
                    kind = "rest" if rest else "plain"
                    found.append(Parameter._make((self.text(name), self.flat(declared), "", kind)))
        self.tokens.append(")")
        return found

    on_binary_expression = Walker.operation
    on_block = on_func_literal = on_function_type = on_method_elem = Walker.block
    on_if_statement = on_for_statement = on_expression_switch_statement = Walker.block
    on_expression_case = on_type_case = on_default_case = on_communication_case = Walker.block

    # Expressions

    def on_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_type_identifier(self, node: Node) -> str:
        return self.use(node, code="t")

    def on_package_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_selector_expression(self, node: Node) -> str:
        return self.member(node, field(node, "operand"), field(node, "field"))

    def on_qualified_type(self, node: Node) -> str:
        return self.member(node, field(node, "package"), field(node, "name"), "t")

    def on_call_expression(self, node: Node) -> str:
        function = field(node, "function")
        listed = field(node, "arguments")
        chain = self.callee(function)
        arguments = self.begin_call(function)
        self.descend(node, function, listed)
        for value, value_chain in self.descend_for_chains(listed):
            keyword = SPREAD if value.type == "variadic_argument" else ""
            arguments.append(Argument(keyword, value_chain or UNKNOWN, self._string(value)))
        if chain == "new()":
            return self._instance(next(iter(parts(listed)), None))
        return chain

    def _string(self, node: Node) -> str | None:
        """The value of a string literal that has no escapes."""
        text = self.text(node)
        return text[1:-1] if node.type.endswith("string_literal") and "\\" not in text else None

    def on_unary_expression(self, node: Node) -> str | None:
        operator = self.text(field(node, "operator"))
        self.tokens.append(operator)
        chain = self.through(node)
        self.tokens.append(")")
        return chain if operator in "&*" else None

    def on_type_assertion_expression(self, node: Node) -> str:
        self.descend(node)
        return self._instance(field(node, "type"))

    def on_composite_literal(self, node: Node) -> str:
        declared, body = field(node, "type"), field(node, "body")
        self.descend(node, body)
        chain = self._instance(declared)
        if body:
            self.on_literal_value(body, chain)
        return chain

    def on_literal_value(self, node: Node, owner: str = UNKNOWN) -> None:
        self.tokens.append("{")
        for part in node.named_children:
            key = parts(part)[0] if part.type == "keyed_element" else None
            if key and self.text(key).isidentifier():
                # Syntax does not say whether a key is a field or a constant.
                self.record(key, self.text(key), owner, "w")
                with self.guarding():
                    self.use(key)
                self.descend(part, key)
            else:
                self.visit(part)
        self.tokens.append("}")

    def on_interpreted_string_literal(self, node: Node) -> None:
        self.literal(self.text(node)[1:-1])

    def on_raw_string_literal(self, node: Node) -> None:
        self.tokens.append("`")
        self.literal(self.text(node)[1:-1])
