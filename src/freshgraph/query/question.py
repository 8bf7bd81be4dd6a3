"""What a question asks for: its terms, the text that it quotes, and the ends of a flow."""

import re
from itertools import pairwise
from typing import NamedTuple

from freshgraph.query import vocabulary
from freshgraph.query.words import words
from freshgraph.text import word_set

MOST_WORDS = 64  # a pasted traceback must not become a thousand look-ups

# How much another form counts, beside the word itself.
_SPELLING, _RELATED, _PREFIX, _SYNONYM = 0.8, 0.6, 0.4, 0.45
_SHORTEST_PREFIX = 4
_PHRASE = 3  # words
_MOST_EXPANDED = 16  # words; a longer question has enough of its own
_FILLERS = word_set("""
    a about an and are as at be been but by can could did do does for from had has have how i in
    into is it its me my of on or our should so than that the their them then there these they
    this those to was we were what when where whether which who why will with would you your
""")
# In a question, these say what kind of answer is wanted and not what it is about.
_ASKING = word_set("code happen happens implemented defined handled done someone something")
# As in "how does it get cloned?". It would match every getter. `app.get()` and GET are left.
_HELPING_VERB = re.compile(r"(?<= )(?:gets?|got)(?= )")
_INFLECTION = re.compile(r"(?<=\w{4})(?:ing|e[ds]?|s)$")
_TRANSFORMING = word_set("build convert create make parse process render")
_FORWARDING = word_set("dispatch handle invoke process put send")
_INTERROGATIVE = re.compile(r"\s*(?:how|what|where|which|who|why|when)\b|.*\?\s*$", re.I | re.S)
_QUOTED = re.compile(r"""(?<!\w)(["'`])(.{3,200}?)\1(?!\w)""")
# A flag, a route, a constant, or a name with a dash, a dot or an underscore.
_CODE_LIKE = re.compile(r"(?<!\S)(?:--?\w[\w-]+|/\S*[\w/}]|[A-Z]{3,}\b|\w+(?:[-._]\w+)+)")
_FLOW = re.compile(r"\bhow (?:does|do|is|are|can)\b|\bwhat happens\b|\b(?:flow|trace)s?\b", re.I)
_GOES_TO = re.compile(
    r"\b(?:(?:flows?|gets?|goes|go|leads?|travels?|passed|turned|turns?) (?:in)?to|reach(?:es)?"
    r"|becomes?|ends? up|triggers?)\b|\b(?:(?:flows?|gets?|goes|go) )?from\b(.*?)\bto\b|->|→",
    re.IGNORECASE,
)


class Term(NamedTuple):
    word: str  # "" for a term that the question only implies
    forms: dict[str, float]  # what may stand for it, with weights; "auth*" is a prefix


class Question(NamedTuple):
    text: str
    terms: list[Term]
    literals: list[str]  # to be looked for letter by letter
    is_flow: bool
    ends: tuple[list[Term], list[Term]] | None  # of a flow from one thing to another

    @property
    def subject(self) -> str:
        """The word after an opening such as "which" or "the"; "" with no such opening."""
        has_opening = self.text.partition(" ")[0].lower() in _FILLERS
        return self.terms[0].word if has_opening and self.terms else ""


def parse(text: str) -> Question:
    text = " ".join(text.split())
    is_question = _INTERROGATIVE.match(text) is not None
    literals = [match[2] for match in _QUOTED.finditer(text)] + _CODE_LIKE.findall(text)
    if not is_question:
        literals = [text, *literals, *_phrases(text)]
    literals = list(dict.fromkeys(literals))[:MOST_WORDS]
    is_flow = _FLOW.search(text) is not None
    if is_flow and (match := _GOES_TO.search(text[:500])):
        start, end = f"{text[: match.start()]} {match[1] or ''}", text[match.end() :]
        ends = _terms(start, True), _terms(end, True)
        if all(any(term.word not in _FILLERS for term in each) for each in ends):
            terms = _terms(f"{start} {end}", True)
            return Question(text, [*terms, _verb(match[0])], literals, True, ends)
    return Question(text, _terms(text, is_question), literals, is_flow, None)


def _verb(motion: str) -> Term:
    """The verbs that code would use for a question's "becomes" or "reaches"."""
    verbs = _TRANSFORMING if re.search("become|turn|end", motion, re.IGNORECASE) else _FORWARDING
    return Term("", dict.fromkeys(sorted(verbs), _SYNONYM))


def _phrases(text: str) -> list[str]:
    """Runs of words. A pasted message holds values that the string in the code does not."""
    parts = text.split()[:MOST_WORDS]
    runs = (parts[start : start + _PHRASE] for start in range(len(parts) - _PHRASE + 1))
    return [" ".join(run) for run in runs if sum(w.lower() not in _FILLERS for w in run) > 1]


def _terms(text: str, is_question: bool) -> list[Term]:
    every = words(_HELPING_VERB.sub("is", text) if is_question else text)
    empty = _FILLERS | _ASKING | {"flow", "flows"} if is_question else _FILLERS
    telling = [word for word in every if word not in empty] or every
    chosen = list(dict.fromkeys(telling))[:MOST_WORDS]
    expand = len(chosen) <= _MOST_EXPANDED
    forms = {word: _forms(word, expand=expand, is_question=is_question) for word in chosen}
    # Neighbours are also tried as one word, so that "tear down" finds `teardown`.
    for first, second in pairwise(every[:MOST_WORDS]):
        for word in forms.keys() & {first, second}:
            forms[word].setdefault(first + second, 1.0)
            for other in sorted(vocabulary.words_for(first, second)):
                forms[word][other] = max(_RELATED, forms[word].get(other, 0.0))
    return [Term(word, forms[word]) for word in chosen]


def _forms(word: str, *, expand: bool, is_question: bool) -> dict[str, float]:
    forms: dict[str, float] = {}
    if expand:
        forms |= dict.fromkeys(sorted(vocabulary.synonyms(word)), _SYNONYM)
        forms |= dict.fromkeys(sorted(vocabulary.verbs(word)), _RELATED)
        forms |= dict.fromkeys(sorted(vocabulary.spellings(word)), _SPELLING)
        if len(word) >= _SHORTEST_PREFIX:
            # A question's grammar adds endings: "parsed" must still find `parser`.
            start = _INFLECTION.sub("", word) if is_question else word
            forms[f"{start}*"] = _PREFIX
    return forms | {word: 1.0}
