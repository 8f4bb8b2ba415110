import pytest
from projects import sh, write

from beeteam.copies import work
from beeteam.copies.users_work import Overlap

LINES = "".join(f"{n}\n" for n in range(12))
MINE = LINES.replace("0\n1\n", "mine\n1\n", 1)


@pytest.fixture
def busy(project):
    """The user has a last commit, an uncommitted edit and an untracked file."""
    project.commit({"calc.py": "bug", "recent.py": "old"})
    project.commit({"recent.py": "new"})
    project.write({"a.txt": MINE, "notes.txt": "my notes"})
    return project


def patch_of(project, **options):
    snapshots, after = project.snapshots, project.work(**options).snapshot
    return {path: snapshots.read(after, path) for path in snapshots.changed(snapshots.take(), after)}


@pytest.mark.parametrize(
    "tidying",
    [
        "git checkout -- . && git clean -fdx",
        "echo try > a.txt && git stash -u",
        "git reset --hard HEAD~1",
        "git reset --hard HEAD~2",
        "git reset HEAD~1 && git stash -u",
        "git checkout HEAD~2",
        "git checkout HEAD~1 -- a.txt",
        "git restore --source=HEAD~1 .",
        "git revert --no-edit HEAD",
        "rm notes.txt",
    ],
)
def test_tidying_never_takes_back_the_users_work(busy, tidying):
    copy = busy.copy()
    sh(copy.path, tidying)
    write(copy.path, {"calc.py": "fixed"})
    assert patch_of(busy) == {"calc.py": b"fixed"}


@pytest.mark.parametrize("turning", ["git reset --hard HEAD~1", "git checkout HEAD~1 -- a.txt", "git reset HEAD~1"])
def test_an_edit_to_an_older_version_is_made_in_the_users(busy, turning):
    sh(busy.copy().path, f"{turning} && sed s/^11/fixed/ a.txt > t && mv t a.txt")
    assert patch_of(busy) == {"a.txt": MINE.replace("11", "fixed").encode()}


def test_an_edit_that_cannot_be_made_in_the_users_version_goes_back_with_the_remedy(busy):
    copy = busy.copy()
    sh(copy.path, "git reset --hard HEAD~1 && echo fixed > a.txt")
    with pytest.raises(Overlap) as refusal:
        busy.work()
    sh(copy.path, str(refusal.value).split("`")[1].replace("FILE", "a.txt") + " && echo fixed >> a.txt")
    assert patch_of(busy) == {"a.txt": f"{MINE}fixed\n".encode()}


def test_a_fix_may_take_back_the_uncommitted_line_that_is_the_bug(busy):
    write(busy.copy().path, {"a.txt": LINES, "test_a.py": "1"})
    assert patch_of(busy) == {"a.txt": LINES.encode(), "test_a.py": b"1"}


def test_a_fix_may_bring_back_an_older_version_of_a_committed_file(busy):
    sh(busy.copy().path, "git checkout HEAD~2 -- recent.py")
    assert patch_of(busy) == {"recent.py": b"old"}


def test_the_users_work_in_a_submodule_is_kept_too(project):
    project.sh("git clone -q . ../library && git submodule add -q ../library lib && git commit -qm Library")
    project.write({"lib/a.txt": MINE, "lib/new": "1"})
    copy = project.copy()
    sh(copy.path, "git submodule foreach 'git reset --hard HEAD~1 && git clean -fd' && echo fixed > lib/fix")
    assert patch_of(project) == {"lib/fix": b"fixed\n"}


def test_what_programs_write_is_listed_and_include_brings_it_back(project):
    project.commit({".gitignore": "", "dev.db": "mine", "stamp.txt": "1", "src/x": "1"})
    written = {"dev.db": "trial", "data": b"SQLite format 3\0", "run.log": "", "stamp.txt": "2", "out/second": ""}
    write(project.copy().path, {**written, "src/new": "1"})
    suite_output = ["stamp.txt", "out/first", "src/generated"]
    assert project.work(suite_output=suite_output).left_out == {
        **dict.fromkeys(["data", "dev.db", "run.log"], work.BY_PRODUCT),
        **dict.fromkeys(["out/second", "stamp.txt"], work.SUITE_OUTPUT),
    }
    assert list(patch_of(project, suite_output=suite_output)) == ["src/new"]
    brought_back = patch_of(project, suite_output=suite_output, include=["./dev.db", "out/"])
    assert list(brought_back) == ["dev.db", "out/second", "src/new"]


def test_an_included_file_enters_no_snapshot_even_if_the_worker_asks(project):
    project.write({".env": "SECRET=1"})
    sh(project.copy(include=[".env"]).path, "echo MORE=2 >> .env && : > .gitignore && git add -f .env")
    assert list(patch_of(project, include=[".env"])) == [".gitignore"]
    assert "SECRET" not in project.snapshots.objects.run("cat-file", "--batch-all-objects", "--batch").decode("latin1")


def test_deleting_the_users_untracked_file_is_work_only_if_it_is_named(busy):
    sh(busy.copy().path, "rm notes.txt && echo fixed > calc.py")
    assert patch_of(busy, include=["calc.py"]) == {"calc.py": b"fixed\n"}
    assert patch_of(busy, include=["notes.txt"]) == {"calc.py": b"fixed\n", "notes.txt": None}


def test_a_backup_of_an_included_file_stays_out_of_the_patch(busy):
    busy.write({".env": f"KEY=secret\nDB={busy.root}/dev.db\n"})
    sh(busy.copy(include=[".env"]).path, "cp .env .env.bak && echo KEY= > .env.example")
    assert patch_of(busy) == {".env.example": b"KEY=\n"}
    assert busy.work().left_out == {".env.bak": work.IGNORED_TWIN}
