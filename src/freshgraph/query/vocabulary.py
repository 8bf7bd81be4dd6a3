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
    crash panic fatal exception; fail failure error; warn warning complain; guess infer detect
    notice detect; estimate predict; suggest hint recommend; pick choose determine; decide choose
    register registration signup; account user; person people user; member team; role permission
    access permission; allow permission; protect guard secure; forbid deny disallow
    block deny restrict; enforce require check; quota limit; throttle limit; exceed limit
    secret key credential; sensitive secret; mask redact hide; remember store save persist
    keep retain store; forget clear; discard drop; strip remove trim; erase wipe delete
    destroy teardown dispose; close shutdown; kill terminate stop; exit quit; pause suspend
    resume continue; startup boot init setup; install setup; launch spawn; batch chunk partition
    page paginate; truncate shorten clip; pad align; wrap fold; attach add bind; register add
    combine compose; mount attach; group batch; override merge; fallback default
    substitute interpolate replace fill; placeholder variable; serialize dump encode marshal
    deserialize load decode unmarshal; format pretty; compress gzip deflate; extract unpack unzip
    normalize canonical clean; tell inform notify; alert alarm; summary report; print output echo
    ask question prompt; answer reply response; message text; dialog modal popup
    screen display terminal; terminal tty console; theme appearance; locale language i18n
    translate translation i18n; link url href; address url; address ip; host domain; forward proxy
    upload file; route path; handler callback listener; hook callback; plugin extension; job task
    worker thread; queue pending; process subprocess; parallel concurrency cpu
    simultaneous concurrent; race lock; exclusive lock; recursion recursive cycle cyclic circular
    duration elapsed; interval period frequency; deadline timeout; date time; late overdue
    old stale legacy; outdated stale; unused orphan; broken invalid corrupt; missing absent
    empty blank; valid correct; wrong invalid incorrect; same equal identical; differ diff compare
    change diff; upgrade update bump; migrate upgrade; undo revert rollback; refresh reload redraw
    count total; sum total; wide width; tall height; big large size; walk traverse visit iterate
    scan search; locate find; match pattern; wildcard glob; root top; parent ancestor; nested deep
    row record; column field; field attribute property; flag option; preference setting
    enable activate; toggle switch; open connect; program application; random uuid nonce
    signature sign hmac; checksum digest
"""
# Two words, and then the single words that code has for them.
_PHRASES = """
    sign in login; log in login; sign on login; log on login; sign out logout; log out logout
    sign up signup register; two factor mfa totp; rate limit throttle; try again retry
    work out calculate compute determine; figure out calculate compute determine
    turn on enable; turn off disable; fill in replace substitute; fall back fallback default
    how many count num; how long duration timeout; too long timeout limit; too large limit
    too many limit; same time concurrent parallel; content type mime; media type mime
    command line cli; environment variable envvar getenv environ; regular expression regex regexp
    operating system os platform; exit code returncode retcode; time zone tz
    garbage collection gc; working directory cwd; standard input stdin; standard output stdout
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
    "told": "tell",
    "written": "write",
}
_ENDINGS = {"ies": "y", "ied": "y", "s": "", "es": "", "d": "", "ed": "", "ing": "", "ation": "e"}
# Nouns whose verb has another stem, as in "verification" and "verify".
_NOUN_ENDINGS = {
    "ication": ("y",),
    "ration": ("er",),
    "ution": ("ve",),
    "ption": ("be",),
    "ison": ("e",),
    "ure": ("",),
    "ery": ("er",),
    "sion": ("d", "de", "t"),
    "er": ("", "e"),
    "or": ("", "e"),
}
_SHORTEST_ROOT = 4


def spellings(word: str) -> set[str]:
    """Its abbreviations or its long forms."""
    forms = _base_forms(word)
    known = {other for form in forms for other in _groups(_ABBREVIATIONS).get(form, ())}
    return known | forms.intersection(_IRREGULAR.values())


def synonyms(word: str) -> set[str]:
    return {other for form in _base_forms(word) for other in _groups(_SYNONYMS).get(form, ())}


def verbs(noun: str) -> set[str]:
    """The verbs that it may be made from. A wrong guess is seldom a word of any code."""
    guesses: set[str] = set()
    for ending, replacements in _NOUN_ENDINGS.items():
        root = noun.removesuffix(ending)
        if root != noun and len(root) >= _SHORTEST_ROOT:
            guesses.update(root + each for each in replacements)
    return guesses


def words_for(first: str, second: str) -> set[str]:
    """The single words for a phrase: "login" for "signed in"."""
    pairs = ((a, b) for a in _base_forms(first) for b in _base_forms(second))
    return {word for pair in pairs for word in _phrases().get(pair, ())}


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
    for row in _rows(table):
        for word in row:
            groups.setdefault(word, set()).update(row)
    return groups


@cache
def _phrases() -> dict[tuple[str, str], list[str]]:
    return {(first, second): words for first, second, *words in _rows(_PHRASES)}


def _rows(table: str) -> list[list[str]]:
    return [row.split() for row in table.strip().replace("\n", ";").split(";")]
