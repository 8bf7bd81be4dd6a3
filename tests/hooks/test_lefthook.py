import pytest

from tests.support.hooked import assert_refreshed, commit, picture
from tests.support.programs import need

JOB = '{0}:\n  jobs:\n    - run: echo {0} >> "$LOG"\n'


@pytest.fixture
def lefthook(repo, monkeypatch):
    program = need("lefthook")
    monkeypatch.setenv("LEFTHOOK_BIN", str(program))
    repo.commit({"lefthook.yml": JOB.format("post-commit")})
    return lambda *args: repo.run(program, *args)


def test_both_run_before_and_after_lefthook_rewrites_its_scripts(repo, cli, lefthook, log):
    lefthook("install")
    cli(repo, "init")
    assert repo.git("status", "--porcelain") == ""
    for _ in range(2):
        commit(repo)
        assert_refreshed(repo)
        lefthook("install")
    assert log() == ["post-commit"] * 2
    assert cli(repo, "status", "--json").json["hooks"] == "installed"
    cli(repo, "uninstall")
    commit(repo)
    assert log() == ["post-commit"] * 3
    assert not (repo.root / "graphify-out").exists()
    assert not (repo.root / "lefthook-local.yml").exists()


def test_lefthook_may_be_installed_after_us(repo, cli, lefthook, log):
    cli(repo, "init")
    lefthook("install")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["post-commit"]
    cli(repo, "uninstall")
    assert not (repo.root / ".git/hooks/post-commit.old").exists()


def test_the_users_local_settings_are_kept(repo, cli, lefthook, log):
    repo.write({"lefthook-local.yml": "# Mine\n" + JOB.format("commit-msg")})
    repo.write({".git/info/exclude": "lefthook-local.yml"})
    lefthook("install")
    before = picture(repo)
    cli(repo, "init")
    cli(repo, "init")
    cli(repo, "uninstall")
    assert picture(repo) == before
    cli(repo, "init")
    lefthook("install")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["commit-msg", "post-commit"]


@pytest.mark.parametrize(
    "files",
    [
        {"lefthook-local.yml": "rc: ~/.mine\n"},
        {"lefthook-local.yml": "---\ncolors: false\n"},
        {"lefthook-local.json": "{}"},
    ],
)
def test_settings_that_cannot_take_our_line_are_left_and_the_user_is_told(repo, cli, files):
    repo.write({"lefthook.yml": "", **files})
    assert "then run `init` again" in cli(repo, "init").out
    assert {path.name: path.read_text() for path in repo.root.glob("*-local.*")} == files
