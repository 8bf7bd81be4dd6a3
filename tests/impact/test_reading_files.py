"""Source files in unusual encodings, and files that a grammar never finishes."""

import ast
import time

import pytest

from freshgraph import limits
from freshgraph.languages.registry import language_of, read_outline

ENDLESS = '<e><s">{{h)/<'  # sends the Objective-C grammar's error recovery into a loop


def report(cli, repo, *options, code=0):
    return cli(repo, "affected", "--base", "HEAD", "--json", *options, code=code).json


def names(path, data):
    found = read_outline(path, data)
    assert not found.problem
    return [definition.name for definition in found.definitions]


@pytest.mark.parametrize(
    ("first_lines", "encoding", "name"),
    [
        ("# coding: cp1251", "cp1251", "итог"),
        ("# -*- coding: shift_jis -*-", "shift_jis", "表"),
        ("#!/usr/bin/python\n# vim: set fileencoding=koi8-r :", "koi8-r", "итог"),
        ("# Иван\n# coding=cp1251", "cp1251", "итог"),
        ("# coding: gbk", "gbk", "总计"),
        ("# coding: utf-8", "utf-8-sig", "größe"),
        ("x = 1\n# coding: cp1251", "utf-8", "größe"),  # which counts only in the first comments
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_python_is_read_as_the_interpreter_reads_it(first_lines, encoding, name, line_end):
    source = f'{first_lines}\ndef {name}():\n    return "{name}"\n'
    data = source.replace("\n", line_end).encode(encoding)
    assert ast.parse(data).body[-1].name == name
    assert names("a.py", data)[-1] == name
    assert language_of("a.py").decode(data) == source


@pytest.mark.parametrize("coding", ["future_fstrings", "hex", "undefined", "utf-16"])
def test_a_coding_line_that_cannot_be_followed_is_ignored(coding):
    assert names("a.py", f"# coding: {coding}\ndef größe(): pass\n".encode()) == ["größe"]


def test_only_python_has_a_coding_line():
    assert names("a.rb", "# coding: cp1251\ndef größe\nend\n".encode()) == ["größe"]


def test_a_removed_name_in_another_encoding_is_a_broken_reference(cli, make_repo):
    kept = '# coding: shift_jis\ndef keep():\n    return "表"\n'
    before = kept + "def 合計(): pass\n"
    use = "# coding: euc_jp\nfrom lib import 合計\n".encode("euc_jp")
    repo = make_repo({"lib.py": before.encode("shift_jis"), "use.py": use})
    repo.write({"lib.py": kept.encode("shift_jis")})
    repo.git("add", "-A")
    assert "use.py:2" in "".join(cli(repo, "hook", "broken", code=1)[1:])
    found = report(cli, repo)
    assert [(row["name"], row["change"]) for row in found["changed"]] == [("合計", "removed")]
    assert [(row["path"], row["line"]) for row in found["broken"]] == [("use.py", 2)]
    assert found["unknown"] == []


@pytest.mark.parametrize(
    ("path", "source", "comment"),
    [
        ("m.js", "export function größe() {}\n", b"// \xa9 2020\n"),
        ("m.py", "def größe(): pass\n", b"# \xa9 2020\n"),
        ("m.go", "package m\nfunc größe() {}\n", b"// \x81\x93\n"),
        ("m.rs", "fn größe() {}\n", b"// caf\xe9\n"),
    ],
)
def test_a_stray_byte_changes_no_name(path, source, comment):
    assert names(path, source.encode() + comment) == ["größe"]
    assert names(path, comment + source.encode()) == ["größe"]


def test_a_stray_byte_breaks_nothing(cli, make_repo):
    source = "export function größe() {}\n".encode()
    repo = make_repo({"m.js": source, "use.js": "import { größe } from './m.js'\ngröße()\n"})
    repo.write({"m.js": source + b"// \xa9 2020\n"})
    found = report(cli, repo, "--fail-on", "broken")
    assert {row["change"] for row in found["changed"]} <= {"docs"}


def test_every_byte_that_is_not_utf8_reads_differently():
    sources = [b"def f():\n    return '%c'\n" % byte for byte in range(0x80, 0x100)]
    hashes = {read_outline("a.py", source).definitions[0].body_hash for source in sources}
    assert len(hashes) == len(sources)


def test_a_file_that_never_parses_is_listed_and_stalls_nothing(cli, repo, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0.1)
    repo.write({"x.m": ENDLESS, "a.py": "def f():\n    return 2\n"})
    found = report(cli, repo)
    assert found["unknown"] == [{"path": "x.m", "reason": "too slow to parse"}]
    assert "f" in [row["name"] for row in found["changed"]]
    assert "`x.m`" in found["all_tests"]
    cli(repo, "sync")


def test_a_busy_machine_changes_no_outline(monkeypatch):
    source = "".join(f"def f{number}(): pass\n" for number in range(2000)).encode()
    expected = read_outline("a.py", source)
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0.0001)
    monkeypatch.setattr(limits, "PARSE_SECONDS_PER_MIB", 0)
    assert read_outline("a.py", source).problem == "too slow to parse"
    # The clock runs, but this thread is given no processor time.
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    assert read_outline("a.py", source) == expected


ALIASED = {
    "tsconfig.json": '{"extends": "./config/base.json"}',
    "config/base.json": '{"compilerOptions": {"baseUrl": "..", "paths": {"@lib/*": ["lib/*"]}}}',
    "lib/t.ts": "export function t() { return 1 }\n",
    "web/package.json": '{"name": "web"}',
    "web/u.ts": 'import { t } from "@lib/t"\nexport const u = () => t()\n',
    "web/u.test.ts": 'import { u } from "./u"\ntest("u", () => u())\n',
    "tool.py": "def tool(): pass\n",
}
REMOVAL = {"lib/t.ts": "export const k = 2\n"}


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("tsconfig.json", "```json\n{}\n```\n", "not valid JSON at line 1"),
        ("config/base.json", "/* one\ntwo */ {\n<<<<<<< HEAD\n}", "not valid JSON at line 3"),
        ("web/jsconfig.json", "[]", "not a JSON object"),
        ("web/package.json", '{"name": "web', "not valid JSON at line 1"),
        ("web/package.json", "[" * 100_000, "nested too deeply"),
        ("web/package.json", '"' + '\\"' * 100_000, "not valid JSON at line 1"),
    ],
    ids=["fenced", "conflict", "array", "cut off", "deep", "many quotes"],
)
def test_settings_that_cannot_be_read_are_named(cli, make_repo, path, text, reason):
    repo = make_repo({**ALIASED, path: text})
    repo.write({"tool.py": "def tool(): return 1\n"})
    assert report(cli, repo)["unknown"] == []  # they hide no user of Python code

    repo.write(REMOVAL)
    found = report(cli, repo)
    assert [row["path"] for row in found["unknown"]] == [path]
    assert found["unknown"][0]["reason"].startswith(reason)
    assert path in found["all_tests"]
    assert "in full, except as listed." in cli(repo, "affected", "--base", "HEAD").out
    assert [test["path"] for test in found["tests"]] == ["web/u.test.ts"]
    repo.git("add", "-A")
    assert f"{path} ({reason}" in "".join(cli(repo, "hook", "broken", code=None)[1:])


def test_readable_settings_and_fixtures_are_not_named(cli, make_repo):
    harmless = {
        "tsconfig.json": '// Ours\r\n{"extends": "./config/base.json",}'.encode("utf-16"),
        "lib/tsconfig.json": "/* nothing yet */",
        "test/fixtures/bad/package.json": "{",
        "test/fixtures/bad/index.js": "export {}\n",
        "templates/package.json": "{% if name %}",
    }
    repo = make_repo({**ALIASED, **harmless})
    repo.write(REMOVAL)
    found = report(cli, repo)
    assert (found["unknown"], found["all_tests"]) == ([], None)
    assert [row["path"] for row in found["broken"]] == ["web/u.ts"]
