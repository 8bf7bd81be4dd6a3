"""The code that a template of Django or Jinja runs: its tags, filters, methods and properties."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.python.frameworks.templates import Templates, without_comments
from freshgraph.languages.target import Symbol

_TAG = re.compile(r"\{[{%].*?[%}]\}")
_NAME = re.compile(r"(\.|\| *|^\{%-? *)(\w+)|(\w+)\(")
_REGISTERING = (
    *("filter", "inclusion_tag", "simple_block_tag", "simple_tag", "tag"),
    *("app_template_filter", "app_template_global", "template_filter", "template_global"),
)
_GIVEN_NAME = re.compile(r"""(?:\bname ?= ?|(?<!inclusion_tag)\()["'](\w+)["']""")


class TemplateCode(Framework):
    CAN_BREAK = False

    def data_files(self) -> list[str]:
        return self._templates

    def data_links(self, path: str) -> Iterator[Link]:
        lines = without_comments(self.program.text(path)).split("\n")
        for number, line in enumerate(lines, 1):
            for match in (each for tag in _TAG.findall(line) for each in _NAME.finditer(tag)):
                if match[1] == ".":
                    yield link_to(self._only_member(match[2]), number, "runs", "name")
                else:
                    yield link_to(self._helpers.get(match[2] or match[3], ()), number, "runs")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        definition = target.definition
        name = definition.short if definition.kind == "method" else self._name_as_helper(target)
        if name and (
            definition.kind != "method" or ("_" in name.strip("_") and name in self._words)
        ):
            texts = self.program.texts(self._templates)
            for path, text in zip(self._templates, texts, strict=True):
                if name in text:
                    yield Symbol(path, self.program.outline(path).module)

    def _only_member(self, name: str) -> list[Symbol]:
        """A template's values have no types, so only a unique name of several words tells."""
        program = self.program
        paths = program.mentions.defining(name) if "_" in name.strip("_") else []
        paths = [p for p in paths if p.endswith(".py") and program.kind(p) == "source"]
        members = [Symbol(p, each) for p in paths for each in program.names(p).called(name)]
        is_unique = len({each.key for each in members}) == 1
        return members[:1] if is_unique and members[0].definition.kind == "method" else []

    def _name_as_helper(self, function: Symbol) -> str:
        """The name under which a decorator offers a function to templates, or ""."""
        for text in function.definition.decorators:
            chain = text.partition("(")[0]
            if chain.rpartition(".")[2] not in _REGISTERING:
                continue
            if self.program.outside_name(function, chain).startswith(("django.", "flask.")):
                given = _GIVEN_NAME.search(text)
                return given[1] if given else function.definition.short
        return ""

    @cached_property
    def _helpers(self) -> dict[str, list[Symbol]]:
        helpers: dict[str, list[Symbol]] = {}
        for path in sorted({each.path for each in self.code_using("Library", *_REGISTERING[1:])}):
            for function in self.program.names(path).members(""):
                if name := self._name_as_helper(Symbol(path, function)):
                    helpers.setdefault(name, []).append(Symbol(path, function))
        return helpers

    @cached_property
    def _templates(self) -> list[str]:
        paths = Templates(self.program).data_files()
        return [path for path in paths if self.program.kind(path) == "source"]

    @cached_property
    def _words(self) -> set[str]:
        """The names that any template has after a dot."""
        return set(re.findall(r"\.(\w+_\w+)", "\n".join(self.program.texts(self._templates))))
