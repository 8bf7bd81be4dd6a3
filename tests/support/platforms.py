"""Marks for tests whose set-up cannot be made on every system."""

import sys

import pytest


def not_on_windows(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


def only_on_linux(reason):
    return pytest.mark.skipif(sys.platform != "linux", reason=reason)


shell_stand_ins = not_on_windows("the stand-ins are scripts with a #! line")
odd_file_names = not_on_windows("Windows allows no such file names")
names_that_are_not_utf8 = only_on_linux("other systems refuse such names")
posix_signals = not_on_windows("needs POSIX signals")
