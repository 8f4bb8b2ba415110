"""The bugs that come of the issues that a task names."""

import json
import os

import pytest
from fixing import start
from lab import gh

from beeteam.engine.starting import issue_bugs
from beeteam.run.issues import named_in

OWN = f"https://{gh.REPO}/issues"
OTHER = f"https://{gh.HOST}/acme/web/issues"


@pytest.fixture
def hub(desk, monkeypatch):
    folder = gh.install(desk.root / "gh").parent
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    rows = [(OWN, 12, "A cent is lost"), (OWN, 15, "No tip"), (OTHER, 12, "The page is blank")]
    issues = [{"number": n, "url": f"{url}/{n}", "title": title, "body": f"{title}!"} for url, n, title in rows]
    (folder / "issues.json").write_text(json.dumps(issues))
    return folder


@pytest.mark.parametrize(
    ("task", "titles"),
    [
        (f"{OWN}/12", ["#12 A cent is lost"]),
        (f"#12, {OWN.upper()}/12#issuecomment-15", ["#12 A cent is lost"]),
        (f"please fix <{OWN}/12> and #15.", ["#12 A cent is lost", "#15 No tip"]),
        (f"#12 {OTHER}/12", ["#12 A cent is lost", "acme/web#12 The page is blank"]),
    ],
)
def test_a_url_is_read_as_a_number_is(desk, hub, task, titles):
    bugs, unread = issue_bugs.find(desk.project, task)
    assert ([bug.title for bug in bugs], unread) == (titles, [])
    assert len({bug.id for bug in bugs}) == len(bugs)


@pytest.mark.parametrize(("task", "text"), [("refunds fail since #15", "No tip!"), (f"see {OTHER}/12", "is blank!")])
def test_an_aside_or_another_repositorys_issue_is_read_but_not_taken_for_the_bug(desk, hub, task, text):
    (bug,), _ = issue_bugs.find(desk.project, task)
    assert bug.title == task
    assert text in bug.task


def test_an_unknown_host_is_not_called_and_the_words_go_on_alone(desk, hub):
    task = "a cent is lost: https://forge.invalid/acme/bills/issues/12"
    (bug,), (unread,) = issue_bugs.find(desk.project, task)
    assert (bug.task, bug.trouble) == (task, "")
    assert "not this project's GitHub host" in unread.trouble
    assert "forge.invalid" not in str(gh.hub(hub)["calls"])


@pytest.mark.parametrize("task", ["step #2 fails", "color: #123456", "`#12` is shown", "crash\n#1 main()", "a#1 &#39;"])
def test_a_number_that_counts_something_else_is_no_issue(task):
    assert named_in(task) == []


def test_the_solver_gets_the_issue_and_the_users_words(desk, hub):
    start(desk, task=f"{OWN}/12 but keep the signature")
    brief = desk.cli("brief", "solve").out
    assert "A cent is lost!" in brief
    assert "but keep the signature" in brief
