"""Works out which changes a review is about: a pull request, a range, a branch, a commit or the working changes."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo.project import branch, git
from beeteam.run.scope import Scope

_MAX_BYTES = 5 * 1024 * 1024
_NETWORK_SECONDS = 30
_PULL_REQUEST = re.compile(
    r"(?:(?:PR\s*)?#?|(?P<url>https?://[\w.:-]+/(?P<repo>[\w.-]+/[\w.-]+)/pull/))"
    r"(?P<number>[0-9]+)(?(url)(?:[/?#]\S*)?)[,:;.]?(?:\s|$)",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")
_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master", "origin/main", "origin/master", "trunk", "develop")
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/")
_PROJECT = ("--", ".", ":(exclude).bee")
_NAME_ONE = "Name a pull request, a range such as main..HEAD, a branch or a commit."


def changes(root: Path, task: str, *, committed: bool) -> Scope:
    """`committed` is for gates that hold at one commit: working changes are then never the subject."""
    task = task.strip()
    if git(root, "rev-parse", "--git-dir") is None:
        raise Refusal(f"{root} is not a git repository, so it has no changes to review. For its files: /team:audit")
    scope = _named(root, task) if task else None
    if scope is None:
        return _current(root, task, committed=committed)
    if not scope.diff:
        raise Refusal(f"Nothing to review in {scope.text}. {_NAME_ONE}")
    return scope


def tip(root: Path, ref: str) -> str:
    """The commit that a subject's `tip` names now, or "" if that cannot be learned."""
    if not ref.startswith("pr:"):
        return _commit(root, ref)
    try:
        return _view(root, ref.removeprefix("pr:"))[1]
    except Refusal:
        return ""


def _named(root: Path, task: str) -> Scope | None:
    first, *rest = task.split()
    alone = "" if rest else _commit(root, first)
    # A short SHA can be all digits.
    if (match := _PULL_REQUEST.match(task)) and not (alone and len(first) >= 7):
        return _pull_request(root, match)
    if not alone:
        return _range(root, first.rstrip(",:;"), in_sentence=bool(rest))
    full_name = git(root, "rev-parse", "--symbolic-full-name", first) or ""
    if first != "HEAD" and full_name.startswith(("refs/heads/", "refs/remotes/")):
        return _since_default(root, f"branch {first}", alone, first) or _one_commit(root, alone, first)
    return _one_commit(root, alone, first)


def _current(root: Path, task: str, *, committed: bool) -> Scope:
    head = _commit(root, "HEAD")
    if not committed and (diff := _working_diff(root, head)):
        return Scope(text=f"the working changes: {_count(diff)}", diff=diff, tip="HEAD")
    if not head:
        raise Refusal("Nothing to review: this repository has no commit yet. Commit your changes first.")
    scope = _since_default(root, f"branch {branch(root) or 'HEAD'}", head, "HEAD")
    if scope is None and not task and not committed:
        raise Refusal(f"Nothing to review: there are no working changes, and the branch adds none. {_NAME_ONE}")
    scope = scope or _one_commit(root, head, "HEAD")
    if committed and git(root, "status", "--porcelain", "--untracked-files=normal", *_PROJECT):
        return replace(scope, text=f"{scope.text}; uncommitted changes are left out")
    return scope


def _range(root: Path, word: str, *, in_sentence: bool) -> Scope | None:
    match = _RANGE.fullmatch(word)
    if not match or ".." in word.split("/"):
        return None
    left, dots, right = match.groups()
    known = any(_commit(root, side) for side in (left, right))
    if not known and (not left or not right.strip(".?!") or (in_sentence and dots == "...")):
        return None
    left, right = left or "HEAD", right or "HEAD"
    base, head = _commit(root, left), _commit(root, right)
    if not base or not head:
        raise Refusal(f'{word} is not a range here: git does not know "{right if base else left}". See: git branch -a')
    if dots == "..." and not (base := _merge_base(root, base, head)):
        raise Refusal(f"{left} and {right} have no commit in common. To compare them anyway: {left}..{right}")
    return _subject(word, _diff(root, base, head), head, right)


def _since_default(root: Path, name: str, head: str, ref: str) -> Scope | None:
    default = next((candidate for candidate in _DEFAULT_BRANCHES if _commit(root, candidate)), "")
    base = default and _merge_base(root, default, head)
    diff = base and _diff(root, base, head)
    return _subject(f"{name} (since {base[:7]})", diff, head, ref) if diff else None


def _one_commit(root: Path, head: str, ref: str) -> Scope:
    diff = _diff(root, _commit(root, f"{head}^") or _empty_tree(root), head)
    title = _one_line(git(root, "log", "-1", "--no-show-signature", "--format=%s", head, "--") or "")
    return Scope(text=f"commit {head[:7]} ({title}): {_count(diff)}", diff=diff, head=head, tip=ref)


def _pull_request(root: Path, match: re.Match[str]) -> Scope:
    number = which = match["number"]
    if match["url"]:
        # A bare number would name this repository's pull request, and the URL may be of another.
        ours = re.compile(rf"[:/]{re.escape(match['repo'])}(\.git)?/?\s", re.IGNORECASE)
        if not all(ours.search(remote) for remote in (git(root, "remote", "-v") or "").splitlines()):
            which = match["url"] + number
    title, head = _view(root, which)
    diff = _patch(_gh(root, "diff", which))
    if not _commit(root, head):
        _fetch(root, f"pull/{number}/head")
    return _subject(f"pull request #{number} ({title})", diff, head, f"pr:{which}")


def _view(root: Path, which: str) -> tuple[str, str]:
    """A pull request's title and head commit."""
    answer = _gh(root, "view", which, "--json", "number,title,headRefOid,baseRefName")
    try:
        fields = json.loads(answer)
        if re.fullmatch(r"[0-9a-f]{40,64}", fields["headRefOid"]):
            return _one_line(fields["title"]), fields["headRefOid"]
    except (ValueError, KeyError, TypeError):
        pass
    raise Refusal(f"gh did not name the head commit of pull request {which}. See: gh pr view {which}")


def _gh(root: Path, verb: str, which: str, *options: str) -> bytes:
    if which.startswith("-"):
        raise Refusal(f"{which} is not a pull request. {_NAME_ONE}")
    env = {name: value for name, value in os.environ.items() if name not in ("CLICOLOR_FORCE", "GH_FORCE_TTY")}
    try:
        done = subprocess.run(
            ["gh", "pr", verb, which, *options],
            cwd=root,
            env=env,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=_NETWORK_SECONDS,
        )
    except OSError:
        raise Refusal(
            f"Pull request {which} needs the GitHub CLI, gh, which is not on PATH. "
            "Install it from https://cli.github.com, or name a branch or a range instead."
        ) from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"gh pr {verb} {which} gave no answer in {_NETWORK_SECONDS} seconds. Try again.") from None
    if done.returncode:
        reason = _one_line(done.stderr.decode("utf-8", "replace")) or f"exit {done.returncode}"
        raise Refusal(f"gh pr {verb} {which} failed: {reason}\nCheck the number, and see: gh auth status")
    return done.stdout


def _fetch(root: Path, ref: str) -> None:
    """Brings the commit here for citations. The review can go on without it."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(
            ["git", "-C", str(root), "fetch", "--quiet", "--no-tags", "origin", ref],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_NETWORK_SECONDS,
            start_new_session=True,  # with no terminal, ssh cannot ask for a passphrase
        )


def _working_diff(root: Path, head: str) -> str:
    """Untracked files are announced in a copy of the index, so that the user's own stays as it is."""
    index = root / (git(root, "rev-parse", "--git-path", "index") or "").rstrip("\n")
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "index")
        if index.is_file():
            shutil.copy2(index, copy)
        env = {**os.environ, "GIT_INDEX_FILE": copy}
        add = ["git", "-C", str(root), "-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", "."]
        subprocess.run(add, env=env, capture_output=True, stdin=subprocess.DEVNULL)
        return _diff(root, head or _empty_tree(root), env=env)


def _diff(root: Path, *commits: str, env: dict[str, str] | None = None) -> str:
    command = ["git", "--no-optional-locks", "-C", str(root), "-c", "core.quotePath=false", "diff", "--relative"]
    with subprocess.Popen(
        [*command, *_PLAIN, *commits, *_PROJECT],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdout
        diff = _patch(process.stdout.read(_MAX_BYTES + 1))
    if process.returncode:
        raise Refusal(f"git could not show the changes in {root}. See why with: git diff {' '.join(commits)}")
    return diff


def _patch(raw: bytes) -> str:
    if len(raw) > _MAX_BYTES:
        raise Refusal("The changes are over 5 MB, too much for one review. Name a smaller range, or use /team:audit.")
    return raw.decode("utf-8", "replace")


def _subject(name: str, diff: str, head: str, ref: str) -> Scope:
    return Scope(text=f"{name} at {head[:7]}: {_count(diff)}", diff=diff, head=head, tip=ref)


def _count(diff: str) -> str:
    files = len(set(re.findall(r"^diff --git .*", diff, re.MULTILINE)))
    return f"{files} file{'' if files == 1 else 's'} changed"


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())[:200]


def _commit(root: Path, ref: str) -> str:
    if not ref or ref.startswith(("-", "^")) or "\0" in ref or len(ref) > 1000:
        return ""
    return (git(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}") or "").strip()


def _merge_base(root: Path, one: str, other: str) -> str:
    return (git(root, "merge-base", one, other) or "").strip()


def _empty_tree(root: Path) -> str:
    return (git(root, "hash-object", "-t", "tree", "--stdin") or "").strip()
