"""Jest and Vitest: the path of a module that a test replaces."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.javascript.absent_files import is_absent
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.target import Symbol, Target
from freshgraph.paths import folder_of
from freshgraph.text import word_set

_RUNNERS = ("jest", "vi", "vitest")
_VERBS = word_set("""
    createMockFromModule doMock doUnmock importActual importMock mock requireActual requireMock
    setMock unmock unstable_mockModule
""")


class Mocks(Framework):
    def links(self, symbol: Symbol) -> Iterator[Link]:
        path, definition = symbol
        if _VERBS.isdisjoint(definition.attributes):
            return
        for call in definition.calls:
            first = call.argument(0)
            if call.receiver not in _RUNNERS or call.name not in _VERBS or not first:
                continue
            if not first.text or "virtual" in call.keywords:
                continue
            if self.program.lookup(*symbol, call.receiver).found:  # one of ours, not the runner
                continue
            if file := self._files.find(folder_of(path), first.text):
                module = Symbol(file, self.program.outline(file).module)
                yield Link(first.text, call.line, Target("symbol", (module,)))
            elif is_absent(self.program, self._files, path, first.text):
                # Vitest lets a factory stand for a module that does not exist.
                is_certain = call.receiver == "jest" or len(call.positional) == 1
                absence = f"`{first.text}` names no file that git tracks"
                yield Link(first.text, call.line, Target("missing"), absence, is_certain)

    @cached_property
    def _files(self) -> ScriptFiles:
        return ScriptFiles(self.program)
