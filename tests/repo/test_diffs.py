import json
import os
import shutil
import subprocess

import pytest

from beeteam.errors import Refusal
from beeteam.repo.scope.diffs import changes, tip


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def write(self, path, text="text\n"):
        (self.root / path).parent.mkdir(exist_ok=True)
        (self.root / path).write_text(text)

    def commit(self, path):
        self.write(path, path)
        self.git("add", path)
        self.git("commit", "-qm", f"Add {path}")
        return self.git("rev-parse", "HEAD")

    def changes(self, task="", committed=False):
        return changes(self.root, task, committed=committed)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """One commit on main, and only git and what a test adds on PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    repo = Repo(tmp_path / "project")
    repo.commit("first.py")
    return repo


@pytest.fixture
def feature(repo):
    """The head of the current branch, which has two commits, while main has moved on."""
    repo.git("branch", "feature")
    repo.commit("later.py")
    repo.git("checkout", "-q", "feature")
    repo.commit("one.py")
    return repo.commit("two.py")


def install_gh(repo, script):
    path = repo.root.parent / "bin/gh"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def open_pull_request(repo, head, which="12"):
    view = json.dumps({"number": 12, "title": "Round up", "headRefOid": head, "baseRefName": "main"})
    cases = f"'pr view {which} --json '*) echo '{view}';; 'pr diff {which}') echo 'diff --git a/x b/x';; *) exit 1;;"
    install_gh(repo, f'case "$*" in {cases} esac')


@pytest.mark.parametrize("task", ["12", "#12", "PR 12", "pr #12, for leaks", "https://example.com/o/r/pull/12/files"])
def test_a_pull_request_comes_from_gh(repo, task):
    open_pull_request(repo, "a" * 40)
    subject = repo.changes(task)
    assert subject.text == "pull request #12 (Round up) at aaaaaaa: 1 file changed"
    assert (subject.head, subject.tip, subject.diff) == ("a" * 40, "pr:12", "diff --git a/x b/x\n")


def test_the_url_of_another_repository_is_not_taken_for_a_number_of_this_one(repo):
    url = "https://example.com/other/repo/pull/12"
    repo.git("remote", "add", "origin", str(repo.root))
    open_pull_request(repo, "a" * 40, url)
    assert tip(repo.root, repo.changes(url).tip) == "a" * 40


def test_a_pull_requests_head_is_fetched(repo, tmp_path):
    origin = Repo(tmp_path / "origin")
    head = origin.commit("theirs.py")
    origin.git("update-ref", "refs/pull/12/head", head)
    repo.git("remote", "add", "origin", str(origin.root))
    open_pull_request(repo, head)
    repo.changes("12")
    assert repo.git("show", f"{head}:theirs.py") == "theirs.py"


@pytest.mark.parametrize(
    ("script", "reason"), [("", "not on PATH"), ("echo Not found >&2; exit 1", "Not found"), ("echo []", "head commit")]
)
def test_a_missing_or_failing_gh_is_explained(repo, script, reason):
    if script:
        install_gh(repo, script)
    with pytest.raises(Refusal, match=reason):
        repo.changes("12")
    assert tip(repo.root, "pr:12") == ""


@pytest.mark.parametrize(
    ("task", "files", "ref"),
    [
        ("main..feature", 3, "feature"),
        ("main...feature for leaks", 2, "feature"),
        ("HEAD~1..", 1, "HEAD"),
        ("feature", 2, "feature"),
        ("HEAD", 1, "HEAD"),
        ("", 2, "HEAD"),
        ("wait... is it safe?", 2, "HEAD"),
        ("main loop", 2, "HEAD"),
        ("--output=x", 2, "HEAD"),
    ],
)
def test_the_task_names_the_commits(repo, feature, task, files, ref):
    subject = repo.changes(task)
    assert (subject.diff.count("diff --git"), subject.head, subject.tip) == (files, feature, ref)


@pytest.mark.parametrize("task", ["main..nope", "no..pe", "nope...main please", "--output=x..main"])
def test_a_bad_range_is_refused(repo, task):
    with pytest.raises(Refusal, match="not a range"):
        repo.changes(task)


def test_the_tip_follows_its_branch(repo, feature):
    subject = repo.changes("feature")
    moved = repo.commit("three.py")
    assert (tip(repo.root, subject.tip), tip(repo.root, "gone")) == (moved, "")


def test_working_changes_hold_untracked_files_and_leave_the_index_alone(repo):
    repo.git("config", "color.ui", "always")
    repo.git("config", "diff.external", "false")
    for path in ("first.py", "new é.py", ".bee/config.json"):
        repo.write(path, "changed\n")
    before = (repo.root / ".git/index").read_bytes()
    subject = repo.changes()
    assert (subject.text, subject.head, subject.tip) == ("the working changes: 2 files changed", "", "HEAD")
    assert "+++ b/new é.py" in subject.diff
    assert (repo.root / ".git/index").read_bytes() == before


def test_a_repository_without_commits_has_working_changes(repo, tmp_path):
    fresh = Repo(tmp_path / "fresh")
    fresh.write("new.py")
    assert "+text" in fresh.changes().diff


def test_a_review_at_one_commit_says_what_it_leaves_out(repo, feature):
    repo.write("draft.py")
    subject = repo.changes(committed=True)
    assert subject.text.endswith("2 files changed; uncommitted changes are left out")
    assert subject.head == feature


def test_with_no_changes_only_a_focus_or_a_gate_gets_the_last_commit(repo):
    assert repo.changes("leaks").text.endswith("(Add first.py): 1 file changed")
    assert repo.changes(committed=True) == repo.changes("leaks")
    with pytest.raises(Refusal, match="Nothing to review"):
        repo.changes()


def test_a_huge_patch_is_refused(repo):
    repo.write("huge.txt", ("x" * 99 + "\n") * 60_000)
    with pytest.raises(Refusal, match="over 5 MB"):
        repo.changes()
