import time

import pytest
from projects import contents

from beeteam.repo.bisect import find_culprit


def history(project, states):
    return [project.commit({"state": state, "number": str(n)}, f"Step {n}") for n, state in enumerate(states.split())]


def search(project, seconds=3600, **options):
    def test(snapshot):
        return (project.snapshots.read(snapshot, "state") or b"skip").decode()

    return find_culprit(project.snapshots, test, deadline=time.monotonic() + seconds, **options)


@pytest.mark.parametrize(
    ("states", "good"),
    [("good skip good bad bad", "HEAD~4"), ("good good good bad bad bad", ""), ("skip skip good bad bad bad", "")],
)
def test_the_first_bad_commit_is_named_and_the_users_repository_is_untouched(project, states, good):
    commits = history(project, states)
    untouched = contents(project.root, skip=())
    found = search(project, good=good)
    assert (found.commit, found.title, found.note) == (commits[3], "Step 3", "")
    assert contents(project.root, skip=()) == untouched


def test_a_good_revision_on_another_branch_works(project):
    history(project, "good")
    project.sh("git checkout -qb release && git commit -q --allow-empty -m Release && git checkout -q main")
    commits = history(project, "good bad bad")
    assert search(project, good="release").commit == commits[1]


@pytest.mark.parametrize(
    ("states", "options", "note"),
    [
        ("good skip bad", {}, "one of"),
        ("good good", {}, "uncommitted"),
        ("good skip", {}, "another reason"),
        ("bad bad", {"good": "HEAD~"}, "not a good revision"),
        ("good bad", {"good": "--all"}, "not a commit"),
        ("bad bad", {}, "none of the earlier"),
        ("good bad", {"seconds": -1}, "time limit"),
    ],
)
def test_no_commit_is_blamed_without_proof(project, states, options, note):
    history(project, states)
    found = search(project, **options)
    assert not found.commit
    assert note in found.note
