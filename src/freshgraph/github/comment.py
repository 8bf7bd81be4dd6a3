"""Our comment on a pull request: one, or one for each name that the action is given."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from freshgraph.errors import FreshgraphError
from freshgraph.github.client import Client, retrying
from freshgraph.github.event import PullRequest, User

MARKER = "<!-- freshgraph:report -->"
# GitHub takes 65,536 characters, and does not say how it counts them: bytes are always safe.
_BODY_BYTES = 65_536

Outcome = Literal["created", "updated", "unchanged", "quiet", "superseded"]


class Comment(BaseModel):
    id: int
    body: str | None = None
    user: User | None = None


def room(name: str) -> int:
    """Return how many bytes of Markdown fit in the comment of this name."""
    return _BODY_BYTES - len(_opening(name))


def publish(
    client: Client, pull: PullRequest, markdown: str, *, news: bool, name: str = ""
) -> Outcome:
    """Make our comment say this. Without `news`, correct an old one but start none."""
    thread = _Thread(client, pull, _marker(name))
    outcome = retrying(lambda: thread.write(f"{_opening(name)}{markdown}", news))
    if thread.posted:
        # A parallel job, or a request of ours that timed out, may have posted meanwhile.
        with suppress(FreshgraphError):
            thread.remove(thread.ours()[1:])
    return "created" if thread.posted and outcome == "unchanged" else outcome


def _opening(name: str) -> str:
    """Return what precedes the report: the hidden marker, and the name for readers to see."""
    return f"{_marker(name)}\n`{name}`\n\n" if name else f"{MARKER}\n"


def _marker(name: str) -> str:
    return f"<!-- freshgraph:report {name} -->" if name else MARKER


class _Thread:
    def __init__(self, client: Client, pull: PullRequest, marker: str) -> None:
        self.client, self.pull, self.marker = client, pull, marker
        self.url = f"{client.repository}/issues/{pull.number}/comments"
        self.login = ""
        self.posted = False

    def write(self, body: str, news: bool) -> Outcome:
        ours = self.ours()
        if not ours and not news:
            return "quiet"
        # Asked last, so that a newer commit's job has no time to write in between.
        now = self.client.get(f"{self.client.repository}/pulls/{self.pull.number}", PullRequest)
        if now.head.sha != self.pull.head.sha:
            return "superseded"
        if not ours:
            self.posted = True
            self.client.request("POST", self.url, {"body": body})
            return "created"
        same = (ours[0].body or "").strip() == body.strip()
        if not same:
            self.client.request("PATCH", self._url_of(ours[0]), {"body": body})
        self.remove(ours[1:])
        return "unchanged" if same else "updated"

    def ours(self) -> list[Comment]:
        """The oldest first. Anyone can write the marker, so the author has to match too."""
        comments = self.client.each(self.url, Comment)
        marked = [comment for comment in comments if (comment.body or "").startswith(self.marker)]
        if marked and not self.login:
            self.login = self.client.login()
        return [comment for comment in marked if comment.user and comment.user.login == self.login]

    def remove(self, extras: list[Comment]) -> None:
        for comment in extras:
            with suppress(FreshgraphError):  # the next run tries again
                self.client.request("DELETE", self._url_of(comment))

    def _url_of(self, comment: Comment) -> str:
        return f"{self.client.repository}/issues/comments/{comment.id}"
