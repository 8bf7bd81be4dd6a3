"""Hook files in `.git/hooks`, on a git that has no config-based hooks."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pre_commit.parse_shebang import ExecutableNotFoundError, normalize_cmd

from freshgraph.git.repo import Repo
from freshgraph.hooks import describe, hook_files
from freshgraph.hooks.folders import HooksFolder, Kind
from freshgraph.hooks.scripts import HOOKS
from tests.support.hooked import assert_refreshed, commit, picture, script
from tests.support.platforms import not_on_windows

pytestmark = [pytest.mark.usefixtures("old_git"), not_on_windows("needs POSIX file modes")]

SAYS = 'echo "${0##*/} $*" >> "$LOG"\n'
PYTHON = f"""#!{sys.executable} -S
import os, sys
import helper
open(os.environ["LOG"], "a").write(f"{{os.path.basename(sys.argv[0])}} {{helper.WORD}}\\n")
"""


def hook(repo, name):
    return repo.root / ".git/hooks" / name


def test_a_shell_hook_keeps_its_name_place_arguments_and_input(repo, cli, log):
    script(hook(repo, "post-rewrite"), f'#!/usr/bin/env bash\nset -eu\n{SAYS}cat >> "$LOG"\nexit\n')
    before, old = picture(repo), repo.git("rev-parse", "HEAD")
    cli(repo, "init")
    commit(repo, None, "--amend")
    assert_refreshed(repo)
    assert log() == ["post-rewrite amend", f"{old} {repo.git('rev-parse', 'HEAD')}"]
    cli(repo, "uninstall")
    assert picture(repo) == before


def test_a_hook_in_another_language_finds_its_neighbours(repo, cli, log, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    script(hook(repo, "post-commit"), PYTHON)
    script(hook(repo, "helper.py"), "WORD = 'helped'\n", 0o644)
    before = picture(repo)
    cli(repo, "init")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["post-commit helped"]
    cli(repo, "uninstall")
    assert picture(repo) == before


def test_a_link_to_a_tracked_script_is_not_written_through(repo, cli, log):
    script(repo.root / "tools/hook", f"#!/bin/sh\n{SAYS}")
    repo.commit()
    hook(repo, "post-commit").symlink_to("../../tools/hook")
    before = picture(repo)
    cli(repo, "init")
    assert repo.git("status", "--porcelain") == ""
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["post-commit "]
    cli(repo, "uninstall")
    assert picture(repo) == before


@pytest.mark.parametrize("first_line", ["#!/bin/sh\n", ""], ids=["stays", "moves"])
def test_one_script_behind_several_links_runs_once_for_each(repo, cli, log, first_line):
    script(hook(repo, "pre-commit"), f'{first_line}echo "${{0##*/}}" >> "$LOG"\n')
    for name in ("commit-msg", "post-commit"):
        hook(repo, name).symlink_to("pre-commit")
    before = picture(repo)
    cli(repo, "init")
    cli(repo, "init")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["pre-commit", "commit-msg", "post-commit"]
    cli(repo, "uninstall")
    assert picture(repo) == before


@pytest.mark.parametrize("first_line", ["#!/bin/sh\n", ""], ids=["stays", "moves"])
def test_the_users_hook_still_stops_a_commit(repo, cli, first_line):
    script(hook(repo, "pre-commit"), f"{first_line}echo no >&2; exit 3\n")
    cli(repo, "init")
    done = commit(repo, check=False)
    assert (done.returncode, done.stderr) == (1, "no\n")


def test_a_hook_that_was_switched_off_stays_off(repo, cli, log):
    script(hook(repo, "post-commit"), f"#!/bin/sh\n{SAYS}", 0o644)
    before = picture(repo)
    cli(repo, "init")
    commit(repo)
    assert_refreshed(repo)
    assert log() == []
    cli(repo, "uninstall")
    assert picture(repo) == before


def test_lines_added_after_init_survive_uninstall(repo, cli):
    script(hook(repo, "post-merge"), "true\n")
    cli(repo, "init")
    for name in ("post-commit", "post-merge"):
        with hook(repo, name).open("a") as file:
            file.write("make tags\n")
    said = cli(repo, "uninstall").out
    assert hook(repo, "post-commit").read_text() == "#!/bin/sh\nmake tags\n"
    assert hook(repo, "post-merge").read_text() == "true\n"
    edited = repo.root / ".git/hooks.before-freshgraph/post-merge.1"
    assert str(edited) in said
    assert edited.read_text().endswith("make tags\n")


def test_no_hook_is_lost_when_others_replace_or_delete_the_wrapper(repo, cli):
    for name in ("post-commit", "post-merge"):
        script(hook(repo, name), "first\n")
    cli(repo, "init")
    script(hook(repo, "post-commit"), "second\n")
    assert "post-commit.1" in cli(repo, "init").out
    hook(repo, "post-merge").unlink()
    assert "hooks.before-freshgraph" in cli(repo, "uninstall").out
    assert hook(repo, "post-commit").read_text() == "second\n"
    assert hook(repo, "post-merge").read_text() == "first\n"
    assert hook(repo, "../hooks.before-freshgraph/post-commit.1").read_text() == "first\n"


def test_init_fixes_a_hook_that_cannot_run(repo, cli):
    cli(repo, "init")
    installed = picture(repo)[hook(repo, "post-commit")]
    hook(repo, "post-commit").chmod(0o644)
    assert describe(Repo.discover(repo.root)) == "missing: post-commit; run `freshgraph init`"
    cli(repo, "init")
    assert picture(repo)[hook(repo, "post-commit")] == installed


def test_a_repository_made_without_a_template(make_repo, cli):
    repo = make_repo(None, "bare-bones", "--template=")
    cli(repo, "init")
    commit(repo)
    assert_refreshed(repo)
    cli(repo, "uninstall")
    assert not list(repo.root.glob(".git/hooks/*"))


@pytest.mark.parametrize("own_hook", [None, "echo own\n"], ids=["alone", "wrapped"])
@pytest.mark.parametrize("ours_first", [False, True])
def test_pre_commit_on_windows_can_run_our_script(repo, cli, monkeypatch, ours_first, own_hook):
    """There it finds no /bin/sh, and joins the script's path with a backslash."""
    repo.write({".pre-commit-config.yaml": "repos: []\n"})
    if own_hook:
        script(hook(repo, "post-commit"), own_hook)
    install = (sys.executable, "-m", "pre_commit", "install", "-t", "post-commit")
    if not ours_first:
        repo.run(*install)
    monkeypatch.setattr(hook_files, "sys", SimpleNamespace(platform="win32"))
    cli(repo, "init")
    repo.run(*install)

    is_file = os.path.isfile
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "isfile", lambda path: path != "/bin/sh" and is_file(path))
        with pytest.raises(ExecutableNotFoundError):
            normalize_cmd((str(script(repo.root / ".git/control", "#!/bin/sh\n")),))
        shell, legacy = normalize_cmd((str(hook(repo, "post-commit.legacy")),))

    repo.git("-c", "core.hooksPath=/dev/null", "commit", "--allow-empty", "-m", "Unseen")
    as_on_windows = f"{repo.root}/.git/hooks\\post-commit.legacy"
    done = repo.run(shell, "-c", Path(legacy).read_text(), as_on_windows)
    assert done.stdout == ("own\n" if own_hook else "")
    assert_refreshed(repo)


FIRST_LINES = st.sampled_from(
    [b"", b"#!/bin/sh", b"#!/bin/sh\n", b"#!/bin/sh\r\n", b"#! /bin/bash -e\n", b"\xef\xbb\xbf#!"]
)


@settings(max_examples=120)
@given(first=FIRST_LINES, rest=st.binary(max_size=40), mode=st.sampled_from([0o755, 0o700, 0o644]))
def test_any_hook_comes_back_byte_for_byte(tmp_path_factory, first, rest, mode):
    assume(b"freshgraph" not in rest)
    root = tmp_path_factory.mktemp("hooks")
    repo = Repo(root, root, root)
    path = script(root / "hooks/post-commit", "", mode)
    path.write_bytes(first + rest)
    folder = HooksFolder(root / "hooks", Kind.DEFAULT)
    assert hook_files.install(repo, folder, HOOKS) == []
    assert hook_files.missing(folder) == []
    assert {*HOOKS} == {*os.listdir(root / "hooks")}
    assert hook_files.remove(repo, folder) == []
    assert sorted(root.rglob("*")) == [path.parent, path]
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (first + rest, mode)
