"""Finds routes, commands and tasks by evaluating the code that registers them.

Outlines cannot tell two local routers apart, so the files that use a framework are parsed again,
into the few `expressions` that all languages share. The `interpreter` works out their `values`,
each framework's tables turn calls into `routers`, and those are joined into entry points.
None of the repository's code is run.
"""
