"""Kotlin: declarations.

A constructor is a method with the name of its class, as in Java. An extension has the flag
"extension", and the type that it extends is its first implicit receiver. A class has "by=Base" for
each base that it delegates.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from tree_sitter import Node

from freshgraph.languages.java.reader import TEST_ANNOTATIONS
from freshgraph.languages.kotlin.expressions import THIS, TYPE_NODES, ValueReader
from freshgraph.languages.kotlin.repair import code_of, repair, unshown
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Kind, Parameter
from freshgraph.outline.name_index import words_of
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import OWN, called, joined
from freshgraph.text import word_set

_FLAGS = word_set("""
    abstract actual annotation const data enum expect external inner internal operator override
    private protected sealed suspend value
""")
_DECLARATIONS = word_set("""
    class_declaration function_declaration object_declaration property_declaration type_alias
""")
_HEADER = ("file_annotation", "package_header", "import", "shebang")
_BODIES = ("class_body", "enum_class_body")
_MARK = re.compile(rb"@(?:\w+:)?$")
_CONTEXT = re.compile(rb"(?m)^ *context\(")


class Reader(ValueReader):
    ALWAYS_REPAIRS = True

    _annotations: tuple[Node, ...] = ()  # those above the declaration that comes next
    _parameters: tuple[tuple[str, str], ...] = ()  # of the primary constructor, with their chains
    _superclass = UNKNOWN  # of the innermost class

    repair = staticmethod(repair)

    def read_file(self, root: Node) -> None:
        hidden = [word for text in unshown(self.source) for word in words_of(text)]
        self.tokens += hidden
        with self.guarding():
            for word in hidden:
                self.record(root, word, "", "t")
        if _CONTEXT.search(self.source):
            self.flags.add("context")  # its parameters are not read
        for part in root.children:
            before = self.source[max(0, part.start_byte - 12) : part.start_byte]
            if not part.is_extra and _MARK.search(before):
                self._annotations += (part,)
                continue
            if part.is_named and not part.is_extra and part.type not in (*_DECLARATIONS, *_HEADER):
                self.flags.add("open")  # the grammar took a declaration for an expression
            with self.guarding("open" in self.flags):
                self.visit(part)

    def on_file_annotation(self, node: Node) -> None:
        self.module.decorators.append(self.flat(node).partition(":")[2])
        self.descend(node)

    def on_package_header(self, node: Node) -> None:
        self.package = ".".join(map(self.name_of, parts(child(node, "qualified_identifier"))))
        self.tokens.append(self.package)

    def on_import(self, node: Node) -> None:
        *module, name = [*map(self.name_of, parts(child(node, "qualified_identifier")))] or [""]
        if child(node, "*"):
            self.add_import(".".join([*module, name]), "*", "", node)
        else:
            alias = self.name_of(child(node, "identifier"))
            self.add_import(".".join(module), name, alias or name, node)

    # Definitions

    @contextmanager
    def _member(self, name: Node | str, kind: Kind, node: Node) -> Iterator[Draft]:
        modifiers = child(node, "modifiers")
        above, self._annotations = self._annotations, ()
        annotations = [*above, *(part for part in parts(modifiers) if part.type == "annotation")]
        words = {self.text(part) for part in parts(modifiers) if part.type != "annotation"}
        with self.define(
            name if isinstance(name, str) else self.name_of(name), kind, node
        ) as draft:
            draft.line = draft.line if isinstance(name, str) else line_of(name)
            draft.start = min([draft.start, *map(line_of, above)])
            for annotation in above:
                self.visit(annotation)
            self.visit(modifiers)
            draft.decorators = [re.sub(r"^@(?:\w+:)?", "", self.flat(each)) for each in annotations]
            names = {text.partition("(")[0].rpartition(".")[2] for text in draft.decorators}
            draft.flags |= words & _FLAGS
            draft.flags.update(["test"] if names & TEST_ANNOTATIONS else [])
            self._set_visibility(words)
            with self.scoped("function" if kind in ("function", "method") else "members"):
                yield draft

    def _set_visibility(self, words: set[str]) -> None:
        if "private" not in words and "local" not in self.draft.flags:
            self.draft.flags.update(["exported"] if "internal" in words else ["exported", "pub"])

    def _begin_body(self, node: Node, body: Node | None) -> None:
        """Close the signature, leaving its annotations out."""
        modifiers = child(node, "modifiers")
        self.begin_body(node, body, modifiers.end_byte if modifiers else None)
        words = [self.text(part) for part in parts(modifiers) if part.type != "annotation"]
        self.draft.signature = " ".join([*words, self.draft.signature])

    def on_type_alias(self, node: Node) -> None:
        name = field(node, "type") or node
        with self._member(name, "type", node):
            self.each(node, name, child(node, "modifiers"))
            self.extends(self.type_name(child(node, *TYPE_NODES)), node)
            self._begin_body(node, None)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name, body = field(node, "name"), child(node, *_BODIES)
        constructor, bases = (
            child(node, "primary_constructor"),
            child(node, "delegation_specifiers"),
        )
        is_local = self.in_function
        if is_local:
            self.declare(self.name_of(name), None)
        kind: Kind = "interface" if child(node, "interface") else "class"
        outer = self._parameters, self._superclass
        with self._member(name or "Companion", kind, node) as draft:
            draft.flags.update(word for word in ("companion", "object") if child(node, word))
            self.each(node, name, body, constructor, bases, child(node, "modifiers"))
            self._parameters, self._superclass = (), UNKNOWN
            if constructor:
                self._primary_constructor(constructor)
            with self._initializing():
                self._bases(bases)
            self._begin_body(node, body)
            if is_local:
                self._local_body(body, UNKNOWN)
            else:
                self.each(body)
        self._parameters, self._superclass = outer

    on_object_declaration = on_companion_object = on_class_declaration

    def _bases(self, node: Node | None, is_named: bool = True) -> list[str]:
        names = []
        for specifier in node.children if node else ():
            inner = child(specifier, "constructor_invocation", "explicit_delegation") or specifier
            written = child(inner, *TYPE_NODES)
            if written is None:
                self.visit(specifier)
                continue
            names.append(name := self.type_name(written))
            listed = child(inner, "value_arguments")
            if inner.type == "explicit_delegation" or self.text(listed).startswith("by"):
                self.draft.flags.add(f"by={name}")
                self.descend(inner)
            else:
                self.descend(inner, listed)
                if listed:
                    self._superclass = name if is_named else self._superclass
                    self._delegate(inner, name)
            if is_named:
                self.extends(name, written)
        return names

    def _delegate(self, node: Node, owner: str) -> None:
        """Record a constructor's call that is written without the usual expression."""
        if owner != UNKNOWN:
            qualifier, _, name = owner.rpartition(".")
            self.record(node, name, qualifier, "c")
        arguments = self.add_call(node, owner, "delegates")
        arguments += self.arguments(child(node, "value_arguments"))

    def _primary_constructor(self, node: Node) -> None:
        listed = child(node, "class_parameters")
        declared = [part for part in parts(listed) if part.type == "class_parameter"]
        with self._member(self.draft.short, "method", node) as draft:
            draft.flags.add("constructor")
            if listed and not self.text(listed).startswith("("):
                self._detached_modifiers(listed)
            self._parameters = tuple(self._read_parameters(listed))
            self._begin_body(node, None)
        for part in declared:
            name, written = child(part, "identifier"), child(part, *TYPE_NODES)
            if name and child(part, "val", "var"):
                with self._member(name, "attribute", part) as draft:
                    self.visit(child(part, "val", "var"))
                    self.visit(written)
                    draft.returns = self.flat(written)
                    self.yields(dict(self._parameters).get(self.name_of(name)), part)
                    self._begin_body(part, child(part, "="))

    def _detached_modifiers(self, listed: Node) -> None:
        """Read what stands before `constructor`, which the grammar was not shown."""
        code = code_of(self.text(listed).encode()).decode().partition("constructor")[0]
        words = re.findall(r"\w+", code)
        self.tokens += words
        self.draft.flags -= {"exported", "pub"}
        self.draft.flags |= _FLAGS.intersection(words)
        self._set_visibility(set(words))
        self.draft.decorators = re.findall(r"@([\w.]+)", code)
        with self.guarding():
            for word in filter(str.isidentifier, set(words) - _FLAGS - {"public"}):
                self.record(listed, word, "", "t")

    @contextmanager
    def _initializing(self) -> Iterator[None]:
        """Open the scope in which the primary constructor's parameters are seen."""
        with self.scoped("members"):
            for name, chain in self._parameters:
                self.declare(name, chain)
            yield

    def on_anonymous_initializer(self, node: Node) -> None:
        with self._initializing():
            self.descend(node)

    def on_enum_entry(self, node: Node) -> None:
        name, owner, body = child(node, "identifier"), self.draft.short, child(node, "class_body")
        if body:
            self.draft.flags.add("specialised")
        with self._member(name or node, "attribute", node) as draft:
            draft.flags.add("static")
            self._begin_body(node, body)
            self._delegate(node, owner)
            self.yields(OWN, node)
            self._local_body(body, OWN)

    def on_object_literal(self, node: Node) -> None:
        self.tokens.append(node.type)
        flags = set(self.draft.flags)
        bases = self._bases(child(node, "delegation_specifiers"), is_named=False)
        is_delegating = any(f"by={name}" in self.draft.flags for name in bases)
        self.draft.flags = flags
        body = child(node, "class_body")
        members = (self._declared_name(part) for part in parts(body))
        defined = [f"defines={name}" for name in members if name.isidentifier()]
        if len(bases) == 1 and not is_delegating:
            self.add_call(node, bases[0], "anonymous", *defined)
        self._local_body(body, called(bases[0]) if len(bases) == 1 else UNKNOWN)

    def _local_body(self, body: Node | None, base: str) -> None:
        """The members of a class with no name outside its function are local names."""
        if body is None:
            return
        with self.scoped(), self.receiving("base", base, body):
            for name, _ in self._parameters if "local" in self.draft.flags else ():
                self.declare(name, None)
            for part in parts(body):
                self.declare(self._declared_name(part), None)
            self.each(body)

    def _declared_name(self, node: Node) -> str:
        return self.name_of(
            field(node, "name") or child(child(node, "variable_declaration"), "identifier")
        )

    # Functions and properties

    def on_function_declaration(self, node: Node) -> None:
        name, body = field(node, "name") or node, child(node, "function_body")
        listed = child(node, "function_value_parameters")
        extended, returns = self._types_around(node, name)
        if self.in_function:
            self.declare(self.name_of(name), None)
        outer = self.draft
        with self._member(name, "method" if self._is_in_class(node) else "function", node) as draft:
            self.each(node, name, body, listed, child(node, "modifiers"))
            with self._extending(extended):
                self._read_parameters(listed)
                draft.returns = self.flat(returns)
                self._begin_body(node, body)
                chain = self._body(body)
                self.yields(self.instance(returns) if returns else chain, body or node)
            self._mark_abstract(outer, has_body=body is not None)

    def on_anonymous_function(self, node: Node) -> None:
        listed = child(node, "function_value_parameters")
        kept = list(self.draft.parameters)
        with self.scoped(), self.receiving(THIS, UNKNOWN, node):
            self._read_parameters(listed)
            self.draft.parameters = kept
            self.descend(node, listed)

    def on_secondary_constructor(self, node: Node) -> None:
        listed, call = (
            child(node, "function_value_parameters"),
            child(node, "constructor_delegation_call"),
        )
        with self._member(self.draft.short, "method", node) as draft:
            draft.flags.add("constructor")
            self._read_parameters(listed)
            self._begin_body(node, call or child(node, "block"))
            if call:
                self.tokens.append(self.text(call.children[0]))
                self._delegate(call, draft.short if child(call, "this") else UNKNOWN)
            self.each(node, listed, call, child(node, "modifiers"))

    def _read_parameters(self, listed: Node | None) -> list[tuple[str, str]]:
        """Add the parameters to the definition and bind them. Returns each with its chain."""
        bound, is_rest = [], False
        parameters = self.draft.parameters
        for part in listed.children if listed else ():
            if part.type not in ("parameter", "class_parameter"):
                is_rest = is_rest or (part.type == "parameter_modifiers" and _is_vararg(part))
                if part.type == "=" and parameters:
                    parameters[-1] = parameters[-1]._replace(
                        default=self.flat(part.next_named_sibling) or "…"
                    )
                self.visit(part)
                continue
            name, written = child(part, "identifier") or part, child(part, *TYPE_NODES)
            is_rest = is_rest or _is_vararg(child(part, "modifiers"))
            default = self.flat(part.children[-1]) if child(part, "=") else ""
            self.descend(part, name)
            chain = joined(self.instance(written), "<list>") if is_rest else self.instance(written)
            self.tokens.append(self.text(name))
            self.declare(self.name_of(name), chain, 0, name.end_byte)
            bound.append((self.name_of(name), chain))
            # The type is cut from the source, since the grammar may not have been shown all of it.
            text = self.between(name.end_byte, (written or name).end_byte).lstrip(": ")
            parameters.append(
                Parameter(self.name_of(name), text, default, "rest" if is_rest else "plain")
            )
            is_rest = False
        return bound

    def _body(self, body: Node | None) -> str | None:
        """Visit a function's body. Returns the chain of one that is an expression."""
        if body is None or not child(body, "="):
            self.each(body)
            return None
        return self.descend_for_chains(body)[-1][1] if parts(body) else None

    def on_property_declaration(self, node: Node) -> None:
        declared = child(node, "variable_declaration", "multi_variable_declaration")
        equals = child(node, "=")
        later = (part for part in parts(node) if equals and part.start_byte > equals.start_byte)
        value = next(later, None)
        if self.in_function:
            with self._initializing() if self._is_in_class(node) else nullcontext():
                chain = self.visit(value)
            self.descend(node, declared, value)
            self.variables(declared, chain, node)
            return
        name, written = child(declared, "identifier") or node, child(declared, *TYPE_NODES)
        outer, delegate = self.draft, child(node, "property_delegate")
        accessors = [part for part in node.children if part.type in ("getter", "setter")]
        with self._member(
            name, "attribute" if self._is_in_class(node) else "variable", node
        ) as draft:
            self.each(node, declared, value, delegate, equals, child(node, "modifiers"), *accessors)
            self.visit(written)
            draft.returns = self.flat(written)
            self._begin_body(node, next(iter(accessors), None))
            with self._extending(self._types_around(node, name)[0]):
                with self._initializing():
                    self.visit(delegate)
                    chain = self.visit(value)
                    self.yields(self.instance(written) if written else chain, value or node)
                for accessor in accessors:
                    self._accessor(accessor, is_typed=bool(written or value))
            self._mark_abstract(outer, has_body=bool(value or delegate or accessors))

    def _accessor(self, node: Node, is_typed: bool = True) -> None:
        parameter, body = child(node, "identifier"), child(node, "function_body")
        with self.scoped("function"):
            self.declare("field", None)
            if parameter:
                self.bind(parameter)
            self.descend(node, parameter, body)
            chain = self._body(body)
            if node.type == "getter" and not is_typed:
                self.yields(chain, body or node)

    on_getter = on_setter = _accessor

    def _mark_abstract(self, owner: Draft, has_body: bool) -> None:
        if "abstract" in self.draft.flags or (owner.kind == "interface" and not has_body):
            self.draft.flags.add("bodiless")

    def _is_in_class(self, node: Node) -> bool:
        return node.parent is not None and node.parent.type in _BODIES

    def _types_around(self, node: Node, name: Node) -> tuple[Node | None, Node | None]:
        """The types before and after a declaration's name."""
        types = [part for part in node.children if part.type in TYPE_NODES]
        before = (part for part in types if part.start_byte < name.start_byte)
        after = (part for part in types if part.start_byte > name.start_byte)
        return next(before, None), next(after, None)

    @contextmanager
    def _extending(self, extended: Node | None) -> Iterator[None]:
        if extended is None:
            yield
            return
        self.draft.flags.add("extension")
        with self.receiving(THIS, self.instance(extended), extended):
            yield

    def on_constructor_invocation(self, node: Node) -> None:
        """Of an annotation."""
        listed = child(node, "value_arguments")
        self.descend(node, listed)
        list(self.arguments(listed))


def _is_vararg(modifiers: Node | None) -> bool:
    return any(child(part, "vararg") for part in parts(modifiers))
