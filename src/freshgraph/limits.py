"""Limits, set well above real use. docs/limits.md says what happens past each."""

import os

MIB = 1024 * 1024

TREE_FILES = 500_000
PARSED_FILE_BYTES = 5 * MIB
PARSED_FILE_NESTING = 400
# Processor time for one file: so many seconds, and so many more for each MiB of it.
PARSE_SECONDS, PARSE_SECONDS_PER_MIB = 1, 10  # for its outline
EXTRACT_SECONDS, EXTRACT_SECONDS_PER_MIB = 5, 60  # for Graphify
GRAPH_BYTES = 512 * MIB
SETTINGS_BYTES = 1 * MIB
EVENT_BYTES = 25 * MIB
CHILD_OUTPUT_BYTES = 16 * MIB
BUILD_SECONDS = 3600
PROSE_FILES = 100
PROSE_BYTES = 8 * MIB
PROSE_SHOWN_BYTES = 24 * 1024
# Of the tests on one command line. `cmd.exe` takes 8,191, and `sh -c` 128 KiB on Linux.
COMMAND_CHARACTERS = 7_000 if os.name == "nt" else 120_000
