"""Python's manifests and lock files: pyproject.toml, requirements, uv, Poetry, PDM and Pipenv."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from freshgraph.languages.manifests import strings, table, tables
from freshgraph.languages.packaging import Locked, Manifest, Packaging, prefixes
from freshgraph.outline import Import
from freshgraph.paths import base_name, join

_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(\(?[<>=!~@][^;]*|)(?:;.*)?")
_COMMENT = re.compile(r"(?:^|\s)#.*|\s--?[a-z].*|\\$")
_AFFIX = re.compile(r"^(?:python|django|py)-?|-(?:python|py|binary|headless)$")
# The widely used distributions whose module cannot be told from their name.
_MODULES = {
    "attrs": ("attrs", "attr"),
    "beautifulsoup4": ("bs4",),
    "django-cors-headers": ("corsheaders",),
    "django-filter": ("django_filters",),
    "djangorestframework": ("rest_framework",),
    "djangorestframework-simplejwt": ("rest_framework_simplejwt",),
    "dnspython": ("dns",),
    "gitpython": ("git",),
    "google-api-python-client": ("googleapiclient",),
    "graphql-core": ("graphql",),
    "grpcio": ("grpc",),
    "mysqlclient": ("mysqldb",),
    "opencv-python": ("cv2",),
    "opencv-python-headless": ("cv2",),
    "pillow": ("pil",),
    "protobuf": ("google.protobuf",),
    "pycryptodome": ("crypto",),
    "pymongo": ("pymongo", "bson", "gridfs"),
    "pymupdf": ("pymupdf", "fitz"),
    "pytest": ("pytest", "_pytest"),
    "scikit-image": ("skimage",),
    "scikit-learn": ("sklearn",),
    "setuptools": ("setuptools", "pkg_resources"),
    "websocket-client": ("websocket",),
}
_DEPLOYMENT_FILES = ("manage.py", "Dockerfile", "Procfile", "alembic.ini", "wsgi.py", "asgi.py")


class PythonPackaging(Packaging):
    def read(self, path: str, text: str) -> Manifest:
        name = base_name(path)
        if name == "pyproject.toml":
            return _project(tomllib.loads(text))
        if name == "setup.py":
            return Manifest(published=True)
        if name == "Pipfile.lock":
            return Manifest(locked=list(_pipenv_lock(json.loads(text))))
        if name.endswith((".lock", ".toml")):
            return Manifest(locked=list(_lock(tomllib.loads(text))))
        return _requirements_file(text)

    def import_names(self, package: str) -> Sequence[str]:
        if package in _MODULES:
            return _MODULES[package]
        bare = _AFFIX.sub("", package)
        names = (name.replace("-", joint) for name in (package, bare) for joint in ("_", ".", ""))
        return list(dict.fromkeys(names))

    def imported_names(self, imported: Import) -> Iterable[str]:
        if imported.module.startswith("."):
            return ()
        return prefixes(f"{imported.module}.{imported.name}".strip(".").lower(), ".")

    def is_application(self, folder: str) -> bool:
        return any(join(folder, name) in self.program.files for name in _DEPLOYMENT_FILES)


def _normal(name: object) -> str:
    return re.sub(r"[-_.]+", "-", str(name)).lower()


def _requirements(lines: Iterable[str]) -> dict[str, str]:
    """Each package's range. One that is asked for in several places has them all."""
    ranges: dict[str, set[str]] = {}
    for line in lines:
        if match := _REQUIREMENT.fullmatch(line.strip()):
            written = re.sub(r"[\s()]", "", match[2]).removeprefix("==")
            ranges.setdefault(_normal(match[1]), set()).add(written)
    return {name: " or ".join(sorted(each - {""})) or "*" for name, each in ranges.items()}


def _requirements_file(text: str) -> Manifest:
    """A compiled file also tells, in its `# via` comments, which packages need each one."""
    lines: list[str] = []
    needed_by: dict[str, list[str]] = {}
    askers: list[str] | None = None
    for line in text.split("\n"):
        if requirement := _COMMENT.sub("", line).strip():
            lines.append(requirement)
            askers = None
        comment = line.partition("#")[2].strip()
        if lines and (comment == "via" or comment.startswith("via ")):
            askers = needed_by.setdefault(next(iter(_requirements(lines[-1:])), ""), [])
            comment = comment.removeprefix("via")
        if askers is not None:
            askers += (_normal(each.strip()) for each in comment.split(",") if each)
    versions = _requirements(lines)
    needs: dict[str, list[str]] = {}
    for name, users in needed_by.items():
        for user in users:
            needs.setdefault(user, []).append(name)
    indirect = {name for name, users in needed_by.items() if set(users) <= versions.keys()}
    return Manifest(
        requires={name: version for name, version in versions.items() if name not in indirect},
        locked=[Locked(name, version, needs.get(name, ())) for name, version in versions.items()],
    )


def _project(document: dict[str, Any]) -> Manifest:
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    uv = table(document, "tool", "uv")
    lists = [
        project.get("dependencies"),
        uv.get("dev-dependencies"),
        *table(project, "optional-dependencies").values(),
        *table(document, "dependency-groups").values(),
    ]
    requires = _requirements(line for each in lists for line in strings(each))
    for holder in (poetry, *table(poetry, "group").values()):
        asked = table(holder, "dev-dependencies") | table(holder, "dependencies")
        for name, value in asked.items():
            version = value if isinstance(value, str) else table(value).get("version", "*")
            requires.setdefault(_normal(name), str(version))
    requires.pop("python", None)
    about = poetry | project
    published = None
    if about.get("classifiers") or about.get("urls") or about.get("repository"):
        published = True
    is_private = any(each.startswith("Private ::") for each in strings(about.get("classifiers")))
    if is_private or uv.get("package") is False or poetry.get("package-mode") is False:
        published = False
    members = strings(table(uv, "workspace").get("members"))
    return Manifest(_normal(about.get("name", "")), requires, (), members, published)


def _lock(document: dict[str, Any]) -> Iterator[Locked]:
    """uv, Poetry, PDM and pylock.toml differ only in how they list what a package needs."""
    for package in tables(document.get("package") or document.get("packages")):
        source = table(package, "source")
        if {"editable", "virtual", "directory"} & {*source, *package, str(source.get("type"))}:
            continue
        listed = [package.get("dependencies"), *table(package, "optional-dependencies").values()]
        needs = [
            *table(package, "dependencies"),
            *_requirements(strings(package.get("dependencies"))),
            *(each.get("name") for some in listed for each in tables(some)),
        ]
        version = str(package.get("version", "*"))
        if commit := source.get("resolved_reference") or source.get("git"):
            version += f" at {str(commit).rpartition('#')[2][:8]}"
        yield Locked(_normal(package.get("name")), version, list(map(_normal, needs)))


def _pipenv_lock(document: object) -> Iterator[Locked]:
    for group in ("default", "develop"):
        for name, package in table(document, group).items():
            yield Locked(_normal(name), str(table(package).get("version", "*")).removeprefix("=="))
