"""A definition while it is being read, and its packing into the model."""

import hashlib
import re
from dataclasses import dataclass, field

from freshgraph.outline.calls import Call, pack
from freshgraph.outline.model import MODULE, UNKNOWN, Definition, Kind, Outline, Parameter
from freshgraph.text import clip

DOC_CHARACTERS = 2000
SIGNATURE_CHARACTERS = 400
VALUE_CHARACTERS = 160
OWN_NAME = "\1"  # stands for a definition's name in its own tokens, so a rename keeps the hash

_SEPARATOR = re.compile(r"[\s,]")


@dataclass(slots=True, eq=False)
class Draft:
    name: str
    short: str
    parent: str
    kind: Kind
    line: int
    start: int
    end: int
    flags: set[str] = field(default_factory=set)
    signature: str = ""
    doc: str = ""
    returns: str = ""
    result: str = ""
    head: list[str] = field(default_factory=list)  # tokens of the signature
    body: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # docstring and comments
    uses: dict[tuple[str, str, int], str] = field(default_factory=dict)  # to a kind's letter
    strings: set[str] = field(default_factory=set)
    parameters: list[Parameter] = field(default_factory=list)
    decorators: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)  # of object literals; they count as keywords

    def finish(self) -> Definition:
        # After a syntax error a "name" can be any text, which would not unpack again.
        sound = (
            item for item in self.uses.items() if not _SEPARATOR.search(item[0][0] + item[0][1])
        )
        uses = sorted(sound, key=lambda item: item[0][2])
        fields = (item for item in self.fields.items() if not _SEPARATOR.search("".join(item)))
        holds_value = self.kind in ("variable", "attribute")
        return Definition(
            self.name,
            self.short,
            self.parent,
            self.kind,
            self.line,
            self.start,
            self.end,
            " ".join(sorted(self.flags)),
            clip(self.signature, VALUE_CHARACTERS if holds_value else SIGNATURE_CHARACTERS),
            clip(self.doc, DOC_CHARACTERS),
            self.returns,
            self.result.strip(UNKNOWN),
            digest(self.head),
            digest(self.body),
            digest(" ".join(self.notes).split()),
            " ".join(sorted({name for name, receiver, _ in self.uses if not receiver})),
            " ".join(sorted({name for name, receiver, _ in self.uses if receiver})),
            " ".join(f"{n},{r},{line - self.line},{code}" for (n, r, line), code in uses),
            " ".join(sorted(self.strings)),
            "\n".join("\t".join(parameter) for parameter in self.parameters),
            "\n".join(self.decorators),
            " ".join(self.bases),
            " ".join(f"{name},{chain}" for name, chain in fields),
            pack((call for call in self.calls if not _SEPARATOR.search(call.chain)), self.line),
            " ".join(sorted(self.keys.union(*(call.keywords for call in self.calls)))),
        )


def empty(language: str, problem: str) -> Outline:
    """The outline of a file that was not read."""
    module = Draft(MODULE, MODULE, "", "module", 1, 1, 1).finish()
    return Outline(language, "none", "", problem, "open", module, [], [], [])


def digest(tokens: list[str]) -> str:
    if not tokens:
        return ""
    return hashlib.blake2b("\0".join(tokens).encode(), digest_size=6).hexdigest()
