"""One pass over a syntax tree that hashes code and collects definitions and uses.

A reader subclasses Walker with an `on_<node type>` method for each node that means something.
Such a method returns the chain of the node's value, if it has one, and must get every child
into the tokens, most simply through `descend`: what is left out cannot be seen to change.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from freshgraph.outline import comments
from freshgraph.outline.calls import Argument, Call
from freshgraph.outline.draft import OWN_NAME, Draft
from freshgraph.outline.model import (
    MODULE,
    UNKNOWN,
    Export,
    Import,
    Kind,
    Level,
    Outline,
    Parameter,
    ParameterKind,
)
from freshgraph.outline.nodes import last_line_of, line_of
from freshgraph.outline.scanner import Scanner
from freshgraph.outline.scopes import FIXED, OWN, Binding, Scope, called, joined

# The second part is for the patterns and formats of file names, such as "*.{md,txt}" or "%s.csv".
_NAME_OR_PATH = re.compile(
    r"[\w./:@$#~-]*[^\W\d][\w./:@$*-]*|[\w./*?%{},@~-]+\.(?:[\w*?]+|\{[\w,]+\})"
)
_STRONGEST_FIRST = "cwrCWRtT"  # of the kinds of use; a capital is guarded
_LONGEST_STRING = 160

# The holder, the scope, the byte offset, the line, the name, the receiver and the kind's letter.
_Use = tuple[Draft, Scope, int, int, str, str, str]


class Walker(Scanner):
    LEVEL: ClassVar[Level] = "full"
    ALWAYS_REPAIRS: ClassVar[bool] = False  # the grammar misreads some code without an error

    @staticmethod
    def repair(source: bytes) -> bytes:
        """Rewrite valid code that the grammar cannot parse, keeping every offset."""
        return source

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(source)
        self.language = language
        self.module = Draft(MODULE, MODULE, "", "module", 1, 1, source.count(b"\n"))
        self.drafts: list[Draft] = []
        self.imports: list[Import] = []
        self.exports: list[Export] = []
        self.package = ""
        self.flags: set[str] = set()
        self.draft = self.module  # the innermost definition
        self.holder = self.module  # the innermost one that is not local
        self.tokens = self.module.body
        self.scope = Scope(None, "file")
        self.guarded = False
        self.conditional = False
        self._uses: list[_Use] = []
        self._calls: list[tuple[_Use, list[Argument], set[str]]] = []
        self.later: list[Callable[[], object]] = []

    def read(self, root: Node) -> Outline:
        self.read_file(root)
        for step in self.later:
            step()
        self.later.clear()  # they refer back to us, which would keep the syntax tree alive
        self._settle_uses()
        self._settle_calls()
        code = (child for child in root.children if "comment" not in child.type)
        first = next((child for child in code if "bang" not in child.type), None)
        first_line = line_of(first) if first else self.module.end + 1
        comments.attach(sorted(set(self.comments)), self.module, self.drafts, first_line)
        exports = self.list_exports()
        return Outline(
            self.language,
            self.LEVEL,
            self.package,
            "",
            " ".join(sorted(self.flags)),
            self.module.finish(),
            [draft.finish() for draft in self.drafts],
            self.imports,
            exports,
        )

    def read_file(self, root: Node) -> None:
        self.each(root)

    def list_exports(self) -> list[Export]:
        own = (d for d in self.drafts if not d.parent and "exported" in d.flags)
        found = [*(Export(d.name, d.name, d.line) for d in own), *self.exports]
        return list({export.name: export for export in reversed(found)}.values())[::-1]

    # Uses

    def literal(self, text: str) -> None:
        self.tokens.append('"' + text)
        if len(text) <= _LONGEST_STRING and _NAME_OR_PATH.fullmatch(text):
            self.holder.strings.add(text)

    def use(self, node: Node, receiver: str = "", code: str = "r") -> str:
        """Record the name in `node` as used, and return its chain."""
        name = self.source[node.start_byte : node.end_byte].decode()
        own = name == self.draft.short and receiver in (
            (OWN, FIXED, "self", "this") if self.draft.kind == "method" else ("", FIXED)
        )
        self.tokens.append(OWN_NAME if own else name)
        self.record(node, name, receiver, code)
        return joined(receiver, name) if receiver else name or UNKNOWN

    def record(self, node: Node, name: str, receiver: str, code: str) -> None:
        if name:
            code = code.upper() if self.guarded else code
            line = node.start_point[0] + 1
            self._uses.append(
                (self.holder, self.scope, node.start_byte, line, name, receiver, code)
            )

    def member(self, node: Node, owner: Node | None, name: Node | None, code: str = "r") -> str:
        receiver = self.visit(owner) or UNKNOWN
        if node.child_count > 3:
            self.each(node, owner, name)
        self.tokens.append(".")
        return self.use(name, receiver, code) if name else UNKNOWN

    def callee(self, node: Node | None) -> str:
        """Visit what is being called, and return the chain of the call's value."""
        chain = self.visit(node)
        self.mark(node, "c")
        return called(chain)

    def begin_call(self, function: Node | None, *flags: str) -> list[Argument]:
        """Record a call of what `callee` has just visited. Add its arguments to the list."""
        arguments: list[Argument] = []
        if function and self._uses:
            last = self._uses[-1]
            if last[2] + len(last[4].encode()) == function.end_byte:
                words = {*flags, "guarded" if self.guarded else ""} - {""}
                self._calls.append((last, arguments, words))
        return arguments

    def add_call(self, node: Node, chain: str, *flags: str) -> list[Argument]:
        """Like `begin_call`, for what works like a call of `chain` but is written another way."""
        arguments: list[Argument] = []
        receiver, _, name = chain.rpartition(".")
        if name.startswith(FIXED):
            receiver, name = FIXED, name[1:]
        if name and not chain.startswith(UNKNOWN):
            site = self.holder, self.scope, node.start_byte, line_of(node), name, receiver, "c"
            self._calls.append(
                (site, arguments, {*flags, "guarded" if self.guarded else ""} - {""})
            )
        return arguments

    def mark(self, node: Node | None, code: str) -> None:
        """Set the kind of the use that a node, just visited, ends with."""
        if node and self._uses:
            last = self._uses[-1]
            if last[2] + len(last[4].encode()) == node.end_byte:
                self._uses[-1] = (*last[:6], code.upper() if self.guarded else code)

    def _settle_uses(self) -> None:
        for holder, scope, offset, line, name, receiver, code in self._uses:
            if receiver:
                receiver = scope.expand(receiver, offset)
            elif binding := scope.find(name, offset):
                if binding.chain != f"{OWN}.{name}" or binding.scope.kind != "class":
                    continue
                receiver = OWN[1:]
            key = name, receiver, line
            holder.uses[key] = min(code, holder.uses.get(key, code), key=_STRONGEST_FIRST.index)

    def _settle_calls(self) -> None:
        for (holder, scope, offset, line, name, receiver, _), arguments, flags in self._calls:
            if not receiver and scope.find(name, offset):
                continue
            receiver = scope.expand(receiver, offset) if receiver else ""
            settled = [each._replace(chain=scope.expand(each.chain, offset)) for each in arguments]
            holder.calls.append(Call(name, receiver, line, settled, " ".join(sorted(flags))))

    # Scopes

    def bind(self, node: Node, chain: str | None = None, after: Node | None = None) -> None:
        """Make a name local: from the end of `after`, or else in the whole scope."""
        name = self.text(node)
        self.tokens.append(name)
        self.declare(name, chain, node.start_byte, after.end_byte if after else 0)

    def declare(self, name: str, chain: str | None, offset: int = 0, since: int = 0) -> None:
        if self.scope.kind != "file":
            binding = Binding(since, chain or UNKNOWN, self.scope, offset)
            self.scope.bindings.setdefault(name, []).append(binding)

    @contextmanager
    def scoped(self, kind: str = "block") -> Iterator[None]:
        outer = self.scope
        self.scope = Scope(outer, kind)
        yield
        self.scope = outer

    @contextmanager
    def guarding(self, guarded: bool = True) -> Iterator[None]:
        before = self.guarded
        self.guarded = before or guarded
        yield
        self.guarded = before

    def block(self, node: Node) -> None:
        with self.scoped():
            self.descend(node)

    def eventually(self, chain: str | None, node: Node, store: Callable[[str], object]) -> None:
        """Hand a chain to `store` once all local variables are known."""
        scope, offset = self.scope, node.start_byte
        self.later.append(lambda: store(scope.expand(chain or UNKNOWN, offset)))

    def yields(self, chain: str | None, node: Node) -> None:
        """Set what the current definition returns or holds."""
        draft = self.draft
        self.eventually(chain, node, lambda found: setattr(draft, "result", found))

    def returned(self, chain: str | None, node: Node) -> None:
        """Without a declared type, a function returns what all its `return`s agree on."""
        draft = self.draft
        if draft.returns or "async" in draft.flags:
            return

        def store(found: str) -> None:
            draft.result = found if draft.result in ("", found) else UNKNOWN

        self.eventually(chain, node, store)

    def extends(self, chain: str | None, node: Node) -> None:
        self.eventually(chain, node, self.draft.bases.append)

    def assign_field(self, owner: Draft, name: str, chain: str | None, node: Node) -> None:
        def store(found: str) -> None:
            if owner.fields.setdefault(name, found) != found:
                owner.fields[name] = UNKNOWN

        self.eventually(chain, node, store)

    # Definitions

    @property
    def in_function(self) -> bool:
        return self.scope.local

    @contextmanager
    def define(
        self, name: Node | str, kind: Kind, span: Node, parent: str | None = None, dot: str = "."
    ) -> Iterator[Draft]:
        """Open a definition. Tokens go to its signature until `begin_body`."""
        outer = self.draft, self.holder, self.tokens, self.conditional
        short = name if isinstance(name, str) else self.flat(name)
        if parent is None:
            parent = "" if self.draft is self.module else self.draft.name
        line = line_of(span if isinstance(name, str) else name)
        qualified = parent + dot + short if parent else short
        draft = Draft(qualified, short, parent, kind, line, line_of(span), last_line_of(span))
        if self.conditional:
            # The branch that holds it is a fact about the code around it.
            self.tokens.append(short)
            draft.flags.add("conditional")
        if "test" in self.draft.flags:
            draft.flags.add("test")
        if self.in_function and (kind not in ("suite", "test") or "local" in self.draft.flags):
            draft.flags.add("local")
        else:
            self.holder = draft
        self.drafts.append(draft)
        self.draft, self.tokens, self.conditional = draft, draft.head, False
        yield draft
        self.draft, self.holder, self.tokens, self.conditional = outer

    def begin_body(self, node: Node, body: Node | None, start: int | None = None) -> None:
        """Close the signature, which is the text of `node` before `body`."""
        end = body.start_byte if body else node.end_byte
        text = self.between(node.start_byte if start is None else start, end)
        self.draft.signature = text.removesuffix("=>").rstrip(" :;,")
        self.tokens = self.draft.body

    def parameter(self, name: Node | None, type_: Node | None, rest: bool = False) -> None:
        kind: ParameterKind = "rest" if rest else "plain"
        self.draft.parameters.append(Parameter(self.flat(name), self.flat(type_), "", kind))

    def add_import(self, module: str, name: str, bound: str, node: Node, *flags: str) -> None:
        scope = "" if self.holder is self.module else self.holder.name
        words = " ".join(sorted(filter(None, {*flags, "guarded" if self.guarded else ""})))
        self.imports.append(Import(module, name, bound, line_of(node), scope, words))
        if scope or (self.conditional and "type" not in flags):
            self.tokens += ("import", module, name, bound)
