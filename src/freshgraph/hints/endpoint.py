"""An OpenAI-compatible chat endpoint. Only `hints init --describe` comes here."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

import httpx

from freshgraph.errors import FreshgraphError
from freshgraph.hints.config import FILE, MapSettings
from freshgraph.limits import MIB
from freshgraph.text import one_line

_PROVIDERS = {"openai": "https://api.openai.com/v1", "ollama": "http://localhost:11434/v1"}
_DEFAULT_MODEL = "gpt-4o-mini"
_KEY = "OPENAI_API_KEY"
_SECONDS = 90


class Endpoint(NamedTuple):
    url: str
    model: str
    key: str

    def client(self) -> httpx.Client:
        """It follows no redirect, so code and key go to `url` alone."""
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        # httpx would append a request's path to the query, which Azure's URLs have.
        url = httpx.URL(self.url)
        base = url.copy_with(query=None, fragment=None)
        return httpx.Client(base_url=base, params=url.params, headers=headers, timeout=_SECONDS)


def choose(
    settings: MapSettings, url: str | None, model: str | None, confirm: Callable[[str], bool]
) -> Endpoint:
    """The user's own URL wins. One that the repository names needs their permission."""
    key = os.environ.get(_KEY, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise FreshgraphError(f"{_KEY} holds characters that no key has.", "Set it again.")
    url = url or os.environ.get("OPENAI_BASE_URL")
    model = model or settings.llm_model
    if not url and settings.llm_base_url:
        url = _checked(settings.llm_base_url)
        what = f"source code and your {_KEY}" if key else "source code"
        if not confirm(f"{FILE} names {url}. Send {what} there?"):
            raise FreshgraphError(
                f"{FILE} names {url}, which is not confirmed, so nothing was sent.",
                "If you trust it, pass it with --base-url.",
            )
    elif not url:
        url, key = _of_provider(settings.llm_provider or "openai", key)
        if settings.llm_provider == "ollama" and not model:
            raise FreshgraphError(
                "Ollama has no default model.",
                f"Name one from `ollama list` with --model, or as llmModel in {FILE}.",
            )
    return Endpoint(_checked(url), model or _DEFAULT_MODEL, key)


def ask(client: httpx.Client, model: str, system: str, prompt: str) -> str:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    body = b""
    try:
        request = {"model": model, "messages": messages}
        with client.stream("POST", "chat/completions", json=request) as response:
            if not response.is_success:
                raise FreshgraphError(f"the endpoint answered {response.status_code}")
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MIB:
                    raise FreshgraphError("the reply is larger than 1 MiB")
        return str(json.loads(body)["choices"][0]["message"]["content"])
    except httpx.HTTPError as error:
        raise FreshgraphError(f"the call failed ({type(error).__name__})") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise FreshgraphError("the reply is not a chat completion") from error


def _of_provider(name: str, key: str) -> tuple[str, str]:
    if name not in _PROVIDERS:
        raise FreshgraphError(
            f"llmProvider {name!r} in {FILE} has no known address.",
            f"Pass --base-url, or use {' or '.join(_PROVIDERS)}.",
        )
    if name == "openai" and not key:
        raise FreshgraphError(
            "--describe needs a model.", f"Set {_KEY}, or pass another endpoint with --base-url."
        )
    return _PROVIDERS[name], key if name == "openai" else ""


def _checked(text: str) -> str:
    """The URL as it will be used, so that the user confirms what is true."""
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and not url.userinfo:
            return str(url)
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise FreshgraphError(
        f"{one_line(text)[:200]} is not a base URL.", "Write it like http://localhost:11434/v1."
    )
