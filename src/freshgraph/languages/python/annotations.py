"""From the text of a type annotation to the chain for a value of that type."""

from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.scopes import OWN, called, joined
from freshgraph.text import word_set

INJECTED = "<injected>"  # "<injected>.client()" is what a framework passes for `client`

# These say something about their first argument, and leave its type as it is.
_TRANSPARENT = word_set("Annotated ClassVar Final Mapped Optional Required NotRequired")
_WRAPPERS = {
    **dict.fromkeys(
        word_set("""
            AbstractSet AsyncGenerator AsyncIterable AsyncIterator Collection Deque FrozenSet
            Generator Iterable Iterator List MutableSequence Sequence Set deque frozenset list set
        """),
        "list",
    ),
    **dict.fromkeys(
        word_set("DefaultDict Dict Mapping MutableMapping OrderedDict defaultdict dict"), "dict"
    ),
    "ContextVar": "variable",
    "Awaitable": "awaitable",
    "QuerySet": "queryset",
}
_DEEPEST = 4


def instance_chain(annotation: str, depth: int = 0) -> str:
    options = {
        option.strip("\"'") for option in _split(annotation.replace(" ", "").strip("\"'"), "|")
    }
    options.discard("None")
    if len(options) != 1 or depth > _DEEPEST:
        return UNKNOWN
    outer, _, inner = options.pop().partition("[")
    name, arguments = outer.rpartition(".")[2], _split(inner.removesuffix("]"), ",")
    if name == "Self":
        return OWN
    if name in _TRANSPARENT:
        return instance_chain(arguments[0], depth + 1)
    wrapper = (
        "list" if name.lower() == "tuple" and arguments[1:] == ["..."] else _WRAPPERS.get(name)
    )
    if wrapper and inner:
        element = instance_chain(arguments[-1 if wrapper == "dict" else 0], depth + 1)
        if element != UNKNOWN:
            return joined(element, f"<{wrapper}>")
    return called(outer) if all(map(str.isidentifier, outer.split("."))) else UNKNOWN


def _split(text: str, separator: str) -> list[str]:
    """Split at a separator, but not inside brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "[(") - (character in "])")
        if character == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces
