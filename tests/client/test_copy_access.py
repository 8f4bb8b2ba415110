"""In its own copy, a worker gets from the real client what it would get in the project."""

import json

import pytest
from lab import bills, fixing
from lab.model import use

RULES = {"allow": ["Edit(bills/**)", "Bash(python3 -m bills:*)", "Bash(python3 number.py)"], "deny": ["Read(/.env)"]}
BLOCKED = {"status": "blocked", "summary": "That is all."}
FIX = f'/team:fix --allow-command "{fixing.SUITE}" {bills.SYMPTOM}'


def calls_in(copy):
    """Each call, with what shows in its result that it was answered as it should be."""
    return [
        (use("Read", file_path=f"{copy}/bills/split.py"), "total // people"),
        (use("Bash", command=f"cd {copy} && grep -rn 'def split' bills | head -1"), "split.py:1"),
        (use("Bash", command=f"cd {copy} && {bills.COMMAND}"), "33"),
        (use("Bash", command=f"cd {copy} && python3 number.py"), "has a number"),
        (use("Write", file_path=f"{copy}/bills/new.py", content=""), "created"),
        (use("Read", file_path=f"{copy}/.env"), "deni"),
        (use("Bash", command=f"cd {copy} && cat .env"), "deni"),
    ]


def unanswered_calls_in(copy):
    return [
        use("Write", file_path=f"{copy}/tests/new.py", content=""),
        use("Bash", command=f"cd {copy} && touch made"),
        use("Bash", command=f"cd {copy} && {fixing.SUITE}"),
        use("Read", file_path=f"{copy}/../.bee-copy/project"),
    ]


@pytest.mark.parametrize(
    ("kind", "driver", "version"),
    [
        ("headless", "module", "current"),
        ("headless", "lead", "current"),
        ("tmux", "module", "current"),
        ("in-process", "lead", "old"),
    ],
)
def test_the_user_s_rules_for_the_project_hold_in_a_copy(make_team, kind, driver, version):
    team = make_team(kind, driver=driver, version=version, settings={})
    team.write(".claude/settings.json", json.dumps({"permissions": RULES}))
    team.write(".env", "SECRET=1\n")
    team.write("number.py", "import os\nprint('has a number' if os.environ['BEE_COPY'].isdigit() else '')\n")
    bills.git(team.project, "add", "-f", ".env", "number.py")
    wrong, done = [], []

    @team.on("solve")
    def _(worker):
        copy = fixing.copy_of(worker)
        for call, sign in calls_in(copy):
            result = yield [call]
            if sign not in result or "SECRET" in result:
                wrong.append((call["input"], result))
        for call in unanswered_calls_in(copy) if kind == "headless" else ():
            result = yield [call]
            if not any(word in result for word in ("permission", "approval", "blocked")):
                wrong.append((call["input"], result))
        done.append(copy)
        team.hands_off("solve", BLOCKED)  # for a second try
        yield worker.hand_off(BLOCKED)

    team.type(FIX)
    team.wait(lambda: done, 60)
    assert not done[0].startswith(str(team.project))
    assert not wrong
