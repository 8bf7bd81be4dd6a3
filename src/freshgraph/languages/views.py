"""Templates that code names by a string, often without their folder and their extension."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import folder_of, join, stem_of

_TEMPLATE = re.compile(
    r"(?:^|/)(?:views|templates|jsp)/(.+)"
    r"\.(?:ejs|ftlh?|gohtml|handlebars|hbs|html|jade|jsp|liquid|mustache|njk|pug|tmpl)$"
)
# Those of EJS, Pug, Nunjucks, Handlebars, Go and FreeMarker, and then Thymeleaf's.
_INCLUDE = re.compile(
    r"""(?:\b(?:include|extends|import|template)(?:\(| +)(?:file=|page=)?["']?|\{\{> *|~\{"""
    r"""|th:(?:replace|insert|include)="(?=\w))([\w./-]+)"""
)
_RENDERERS = ("render", "HTML", "ExecuteTemplate", "ModelAndView", "setViewName")


class Views(Framework):
    CAN_BREAK = False

    def links(self, symbol: Symbol) -> Iterator[Link]:
        definition = symbol.definition
        # A handler of Spring's returns the name of its view, which may be a constant.
        returns_view = "String" in definition.returns and any(
            each.module.startswith("org.springframework")
            for each in self.program.outline(symbol.path).imports
        )
        if self._by_name and (returns_view or any(map(definition.uses_of, _RENDERERS))):
            for text in definition.strings:
                if templates := self._named(text):
                    yield link_to(templates, self.program.line_with(symbol, text), "renders")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        if _TEMPLATE.search(target.path):
            stem, paths = stem_of(target.path), self.data_files()
            yield from self.code_using(longest_word(stem))
            texts = zip(paths, self.program.texts(paths), strict=True)
            yield from (self._whole(path) for path, text in texts if stem in text)

    def data_files(self) -> list[str]:
        return list(dict.fromkeys(path for paths in self._by_name.values() for path in paths))

    def data_links(self, path: str) -> Iterator[Link]:
        text = self.program.text(path)
        for match in _INCLUDE.finditer(text):
            beside = _TEMPLATE.search(join(folder_of(path), match[1]) + ".html")
            name = match[1].lstrip("/")
            included = (beside and self._named(beside[1])) or self._named(name)
            line = text.count("\n", 0, match.start()) + 1
            yield link_to(included or self._named(f"partials/{name}"), line, "includes")

    def _named(self, name: str) -> list[Symbol]:
        return [self._whole(path) for path in self._by_name.get(name, ())]

    def _whole(self, path: str) -> Symbol:
        return Symbol(path, self.program.outline(path).module)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.program.files:
            is_near = "views/" in path or "templates/" in path or "jsp/" in path
            if is_near and (match := _TEMPLATE.search(path)):
                for name in (match[1], path[match.start(1) :]):
                    by_name.setdefault(name, []).append(path)
        return by_name
