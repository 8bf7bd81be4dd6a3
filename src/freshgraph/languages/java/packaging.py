"""Maven's and Gradle's modules, and the dependencies that they spell out."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from freshgraph.languages.packaging import Manifest, Packaging, prefixes
from freshgraph.outline import Import
from freshgraph.paths import ancestors, base_name, folder_of, join

_PROPERTY = re.compile(r"\$\{([\w.-]+)\}")
_COORDINATES = re.compile(r"""["']([\w.-]+:[\w.-]+):([^"':\s]+)[^"'\s]*["']""")
_PROJECT = re.compile(r"""\bproject\(\s*(?:path\s*[:=]\s*)?["']:?([\w:.-]+)["']""")
_PROJECT_ACCESSOR = re.compile(r"\bprojects\.([\w.]+)")
_COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)
_APPLICATION_PLUGIN = re.compile(
    r"""(?:\bid|plugin:)[\s(]*["'](?:application|war|org\.springframework\.boot"""
    r"""|com\.android\.application)["'](?!.*apply[\s(]+false)|^\s*(?:application|war)\s*$""",
    re.MULTILINE,
)
_SETTINGS = ("settings.gradle", "settings.gradle.kts")


class JavaPackaging(Packaging):
    def read(self, path: str, text: str) -> Manifest:
        if path.endswith(".xml"):
            return _pom(text)
        return self._gradle(path, _COMMENT.sub("", text))

    def _gradle(self, path: str, text: str) -> Manifest:
        """A project goes by its path in the build, as in `gradle :app:test`."""
        requires = dict(_COORDINATES.findall(text))
        for project in _PROJECT.findall(text):
            requires[f":{project}"] = "*"
        for accessor in _PROJECT_ACCESSOR.findall(text):
            dashed = re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", accessor)
            requires[f":{dashed.replace('.', ':')}"] = "*"
        folder, files = folder_of(path), self.program.files
        roots = (f for f in ancestors(path) if any(join(f, name) in files for name in _SETTINGS))
        inside = folder.removeprefix(next(roots, folder)).strip("/")
        name = f":{inside.replace('/', ':')}" if inside else ""
        if not name and join(folder, "src") in self.program.folders:
            name = base_name(folder) or ":"
        return Manifest(name, requires, published=not _APPLICATION_PLUGIN.search(text))

    def import_names(self, package: str) -> Sequence[str]:
        """A library's Java packages are not in its coordinates, but mostly start like them."""
        group, _, artifact = package.partition(":")
        words = [word for word in artifact.split("-") if word not in group.split(".")]
        names = [f"{group}.{word}" for word in words[-1:]]
        return [*names, group, *prefixes(group, ".")[1:-2]]

    def imported_names(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, ".")


def _pom(text: str) -> Manifest:
    try:
        project = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from error
    for element in project.iter():
        element.tag = element.tag.rpartition("}")[2]
    group = project.findtext("groupId") or project.findtext("parent/groupId", "")
    properties = {each.tag: each.text or "" for each in project.iterfind("properties/*")}
    properties["project.groupId"] = group

    def field(element: ElementTree.Element, name: str) -> str:
        written = element.findtext(name, "").strip()
        return _PROPERTY.sub(lambda match: properties.get(match[1], match[0]), written)

    requires: dict[str, str] = {}
    for each in (*project.iterfind("parent"), *project.iter("dependency")):
        name = f"{field(each, 'groupId')}:{field(each, 'artifactId')}"
        requires[name] = field(each, "version") or requires.get(name, "*")
    plugins = {field(each, "artifactId") for each in project.iterfind("build/plugins/plugin")}
    is_deployed = "spring-boot-maven-plugin" in plugins or field(project, "packaging") == "war"
    return Manifest(
        name=f"{group}:{field(project, 'artifactId')}",
        requires=requires,
        members=[(each.text or "").strip() for each in project.iterfind("modules/module")],
        published=not is_deployed and properties.get("maven.deploy.skip") != "true",
    )
