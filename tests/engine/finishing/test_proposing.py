"""`apply --pull-request`, with a stand-in for gh and a bare repository as the remote."""

import os

import pytest
from fixing import SPLIT, changed
from lab import bills, gh
from projects import sh

from beeteam.engine.finishing.concluding import stored_report
from beeteam.report.pull_request import description
from beeteam.store import runs

BRANCH = "fix/splitting-100-cents-three"


@pytest.fixture
def hub(fixed, monkeypatch):
    folder = gh.install(fixed.root / "gh").parent
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    sh(fixed.project, "git init -q --bare -b main ../remote; git remote add origin ../remote")
    sh(fixed.project, "git push -q origin HEAD:main")
    return folder


def pushed(desk):
    return sh(desk.root / "remote", "git for-each-ref '--format=%(refname:short)'").split()


def test_only_the_patch_is_pushed_and_the_text_has_the_cause_the_proof_and_the_change(fixed, hub):
    sh(fixed.project, "echo private > notes; git add notes; git commit -qm Notes; git tag -am v v1 HEAD^")
    sh(fixed.project, "git config push.followTags true")
    told = fixed.cli("apply", "--pull-request").out
    (pull,) = gh.hub(hub)["opened"]
    assert f"Pushed {BRANCH} to origin, and opened a pull request on {gh.REPO}: {pull['url']}" in told
    assert "It leaves out 1 commit of yours" in told
    assert (pull["head"], pull["base"], pushed(fixed), changed(fixed)) == (BRANCH, "main", [BRANCH, "main"], [])
    assert sh(fixed.root / "remote", f"git diff --name-only main {BRANCH}").split() == [
        SPLIT,
        "tests/test_remainder.py",
    ]
    places = [
        pull["body"].index(part) for part in (bills.CAUSE, "**Proved.**", "test_remainder.py`: fails", f"`{SPLIT}`: +")
    ]
    assert places == sorted(places)
    assert pull["url"] in fixed.cli("apply", "--pull-request").out
    assert len(gh.hub(hub)["opened"]) == 1


def test_nothing_is_made_or_pushed_if_gh_is_logged_out(fixed, hub):
    gh.fail(hub, "repo view", "logged out")
    assert "gh auth login" in fixed.cli("apply", "--pull-request").err
    assert (pushed(fixed), sh(fixed.project, "git branch")) == (["main"], "* find-the-cent")


def test_a_second_try_goes_on_with_the_same_branch(fixed, hub):
    gh.fail(hub, "pr create", "answer lost")
    assert f"The branch {BRANCH} is kept. To try again" in fixed.cli("apply", "--pull-request").err
    told = fixed.cli("apply", "--pull-request").out
    (pull,) = gh.hub(hub)["opened"]
    assert (pull["url"] in told, pushed(fixed)) == (True, [BRANCH, "main"])


def test_a_branch_of_the_remote_is_never_pushed_to(fixed, hub):
    assert 'origin already has a branch "main"' in fixed.cli("apply", "--pr", "--branch", "main").err


def test_only_the_runs_issues_are_closed_and_no_one_is_pinged(fixed):
    report = stored_report(runs.choose(fixed.project))
    report.root_cause = "Fixes #7, says @ann."
    body = description.body(report, ["#12"], [])
    assert (body.startswith("Fixes #12\n"), "\n`Fixes #7, says @ann.`\n" in body) == (True, True)
