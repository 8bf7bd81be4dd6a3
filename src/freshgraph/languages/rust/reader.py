"""Rust: items, attributes and `use`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.languages.rust.expressions import ValueReader
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN, Export, Kind
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scopes import FIXED, joined

# Derived code calls what such a key of an attribute names, as in `#[serde(default = "a::f")]`.
_PATH_IN_STRING = re.compile(
    r"\b(?:\w*with|default|from|try_from|into|getter|function|custom|skip_serializing_if)"
    r'\s*=\s*"(\w+(?:::\w+)*)"'
)
_TEST = re.compile(r"(?:\w+::)*(?:\w+_)?(?:test|bench|rstest|test_case)\b|cfg\((?:all\()?test\b")
_PATH = re.compile(r'path ?= ?"([^"]+)"')
_HARMLESS = ("allow", "cfg(test)", "doc", "macro_use", "path")  # on a `mod`
_LISTS = ("source_file", "declaration_list", "field_declaration_list", "enum_variant_list")
_ITEMS = ("_item", "macro_definition", "associated_type", "field_declaration", "enum_variant")
_DECLARATIONS = ("function_signature_item", "associated_type")


class Reader(ValueReader):
    _attributes: tuple[Node, ...] = ()  # those above the item that comes next

    def read_file(self, root: Node) -> None:
        self._items(root)

    def _items(self, node: Node | None) -> None:
        pending: list[Node] = []
        for part in node.named_children if node else ():
            if part.type == "attribute_item":
                pending.append(part)
                continue
            if not part.is_extra and part.type.endswith(_ITEMS):
                self._attributes, pending = tuple(pending), []
            elif not part.is_extra:
                self._visit_attributes(pending)
                pending = []
                if (child(part, "macro_invocation") or part).type == "macro_invocation":
                    self._macro_items()
            self.visit(part)
            self._visit_attributes(list(self._take_attributes()))

    def _macro_items(self) -> None:
        """A macro call among items may define any name there."""
        self.draft.flags.add("dynamic")
        if self.draft is self.module:
            self.flags.add("open")

    def _take_attributes(self) -> tuple[Node, ...]:
        found, self._attributes = self._attributes, ()
        return found

    def _visit_attributes(self, attributes: list[Node]) -> None:
        with self.guarding():
            for attribute in attributes:
                self.visit(attribute)

    def on_attribute(self, node: Node) -> None:
        with self.guarding():
            self.descend(node)
            for path in _PATH_IN_STRING.findall(self.text(node)):
                receiver = ""
                for name in path.split("::"):
                    self.record(node, name, receiver, "r")
                    receiver = f"{receiver}.{name}".lstrip(".")

    @contextmanager
    def _item(self, node: Node, kind: Kind, name: Node | str | None = None) -> Iterator[Draft]:
        outer, attributes = self.draft, self._take_attributes()
        parent = outer.parent if outer.kind == "impl" else None
        with self.define(name or field(node, "name") or node, kind, node, parent) as draft:
            self._visit_attributes(list(attributes))
            draft.decorators = [self.flat(child(found, "attribute")) for found in attributes]
            draft.start = min([draft.start, *map(line_of, attributes)])
            draft.flags.update("test" for text in draft.decorators if _TEST.match(text))
            visibility = self.flat(child(node, "visibility_modifier"))
            # What a trait, its impl or an enum holds is as visible as that is.
            inherits = outer.kind == "interface" or node.type == "enum_variant"
            inherits = inherits or (outer.kind == "impl" and "trait" in outer.flags)
            if visibility == "pub" or inherits or "macro_export" in draft.decorators:
                draft.flags.update(("exported", "pub"))
            elif visibility:
                draft.flags.add("exported")
                draft.flags.update(["upward"] if visibility == "pub(super)" else [])
            has_value = field(node, "value") is not None
            if node.type in _DECLARATIONS or (node.type == "const_item" and not has_value):
                draft.flags.add("bodiless")
            if outer.kind == "impl" and "trait" in outer.flags:
                self.later.append(lambda: draft.bases.extend(outer.bases))
            with self.scoped("function" if kind in ("function", "method") else "members"):
                yield draft
        if self.in_function and outer.kind != "impl":
            self.declare(draft.short, None)

    def on_function_item(self, node: Node) -> None:
        member = self.draft.kind in ("impl", "interface")
        body, returns = field(node, "body"), field(node, "return_type")
        with self._item(node, "method" if member else "function") as draft:
            self.each(node, field(node, "name"), body, child(node, ";"))
            for part in parts(field(node, "parameters")):
                if part.type in ("parameter", "self_parameter"):
                    self.parameter(field(part, "pattern") or part, field(part, "type"))
                elif part.type in ("attribute_item", "variadic_parameter"):
                    draft.flags.add("variadic")
                else:  # a trait of the 2015 edition may give the type alone
                    self.parameter(None, part)
            chain = self.instance(returns)
            if child(child(node, "function_modifiers"), "async"):
                draft.flags.add("async")
                chain = joined(chain, "<awaitable>")
            self.yields(chain, node)
            draft.returns = self.flat(returns)
            self.begin_body(node, body)
            self.each(body)

    on_function_signature_item = on_function_item

    def on_struct_item(self, node: Node) -> None:
        body = field(node, "body")
        listed = body if body and body.type in _LISTS else None
        with self._item(node, "interface" if node.type == "trait_item" else "class"):
            self.each(node, field(node, "name"), listed)
            if node.type == "struct_item" and not listed:
                self._list_fields(body)
            if node.type in ("enum_item", "union_item"):
                self.draft.flags.add(node.type.removesuffix("_item"))
            for bound in parts(field(node, "bounds")):
                if bound.type != "lifetime":
                    self.extends(self.type_name(bound), bound)
            self.begin_body(node, listed)
            self._items(listed)

    def _list_fields(self, body: Node | None) -> None:
        """Keep the fields of a variant or a tuple struct as its parameters."""
        draft = self.draft
        draft.flags.add("unit" if body is None else "record" if body.type in _LISTS else "tuple")
        for part in parts(body):
            if part.type == "attribute_item" and "cfg" in self.text(part):
                draft.flags.add("variadic")
            elif part.type not in ("attribute_item", "visibility_modifier"):
                is_named = part.type == "field_declaration"
                name = field(part, "name") if is_named else None
                declared = field(part, "type") if is_named else part
                key = self.text(name) or f"<{len(draft.parameters)}>"
                self.assign_field(draft, key, self.instance(declared), part)
                self.parameter(name, declared)

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def on_field_declaration(self, node: Node) -> None:
        if self.draft.kind != "class":
            self.descend(node)
        else:
            self._value(node, "attribute")

    def on_enum_variant(self, node: Node) -> None:
        self._value(node, "attribute")

    def on_const_item(self, node: Node) -> None:
        self._value(node, "attribute" if self.draft.kind in ("impl", "interface") else "variable")

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> None:
        self._value(node, "type")

    on_associated_type = on_type_item

    def _value(self, node: Node, kind: Kind) -> None:
        value, declared = field(node, "type" if kind == "type" else "value"), field(node, "type")
        with self._item(node, kind) as draft:
            self.each(node, field(node, "name"), value, child(node, "="))
            self.tokens = draft.body
            self.visit(value)
            self.begin_body(node, None)
            if node.type == "enum_variant":
                self._list_fields(field(node, "body"))
            elif kind == "type":
                self.extends(self.type_name(declared), node)
            else:
                draft.returns = self.flat(declared)
                self.yields(self.instance(declared), node)

    def on_impl_item(self, node: Node) -> None:
        trait, target, body = field(node, "trait"), field(node, "type"), field(node, "body")
        chain = self.type_name(target).lstrip(FIXED)
        owner = self.flat(target) if chain == UNKNOWN else chain.rpartition(".")[2]
        with self._item(node, "impl", f"impl {self.flat(trait)}".strip()) as draft:
            draft.parent = f"{draft.parent}.{owner}" if draft.parent else owner
            draft.name = f"{draft.parent}.{draft.short}"
            self.each(node, body)
            self.yields(self.instance(target), node)
            if trait:
                draft.flags.update(["trait", "negative"] if child(node, "!") else ["trait"])
                self.extends(self.type_name(trait), node)
            self.begin_body(node, body)
            outer = self._own
            # `impl Trait for io::Error` is not about an `Error` of this file.
            if "." in chain or self.scope.find(chain, node.end_byte):
                self._own = self.type_name(target)
            self._items(body)
            self._own = outer

    def on_macro_definition(self, node: Node) -> None:
        with self._item(node, "macro") as draft, self.guarding():
            draft.signature = f"macro_rules! {draft.short}"
            self.tokens = draft.body
            self.each(node, field(node, "name"))

    def on_foreign_mod_item(self, node: Node) -> None:
        self._visit_attributes(list(self._take_attributes()))
        self.each(node, field(node, "body"))
        self._items(field(node, "body"))

    # Modules

    def on_mod_item(self, node: Node) -> None:
        body = field(node, "body")
        if body:
            with self._item(node, "module"):
                self.each(node, field(node, "name"), body)
                self.begin_body(node, body)
                self._items(body)
            return
        name = self.text(field(node, "name"))
        texts = [self.flat(child(found, "attribute")) for found in self._attributes]
        path = next((match[1] for text in texts if (match := _PATH.search(text))), "")
        flags = ["mod", "path" if path else "", *self._visibility(node)]
        flags += ("test" for text in texts if _TEST.match(text))
        flags += ("attributed" for text in texts if not text.startswith(_HARMLESS))
        self.add_import(path or name, "", name, node, *flags)

    def _visibility(self, node: Node) -> list[str]:
        visibility = self.flat(child(node, "visibility_modifier"))
        extent = {"pub": "pub", "pub(super)": "upward"}.get(visibility, "")
        return ["reexport", extent] if visibility else []

    def on_use_declaration(self, node: Node) -> None:
        argument = field(node, "argument")
        is_absolute = self.text(argument).startswith("::")
        self._use_tree(argument, [], [*self._visibility(node), "absolute" if is_absolute else ""])

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = self.text(field(node, "name"))
        alias = self.text(field(node, "alias")) or name
        self.add_import(name, "", alias, node, "crate", *self._visibility(node))

    def _use_tree(self, node: Node | None, prefix: list[str], flags: list[str]) -> None:
        if node is None:
            return
        if node.type == "scoped_use_list":
            self._use_tree(field(node, "list"), prefix + self._path(field(node, "path")), flags)
        elif node.type == "use_list":
            for part in parts(node):
                self._use_tree(part, prefix, flags)
        else:
            path = prefix + self._path(field(node, "path") if field(node, "alias") else node)
            *module, name = (path[:-1] if path[1:] and path[-1] == "self" else path) or [""]
            bound = self.text(field(node, "alias")) or ("" if name == "*" else name)
            if self.in_function:
                self.scope.outside.add(bound)
            self.add_import(".".join(module) or name, name if module else "", bound, node, *flags)

    def _path(self, node: Node | None) -> list[str]:
        return [name for name in self.flat(node).replace(" ", "").split("::") if name]

    def list_exports(self) -> list[Export]:
        passed_on = (i for i in self.imports if i.reexport and i.bound and not i.scope)
        self.exports += (Export(found.bound, found.bound, found.line) for found in passed_on)
        return super().list_exports()
