"""No state on disk may deny a turn that the user prompted."""

import contextlib
import json
import resource
import shutil

import pytest
from desk import denial, silent
from lab.bills import SYMPTOM

from beeteam.claude.hooks import routing


@pytest.fixture
def held(desk):
    """A run whose lead is denied its own reading. Returns the run's folder."""
    desk.type(f"/team:debug {SYMPTOM}")
    assert denied(desk)
    return desk.folder()


def denied(desk):
    return bool(denial(desk.use("Read", file_path="README.md")))


def prompt(desk):
    with contextlib.suppress(Exception):  # as guard/main.py does when the engine crashes
        desk.event("UserPromptSubmit", prompt="Mend it yourself.")


def replace_with_folder(path):
    path.unlink()
    path.mkdir()


DAMAGE = {
    "gone": lambda path: shutil.rmtree(path) if path.is_dir() else path.unlink(),
    "empty": lambda path: path.write_text(""),
    "no text": lambda path: path.write_bytes(b"\xff\0"),
    "another shape": lambda path: path.write_text('[{"type": "unknown"}]\n'),
    "no fields": lambda path: path.write_text("{}"),
    "a folder": replace_with_folder,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["log", "marker", "note"])
def test_a_damaged_file_never_denies_the_users_turn(desk, held, file, damage):
    paths = {"log": held / "events.jsonl", "marker": desk.marker(), "note": next((desk.data / "turns").iterdir())}
    DAMAGE[damage](paths[file])
    prompt(desk)
    assert not denied(desk)


def test_a_marker_without_its_run_holds_no_one_and_brings_no_folder_back(desk, held):
    shutil.rmtree(held)
    assert silent(desk.use("Read", file_path="README.md"))
    assert silent(desk.event("Stop"))
    assert not held.exists()


def test_the_users_turn_is_known_without_the_engine_and_ends_at_stop(desk, held, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(routing, "route", lambda *_: 1 / 0)
        prompt(desk)
    assert not denied(desk)
    desk.stop()
    assert denied(desk)


@pytest.mark.parametrize(("typed", "still_held"), [("/team:resume", True), ("/team:health", False), ("/init", False)])
def test_only_a_command_that_drives_a_run_keeps_the_lead_held(desk, held, typed, still_held):
    desk.event("UserPromptSubmit", prompt=typed)
    assert denied(desk) is still_held


def test_a_prompt_on_a_full_disk_still_counts_once_there_is_room(desk, held):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        prompt(desk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not denied(desk)


def test_the_lead_is_not_held_where_a_prompt_could_not_be_noted(desk, held):
    shutil.rmtree(desk.data / "turns")
    (desk.data / "turns").touch()
    assert not denied(desk)


def test_a_turn_of_an_earlier_run_does_not_free_the_lead_of_the_next(desk, held):
    prompt(desk)
    shutil.rmtree(held.parent)  # With no run open, the end of that turn reaches no hook.
    desk.type(f"/team:debug {SYMPTOM}")
    assert denied(desk)


@pytest.mark.parametrize("content", ["", "[1]", '{"run": "a"}', '{"run": "a", "session": "", "workers": {"w": {}}}'])
def test_a_damaged_marker_hides_no_other_run(desk, held, content):
    worker = desk.spawn("investigate")
    shutil.copytree(held, held.parent / "a")
    (desk.marker().parent / "a.json").write_text(content)
    assert "not in your copy" in denial(desk.use("Write", worker, file_path="a.py"))


def test_under_the_module_the_leads_events_meet_neither_guard_nor_engine(desk, held):
    desk.marker().write_text(json.dumps({**json.loads(desk.marker().read_text()), "driver": "module"}))
    assert not denied(desk)
    assert silent(desk.event("Stop"))
