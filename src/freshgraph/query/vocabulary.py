"""Words that programmers use for one another. Nothing here belongs to one project or framework."""

from functools import cache

# The words of a line are spellings of one word.
_ABBREVIATIONS = """
    address addr; administrator admin; application app; argument arg; asynchronous async
    attribute attr; authentication authenticate authorization authorize auth; buffer buf
    boolean bool; button btn; calculate calc; certificate cert; character char; colour color
    command cmd; configuration configure config cfg conf; connection conn; context ctx
    count cnt num number; current cur curr; database db; default dflt; delete del
    dependency dep; destination dest dst
    dictionary dict; directory dir folder; document doc; environment env; error err; event evt
    exception exc; execute exec executable exe; expression expr; extension ext; format fmt
    function func fn; generate gen; identifier id; image img; index idx; information info
    initialize initialise init; language lang; length len; library lib; manager mgr; maximum max
    message msg; minimum min; navigation nav; object obj; option opt; package pkg; parameter param
    password passwd pwd; permission perm; position pos; previous prev; process proc; property prop
    reference ref; regex regexp; repository repo; request req; response resp res; revision rev
    serialise serialize; source src; specification spec; statistics stats; string str
    synchronize sync; template tmpl tpl; temporary temp tmp; timezone tz; transaction tx txn
    utility util; value val; variable var; version ver; virtualenv venv
"""
# The words of a line often stand for one another.
_SYNONYMS = """
    auth authentication login credential token; login signin; signup register; logout signout
    database db sql; admin superuser; permission privilege; setting config option
    create make generate build new; add insert append; delete remove drop prune
    update change edit modify; get fetch retrieve; read load; write save store persist
    find search lookup; check verify validate; parse decode; render draw; show display print
    send emit; receive accept; run execute invoke; start begin launch; stop cancel abort
    error exception failure; throw raise; retry attempt; split partition chunk; join merge combine
    choose select pick; calculate compute; limit maximum; size length large; expire timeout ttl
    move transfer; copy clone duplicate; parallel concurrent thread; notify notification alert
    email mail; endpoint route; disable deactivate; restore recover; reject deny refuse block
    cache memoize; encrypt cipher; hash digest; sort order; compare equal; convert transform
    restrict limit require; chain compose pipeline; incoming receive; catch recover rescue
    wait sleep delay; clean cleanup purge prune gc; skip ignore exclude; allow permit
    prevent forbid reject; filter select; reset clear; duplicate unique; lock mutex
    decide determine detect; throttle ratelimit; replace substitute rewrite; download fetch
    resolve lookup; escape sanitize quote; schedule cron periodic; expiry expire expiration exp
"""
_IRREGULAR = {
    "built": "build",
    "chosen": "choose",
    "drawn": "draw",
    "found": "find",
    "hidden": "hide",
    "kept": "keep",
    "made": "make",
    "sent": "send",
    "shown": "show",
    "thrown": "throw",
    "written": "write",
}
_ENDINGS = {"ies": "y", "ied": "y", "s": "", "es": "", "d": "", "ed": "", "ing": "", "ation": "e"}


def spellings(word: str) -> set[str]:
    """Its abbreviations or its long forms."""
    forms = _base_forms(word)
    known = {other for form in forms for other in _groups(_ABBREVIATIONS).get(form, ())}
    return known | forms.intersection(_IRREGULAR.values())


def synonyms(word: str) -> set[str]:
    return {other for form in _base_forms(word) for other in _groups(_SYNONYMS).get(form, ())}


def _base_forms(word: str) -> set[str]:
    """What the word may be an inflection of. A wrong guess is in no table, and does no harm."""
    forms = {word, _IRREGULAR.get(word, word), word.removesuffix("ing") + "e"}
    for ending, replacement in _ENDINGS.items():
        if word.endswith(ending):
            forms.add(word.removesuffix(ending) + replacement)
    return forms


@cache
def _groups(table: str) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for group in table.replace("\n", ";").split(";"):
        for word in group.split():
            groups.setdefault(word, set()).update(group.split())
    return groups
