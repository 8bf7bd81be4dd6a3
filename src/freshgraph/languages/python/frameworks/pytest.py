"""pytest's fixtures, which tests ask for by the names of their parameters."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target
from freshgraph.outline import Definition
from freshgraph.paths import ancestors, base_name, folder_of, join, within
from freshgraph.text import word_set

_NAMED = re.compile(r"""\bname ?= ?["'](\w+)""")
_BUILT_IN = word_set("""
    cache capfd capfdbinary caplog capsys capsysbinary capteesys cls doctest_namespace monkeypatch
    pytestconfig pytester record_property recwarn request self subtests testdir tmp_path
    tmp_path_factory tmpdir tmpdir_factory
""")
# A project's fixture of one of these names may only override that of the plug-in.
_OF_PLUGINS = {
    "anyio": "anyio_backend",
    "faker": "faker",
    "pytest-aiohttp": "aiohttp_client aiohttp_server loop",
    "pytest-asyncio": "event_loop event_loop_policy",
    "pytest-django": """admin_client admin_user client db django_db_setup live_server mailoutbox rf
        settings transactional_db""",
    "pytest-flask": "client config live_server",
    "pytest-mock": "mocker",
    "pytest-playwright": "base_url browser browser_context_args context page",
}
_MANIFEST = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|.*requirements.*|\w+\.lock")


def fixture_name(definition: Definition) -> str | None:
    """The name under which pytest offers a function as a fixture."""
    for text in definition.decorators:
        if text.partition("(")[0].endswith("fixture"):
            named = _NAMED.search(text)
            return named[1] if named else definition.short
    return None


class Pytest(Framework):
    def injected(self, function: Symbol, parameter: str) -> Target | None:
        """What the nearest fixture of that name returns or yields."""
        if function.definition.parent or self._is_parametrised(function, parameter):
            return None  # a subclass may bring another fixture
        conftests = (join(folder, "conftest.py") for folder in ancestors(function.path))
        for path in filter(self.program.files.__contains__, (function.path, *conftests)):
            names = self.program.names(path)
            if names.imports(parameter) or names.imports("*"):
                return None
            if names.called("pytest_generate_tests"):
                return None
            for each in names.members(""):
                if fixture_name(each) == parameter:
                    is_yielded = each.has("generator") and each.returns
                    chain = f"{each.result}.<item>" if is_yielded else each.result
                    value = self.program.value(Symbol(path, each), chain)
                    return value if value.element and not each.has("async") else None
        return None

    def links(self, symbol: Symbol) -> Iterator[Link]:
        path, definition = symbol
        is_test = definition.short.lower().startswith("test") and self.program.kind(path) == "test"
        if not is_test and not fixture_name(definition):
            return
        names = [each.name for each in definition.parameters if each.required]
        for call in definition.calls:
            if call.name in ("usefixtures", "getfixturevalue"):
                names += [each.text for each in call.positional if each.text]
        for name in names:
            if name not in _BUILT_IN and not self._is_parametrised(symbol, name):
                first = definition.start if name in definition.strings else definition.line
                line = self.program.line_with(symbol, name, first)
                yield Link(name, line, self._fixture(symbol, name), f"there is no fixture `{name}`")

    def _is_parametrised(self, test: Symbol, name: str) -> bool:
        """Whether a mark or a decorator, here or around it, may pass the argument."""
        names = self.program.names(test.path)
        holders = [test.definition, *names.definitions(test.definition.parent)]
        texts = [text for each in holders for text in each.decorators if "usefixtures" not in text]
        texts += [each.signature for each in names.called("pytestmark")]
        if any("patch" in text or "given" in text for text in texts):
            return True
        return any(re.search(rf"parametrize.*\b{re.escape(name)}\b", text) for text in texts)

    def _fixture(self, user: Symbol, name: str) -> Target:
        fixtures = []
        for path in self.program.mentioning([name], user.path):
            names = self.program.names(path)
            for each in names.outline.code():
                if fixture_name(each) == name and self._is_visible(path, user, name):
                    fixtures.append(Symbol(path, each))
            # A hook may parametrise by name, and an assignment may make a fixture.
            if any(name in hook.strings for hook in names.called("pytest_generate_tests")):
                return UNKNOWN
            is_made = any(e.kind == "variable" and e.makes_calls for e in names.definitions(name))
            if is_made and (self.program.kind(path) == "test" or names.imports("pytest")):
                return UNKNOWN
        if fixtures:
            return Target("symbol", tuple(each for each in fixtures if each != user) or (user,))
        return FOREIGN if self._comes_from_outside(user.path, name) else Target("missing")

    def _is_visible(self, home: str, user: Symbol, name: str) -> bool:
        if home == user.path:
            return True
        if base_name(home) == "conftest.py" and within(user.path, folder_of(home)):
            return True
        # It may be imported, inherited, or loaded as a plug-in.
        return base_name(home) != "conftest.py" or bool(self.program.names(user.path).imports(name))

    def _comes_from_outside(self, path: str, name: str) -> bool:
        for other in self.program.mentioning([name], path):
            if other == path or base_name(other) == "conftest.py":
                # An import of a definition of ours that is no fixture only shares the name.
                imports = self.program.names(other).imports(name)
                if not all(self.program.imported(other, each).found for each in imports):
                    return True
        plugins = [plugin for plugin, names in _OF_PLUGINS.items() if name in names.split()]
        manifests = (
            [p for p in self.program.files if _MANIFEST.fullmatch(base_name(p))] if plugins else []
        )
        return any(plugin in text for text in self.program.texts(manifests) for plugin in plugins)
