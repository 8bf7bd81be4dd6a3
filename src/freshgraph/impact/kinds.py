"""Which of a report's files are no ordinary source, so that the formats can put them last."""

from collections.abc import Iterable

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_code
from freshgraph.index.generated import Attributes, has_generated_header
from freshgraph.languages.program import FileKind
from freshgraph.paths import folder_of


def file_kinds(base: CodeIndex, head: CodeIndex, paths: Iterable[str]) -> dict[str, str]:
    """The kind of each path that is not "source". A removed file is judged in the base."""
    wanted = set(paths)
    present = _kinds(head, wanted & head.files.keys())
    removed = _kinds(base, (wanted - head.files.keys()) & base.files.keys())
    folders = {folder_of(path) for path, kind in removed.items() if kind == "source"}
    # An older generator may have left no header in the files that a newer one replaced.
    regenerated = {folder for folder in folders if _holds_only_generated_code(head, folder)}
    for path, kind in removed.items():
        if kind == "source" and folder_of(path) in regenerated:
            removed[path] = "generated"
    return {path: kind for path, kind in sorted((present | removed).items()) if kind != "source"}


def _kinds(index: CodeIndex, paths: Iterable[str]) -> dict[str, FileKind]:
    kinds = {path: index.kind(path) for path in paths}
    sources = [path for path, kind in kinds.items() if kind == "source" and is_code(path)]
    for path, text in zip(sources, index.texts(sources), strict=True):
        if has_generated_header(text):
            kinds[path] = "generated"
    attributes = Attributes(index)
    return {path: attributes.kind(path, guess) for path, guess in kinds.items()}


def _holds_only_generated_code(index: CodeIndex, folder: str) -> bool:
    code = list(filter(is_code, index.folders.get(folder, ())))
    return len(code) > 1 and set(_kinds(index, code).values()) == {"generated"}
