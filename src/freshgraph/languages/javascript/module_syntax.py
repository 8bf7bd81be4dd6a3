"""TypeScript and JavaScript: imports, and exports that name what is defined elsewhere."""

from tree_sitter import Node

from freshgraph.languages.javascript.calls import CallReader
from freshgraph.outline.model import Export
from freshgraph.outline.nodes import child, field, line_of, parts


class ModuleReader(CallReader):
    def list_exports(self) -> list[Export]:
        locals_ = {export.local for export in self.exports}
        for draft in self.drafts:
            if not draft.parent and draft.name in locals_ and not {"local", "test"} & draft.flags:
                draft.flags.add("exported")
        return list({export.name: export for export in reversed(self.exports)}.values())[::-1]

    def export(self, name: str, local: str, node: Node) -> None:
        self.exports.append(Export(name, local, line_of(node)))

    def unquoted(self, node: Node | None) -> str:
        return self.text(node).strip("\"'`")

    def on_import_statement(self, node: Node) -> None:
        required = child(node, "import_require_clause")
        module = self.unquoted(field(required or node, "source"))
        typed = "type" if child(node, "type", "typeof") else ""
        clause = required or child(node, "import_clause")
        if clause is None:
            # Imported for its effect, so its place among the statements counts.
            self.tokens.append(module)
            self.add_import(module, "", "", node)
        for part in parts(clause):
            if part.type == "identifier":
                self.add_import(module, "" if required else "default", self.text(part), part, typed)
            elif part.type == "namespace_import":
                self.add_import(module, "", self.text(child(part, "identifier")), part, typed)
            elif part.type == "named_imports":
                for item in parts(part):
                    own = "type" if child(item, "type", "typeof") else typed
                    self.add_import(module, *self._specifier(item), item, own)

    def _specifier(self, node: Node) -> tuple[str, str]:
        name = self.unquoted(field(node, "name"))
        return name, self.unquoted(field(node, "alias")) or name

    def export_list(self, node: Node) -> None:
        """`export { a as b }`, with or without `from`, and `export * from`."""
        source, clause = field(node, "source"), child(node, "export_clause")
        module = self.unquoted(source)
        typed = "type" if child(node, "type") else ""
        top = self.draft is self.module
        for item in parts(clause):
            name, alias = self._specifier(item)
            if source:
                own = "type" if child(item, "type") else typed
                self.add_import(module, name, alias, item, own, "reexport", "unbound")
            if top:
                self.export(alias, "" if source else name, item)
        if source and clause is None:
            alias = self.unquoted(next(iter(parts(child(node, "namespace_export"))), None))
            self.add_import(module, "" if alias else "*", alias, node, typed, "reexport", "unbound")
            if alias and top:
                self.export(alias, "", node)

    def loaded(self, node: Node | None) -> str | None:
        """The module that `require("a")` or `await import("a")` names."""
        awaited = node is not None and node.type == "await_expression"
        call = parts(node)[0] if awaited and parts(node) else node
        if call is None or call.type != "call_expression":
            return None
        wanted = "import" if awaited else "require"
        return self.named_module(call) if self.text(field(call, "function")) == wanted else None

    def named_module(self, call: Node) -> str | None:
        first = next(iter(parts(field(call, "arguments"))), None)
        plain = first and first.type in ("string", "template_string")
        return self.unquoted(first) if plain and not child(first, "template_substitution") else None

    def import_by_call(self, target: Node, value: Node | None) -> bool:
        """Take in `const a = require("a")` and its destructured forms."""
        module = self.loaded(value)
        if module is None:
            return False
        names = []
        for part in parts(target) if target.type == "object_pattern" else [target]:
            inner = field(part, "value")
            if part.type == "identifier":
                names.append(("", self.text(part), part))
            elif part.type == "shorthand_property_identifier_pattern":
                names.append((self.text(part), self.text(part), part))
            elif part.type == "pair_pattern" and inner and inner.type == "identifier":
                names.append((self.unquoted(field(part, "key")), self.text(inner), part))
            else:
                return False
        for name, bound, part in names:
            self.scope.outside.add(bound)
            self.add_import(module, name, bound, part, "require")
        return bool(names)

    def on_identifier(self, node: Node) -> str:
        name = super().on_identifier(node)
        if name in ("exports", "module"):
            self.eventually(name, node, lambda chain: self._opened(chain, node))
        return name

    def _opened(self, chain: str, node: Node) -> None:
        """A CommonJS module that is handled in any way that we do not follow may export more."""
        whole = self.source.startswith((b"exports", b"module.exports"), node.start_byte)
        if whole and chain in ("exports", "module"):
            self.flags.update(("open", "commonjs"))
