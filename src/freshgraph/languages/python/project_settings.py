"""The part of a project's settings that can change the result of a test."""

import configparser
import re
from collections.abc import Iterable
from typing import Any

from freshgraph.languages.manifests import drop, read_toml, strings, table
from freshgraph.text import word_set

_REQUIREMENT = re.compile(r"(\w[\w.-]*) *(?P<extras>\[.*?\])? *(?:[(<>=!~@][^;]*)?(?P<marker>;.*)?")
_METADATA = word_set("""
    author author_email authors classifiers description documentation homepage keywords license
    license-files license_files long_description maintainers project_urls readme repository url urls
    version
""")
_OTHER_TOOLS = word_set("""
    autoflake autopep8 bandit basedpyright black bumpversion cibuildwheel codespell commitizen
    deptry djlint docformatter flake8 freshgraph importlinter interrogate isort mypy
    pycodestyle pydantic-mypy pydocstyle pylint pyrefly pyright ruff semantic_release towncrier ty
    typos vulture yapf
""")


def test_settings(name: str, text: str) -> object:
    """The file's content without the project's description, versions, and other tools' settings."""
    if name == "pyproject.toml" and (document := read_toml(text)):
        drop(document, _METADATA, "project")
        drop(document, _METADATA, "tool", "poetry")
        drop(document, _OTHER_TOOLS, "tool")
        return _without_versions(document)
    if name in ("setup.cfg", "tox.ini"):
        return _without_other_tools(text)
    if name.endswith((".txt", ".in")):
        lines = (line.partition(" #")[0].strip(" \t\r\\") for line in text.split("\n"))
        return _options(line for line in lines if not line.startswith(("#", "--hash")))
    return text


def _without_versions(document: dict[str, Any]) -> object:
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    lists = [
        project.pop("dependencies", None),
        table(document, "tool", "uv").pop("dev-dependencies", None),
        *table(project.pop("optional-dependencies", None)).values(),
        *table(document.pop("dependency-groups", None)).values(),
    ]
    for holder in (poetry, *table(poetry, "group").values()):
        needs = table(holder, "dependencies")
        for package in set(needs) - {"python"}:
            drop(needs, ["version"], package)
    return document, _options(line for each in lists for line in strings(each))


def _options(requirements: Iterable[str]) -> set[object]:
    """What requirements say beside names and versions: extras, markers, and options of pip."""
    options: set[object] = set()
    for line in filter(None, requirements):
        match = _REQUIREMENT.fullmatch(line)
        if match is None:
            options.add(line)
        elif match["extras"] or match["marker"]:
            options.add(match.groups())
    return options


def _without_other_tools(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return text
    sections = {
        title: dict(section)
        for title, section in parser.items()
        if re.split("[-.:]", title.removeprefix("tool:"))[0] not in _OTHER_TOOLS
    }
    drop(sections, _METADATA, "metadata")
    return sections
