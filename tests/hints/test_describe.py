import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.hints import answers, endpoint
from freshgraph.hints.config import MapSettings
from freshgraph.operations.hints import hints_describe, hints_undescribed
from tests.hints.sample import INDEX, MAP, SHOP, read, written
from tests.report.samples import odd_text

ANSWER = json.dumps({"purpose": "Adds things up.", "concepts": ["sums", "money"]})


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.reply
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


def completion(content):
    return json.dumps({"choices": [{"message": {"content": content}}]})


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.calls, server.reply = [], (200, completion(f"```json\n{ANSWER}\n```"))
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def describe(cli, repo, model, **options):
    arguments = "--describe", "--base-url", model.url, "--model", "m"
    return cli(repo, "hints", "init", *arguments, **options)


def test_a_query_in_the_base_url_follows_the_whole_path(shop, cli, model):
    model.url += "?api-version=2024-10-21"
    describe(cli, shop, model)
    assert {call[0] for call in model.calls} == {"/v1/chat/completions?api-version=2024-10-21"}


def test_ollama_is_not_asked_for_a_model_of_openai(model):
    with pytest.raises(FreshgraphError, match=r"no default model.*--model"):
        endpoint.choose(MapSettings(llm_provider="ollama"), None, None, pytest.fail)


def test_purposes_are_marked_and_asked_for_once_per_blob(shop, cli, model):
    assert "m described 4 files." in describe(cli, shop, model).out
    assert {call[:2] for call in model.calls} == {("/v1/chat/completions", "Bearer test-key")}
    assert "- `price.py` (model-written): Adds things up." in read(shop, f"shop/{INDEX}")
    assert "Concepts (model-written): sums, money" in read(shop, f"shop/{MAP}")
    before = written(shop)

    shop.write({"shop/price.py": SHOP["shop/price.py"].replace("sum(", "max(")})
    cli(shop, "hints", "remove")
    cli(shop, "hints", "reinit")
    assert (written(shop), len(model.calls)) == (before, 4)
    describe(cli, shop, model)
    assert len(model.calls) == 5
    assert "max(items)" in model.calls[-1][2]["messages"][1]["content"]

    shop.write({"shop/price.py": "def other(): pass\n"})
    cli(shop, "hints", "patch", "shop/price.py")
    assert "- `price.py`: `other`" in read(shop, f"shop/{INDEX}")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, ""), "answered 500"),
        ((307, ""), "answered 307"),
        ((200, "<html>"), "not a chat completion"),
        ((200, completion("I cannot.")), "held no purpose"),
    ],
)
def test_a_failed_call_leaves_the_plain_hint(hinted, cli, model, reply, cause):
    before, model.reply = written(hinted), reply
    assert cause in describe(cli, hinted, model).out
    assert written(hinted) == before
    assert len(model.calls) == 4


def test_a_url_from_the_repository_gets_nothing_until_it_is_confirmed(shop, cli, model):
    shop.write({".pi-project-map.json": json.dumps({"llmBaseUrl": model.url})})
    cli(shop, "hints", "init")
    assert "--base-url" in cli(shop, "hints", "init", "--describe", code=2, input="y\n").err
    assert model.calls == []
    asked = []
    settings = MapSettings(llm_base_url=model.url, llm_model="theirs")
    chosen = endpoint.choose(settings, None, None, lambda text: not asked.append(text))
    assert chosen == (model.url, "theirs", "test-key")
    assert f"{model.url}. Send source code and your OPENAI_API_KEY" in asked[0]


def test_the_users_url_wins_and_a_local_provider_gets_no_key(model, monkeypatch):
    assert endpoint.choose(MapSettings(llm_provider="ollama"), None, "m", pytest.fail).key == ""
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    settings = MapSettings(llm_base_url=f"{model.url}/theirs")
    assert endpoint.choose(settings, None, "m", pytest.fail).url == model.url


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (MapSettings(), "needs a model"),
        (MapSettings(llm_provider="other"), "no known address"),
        (MapSettings(llm_base_url="file:///x"), "not a base URL"),
        (MapSettings(llm_base_url="http://trusted@example.invalid"), "not a base URL"),
    ],
)
def test_no_usable_endpoint(settings, complaint, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(FreshgraphError, match=complaint):
        endpoint.choose(settings, None, None, pytest.fail)


def test_tracked_hints_take_no_model_text(shop, cli, model):
    describe(cli, shop, model)
    cli(shop, "hints", "init", "--track")
    assert b"model-written" not in b"".join(written(shop).values())
    assert "same bytes" in describe(cli, shop, model, code=2).err


def test_an_agents_own_model_can_answer(hinted):
    with hinted.workspace() as ws:
        asked = hints_undescribed(ws, "shop", limit=2)
        first, second = (file["blob"] for file in asked.files)
        assert asked.remaining == 1
        assert "Orders and prices" in asked.files[0]["prompt"]
        kept = hints_describe(ws, {first: ANSWER, second: "no", "0" * 40: ANSWER})
        assert (kept.stored, kept.rejected) == (1, [second, "0" * 40])
        assert f"shop/{MAP}" in kept.written
        left = hints_undescribed(ws, "shop", skip=[second])
        assert [file["path"] for file in left.files] == ["shop/web/views.py"]


@pytest.mark.parametrize("content", ["{", '{"version": 2, "blobs": {}}'])
def test_paid_answers_that_cannot_be_read_are_not_overwritten(shop, cli, model, content):
    path = ".git/freshgraph/keep/purposes.json"
    shop.write({path: content})
    assert "purposes.json" in describe(cli, shop, model, code=2).err
    assert read(shop, path) == content


@given(odd_text, odd_text, st.lists(odd_text | st.none(), max_size=7))
def test_any_reply_gives_one_inert_line_or_nothing(before, purpose, concepts):
    found = answers.parse(before + json.dumps({"purpose": purpose, "concepts": concepts}))
    if found is None:
        assert "{" in before or not purpose.strip("` \n\r\t")
    else:
        assert len(found.concepts) <= 5
        assert not set("\n`<\x1b") & set(found.purpose + "".join(found.concepts))
