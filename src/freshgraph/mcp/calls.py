"""One call of a tool, from its arguments to its reply. It needs no server."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from freshgraph import __version__
from freshgraph.errors import FreshgraphError, explained
from freshgraph.graph import Json
from freshgraph.mcp.bounds import bounded_json, bounded_text
from freshgraph.mcp.tools import Tool
from freshgraph.operations.base import Result
from freshgraph.text import one_line, printable
from freshgraph.workspace import Progress, Workspace


@dataclass(frozen=True)
class Caller:
    folder: Path
    tools: Mapping[str, Tool]
    log_bug: Callable[[], str]

    def call(self, name: str, arguments: object, progress: Progress) -> Json:
        """The reply, in the shape of MCP's CallToolResult. It never raises."""
        warnings: list[str] = []

        def report(message: str) -> None:
            if message.startswith("warning: "):
                warnings.append(one_line(message))
            progress(one_line(message))

        try:
            result = self._run(name, arguments, report)
            return _reply(result.text() or "Done.", result.json(), warnings, result.exit_code)
        except Exception as error:  # noqa: BLE001
            return failure(explained(error, self.log_bug), warnings)

    def _run(self, name: str, arguments: object, progress: Progress) -> Result:
        if (tool := self.tools.get(name)) is None:
            near = get_close_matches(name[:100], self.tools) or list(self.tools)
            raise FreshgraphError(f"There is no tool {name[:100]!r}.", "Use one of these:", near)
        values = tool.check(arguments)
        with ExitStack() as stack:
            try:
                ws = stack.enter_context(Workspace.open(self.folder, progress))
            except FreshgraphError:
                if tool.needs_repository:
                    raise
                ws = None
            result: Result = tool.operation.run(ws, **values)
            return result


def failure(error: FreshgraphError, warnings: list[str]) -> Json:
    return {**_reply(str(error), error.json(), warnings, error.exit_code), "isError": True}


def _reply(text: str, structured: Json, warnings: list[str], code: int) -> Json:
    text = "\n".join([*dict.fromkeys(warnings), text.rstrip("\n")])
    return {
        "content": [{"type": "text", "text": bounded_text(printable(text))}],
        "structuredContent": bounded_json(structured),
        "isError": False,
        "_meta": {"freshgraph/version": __version__, "freshgraph/exit": code},
    }
