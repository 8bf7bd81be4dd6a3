"""The stdio server."""

import asyncio
import os
import signal
import threading
import time
from contextlib import suppress
from itertools import count
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from freshgraph import __version__, process
from freshgraph.graph import Json
from freshgraph.mcp.calls import Caller

_INSTRUCTIONS = (
    "A code graph of this repository that is current at every call, edits included. Use query to"
    " find code, explain and path to see how it connects, affected and tests around a change, and"
    " check_edit after editing. Search text with rg or git grep: grep -r also reads the generated"
    " graphify-out/ and .pi-map files."
)
_SECONDS_TO_END = 2.0


def serve(caller: Caller) -> None:
    """Answer on stdin and stdout until the client leaves."""
    handlers = _Handlers(caller)

    def leave(number: int, frame: object) -> None:
        handlers.end_calls()
        os._exit(128 + number)  # unwinding would wait for the SDK's thread, which blocks on stdin

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    try:
        asyncio.run(handlers.run())
    finally:
        handlers.end_calls()


class _Handlers:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.running: dict[threading.Thread, threading.Event] = {}

    async def run(self) -> None:
        server = Server(
            "freshgraph",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    async def list_tools(self, context: object, request: object) -> types.ListToolsResult:
        offered = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.input_schema,
                output_schema=tool.output_schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=not tool.operation.writes,
                    open_world_hint=tool.operation.outside is not None,
                ),
            )
            for name, tool in self.caller.tools.items()
        ]
        return types.ListToolsResult(tools=offered)

    async def call_tool(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        loop = asyncio.get_running_loop()
        news: asyncio.Queue[str | Json] = asyncio.Queue()  # progress, then the reply
        cancelled = threading.Event()

        def tell(item: str | Json) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(news.put_nowait, item)

        def work() -> None:
            process.cancellation.set(cancelled)
            tell(self.caller.call(request.name, request.arguments or {}, tell))
            del self.running[thread]

        thread = threading.Thread(target=work, daemon=True)
        self.running[thread] = cancelled
        thread.start()
        steps = count(1)
        try:
            while isinstance(item := await news.get(), str):
                await context.session.report_progress(next(steps), message=item)
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return types.CallToolResult.model_validate(item)

    def end_calls(self) -> None:
        """Give running calls a moment to end their children, which would outlive us."""
        running, deadline = self.running.copy(), time.monotonic() + _SECONDS_TO_END
        for cancelled in running.values():
            cancelled.set()
        for thread in filter(threading.Thread.is_alive, running):
            thread.join(max(0, deadline - time.monotonic()))
