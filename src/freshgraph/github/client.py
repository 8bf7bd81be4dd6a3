"""GitHub's REST API, with bounded retries. The token goes to GITHUB_API_URL's host only."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import sleep
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from freshgraph import __version__
from freshgraph.errors import FreshgraphError
from freshgraph.github.event import Job, User

TIMEOUT_SECONDS = 20.0
ATTEMPTS = 4
WAIT_SECONDS = 180  # in all, between the attempts
PAGES = 100

_ACTIONS_BOT = "github-actions[bot]"
_RERUN = "Run the job again later."

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Refused(FreshgraphError):
    """GitHub said no, and would say it again."""

    def __init__(self, cause: str, status: int) -> None:
        mends = {401: "Check the token.", 403: "Give the job `pull-requests: write`."}
        super().__init__(cause, mends.get(status, "Check that the token may see the repository."))
        self.status = status


class Transient(FreshgraphError):
    """Worth another attempt. A request that ends like this may have taken effect."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause, _RERUN)
        self.wait = wait


def retrying(work: Callable[[], T]) -> T:
    """Repeat a whole piece of work, not one request, so that it looks before it writes again."""
    waited = 0.0
    for attempt in range(ATTEMPTS - 1):
        try:
            return work()
        except Transient as error:
            wait = 2.0**attempt if error.wait is None else error.wait
            if (waited := waited + wait) > WAIT_SECONDS:
                raise
            sleep(wait)
    return work()


class Client:
    def __init__(self, job: Job) -> None:
        # An HTTP library's complaint about a bad header would quote it.
        if not re.fullmatch(r"[!-~]+", job.token) or not job.repository:
            raise FreshgraphError(
                "GITHUB_TOKEN or GITHUB_REPOSITORY is missing or malformed.",
                "Pass `GITHUB_TOKEN: ${{ github.token }}` in the step's `env`.",
            )
        self._job = job
        self.repository = f"{job.api_url}/repos/{quote(job.repository)}"
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {job.token}",
            "User-Agent": f"freshgraph/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        try:
            self._http = httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise FreshgraphError(
                f"The job's network settings cannot be used ({type(error).__name__}).",
                "Check SSL_CERT_FILE and the proxy variables.",
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def request(self, method: str, url: str, body: object = None) -> httpx.Response:
        """One attempt. Redirects are not followed."""
        if not self._is_ours(url):
            raise FreshgraphError(f"{url} is not on the API's host.", "Check GITHUB_API_URL.")
        content = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} if content else {}
        try:
            response = self._http.request(method, url, content=content, headers=headers)
        except httpx.RequestError as error:
            raise Transient(f"GitHub did not answer ({type(error).__name__}: {error}).") from error
        if not response.is_success:
            raise _failure(response)
        return response

    def get(self, url: str, model: type[M]) -> M:
        return _as(model, _json(self.request("GET", url)))

    def each(self, url: str, model: type[M], **query: str) -> Iterator[M]:
        """Every item of a list, across its pages."""
        following = f"{url}?{httpx.QueryParams({**query, 'per_page': 100})}"
        for _ in range(PAGES):
            response = self.request("GET", following)
            items = _json(response)
            yield from (_as(model, item) for item in (items if isinstance(items, list) else [None]))
            if not (following := response.links.get("next", {}).get("url", "")):
                return
        raise FreshgraphError(f"{url} has more than {PAGES} pages.", "Turn the comment off.")

    def login(self) -> str:
        """Whom the token writes as."""
        with suppress(Refused):
            return self.get(f"{self._job.api_url}/user", User).login
        # Only GraphQL tells an app, which the workflow's own token is too, who it is.
        if self._is_ours(self._job.graphql_url):
            with suppress(Refused):
                reply = self.request("POST", self._job.graphql_url, {"query": "{viewer{login}}"})
                match _json(reply):
                    case {"data": {"viewer": {"login": str(name)}}}:
                        return name.removesuffix("[bot]") + "[bot]"
        return _ACTIONS_BOT

    def _is_ours(self, url: str) -> bool:
        try:
            ours, other = httpx.URL(self._job.api_url), httpx.URL(url)
        except httpx.InvalidURL:
            return False
        return (ours.scheme, ours.netloc) == (other.scheme, other.netloc)


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None


def _as(model: type[M], value: Any) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise Transient("GitHub's reply is not what its API describes.") from error


def _failure(response: httpx.Response) -> FreshgraphError:
    body, status = _json(response), response.status_code
    said = str(body.get("message", "") if isinstance(body, dict) else "") or response.reason_phrase
    cause = f"GitHub answered {status}: {said[:300].rstrip('.')}."
    wait = _asked_wait(response.headers)
    if status == 429 or (status == 403 and (wait is not None or "rate limit" in said.lower())):
        return Transient(cause, 60 if wait is None else wait)
    return Transient(cause, wait) if status >= 500 or status == 408 else Refused(cause, status)


def _asked_wait(headers: httpx.Headers) -> float | None:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return float(after)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(1.0, float(reset) - time.time())
    return None
