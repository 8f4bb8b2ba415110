import os

import pytest
from projects import contents, sh, write

from beeteam.errors import Refusal
from beeteam.repo import commits, patches
from beeteam.repo.snapshots import Conflict


def lines(**edits):
    return "".join(f"{edits.get(f'l{n}', n)}\n" for n in range(12))


def every_kind_of_change(project):
    project.commit({"gone/x": "1", "to_folder": "1", "to_file/x": "1", "tool": "1", "crlf": "a\r\nb\r\n"})
    before, copy = project.snapshots.take(), project.copy()
    sh(copy.path, "rm -r gone to_folder to_file; chmod +x tool; ln -s tool link")
    write(copy.path, {"to_folder/x": "2", "to_file": "2", "é \n.bin": b"\0\xff", "crlf": "a\r\nc\r\n", "empty": ""})
    return before, project.work().snapshot, contents(copy.path)


@pytest.mark.parametrize("folder", [".", "apps/web"])
@pytest.mark.parametrize("by", ["apply", "git apply", "commit"])
def test_every_kind_of_change_reaches_the_user(project, tmp_path, folder, by):
    project.root /= folder
    before, after, expected = every_kind_of_change(project)
    index = project.sh("git ls-files --stage")
    if by == "apply":
        assert patches.apply(project.snapshots, before, after) == project.snapshots.changed(before, after)
        assert project.sh("git ls-files --stage") == index
    elif by == "git apply":
        write(tmp_path, {"patch": project.snapshots.diff(before, after)})
        project.sh(f"git apply {tmp_path}/patch")
    else:
        commits.commit(project.snapshots, "fix", [(before, after, "Fix")])
        project.sh("git checkout -q fix")
    assert contents(project.root) == expected
    assert not (project.root / "gone").exists()


def test_apply_keeps_edits_made_meanwhile_and_says_when_it_is_done_already(project):
    before, after = project.patch({"a.txt": lines(l1="fix")})
    project.write({"a.txt": lines(l9="mine")})
    (project.root / "a.txt").chmod(0o600)
    assert patches.apply(project.snapshots, before, after) == ["a.txt"]
    assert (project.root / "a.txt").read_text() == lines(l1="fix", l9="mine")
    assert (project.root / "a.txt").stat().st_mode & 0o777 == 0o600
    with pytest.raises(patches.AlreadyApplied):
        patches.apply(project.snapshots, before, after)


@pytest.mark.parametrize(
    ("meanwhile", "path"),
    [
        ("echo mine > a.txt", "a.txt"),
        ("rm a.txt", "a.txt"),
        ("mkdir new && echo mine > new/file && echo new >> .gitignore", "new/file"),
        ("echo mine > new", "new/file"),
        ("mkdir ../outside && ln -s ../outside new", "new/file"),
        ("mkdir -p new/file && touch new/file/mine", "new/file"),
    ],
)
def test_a_conflict_names_the_file_and_changes_nothing(project, meanwhile, path):
    before, after = project.patch({"a.txt": lines(l1="fix"), "new/file": "1", "0": "1"})
    project.sh(meanwhile)
    untouched = contents(project.root)
    with pytest.raises(Conflict, match=path) as conflict:
        patches.apply(project.snapshots, before, after)
    assert (conflict.value.paths, contents(project.root)) == ([path], untouched)


def test_a_write_that_fails_undoes_those_before_it(project, monkeypatch):
    before, after = project.patch({"a.txt": "fix", "new/z": "1"})
    untouched, rename = contents(project.root), os.rename

    def fail_on_z(source, target):
        if str(target).endswith("/z"):
            raise PermissionError(target)
        rename(source, target)

    monkeypatch.setattr(os, "rename", fail_on_z)
    with pytest.raises(Refusal, match="nothing was changed"):
        patches.apply(project.snapshots, before, after)
    assert contents(project.root) == untouched
    assert not (project.root / "new").exists()


def test_a_patch_outlives_a_rewritten_history(project):
    before, after = project.patch({"a.txt": lines(l1="fix")})
    project.write({"a.txt": lines(l9="mine")})
    project.sh("git commit -qa --amend -m New && git reflog expire --expire=now --all && git gc -q --prune=now")
    patches.apply(project.snapshots, before, after)
    assert (project.root / "a.txt").read_text() == lines(l1="fix", l9="mine")


def test_commits_leave_out_the_users_uncommitted_work(project):
    project.sh("git config core.autocrlf true")
    project.write({"a.txt": lines(l9="mine").replace("\n", "\r\n"), "staged": "1"})
    project.sh("git add staged")
    first = project.patch({"a.txt": lines(l1="fix", l9="mine").replace("\n", "\r\n")})
    second = project.patch({"b": "2\r\n"})
    state = project.sh("git status --porcelain --branch; git rev-parse HEAD")
    tip = commits.commit(project.snapshots, "bee/fix", [(*first, "One"), (*second, "Two\n\n# Why")])
    assert project.sh("git rev-parse bee/fix") == tip
    assert project.sh("git log --format=%s --name-only main..bee/fix").split() == ["Two", "b", "One", "a.txt"]
    assert project.sh("git show bee/fix:a.txt bee/fix:b") == lines(l1="fix") + "2"
    assert project.sh("git status --porcelain --branch; git rev-parse HEAD") == state


@pytest.mark.parametrize(
    ("branch", "path", "reason"),
    [
        ("fix", "draft", "rests on work in draft"),
        ("fix", "inner/a.txt", "nested repository"),
        ("main", "a.txt", "already a branch"),
        ("a..b", "a.txt", "cannot be the name"),
    ],
)
def test_a_commit_that_cannot_be_made_is_refused(project, branch, path, reason):
    project.sh("git clone -q . inner && echo 1 > draft")
    with pytest.raises(Refusal, match=reason):
        commits.commit(project.snapshots, branch, [(*project.patch({path: "2"}), "Fix")])
    assert project.sh("git branch") == "* main"


def test_patches_stack_unless_they_overlap(project):
    base, one = project.patch({"a.txt": lines(l1="one")})
    _, two = project.patch({"a.txt": lines(l9="two"), "x/y": "1"})
    _, rival = project.patch({"a.txt": lines(l1="rival"), "x": "1"})
    both = project.snapshots.merge(base, one, two)
    assert project.snapshots.read(both, "a.txt").decode() == lines(l1="one", l9="two")
    with pytest.raises(Conflict) as conflict:
        project.snapshots.merge(base, both, rival)
    assert conflict.value.paths == ["a.txt", "x"]


def test_an_overlay_takes_only_the_named_files_and_folders(project):
    before, after = project.patch({"a.txt": None, "tests/x": "1", "tests2": "2"})
    snapshots = project.snapshots
    assert snapshots.changed(before, snapshots.overlay(before, after, ["./tests/", "a.txt"])) == ["a.txt", "tests/x"]
    assert [snapshots.read(after, path) for path in ("tests/x", "tests", "a.txt", "../x")] == [b"1", None, None, None]


@pytest.mark.parametrize(("old", "new"), [("name.py", "Name.py"), ("Name.py", "name.py")])
def test_a_rename_of_letter_case_keeps_the_file_where_both_names_open_it(project, monkeypatch, old, new):
    project.commit({old: "x = 1\n"})
    before, after = project.patch({old: None, new: "x = 1\n"})
    snapshots = project.snapshots
    entry = snapshots.objects.read_files(project.root, [old])[old]
    monkeypatch.setattr(snapshots.objects, "read_files", lambda _, paths: dict.fromkeys(paths, entry))
    assert patches.apply(snapshots, before, after) == sorted([old, new])
    assert {old, new} & set(os.listdir(project.root)) == {new}
    with pytest.raises(patches.AlreadyApplied):
        patches.apply(snapshots, before, after)
