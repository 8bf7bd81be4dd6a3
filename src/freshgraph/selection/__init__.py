"""The safe set of tests: what each test file can reach, and what it was seen to run."""
