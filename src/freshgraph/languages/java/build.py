"""Java: whether a build may add classes that no source file of the tree shows."""

import re
from functools import cached_property

from freshgraph.languages.program import Program
from freshgraph.paths import base_name, nearest

NOT_COMPILED = re.compile(r"(?:^|/)(?:src/\w+/resources|testdata|testData)/")

_BUILD_FILE = re.compile(r"pom\.xml|.*\.gradle(?:\.kts)?|.*\.versions\.toml")
# Builds whose dependencies and generators cannot be read.
_OTHER_BUILD = re.compile(r"BUILD(?:\.bazel)?|BUCK|build\.(?:xml|sbt|mill|sc)|Android\.(?:bp|mk)")
_SCHEMA = re.compile(
    r".*\.(?:aidl|avdl|avsc|cup|fbs|flex|g4?|graphqls?|jflex|jjt?|mdo|proto|smithy|sq|thrift|wsdl"
    r"|java\.\w+|template|xjb)"
)
_OTHER_LANGUAGE = (".scala", ".groovy", ".clj", ".aj")
_GENERATOR = re.compile(
    r"generated?[-_/ ]?(?:sources?|src)|codegen|-generator|\.generator|com\.android"
    r"|jaxb2|xjc|jooq|jsonschema2pojo|templating|buildconfig|localizer"
    r"|android\.(?:application|library)|compose\.components\.resources",
    re.IGNORECASE,
)
# Kotlin's annotation processors, where a build gives one work: `ksp(libs.room)`.
_PROCESSOR = re.compile(r"""\bk(?:apt|sp)\w*(?:"?\(| ["'l])|<goal>kapt""")
_TEST_GENERATOR = re.compile(r"generated?[-_/ ]?test", re.IGNORECASE)
_MAVEN_DEPENDENCY = re.compile(r"<dependency>(.*?)</dependency>", re.DOTALL)
_GRADLE_GROUP = re.compile(r"""["']([\w.-]+):[\w.-]+[:"']|group ?[:=] ?["']([\w.-]+)["'] ?,""")


class Build:
    def __init__(self, program: Program) -> None:
        self._program = program

    def may_add_class(self, user: str, package: str, name: str, neighbours: list[str]) -> bool:
        """Whether a package may get a class, or a package in it, from outside its Java files.

        `neighbours` are the classes near it. An annotation processor names what it writes after
        one, as in `AutoValue_Order`, `QOrder` and `OrderMapperImpl`.
        """
        is_foreign_package = package != self._program.outline(user).package
        if is_foreign_package and self.mentions(_PROCESSOR):
            return True
        if self.generates_for(user) or name.endswith("Kt") or self._is_shared(package):
            return True
        if self._has_dependencies and any(_is_derived(name, each) for each in neighbours):
            return True
        others = [path for path in self._program.files if path.endswith(_OTHER_LANGUAGE)]
        return any(name in text for text in self._program.texts(others))

    def generates_for(self, user: str) -> bool:
        """Whether the build may write code that a file can use."""
        is_test = self._program.looks_like_test(user)
        own = nearest(self._program.files, user, "pom.xml", "build.gradle", "build.gradle.kts")
        if _PROCESSOR.search(self._program.text(own or "")):
            return True
        return self._generates or (is_test and self.mentions(_TEST_GENERATOR))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, self._texts))

    @cached_property
    def _texts(self) -> list[str]:
        program = self._program
        return program.texts(
            [path for path in program.files if _BUILD_FILE.fullmatch(base_name(path))]
        )

    @cached_property
    def _generates(self) -> bool:
        if self._program.tree.left_out or self.mentions(_GENERATOR):
            return True
        names = map(base_name, self._program.files)
        return any(_OTHER_BUILD.fullmatch(name) or _SCHEMA.fullmatch(name) for name in names)

    @cached_property
    def _has_dependencies(self) -> bool:
        return any("dependenc" in text for text in self._texts)

    def _is_shared(self, package: str) -> bool:
        """Whether a dependency comes from the same family, and so may hold part of the package."""
        start = package.split(".")[:3]
        for group in self._outside_groups:
            words = group.split(".")[:3]
            if group.startswith("${") or words == start[: len(words)]:
                return True
        return False

    @cached_property
    def _outside_groups(self) -> set[str]:
        """The groups of the dependencies that are not built here; the project's own as "${"."""
        groups: set[str] = set()
        own_groups, own_artifacts, declared = set(), set(), []
        for text in self._texts:
            groups.update("".join(match) for match in _GRADLE_GROUP.findall(text))
            declared += _MAVEN_DEPENDENCY.findall(text)
            own_groups.add(_tag("groupId", text.rpartition("</parent>")[2].partition("<dep")[0]))
            own_artifacts.add(_tag("artifactId", text.rpartition("</parent>")[2]))
        for dependency in declared:
            if _tag("artifactId", dependency) not in own_artifacts:
                group = _tag("groupId", dependency)
                groups.add("${" if group in own_groups else group)
        return groups


def _tag(name: str, text: str) -> str:
    match = re.search(rf"<{name}>\s*([^<\s]+)", text)
    return match[1] if match else ""


def _is_derived(name: str, source: str) -> bool:
    return name != source and re.search(rf"{re.escape(source)}(?![a-z])", name) is not None
