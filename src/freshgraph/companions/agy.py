"""Running the Antigravity CLI and reading its replies."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from packaging.version import Version
from pydantic import BaseModel, ValidationError

from freshgraph import process
from freshgraph.companions import locate
from freshgraph.errors import FreshgraphError

MINIMUM = Version("1.1.10")
DEFAULT_MODEL = "gemini-3.7-flash-high"

_SEALED = ("--mode", "plan", "--sandbox", "--new-project", "--disable-slash-commands")
_VALUED = ("--model", "--output-format", "--json-schema", "--log-file", "--print-timeout")
_FLAGS = (*(word for word in _SEALED if word.startswith("-")), *_VALUED, "--add-dir")
_FENCE = re.compile(r"\A```[a-z]*\s*\n(.*)\n\s*```\Z", re.DOTALL)
_GRACE_SECONDS = 2  # so that agy's own time-out, with its better message, comes first

_Shape = TypeVar("_Shape", bound=BaseModel)


class Run(NamedTuple):
    conversation: str | None
    usage: Any


class Agy:
    """Every run starts in `scratch`, never in the project."""

    def __init__(self, scratch: Path) -> None:
        self.program = locate.agy()
        self.scratch = scratch

    def version(self) -> str:
        done = self._run("--version")
        found = re.search(r"\d+\.\d+\.\d+", done.stdout + done.stderr)
        if not found:
            raise FreshgraphError(f"agy gave no version: {done.last_words}", "Reinstall it.")
        if Version(found[0]) < MINIMUM:
            raise FreshgraphError(
                f"agy is version {found[0]}.", f"Update it to {MINIMUM} or newer."
            )
        return found[0]

    def check_flags(self) -> None:
        done = self._run("--help")
        offered = re.findall(r"--[\w-]+", done.stdout + done.stderr)
        if lacking := [flag for flag in _FLAGS if flag not in offered]:
            raise FreshgraphError(f"agy lacks {', '.join(lacking)}.", "Update it.")

    def check_model(self, model: str) -> None:
        done = self._run("models")
        if done.code:
            raise FreshgraphError(f"`agy models` failed: {done.last_words}", "Sign in to agy.")
        offered = [line.partition("\t")[0] for line in done.stdout.splitlines() if "\t" in line]
        if model not in offered:
            raise FreshgraphError(f"agy does not offer {model}.", "Give --model one of:", offered)

    def ask(
        self,
        prompt: str,
        shape: type[_Shape],
        *,
        bundle: Path,
        folders: Sequence[Path],
        model: str,
        timeout: float,
    ) -> tuple[_Shape, Run]:
        """One fresh conversation, whose answer has to fit `shape`."""
        schema = self.scratch / f"{shape.__name__}.schema.json"
        schema.write_text(json.dumps(shape.model_json_schema()), encoding="utf-8")
        values = (model, "json", schema, self.scratch / "agy.log", f"{int(timeout * 1000)}ms")
        options = [word for pair in zip(_VALUED, values, strict=True) for word in pair]
        options += [word for folder in folders for word in ("--add-dir", folder)]
        arguments = ("-p", prompt, *_SEALED, *options)
        done = self._run(*arguments, cwd=bundle, timeout=timeout + _GRACE_SECONDS)
        envelope = _envelope(done)
        conversation = envelope.get("conversation_id")
        run = Run(str(conversation) if conversation else None, envelope.get("usage"))
        return _answer(envelope, shape), run

    def _run(
        self, *arguments: object, cwd: Path | None = None, timeout: float = 60
    ) -> process.Finished:
        argv = [str(word) for word in (self.program, *arguments)]
        env = locate.environment(self.program)
        return process.run(argv, cwd=cwd or self.scratch, env=env, timeout=timeout)


def _envelope(done: process.Finished) -> dict[str, Any]:
    try:
        envelope = json.loads(done.stdout)
    except (ValueError, RecursionError):
        envelope = None
    stated = envelope.get("error") if isinstance(envelope, dict) else None
    if done.code or stated or (isinstance(envelope, dict) and envelope.get("status") == "ERROR"):
        cause = f"agy failed: {stated or done.last_words}"
        raise FreshgraphError(cause, "`freshgraph prose doctor` checks the set-up.")
    if not isinstance(envelope, dict):
        what = "a reply that is not JSON" if done.stdout.strip() else "an empty reply"
        raise FreshgraphError(f"agy gave {what}.", "Try again.")
    return envelope


def _answer(envelope: dict[str, Any], shape: type[_Shape]) -> _Shape:
    text = str(envelope.get("response") or "").strip()
    try:
        if structured := envelope.get("structured_output"):
            return shape.model_validate(structured)
        if not text:
            raise FreshgraphError("agy gave an empty reply.", "Try again.")
        return shape.model_validate_json(fenced[1] if (fenced := _FENCE.match(text)) else text)
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise FreshgraphError(
            f"agy's reply does not fit the schema ({fault}).", "Try again."
        ) from None
