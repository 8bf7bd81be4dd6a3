"""What the languages that a compiler judges share: a judge, and seeds made from syntax trees."""

import importlib
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from mistakes.base import Mistake, Project, Verdict, renamed
from tree_sitter import Language, Node, Parser

Seed = Callable[[Project], Iterator[Mistake]]
Finder = Callable[[Node], Node | None]  # from a declaration or a use to its name, if it is wanted


class CompilerJudge:
    """A subclass gives `output`, and a pattern whose groups are a path, a line and a message."""

    SLACK = 8
    ERROR: re.Pattern[str]

    def __init__(self, project: Project) -> None:
        self.project = project
        self._known = {(path, said) for path, _, said in self._errors()}
        if self._known:
            print(f"{len(self._known)} errors before any mistake, such as {min(self._known)}")

    def output(self) -> str:
        raise NotImplementedError

    def judge(self, mistake: Mistake) -> Verdict:
        new = (each for each in self._errors() if (each[0], each[2]) not in self._known)
        ours = (each for each in new if not self.project.is_about_a_library(each[2]))
        return Verdict({(path, line) for path, line, _ in ours})

    def _errors(self) -> list[tuple[str, int, str]]:
        found = self.ERROR.findall(self.output())
        return [(path.removeprefix("./"), int(line), said) for path, line, said in found]

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.project.root, capture_output=True, text=True)
        return done.stdout + done.stderr


class WarmCompiler:
    """A compiler that runs on the JVM. It is several times quicker after its first run."""

    def __init__(self, root: Path, name: str, classpath: str = ".") -> None:
        server = Path(__file__).with_name("Compiler.java")
        command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1500m"]
        command += ["-cp", classpath, str(server), name]
        pipe = subprocess.PIPE
        # It ends when this process does, which closes its input.
        self._process = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, text=True)

    def compile(self, arguments: list[str]) -> str:
        assert self._process.stdin and self._process.stdout
        print(*arguments, sep="\t", file=self._process.stdin, flush=True)
        lines = []
        for line in self._process.stdout:
            if line == "\0\n":
                return "".join(lines)
            lines.append(line)
        raise RuntimeError("the compiler stopped")


class Seeds:
    """Makes seeds for one language. `sources` matches the paths that mistakes are put in."""

    def __init__(
        self, grammar: str, sources: str, repair: Callable[[bytes], bytes] = bytes
    ) -> None:
        self._repair = repair  # it keeps every offset
        module = importlib.import_module(f"tree_sitter_{grammar}")
        self._parser = Parser(Language(module.language()))
        self._sources = re.compile(sources)
        self._by_type = cache(self._parse)
        self._words = cache(self._count_words)

    def paths(self, project: Project) -> list[str]:
        folder = project.options.get("folder", "")
        return [p for p in project.paths if p.startswith(folder) and self._sources.fullmatch(p)]

    def _parse(self, project: Project) -> dict[str, list[tuple[str, Node]]]:
        nodes: dict[str, list[tuple[str, Node]]] = {}
        for path in self.paths(project):
            # A node takes its text from the buffer that was parsed, so the original goes back in.
            original = project.text(path).encode()
            buffer = bytearray(self._repair(original))
            pending = [self._parser.parse(buffer).root_node]
            buffer[:] = original
            for node in pending:
                nodes.setdefault(node.type, []).append((path, node))
                pending += node.named_children
        return nodes

    def _count_words(self, project: Project) -> dict[str, set[str]]:
        files: dict[str, set[str]] = {}
        for path in self.paths(project):
            code = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", project.text(path))
            for word in re.findall(r"\w+", code):
                files.setdefault(word, set()).add(path)
        return files

    def named(self, project: Project, types: str, find: Finder) -> Iterator[tuple[str, Node, Node]]:
        for kind in types.split():
            for path, node in self._by_type(project).get(kind, ()):
                if name := find(node):
                    yield path, node, name

    def shared(
        self, project: Project, types: str, find: Finder
    ) -> Iterator[tuple[str, Node, Node]]:
        """The declarations whose name another file has too."""
        for path, node, name in self.named(project, types, find):
            if len(self._words(project).get(text_of(name), ())) > 1:
                yield path, node, name

    def rename(self, types: str, find: Finder) -> Seed:
        """Rename a declaration, and the uses in its own file."""

        def seed(project: Project) -> Iterator[Mistake]:
            for path, _, name in self.shared(project, types, find):
                old = text_of(name)
                yield Mistake(f"{path} {old}", {path: renamed(project.text(path), old, f"{old}2")})

        return seed

    def edit(self, types: str, find: Finder, change: Callable[[Node], str | None]) -> Seed:
        """Give a declaration another text."""

        def seed(project: Project) -> Iterator[Mistake]:
            for path, node, name in self.shared(project, types, find):
                if (text := change(node)) is not None:
                    yield _replaced(project, path, node, text, name)

        return seed

    def misuse(
        self,
        types: str,
        find: Finder,
        declarations: tuple[str, Finder],
        change: Callable[[Node], str | None] | None = None,
    ) -> Seed:
        """Change a use of a name that the project declares; by default, misspell the name."""

        def seed(project: Project) -> Iterator[Mistake]:
            ours = {text_of(name) for _, _, name in self.named(project, *declarations)}
            for path, node, name in self.named(project, types, find):
                # A name of one word is as often that of a library's member.
                if text_of(name) not in ours or not re.search("[a-z][A-Z_]", text_of(name)):
                    continue
                if change is None:
                    yield _replaced(project, path, name, f"{text_of(name)}z", name)
                elif (text := change(node)) is not None:
                    yield _replaced(project, path, node, text, name)

        return seed

    def remove_file(self, project: Project) -> Iterator[Mistake]:
        return (Mistake(path, {path: None}) for path in self.paths(project))


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(name: str) -> Finder:
    return lambda node: node.child_by_field_name(name)


def with_text(node: Node, part: Node, text: str) -> str:
    """The text of a node, with one part of it replaced."""
    data, start = node.text or b"", node.start_byte
    return data[: part.start_byte - start].decode() + text + data[part.end_byte - start :].decode()


def prepended(node: Node, listed: Node | None, item: str, separator: str = ", ") -> str | None:
    """The text of a node, with a new first item in one of its bracketed lists."""
    if listed is None:
        return None
    text = text_of(listed)
    joint = separator if listed.named_children else ""
    return with_text(node, listed, text[0] + item + joint + text[1:])


def without_last(node: Node, listed: Node | None) -> str | None:
    """The same without the list's last item. The lines below it stay where they were."""
    items = [each for each in listed.named_children if not each.is_extra] if listed else []
    if not listed or not items:
        return None
    end = items[-2].end_byte if items[1:] else listed.start_byte + 1
    data, cut = listed.text or b"", end - listed.start_byte
    lost = "\n" * data[cut:].count(b"\n")
    return with_text(node, listed, f"({lost}{data[1:cut].decode()})")


def _replaced(project: Project, path: str, node: Node, text: str, name: Node) -> Mistake:
    data = project.text(path).encode()
    changed = data[: node.start_byte].decode() + text + data[node.end_byte :].decode()
    return Mistake(f"{path}:{name.start_point[0] + 1} {text_of(name)}", {path: changed})
