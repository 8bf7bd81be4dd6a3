"""Which folders a prompt is about."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from freshgraph.index.file_kinds import is_code, kind_of
from freshgraph.paths import ancestors, base_name, folder_of, stem_of

_MOST_CHARACTERS = 20_000  # the rest of a longer prompt is pasted material
_MOST_FOLDERS = 3  # a name that fits more folders than this points at none of them
_SHORTEST_STEM = 4  # shorter file names, such as `db` or `api`, are ordinary words in a prompt
_TOKEN = re.compile(r"[\w.@$+/-]+")
# A word in backticks, before a parenthesis, in snake_case or in camelCase.
_IDENTIFIER = re.compile(r"(?<=`)\w+|\b\w+(?=[`(])|\b\w*(?:_|[a-z0-9][A-Z])\w*")


def folders_in_prompt(
    prompt: str, files: Collection[str], defining: Callable[[str], Iterable[str]]
) -> set[str]:
    """Return the folders that a prompt names, or whose files or symbols it names.

    `defining` gives the files that define a symbol.
    """
    prompt = prompt[:_MOST_CHARACTERS].replace("\\", "/")
    tokens = {token.rstrip(".").strip("/@") for token in _TOKEN.findall(prompt)}
    words = {_singular(word) for word in re.findall(r"\w+", prompt)}
    names = _Names(files)
    candidates = [names.folders_for(token) for token in tokens]
    candidates += [set(map(folder_of, defining(name))) for name in {*_IDENTIFIER.findall(prompt)}]

    chosen = {folder for folder in names.folders if " " in folder and folder in prompt}
    for folders in candidates:
        best = names.best_of(folders, words)
        if len(best) <= _MOST_FOLDERS:
            chosen.update(best)
    return chosen


class _Names:
    """The folders of a tree, by the names that a person would use for them or their files."""

    def __init__(self, files: Collection[str]) -> None:
        self.files = files
        self.folders = {folder for path in files for folder in ancestors(path)}
        self._with_source: set[str] = set()
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        for folder in self.folders - {""}:
            self._paths[base_name(folder)].append(folder)
            self._by_name[_singular(base_name(folder))].add(folder)
        for path in files:
            self._paths[base_name(path)].append(path)
            if not is_code(path) or kind_of(path) != "source":
                continue
            self._with_source.update(ancestors(path))
            if len(stem_of(path)) >= _SHORTEST_STEM:
                self._by_stem[_singular(stem_of(path))].add(folder_of(path))

    def folders_for(self, token: str) -> set[str]:
        if "/" not in token and "." not in token:
            word = _singular(token)
            return self._by_name.get(word) or self._by_stem.get(word, set())
        # A file that is yet to be written counts for the nearest folder that exists.
        for path in (token, *ancestors(token)):
            if folders := set(self._folders_at(path)):
                return folders
        return set()

    def best_of(self, folders: set[str], words: set[str]) -> list[str]:
        """Return the folders with the most parts in the prompt: "the API routes" is `api/routes`.

        Between equals, source code goes before the tests and examples that mirror it.
        """
        scores = {
            folder: (len({*map(_singular, folder.split("/"))} & words), folder in self._with_source)
            for folder in folders
        }
        best = max(scores.values(), default=None)
        return [folder for folder, score in scores.items() if score == best]

    def _folders_at(self, typed: str) -> Iterator[str]:
        """Yield the folders for a path that may be absolute, or lack its first parts."""
        paths = self._paths.get(base_name(typed), [])
        from_root = [path for path in paths if f"/{typed}".endswith(f"/{path}")]
        if from_root:
            paths = [max(from_root, key=len)]
        else:
            paths = [path for path in paths if path.endswith(f"/{typed}")]
        for path in paths:
            yield folder_of(path) if path in self.files else path


def _singular(word: str) -> str:
    return word.casefold().removesuffix("s")
