"""Paths inside a tree: relative to its root, with slashes. The root itself is ""."""

import posixpath
from collections.abc import Container


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    """The file's name up to its first dot."""
    return base_name(path).partition(".")[0]


def ancestors(path: str) -> list[str]:
    """The folders around a path, nearest first, ending with the root."""
    folders = []
    while path:
        path = folder_of(path)
        folders.append(path)
    return folders


def within(path: str, folder: str) -> bool:
    """Whether a path is the folder or lies in it."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def join(*parts: str) -> str:
    joined = posixpath.normpath("/".join(filter(None, parts)))
    return "" if joined == "." else joined


def nearest(files: Container[str], path: str, *names: str) -> str | None:
    """The closest file beside or above a path that has one of these names."""
    for folder in ancestors(path):
        for name in names:
            candidate = f"{folder}/{name}" if folder else name
            if candidate in files:
                return candidate
    return None


def distance(one: str, other: str) -> int:
    """How many folders lie between two files."""
    return len(set(ancestors(one)) ^ set(ancestors(other)))
