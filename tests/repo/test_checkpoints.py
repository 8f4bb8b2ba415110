import pytest

from beeteam.repo.checkpoints import summary, take
from beeteam.repo.project import git


def write(root, contents):
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize("folder", [".", "apps/web"])
@pytest.mark.parametrize("committed", [True, False])
def test_a_summary_has_only_what_changed_since_the_checkpoint(tmp_path, folder, committed):
    root = tmp_path / folder
    git(tmp_path, "init")
    write(root, {"a": "1\n", "gone": "1\n2\n", ".bee/team": "1\n", ".gitignore": "*.log\n.venv\n", ".venv/x": ""})
    if committed:
        git(root, "add", ".")
        assert git(root, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Start")
    write(root, {"the user's own": "1\n"})
    state = [git(root, "ls-files", "--stage"), git(root, "for-each-ref")]
    before = take(root)
    assert git(root, "ls-tree", "-r", "--name-only", before).splitlines() == [
        ".gitignore",
        "a",
        "gone",
        "the user's own",
    ]
    write(root, {"a": "2\n", "new\té": "1\n2\n", "logo": "\0", "x.log": "1", ".bee/team": "", "b/__pycache__/c": "1"})
    (root / "gone").unlink()
    assert summary(root, before) == [("a", 1, 1), ("gone", 0, 2), ("logo", 0, 0), ("new\té", 2, 0)]
    assert [git(root, "ls-files", "--stage"), git(root, "for-each-ref")] == state


def test_an_empty_repository_has_a_checkpoint(tmp_path):
    git(tmp_path, "init")
    before = take(tmp_path)
    write(tmp_path, {"a": "1\n"})
    assert summary(tmp_path, before) == [("a", 1, 0)]


def test_without_git_there_is_no_checkpoint(tmp_path):
    assert (take(tmp_path), summary(tmp_path, "")) == ("", [])
