"""Documents that mention a symbol."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.program import Program
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE

_HISTORY = re.compile(r"(?:^|/)(?:change(?:s|log)|history|news|release[-_s])[^/]*(?:$|/)", re.I)
_PARTICULAR = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")
# In reStructuredText and AsciiDoc: a name in backticks, or after a directive.
_MARKED = re.compile(r"(?:`|:: |<)[~!]?([\w.]{1,200})(?:\(\))?(?=[`>\n])")
_MOST_TEXTS = 2000


class Documents:
    def __init__(self, project: Program) -> None:
        self._project = project

    def mentions(self, symbol: Symbol) -> Iterator[Reference]:
        """Each document's first mention. A plain word counts only after its class or module."""
        name = symbol.definition.short
        if name == MODULE or self._project.is_test_code(symbol):
            return
        seen = set()
        for user, line, before in (*self._in_outlines(name), *self._in_texts.get(name, ())):
            if (
                user.path not in seen
                and not _HISTORY.search(user.path)
                and self._means(symbol, before)
            ):
                seen.add(user.path)
                yield Reference(user, symbol, line, "mentions", "name")

    def _means(self, symbol: Symbol, before: str) -> bool:
        path, definition = symbol
        last = before.rpartition(".")[2]
        if definition.parent and last:
            if last.lower() == definition.parent.rpartition(".")[2].lower():
                return True
        elif last in re.split(r"[/.]", path):
            return True
        elif last:
            return False
        files = self._project.mentions.defining(definition.short)
        others = (other for other in files if other != path and not language_of(other).is_document)
        return bool(_PARTICULAR.search(definition.short)) and not any(others)

    def _in_outlines(self, name: str) -> Iterator[tuple[Symbol, int, str]]:
        for path in self._project.mentions.using(name):
            if language_of(path).is_document:
                for section in self._project.outline(path).code():
                    for use in section.uses_of(name):
                        yield Symbol(path, section), use.line, use.receiver

    @cached_property
    def _in_texts(self) -> dict[str, list[tuple[Symbol, int, str]]]:
        languages = ((path, language_of(path)) for path in self._project.visible.files)
        paths = [path for path, each in languages if each.is_document and each.level == "none"]
        paths = sorted(paths)[:_MOST_TEXTS]
        self._project.load(paths)
        found: dict[str, list[tuple[Symbol, int, str]]] = {}
        for path, text in zip(paths, self._project.texts(paths), strict=True):
            whole, line, last = Symbol(path, self._project.outline(path).module), 1, 0
            for match in _MARKED.finditer(text):
                line, last = line + text.count("\n", last, match.start()), match.start()
                before, _, name = match[1].rpartition(".")
                found.setdefault(name, []).append((whole, line, before))
        return found
