import subprocess

import pytest

from beeteam.errors import Refusal
from beeteam.repo.scope.shares import split_files

ALL = ["my docs/a.md", "src/a.py", "src/deep/b.py", "top.py"]


def write(root, kilobytes):
    for path, size in kilobytes.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(("x" * 63 + "\n") * 16 * size)


def shared(subject):
    return sorted(path for share in subject.shares for path in share)


@pytest.fixture
def root(tmp_path):
    write(tmp_path, {**dict.fromkeys(ALL, 1), ".bee/config.json": 1, "src/empty.py": 0})
    return tmp_path


@pytest.mark.parametrize(
    ("task", "files"),
    [
        ("", ALL),
        (".", ALL),
        ("what's unsafe?", ALL),
        ("leaks in src, please", ALL[1:3]),
        ("./src/ src/a.py", ALL[1:3]),
        ('"my docs" top.py', [ALL[0], ALL[3]]),
        ("*.py", ALL[1:]),
        ("src/*.py", ALL[1:2]),
        ("src/**/*.py", ALL[1:3]),
    ],
)
def test_words_of_the_task_select_files(root, task, files):
    assert shared(split_files(root, task)) == files


@pytest.mark.parametrize(
    ("task", "reason"),
    [("src/nope", "matches no file"), ("..", "outside"), ("../other", "outside"), ("src/empty.py", "no file to read")],
)
def test_a_path_that_gives_nothing_is_refused(root, task, reason):
    with pytest.raises(Refusal, match=reason):
        split_files(root, task)


def test_two_files_make_two_shares(root):
    subject = split_files(root, str(root / "src"))
    assert (subject.text, subject.shares) == ("2 files (2 KB) under src", [["src/a.py"], ["src/deep/b.py"]])


def test_what_git_ignores_is_not_read(root):
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    (root / ".gitignore").write_text("src/\n")
    assert shared(split_files(root, "")) == [".gitignore", "my docs/a.md", "top.py"]


def test_each_file_that_is_left_out_has_its_reason(root):
    write(root, {"uv.lock": 1, "app.min.js": 1, "big.py": 301})
    (root / "logo.png").write_bytes(b"\x89PNG\0")
    (root / "link").symlink_to("src")
    assert split_files(root, "").left_out == {
        "app.min.js": "minified",
        "big.py": "over 300 KB",
        "link": "symlink",
        "logo.png": "binary",
        "uv.lock": "lock file",
    }


def test_shares_are_balanced(tmp_path):
    sizes = {f"{size}.py": size for size in range(1, 31)}
    write(tmp_path, sizes)
    subject = split_files(tmp_path, "")
    assert sorted(sum(sizes[path] for path in share) for share in subject.shares) == [116, 116, 116, 117]
    assert shared(subject) == sorted(sizes)


def test_what_exceeds_the_capacity_is_named(tmp_path):
    write(tmp_path, {f"{number:02}.py": 200 for number in range(17)})
    subject = split_files(tmp_path, "")
    assert [len(share) for share in subject.shares] == [2] * 8
    assert subject.left_out == {"16.py": "beyond the run's capacity of 8 shares of 400 KB"}


def test_a_path_starts_where_the_user_stands(tmp_path):
    for path in ("a.py", "sub/a.py"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text("x = 1\n")
    assert split_files(tmp_path, "a.py", tmp_path / "sub").shares == [["sub/a.py"]]
