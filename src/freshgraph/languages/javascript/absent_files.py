"""Whether a specifier surely names a file of this repository that is not there."""

import re

from freshgraph.languages.javascript.breaks import GENERATED_FROM
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.program import Program
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.paths import base_name, folder_of, stem_of

# What builds write, and the types that SvelteKit and React Router make for each route.
_BUILT = re.compile(
    r"(?:^|/)(?:[$+.]\w|(?:build|dist|node_modules|out|\w*generated\w*)(?:/|$))|[!#*]"
)
_AMBIENT = re.compile(r"""declare module ["']([^"']+)["']""")


def is_absent(program: Program, files: ScriptFiles, path: str, specifier: str) -> bool:
    folder = folder_of(path)
    if files.find(folder, specifier):
        return False
    places = files.places(folder, specifier)
    # Where git ignores what the compiler makes of every file, an ignored `.js` proves nothing.
    compiled = is_typed(path) and lives_on(program, f"{path.rpartition('.')[0]}.js", ())
    if not places or any(may_be_made(program, place, compiled) for place in places):
        return False
    return not _is_declared(program, specifier)


def may_be_made(program: Program, place: str, compiled: bool = False) -> bool:
    """Whether a build may write this file, or a tool may find it under another ending."""
    if place.startswith("..") or _BUILT.search(place):
        return True
    stem = base_name(place).removesuffix(".js")
    for other in program.folders.get(folder_of(place), ()):
        if base_name(other).startswith(f"{stem}.") and not _is_test_or_style(other):
            return True
    source = place.removesuffix(".js")
    options = [source, f"{source}.ts", f"{source}.tsx", f"{source}/index.ts"]
    if not compiled:
        options += [f"{source}.js", f"{source}/index.js"]
    if any(stem_of(each) == "index" for each in program.folders.get(place, ())):
        return True
    return any(lives_on(program, option, GENERATED_FROM) for option in options)


def _is_test_or_style(path: str) -> bool:
    return re.search(r"\.(?:test|spec|stories)\.|\.(?:s?css|md)$", path) is not None


def _is_declared(program: Program, specifier: str) -> bool:
    """Whether a `declare module` tells of it, as for what a plugin of the bundler provides."""
    declarations = [path for path in program.files if path.endswith(".d.ts")]
    for text in program.texts(declarations):
        for pattern in _AMBIENT.findall(text):
            start, star, end = pattern.partition("*")
            if specifier == pattern or (
                star and start and specifier.startswith(start) and specifier.endswith(end)
            ):
                return True
    return False
