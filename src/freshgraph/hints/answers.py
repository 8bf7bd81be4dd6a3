"""Model-written purposes. They cost money, so they live where nothing of ours deletes them."""

import json
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, write_json
from freshgraph.workspace import Workspace

FILE = "purposes.json"  # under `Workspace.keep`
FORMAT = 1

_LONGEST_PURPOSE = 200
_LONGEST_CONCEPT = 30
_MOST_CONCEPTS = 5
_LONGEST_REPLY = 20_000


class Answer(NamedTuple):
    purpose: str
    concepts: list[str]
    surface: str = ""  # stands for the file's path and exports when it was described


def parse(reply: str) -> Answer | None:
    """The JSON object in a model's reply, with or without words and fences around it."""
    reply = reply.rpartition("</think>")[2][:_LONGEST_REPLY]
    try:
        found, _ = json.JSONDecoder().raw_decode(reply[reply.index("{") :])
    except (ValueError, RecursionError):
        return None
    return _answer(found)


def load(ws: Workspace) -> dict[str, Answer]:
    """By blob id, oldest first."""
    path = ws.keep / FILE
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("blobs"), dict):
        raise FreshgraphError(f"{path} cannot be read.", "Restore it, or delete it to start anew.")
    if document.get("version") != FORMAT:
        raise FreshgraphError(f"{path} is from a newer freshgraph.", "Upgrade freshgraph.")
    found = {blob: _answer(entry) for blob, entry in document["blobs"].items()}
    return {blob: answer for blob, answer in found.items() if answer}


def remember(ws: Workspace, new: dict[str, Answer]) -> None:
    if not new:
        return
    with lock(ws.keep.parent / "purposes.lock"):
        blobs = {blob: answer._asdict() for blob, answer in (load(ws) | new).items()}
        write_json(ws.keep / FILE, {"version": FORMAT, "blobs": blobs}, durable=True)


def _answer(entry: object) -> Answer | None:
    from freshgraph.hints.purpose import shorten  # every refresh imports this module

    if not isinstance(entry, dict) or not isinstance(entry.get("purpose"), str):
        return None
    listed = entry.get("concepts")
    words = [word for word in listed if isinstance(word, str)] if isinstance(listed, list) else []
    concepts = [*filter(None, (shorten(word, _LONGEST_CONCEPT) for word in words[:_MOST_CONCEPTS]))]
    purpose = shorten(entry["purpose"], _LONGEST_PURPOSE)
    return Answer(purpose, concepts, str(entry.get("surface", ""))) if purpose else None
