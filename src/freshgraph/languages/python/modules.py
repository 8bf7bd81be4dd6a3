"""Python modules that the tree lacks, and dotted names in strings."""

import re

from freshgraph.languages.program import Program
from freshgraph.languages.target import UNKNOWN, Module, Target, of_definitions
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.outline import Import
from freshgraph.paths import ancestors, base_name, folder_of, join, stem_of

_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml", "meson.build")
_IMPORT_MAGIC = re.compile(
    r"\bmodules(?:\[.*\] *=[^=]|\.(?:setdefault|update))|meta_path|extend_path|declare_namespace"
    r"|^ *__path__\b",
    re.MULTILINE,
)
_DOTTED = re.compile(r"[^\W\d]\w*(?:[.:][^\W\d]\w*)+")


def module_named(program: Program, path: str, dotted: str) -> Module | None:
    return program.resolver(path).module(path, Import(dotted, "", "", 0, "", ""))


def absent_module(program: Program, path: str, dotted: str) -> str:
    """The first part of a dotted name that one of our packages surely lacks, or ""."""
    dots = dotted[: len(dotted) - len(dotted.lstrip("."))]
    parts = dotted.lstrip(".").split(".")
    package = module_named(program, path, dots) if dots else None
    for end, name in enumerate(parts, 1):
        module = module_named(program, path, dots + ".".join(parts[:end]))
        if module is None:
            return name if package and lacks_submodule(program, package, name) else ""
        package = module
    return ""


def lacks_submodule(program: Program, package: Module, name: str) -> bool:
    """Whether a package surely has no such module, not even one that a build makes."""
    if package.guessed:
        return False
    if not package.files:
        # Inside a regular package, a folder without an `__init__.py` has no other parts.
        if join(folder_of(package.place), "__init__.py") not in program.files:
            return False
        package = package._replace(place=join(package.place, "__init__.py"))
    if stem_of(package.place) != "__init__":
        return False
    return not may_make_modules(program, package.place) and not may_be_built(program, package, name)


def may_be_built(program: Program, package: Module, name: str) -> bool:
    """Whether a build may put a module of this name in a package."""
    if stem_of(package.place) != "__init__":
        return False
    if name.startswith("_") or name.endswith(("_pb2", "_pb2_grpc", "_rc", "_ui", "version")):
        return True
    folder = folder_of(package.place)
    if any(stem_of(other) == name for other in program.folders.get(folder, ())):
        return True
    if lives_on(program, join(folder, f"{name}.py"), ()):
        return True
    if lives_on(program, join(folder, name, "__init__.py"), ()):
        return True
    built = re.compile(rf"\b{re.escape(base_name(folder))}[./]{re.escape(name)}(?![\w:])")
    files = (join(above, file) for above in ancestors(package.place) for file in _BUILD_FILES)
    return any(built.search(program.text(file)) for file in files)


def may_make_modules(program: Program, path: str) -> bool:
    """Whether a file, or a package around it, changes what the import system finds."""
    packages = (join(folder, "__init__.py") for folder in ancestors(path))
    files = [file for file in (path, *packages) if file in program.files]
    return any(map(_IMPORT_MAGIC.search, program.texts(files)))


def dotted_target(program: Program, path: str, text: str) -> Target:
    """What "package.module.name" or "package.module:name" means, seen from a Python file."""
    if not _DOTTED.fullmatch(text):
        return UNKNOWN
    first, *rest = text.replace(":", ".").split(".")
    module = module_named(program, path, first)
    if module is None or module.guessed:
        return Target("missing", name=first)
    resolver, target = program.resolver(path), Target("module", module=module)
    for name in rest:
        if not target.found:
            break
        target = resolver.member(target, name)
    package = target.module
    if package and target.kind == "module" and package.files:
        return of_definitions(package.place, [program.outline(package.place).module])
    if package is None or target.kind != "missing":
        return target
    if may_make_modules(program, package.place) or may_be_built(program, package, target.name):
        return UNKNOWN
    return target


def absence(missing: Target, text: str) -> str:
    """A clause that says what a dotted name lacks."""
    if missing.owner:
        return f"`{missing.owner.definition.name}` has no `{missing.name}`, which `{text}` names"
    if missing.module:
        return f"`{missing.module.place}` has no `{missing.name}`, which `{text}` names"
    return f"there is no module `{missing.name}`, which `{text}` names"


def is_ours(missing: Target) -> bool:
    """Whether a dotted name failed inside our own code, and so cannot mean a library's."""
    return missing.owner is not None or bool(missing.module and missing.module.files)
