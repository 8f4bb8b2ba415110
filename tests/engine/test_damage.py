"""Whatever happens to a run's files, it can be ended, it hides no other run, and it never reads as complete."""

import json
import shutil

import pytest
from claude.relay import relay
from desk import block, said, spawns
from lab import bills
from writers import recipe

FOUND = bills.handoff(bills.finding())
DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "a list": lambda path: path.write_text("[1]\n"),
    "other data": lambda path: path.write_text('{"format": 2, "data": [7]}\n'),
    "gone": lambda path: path.unlink(),
}
ODD_LINES = [
    '[{"type": "unknown", "at": 1}]',
    '[{"type": "accepted", "at": 1}]',
    '[{"type": "accepted", "step": "no-such-step", "summary": "", "at": 1}]',
    '[{"type": "configured", "settings": {"budget": "much"}, "at": 1}]',
    '[{"type": "say", "text": 7, "at": 1}]',
    '[{"type": "asked", "question": null, "at": 1}]',
    '[{"type": "failed", "step": "live-test", "reason": "", "at": "noon"}]',
    "[null]",
    "7",
]


def half_done(desk, driver, team="debug"):
    """A run with one accepted handoff. Returns its folder. The team pair makes no copies, which is quicker."""
    recipe(desk, "{id: investigate, role: researcher}", "{id: live-test, role: researcher, after: [investigate]}")
    if driver == "hand":
        desk.start(recipe=team)
        desk.submit("investigate", FOUND)
    else:
        desk.type(f"/team:run {team} {bills.SYMPTOM}")
        desk.event("SubagentStop", desk.spawn("investigate"), last_assistant_message=block(FOUND))
    return desk.folder()


def each_file(desk, folder):
    """Yields each file of the run in turn, with .bee put back as it was before each."""
    bee, kept = desk.project / ".bee", desk.root / "kept"
    shutil.copytree(bee, kept, symlinks=True)
    own = [*folder.glob("*.json*"), *folder.glob("*/*.json"), *folder.glob("*.md")]
    assert {"events.jsonl", "investigate.json"} <= {path.name for path in own}
    for path in [*own, *bee.glob("runs/.open/*")]:
        shutil.rmtree(bee)
        shutil.copytree(kept, bee, symlinks=True)
        yield path


def assert_it_can_be_left_behind(desk, driver):
    """A traceback fails the test by itself. A refusal must say what to do next."""
    assert desk.cli("runs").code == 0
    status = desk.cli("status", "--json")
    assert json.loads(status.out).get("result") != "success" if status.code == 0 else "cancel" in status.err
    if driver == "hand":
        desk.cli("cancel")
        assert desk.start("another", recipe="pair").code == 0
    else:
        desk.type("/team:status")
        relay(desk, desk.type("/team:cancel"))
        assert spawns(desk.type("/team:run pair another"))
    listed = json.loads(desk.cli("runs", "--json").out)["runs"]
    assert [run["task"] for run in listed if run["state"] == "running"] == ["another"]
    assert "success" not in [run["result"] for run in listed]


@pytest.mark.parametrize(
    ("driver", "damage"), [("hand", "other data"), ("hand", "a list"), ("lead", "empty"), ("lead", "gone")]
)
def test_a_run_with_a_damaged_file_can_be_left_behind(desk, driver, damage):
    for path in each_file(desk, half_done(desk, driver)):
        print(path.name)
        DAMAGE[damage](path)
        assert_it_can_be_left_behind(desk, driver)


@pytest.mark.parametrize(
    ("driver", "gone"),
    [("hand", ".bee/runs/*/handoffs"), ("hand", ".bee/runs/bee-*"), ("lead", ".bee/runs/bee-*"), ("lead", ".bee/runs")],
)
def test_a_run_with_a_missing_folder_can_be_left_behind(desk, driver, gone):
    half_done(desk, driver, "pair")
    shutil.rmtree(next(desk.project.glob(gone)))
    assert_it_can_be_left_behind(desk, driver)


@pytest.mark.parametrize("line", ODD_LINES)
def test_a_run_with_an_event_that_cannot_be_read_goes_on_and_is_incomplete(desk, line):
    with (half_done(desk, "hand", "pair") / "events.jsonl").open("a") as log:
        log.write(line + "\n")
    desk.finish()
    assert desk.status()["result"] == "degraded"
    assert "incomplete" in desk.report().splitlines()[0]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_run_that_has_lost_a_handoff_goes_on_and_is_incomplete(desk, damage):
    DAMAGE[damage](half_done(desk, "lead", "pair") / "handoffs/investigate.json")
    assert "Incomplete" in said(relay(desk, desk.stop()))
    assert desk.status()["result"] == "degraded"


@pytest.mark.parametrize("damage", ["empty", "other data"])
def test_a_finished_run_with_a_damaged_file_hides_no_other(desk, damage):
    folder = half_done(desk, "hand", "pair")
    desk.finish()
    for path in each_file(desk, folder):
        print(path.name)
        DAMAGE[damage](path)
        for command in (["status"], ["next"], ["report"], ["report", "--format", "json"], ["runs"]):
            done = desk.cli(*command)
            assert done.code == 0 or done.err
        assert desk.start("another", recipe="pair").code == 0
        assert desk.status()["state"] == "running"
