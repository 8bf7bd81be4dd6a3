"""The code that JSX is compiled into calls of, which the file itself need not name."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.nodes import EVERY, Node, node_of
from freshgraph.languages.program import Program
from freshgraph.outline import Import

_RUNTIMES = ("jsx-runtime", "jsx-dev-runtime")
_RUNTIME_FILE = re.compile(r"(?:^|/)jsx-(?:dev-)?runtime(?:/index)?\.[cm]?[jt]sx?$")
_TAG_END = re.compile(r"</[\w.:-]*>|/>")
_SOURCE = re.compile(r"@jsxImportSource +([^\s*]+)")
_FACTORY = re.compile(r"@jsx(?:Frag)? +([\w$]+)")
_USUAL_FACTORIES = ("Fragment", "React", "createElement", "h", "jsx")


class JsxRuntimes:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, path: str) -> Iterator[Node]:
        program = self._program
        if not path.endswith((".tsx", ".jsx", ".js")):
            return
        text = program.text(path)
        if not _TAG_END.search(text):
            return
        yield from ((other, EVERY) for other in self._runtimes(path, text))
        outline, names = program.outline(path), program.names(path)
        # Settings can name any factory. The file then imports it, and seems not to use it.
        bound = (each.bound for each in outline.imports if each.bound and not each.type_only)
        unused = (name for name in bound if not any(names.uses_of(name)))
        for name in {*unused, *_FACTORY.findall(text), *_USUAL_FACTORIES}:
            target = program.lookup(path, outline.module, name)
            yield from map(node_of, target.symbols)
            if target.module:
                yield from ((other, EVERY) for other in target.module.files)

    def _runtimes(self, path: str, text: str) -> list[str]:
        source = _SOURCE.search(text) if self._ours else None
        if source is None:  # the compiler, the bundler and each runner may choose another
            return self._ours
        imports = (Import(f"{source[1]}/{name}", "", "", 1, "", "dynamic") for name in _RUNTIMES)
        return [other for each in imports for other in self._program.import_files(path, each)]

    @cached_property
    def _ours(self) -> list[str]:
        return list(filter(_RUNTIME_FILE.search, self._program.visible.files))
