import time

import pytest

from freshgraph.errors import FreshgraphError
from freshgraph.github import client
from freshgraph.github.client import Client
from freshgraph.github.comment import MARKER, publish
from freshgraph.github.event import Event, Job, PullRequest
from tests.github import payloads
from tests.github.standin import BOT, TOKEN, Fault, GitHub

OLD, NEW = f"{MARKER}\nold", f"{MARKER}\nnew"


@pytest.fixture
def post(github):
    github.pulls[7] = payloads.pull_request(github.url, "a" * 40, "b" * 40)
    pull = PullRequest.model_validate(github.pulls[7])

    def post(news=True, token=TOKEN, graphql=f"{github.url}/api/graphql"):
        job = Job("pull_request", Event(), "", "octo/app", github.url, github.api, graphql, token)
        with Client(job) as api:
            return publish(api, pull, "new", news=news)

    return post


def test_the_same_words_are_written_once(github, post):
    assert [post(), post()] == ["created", "unchanged"]
    assert github.writes() == ["POST"]
    assert github.bodies() == [NEW]


def test_ours_is_found_on_a_later_page(github, post):
    for number in range(250):
        github.add_comment("Looks good", "ada" if number else None)
    github.add_comment(OLD)
    assert post() == "updated"
    assert github.bodies() == ["Looks good"] * 250 + [NEW]


@pytest.mark.parametrize("author", ["ada", "other-app[bot]", "github-actions", None])
def test_the_marker_in_a_comment_of_someone_else_is_left_alone(github, post, author):
    github.add_comment(OLD, author)
    assert post() == "created"
    assert github.bodies() == [OLD, NEW]


def test_another_workflow_that_quotes_the_marker_is_left_alone(github, post):
    github.add_comment(f"> {OLD}", BOT)
    assert post() == "created"
    assert github.bodies() == [f"> {OLD}", NEW]


@pytest.mark.parametrize("login", ["ada", "our-app[bot]"])
def test_the_token_of_a_person_or_an_app_finds_its_own_comment(github, post, login):
    github.login = login
    github.add_comment(OLD, BOT)
    github.add_comment(OLD, login)
    assert post() == "updated"
    assert github.bodies() == [OLD, NEW]


def test_with_no_news_a_comment_is_corrected_but_not_started(github, post):
    assert post(news=False) == "quiet"
    assert github.bodies() == []
    github.add_comment(OLD)
    assert post(news=False) == "updated"
    assert github.bodies() == [NEW]


def test_a_push_during_the_wait_for_a_retry_wins(github, post, monkeypatch):
    github.add_comment(OLD)
    github.faults = [Fault("PATCH", 502)]
    monkeypatch.setattr(client, "sleep", lambda _: github.pulls[7]["head"].update(sha="c" * 40))
    assert post() == "superseded"
    assert github.bodies() == [OLD]


@pytest.mark.parametrize("takes_effect", [True, False])
@pytest.mark.parametrize("status", [0, 502])
def test_a_lost_reply_never_posts_twice(github, post, monkeypatch, status, takes_effect):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1.5)
    github.faults = [Fault("POST", status, takes_effect=takes_effect)]
    assert post() == "created"
    assert github.bodies() == [NEW]
    assert github.writes() == ["POST"] * (1 if takes_effect else 2)


def test_two_jobs_that_post_at_once_leave_one_comment(github, post):
    github.before_each = lambda r: (
        r.path.endswith("comments") and r.body and github.add_comment(NEW)
    )
    post()
    assert [comment["id"] for comment in github.comments] == [1]


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (Fault("GET", 403, "slow down", (("Retry-After", "7"),)), 7),
        (Fault("GET", 429), 60),
        (Fault("GET", 403, "You have exceeded a secondary rate limit"), 60),
        (Fault("GET", 503), 1),
        (Fault("GET", 200, "not a list"), 1),
    ],
)
def test_a_retry_waits_as_github_asks(github, post, waits, fault, seconds):
    github.faults = [fault]
    assert post() == "created"
    assert waits == [seconds]


def spent_for(seconds):
    reset = str(int(time.time()) + seconds)
    headers = (("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", reset))
    return Fault("GET", 403, "API rate limit exceeded", headers)


def test_a_spent_rate_limit_is_waited_for_only_if_it_ends_soon(github, post, waits):
    github.faults = [spent_for(100), spent_for(3000)]
    with pytest.raises(FreshgraphError, match="rate limit exceeded"):
        post()
    assert waits == [pytest.approx(100, abs=30)]


def test_retries_end(github, post, waits):
    github.faults = [Fault("GET", 500)] * 9
    with pytest.raises(FreshgraphError, match="500"):
        post()
    assert (len(github.requests), waits) == (4, [1, 2, 4])


def test_a_refusal_is_not_retried(github, post):
    github.read_only = True
    with pytest.raises(FreshgraphError, match="pull-requests: write"):
        post()
    assert github.writes() == ["POST"]


def test_the_token_reaches_no_other_host(github, post):
    github.add_comment(OLD)
    with GitHub() as other:
        assert post(graphql=f"{other.url}/api/graphql") == "updated"
        github.faults = [Fault("GET", 307, headers=(("Location", f"{other.api}/user"),))]
        with pytest.raises(FreshgraphError, match="307"):
            post()
        for _ in range(100):
            github.add_comment("More", "ada")
        github.links_to = other.url
        with pytest.raises(FreshgraphError, match="not on the API's host"):
            post()
        assert other.requests == []


@pytest.mark.parametrize("token", ["", "sécret", "se\ncret"])
def test_a_malformed_token_is_neither_sent_nor_shown(github, post, token):
    with pytest.raises(FreshgraphError, match="missing or malformed") as caught:
        post(token=token)
    assert "cret" not in str(caught.value)
    assert github.requests == []


def test_unusable_network_settings_are_explained(post, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(FreshgraphError, match="SSL_CERT_FILE"):
        post()
