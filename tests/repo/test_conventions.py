import pytest

from beeteam.repo import conventions
from beeteam.repo.conventions import Fix, History

FIX = Fix("A cent is lost.", "Floor division drops the remainder.", paths=["src/bills/split.py"])
STRICT = "rules: {'scope-empty': [2, 'never'], 'scope-enum': [2, 'always', ['api', 'bills']], 'x-y': [2, 'never']}"


@pytest.mark.parametrize(
    ("history", "subject"),
    [
        (History(), 'Fix "A cent is lost"'),
        (History(["Add tips", "Round up", "docs: a typo"]), 'Fix "A cent is lost"'),
        (History(["add tips", "round up"]), 'fix "A cent is lost"'),
        (History(["feat: add tips", "chore(deps): bump", "docs: a typo", "Initial commit"]), "fix: a cent is lost"),
        (History(["feat: Add tips", "chore: Bump"]), "fix: A cent is lost"),
        (History(["feat(ui): add", "fix(ui): round"], ["feat(money): split"]), "fix(money): a cent is lost"),
        (History(["feat(ui): add", "fix(ui): round"]), "fix(bills): a cent is lost"),
        (History(["Add tips"], linter="extends: config-conventional"), "fix: a cent is lost"),
        (History(linter=STRICT), "fix(bills): a cent is lost"),
        (History(linter="type-enum:\n  - 2\n  - always\n  - [feature, bugfix]"), "bugfix: a cent is lost"),
        (History(["ENH: add tips", "BUG: round up", "DOC: a typo"]), "BUG: a cent is lost"),
        (History(["[Feature] Add tips", "[Fix] Round up"]), "[Fix] A cent is lost"),
        (History([":sparkles: Add tips", ":memo: Explain"]), ":bug: A cent is lost"),
        (History(["✨ Add tips", "📝 Explain"]), "🐛 A cent is lost"),
        (History(["net/http: add", "os: drop"], ["pay/bills: split"]), 'pay/bills: fix "A cent is lost"'),
        (History(["[PAY-1] Add", "[PAY-2] Drop"], branch="PAY-31-cents"), '[PAY-31] Fix "A cent is lost"'),
        (History(["PAY-1: Add", "PAY-2: Drop"]), 'Fix "A cent is lost"'),
    ],
)
def test_the_subject_follows_the_history(history, subject):
    assert conventions.message(FIX, history) == f"{subject}\n\n{FIX.cause}"


def test_a_message_keeps_a_linters_limits_and_the_case_of_names():
    fix = Fix("KeyError " + "when a bill is empty " * 9, "because " * 40)
    subject, _, *body = conventions.message(fix, History(linter='"header-max-length": [2, "always", 50]')).split("\n")
    assert subject == "fix: `KeyError` when a bill is empty when a bill…"
    assert max(map(len, body)) <= 72


def test_a_patch_that_only_adds_tests_is_not_called_a_fix():
    tests = Fix("Test the untested parts", is_only_tests=True)
    assert conventions.message(tests, History(["Add tips"])) == "Test the untested parts"
    assert conventions.message(tests, History(["feat: add tips"])) == "test: test the untested parts"


def test_only_the_fixs_own_issue_is_closed():
    fix = Fix("closes #3", "This resolves: acme/bills#4.", issue="#12")
    assert conventions.message(fix, History(sign_off="Signed-off-by: A <a@example.com>")).split("\n\n") == [
        'Fix "closes issue #3"',
        "This resolves issue: acme/bills#4.",
        "Fixes #12",
        "Signed-off-by: A <a@example.com>",
    ]


@pytest.mark.parametrize(
    ("examples", "name"),
    [
        ([], "fix/a-cent-is-lost"),
        (["feature/tips", "bugfix/round-up"], "bugfix/a-cent-is-lost"),
        (["feat/add_tips", "fix/round_up"], "fix/a_cent_is_lost"),
        (["add-tips", "round-up"], "fix-a-cent-is-lost"),
        (["bob/fix-rounding", "ann/tips"], "ann/a-cent-is-lost"),
        (["fix"], "fix-a-cent-is-lost"),
        (["fix/a-cent-is-lost"], "fix/a-cent-is-lost-2"),
    ],
)
def test_a_branch_is_named_like_the_others(examples, name):
    assert conventions.branch_name(FIX, examples, taken=examples, user="Ann Lee") == name


def test_the_style_is_read_from_the_repository_less_its_bots(project):
    project.sh("git commit -qs --amend -m 'feat: start' && git switch -qc bugfix/old")
    project.sh("echo 1 > b && git add b && git commit -qsm 'fix(b): one' && git switch -q main")
    project.sh("git merge -q --no-ff --no-edit bugfix/old && git branch -qd bugfix/old")
    project.sh("git commit -q --allow-empty --author 'dependabot[bot] <d@example.com>' -m 'Bump x'")
    project.write({".commitlintrc.yml": "extends: []"})
    signed = "Signed-off-by: A <a@example.com>"
    found = conventions.read_history(project.root, ["b"])
    assert sorted(found.subjects) == ["feat: start", "fix(b): one"]
    assert found._replace(subjects=()) == History((), ["fix(b): one"], "extends: []", signed, "main")
    assert conventions.read_branch_examples(project.root) == ["bugfix/old"]
