import os

import pytest
from projects import contents, sh, write

from beeteam.copies import disk
from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.project import require_project

ODD = ["with space", "new\nline", 'q"uote', "back\\slash", "-dash", "é*[x]", ":(top)", os.fsdecode(b"\xff")]


def plain(project):
    pass


def dirty(project):
    project.commit({"gone": "1", "was_file": "1", "was_folder/x": "1", "tool": "1", **dict.fromkeys(ODD[:4], "1")})
    project.write({"gone": None, "was_file": None, "a.txt": "edited", "staged": "1", "logo": b"\0\xff"})
    project.write({"was_file/x": "2", **dict.fromkeys(ODD[2:], "2")})
    project.sh("git add staged; rm -r was_folder; ln -s was_file was_folder; chmod +x tool; ln -s nowhere broken")


def autocrlf(project):
    project.sh("git config core.autocrlf true && rm a.txt && git checkout a.txt")
    assert b"\r\n" in (project.root / "a.txt").read_bytes()


def filtered(project):
    project.sh("git config filter.rot.clean 'tr a-z n-za-m' && git config filter.rot.smudge 'tr a-z n-za-m'")
    project.commit({".gitattributes": "*.rot filter=rot\n*.bat eol=crlf\n", "x.rot": "secret", "x.bat": "a\r\n"})


def hidden_edits(project):
    project.commit({"b": "1", "c": "1", "d": "1"})
    project.sh("git update-index --assume-unchanged b; git update-index --skip-worktree c")
    project.sh("git config core.fileMode false; chmod +x d; printf 2 > b; printf 2 > c")


def tracked_but_ignored(project):
    project.write({"kept.log": "1"})
    project.sh("git add -f kept.log && git commit -qm Log")


def submodule(project):
    project.sh("git clone -q . ../library && git submodule add -q ../library lib && git commit -qm Library")
    project.write({"lib/a.txt": "edited", "lib/new": "1"})


def uninitialised_submodule(project):
    project.sh("git clone -q . ../library && git submodule add -q ../library libs/one && git commit -qm Library")
    project.sh("git submodule deinit -f libs/one")


def nested(project):
    project.sh("git clone -q . inner")


def linked_worktree(project):
    project.sh("git worktree add -q ../linked")
    project.root = project.root.parent / "linked"


def unborn(project):
    project.sh("rm -rf .git && git init -q && git add a.txt")


def sparse(project):
    project.commit({"in/x": "1", "out/y": "2"})
    project.sh("git config uploadpack.allowFilter true")
    project.sh("git clone -q --sparse --filter=blob:none file://$PWD ../thin && git -C ../thin sparse-checkout set in")
    project.sh("cd ../thin && git config --worktree core.sparseCheckoutCone false && git sparse-checkout set in")
    project.root = project.root.parent / "thin"


def shallow(project):
    project.commit({"b": "1"})
    project.sh("git clone -q --depth 1 file://$PWD ../shallow")
    project.root = project.root.parent / "shallow"


def subfolder(project):
    project.commit({"apps/web/x": "1"})
    project.root /= "apps/web"


def sha256(project):
    project.sh("rm -rf .git && git init -q --object-format=sha256")
    project.commit()


def conflicted(project):
    project.sh("git checkout -qb other && echo 1 > a.txt && git commit -qam One && git checkout -q main")
    project.sh("echo 2 > a.txt && git commit -qam Two && ! git merge other")


def no_repository(project):
    project.sh("rm -rf .git")


def ignored_by_a_repository(project):
    project.write({"x.log/a": "1"})
    project.root /= "x.log"


CLEAN = [plain, autocrlf, filtered, tracked_but_ignored, uninitialised_submodule, linked_worktree, sparse, shallow]
CLEAN += [subfolder, sha256]
OTHERS = [dirty, hidden_edits, submodule, nested, unborn, conflicted, no_repository, ignored_by_a_repository]


@pytest.mark.parametrize("shape", CLEAN + OTHERS)
def test_a_copy_has_the_users_bytes_and_gives_back_only_the_workers_changes(project, shape):
    shape(project)
    expected = contents(project.root)
    project.write({".env": "SECRET=1"})
    snapshots, untouched = project.snapshots, contents(project.root, skip=[".bee"])
    before = snapshots.take()
    copy = project.copy()
    assert (contents(copy.path), copy.problem) == (expected, "")
    assert sh(copy.path, "git rev-parse --absolute-git-dir").startswith(str(project.place))
    assert sh(copy.path, "git status --porcelain") == ""
    sh(copy.path, "git checkout -- . && git reset -q --hard && git clean -fdq")
    assert contents(copy.path) == expected
    if shape in CLEAN:
        assert sh(copy.path, "git log --oneline") == project.sh("git log --oneline")
        assert snapshots.of_commit("HEAD") == before
        untouched = contents(project.root, skip=[".bee"])
    assert project.work().snapshot == before
    write(copy.path, {"new/file": "1", ".env": "2", "__pycache__/x.pyc": "", ".pytest_cache/v": "", ".coverage": ""})
    write(copy.path, {"target/CACHEDIR.TAG": "", "target/debug/x": ""})
    assert snapshots.changed(before, project.work().snapshot) == ["new/file"]
    project.slot.empty()
    assert contents(project.root, skip=[".bee"]) == untouched


def test_git_in_a_copy_works_and_leaves_the_users_repository_alone(project):
    project.sh("git tag -a v1 -m One && echo x > a.txt && git stash -q && git remote add origin ../elsewhere")
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1", "a.txt": "mine\n"})
    project.sh("chmod +x .git/hooks/pre-commit")
    before = contents(project.root / ".git", skip=())
    copy = project.copy()
    assert sh(copy.path, "git describe --abbrev=0; git diff --name-only v1; git stash list; git remote") == "v1\na.txt"
    write(copy.path, {"a.txt": "the worker's"})
    sh(copy.path, "git stash -q && git stash pop && git checkout -qb x && git commit -qam X && git branch -D main")
    sh(copy.path, "git tag -d v1 && git worktree add -q ../w && git gc -q --prune=now && git clean -fdxq")
    assert contents(project.root / ".git", skip=()) == before
    assert project.sh("git status --porcelain") == " M a.txt"


def test_changes_count_though_the_worker_commits_them_or_removes_its_repository(project):
    submodule(project)
    before, copy = project.snapshots.take(), project.copy()
    write(copy.path, {"a.txt": None, "lib/a.txt": "2", "lib/test": "3", "own/x": "4"})
    sh(copy.path, "git commit -qam Work && git init -q own && rm -rf .git")
    after = project.work().snapshot
    assert project.snapshots.changed(before, after) == ["a.txt", "lib/a.txt", "lib/test", "own/x"]


def test_a_project_in_a_subfolder_has_the_files_around_it(project):
    subfolder(project)
    before, after = project.patch({"x": "2", "../../a.txt": "outside"})
    assert project.snapshots.changed(before, after) == ["x"]
    assert sh(project.copy().path, "head -1 ../../a.txt") == "0"


def test_a_worktree_kept_inside_the_project_is_not_its_content(project):
    before = project.snapshots.take()
    project.sh("git worktree add -q .claude/worktrees/other")
    assert project.snapshots.take() == before


def test_links_lead_where_they_were_meant_to(project):
    write(project.root.parent, {"outside": "out"})
    project.sh("ln -s $PWD/a.txt absolute && ln -s ../outside relative")
    before, copy = project.snapshots.take(), project.copy()
    assert (copy.path / "absolute").resolve() == copy.path / "a.txt"
    assert (copy.path / "relative").read_text() == "out"
    assert project.work().snapshot == before


def test_a_copy_that_is_gone_is_not_read_as_the_deletion_of_every_file(project):
    disk.remove(project.copy().path)
    with pytest.raises(Refusal, match="is gone"):
        project.work()


def test_gits_refusal_of_a_repository_is_passed_on(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for ask in (lambda: project.snapshots, lambda: require_project(project.root)):
        with pytest.raises(git.GitError, match=r"safe\.directory"):
            ask()


def test_variables_of_a_git_hook_do_not_turn_git_on_the_users_repository(project, monkeypatch):
    before = contents(project.root / ".git", skip=())
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.root / ".git/index"))
    assert contents(project.copy().path) == contents(project.root)
    assert contents(project.root / ".git", skip=()) == before
