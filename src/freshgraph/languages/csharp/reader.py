"""C#: usings, namespaces and definitions.

A definition is named without its namespace: see `declared`. Properties and events are attributes.
The parameters of a primary constructor are the fields of their class.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.languages.csharp import declared, directives
from freshgraph.languages.csharp.expressions import Expressions
from freshgraph.languages.packaging import prefixes
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Definition, Kind, Outline, Parameter, ParameterKind
from freshgraph.outline.name_index import words_of
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import FIXED, OWN, Scope
from freshgraph.text import word_set

_MODIFIERS = word_set("""
    abstract async file internal override partial private protected required static virtual
""")
_TEST = re.compile(r"\w*(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)(?:Attribute)?")
_KINDS: dict[str, Kind] = {"interface_declaration": "interface", "delegate_declaration": "type"}
_REFERENCE_TAG = re.compile(r'<(?:see|paramref|typeparamref) \w+="([^"]*)" ?/>')
_TAG = re.compile(r"</?\w+(?: [^<>]*)?/?>")
_ARGUMENTS = re.compile(r"<.*>|\s|@|global::")


class Reader(Expressions):
    repair = staticmethod(directives.repair)

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._namespace = ""
        self._namespaces: list[str] = []
        self._class = self._superclass = UNKNOWN  # the innermost class, and its first base
        self._extended: Node | None = None  # the receiver of the `extension` block around us
        self._statements = Scope(self.scope, "function")  # those at the top of the file share it
        self._unread: list[Node] = []  # the branches that `repair` has made comments

    def read(self, root: Node) -> Outline:
        outline = super().read(root)
        return outline._replace(definitions=list(map(_without_tags, outline.definitions)))

    def read_file(self, root: Node) -> None:
        conditionals = directives.conditionals(self.source)
        for each in conditionals:
            self.conditional_lines.update(range(self._line(each.start), self._line(each.end)))
        self.each(root)
        self.package = " ".join(dict.fromkeys(self._namespaces))
        for start, end in (span for each in conditionals for span in each.directives):
            self._around(self._line(start)).body += self.source[start:end].decode().split()
        for node in self._unread:
            self._skim(node)

    def _line(self, offset: int) -> int:
        return self.source.count(b"\n", 0, offset) + 1

    def _around(self, line: int) -> Draft:
        around = [each for each in self.drafts if each.start <= line <= each.end]
        return around[-1] if around else self.module

    def _skim(self, node: Node) -> None:
        """Take each word of a branch that is not parsed for a use, and for what it may define."""
        self.holder = holder = self._around(line_of(node))
        code = re.sub(r"(?m)^\s*(?:#|//).*", "", self.text(node))
        holder.body += code.split()
        if code.strip(" \t\n;"):
            holder.flags.add("variant")
        with self.guarding():
            for word in filter(str.isidentifier, words_of(code)):
                self.record(node, word, FIXED, "r")
        for word in declared.words_in(code):
            self.module.fields.setdefault(word, UNKNOWN)

    def on_comment(self, node: Node) -> None:
        if self.text(node).startswith("#"):
            self._unread.append(node)
        else:
            self.note(node)

    def on_preproc_if(self, node: Node) -> None:
        self.each(node, field(node, "condition"))

    on_preproc_elif = on_preproc_else = on_preproc_if

    def on_preproc_region(self, node: Node) -> None:
        """No such directive changes what code does."""

    on_preproc_endregion = on_preproc_pragma = on_preproc_region

    # Namespaces

    def on_using_directive(self, node: Node) -> None:
        alias, written = field(node, "name"), (parts(node) or [node])[-1]
        path = _ARGUMENTS.sub("", self.text(written))
        flags = [word for word in ("global", "static") if child(node, word)]
        flags += ["inner"] if self._namespace else []
        if "global" in flags:
            self.module.fields[declared.PROJECT_WIDE] = ""
        with self.guarding(line_of(node) in self.conditional_lines):
            if alias and child(node, "="):
                module, _, name = path.rpartition(".")
                self.add_import(module, name, self.name_of(alias), node, *flags)
            else:
                self.add_import(path, "*", "", node, *flags)
        if not re.fullmatch(r"[\w.:@]+", self.text(written)):  # it names further types
            with self.guarding():
                self.type_of(written)

    def on_file_scoped_namespace_declaration(self, node: Node) -> None:
        name = _ARGUMENTS.sub("", self.text(field(node, "name")))
        self._namespace = f"{self._namespace}.{name}".lstrip(".")
        self._namespaces.append(self._namespace)
        self.tokens.append(self._namespace)
        for each in prefixes(self._namespace, "."):
            self.module.fields[declared.namespace_word(each)] = ""
        self.module.fields[name.rpartition(".")[2]] = ""  # so that its usings are checked
        self.each(field(node, "body"))
        for comment in (part for part in node.children if part.type == "comment"):
            self.visit(comment)

    def on_namespace_declaration(self, node: Node) -> None:
        outer = self._namespace
        self.on_file_scoped_namespace_declaration(node)
        self._namespace = outer

    def on_global_statement(self, node: Node) -> None:
        outer, self.scope = self.scope, self._statements
        if "statements" not in self.module.flags:
            self.module.flags.add("statements")
            self.module.fields[declared.type_word(declared.TOP_LEVEL_CLASS)] = UNKNOWN
            self.declare("args", None)
        self.each(node)
        self.scope = outer

    def on_global_attribute(self, node: Node) -> None:
        self.module.fields[declared.PROJECT_WIDE] = ""
        self.descend(node)

    def on_attribute(self, node: Node) -> None:
        name, listed = node.children[0], child(node, "attribute_argument_list")
        chain = self.type_name(name, "Attribute")[0]
        self.construct(node, chain, listed, "attribute")

    # Definitions

    @contextmanager
    def _member(self, name: Node | str, kind: Kind, node: Node) -> Iterator[Draft]:
        outer = self.draft
        words = {self.text(part) for part in node.children if part.type == "modifier"}
        is_open = outer.kind == "interface" or node.type == "enum_member_declaration"
        if words.isdisjoint(("public", "protected", "internal", "private", "file")):
            words.add("public" if is_open else "internal" if outer is self.module else "private")
        with self.define(name, kind, node) as draft, self.function(node):
            draft.short = draft.short.removeprefix("@")
            draft.name = draft.name.replace("@", "")
            draft.flags |= words & _MODIFIERS
            if "const" in words:
                draft.flags.add("static")
            if not words.isdisjoint(("public", "protected", "internal")):
                draft.flags.add("exported")
            if "public" in words or ("protected" in words and "private" not in words):
                draft.flags.add("pub")
            if draft.line in self.conditional_lines:
                draft.flags.add("conditional")
            self.tokens += sorted(words)
            self._attributes(node)
            if self._extended:
                self._mark_extension("variant")
                self.visit(self._extended)
            yield draft

    def _attributes(self, node: Node) -> None:
        draft = self.draft
        listed = [part for part in node.children if part.type == "attribute_list"]
        written = [each for part in listed for each in part.children if each.type == "attribute"]
        draft.decorators = [self.flat(each) for each in written]
        names = [self.text(each.children[0]).rpartition(".")[2] for each in written]
        if draft.kind == "method" and any(map(_TEST.fullmatch, names)):
            draft.flags.add("test")
        if any(map(declared.UNASKED_ATTRIBUTES.fullmatch, names)):
            draft.flags.add("unasked")
            self.module.fields[declared.RUNS_UNASKED] = ""

    def _mark_extension(self, *flags: str) -> None:
        self.draft.flags.update(("extension", *flags))
        self.module.fields[declared.extension_word(self.draft.short)] = self._namespace

    def _header(self, node: Node, body: Node | None, *done: Node | None) -> None:
        """Visit what stands before the body, and close the signature."""
        for part in node.children:
            is_before = body is None or part.start_byte < body.start_byte
            if not is_before or part in done or part.type == "modifier":
                continue
            if part.type == "explicit_interface_specifier":
                self.draft.flags.add("explicit")
                self.extends(self.type_name(part.children[0])[0], part)
            else:
                self.visit(part)
        skipped = ("attribute_list", "comment", "preproc_if_in_attribute_list")
        first = next(part for part in node.children if part.type not in skipped)
        self.begin_body(node, body, first.start_byte)

    def _body(self, node: Node, body: Node | None) -> None:
        with self.scoped("function"):
            for part in node.children if body else ():
                if body and part.start_byte >= body.start_byte:
                    self.visit(part)

    def _parameters(self, listed: Node | None) -> None:
        for each in [*(part for part in parts(listed) if part.type == "parameter"), listed]:
            if each and field(each, "name"):
                is_rest = each is listed or "params" in map(self.text, each.children)
                default = self.flat(self.value_of(each))
                if re.search(r"\bOptional\b", self.text(child(each, "attribute_list"))):
                    default = "default"
                name, written = self.name_of(field(each, "name")), self.flat(field(each, "type"))
                kind: ParameterKind = "rest" if is_rest else "plain"
                self.draft.parameters.append(Parameter(name, written, default, kind))
                if "this" in map(self.text, each.children):
                    self._mark_extension()

    def on_class_declaration(self, node: Node) -> None:
        name, body = field(node, "name") or node, field(node, "body")
        listed, bases = child(node, "parameter_list"), child(node, "base_list")
        if self.draft is self.module:
            word = declared.type_word(self.name_of(name))
            known = [self.module.fields[word]] if word in self.module.fields else []
            self.module.fields[word] = "|".join(dict.fromkeys([*known, self._namespace]))
        outer = self._class, self._superclass
        with self._member(name, _KINDS.get(node.type, "class"), node) as draft:
            arity = len(parts(child(node, "type_parameter_list")))
            draft.flags.add(f"arity={arity}")
            self._class = f"{FIXED}{draft.short}`{arity}"
            draft.flags.update(word for word in ("enum", "record", "struct") if child(node, word))
            self.type_of(returns := field(node, "type"))
            self._parameters(listed)
            with self.scoped():
                self.visit(listed)
                self._bases(bases)
                held = dict(self.scope.bindings)
            self._header(node, body, name, listed, bases, returns)
            if listed and draft.kind == "class":
                draft.flags.add("primary")
                self._primary_parameters(listed, {k: v[-1].chain for k, v in held.items()})
            self.each(body)
        self._class, self._superclass = outer

    on_interface_declaration = on_struct_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _bases(self, node: Node | None) -> None:
        self._superclass = UNKNOWN
        written = [
            each
            for part in parts(node)
            for each in (parts(part) if part.type == "primary_constructor_base_type" else [part])
        ]
        for part in written:
            if part.type == "argument_list" and node:
                self.draft.flags.add("delegating")
                self.construct(part, self._superclass, part, "delegates")
            elif "enum" in self.draft.flags:
                self.type_of(part)
            else:
                chain = self.type_name(part)[0]
                self._superclass = chain if part is written[0] else self._superclass
                self.extends(chain, part)
        self.each(node, *parts(node))

    def _primary_parameters(self, listed: Node, chains: dict[str, str]) -> None:
        owner = self.draft
        for part in (*parts(listed), listed):
            name = field(part, "name") if part is listed or part.type == "parameter" else None
            if name is None:
                continue
            chain = chains.get(self.name_of(name), UNKNOWN)
            if "record" not in owner.flags:
                self.assign_field(owner, self.name_of(name), chain, name)
                continue
            with self.define(name, "attribute", name) as draft:
                draft.flags.update(("exported", "pub", "positional"))
                draft.returns = self.flat(field(part, "type"))
                draft.signature = f"{draft.returns} {draft.short}"
                self.tokens.append(draft.returns)
                self.yields(chain, name)

    def on_extension_declaration(self, node: Node) -> None:
        self._extended = child(node, "receiver_parameter")
        with self.function(node):
            self.descend(node)
        self._extended = None

    def on_method_declaration(self, node: Node) -> None:
        name, written = field(node, "name"), field(node, "returns") or field(node, "type")
        body = child(node, "constructor_initializer", "block", "arrow_expression_clause")
        body = body or field(node, "accessors")
        with self._member(self._method_name(node) or name or node, "method", node) as draft:
            if node.type == "constructor_declaration":
                draft.flags.add("constructor")
            if body is None or self._has_no_code(body):
                draft.flags.add("bodiless")
            if arity := len(parts(child(node, "type_parameter_list"))):
                draft.flags.add(f"types={arity}")
            for clause in parts(node):
                if clause.type == "type_parameter_constraints_clause":
                    _, parameter, *constraints = clause.children
                    if "struct" in map(self.text, constraints):
                        draft.flags.add(f"struct={self.text(parameter)}")
            self._result(written, node)
            self._parameters(field(node, "parameters"))
            self._header(node, body, name, written)
            self._body(node, body)

    on_constructor_declaration = on_destructor_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_indexer_declaration = on_method_declaration

    def _method_name(self, node: Node) -> str:
        """For one that has none of its own."""
        if node.type == "indexer_declaration":
            return "this[]"
        if node.type == "destructor_declaration":
            return f"~{self.text(field(node, 'name'))}"
        if node.type == "conversion_operator_declaration":
            return "implicit operator" if child(node, "implicit") else "explicit operator"
        return f"operator{self.text(field(node, 'operator'))}" if child(node, "operator") else ""

    def _has_no_code(self, body: Node) -> bool:
        return body.type == "accessor_list" and not any(field(each, "body") for each in parts(body))

    def _result(self, written: Node | None, node: Node) -> None:
        chain = self.type_of(written)
        self.draft.returns = self.flat(written)
        self.yields(chain, node)
        is_async = "async" in self.draft.flags
        if not is_async or chain.endswith(".<awaitable>"):
            self.returning = chain.removesuffix(".<awaitable>") if is_async else chain

    def on_constructor_initializer(self, node: Node) -> None:
        self.draft.flags.add("delegating")
        listed = child(node, "argument_list")
        self.each(node, listed)
        owner = self._class if child(node, "this") else self._superclass
        self.construct(node, owner, listed, "delegates")

    def on_property_declaration(self, node: Node) -> None:
        name, written = field(node, "name") or node, field(node, "type")
        body = field(node, "accessors") or field(node, "value")
        with self._member(name, "attribute", node) as draft:
            draft.flags.add("property")
            if body and self._has_no_code(body):
                draft.flags.add("bodiless")
            if not self._can_be_set(body) and not self.text(written).startswith("ref "):
                draft.flags.add("unsettable")
            self._result(written, node)
            self._header(node, body, name, written)
            self.declare("field", None)
            self.expect(self.value_of(node), self.returning)
            self._body(node, body)

    on_event_declaration = on_property_declaration

    def _can_be_set(self, body: Node | None) -> bool:
        """Whether code outside its class may assign to a property."""
        for accessor in parts(body) if body and body.type == "accessor_list" else ():
            words = set(map(self.text, accessor.children))
            if "get" not in words and ("private" not in words or "protected" in words):
                return True
        return False

    def on_accessor_declaration(self, node: Node) -> None:
        is_getter = self.text(field(node, "name")) == "get"
        with self.function(node, self.returning if is_getter else UNKNOWN):
            if not is_getter:
                self.declare("value", None)
            self.descend(node)

    def on_field_declaration(self, node: Node) -> None:
        declaration = child(node, "variable_declaration")
        written = field(declaration, "type")
        for part in (each for each in parts(declaration) if each.type == "variable_declarator"):
            name = field(part, "name") or part
            with self._member(name, "attribute", node) as draft:
                if node.type == "event_field_declaration":
                    draft.flags.update(("bodiless", "property"))
                self._result(written, node)
                self._header(node, None, declaration)
                self.expect(self.value_of(part), self.returning)
                with self.scoped("function"):
                    self.each(part, name)

    on_event_field_declaration = on_field_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        name, value = field(node, "name") or node, field(node, "value")
        with self._member(name, "attribute", node) as draft:
            draft.flags.add("static")
            self._header(node, None, name, value)
            self.yields(f"{OWN}()", node)
            self.visit(value)


def _without_tags(definition: Definition) -> Definition:
    if not definition.doc.startswith("<"):
        return definition
    return definition._replace(doc=_TAG.sub("", _REFERENCE_TAG.sub(r"\1", definition.doc)).strip())
