"""A scripted model on loopback, which speaks OpenAI's chat completions and keeps each request."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict


def call(tool, /, **arguments):
    return Call(tool, arguments)


class Usage(NamedTuple):
    """Part of a reply: how full the model says that its context is."""

    tokens: int


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class Request:
    def __init__(self, body):
        self.messages = body["messages"]
        self.declared = body.get("tools") or []
        self.tools = {tool["function"]["name"] for tool in self.declared}
        self.system = text_of(self.messages[0])
        self.text = "\n".join(map(text_of, self.messages[1:]))

    def results(self):
        return [text_of(message) for message in self.messages if message["role"] == "tool"]


class Model:
    """`script` holds the agent's next replies: text, a Call, a list of those, or a function."""

    def __init__(self):
        self.script = deque()
        self.requests = []  # the agent's
        self.asides = []  # those with no tools: summaries and purposes
        self.aside = lambda request: "A summary."
        self._ids = count()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = model._reply(Request(body))
                self.send_response(400 if reply is None else 200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                self.wfile.write(b"refused" if reply is None else model._stream(reply))

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _reply(self, request):
        if not request.tools:
            self.asides.append(request)
            return self.aside(request)
        self.requests.append(request)
        step = self.script.popleft() if self.script else "Done."
        return step() if callable(step) else step

    def _stream(self, reply):
        parts = reply if isinstance(reply, list) else [reply]
        calls = [
            {
                "index": index,
                "id": f"call_{next(self._ids)}",
                "type": "function",
                "function": {"name": part.name, "arguments": json.dumps(part.arguments)},
            }
            for index, part in enumerate(part for part in parts if isinstance(part, Call))
        ]
        said = "".join(part for part in parts if isinstance(part, str))
        tokens = max([10, *(part.tokens for part in parts if isinstance(part, Usage))])
        delta = {"role": "assistant", "content": said, **({"tool_calls": calls} if calls else {})}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
        chunks = [
            {"choices": [{"index": 0, "delta": delta}]},
            {"choices": [end], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}},
        ]
        return "".join(f"data: {d}\n\n" for d in [*map(json.dumps, chunks), "[DONE]"]).encode()
