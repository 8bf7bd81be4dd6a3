import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits, settings
from freshgraph.errors import FreshgraphError
from freshgraph.settings import Settings
from freshgraph.text import decode, one_line, printable

TEXT = '# Réglages\nscope\t= ["café"]\nblock-broken = true\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["freshgraph.toml", "pyproject.toml"])
def test_however_it_was_saved(tmp_path, encoding, line_end, name):
    text = f"[tool.freshgraph]\n{TEXT}" if name == "pyproject.toml" else TEXT
    (tmp_path / name).write_bytes(text.replace("\n", line_end).encode(encoding))
    assert settings.load(tmp_path) == Settings(scope=("café",), block_broken=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exclud = []", "unknown key 'exclud'. Did you mean 'exclude'?"),
        ("scope = [1]", "An item of scope in freshgraph.toml is 1."),
        ("waive = 1", "Write a list of strings"),
        ("base = 2020-01-01", "Write a string"),
        ('block_broken = "yes"', "Write true or false"),
        ("store_max_mb = 0", "a whole number above 0"),
        ("base = 1", "Write a string"),
        ("scope = [", "not valid TOML"),
        ("x = " + "[" * 9999, "not valid TOML"),
        ('scope = "../up"', "Write a plain path"),
        ('scope = "src/*"', "patterns belong in `exclude`"),
        ("exclude = ['\\']", "Write a pattern"),
        ("test_patterns = '[z-a]'", "Write a pattern"),
        ("version = 2", "newer freshgraph"),
        ("new_key = 1\nversion = 2", "newer freshgraph"),
        ("tool.freshgraph = 1", "not a table"),
        ("#" * (limits.SETTINGS_BYTES + 1), "larger than 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_mend(tmp_path, text, message):
    (tmp_path / "freshgraph.toml").write_text(text)
    with pytest.raises(FreshgraphError) as raised:
        settings.load(tmp_path)
    assert message in str(raised.value)


def test_a_broken_pyproject_matters_only_when_it_holds_our_table(tmp_path):
    file = tmp_path / "pyproject.toml"
    file.write_text('<<<<<<< ours\ndependencies = ["freshgraph"]')
    assert settings.load(tmp_path) == Settings()
    file.write_text("<<<<<<< ours\n[tool.freshgraph]")
    with pytest.raises(FreshgraphError, match="not valid TOML"):
        settings.load(tmp_path)


@pytest.mark.parametrize("text", ['[tool."freshgraph"]\nscop = 1', "[tool]\nfreshgraph.scop = 1"])
def test_a_fault_is_named_however_our_table_is_spelled(tmp_path, text):
    (tmp_path / "pyproject.toml").write_text(text)
    with pytest.raises(FreshgraphError, match="unknown key 'scop'"):
        settings.load(tmp_path)


@pytest.mark.parametrize("scope", ["src", "src/", "./src", "/src", ".\\src\\"])
def test_scope_and_exclude(scope):
    chosen = Settings(scope=(scope, "one.py"), exclude=("gen/", "*.min.js"))
    paths = ["src/a.py", "one.py", "src2/a.py", "a.py", "src/gen/a.py", "src/a.min.js"]
    assert list(filter(chosen.in_scope, paths)) == ["src/a.py", "one.py"]


VALUES = st.recursive(st.text() | st.integers() | st.booleans(), st.lists, max_leaves=3)


@given(st.dictionaries(st.sampled_from([*Settings.__annotations__, "other"]), VALUES, max_size=2))
def test_any_table_loads_faithfully_or_is_refused(tmp_path, table):
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]
    (tmp_path / "freshgraph.toml").write_text("\n".join(lines), "utf-8")
    with suppress(FreshgraphError):
        loaded = settings.load(tmp_path)
        for key, value in table.items():
            assert getattr(loaded, key) in (
                value,
                (value,),
                tuple(value) if isinstance(value, list) else value,
            )
        assert isinstance(loaded.in_scope("a/b.py"), bool)


@given(st.binary())
def test_any_bytes_decode_to_text_that_can_be_shown(data):
    text = decode(data)
    assert "\r" not in text
    assert len(one_line(text).splitlines()) <= 1
    assert "\x1b" not in printable(text + "\x1b[2J")


def test_out_of_scope_files_help_resolution_and_start_no_build(make_repo, cli):
    repo = make_repo(
        {
            "freshgraph.toml": 'scope = ["src"]\nexclude = ["gen/"]\n',
            "tsconfig.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}',
            "src/a.ts": "export function f() {}\n",
            "src/b.ts": 'import { f } from "@/a";\nexport function g() { f(); }\n',
            "src/gen/c.ts": "export function generated() {}\n",
            "tool.py": "def tool(): ...\n",
        }
    )
    cli(repo, "sync")
    graph = repo.graph()
    assert {node["source_file"] for node in graph["nodes"]} == {"src/a.ts", "src/b.ts"}
    assert ("src_b", "src_a") in {(link["source"], link["target"]) for link in graph["links"]}
    repo.commit({"tool.py": "def other(): ...\n"})
    assert cli(repo, "sync", "--json").json["outcome"] == "unchanged"
