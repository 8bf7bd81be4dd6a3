"""Every name that a program written against the release may use is still there.

Each test asks the release what it offers, upgrades, and asks again. Additions are fine.
"""

import json
import os

import anyio
import yaml
from mcp import Client, StdioServerParameters

from tests.pi.model import call
from tests.support.change import project
from tests.support.fakes import Fake
from tests.upgrade.installation import ROOT, pyproject

# Click's own description of the command behind a console script.
DESCRIBE_COMMAND = """
import importlib, json, sys, click
command = importlib.import_module(sys.argv[1].partition(":")[0]).cli
print(json.dumps(click.Context(command).to_info_dict()["command"], default=str))
"""

BEFORE = project("""
    --- CODEOWNERS
    * @shop
    --- README.md
    Call `charge` to pay.
    --- pay.py
    def charge(amount):
        return amount

    def refund():
        return 2

    def total():
        return 3
    --- cart.py
    from pay import charge, refund

    def checkout():
        return charge(1)

    def total():
        return 4
    --- test_cart.py
    from cart import checkout

    def test_checkout():
        assert checkout()
    --- logo.bin
    one
""")
AFTER = {
    "pay.py": "import cart\ndef charge(amount, card):\n    return 0\ndef total():\n    return 3\n",
    "half.py": "def unfinished(:\n",
    "logo.bin": "two\n",
}
# Each command with the exit code that the release gives.
COMMANDS = [
    (0, "init --no-hooks"),
    (0, "sync"),
    (0, "status"),
    (1, "check"),
    (0, "wait"),
    (0, "affected"),
    (1, "affected --fail-on broken"),
    (0, "affected charge"),
    (0, "tests"),
    (0, "query checkout"),
    (0, "path test_checkout charge"),
    (0, "explain charge"),
    (0, "explain cart.py"),
    (3, "explain total"),
    (4, "explain nothing_like_it"),
    (2, "check --rev no-such-branch"),
    (0, "hints init"),
    (0, "hints context checkout"),
    (0, "hints validate"),
    (0, "version"),
    (None, "diagnose"),
    (0, "gc"),
    (0, "uninstall"),
]


def assert_kept(released, current):
    assert released, "the release was not asked properly"
    assert sorted(released - current) == []


def command_line(command, prefix):
    """Return all that may be typed, and what has to be, as two sets of phrases."""
    accepted, required = {prefix}, set()
    position = 0
    for parameter in command["params"]:
        if parameter["param_type_name"] == "argument":
            position += 1
            names = [f"{prefix} <argument {position}>"]
        else:
            value = "" if parameter["is_flag"] else " VALUE"
            flags = [*parameter["opts"], *parameter["secondary_opts"]]
            names = [f"{prefix} {flag}{value}" for flag in flags]
        accepted.update(names)
        accepted.update(f"{names[0]} = {choice}" for choice in parameter["type"].get("choices", ()))
        if parameter["multiple"] or parameter["nargs"] == -1:
            accepted.add(f"{names[0]}, repeated")
        if parameter["required"]:
            required.add((prefix, names[0]))
    for name, subcommand in command.get("commands", {}).items():
        more_accepted, more_required = command_line(subcommand, f"{prefix} {name}")
        accepted |= more_accepted
        required |= more_required
    return accepted, required


def json_keys(value, path):
    """Return the path of every key in a JSON value, with the type of what it holds."""
    if value is None:
        return {path}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    keys = {path, f"{path}: {kind}"}
    if isinstance(value, dict):
        for key, item in value.items():
            keys |= json_keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            keys |= json_keys(item, f"{path}[]")
    return keys


def schema_keys(schema, path, definitions=None):
    """Return the path of every key and listed value that a JSON Schema describes."""
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    keys = {path, *(f"{path} = {value}" for value in schema.get("enum", ()))}
    for key, inner in schema.get("properties", {}).items():
        keys |= schema_keys(inner, f"{path}.{key}", definitions)
    for keyword in ("items", "additionalProperties"):
        # `true` and `{}` both allow anything, and describe no key.
        if schema.get(keyword) not in (None, True, False, {}):
            keys |= schema_keys(schema[keyword], f"{path}[]", definitions)
    for alternative in schema.get("anyOf", ()):
        keys |= schema_keys(alternative, path, definitions)
    return keys


def assert_arguments_kept(released, current):
    """Both map a tool's name to the schema of its arguments."""
    assert_kept(released.keys(), current.keys())
    for name, schema in released.items():
        assert_kept(schema_keys(schema, name), schema_keys(current[name], name))
        assert set(current[name].get("required", ())) <= set(schema.get("required", ())), name


def test_commands_and_flags(installed):
    def ask():
        accepted, required = set(), set()
        for name, entry_point in pyproject(installed.source)["project"]["scripts"].items():
            more = command_line(installed.evaluate(DESCRIBE_COMMAND, entry_point), name)
            accepted |= more[0]
            required |= more[1]
        return accepted, required

    released, released_required = ask()
    assert {"freshgraph hook pre-commit", "project-map init --track"} <= released
    installed.upgrade()
    current, required = ask()
    assert_kept(released, current)
    newly_required = required - released_required
    assert [name for command, name in newly_required if command in released] == []
    version = installed.evaluate("import freshgraph; print(f'\"{freshgraph.__version__}\"')")
    assert version == pyproject(ROOT)["project"]["version"]


def test_json_keys_and_exit_codes(installed, make_repo):
    def ask(name):
        repo = make_repo(BEFORE, name)
        repo.write(AFTER)
        keys = set()
        for code, line in COMMANDS:
            keys |= json_keys(installed.json(repo, *line.split(), code=code), line)
        return keys

    released = ask("released")
    assert {"affected.broken[].line: number", "explain total.error.mend: str"} <= released
    installed.upgrade()
    assert_kept(released, ask("current"))


def test_the_schema_of_the_report(release):
    def ask(source):
        return schema_keys(json.loads((source / "docs/report.schema.json").read_bytes()), "report")

    assert "report.broken[].line" in ask(release)
    assert_kept(ask(release), ask(ROOT))


def test_hook_ids(release):
    def ask(source):
        hooks = yaml.safe_load((source / ".pre-commit-hooks.yaml").read_bytes())
        return {(hook["id"], stage) for hook in hooks for stage in hook["stages"]}

    assert_kept(ask(release), ask(ROOT))


def test_inputs_and_outputs_of_the_action(release):
    released = yaml.safe_load((release / "action.yml").read_bytes())
    current = yaml.safe_load((ROOT / "action.yml").read_bytes())
    assert_kept(released["outputs"].keys(), current["outputs"].keys())
    assert_kept(released["inputs"].keys(), current["inputs"].keys())
    for name, about in released["inputs"].items():
        assert current["inputs"][name].get("default") == about.get("default"), name
    assert [name for name, about in current["inputs"].items() if about.get("required")] == []


def test_mcp_tools(installed, repo):
    async def ask(*options):
        python, *arguments = [*installed.command, "-C", str(repo.root), "mcp", *options]
        server = StdioServerParameters(command=python, args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    released_by_default, released = anyio.run(ask), anyio.run(ask, "--all")
    installed.upgrade()
    assert_kept(released_by_default.keys(), anyio.run(ask).keys())
    current = anyio.run(ask, "--all")
    assert_arguments_kept(
        {name: tool.input_schema for name, tool in released.items()},
        {name: tool.input_schema for name, tool in current.items()},
    )
    for name, tool in released.items():
        result = current[name].output_schema
        assert_kept(schema_keys(tool.output_schema, name), schema_keys(result, name))


def test_pi_tools_and_commands(installed, repo, start, tmp_path):
    env = {
        "FRESHGRAPH_PATH": None,  # so that Pi runs what `pi install` recorded
        "GITNEXUS_PATH": Fake("gitnexus", tmp_path / "gitnexus").path,
        "AGY_BIN": Fake("agy", tmp_path / "agy").path,
    }

    def ask():
        pi = start(repo, extension=None, env=env)
        request = pi.prompt(call("graphify_explain", target="f"))
        assert "b.py" in request.results()[-1]
        commands = {command["name"] for command in pi.send("get_commands")["commands"]}
        pi.close()
        functions = [tool["function"] for tool in request.declared]
        return {each["name"]: each["parameters"] for each in functions}, commands

    installed.run(repo, "sync")
    installed.run(repo, "pi", "install")
    installed.upgrade()
    released_tools, released_commands = ask()  # the release's extension, on today's Python
    assert {"graphify_query", "gitnexus_query", "project_map_init"} <= released_tools.keys()
    assert "graphify-build" in released_commands

    installed.run(repo, "pi", "install")
    tools, commands = ask()
    assert_arguments_kept(released_tools, tools)
    assert_kept(released_commands, commands)
