"""Next.js, whose routes and pages are the files under `app/` and `pages/`."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import EntryKind, EntryPoint, Framework
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS
from freshgraph.languages.target import Symbol
from freshgraph.paths import ancestors, folder_of, join, nearest

_FILE = re.compile(r"(.*?)((?:src/)?(app|pages))/(.+?)(?<!\.d)\.(?:[jt]sx?|mdx)")
_DEPENDS = re.compile(r'"next"\s*:')
_BASE_PATH = re.compile(r"""^[^/\n]*\bbasePath\s*:\s*["'`](/[^"'`$]*)""", re.MULTILINE)
_EXTENSIONS = ("tsx", "ts", "jsx", "js", "mjs")
_AROUND_A_PAGE = ("layout", "template", "loading", "error")
_FIXED_START = re.compile(r"/[\w/-]*")


class Next(Framework):
    def entry_points(self) -> Iterator[EntryPoint]:
        program = self.program
        paths = [path for path in program.files if "/app/" in f"/{path}" or "/pages/" in f"/{path}"]
        manifests = [m for m in program.called("package.json") if paths]
        homes = [folder_of(m) for m in manifests if _DEPENDS.search(program.text(m))]
        for path in paths if homes else ():
            home = folder_of(nearest(program.files, path, "package.json") or "")
            match = _FILE.fullmatch(path.removeprefix(f"{home}/") if home else path)
            is_route = match and not match[1] and home in homes
            if match and is_route and program.kind(join(home, "package.json")) == "source":
                find = self._of_app if match[3] == "app" else self._of_pages
                for kind, method, route, handler, others in find(path, match[4].split("/")):
                    others += self._middleware(folder_of(join(home, match[2])), route)
                    whole = (self._base_path(home) + route).rstrip("/") or "/"
                    label, line = f"{method} {whole}".strip(), handler.definition.line
                    yield EntryPoint(kind, label, handler, line, (handler, *others))

    def _of_app(
        self, path: str, parts: list[str]
    ) -> Iterator[tuple[EntryKind, str, str, Symbol, list[Symbol]]]:
        *folders, name = parts
        # A private folder has no routes, and an intercepting one shows another route's.
        if any(each.startswith(("_", "(.")) for each in folders):
            return
        shown = (each.replace("%5F", "_") for each in folders if not each.startswith(("(", "@")))
        route = "/" + "/".join(shown)
        if name == "route":
            for method in map(str.upper, HTTP_METHODS):
                if method in self.program.exports(path):
                    yield "http", method, route, self._exported(path, method), []
        elif name == "page":
            above = list(ancestors(path))[: len(folders) + 1]
            files = [file for f in above for n in _AROUND_A_PAGE for file in self._files(f, n)]
            yield "page", "", route, self._exported(path), self._exports([path, *files])

    def _of_pages(
        self, path: str, parts: list[str]
    ) -> Iterator[tuple[EntryKind, str, str, Symbol, list[Symbol]]]:
        route = "/" + "/".join(parts[:-1] if parts[-1] == "index" else parts)
        if parts[0] == "api":
            yield "http", ANY, route, self._exported(path), []
        elif parts not in (["_app"], ["_document"], ["_error"]):
            root = list(ancestors(path))[len(parts) - 1]
            files = [*self._files(root, "_app"), *self._files(root, "_document")]
            yield "page", "", route, self._exported(path), self._exports([path, *files])

    def _exported(self, path: str, name: str = "default") -> Symbol:
        target = self.program.exports(path).get(name)
        if target and target.symbols:
            return target.symbols[-1]
        return Symbol(path, self.program.outline(path).module)

    def _exports(self, paths: list[str]) -> list[Symbol]:
        """Next.js reads several exports of a page or a layout, and runs its imports of styles."""
        targets = (target for path in paths for target in self.program.exports(path).values())
        modules = [Symbol(path, self.program.outline(path).module) for path in paths]
        return [*(symbol for target in targets for symbol in target.symbols), *modules]

    def _middleware(self, folder: str, route: str) -> list[Symbol]:
        """It runs for a route that starts as one of its matchers does, or for all without any."""
        for path in (*self._files(folder, "middleware"), *self._files(folder, "proxy")):
            written = self.program.text(path).partition("matcher")[2].partition("]")[0]
            matchers = re.findall(rf"""["'`]({_FIXED_START.pattern})""", written)
            if not matchers or f"{route}/".startswith(tuple(matchers)):
                return self._exports([path])
        return []

    def _base_path(self, home: str) -> str:
        texts = self.program.texts(self._files(home, "next.config"))
        return next((match[1] for text in texts if (match := _BASE_PATH.search(text))), "")

    def _files(self, folder: str, stem: str) -> list[str]:
        paths = (join(folder, f"{stem}.{extension}") for extension in _EXTENSIONS)
        return [path for path in paths if path in self.program.files]
