"""The job as GitHub describes it: the `GITHUB_*` variables and the event's payload."""

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.settings import read_small

_SHA = r"^([0-9a-f]{40}|[0-9a-f]{64})$"
Sha = Annotated[str, Field(pattern=_SHA)]


class User(BaseModel):
    login: str


class Repository(BaseModel):
    id: int | None = None
    owner: User | None = None
    default_branch: str = ""


class Branch(BaseModel):
    sha: Sha
    ref: str = ""
    repo: Repository | None = None  # null once a fork is deleted


class PullRequest(BaseModel):
    number: int
    base: Branch
    head: Branch

    @property
    def from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)


class MergeGroup(BaseModel):
    base_sha: Sha
    head_sha: Sha


class WorkflowRun(BaseModel):
    event: str
    head_sha: Sha
    head_branch: str | None = None
    head_repository: Repository | None = None


class Event(BaseModel):
    repository: Repository = Repository()
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    # Of a push.
    ref: str = ""
    before: Sha | None = None
    after: Sha | None = None
    forced: bool = False


@dataclass(frozen=True)
class Job:
    name: str  # of the event
    event: Event
    ref: str
    repository: str  # owner/name
    server_url: str
    api_url: str
    graphql_url: str
    token: str = field(repr=False)

    @classmethod
    def read(cls, env: Mapping[str, str]) -> Self:
        for name in ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH"):
            if not env.get(name):
                raise FreshgraphError(
                    f"{name} is not set, so this is no GitHub Actions job.",
                    "Elsewhere, run `freshgraph affected`.",
                )
        event = read_event(Path(env["GITHUB_EVENT_PATH"]))
        server = (env.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        return cls(
            env["GITHUB_EVENT_NAME"],
            event,
            env.get("GITHUB_REF") or event.ref,
            env.get("GITHUB_REPOSITORY", ""),
            server,
            (env.get("GITHUB_API_URL") or _api_of(server)).rstrip("/"),
            env.get("GITHUB_GRAPHQL_URL", ""),
            env.get("GITHUB_TOKEN", "").strip(),
        )

    @property
    def on_default_branch(self) -> bool:
        """Whether the job is about the default branch's own code."""
        default = f"refs/heads/{self.event.repository.default_branch}"
        return self.ref == default and not self.event.pull_request

    def blob_url(self, commit: str) -> str:
        """Empty for anything but a commit id, which a fork's report need not hold."""
        known = self.repository and re.fullmatch(_SHA, commit)
        return f"{self.server_url}/{quote(self.repository)}/blob/{commit}" if known else ""

    def git_credentials(self) -> dict[str, str]:
        """Git settings that give the token to this server and to no other."""
        if not self.token:
            return {}
        return {
            f"http.{self.server_url}/.extraheader": f"Authorization: Basic {self._basic}",
            f"http.{self.server_url}/.followRedirects": "false",
        }

    def redact(self, text: str) -> str:
        return text.replace(self.token, "***").replace(self._basic, "***") if self.token else text

    @property
    def _basic(self) -> str:
        return base64.b64encode(f"x-access-token:{self.token}".encode(errors="replace")).decode()


def read_event(path: Path) -> Event:
    mend = "GITHUB_EVENT_PATH has to name the payload that GitHub wrote."
    try:
        return Event.model_validate(json.loads(read_small(path, limits.EVENT_BYTES)))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "top level"
        raise FreshgraphError(f"The event's {where} is wrong: {fault['msg']}.", mend) from error
    except (OSError, ValueError, RecursionError) as error:
        raise FreshgraphError(f"{path} cannot be read as JSON: {error}.", mend) from error


def _api_of(server: str) -> str:
    """Never github.com's API for another server's token."""
    return "https://api.github.com" if server == "https://github.com" else f"{server}/api/v3"
