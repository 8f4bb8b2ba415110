"""`apply --branch` makes the commit that the user would have made."""

import shlex
import shutil

import pytest
from fixing import FIXED, SPLIT
from lab import bills
from projects import contents, sh


def state(desk):
    return sh(desk.project, "git status -sb; git ls-files --stage; git stash list"), contents(desk.project)


def test_the_commit_has_the_projects_style_and_passes_through_its_hooks(fixed, hook):
    for subject in ("feat: add tips", "docs: explain"):
        bills.git(fixed.project, "commit", "-q", "--allow-empty", "-m", subject)
    sh(fixed.project, "git branch bugfix/old; git config core.hooksPath .husky/_; git config team.name Pay")
    sh(fixed.project, "echo mine > README.md; git add README.md; echo more >> README.md")
    hook(".husky/_/pre-commit", f"git diff --cached --name-only > {fixed.root}/staged")
    hook(
        ".husky/_/commit-msg",
        'printf "\\nTeam: %s on %s\\n" "$(git config team.name)" "$(git branch --show-current)" >> "$1"',
    )
    before, branch = state(fixed), "bugfix/splitting-100-cents-three"

    assert f"Made the branch {branch}, with 1 commit." in fixed.cli("apply", "--branch").out
    message = sh(fixed.project, f"git log -1 --format=%B {branch}")
    assert (message.startswith("fix: splitting 100"), message.endswith(f"\n\nTeam: Pay on {branch}")) == (True, True)
    assert (fixed.root / "staged").read_text().split() == [SPLIT, "tests/test_remainder.py"]
    assert state(fixed) == before


@pytest.mark.parametrize("folder", [".git/hooks", ".husky/_"])
def test_what_a_hook_rewrites_is_committed_and_named_though_it_goes_by_its_own_path(fixed, hook, folder):
    bills.git(fixed.project, "config", "core.hooksPath", folder)
    hook(f"{folder}/pre-commit", f"""cd "$(dirname "$0")/../.."; echo '# stamped' >> {SPLIT}; git add -u""")
    before = state(fixed)
    assert f"Your pre-commit hook changed {SPLIT}." in fixed.cli("apply", "--branch", "b").out
    assert (bills.git(fixed.project, "show", f"b:{SPLIT}"), state(fixed)) == (FIXED + "# stamped\n", before)


@pytest.mark.parametrize(
    ("name", "script"), [("pre-commit", "echo no; exit 1"), ("commit-msg", 'grep -q PAY- "$1" || { echo no; exit 1; }')]
)
def test_a_refusal_by_a_hook_loses_nothing_and_its_advice_works(fixed, hook, name, script):
    hook(f".git/hooks/{name}", script)
    before, refused = state(fixed), fixed.cli("apply", "--branch")
    assert (refused.code, f"Your {name} hook refused the commit, so no branch was made.\nno\n" in refused.err) == (
        1,
        True,
    )
    assert (state(fixed), sh(fixed.project, "git branch")) == (before, "* find-the-cent")
    advice = shlex.split(refused.err.rpartition(": bee-team ")[2].replace("Fix", "PAY-1"))
    assert fixed.cli(*advice).code == 0


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_the_commit_is_signed_if_the_users_are_and_is_never_made_without(fixed):
    key = fixed.root / "key"
    sh(fixed.project, f"git config gpg.format ssh; git config user.signingkey {key}; git config commit.gpgsign true")
    assert "git could not sign, so no branch was made" in fixed.cli("apply", "--branch", "b").err
    sh(fixed.project, f"ssh-keygen -q -t ed25519 -N '' -f {key}")
    assert fixed.cli("apply", "--branch", "b").code == 0
    assert "gpgsig" in sh(fixed.project, "git cat-file -p b")


def test_the_slash_command_takes_the_same_flags_and_explains_a_wrong_one(fixed):
    assert "usage: /team:apply" in fixed.type("/team:apply --brunch")[0]["say"]
    assert "Made the branch b," in fixed.type('/team:apply --branch=b --message "My own words"')[0]["say"]
    assert sh(fixed.project, "git log -1 --format=%B b") == "My own words"
