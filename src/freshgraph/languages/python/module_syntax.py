"""Python: imports, `__all__`, strings, and the code that guards against a missing name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.outline.model import UNKNOWN, Export
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scanner import LONGEST_TEXT, unescaped
from freshgraph.outline.walker import Walker

_CATCHES = re.compile(r"\b(?:ImportError|ModuleNotFoundError|AttributeError|NameError)\b")
_CATCHES_ALL = re.compile(r"\b(?:Base)?Exception\b")
# A handler that takes the error, logs it or passes it on treats it as a failure, not as an answer.
_HANDLES = re.compile(r"Exception\)? as \w|\braise\b|\.exception\(")
# A test that expects another error by its name still fails on a call that does not fit.
_EXPECTS = re.compile(r"\bTypeError\b|[rR]aises(?!\w*\(\s*[\w.]*[a-z]Error\b)|\bwarns\b")
_LONGEST_PROBE = 2  # statements; around more, `except Exception` is no test for a name
_PROBES = re.compile(r"\b(?:hasattr|getattr|find_spec|version_info|globals|dir|PY[23]\w*)\b")
_DOTTED = re.compile(r"[^\W\d][\w.]*")
_LITERALS = (b"Literal", b"t.Literal", b"typing.Literal")
_TYPE_LAYOUT = re.compile(r"[ ()\\]")
_LITERAL_TEST = re.compile(r"""(\w+) (?:== ?["']\w+["']|in [({\[](?: ?["']\w+["'],?)+ ?[)}\]])""")
_NAMESPACE_CALLS = ("globals()", "exec()")


class ModuleReader(Walker):
    PUNCTUATED = frozenset({"format_specifier"})

    in_type = False
    expecting = False  # the code expects that a call may be refused
    _type_checking = False
    _catching_all = False

    @contextmanager
    def expecting_errors(self, expecting: bool) -> Iterator[None]:
        before = self.expecting
        self.expecting = before or expecting
        yield
        self.expecting = before

    def list_exports(self) -> list[Export]:
        if any(d.name == "__getattr__" and "literal" not in d.flags for d in self.drafts):
            self.flags.add("open")
        if "listed" in self.flags:
            return list({export.name: export for export in self.exports}.values())
        passed_on = (found for found in self.imports if found.reexport and not found.scope)
        self.exports += (Export(found.bound, found.bound, found.line) for found in passed_on)
        return super().list_exports()

    def read_all(self, node: Node) -> bool:
        """Take in a statement that builds `__all__`. True if nothing is left to visit."""
        if self.draft is not self.module or not self.source.startswith(b"__all__", node.start_byte):
            return False
        target = self.text(node.children[0])
        if target not in ("__all__", "__all__.extend", "__all__.append"):
            return False
        value = field(node, "right") or next(iter(parts(field(node, "arguments"))), None)
        listed = value and value.type in ("list", "tuple", "expression_list", "set")
        items = parts(value) if listed else [value] if value else []
        names = [self.plain_string(item) for item in items]
        for name, item in zip(names, items, strict=True):
            if name:
                self.exports.append(Export(name, name, line_of(item)))
        if None in names:
            self.flags.add("computed")
            self.flags.discard("listed")
            self.visit(value)
        elif "computed" not in self.flags:
            self.flags.add("listed")
        return True

    def answers_only_literals(self, body: Node | None, parameter: str) -> bool:
        """Whether a `__getattr__` is a row of `if name == "a":` that ends in `raise`."""
        statements = parts(body)
        for branch in statements[:-1]:
            if branch.type.startswith("import") or self.text(branch).startswith(('"', "'")):
                continue
            test = _LITERAL_TEST.fullmatch(self.flat(field(branch, "condition")))
            if not test or test[1] != parameter or field(branch, "alternative"):
                return False
        return bool(statements) and statements[-1].type == "raise_statement"

    def notice_call(self, chain: str, node: Node) -> None:
        if chain in _NAMESPACE_CALLS or (
            self.scope.kind == "file" and chain in ("locals()", "vars()", "setattr()")
        ):
            self.flags.add("open")
        elif chain.endswith(("import_module()", "__import__()", "importorskip()")):
            first = next(iter(parts(field(node, "arguments"))), None)
            if first and (module := self.plain_string(first)):
                self.add_import(module, "", "", node, "dynamic", "guarded")

    # Imports

    def on_import_statement(self, node: Node) -> None:
        for part in node.children_by_field_name("name"):
            module, alias = self._aliased(part)
            root = module.partition(".")[0]
            self._import(module, "", alias or root, part, "" if alias else "root", alias == module)

    def on_import_from_statement(self, node: Node) -> None:
        module = "".join(self.text(field(node, "module_name")).replace("\\", "").split())
        if child(node, "wildcard_import"):
            self._import(module, "*", "", node, "", False)
        for part in node.children_by_field_name("name"):
            name, alias = self._aliased(part)
            self._import(module, name, alias or name, part, "", alias == name)

    def _aliased(self, node: Node) -> tuple[str, str]:
        name = self.text(field(node, "name") or node)
        return "".join(name.split()), self.text(field(node, "alias"))

    def _import(self, module: str, name: str, bound: str, at: Node, flag: str, same: bool) -> None:
        self.scope.outside.add(bound)
        guarded = "guarded" if self._catching_all else ""
        typed = "type" if self._type_checking else ""
        self.add_import(module, name, bound, at, flag, typed, guarded, "reexport" if same else "")

    def on_future_import_statement(self, node: Node) -> None:
        self.tokens += sorted(self.text(name) for name in node.children_by_field_name("name"))

    # Guards

    def on_if_statement(self, node: Node) -> None:
        condition, then = field(node, "condition"), field(node, "consequence")
        test = self.text(condition)
        before = self.conditional, self._type_checking
        if test.rpartition(".")[2] == "TYPE_CHECKING" and self.scope.kind == "file":
            self._type_checking = True
            self.each(then)
            self._type_checking = before[1]
            for part in node.named_children:
                if part not in (condition, then):
                    self.visit(part)
            return
        self.conditional = not self.in_function
        with self.guarding(_PROBES.search(test) is not None):
            self.descend(node)
        self.conditional = before[0]

    def on_conditional_expression(self, node: Node) -> None:
        text = self.source[node.start_byte : min(node.end_byte, node.start_byte + 500)]
        with self.guarding(b"hasattr" in text):
            self.descend(node)

    on_boolean_operator = on_conditional_expression

    def on_try_statement(self, node: Node) -> None:
        clauses = [parts(part) for part in node.children if part.type == "except_clause"]
        caught = " ".join("Exception" if len(each) == 1 else self.text(each[0]) for each in clauses)
        catches_all = _CATCHES_ALL.search(caught) is not None
        is_probe = catches_all and len(parts(field(node, "body"))) <= _LONGEST_PROBE
        if is_probe and any(_HANDLES.search(self.text(part)) for each in clauses for part in each):
            is_probe = False
        before = self.conditional, self._catching_all
        self.conditional, self._catching_all = not self.in_function, before[1] or catches_all
        guarded = is_probe or _CATCHES.search(caught) is not None
        with self.guarding(guarded), self.expecting_errors(_EXPECTS.search(caught) is not None):
            self.descend(node)
        self.conditional, self._catching_all = before

    def on_with_statement(self, node: Node) -> None:
        clause = self.text(child(node, "with_clause"))
        guarded = bool(_CATCHES.search(clause) or _CATCHES_ALL.search(clause))
        with self.guarding(guarded), self.expecting_errors(_EXPECTS.search(clause) is not None):
            self.descend(node)

    # Strings and annotations

    def on_type(self, node: Node) -> None:
        before, first = self.in_type, len(self.tokens)
        self.in_type = not self.source.startswith(_LITERALS, node.start_byte)
        self.through(node)
        self.in_type = before
        # The grammar reads a type in parentheses as an expression, so its text is steadier.
        if node.end_byte - node.start_byte <= LONGEST_TEXT:
            self.tokens[first:] = [_TYPE_LAYOUT.sub("", self.flat(node)).replace("'", '"')]

    def on_string(self, node: Node) -> None:
        opening = self.text(node.children[0])
        prefix = opening.rstrip("\"'")
        start, end = node.children[0].end_byte, node.end_byte - len(opening) + len(prefix)
        if flags := prefix.lower().replace("u", ""):
            self.tokens.append(flags)
        # Text goes by offsets, since the grammar counts a raw string's last escape as its end.
        for part in node.named_children if "f" in flags or "t" in flags else ():
            if part.type == "interpolation":
                self._text(node, start, part.start_byte, flags)
                self.visit(part)
                start = part.end_byte
        self._text(node, start, end, flags)
        self.tokens.append('"')

    def _text(self, node: Node, start: int, end: int, flags: str) -> None:
        text = self.source[start:end].decode("utf-8", "ignore")
        self.literal(text if "r" in flags else unescaped(text))
        if self.in_type:
            self._quoted_type(node, text)

    def _quoted_type(self, node: Node, text: str) -> None:
        # It may be any text, as in `Annotated[int, "size"]`, so it proves no break.
        with self.guarding():
            for dotted in _DOTTED.findall(text):
                receiver = ""
                for name in filter(None, dotted.split(".")):
                    self.record(node, name, receiver, "t")
                    receiver = f"{receiver}.{name}" if receiver else name

    def on_concatenated_string(self, node: Node) -> None:
        whole = [self.plain_string(part) for part in parts(node)]
        if None in whole or any(self.source[part.start_byte] not in b"\"'" for part in parts(node)):
            self.descend(node)
            return
        for part in node.named_children:
            if part.is_extra:
                self.visit(part)
        self.literal(unescaped("".join(filter(None, whole))))
        self.tokens.append('"')

    def plain_string(self, node: Node) -> str | None:
        if node.type != "string" or child(node, "interpolation"):
            return None
        return self.text(child(node, "string_content"))

    def literal_text(self, node: Node) -> str | None:
        """The value of a string that is neither bytes nor holds an escape."""
        if node.type != "string" or node.end_byte - node.start_byte > LONGEST_TEXT:
            return None
        text, prefix = self.plain_string(node), self.text(node.children[0]).lower()
        if text is None or "b" in prefix or ("\\" in text and "r" not in prefix):
            return None
        return text

    def dotted(self, node: Node | None) -> str:
        text = "".join(self.text(node).split())
        return text if _DOTTED.fullmatch(text) else UNKNOWN
