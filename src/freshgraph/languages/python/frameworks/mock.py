"""What `unittest.mock` and pytest's `monkeypatch` are told to replace."""

import builtins
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.python import modules
from freshgraph.languages.target import Symbol
from freshgraph.outline.calls import Call

_PATCH = ("unittest.mock.patch", "mock.patch", "mock.mock.patch")
_NAMES = ("patch", "object", "setattr", "delattr")


class Mock(Framework):
    def links(self, symbol: Symbol) -> Iterator[Link]:
        definition = symbol.definition
        if not definition.strings:
            return
        for call in definition.calls:
            if call.name in _NAMES and self._patches(symbol, call):
                yield from self._link(symbol, call)

    def _patches(self, caller: Symbol, call: Call) -> bool:
        if {"create", "raising"} & {*call.keywords} or call.has("guarded") or call.has("expected"):
            return False
        if self.program.outside_name(caller, call.chain).removesuffix(".object") in _PATCH:
            return True
        fixtures = {parameter.name for parameter in caller.definition.parameters}
        if call.name in ("patch", "object"):
            return "mocker" in fixtures
        return "monkeypatch" in fixtures and bool(call.receiver)

    def _link(self, caller: Symbol, call: Call) -> Iterator[Link]:
        first, second = call.argument(0, "target"), call.argument(1, "attribute")
        if first and first.text and call.name != "object":
            text = first.text
            target = modules.dotted_target(self.program, caller.path, text)
        elif (
            first and second and second.text and second.text.isidentifier() and call.name != "patch"
        ):
            text = f"{first.chain}.{second.text}"
            target = self.program.lookup(*caller, text)
            if target.name != second.text and not target.found:
                return  # what is patched is missing itself
        else:
            return
        # `patch` lets a module lack a builtin, such as `open`.
        if target.kind == "missing" and hasattr(builtins, target.name):
            return
        line = self.program.line_with(caller, text.rpartition(".")[2], call.line)
        yield Link(text, line, target, modules.absence(target, text), modules.is_ours(target), True)
