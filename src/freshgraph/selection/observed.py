"""The record that `observe` keeps: which test files ran which functions, and of which code."""

import json
from pathlib import Path
from typing import Any, Self, TypedDict

from freshgraph import outline
from freshgraph.files import write_atomic
from freshgraph.git.tree import Tree, differences
from freshgraph.workspace import Workspace

FORMAT = 1


class Record(TypedDict):
    tests: list[str]
    files: dict[str, str]  # the blob of each file of the tree; "" for one edited after the run
    fingerprints: dict[str, dict[str, str]]  # of each file that the run could cover
    # Path and function to a hexadecimal mask over `tests`. A function that ran outside any test
    # is left out, and one that ran in a fixture's set-up has "+" before its mask.
    ran: dict[str, dict[str, str]]


def place(ws: Workspace) -> Path:
    return ws.keep / "observed.json"


def save(ws: Workspace, record: Record) -> None:
    document = {"format": FORMAT, "outline": outline.VERSION, **record}
    write_atomic(place(ws), json.dumps(document, separators=(",", ":")).encode(), durable=True)


class Observation:
    """A record, with its masks turned to another list of test files."""

    def __init__(self, record: Record, tests: list[str]) -> None:
        self._record = record
        bits = {test: 1 << bit for bit, test in enumerate(tests)}
        self._bits = [bits.get(test, 0) for test in record["tests"]]
        self.unseen = sum(bits.values()) - sum(self._bits)

    @classmethod
    def load(cls, ws: Workspace, tests: list[str], notes: list[str]) -> Self | None:
        """None if there is none that can be used; then `notes` is told why."""
        try:
            document = json.loads(place(ws).read_bytes())
        except FileNotFoundError:
            return None
        except (ValueError, RecursionError):
            document = None
        if _is_sound(document):
            return cls(document, tests)
        notes.append(
            "The record of `freshgraph observe` is damaged or from another version, and was not"
            " used. Run it again."
        )
        return None

    def ran(self, path: str, name: str) -> int | None:
        """None where the record cannot tell."""
        text = self._record["ran"].get(path, {}).get(name)
        if text is None:
            return None
        flags = f"{int(text, 16):b}"[::-1]
        return sum(bit for bit, flag in zip(self._bits, flags, strict=False) if flag == "1")

    def ran_in_setup(self, path: str, name: str) -> bool:
        return self._record["ran"][path][name].startswith("+")

    def drift(self, tree: Tree) -> list[str]:
        return differences(self._record["files"], tree.files)

    def fingerprints(self, path: str) -> dict[str, str]:
        return self._record["fingerprints"].get(path, {})


def _is_sound(document: Any) -> bool:
    try:
        masks = [int(text, 16) for names in document["ran"].values() for text in names.values()]
        hashes = (text for names in document["fingerprints"].values() for text in names.values())
        texts = [*document["tests"], *document["files"].values(), *hashes]
        version = document["format"]
    except (KeyError, TypeError, ValueError, AttributeError):
        return False
    well_typed = all(isinstance(text, str) for text in texts) and min(masks, default=0) >= 0
    # Hashes that another release took otherwise only make code look changed, which is safe.
    return well_typed and version == FORMAT
