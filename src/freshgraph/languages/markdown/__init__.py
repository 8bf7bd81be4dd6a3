"""Markdown."""

from freshgraph.languages.base import Language
from freshgraph.outline import Outline


class Markdown(Language):
    name = platform = "markdown"
    dialects = {"markdown": "md mdx qmd markdown"}
    level = "basic"
    is_document = True

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.markdown.reader import read

        return read(text)
