import json
import multiprocessing
import os
import re
import shutil
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

import pytest
from lab import bills, gh

from beeteam.cli.file_issues import file_issues
from beeteam.errors import Refusal
from beeteam.report.issues import MAX_LISTED, file_follow_ups
from beeteam.store import files, runs

TITLES = ("Name the shares", "Document rounding", "Test uneven totals")


@pytest.fixture
def tracker(tmp_path, monkeypatch):
    folder = gh.install(tmp_path / "bin").parent
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


@pytest.fixture
def reported(desk, tracker):
    def run_with(*titles, **more):
        desk.start()
        follow_ups = [bills.finding(title, "low", **more) for title in titles]
        desk.finish({"consolidate": bills.handoff(bills.finding(), *follow_ups)})
        return runs.choose(desk.project)

    return run_with


def test_each_follow_up_is_filed_once_while_the_caller_holds_the_run(reported, tracker):
    run = reported(*TITLES[:2])
    with files.Lock(run.path):
        told = file_follow_ups(run)
    assert file_issues(Namespace(run=run.name)) == 0
    assert [issue["title"] for issue in gh.issues(tracker)] == list(TITLES[:2])
    assert all(issue["url"] in told for issue in gh.issues(tracker))


@pytest.mark.parametrize(
    "fault",
    [
        ("issue create",),
        ("issue create", "answer lost"),
        ("issue create", None, None, "answer lost"),
        ("issue create", None, "refused"),
        ("issue edit", "refused"),
    ],
)
def test_three_related_follow_ups_end_under_one_epic_whatever_fails(reported, tracker, fault):
    run = reported(*TITLES)
    gh.fail(tracker, *fault)
    assert (f"bee-team file-issues {run.name}" in file_follow_ups(run)) == (len(fault) > 1)
    assert file_issues(Namespace(run=None)) == 0
    epic, *children = gh.issues(tracker)
    assert [child["title"] for child in children] == list(TITLES)
    assert all(child["url"] in epic["body"] and f"Part of {epic['url']}" in child["body"] for child in children)


def test_an_unrecorded_issue_is_found_though_closed_and_buried(reported, tracker):
    run = reported(TITLES[0])
    gh.fail(tracker, "issue create", "answer lost")
    file_follow_ups(run)
    [ours] = gh.issues(tracker)
    others = [{**ours, "body": "", "url": "other"}] * 150
    (tracker / "issues.json").write_text(json.dumps([{**ours, "state": "CLOSED"}, *others]))
    gh.fail(tracker, "issue list", "refused")
    assert "gh issue list failed" in file_follow_ups(run)
    assert ours["url"] in file_follow_ups(run)
    assert len(gh.issues(tracker)) == 151


def test_a_retry_after_a_crash_waits_for_the_gh_that_is_still_at_work(reported, tracker):
    run = reported(TITLES[0])
    gh.fail(tracker, "issue create", "slow")
    first = multiprocessing.get_context("fork").Process(target=file_follow_ups, args=[run])
    first.start()
    while first.is_alive() and not (run.load("issues") and "[]" in (tracker / "faults.json").read_text()):
        time.sleep(0.01)
    first.kill()
    first.join()
    assert "/issues/1" in file_follow_ups(run)
    time.sleep(1)
    assert len(gh.issues(tracker)) == 1


def test_two_at_once_file_nothing_twice(reported, tracker):
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(file_follow_ups, [reported(*TITLES)] * 2)
    assert one == other
    assert len(gh.issues(tracker)) == 4


@pytest.mark.parametrize(
    ("fault", "reason"), [(None, "not installed"), ("logged out", "gh auth login"), ("no remote", "no git remotes")]
)
def test_with_no_way_to_github_there_are_drafts(reported, tracker, monkeypatch, capsys, fault, reason):
    run = reported(TITLES[0])
    gh.fail(tracker, "repo view", fault)
    monkeypatch.setenv("PATH", str(tracker if fault else tracker / "empty"))
    assert file_issues(Namespace(run=None)) == 1
    told = capsys.readouterr().out
    [draft] = (run.path / "issues").iterdir()
    assert reason in told and str(draft.parent) in told
    assert TITLES[0] in draft.read_text(encoding="utf-8")


def test_a_models_text_stays_text(reported, tracker):
    text = "--web $(true) @octocat closes #1 <img src=x>"
    file_follow_ups(reported(text, detail=f"```\n{text}\n" + "x" * 70000, fix=text))
    [issue] = gh.issues(tracker)
    assert issue["title"].replace("\u200b", "") == text
    assert not re.search(r"@\w|#\d", issue["title"])
    assert not re.search("@|#|<img", re.sub(r"(?s)(`+).*?\1", "", issue["body"]))


def test_a_security_follow_up_comes_with_a_warning(reported):
    assert "filed in a tracker that may be public" in file_follow_ups(reported(TITLES[0], category="security"))


def test_a_report_may_have_nothing_to_file(reported):
    assert file_follow_ups(reported()) == "The report has no follow-ups to file."


def test_an_unfinished_run_is_refused(desk):
    desk.start()
    with pytest.raises(Refusal, match="no report yet"):
        file_issues(Namespace(run=None))


def test_a_later_run_files_only_what_is_new_even_with_no_ledger(reported, tracker):
    file_follow_ups(first := reported(*TITLES))
    shutil.rmtree(first.path)
    buried = [{**issue, "state": "CLOSED"} for issue in gh.issues(tracker)]
    (tracker / "issues.json").write_text(json.dumps(buried + [{**buried[0], "body": "", "url": "other"}] * MAX_LISTED))
    told = file_follow_ups(reported(*TITLES, "Warn of negative sums"))
    assert [issue["title"] for issue in gh.issues(tracker)[4 + MAX_LISTED :]] == ["Warn of negative sums"]
    assert buried[1]["url"] in told.partition("Filed before")[2]


def test_a_strangers_copy_of_a_marker_keeps_nothing_from_being_filed(reported, tracker):
    file_follow_ups(reported(TITLES[0]))
    (tracker / "issues.json").write_text(json.dumps([{**gh.issues(tracker)[0], "user": {"login": "stranger"}}]))
    file_follow_ups(reported(TITLES[0]))
    assert len(gh.issues(tracker)) == 2


def test_an_issue_of_the_first_release_is_known_by_its_title(reported, tracker):
    file_follow_ups(reported(TITLES[0]))
    [issue] = gh.issues(tracker)
    issue["body"] = re.sub("<!--.*-->", f"<!-- bee-team {'a' * 24} -->", issue["body"])
    (tracker / "issues.json").write_text(json.dumps([issue]))
    assert "Filed before" in file_follow_ups(reported(TITLES[0]))
