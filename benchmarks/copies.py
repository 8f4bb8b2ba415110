"""What copies cost: in time, as a ratio to a plain command that is measured in turn with them, and in memory.

A time is the median of three rounds. A later copy has another patch, and a command's leavings to remove.
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from beeteam.copies import disk
from beeteam.copies.pool import Needs, Pool
from beeteam.repo.snapshots import Snapshots
from benchmarks.trees import FILES, large_repository

ROUNDS = 3
DEPENDENCY_FILES = 100_000
LARGE_FILE_MB = 500
_Row = tuple[str, float, "float | None"]
_COMMIT = "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm First"
# Prints the peak of the process that takes a snapshot and makes a copy, or of any git that it starts.
_PEAK = """
import resource, sys
from pathlib import Path
from beeteam.copies.pool import Needs, Pool
from beeteam.repo.snapshots import Snapshots
root, store, place = map(Path, sys.argv[1:])
snapshots = Snapshots(root, store)
with Pool(snapshots, Needs(), place).borrow(snapshots.take()):
    snapshots.objects.drop_large()
peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(peak / 1e6 if sys.platform == "darwin" else peak / 1e3)
"""


def _cost(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the processors, child processes included."""
    os.sync()  # What an earlier action wrote would slow this one down.
    before = os.times()
    action()
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def _borrow(pool: Pool, snapshot: str) -> None:
    with pool.borrow(snapshot):
        pass


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _tracked_round(root: Path, run: str) -> dict[str, tuple[float, float]]:
    snapshots, taken = Snapshots(root, root / ".bee/runs" / run), []
    add = ["git", "-C", str(root), "worktree", "add", "-q", "--detach", f"../{run}"]
    pool = Pool(snapshots, Needs(), root.parent / f"{run}-copies")
    return {
        "git": _cost(lambda: subprocess.run(add, check=True)),
        "snapshot": _cost(lambda: taken.append(snapshots.take())),
        "copy": _cost(lambda: _borrow(pool, taken[0])),
    }


def _tracked_files(root: Path) -> Iterator[_Row]:
    large_repository(root)
    rounds = [_tracked_round(root, f"run{number}") for number in range(ROUNDS)]
    for column, (kind, goal) in enumerate((("time", 1.5), ("processor time", None))):
        git, snapshot, copy = (statistics.median(costs[part][column] for costs in rounds) for part in rounds[0])
        yield f"git worktree add, {FILES:,} files: {kind} (ms)", git * 1000, None
        yield f"A copy: {kind}, as a ratio to that", copy / git, goal
        yield f"A run's first copy, with its snapshot: {kind}", (snapshot + copy) / git, goal


def _dependency_round(root: Path, scratch: Path) -> tuple[float, float, float]:
    """Seconds for `cp -a`, for a first copy, and for a later one that has another patch and a command's leavings."""
    snapshots = Snapshots(root, scratch / "snapshots")
    pool, first = Pool(snapshots, Needs(), scratch), snapshots.take()
    plain, _ = _cost(lambda: subprocess.run(["cp", "-a", root, scratch / "plain"], check=True))
    cold, _ = _cost(lambda: _borrow(pool, first))
    with pool.borrow(first) as copy:
        _write(copy.path, {"node_modules/package0/generated.js": "", "coverage/report": ""})
    _write(root, {"index.js": f"// {scratch.name}"})
    patched = snapshots.take()
    warm, _ = _cost(lambda: _borrow(pool, patched))
    return plain, cold, warm


def _dependencies(root: Path) -> Iterator[_Row]:
    _write(root, {".gitignore": "node_modules\n", "package.json": "{}", "index.js": ""})
    names = (f"node_modules/package{n // 100}/lib{n // 10 % 10}/file{n % 10}.js" for n in range(DEPENDENCY_FILES))
    _write(root, dict.fromkeys(names, "// one line of a dependency\n" * 100))
    subprocess.run(_COMMIT, shell=True, cwd=root, check=True)
    rounds = [_dependency_round(root, root.parent / f"round{number}") for number in range(ROUNDS)]
    plain, cold, warm = map(statistics.median, zip(*rounds))
    yield f"cp -a, {DEPENDENCY_FILES:,} dependency files (ms)", plain * 1000, None
    yield "A project's first copy, as a ratio to that", cold / plain, 1.5
    yield "Each later one", warm / plain, 0.3


def _cargo(root: Path) -> Iterator[_Row]:
    """In a workspace of ten crates, a patch to one reaches it and the one crate that depends on it."""
    if not shutil.which("cargo"):
        return
    _write(root, {".gitignore": "target\n", "Cargo.toml": '[workspace]\nmembers = ["crate*"]\n'})
    for number in range(10):
        needs = '[dependencies]\ncrate0 = { path = "../crate0" }\n' if number == 1 else ""
        manifest = f'[package]\nname = "crate{number}"\nversion = "0.1.0"\n{needs}'
        _write(root / f"crate{number}", {"Cargo.toml": manifest, "src/lib.rs": "pub fn one() {}\n"})
    subprocess.run(f"cargo generate-lockfile -q --offline && {_COMMIT}", shell=True, cwd=root, check=True)
    snapshots = Snapshots(root, root.parent / "snapshots")

    def crates_built() -> int:
        with Pool(snapshots, Needs(), root.parent).borrow(snapshots.take()) as copy:
            build, env = ["cargo", "build", "--offline"], {**os.environ, **copy.env}
            return subprocess.run(build, cwd=copy.path, env=env, check=True, capture_output=True).stderr.count(
                b"Compiling"
            )

    yield "Crates that a first check builds", crates_built(), None
    _write(root, {"crate0/src/lib.rs": "pub fn two() {}\n"})
    yield "Crates that a second builds, of which its patch reaches 2", crates_built(), 2


def _memory(root: Path) -> Iterator[_Row]:
    _write(root, {".gitattributes": "* text=auto\n"})
    subprocess.run(_COMMIT, shell=True, cwd=root, check=True)
    with open(root / "dump.bin", "wb") as file:
        for _ in range(LARGE_FILE_MB):
            file.write(os.urandom(10**6))
    # A process starts with its parent's peak, so a shell stands between the two.
    folders = map(str, (root, root.parent / "store", root.parent))
    measuring = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", _PEAK, *folders]
    yield f"Peak memory with a {LARGE_FILE_MB} MB untracked file (MB)", float(subprocess.check_output(measuring)), 100


def rows() -> Iterator[_Row]:
    for measure in (_tracked_files, _dependencies, _cargo, _memory):
        folder = Path(tempfile.mkdtemp()).resolve()
        try:
            yield from measure(folder / "project")
        finally:
            disk.remove(folder)
