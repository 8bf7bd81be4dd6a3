"""Breaking a project on purpose, and asking its own test runner which tests notice."""
