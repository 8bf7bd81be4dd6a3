"""The part of the recorder that runs inside a project's own Python, 3.10 or newer.

This folder is copied under another name and put on PYTHONPATH for one run. It therefore uses
relative imports and the standard library alone.
"""
