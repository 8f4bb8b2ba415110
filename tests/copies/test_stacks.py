"""On every stack, with its real tool and no config, a proof is true and the user's files stay as they are."""

from pathlib import Path

import fixing
import pytest
from projects import contents, sh
from stack_projects import CARELESS, EXAMPLES, RIGHT

from beeteam.proof.manifests import command_for


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_right_patch_is_proved_and_one_that_breaks_an_old_test_is_not(desk, installed, monkeypatch, name):
    example = EXAMPLES[name]
    desk.project = installed(example).root
    monkeypatch.chdir(desk.project)
    assert command_for(desk.project, "tests") == example.suite
    untouched = users_files(desk.project)

    allowed = ("--allow-command", example.suite, "--allow-command", example.check)
    started = desk.start("after(1) is 3", "--without", "challenge", *allowed, recipe="fix")
    assert started.code == 0, started.err
    fixing.write(desk, "solve", {**example.test, **example.patch(CARELESS)})
    careless = desk.submit("solve", example.handoff())
    assert (careless.code, "twice" in careless.err, "old_failure" in careless.err) == (1, True, False), careless.err

    fixing.write(desk, "solve", example.patch(RIGHT))
    right = desk.submit("solve", example.handoff())
    assert right.code == 0, right.err
    proof = fixing.report(desk)["proof"]
    assert proof["state"] == "proved"
    patched = sh(desk.project, f"git apply --numstat '{proof['patch']}' | cut -f3").split()
    assert sorted(patched) == sorted([example.source, *example.test])
    assert users_files(desk.project) == untouched


def users_files(root):
    """The project, its neighbours and the environments outside it."""
    folders = [root.parent, *Path.home().glob(".cache/pypoetry/virtualenvs")]
    return [contents(folder, skip=(".git", ".bee", "__pycache__")) for folder in folders]


@pytest.mark.parametrize("is_allowed", [True, False])
def test_a_fix_may_raise_a_dependency(desk, installed, monkeypatch, is_allowed):
    example = EXAMPLES["venv, editable"]
    desk.project = installed(example).root
    monkeypatch.chdir(desk.project)
    untouched = users_files(desk.project)
    allowed = ["--allow-prefix", "env/bin/python"]
    if is_allowed:
        allowed += ["--allow-prefix", "uv pip install"]
    desk.start("after(1) is 3", "--without", "challenge", *allowed, recipe="fix")
    assert "The project's Python is `env/bin/python`." in desk.cli("brief", "solve").out

    raised = {"pyproject.toml": example.files["pyproject.toml"].replace("widget==1", "widget==2")}
    fixing.write(desk, "solve", {**example.test, **raised, **example.patch(("n + 3 - widget.VERSION", "n * 2"))})
    sent = desk.submit("solve", example.handoff())
    if is_allowed:
        assert fixing.report(desk)["proof"]["state"] == "proved"
    else:
        assert "--allow-command 'uv pip install --python env/bin/python -e ./'" in sent.err
    assert users_files(desk.project) == untouched


def test_the_manual_lists_exactly_these_stacks():
    page = (Path(__file__).parents[2] / "docs/copies.md").read_text(encoding="utf-8")
    rows = [line.split("|")[1].strip() for line in page.splitlines() if line.startswith("| ")]
    assert sorted(map(str.lower, rows[1:])) == sorted(map(str.lower, EXAMPLES))
