"""Words a commit and names a branch in the way that a project's history and its commit linter show."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from beeteam.repo import git
from beeteam.text import one_line

_RECENT = 50
_WIDTH = 72
_MIN_ROOM = 20  # for a subject's own words, however long its prefix is
_LINTER_FILES = (".commitlintrc*", "commitlint.config.*", ".cz.*", "cz.*", "cog.toml")
_LINTER_HOSTS = ("package.json", "pyproject.toml", ".pre-commit-config.yaml", ".gitlint")
_NAMES_LINTER = re.compile(
    r'"commitlint"\s*:\s*\{|config-conventional|commitizen|conventional-(pre-)?commit|title-conventional'
)
_TYPES = ("feat", "fix", "chore", "docs", "refactor", "test", "perf", "build", "ci", "style", "revert")
_FIX_WORD = re.compile(r"\b(?:bug-?fix|fix(?:es|ed)?|bugs?)(?![a-z])|🐛", re.IGNORECASE)
_TICKET = re.compile(r"\b(?!UTF-|SHA-|ISO-|CVE-|RFC-)[A-Z][A-Z0-9]+-\d+\b")
_TYPED = re.compile(r"(?P<type>[a-z]+)(?:\((?P<scope>[^()]+)\))?!?: ")
# "area: ", "fix(area): ", "[tag] ", "ABC-12 ", ":bug: " or an emoji
_PREFIX = re.compile(r"(?:[\w./-]+(?:\([^()]+\))?!?:|\[[^\]]+\]:?|[A-Z][A-Z0-9]+-\d+|:\w+:|[^\x00-\x7f\w]+) ")
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+(?:\S*#\d|GH-\d|https?://))", re.IGNORECASE)
_MERGED_BRANCH = re.compile(r"Merge (?:pull request #\d+ from [^/\s]+/(\S+)|branch '([^']+)')")
_BRANCH_PREFIX = re.compile(r"(?:.+/)?(?:bug-?fix|fix(?:es)?|bugs?)[/_-]", re.IGNORECASE)
_LASTING_BRANCHES = ("HEAD", "main", "master", "trunk", "develop", "dev", "gh-pages")
_BOT_BRANCHES = ("dependabot/", "renovate/", "pre-commit-ci", "release")


class Fix(NamedTuple):
    """What a commit mends."""

    symptom: str
    cause: str = ""
    issue: str = ""  # such as "#12"
    paths: Sequence[str] = ()  # the changed files that are no tests
    is_only_tests: bool = False  # It mends nothing, and `symptom` says what it tests.


class History(NamedTuple):
    """What a project's commits look like."""

    subjects: Sequence[str] = ()  # the latest first
    nearby: Sequence[str] = ()  # the subjects of the commits that changed the same files
    linter: str | None = None  # the text of the commit linter's config, if there is one
    sign_off: str = ""  # the user's own line, if most commits have one
    branch: str = ""  # the one that is checked out


def read_history(root: Path, paths: Sequence[str]) -> History:
    """Reads what the project's commits look like. Those of bots and merges follow other rules, and are left out."""
    commits = _commits(root)
    sign_off = ""
    if _most([bool(trailer) for _, trailer in commits]):
        identity = git.line(root, "var", "GIT_COMMITTER_IDENT").rpartition(">")[0]
        if identity:
            sign_off = f"Signed-off-by: {identity}>"
    nearby = _commits(root, *paths[:_RECENT]) if paths else []
    return History(
        subjects=[subject for subject, _ in commits],
        nearby=[subject for subject, _ in nearby],
        linter=_linter_config(root / git.line(root, "rev-parse", "--show-cdup")),
        sign_off=sign_off,
        branch=git.line(root, "branch", "--show-current"),
    )


def _commits(root: Path, *paths: str) -> list[tuple[str, str]]:
    """Returns the subject and the sign-off of each recent commit that changed those paths."""
    layout = "--format=%an%x00%s%x00%(trailers:key=Signed-off-by,separator=%x20)"
    options = (f"-{_RECENT}", "--no-merges", "--no-show-signature", layout)
    log = git.git(root, "--literal-pathspecs", "log", *options, "--", *paths) or ""
    rows = [row.split("\0") for row in log.split("\n") if row.count("\0") == 2]
    return [(subject, trailer) for author, subject, trailer in rows if not author.endswith("[bot]")]


def _linter_config(top: Path) -> str | None:
    dedicated = [path for pattern in _LINTER_FILES for path in top.glob(pattern)]
    for path in filter(Path.is_file, [*dedicated, *(top / name for name in _LINTER_HOSTS)]):
        text = path.read_text("utf-8", "replace")
        if path in dedicated or _NAMES_LINTER.search(text):
            return text
    return None


def message(fix: Fix, history: History) -> str:
    """Returns the whole message of the commit. Only `fix.issue` can close an issue."""
    cause = textwrap.fill(_closing_nothing(fix.cause), _WIDTH, break_long_words=False, break_on_hyphens=False)
    paragraphs = [_subject(fix, history), cause]
    if fix.issue:
        paragraphs.append(f"Fixes {fix.issue}")
    paragraphs.append(history.sign_off)
    return "\n\n".join(filter(None, paragraphs))


def _closing_nothing(text: str) -> str:
    """Rewords "fixes #12" and its like, so that GitHub closes no issue for them."""
    return _CLOSING.sub(r"\g<0> issue", one_line(text))


def _subject(fix: Fix, history: History) -> str:
    usual = [_without_prefix(subject) for subject in history.subjects]
    is_lower = history.linter is not None or _most([subject[:1].islower() for subject in usual])
    if fix.is_only_tests:
        prefix = "test: " if _is_conventional(history) else ""
        return prefix + _in_case(fix.symptom, is_lower=is_lower)
    prefix = _prefix(fix, history)
    words = re.sub(r"(?i)^fix:?\s+", "", _closing_nothing(fix.symptom)).rstrip(". ")
    for ticket in _TICKET.findall(prefix):
        words = re.sub(rf"^\[?{ticket}\]?:?\s+", "", words)
    words = words or "a bug"
    room = max(_MIN_ROOM, _width(history) - len(prefix))
    if _FIX_WORD.search(prefix):
        return prefix + _shortened(_in_case(words, is_lower=is_lower), room)
    # A symptom is a sentence, and no verb can stand before one without quotes.
    opening = 'fix "' if is_lower else 'Fix "'
    return f'{prefix}{opening}{_shortened(words, room - len(opening) - 1)}"'


def _shortened(words: str, room: int) -> str:
    """Cuts after a whole word, unless less than half of the room would then be used."""
    whole_words = textwrap.shorten(words, room, placeholder="…")
    if len(whole_words) < room // 2:
        return one_line(words, room)
    return whole_words


def _width(history: History) -> int:
    limit = re.search(r"header-max-length\W+2\W+always\W+(\d+)", history.linter or "")
    if not limit:
        return _WIDTH
    return min(_WIDTH, int(limit[1]))


def _without_prefix(subject: str) -> str:
    prefix = _PREFIX.match(subject)
    if not prefix:
        return subject
    return subject[prefix.end() :]


def _in_case(words: str, *, is_lower: bool) -> str:
    """Sets the first letter's case. A name from the code keeps its own, in backticks, which a commit linter allows."""
    first, space, rest = words.partition(" ")
    if first.isalpha() and (first.islower() or first.istitle()):
        first = first.lower() if is_lower else first.capitalize()
    elif is_lower and first[0].isupper():
        first = f"`{first}`"
    return first + space + rest


def _is_conventional(history: History) -> bool:
    if history.linter is not None:
        return True
    matches = map(_TYPED.match, history.subjects)
    return _most([match is not None and match["type"] in _TYPES for match in matches])


def _prefix(fix: Fix, history: History) -> str:
    if _is_conventional(history):
        return _conventional_prefix(fix, history)
    prefixes = _prefixes(history.subjects)
    if 2 * len(prefixes) <= len(history.subjects):
        return ""
    if _most([bool(_TICKET.search(prefix)) for prefix in prefixes]):
        return _ticket_prefix(prefixes, f"{fix.symptom} {history.branch}")
    of_fixes = [prefix for prefix in prefixes if _FIX_WORD.search(prefix)]
    if of_fixes:
        return _commonest(of_fixes)
    if _most([prefix.startswith(":") for prefix in prefixes]):
        return ":bug: "
    if _most([not prefix.isascii() for prefix in prefixes]):
        return "🐛 "
    layout = "{}: "
    if _most([prefix.startswith("[") for prefix in prefixes]):
        layout = "[{}] "
    if _most([prefix.isupper() for prefix in prefixes]):
        return layout.format("FIX")
    return _commonest(_prefixes(history.nearby)) or layout.format(_area(fix.paths))


def _prefixes(subjects: Sequence[str]) -> list[str]:
    return [match[0] for match in map(_PREFIX.match, subjects) if match]


def _ticket_prefix(prefixes: Sequence[str], where_named: str) -> str:
    """Returns the usual prefix with the ticket that the task or the branch names. A ticket cannot be made up."""
    ticket = _TICKET.search(where_named)
    if not ticket:
        return ""
    usual = next(filter(_TICKET.search, prefixes))
    return _TICKET.sub(ticket[0], usual, count=1)


def _conventional_prefix(fix: Fix, history: History) -> str:
    typed = [match for match in map(_TYPED.match, history.subjects) if match]
    types = _allowed("type", history) or [match["type"] for match in typed]
    kind = _commonest([name for name in types if _FIX_WORD.fullmatch(name)]) or "fix"
    needs_scope = re.search(r"scope-empty\W+2\W+never", history.linter or "")
    if not (needs_scope or _most([bool(match["scope"]) for match in typed])):
        return f"{kind}: "
    scope = _scope(fix, history)
    if not scope:
        return f"{kind}: "
    return f"{kind}({scope}): "


def _scope(fix: Fix, history: History) -> str:
    """Returns the scope that earlier commits gave these files, or one from their paths. The linter must allow it."""
    used = [match["scope"] for match in map(_TYPED.match, history.nearby) if match and match["scope"]]
    allowed = _allowed("scope", history)
    if not allowed:
        return _commonest(used) or _area(fix.paths)
    folders = [part for path in fix.paths for part in PurePosixPath(path).with_suffix("").parts]
    return _commonest([name for name in [*used, *folders] if name in allowed])


def _allowed(part: str, history: History) -> list[str]:
    """Returns the values that commitlint's `type-enum` or `scope-enum` lists, in JavaScript, JSON or YAML."""
    rule = re.search(rf"{part}-enum\W+2\W+always([^\]:]*)", history.linter or "")
    if not rule:
        return []
    return re.findall(r"\w[\w/-]*", rule[1])


def _area(paths: Sequence[str]) -> str:
    """Names the part of the project that the files are in: their folder, or a file that stands in none."""
    names = []
    for path in map(PurePosixPath, paths):
        if path.parent.name in ("", "src", "lib"):
            names.append(path.stem)
        else:
            names.append(path.parent.name)
    return _commonest(names) or "all"


def read_branches(root: Path) -> list[str]:
    """Returns the names of the project's branches, here and on its remotes."""
    local = git.git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
    remote = git.git(root, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes") or ""
    return list(dict.fromkeys([*local.split(), *remote.split()]))


def read_branch_examples(root: Path) -> list[str]:
    """Returns the names from which to learn the style: of branches, of merged ones, and git-flow's for a fix."""
    merges = git.git(root, "log", f"-{_RECENT}", "--merges", "--no-show-signature", "--format=%s") or ""
    merged = [from_hub or from_git for from_hub, from_git in _MERGED_BRANCH.findall(merges)]
    flow = git.line(root, "config", "gitflow.prefix.bugfix")
    names = [flow] if flow else [*read_branches(root), *merged]
    return [name for name in names if name not in _LASTING_BRANCHES and not name.startswith(_BOT_BRANCHES)]


def branch_name(fix: Fix, examples: Sequence[str], taken: Collection[str], user: str = "") -> str:
    """Returns a name like the examples that is not taken. `user` has the names by which the user goes."""
    joint = _word_joint(examples)
    words = [*re.findall(r"\d+$", fix.issue), *re.findall("[a-z0-9]+", fix.symptom.lower())[:4]]
    slug = joint.join(words)[:40].strip(joint) or "work"
    prefix = _branch_prefix(examples, joint, re.findall(r"[\w-]+", user.lower()))
    if any(prefix.startswith(f"{name}/") for name in taken):  # Git keeps no branch below another.
        prefix = prefix.replace("/", joint)
    name = prefix + slug
    numbers = itertools.count(2)
    while name in taken:
        name = f"{prefix}{slug}{joint}{next(numbers)}"
    return name


def _word_joint(examples: Sequence[str]) -> str:
    """Returns the character that stands between the words of most branch names."""
    tails = [name.rpartition("/")[2] for name in examples]
    joined = [tail for tail in tails if "_" in tail or "-" in tail]
    if _most(["_" in tail for tail in joined]):
        return "_"
    return "-"


def _branch_prefix(examples: Sequence[str], joint: str, user_names: Sequence[str]) -> str:
    of_fixes = [match[0] for match in map(_BRANCH_PREFIX.match, examples) if match]
    not_of_others = [prefix for prefix in of_fixes if _FIX_WORD.match(prefix) or prefix.split("/")[0] in user_names]
    if not_of_others:
        return _commonest(not_of_others)
    folders = [name.partition("/")[0] for name in examples if "/" in name]
    users_folders = [folder for folder in folders if folder in user_names]
    if users_folders:
        return f"{_commonest(users_folders)}/"
    if len(examples) > 1 and _most(["/" not in name for name in examples]):
        return f"fix{joint}"
    return "fix/"


def _most(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def _commonest(items: Sequence[str]) -> str:
    if not items:
        return ""
    [(commonest, _)] = Counter(items).most_common(1)
    return commonest
