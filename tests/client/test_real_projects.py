"""/team:fix with no config, on projects as people have them at work."""

import json
import shutil
import time

import pytest
import stack_projects
from lab import fixing
from lab.model import use
from projects import contents
from stack_projects import BUILT_WORKSPACE, DJANGO, RIGHT

SETTINGS = {"permissions": {"allow": ["Edit", "Write"]}}


@pytest.fixture
def fix(make_team, tmp_path, monkeypatch):
    """Runs /team:fix on an example, for a user who takes each first option. Returns the team, and what was asked."""

    def run(example, try_it):
        variables = stack_projects.variables(tmp_path)
        team = make_team(driver=None, folder="work/shop", config=None, env=variables, settings=SETTINGS)
        for name, value in {**variables, "HOME": str(team.client.home)}.items():
            monkeypatch.setenv(name, value)
        (team.client.home / ".gitconfig").write_text("[user]\nname=A\nemail=a@example.com\n")
        shutil.rmtree(team.project)
        example.make(team.project, tmp_path)
        untouched = contents(team.project.parent)
        team.script.behaviours.update(solve=solver(example, try_it), challenge=challenger(try_it))

        team.type("/team:fix after(1) is 3")
        asked = agree_until_reported(team)
        assert json.loads(team.cli("report", "--format", "json").stdout)["proof"]["state"] == "proved", team.account()
        assert contents(team.project.parent) == untouched
        return team, asked

    return run


def solver(example, try_it):
    def solve(worker):
        copy = fixing.copy_of(worker)
        yield [use("Read", file_path=f"{copy}/{example.source}")]
        for path, text in {**example.test, **example.patch(RIGHT)}.items():
            yield [use("Write", file_path=f"{copy}/{path}", content=text)]
        yield [use("Bash", command=f"cd {copy} && {try_it}")]
        yield worker.hand_off(example.handoff())

    return solve


def challenger(try_it):
    def challenge(worker):
        yield [use("Bash", command=f"cd {fixing.copy_of(worker)} && {try_it}")]
        yield worker.hand_off({"status": "done", "summary": "It holds.", "tried": ["1"], "findings": []})

    return challenge


def agree_until_reported(team):
    asked = []

    def agree():
        screen = team.screen()
        if "❯ 1." in screen and "What next?" not in screen:
            asked.append(" ".join(screen.split()))
            time.sleep(0.7)
            team.client.press("1")
            time.sleep(0.7)

    def is_reported():
        return any((run / "report.md").exists() for run in team.runs())

    for step in ("solve", "challenge"):  # Each stage has its own share of patience.
        team.wait(lambda step=step: step in team.script.steps_run or is_reported() or agree())
    team.wait(lambda: is_reported() or agree())
    return "\n".join(asked)


def test_a_django_project_under_uv(fix):
    team, _ = fix(DJANGO, DJANGO.check)
    assert DJANGO.suite in team.report()
    for step in ("solve", "challenge"):
        assert "Ran 1 test" in team.worker(step).heard[-1]
        assert "FAILED" not in team.worker(step).heard[-1]


def test_a_pnpm_workspace_with_a_build(fix):
    team, asked = fix(BUILT_WORKSPACE, f"pnpm -r run build && {BUILT_WORKSPACE.check}")
    assert "The tests need `pnpm -r run build`. Use it in copies?" in asked
    assert team.config()["copies"]["setup"] == "pnpm -r run build"
    for step in ("solve", "challenge"):
        assert "pass 1" in team.worker(step).heard[-1]
