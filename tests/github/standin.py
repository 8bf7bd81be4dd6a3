"""GitHub on loopback: the few API routes that we use, and git over HTTP.

Replies hold every field that GitHub's published API description requires.
"""

import base64
import json
import os
import re
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.github import payloads

TOKEN = "ghs_standInToken0123456789"
BOT = "github-actions[bot]"
REPO = "/api/v3/repos/octo/app"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    authorization: str | None
    body: bytes


class Fault(NamedTuple):
    """Spoils the next request that matches. Status 0 never answers."""

    method: str
    status: int
    message: str = "Server Error"
    headers: tuple = ()
    path: str = ""
    takes_effect: bool = False


class GitHub:
    def __init__(self, repositories=None):
        self.repositories = repositories
        self.comments, self.pulls, self.requests, self.faults = [], {}, [], []
        self.login, self.read_only, self.links_to = BOT, False, None
        self.git_outages = []  # the statuses of the next git requests
        self.before_each = lambda request: None
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api = f"{self.url}/api/v3"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add_comment(self, body, login=BOT, number=7):
        new_id = 1 + max((comment["id"] for comment in self.comments), default=0)
        self.comments.append(payloads.comment(self.url, new_id, number, body, login))
        return self.comments[-1]

    def bodies(self):
        return [comment["body"] for comment in self.comments]

    def writes(self):
        return [r.method for r in self.requests if r.method != "GET" and r.path.startswith(REPO)]

    def answer(self, request):
        self.requests.append(request)
        self.before_each(request)
        for fault in self.faults:
            if fault.method == request.method and fault.path in request.path:
                self.faults.remove(fault)
                if fault.takes_effect:
                    self._route(request)
                return fault.status, {"message": fault.message}, dict(fault.headers)
        return self._route(request)

    def _route(self, request):
        if request.authorization != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        forbidden = 403, {"message": "Resource not accessible by integration"}, {}
        if request.path == "/api/graphql":
            return 200, {"data": {"viewer": {"login": self.login}}}, {}
        if request.path == "/api/v3/user":
            person = not self.login.endswith("[bot]")
            return (200, payloads.profile(self.url, self.login), {}) if person else forbidden
        if self.read_only and request.method != "GET":
            return forbidden
        body = json.loads(request.body or "{}").get("body", "")
        if len(body) > 65_536:
            return 422, {"message": "Validation Failed", "documentation_url": self.url}, {}
        found = self._repository(request, body)
        return found or (404, {"message": "Not Found"}, {})

    def _repository(self, request, body):
        match request.method, request.path.removeprefix(REPO).split("/")[1:]:
            case "GET", ["pulls"]:
                head = request.query["head"]
                pulls = [pull for pull in self.pulls.values() if pull["head"]["label"] == head]
                return self._page(request, pulls)
            case "GET", ["pulls", number] if int(number) in self.pulls:
                return 200, self.pulls[int(number)], {}
            case "GET", ["issues", number, "comments"]:
                on_it = [c for c in self.comments if c["issue_url"].endswith(f"/{number}")]
                return self._page(request, on_it)
            case "POST", ["issues", number, "comments"]:
                return 201, self.add_comment(body, self.login, int(number)), {}
            case method, ["issues", "comments", wanted]:
                # Like GitHub, this lets a token that may write change anyone's comment.
                for comment in (c for c in self.comments if c["id"] == int(wanted)):
                    if method == "DELETE":
                        self.comments.remove(comment)
                        return 204, None, {}
                    comment["body"] = body
                    return 200, comment, {}
        return None

    def _page(self, request, items):
        size = min(100, int(request.query.get("per_page", 30)))
        page = int(request.query.get("page", 1))
        query = urlencode({**request.query, "page": page + 1})
        link = {"Link": f'<{self.links_to or self.url}{request.path}?{query}>; rel="next"'}
        return 200, items[(page - 1) * size : page * size], link if page * size < len(items) else {}

    def serve_git(self, request, headers):
        """A private repository: it wants the token, once."""
        self.requests.append(request)
        if self.git_outages:
            return self.git_outages.pop(), b"", {}
        basic = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if headers.get_all("Authorization") != [f"Basic {basic}"]:
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        env = {
            "GIT_PROJECT_ROOT": str(self.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REMOTE_USER": "" if self.read_only else "actions",
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "0"  # a test sets it for the checkout alone
        command = ["git", "http-backend"]
        done = subprocess.run(
            command, input=request.body, env=os.environ | env, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(fields.pop("Status", "200")[:3]), content, fields


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        github, url = self.server.github, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        request = Request(self.command, url.path, query, self.headers["Authorization"], body)
        if re.match(r"/octo/app\.git/", url.path):
            status, content, headers = github.serve_git(request, self.headers)
        else:
            status, value, headers = github.answer(request)
            content = b"" if value is None else json.dumps(value).encode()
            headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        if not status:
            github.closing.wait()
            return
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
