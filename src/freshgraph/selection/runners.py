"""Commands that run a set of test files, from the root of the repository."""

from collections.abc import Sequence

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.runner import Command, Runner
from freshgraph.paths import nearest


def commands(index: CodeIndex, paths: Sequence[str]) -> list[Command]:
    """One for each project that holds some of the files. Unknown runners get none."""
    runners = {each: each.runner(index) for each in set(map(index.language, paths))}
    groups: dict[tuple[Runner, str], list[str]] = {}
    for path in paths:
        if runner := runners[index.language(path)]:
            manifest = nearest(index.files, path, *runner.MANIFESTS) or ""
            groups.setdefault((runner, manifest), []).append(path)
    return [runner.command(manifest, files) for (runner, manifest), files in groups.items()]
