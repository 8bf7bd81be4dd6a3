"""Go: declarations, local variables and their scopes."""

import re

from tree_sitter import Node

from freshgraph.languages.go.expressions import ValueReader
from freshgraph.languages.go.resolver import RESULT
from freshgraph.outline.draft import digest
from freshgraph.outline.model import UNKNOWN, Kind, Parameter
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import OWN, joined
from freshgraph.outline.walker import Walker

_DIRECTIVE = re.compile(r"//(?:go:(?!generate)| \+build |export )")
_VERSION = re.compile(r"[./]v\d+$")
_NEVER_BUILT = re.compile(r"//(?:go:build| \+build) .*(?<![!\w])(?:ignore|none)\b")
_BUILTIN_WITH_VALUE = re.compile(
    rb"\b(?:new|make)(?=\((?![\w.*]+[,)\[]|\[|\*\[|<-|(?:map|chan|struct|func|interface)\b))"
)
_KINDS: dict[str, Kind] = {"struct_type": "class", "interface_type": "interface"}


class Reader(ValueReader):
    @staticmethod
    def repair(source: bytes) -> bytes:
        """The grammar wants a type after `new`, which may be given a value or be a variable."""
        return _BUILTIN_WITH_VALUE.sub(lambda match: match[0].upper(), source)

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
        if not self.package and _NEVER_BUILT.match(text):
            self.flags.add("ignored")
        if _DIRECTIVE.match(text) or "#include" in text:
            for word in text.split():
                self.literal(word)

    on_import_declaration = on_import_spec_list = on_var_declaration = Walker.through
    on_var_spec_list = on_type_declaration = on_statement_list = Walker.through

    # Definitions

    def _visibility(self) -> None:
        if self.draft.short[:1].isupper() and "local" not in self.draft.flags:
            self.draft.flags.add("exported")

    def on_function_declaration(self, node: Node) -> None:
        name, body = field(node, "name") or node, field(node, "body")
        receiver = next(iter(parts(field(node, "receiver"))), None)
        owner = self.type_name(field(receiver, "type")) if receiver else None
        kind: Kind = "function" if node.type == "function_declaration" else "method"
        with self.define(name, kind, node, owner), self.scoped("function"):
            self._visibility()
            if receiver:
                self._receiver(receiver)
            parameters, result = field(node, "parameters"), field(node, "result")
            self.draft.parameters = self._parameters(parameters)
            self.each(node, name, body, parameters, field(node, "receiver"))
            self.draft.returns = self.flat(result)
            outer, self.results = self.results, self.result_chains(result)
            self.yields(self.results[0] if self.results else None, node)
            for index, chain in enumerate(self.results[1:], 1):
                self.assign_field(self.draft, f"{RESULT}{index}>", chain, node)
            self.begin_body(node, body)
            self.each(body)
            self.results = outer

    on_method_declaration = on_function_declaration

    def _receiver(self, node: Node) -> None:
        written = field(node, "type")
        self.declare(self.text(field(node, "name")), OWN)
        # The type's own name is left out, so that renaming it changes none of its methods.
        self.tokens.append(self.flat(node).replace(self.type_name(written), "").replace(" ", ""))
        for name in re.findall(r"\w+", self.text(written).partition("[")[2]):
            self.declare(name, None)
        self.record(node, self.type_name(written), "", "t")

    def on_type_spec(self, node: Node) -> None:
        name, value = field(node, "name") or node, field(node, "type")
        kind = _KINDS.get(value.type if value else "", "type")
        self.declare(self.text(name), None)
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
                if node.type == "type_alias":
                    draft.flags.add("alias")
                if node.type == "type_alias" or self.type_name(value):
                    self.extends(self.type_name(value), node)
                else:
                    self.yields(self.instance(value), node)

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
                self.extends(self.type_name(field(part, "type") or part), part)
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
            if index >= len(values):
                chain = None
            if declared:
                self.assigns(self.instance(declared), chain, name)
            self.yields(self.instance(declared) if declared else chain, node)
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
        if values[0] and values[0].type == "call_expression" and len(values) == 1:
            callee = (chains[0] or UNKNOWN).removesuffix("()")
            chains += (joined(callee, f"{RESULT}{index}>") for index in range(1, len(names)))
        self.visit(of)
        self.tokens.append(node.type)
        for index, name in enumerate(names):
            chain = chains[index] if index < len(chains) else None
            if of:
                self.assigns(self.instance(of), chain, name)
                self.bind(name, self.instance(of), value or node)
            elif self.text(name) in self.scope.bindings:  # `:=` only assigns to this one
                self.tokens.append(self.text(name))
            else:
                self.bind(name, chain, value or node)

    def on_short_var_declaration(self, node: Node) -> None:
        if child(node, ":="):
            self._assign(node, parts(field(node, "left")), field(node, "right"), None)
        else:
            self.descend(node)

    def on_range_clause(self, node: Node) -> None:
        left = field(node, "left") if child(node, ":=") else None
        right = field(node, "right")
        chain = self.visit(right)
        self.descend(node, left, right)
        chains = [chain, None]
        if node.type == "range_clause":
            chains = [joined(chain, "<received>"), joined(chain, "<index>")]
        for name, value in zip(parts(left), chains, strict=False):
            self.bind(name, value, node)

    on_receive_statement = on_range_clause

    def on_type_switch_statement(self, node: Node) -> None:
        alias = field(node, "alias")
        with self.scoped():
            for name in parts(alias):
                self.bind(name, None, field(node, "value"))
            self.tokens.append(node.type)
            for part in node.children:
                types = [each for each in part.children_by_field_name("type") if each.is_named]
                if part.type == "type_case" and alias and len(types) == 1:
                    chain = UNKNOWN if self.text(types[0]) == "nil" else self.instance(types[0])
                    with self.scoped():
                        self.declare(
                            self.text(alias), chain, types[0].start_byte, types[0].end_byte
                        )
                        self.block(part)
                elif part != alias:
                    self.visit(part)
            self.tokens.append(")")

    def on_parameter_list(self, node: Node) -> None:
        self._parameters(node)

    on_type_parameter_list = on_parameter_list

    def _parameters(self, node: Node | None) -> list[Parameter]:
        found = []
        # Parameters are not yet in scope in the types of the results.
        signature_end = field(node.parent if node else None, "result") or node
        is_named = any(field(part, "name") for part in parts(node))
        stray: list[Node] = []
        for part in node.named_children if node else ():
            if part.is_extra:
                self.visit(part)
                continue
            if is_named and not field(part, "name"):
                # In a long run such as `a, b, c, ... j int`, the grammar takes names for types.
                stray += parts(part)
                continue
            declared, rest = field(part, "type"), part.type.startswith("variadic")
            names = [name for name in part.children_by_field_name("name") if name.is_named]
            first = len(self.tokens)
            self.descend(part, *names)
            names, stray = stray + names, []
            written = digest(self.tokens[first:])
            del self.tokens[first:]
            for name in (*names,) or (None,):
                self.tokens.append(written)
                if name:
                    generic = part.type == "type_parameter_declaration"
                    chain = None if generic else self.instance(declared)
                    chain = joined(chain, "<list>") if rest else chain
                    self.bind(name, chain, None if generic else signature_end)
                if declared:
                    kind = "rest" if rest else "plain"
                    found.append(Parameter._make((self.text(name), self.flat(declared), "", kind)))
        self.tokens.append(")")
        return found

    on_block = on_function_type = on_method_elem = Walker.block
    on_if_statement = on_for_statement = on_expression_switch_statement = Walker.block
    on_expression_case = on_type_case = on_default_case = on_communication_case = Walker.block
