"""The linters, on the action and on every workflow in the repository and its docs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from freshgraph.cli.commands.ci import command
from tests.support.programs import need

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
PLACEHOLDER = "OWNER/freshgraph@<ref>"


def examples():
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        blocks = re.findall(r"^```ya?ml\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        yield from ((f"{page.stem}-{n}.yml", block) for n, block in enumerate(blocks))


@pytest.fixture
def project(repo):
    """The action, and the docs' workflows beside our own."""
    shutil.copy(ROOT / "action.yml", repo.root)
    shutil.copytree(ROOT / ".github", repo.root / ".github")
    write_examples(repo, f"owner/freshgraph@{'1' * 40}")
    return repo


def write_examples(repo, uses):
    shown = {name: text for name, text in examples() if re.search("^jobs:", text, re.M)}
    assert len(shown) >= 4
    repo.write({f".github/workflows/{n}": t.replace(PLACEHOLDER, uses) for n, t in shown.items()})


def tool(name):
    return shutil.which(name, path=Path(sys.executable).parent) or need(name)


def test_actionlint(project):
    write_examples(project, "./")  # it checks the inputs and outputs of local actions only
    project.run(need("actionlint"), "-shellcheck", tool("shellcheck"))


def test_zizmor(project):
    project.run(tool("zizmor"), "--offline", "--strict-collection", ".")


def test_schemas(project):
    (gitlab,) = (text for _, text in examples() if "CI_PIPELINE_SOURCE" in text)
    project.write({"gitlab.yml": gitlab})
    check = (tool("check-jsonschema"), "--builtin-schema")
    project.run(*check, "vendor.github-actions", "action.yml")
    project.run(*check, "vendor.github-workflows", *project.root.glob(".github/workflows/*"))
    project.run(*check, "vendor.gitlab-ci", "gitlab.yml")


def test_the_actions_scripts_pass_shellcheck_and_hold_no_expression():
    for script in (step["run"] for step in ACTION["runs"]["steps"] if "run" in step):
        assert "${{" not in script
        subprocess.run([tool("shellcheck"), "--shell=bash", "-"], input=script.encode(), check=True)


def test_the_docs_name_every_input_output_and_flag():
    page = (ROOT / "docs/action.md").read_text("utf-8")
    flags = [option.opts[0] for option in command.params if option.expose_value]
    assert [n for n in (*ACTION["inputs"], *ACTION["outputs"], *flags) if f"`{n}" not in page] == []


def test_our_own_hooks_are_the_published_ones():
    manifest = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    published = {hook["id"]: hook for hook in manifest}
    config = yaml.safe_load((ROOT / ".pre-commit-config.yaml").read_bytes())
    (own,) = config["repos"]
    stages = {stage for hook in own["hooks"] for stage in published[hook["id"]]["stages"]}
    assert (own["repo"], stages) == (".", set(config["default_install_hook_types"]))
