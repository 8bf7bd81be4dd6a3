"""After an edit, few parts of the hints and of what tests reach are redone, to the same result."""

import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from freshgraph.hints import render
from freshgraph.index import reuse
from freshgraph.index.code_index import CodeIndex
from freshgraph.selection.roots import reach_of
from freshgraph.workspace import Workspace
from tests.support.change import project

pytestmark = pytest.mark.usefixtures("own_store")

SEEDS = int(os.environ.get("REUSE_SEEDS", "2"))
EDITS = 12
PROJECTS = Path(__file__).with_name("projects")


@pytest.fixture(autouse=True)
def one_file_in_a_part(monkeypatch):
    monkeypatch.setattr(reuse, "_SMALLEST_PART", 1)


def answers(repo, *, anew=False):
    """The hints and the table. With `anew`, no stored result is used, and none is replaced."""
    with Workspace.open(repo.root) as ws:
        if anew:
            ws.store.derived = repo.root / ".git" / "anew"
            shutil.rmtree(ws.store.derived, ignore_errors=True)
        index = CodeIndex(ws, ws.worktree())
        return render.render_all(index, [""], tracked=True), reach_of(index)


def files_of(name):
    return project((PROJECTS / f"{name}.txt").read_text("utf-8"))


def edited(text, words, chance):
    lines = text.split("\n")
    one, other = chance.randrange(len(lines)), chance.randrange(len(lines))
    match chance.choice(["move", "drop", "copy", "swap", "word", "word", "word"]):
        case "move":
            lines.insert(one, "")
        case "drop":
            del lines[one]
        case "copy":
            lines.insert(one, lines[other])
        case "swap":
            lines[one], lines[other] = lines[other], lines[one]
        case "word":
            word = chance.choice(list(re.finditer(r"\w+", text)))
            return text[: word.start()] + chance.choice(words) + text[word.end() :]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("name", sorted(file.stem for file in PROJECTS.glob("*.txt")))
def test_random_edits_give_what_a_new_store_gives(name, seed, make_repo):
    chance, files = random.Random(seed), files_of(name)
    words = sorted({word for text in files.values() for word in re.findall(r"\w+", text)})
    repo = make_repo(files)
    seen = [answers(repo)]
    for _ in range(EDITS):
        path = chance.choice(sorted(files))
        repo.write({path: edited(files[path], words, chance)})
        seen.append(answers(repo))
        assert seen[-1] == answers(repo, anew=True), repo.git("diff")
    assert any(each != seen[0] for each in seen)


@pytest.mark.parametrize(
    ("path", "old", "new", "parts", "hints"),
    [
        ("shop/templates/order.html", "<p>", "<p>Total: ", {}, set()),
        ("shop/models.py", "* 2", "* 3\n\n", {"uses": 1, "facts": 1, "code-edges": 1}, set()),
        (
            "shop/models.py",
            "return self.amount * 2",
            "self.is_large()\n        return self.amount * 2",
            {"uses": 1, "facts": 1, "code-edges": 1, "reach": 1},
            set(),
        ),
        (
            "tools/text.py",
            "Words for people.",
            "Labels.",
            {"uses": 1, "facts": 1, "hints": 1, "code-edges": 1},
            {"", "tools"},
        ),
    ],
)
def test_an_edit_redoes_only_what_read_it(path, old, new, parts, hints, make_repo, monkeypatch):
    def get(self, name, compute, own=()):
        def counted(*arguments):
            redone[self._folder.name] += 1
            return compute(*arguments)

        return real_get(self, name, counted, own)

    def pair(templates, folder, chosen):
        rendered.add(folder.path)
        return real_pair(templates, folder, chosen)

    files = files_of("python")
    repo = make_repo(files)
    answers(repo)
    redone, rendered, real_get, real_pair = Counter(), set(), reuse.Results.get, render._pair
    monkeypatch.setattr(reuse.Results, "get", get)
    monkeypatch.setattr(render, "_pair", pair)
    repo.write({path: files[path].replace(old, new)})
    answers(repo)
    assert (redone, rendered) == (parts, hints)


def test_the_parts_follow_the_files_that_hints_cover(make_repo):
    repo = make_repo(files_of("python") | {".pi-project-map.json": "{}"})
    before = answers(repo)
    repo.write({".pi-project-map.json": '{"ignorePatterns": [".*", "manage.py", "README.md"]}'})
    assert before != answers(repo) == answers(repo, anew=True)
