"""The types that .NET has in its most used namespaces."""

import re
from functools import cache
from pathlib import Path

# .NET's own source generators act on these.
_GENERATING = re.compile(r"Generated|LibraryImport|JsonSerializable|JsonSourceGeneration")


@cache
def by_namespace() -> dict[str, frozenset[str]]:
    paragraphs = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n\n")
    lists = (paragraph.split() for paragraph in paragraphs[1:])
    return {namespace: frozenset(names) for namespace, *names in lists}


def is_plain_attribute(name: str) -> bool:
    """Whether it is one of .NET's that no source generator acts on."""
    whole = f"{name.removesuffix('Attribute')}Attribute"
    if _GENERATING.match(whole):
        return False
    return any(whole in names for names in by_namespace().values())
