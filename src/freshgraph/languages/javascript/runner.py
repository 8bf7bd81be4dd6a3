"""Vitest, Jest, Mocha and `node --test`."""

import re

from freshgraph.languages.runner import Command, Runner, argument
from freshgraph.paths import ancestors, folder_of, join

_ENDINGS = ("js", "cjs", "mjs", "ts", "mts", "json")
_COMMANDS = {
    "vitest": ["npx", "vitest", "run"],
    "jest": ["npx", "jest", "--runTestsByPath"],
    "mocha": ["npx", "mocha"],
}


class JavaScriptRunner(Runner):
    MANIFESTS = ("package.json",)

    def command(self, manifest: str, files: list[str]) -> Command:
        folder, tool = folder_of(manifest), self._tool(manifest, files)
        if tool is None:
            return ["node", "--test", *map(argument, files)]
        if folder and tool == "vitest":
            inside = (argument(path[len(folder) + 1 :]) for path in files)
            return [*_COMMANDS[tool], "--root", argument(folder), *inside]
        where = ["--projects", argument(folder)] if folder and tool == "jest" else []
        return [*_COMMANDS[tool], *map(argument, files), *where]

    def _tool(self, manifest: str, files: list[str]) -> str | None:
        for tool in ("vitest", "mocha"):
            if any(self.program.mentions.uses(path, tool) for path in files):
                return tool
        for folder in ancestors(manifest):
            text = self.program.text(join(folder, "package.json"))
            for tool in _COMMANDS:
                # A dependency, or a command of a script: `CI=1 jest`, `tsc && jest`.
                is_named = re.search(rf'(?:"|[&=][^\s"]{{0,99}} ){tool}[ "]', text)
                settings = (join(folder, f"{tool}.config.{ending}") for ending in _ENDINGS)
                if is_named or any(path in self.program.files for path in settings):
                    return tool
        return None
