"""MSBuild's projects as packages, and the NuGet packages that they ask for."""

import json
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from freshgraph.languages.csharp.projects import elements, listed
from freshgraph.languages.packaging import Locked, Manifest, Packaging, prefixes
from freshgraph.outline import Import
from freshgraph.paths import base_name

_PACKAGES = ("PackageReference", "PackageVersion", "GlobalPackageReference")
_DEPLOYED_SDKS = (".Web", ".Worker", ".BlazorWebAssembly")


class CSharpPackaging(Packaging):
    def read(self, path: str, text: str) -> Manifest:
        if path.endswith(".json"):
            return _lock_file(text)
        every = elements(text)
        properties = {each.tag: (each.text or "").strip() for each in every}
        requires: dict[str, str] = {}
        for each in every:
            if each.tag in _PACKAGES:
                version = _version(each, properties)
                for name in listed(each) or listed(each, "Update"):
                    # Each target framework may ask for a version of its own.
                    versions = [*filter(None, requires.get(name, "").split(", ")), version]
                    requires[name] = ", ".join(dict.fromkeys(versions))
            elif each.tag == "ProjectReference":
                requires.update((_project_name(other), "*") for other in listed(each))
        if not path.endswith(".csproj"):
            return Manifest(requires=requires)
        return Manifest(
            _project_name(path), requires, published=_is_published(every[0], properties)
        )

    def imported_names(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, ".")

    def import_names(self, package: str) -> list[str]:
        """A package's namespaces mostly start like its name."""
        names = [package, package[:1].upper() + package[1:]]
        return [*names, *prefixes(names[1], ".")[1:-1]]


def _project_name(path: str) -> str:
    """References name a project by its file, whatever it is published as."""
    return base_name(path).rpartition(".")[0]


def _version(element: Element, properties: dict[str, str]) -> str:
    written = (
        element.get("VersionOverride") or element.get("Version") or element.findtext("Version")
    )
    written = (written or "*").strip()
    return properties.get(written[2:-1], written) if written.startswith("$(") else written


def _is_published(root: Element, properties: dict[str, str]) -> bool:
    if packable := properties.get("IsPackable", "").lower():
        return packable != "false"
    is_program = properties.get("OutputType", "").lower().endswith("exe")
    return not is_program and not root.get("Sdk", "").endswith(_DEPLOYED_SDKS)


def _lock_file(text: str) -> Manifest:
    try:
        locked = [
            Locked(name, entry["resolved"], list(entry.get("dependencies", ())))
            for framework in json.loads(text)["dependencies"].values()
            for name, entry in framework.items()
            if "resolved" in entry
        ]
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("it is not in NuGet's format") from error
    return Manifest(locked=locked)
