"""All that is particular to a language. `base.Language` is the interface, `registry` the list."""
