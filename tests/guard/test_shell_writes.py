import json
import subprocess
import sys

import pytest

from beeteam.guard.commands import shell_writes


class Worker:
    """Owns `mine/`, and runs real commands."""

    def __init__(self, tmp_path):
        self.base, self.folder = tmp_path / "project", tmp_path / "worker"
        for path in ("mine/a.py", "src/a.py", "src/it's b.py"):
            (self.base / path).parent.mkdir(parents=True, exist_ok=True)
            (self.base / path).write_text("old\n")
        (self.base / "mine/link").symlink_to("../src/a.py")

    def runs(self, command, meanwhile=None):
        folder, base = str(self.folder), str(self.base)
        shell_writes.before(folder, "../call", command, base, base, lambda path: path.startswith("mine/"))
        subprocess.run(["bash", "-c", meanwhile or command], cwd=base, check=True)
        return shell_writes.after(folder, "../call", base)

    def outstanding(self):
        return shell_writes.outstanding(str(self.folder), str(self.base))

    def follows_advice(self):
        lines = shell_writes.advice(self.outstanding()).splitlines()
        return self.runs("\n".join(line for line in lines if line.startswith("  ")))


@pytest.fixture
def worker(tmp_path):
    return Worker(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "echo new>src/a.py",
        "cd src && echo new >> 'a.py'",
        "(cd mine && true); echo new | tee src/a.py",
        "echo new > mine/link",
        "X=1 sed -i.bak s/old/new/ s*/a.p?",
        "echo new > mine/a.py; cp mine/a.py src",
        "mv src/a.py mine/b.py",
        "bash -c 'rm src/a.py'",
        "dd if=/dev/null of=src/a.py",
        "cat <<EOF > src/a.py\nit's new\nEOF",
        f"{sys.executable} -c \"open('src/a.py', 'w')\"",
        f"{sys.executable} - <<'EOF'\nimport pathlib\npathlib.Path('src/a.py').write_text('')\nEOF",
        "git apply <<EOF\n--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-old\n+new\nEOF",
    ],
)
def test_a_write_is_traced_and_can_be_put_back(worker, command):
    assert worker.runs(command) == ["src/a.py"]
    assert worker.follows_advice() == []
    assert (worker.base / "src/a.py").read_text() == "old\n"
    assert worker.outstanding() == {}
    assert not list(worker.folder.glob("*.copy"))


@pytest.mark.parametrize(
    "command",
    [
        "cat src/a.py > mine/a.py",
        "grep -i -w old src/a.py",
        "pytest src/a.py 2>&1",
        "cp src/a.py mine/",
        "cp mine/link src/",
        "echo 'rm src/a.py > src/a.py'",
        "cat > mine/a.py <<EOF\nrm src/a.py\nEOF",
        "ruff format --check src",
        "python -c \"open('mine/a.py', 'w').write(open('src/a.py').read())\"",
    ],
)
def test_a_change_by_someone_else_is_not_blamed_on_a_reader(worker, command):
    assert worker.runs(command, meanwhile="echo theirs > src/a.py") == []


@pytest.mark.parametrize("command", ["npx prettier --write src", "python -m ruff format .", "gofmt -w src"])
def test_a_formatter_could_write_all_of_a_folder(worker, command):
    assert worker.runs(command, meanwhile="echo new > src/a.py") == ["src/a.py"]


def test_the_earliest_copy_is_restored_and_a_new_file_is_removed(worker):
    worker.runs('echo 1 > "src/it\'s b.py"; touch new.py')
    worker.runs('echo 2 > "src/it\'s b.py"')
    worker.follows_advice()
    assert (worker.base / "src/it's b.py").read_text() == "old\n"
    assert not (worker.base / "new.py").exists()


def test_what_the_user_wrote_since_is_never_undone(worker):
    worker.runs("echo 1 > src/a.py")
    (worker.base / "src/a.py").write_text("the user's\n")
    assert worker.outstanding() == {}
    worker.runs("echo 2 > src/a.py")
    worker.follows_advice()
    assert (worker.base / "src/a.py").read_text() == "the user's\n"


def test_a_file_too_large_to_copy_is_not_to_be_removed(worker):
    (worker.base / "big").write_bytes(bytes(3_000_000))
    assert worker.runs("echo more >> big") == ["big"]
    assert "no copy of big" in shell_writes.advice(worker.outstanding())


def test_a_stray_write_that_the_first_release_noted_can_still_be_put_back(worker):
    worker.runs("echo new > src/a.py")
    ledger = json.loads((worker.folder / "strays.json").read_text())
    ledger["src/a.py"].update(was="6164341770", left="6147110666")
    (worker.folder / "strays.json").write_text(json.dumps(ledger))
    assert list(worker.outstanding()) == ["src/a.py"]
    assert worker.follows_advice() == []
    assert worker.outstanding() == {}
