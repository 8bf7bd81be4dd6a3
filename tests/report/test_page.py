import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from freshgraph.impact.model import Affected
from freshgraph.report import render
from tests.report.samples import REPORT, SAVE, links, odd_text, saying
from tests.support.programs import need

MARKUP = "</script><b>x</b><img src=x>"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)


@pytest.mark.parametrize(
    ("scheme", "background"), [(1, "rgb(255, 255, 255)"), (0, "rgb(13, 17, 23)")]
)
def test_the_graph_can_be_explored_in_a_browser(tmp_path, scheme, background):
    browser = need("chromium", "chromium-browser", "google-chrome")
    names = [MARKUP, *(f"user{number}" for number in range(10))]
    users = [Affected(name, "app/x.py", 1, 1, "resolved", [SAVE]) for name in names]
    report = replace(REPORT, affected=[*REPORT.affected, *users])
    (tmp_path / "report.html").write_text(render(report, "html"), encoding="utf-8")
    driver = Path(shutil.copy(Path(__file__).with_name("drive.html"), tmp_path))
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    argv = [browser, *FLAGS.split(), *["--no-sandbox"] * root, f"--user-data-dir={tmp_path}/user"]
    argv += [f"--blink-settings=preferredColorScheme={scheme}", driver.as_uri()]
    dom = subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=180).stdout
    seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))

    assert seen["start"][:6] == ["load_key", "cli.py:3", "Session.save", "login", "route", MARKUP]
    assert seen["start"][-1] == "4 more"
    assert seen["edges"] == 11
    assert re.search(r"(?s)route.*calls.*login.*Session.save.*ttl.*test_login", seen["detail"])
    assert "route" not in seen["folded"]
    assert "user9" in seen["more"]
    assert (seen["found"], seen["nothing"]) == (["Session.save", "login", "route"], [])
    assert seen["background"] == background
    assert (seen["bold"], seen["injected"]) == (0, False)


def test_the_page_loads_nothing():
    page = render(REPORT, "html", links=links)
    assert "default-src 'none'" in page
    assert not re.search(r"\bsrc=|<link|@import|url\(|unsafe-", page)
    assert all(
        url.startswith("https://github.com/o/r/") for url in re.findall('href="(.*?)"', page)
    )


@given(odd_text)
def test_names_stay_text(text):
    def tags(name):
        return re.findall(r"<(?!/?code>|wbr>)[!/\w]+", render(saying(name), "html"))

    assert tags(f"x{text}x") == tags("x")
