"""What a note to the model adds to the extension's state. extension/state.ts reads it."""

from dataclasses import dataclass, field


@dataclass
class Checkpoint:
    revision: str = ""
    hints: dict[str, str] = field(default_factory=dict)  # folder: digest of its pair
    told: list[str] = field(default_factory=list)  # notes that return after compaction
    said: list[str] = field(default_factory=list)  # notes for once in a session
