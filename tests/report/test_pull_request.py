"""Reviews driven by hand, posted through the stand-in for gh, and followed by second ones."""

import json
import re
import shlex
import sys

import pytest
from desk import Desk
from lab import bills, gh
from lab.repos import isolated

SPLIT = "def split(total, people):\n    check(people)\n    each, rest = divmod(total, people)\n    return each, rest\n"
BROKEN = "def split(total, people):\n    each = total // people\n    rest = 0\n    return each, rest\n"
FAR = "".join(f"line_{number} = {number}\n" for number in range(1, 31))


def finding(title, quote, line, path="split.py", severity="high", **more):
    return bills.finding(title, severity, [bills.citation(quote, line, path)], **more)


LOST = finding("The remainder is lost", "rest = 0", 3)
UNCHECKED = finding("Zero people are let through", "check(people)", 2)
CALLER = finding("A caller counts on the rest", "line_1 = 1", 1, "far.py", "medium")
TIP = finding("The tip is too high", "rate = 1.5", 1, "tip.py")


class Machine(Desk):
    """A fresh clone of the repository, in which the user stands."""

    def __init__(self, upstream, name, monkeypatch, *options):
        self.repo = upstream.clone(name, *options)
        self.project = self.repo.root
        monkeypatch.chdir(self.project)

    def review(self, task="7", *findings, flags=()):
        started = self.start(task, "--quick", "--accept-cost", *flags, recipe="review")
        assert started.code == 0, started.err
        self.diff = (self.folder() / "subject.diff").read_text()
        self.finish({"review-tests": bills.handoff(*findings)})
        return json.loads(self.cli("report", "--format", "json").out)

    def comment(self, *findings, task="7"):
        report = self.review(task, *findings)
        posted = self.cli("comment")
        assert posted.code == 0, posted.err
        return report


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    repo = isolated(tmp_path, monkeypatch)
    repo.commit({"split.py": SPLIT, "far.py": FAR})
    repo.git("checkout", "-qb", "feature")
    repo.commit({"split.py": BROKEN, "far.py": FAR + "last = 1\n"})
    repo.open_pull_request(branch="feature")
    return repo


@pytest.fixture
def machine(upstream, monkeypatch):
    names = iter(range(9))
    return lambda *options: Machine(upstream, f"clone{next(names)}", monkeypatch, *options)


@pytest.fixture
def hub(tmp_path):
    return tmp_path / "bin"


def reviews(hub):
    return gh.hub(hub)["reviews"]


def statuses(report):
    return {one["title"]: one["status"] for one in (*report["fixes"], *report["follow_ups"], *report["fixed"])}


def test_one_review_puts_each_finding_on_its_lines_and_side(machine, hub):
    ci = machine("--branch=main", "--depth=1")
    ci.review("7", {**LOST, "suggestion": "    rest = total % people"}, UNCHECKED, CALLER)
    assert not reviews(hub)
    assert "2 inline comments" in ci.cli("comment").out
    [review] = reviews(hub)
    lost, unchecked = review["comments"]
    assert [(one["path"], one["line"], one["side"]) for one in (lost, unchecked)] == [
        ("split.py", 3, "RIGHT"),
        ("split.py", 2, "LEFT"),
    ]
    assert "```suggestion\n    rest = total % people\n```" in lost["body"]
    assert CALLER["title"] in review["body"].partition("Outside the diff")[2]
    assert gh.hub(hub)["calls"].count("POST reviews") == 1


def test_a_second_review_on_a_fresh_machine_after_a_force_push_repeats_nothing(upstream, machine, hub):
    gh.change(hub, account=gh.ACTIONS)
    machine().comment(LOST, UNCHECKED, CALLER)
    noise = {"pull": "7", "user": {"login": "someone"}, "body": "Fine by me."}
    gh.change(hub, reviews=[*[noise] * 120, *reviews(hub)])
    upstream.git("reset", "-q", "--soft", "main")
    upstream.commit(
        {"split.py": "# Shares.\n" + BROKEN.replace(":\n", ":\n    check(people)\n"), "tip.py": "rate = 1.5\n"}
    )
    upstream.open_pull_request()

    second = machine()
    report = second.comment(TIP, finding("A cent goes missing", "rest = 0", 5))

    assert "+rate = 1.5" in second.diff and "far.py" not in second.diff
    assert "only what is new since" in report["subject"]
    assert statuses(report) == {
        TIP["title"]: "new",
        "A cent goes missing": "open",
        CALLER["title"]: "open",
        UNCHECKED["title"]: "fixed",
    }
    assert [comment["path"] for comment in reviews(hub)[-1]["comments"]] == ["tip.py"]
    assert UNCHECKED["title"] in reviews(hub)[-1]["body"].partition("#### Fixed")[2]

    third = machine()
    assert not any(statuses(third.review("7", TIP, flags=["--full"])).values())
    assert "far.py" in third.diff
    assert third.cli("comment").code == 0
    assert sum(len(review.get("comments", [])) for review in reviews(hub)) == 3


def test_state_counts_only_from_the_posting_account_and_only_at_the_end(machine, hub):
    machine().comment(LOST)
    [ours] = reviews(hub)
    quoted = {**ours, "body": ours["body"] + "\nsaid the model"}
    gh.change(hub, reviews=[{**ours, "user": {"login": "stranger"}}, {**ours, "user": None}, quoted])
    assert statuses(machine().comment()) == {}


def test_an_old_check_is_run_again_from_a_fresh_machine_but_only_with_permission(upstream, machine, hub):
    command = f"{shlex.quote(sys.executable)} check_rest.py"
    script = "import split\nsplit.check = id\nassert split.split(10, 3)[1] == 1, 'lost it'\n"
    first = machine()
    assert first.start("7", "--quick", "--allow-command", command, recipe="review").code == 0
    first.repo.write({f"{first.status()['steps']['review-tests']['workdir']}/check_rest.py": script})
    checked = {**LOST, "check": {"command": command, "files": ["check_rest.py"], "expect": "lost it"}}
    first.finish({"review-tests": bills.handoff(checked)})
    assert first.cli("comment").code == 0
    assert all(
        text in reviews(hub)[0]["comments"][0]["body"] for text in ("proved regression", command, script.strip())
    )

    upstream.commit({"split.py": BROKEN.replace("    return", "    rest += total % people\n    return")})
    upstream.open_pull_request(fork=True)
    assert statuses(machine().review()) == {LOST["title"]: "open"}
    upstream.open_pull_request()
    assert statuses(machine().review(flags=["--allow-command", command])) == {LOST["title"]: "fixed"}


def test_a_second_review_here_reads_only_the_new_lines_and_keeps_what_is_open(machine):
    here = machine()
    here.review("origin/main..HEAD", LOST)
    here.repo.commit({"split.py": "# Shares.\n" + BROKEN})
    report = here.review("origin/main..HEAD")
    assert re.findall(r"(?m)^[+-](?![+-]).*", here.diff) == ["+# Shares."]
    assert (report["verdict"], report["fixes"][0]["evidence"][0]["line"]) == ("fixes_required", 4)
    assert "nothing is new" in here.review("origin/main..HEAD")["subject"]
    here.repo.git("mv", "split.py", "shares.py")
    here.repo.commit({})
    assert here.review("origin/main..HEAD")["fixes"][0]["evidence"][0]["path"] == "shares.py"


def test_what_other_readers_or_an_unfinished_review_read_is_read_again(machine):
    here = machine()
    here.review("")
    here.repo.commit("tip.py")
    for _ in range(2):
        assert here.start("", "--accept-cost", recipe="review").code == 0
        assert "far.py" in (here.folder() / "subject.diff").read_text()
        here.cli("cancel")
        here.repo.commit({"tip.py": here.status()["run"]})


def test_a_dismissed_finding_does_not_come_back(machine):
    name = machine().comment(LOST)["fixes"][0]["id"]
    here = machine()
    assert here.cli("dismiss", "f000000").code == 1
    assert here.cli("dismiss", name, "cents", "are", "rounded").code == 0
    report = here.review("7", finding("A cent goes missing", "rest = 0", 3))
    assert (report["fixes"], report["verdict"], len(report["dismissed"])) == ([], "no_fixes_needed", 1)
    assert here.cli("dismiss", name, "--undo").code == 0
    assert here.review("7", LOST)["fixes"]


def test_a_fork_cannot_dismiss_its_own_findings(upstream, machine):
    name = machine().review("7", LOST)["fixes"][0]["id"]
    upstream.commit({".bee/dismissed.json": json.dumps({"dismissed": [{"id": name}]})})
    upstream.open_pull_request(fork=True)
    assert machine().review("7", LOST)["fixes"]


def test_a_failure_is_told_and_a_retry_posts_once(machine, hub):
    here = machine()
    here.review("7", LOST)
    gh.fail(hub, "POST reviews", "secondary rate limit", "read only", "answer lost")
    for told in ("rate limit", "not accessible", "bee-team comment bee-review"):
        failed = here.cli("comment")
        assert failed.code == 1 and told in failed.err
    assert "Nothing new" in here.cli("comment").out
    assert (len(reviews(hub)), gh.hub(hub)["calls"].count("POST reviews")) == (1, 3)


def test_a_file_that_github_does_not_show_goes_into_the_summary(upstream, machine, hub):
    upstream.commit({"tip.py": "rate = 1.5\n" + "\n" * gh.MAX_PATCH_LINES})
    upstream.open_pull_request()
    here = machine()
    assert here.start("7", "--quick", "--accept-cost", recipe="review").code == 0
    here.finish(dict.fromkeys(here.states(), bills.handoff(TIP, LOST)))
    assert here.cli("comment").code == 0
    [review] = reviews(hub)
    assert [comment["path"] for comment in review["comments"]] == ["split.py"]
    assert TIP["title"] in review["body"].partition("Outside the diff")[2]


def test_uncommitted_work_is_not_posted_as_the_pull_request(machine, hub):
    here = machine()
    here.repo.write("draft.py")
    assert "Push your work first" in here.start("", "--comment", recipe="review").err
