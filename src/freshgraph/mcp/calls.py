"""One call of a tool, from its arguments to its reply. It needs no server."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from freshgraph import __version__
from freshgraph.errors import FreshgraphError, explained
from freshgraph.graph import Json
from freshgraph.mcp.bounds import bounded_json, bounded_text, json_for_model
from freshgraph.mcp.tools import Tool
from freshgraph.operations.base import Result
from freshgraph.text import one_line, printable
from freshgraph.workspace import Progress, Workspace


@dataclass(frozen=True)
class Caller:
    folder: Path
    tools: Mapping[str, Tool]
    log_bug: Callable[[], str]
    full_json: bool = False  # a program reads the structured content, not a model

    def call(self, name: str, arguments: object, progress: Progress) -> Json:
        """The reply, in the shape of MCP's CallToolResult. It never raises."""
        warnings: list[str] = []

        def report(message: str) -> None:
            if message.startswith("warning: "):
                warnings.append(one_line(message))
            progress(one_line(message))

        try:
            tool = self._tool(name)
            values = tool.check(arguments)
            result = self._run(tool, values, report)
            warnings += map(one_line, result.remarks())
            text, structured = _forms(result.text() or "Done.", result.json(), warnings)
            if tool.operation.mcp and not self.full_json:
                structured = json_for_model(structured, text, values)
            return _reply(text, structured, result.exit_code)
        except Exception as error:  # noqa: BLE001
            return failure(explained(error, self.log_bug), warnings)

    def _tool(self, name: str) -> Tool:
        if name not in self.tools:
            near = get_close_matches(name[:100], self.tools) or list(self.tools)
            raise FreshgraphError(f"There is no tool {name[:100]!r}.", "Use one of these:", near)
        return self.tools[name]

    def _run(self, tool: Tool, values: dict[str, Any], progress: Progress) -> Result:
        with ExitStack() as stack:
            try:
                ws = stack.enter_context(Workspace.open(self.folder, progress))
            except FreshgraphError:
                if tool.needs_repository:
                    raise
                ws = None
            try:
                result: Result = tool.operation.run(ws, **values)
            except FreshgraphError as error:
                error.cause, error.mend = tool.reworded(error.cause), tool.reworded(error.mend)
                raise
            return result


def failure(error: FreshgraphError, warnings: list[str]) -> Json:
    text, structured = _forms(str(error), error.json(), warnings)
    return {**_reply(text, structured, error.exit_code), "isError": True}


def _forms(text: str, structured: Json, warnings: list[str]) -> tuple[str, Json]:
    """Return the text and the JSON of a reply, each with the warnings."""
    warnings = list(dict.fromkeys(warnings))
    if warnings:
        structured["warnings"] = [*structured.get("warnings", ()), *warnings]
    return bounded_text(printable("\n".join([*warnings, text.rstrip("\n")]))), structured


def _reply(text: str, structured: Json, code: int) -> Json:
    return {
        "content": [{"type": "text", "text": text}],
        "structuredContent": bounded_json(structured),
        "isError": False,
        "_meta": {
            # The version of the tools' interface, which has only grown since. Installed copies of
            # the first Pi extension refuse a reply with any other.
            "freshgraph/version": "0.1.0",
            "freshgraph/release": __version__,
            "freshgraph/exit": code,
        },
    }
