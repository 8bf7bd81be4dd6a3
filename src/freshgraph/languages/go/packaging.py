"""go.mod and go.work. go.sum only holds the checksums of what they choose."""

import re
from collections.abc import Iterable, Iterator

from freshgraph.languages.packaging import Locked, Manifest, Packaging, prefixes
from freshgraph.outline import Import

_INDIRECT = re.compile(r"\s*indirect\b")


class GoPackaging(Packaging):
    def read(self, path: str, text: str) -> Manifest:
        if path.endswith(".sum"):
            return Manifest()
        name, members = "", []
        versions: dict[str, str] = {}
        replacements: dict[str, str] = {}
        direct = []
        for directive, arguments, comment in directives(text):
            if directive == "module":
                name = arguments[0]
            elif directive == "use":
                members.append(arguments[0])
            elif directive == "replace" and "=>" in arguments:
                replacements[arguments[0]] = " ".join(arguments[arguments.index("=>") + 1 :])
            elif directive == "require":
                versions[arguments[0]] = arguments[-1]
                if not _INDIRECT.match(comment):
                    direct.append(arguments[0])
        versions |= replacements
        locked = [Locked(module, version) for module, version in versions.items()]
        return Manifest(name, {module: versions[module] for module in direct}, locked, members)

    def imported_names(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, "/")


def directives(text: str) -> Iterator[tuple[str, list[str], str]]:
    """Each directive with its arguments and its comment. A block gives one for each line."""
    block = ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif words and block:
            yield block, words, comment
        elif len(words) > 1:
            yield words[0], words[1:], comment
