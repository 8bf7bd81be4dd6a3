"""Makes Graphify's own steps cheaper without changing what they return."""

import os
import re
import sys
from functools import cache, lru_cache
from pathlib import Path, PurePath
from types import ModuleType, SimpleNamespace
from typing import Any

import tree_sitter

from freshgraph.engine.child.patches.observed import ObservedMount
from freshgraph.engine.child.patches.patching import module, replace

_UNUSED_OF_NETWORKX = ("algorithms", "drawing", "generators", "linalg", "readwrite")
_NORMAL_ID = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)*")
_LONGEST_NAME = 200
# Called for every node or edge, with few distinct arguments. None of them reads a file.
_PURE = {
    "ids": ("normalize_id", "make_id", "_file_stem"),
    "paths": ("_is_test_path",),
    "rcfile": ("effective_suffix",),
    "extractors.base": ("_make_id",),
    "extractors.resolution": ("_js_source_path", "_resolve_cached", "_source_key"),
    "extract": ("_lang_family", "_lang_is_case_insensitive", "_file_node_id"),
    "extractors.csharp": ("_is_cs_file",),
    "build": ("_is_abs",),
}


def import_less() -> None:
    """Graphify needs `networkx.Graph`; the rest is nearly half of its import time."""
    for name in _UNUSED_OF_NETWORKX:
        sys.modules.setdefault(f"networkx.{name}", ModuleType(f"networkx.{name}"))
    vars(sys.modules["networkx.readwrite"]).setdefault("json_graph", None)


def cache_pure_helpers() -> list[Any]:
    """Returns the caches. Some helpers read the language overrides, so activate those first."""
    helpers = [getattr(module(home), name) for home, names in _PURE.items() for name in names]
    _cache_path_methods()
    cached = [cache(helper) for helper in helpers]
    replace([(Path, _SharedPath), *zip(helpers, cached, strict=True)])
    _skip_normal_ids()
    _cache_substitutions()
    return cached


def cache_packages(mount: ObservedMount) -> None:
    """Resolution asks of each folder above each file whether it is a package."""
    is_package = module("extractors.resolution")._is_python_package_dir
    remembered = cache(is_package)

    def ask(*arguments: Any, **options: Any) -> Any:
        # A step must ask the tree itself, so that its questions are recorded.
        return (remembered if mount.trail is None else is_package)(*arguments, **options)

    replace([(is_package, ask)])


def parse_once() -> None:
    """Extraction parses a Python file for its code, and then again for its comments."""
    original = tree_sitter.Parser

    @lru_cache(maxsize=1)  # Graphify edits no tree
    def parse(language: tree_sitter.Language, source: bytes) -> tree_sitter.Tree:
        return original(language).parse(source)

    def parser(language: tree_sitter.Language) -> SimpleNamespace:
        return SimpleNamespace(parse=lambda source: parse(language, bytes(source)))

    setattr(tree_sitter, "Parser", parser)  # noqa: B010


def _skip_normal_ids() -> None:
    """Most ids that Graphify normalises already are."""
    normalize = module("ids").normalize_id

    def normalize_id(text: str) -> Any:
        return text if _NORMAL_ID.fullmatch(text) else normalize(text)

    replace([(normalize, normalize_id)])


def _cache_substitutions() -> None:
    """The passes that resolve member calls strip a name with `re.sub` each time they compare it."""
    stripped = lru_cache(maxsize=1 << 16)(re.sub)

    def sub(pattern: Any, replacement: Any, text: Any, count: int = 0, flags: int = 0) -> Any:
        if replacement == "" and len(text) < _LONGEST_NAME and not count and not flags:
            return stripped(pattern, "", text)
        return re.sub(pattern, replacement, text, count=count, flags=flags)

    module("extract").re = SimpleNamespace(**{**vars(re), "sub": sub})


def _cache_path_methods() -> None:
    # The mount has no links, so resolving is pure.
    setattr(Path, "resolve", cache(lambda path: Path(os.path.abspath(path))))  # noqa: B010
    setattr(Path, "parent", property(cache(vars(PurePath)["parent"].fget)))  # noqa: B010
    setattr(Path, "relative_to", lru_cache(maxsize=4096)(PurePath.relative_to))  # noqa: B010


class _Sharing(type):
    __call__ = staticmethod(cache(Path))

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Path)

    def __getattr__(cls, name: str) -> Any:
        return getattr(Path, name)


class _SharedPath(metaclass=_Sharing):
    """Stands for `Path`, and gives one object for equal arguments."""
