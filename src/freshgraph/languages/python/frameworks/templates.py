"""Templates of Django and Jinja: the code that renders them, and their includes."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.target import FOREIGN, Symbol, Target
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import base_name

# A function that takes a template's name, and the position of that argument.
_RENDERERS = {
    "django.shortcuts.render": 1,
    "django.template.loader.get_template": 0,
    "django.template.loader.render_to_string": 0,
    "django.template.response.TemplateResponse": 1,
    "django.template.Library().inclusion_tag": 0,
    "flask.render_template": 0,
    "flask.stream_template": 0,
    "jinja2.Environment().get_template": 0,
    "fastapi.templating.Jinja2Templates().TemplateResponse": 1,
    "starlette.templating.Jinja2Templates().TemplateResponse": 1,
}
_SHORT_NAMES = {name.rpartition(".")[2] for name in _RENDERERS}
_FOLDER = re.compile(r"(?:^|/)(?:[\w-]*templates|jinja2)/")
_TEXT = re.compile(r"\.(?:html?|j2|jinja2?|json|md|txt|xml)$")
_COMMENT = re.compile(r"\{#.*?#\}|\{% *comment\b.*?endcomment *%\}", re.DOTALL)
_INCLUDE = re.compile(
    r"""\{%-? *(?:extends|include|import|from) +["']([\w./-]+)["']( *\||[^%]*ignore)?"""
)
# Installed applications bring templates in these folders, which a project may only override.
_INSTALLED = re.compile(
    r"(?:account|admin|bootstrap\w*|django\w*|registration|rest_framework|socialaccount|wagtail\w*)/"
)


def without_comments(text: str) -> str:
    """Every line keeps its number."""
    return _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)


class Templates(Framework):
    def links(self, symbol: Symbol) -> Iterator[Link]:
        definition = symbol.definition
        if not any("." in text for text in definition.strings):
            return
        rendered = set()
        for call in definition.calls:
            if call.name not in _SHORT_NAMES or call.has("guarded") or call.has("expected"):
                continue
            position = _RENDERERS.get(self.program.outside_name(symbol, call.chain))
            argument = None if position is None else call.argument(position, "template_name")
            if argument and argument.text:
                rendered.add(argument.text)
                line = self.program.line_with(symbol, argument.text, call.line)
                yield self._link(argument.text, line, self._is_ours(symbol, argument.text))
        # A template's name may also wait in a variable, or go to a helper of ours.
        for text in definition.strings:
            if text not in rendered and _TEXT.search(text) and self._by_name:
                link = self._link(text, self.program.line_with(symbol, text), conclusive=False)
                if link.target.found or text.endswith((".html", ".j2", ".jinja", ".jinja2")):
                    yield link

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        path, name = target.path, base_name(target.path)
        if path not in self._by_name.get(name, ()):
            return
        yield from self.code_using(longest_word(name.rpartition(".")[0] or name))
        paths = self.data_files()
        for other, text in zip(paths, self.program.texts(paths), strict=True):
            if name in text:
                yield Symbol(other, self.program.outline(other).module)

    def data_files(self) -> list[str]:
        return [path for paths in self._by_name.values() for path in paths if _TEXT.search(path)]

    def data_links(self, path: str) -> Iterator[Link]:
        text = without_comments(self.program.text(path))
        for match in _INCLUDE.finditer(text):
            if not match[2] and not match[1].startswith("."):
                line = text.count("\n", 0, match.start()) + 1
                yield self._link(match[1], line, conclusive=False)._replace(kind="includes")

    def _link(self, name: str, line: int, conclusive: bool) -> Link:
        paths = [p for p in self._by_name.get(base_name(name), ()) if p.endswith(f"/{name}")]
        # `base.html` means `emails/base.html` only if the settings add that folder.
        direct = [path for path in paths if _FOLDER.split(path)[-1] == name]
        symbols = tuple(Symbol(path, self.program.outline(path).module) for path in direct or paths)
        if symbols:
            target = Target("symbol", symbols)
        elif (_INSTALLED.match(name) and self._has_installed) or self._is_elsewhere(name):
            target = FOREIGN
        else:
            target = Target("missing")
        return Link(
            name, line, target, f"there is no template `{name}`", conclusive, kind="renders"
        )

    @cached_property
    def _has_installed(self) -> bool:
        packages = ("django", "flask_admin", "flask_bootstrap", "flask_security", "sqladmin")
        return any(map(self.program.mentions.using, packages))

    def _is_elsewhere(self, name: str) -> bool:
        """Whether a folder that only the settings know as one of templates may hold it."""
        return any(f"/{path}".endswith(f"/{name}") for path in self.program.called(base_name(name)))

    def _is_ours(self, user: Symbol, name: str) -> bool:
        """Whether only our own folders can be meant to hold a template."""
        if self.program.kind(user.path) != "source":
            return False
        folder = name.partition("/")[0] if "/" in name else ""
        paths = (path for paths in self._by_name.values() for path in paths)
        return any(not folder or f"templates/{folder}/" in path for path in paths)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.program.files:
            if "templates/" not in path and "jinja2/" not in path:
                continue
            if _FOLDER.search(path) and not self.program.language(path).name:
                by_name.setdefault(base_name(path), []).append(path)
        return by_name
