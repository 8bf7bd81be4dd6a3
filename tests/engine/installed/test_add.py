"""No test here looks up a name or connects to anything but its own loopback server."""

from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.engine.installed import urls
from freshgraph.errors import FreshgraphError
from tests.support.loopback import serve

PUBLIC = "8.8.8.8"
PRIVATE = """
    127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1
    ::1 :: fd00::1 fe80::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1::
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_refuses_a_host(address):
    with pytest.raises(FreshgraphError, match="private address"):
        urls.check_url("https://docs.invalid/", lambda host: [PUBLIC, address])


@pytest.mark.parametrize("address", [PUBLIC, "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_public_addresses(address):
    assert urls.is_public(ip_address(address))


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("file:///etc/hosts", "not an http or https"),
        ("ftp://docs.invalid/", "not an http or https"),
        ("http:///path", "not an http or https"),
        ("http://me:secret@docs.invalid/", "user name"),
        ("http://docs.invalid:port/", "not a URL"),
        ("http://docs.invalid\\x/", "backslash"),
    ],
)
def test_refused_urls(url, said):
    with pytest.raises(FreshgraphError, match=said) as caught:
        urls.check_url(url, lambda host: [PUBLIC])
    assert "secret" not in str(caught.value)


@given(st.sampled_from(["", "http://", "https://["]), st.text())
def test_no_text_gets_past_a_private_host(start, rest):
    with pytest.raises(FreshgraphError):
        urls.check_url(start + rest, lambda host: ["10.0.0.1"])


def test_a_loopback_server_is_never_asked(repo, cli):
    with serve(lambda path, body: (200, "text/html", "hello")) as (url, requests):
        assert "private address" in cli(repo, "add", url, code=2).err
    assert requests == [] and not (repo.root / "raw").exists()


def test_an_impossible_host():
    with pytest.raises(FreshgraphError, match="not found"):
        urls.addresses_of("a" * 70 + "..invalid")  # refused before any look-up


@pytest.fixture
def downloader(stand_in, monkeypatch):
    """Graphify fetches from public hosts only, so a stand-in saves the page."""
    monkeypatch.setattr(urls, "addresses_of", lambda host: [PUBLIC])
    record = 'printf "%s\\n" "$@" > ../asked'
    save = '/bin/mkdir -p "$4"; echo "# Notes" > "$4/page.md"; echo "Saved to $4/page.md"'
    return stand_in(then=f"{record}; {save}")


def test_a_url_is_saved_and_published(repo, cli, downloader):
    url, author = "https://docs.invalid/a?b=$(c)", "A; B"
    out = cli(repo, "add", url, "--author", author).out
    assert out == "raw/page.md is in the graph, with 2 nodes.\n" and "Notes" in repo.labels()
    asked = (repo.root.parent / "asked").read_text().splitlines()
    assert asked == ["add", url, "--dir", "raw", "--author", author]


def test_a_download_that_fails_or_would_land_outside(repo, cli, downloader, stand_in, tmp_path):
    stand_in(then="echo 'error: HTTP 404' >&2; exit 1")
    assert "`graphify add` failed: HTTP 404." in cli(repo, "add", "http://x.invalid", code=2).err
    stand_in(then="true")
    assert "did not say where" in cli(repo, "add", "http://x.invalid", code=2).err
    (repo.root / "raw").symlink_to(tmp_path)
    assert "leads outside" in cli(repo, "add", "http://x.invalid", code=2).err


def test_files(repo, cli, tmp_path):
    repo.write({"../outside.md": "# Out\n", ".git/info/exclude": "*.log\n", "x.log": "x"})
    assert cli(repo, "add", "b.py", "--json").json == {"schema": 1, "path": "b.py", "nodes": 2}
    assert "outside the repository" in cli(repo, "add", "../outside.md", code=2).err
    assert "ignored by git" in cli(repo, "add", "x.log", code=2).err
    assert "not a file" in cli(repo, "add", "none.md", code=4).err
    repo.write({"notes.txt": "Prose.\n"})
    assert "sync --semantic" in cli(repo, "add", "notes.txt").out
    (repo.root / "link.md").symlink_to(tmp_path / "outside.md")
    assert "leads outside" in cli(repo, "add", "link.md", code=2).err
