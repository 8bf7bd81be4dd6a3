import sys

import pytest

from freshgraph import process
from freshgraph.errors import FreshgraphError
from tests.support.platforms import not_on_windows
from tests.support.waiting import eventually, is_gone


def python(code, **options):
    return process.run(
        [sys.executable, "-IS", "-X", "utf8", "-c", code], **{"timeout": 60, **options}
    )


def test_lines_arrive_whole_and_stdin_is_empty():
    lines = []
    code = "import sys; print('é' * 99_999); print(repr(sys.stdin.read()), end=''); sys.exit('no')"
    done = python(code, on_line=lines.append)
    assert sorted(lines) == ["''", "no", "é" * 99_999]
    assert (done.code, done.last_words) == (1, "no")


@not_on_windows("taskkill cannot find the children of a process that has ended")
def test_a_grandchild_does_not_outlive_the_call():
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(99)']"
    done = python(f"import subprocess, sys; print(subprocess.Popen({sleeper}).pid)")
    assert eventually(lambda: is_gone(int(done.stdout)), 10)


def test_closing_its_streams_does_not_escape_the_time_out():
    with pytest.raises(FreshgraphError, match="did not finish"):
        python("import os, time; os.close(1); os.close(2); time.sleep(99)", timeout=0.5)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(FreshgraphError, match=r"Could not start .*nothing"):
        process.run([tmp_path / "nothing"], timeout=1)
