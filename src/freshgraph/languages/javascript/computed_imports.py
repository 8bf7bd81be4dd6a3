"""The files that a computed or globbed import can load, and members taken by a computed name."""

import re
from collections.abc import Iterator

from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import Import
from freshgraph.paths import folder_of, join, nearest

_CALL = re.compile(
    r"\b(?:(import\.meta\.glob\w*|require\.context)|import|require)\s*(?:<[^()]{0,200}>)?"
    r"\(\s*(?:/\*[^*]{0,200}\*/\s*)*(?=([^)]{0,500}))"
)
_PLAIN = re.compile(r"""(["'`])[^"'`$]*\1\s*(?:,|$)""")
_FIXED_START = re.compile(r"""["'`]([^"'`$*{?[(]*)""")
_QUOTED = re.compile(r"""(["'`])[./@~#].*?\1""")
_BESIDE = re.compile(r"""[\w.]*(?:join|resolve)\(\s*__dirname\s*,((?:\s*["'][^"']*["']\s*,)*)""")


def computed_imports(program: Program, symbol: Symbol) -> Iterator[tuple[int, list[str] | None]]:
    """The line of each such import in a definition, with its files; None if they may be any."""
    path, definition = symbol
    first = max(definition.start, 1)
    text = "\n".join(program.text(path).split("\n")[first - 1 : definition.end])
    for call in _CALL.finditer(text):
        is_glob, arguments = call.groups()
        line = first + text.count("\n", 0, call.start())
        outline = program.outline(path)
        if outline.holder(outline.at(line)).name != definition.name and "\n" in text.strip():
            continue  # it belongs to a definition inside this one
        if not is_glob and _PLAIN.match(arguments):
            continue
        if not is_glob and (module := _constant(program.text(path), arguments.strip())):
            yield line, _files_of(program, path, Import(module, "", "", line, "", "dynamic"))
            continue
        starts = _fixed_starts(arguments, bool(is_glob))
        listings = [_starting_with(program, path, start) for start in starts]
        if not listings or None in listings:
            yield line, None
        else:
            yield line, [file for listing in listings for file in listing or ()]


def computed_members(program: Program, symbol: Symbol) -> Iterator[Reference]:
    """`this[name]()` in the class of a method, and `all[name]` after `import * as all`."""
    path, definition = symbol
    holders: list[tuple[str, str, range]] = []
    if definition.kind == "method" and (owner := program.owner(symbol)):
        for other, each in (owner, *program.ancestors(owner)[0]):
            holders.append((other, "this", range(each.start, each.end + 1)))
    elif definition.exported and not definition.parent:
        for other in program.mentioning([program.language(path).module_name(path)], path):
            outline = program.outline(other)
            for imported in outline.imports:
                is_whole = imported.bound and not imported.name
                if is_whole and path in program.import_files(other, imported):
                    holders.append((other, imported.bound, range(1, outline.module.end + 1)))
    for other, name, lines in holders:
        text, outline = program.text(other), program.outline(other)
        call = r"\(" if name == "this" else ""
        subscript = rf"""(?<![\w$.]){re.escape(name)}\[(?!["'\d])[^\]\n]+\]{call}"""
        for match in re.finditer(subscript, text):
            if (line := text.count("\n", 0, match.start()) + 1) in lines:
                user = Symbol(other, outline.holder(outline.at(line)))
                yield Reference(user, symbol, line, "uses", "guess")


def _constant(text: str, name: str) -> str:
    """The string of a constant that a file has only to import by, which hides it from bundlers."""
    if not name.isidentifier():
        return ""
    declared = re.search(rf"""\bconst {name}(?:: string)? = (["'])([^"'\\\n]+)\1 *[;\r\n]""", text)
    imports = re.findall(rf"\b(?:import|require)\s*\(\s*(?:/\*[^*]*\*/\s*)?{name}\s*\)", text)
    # Any further mention may be another variable of that name.
    if not declared or len(re.findall(rf"\b{name}\b", text)) != 1 + len(imports):
        return ""
    return declared[2]


def _files_of(program: Program, path: str, imported: Import) -> list[str] | None:
    if files := program.import_files(path, imported):
        return list(files)
    return None if program.imported(path, imported).kind == "unknown" else []


def _fixed_starts(arguments: str, is_glob: bool) -> list[str]:
    """How each specifier that the arguments can give starts."""
    if is_glob:
        patterns = [match[0] for match in _QUOTED.finditer(arguments)]
    elif beside := _BESIDE.match(arguments):
        folders = re.findall(r"""["']([^"']*)["']""", beside[1])
        return ["/".join([".", *folders, ""])]
    else:
        patterns = [arguments]
    return [match[1] for match in map(_FIXED_START.match, patterns) if match]


def _starting_with(program: Program, path: str, start: str) -> list[str] | None:
    files = (other for other in program.files if other != path and not program.is_test(other))
    if start.startswith((".", "/")):
        package = nearest(program.files, path, "package.json") or ""
        folder, name = start.rsplit("/", 1) if "/" in start else (start, "")
        home = folder_of(package if start.startswith("/") else path)
        prefix = f"{join(home, folder.lstrip('/'))}/{name}".lstrip("/")
        return [other for other in files if other.startswith(prefix)]
    # An alias or a package stands for some folder, so only what follows it is known.
    rest = start.split("/", 2 if re.match(r"@\w", start) and start.count("/") > 2 else 1)[-1]
    if "/" not in start or not rest:
        return None
    return [other for other in files if f"/{rest}" in f"/{other}"]
