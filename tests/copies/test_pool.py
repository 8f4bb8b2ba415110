import os
import subprocess
import sys
import venv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from projects import contents, sh, write

from beeteam.copies import places
from beeteam.errors import Refusal
from beeteam.repo.project import find_root

PACKAGES = {"node_modules/left/index.js": "left", "node_modules/pad/index.js": "pad"}
PACKAGES |= {"node_modules/left/lib/deep/x.js": "of left", "node_modules/pad/lib/deep/x.js": "of pad"}
CARGO_CACHE = {"target/CACHEDIR.TAG": "", "target/.rustc_info.json": "", "target/debug/built": "1"}


@pytest.fixture
def shop(project):
    project.commit({".gitignore": ".env\nnode_modules\ndist\n*.cfg\ntarget\n", "src/b.txt": "b", "package.json": "{}"})
    project.write(PACKAGES)
    return project


def inodes(folder, *paths):
    return [((folder / path).stat().st_ino, (folder / path).stat().st_ctime_ns) for path in paths]


def test_copies_lie_in_a_private_folder_outside_the_project_and_still_find_it(shop):
    worker = shop.copy()
    with shop.borrow() as own:
        for copy in (worker, own):
            assert shop.root not in copy.path.parents
            assert find_root(copy.path / "src") == shop.root
    assert shop.pool().place.stat().st_mode & 0o777 == 0o700


def test_a_cache_folder_inside_the_project_is_not_used(shop, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(shop.root / "cache"))
    assert shop.root not in shop.copy().path.parents


def test_copies_in_use_at_once_have_different_numbers(shop):
    worker = shop.copy()
    with shop.borrow() as one, shop.borrow() as other:
        assert [copy.env["BEE_COPY"] for copy in (worker, one, other)] == ["1", "2", "3"]


def test_a_later_copy_is_the_same_one_with_only_the_differences_written(shop):
    with shop.borrow() as first:
        kept = inodes(first.path, "src/b.txt", "node_modules/left/index.js")
        built_at = (first.path / "a.txt").stat().st_mtime_ns
    shop.write({"a.txt": "edited", "node_modules/pad/index.js": "PAD", "node_modules/new/index.js": "new"})
    os.utime(shop.root / "a.txt", (0, 0))
    with shop.borrow() as second:
        assert (second.path, contents(second.path)) == (first.path, contents(shop.root))
        assert inodes(second.path, "src/b.txt", "node_modules/left/index.js") == kept
        assert (second.path / "a.txt").stat().st_mtime_ns > built_at


def test_a_dependency_that_the_user_swaps_for_an_older_one_arrives(shop):
    shop.write({"dist/lib/deep/x.js": "older"})
    with shop.borrow():
        shop.sh("rm -r node_modules/pad/lib && mv dist/lib node_modules/pad")
    with shop.borrow() as copy:
        assert contents(copy.path) == contents(shop.root)


MESSES = [
    "echo x > node_modules/left/extra; echo x > new; mkdir -p dist/empty; echo x > ../beside",
    "cp -p node_modules/pad/index.js t && printf PAD > node_modules/pad/index.js && touch -r t node_modules/pad/*.js",
    "cp -p src/b.txt t && printf B > src/b.txt && touch -r t src/b.txt",
    "cd node_modules && mv left t && mv pad left && mv t pad",
    "cd node_modules && mv left/lib t && mv pad/lib left && mv t pad/lib",
    "rm -rf node_modules/left a.txt",
    "rm -r src && ln -s PROJECT/src src; rm -r node_modules && ln -s PROJECT/node_modules .",
    "rm a.txt && mkdir a.txt && chmod +x package.json",
    "git config alias.x y && git tag left && git commit -q --allow-empty -m Left",
    "rm -rf .git",
    "mkdir -p .pytest_cache locked/in && touch .pytest_cache/CACHEDIR.TAG && chmod 500 locked",
]


def state_of(copy):
    listed = sh(copy.path, "find .. -name .git -prune -o -name .bee-copy -prune -o -print | sort")
    return contents(copy.path), listed, sh(copy.path, "git log --oneline --decorate; git status -s; git config -l")


@pytest.mark.parametrize("mess", MESSES)
def test_nothing_that_a_command_did_outlasts_a_restore_or_the_next_use(shop, mess):
    pool, untouched = shop.pool(), contents(shop.root)
    with pool.borrow(shop.snapshots.take()) as copy:
        clean, mark = state_of(copy), pool.mark(copy)
        sh(copy.path, mess.replace("PROJECT", str(shop.root)))
        assert pool.restore(mark)
        assert state_of(copy) == clean
        sh(copy.path, mess.replace("PROJECT", str(shop.root)))
    with shop.borrow() as again:
        assert state_of(again) == clean
    assert contents(shop.root) == untouched


TREES = st.dictionaries(st.sampled_from(["x", "x/y", "x/y/z", "w"]), st.sampled_from(["1", "2"]), max_size=3)


def lay(folder, tree):
    """Writes as much of the tree as fits together, in the source and among the packages."""
    sh(folder, "rm -rf x w node_modules/x node_modules/w")
    fitting = {path: text for path, text in tree.items() if not any(other.startswith(f"{path}/") for other in tree)}
    write(folder, fitting)
    write(folder / "node_modules", fitting)


@settings(max_examples=8, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(users=TREES, commands=TREES)
def test_a_warm_copy_equals_the_project_whatever_either_had_before(shop, users, commands):
    lay(shop.root, users)
    with shop.borrow() as copy:
        assert contents(copy.path) == contents(shop.root)
        lay(copy.path, commands)


def test_a_restore_keeps_the_build_and_gives_up_if_that_has_changed(shop):
    pool = shop.pool()
    with pool.borrow(shop.snapshots.take()) as copy:
        write(copy.path, {"dist/built.js": "1"})
        mark = pool.mark(copy)
        write(copy.path, {"dist/more.js": "2", "out/report": "", "a.txt": "edited", "src/b.txt": "b", ".coverage": ""})
        assert pool.written_since(mark) == ["a.txt", "dist/more.js", "out/report"]
        assert pool.restore(mark)
        assert os.listdir(copy.path / "dist") == ["built.js"]
        write(copy.path, {"dist/built.js": "2"})
        assert not pool.restore(mark)


def test_what_was_turned_towards_the_copy_stays_so_in_each_later_use(shop):
    venv.create(shop.root / ".venv", symlinks=True)
    shop.write({".venv/bin/tool": f"#!{shop.root}/.venv/bin/python\nimport sys; print(sys.prefix)"})
    shop.sh("chmod +x .venv/bin/tool && ln -s $PWD/a.txt absolute && ln -s $PWD/src node_modules/own")
    pool, asking = shop.pool(), ".venv/bin/tool; realpath absolute node_modules/own; git status -s"
    for _ in range(2):
        with pool.borrow(shop.snapshots.take()) as copy:
            expected = [f"{copy.path}/{path}" for path in (".venv", "a.txt", "src")]
            assert sh(copy.path, asking).splitlines() == expected
            mark = pool.mark(copy)
            sh(copy.path, "rm -r .venv/bin absolute node_modules/own")
            assert pool.restore(mark)
            assert sh(copy.path, asking).splitlines() == expected


def test_a_link_to_what_is_shared_goes_when_the_config_no_longer_asks_for_it(shop):
    shop.write({"dist/data": "1"})
    for _ in range(2):
        with shop.borrow("dist") as copy:
            assert (copy.path / "dist").resolve() == shop.root / "dist"
    with shop.borrow() as copy:
        assert not os.path.lexists(copy.path / "dist")
    assert (shop.root / "dist/data").exists()


def test_a_build_cache_stays_until_a_file_arrives_that_may_be_older_than_it(shop):
    shop.write({"app.cfg": "one"})
    with shop.borrow(include=["app.cfg"]) as copy:
        write(copy.path, CARGO_CACHE)
    shop.write({"a.txt": "edited"})
    with shop.borrow(include=["app.cfg"]) as copy:
        assert (copy.path / "target/debug/built").exists()
    shop.sh("printf two > app.cfg && touch -t 200001010000 app.cfg")
    with shop.borrow(include=["app.cfg"]) as copy:
        assert not (copy.path / "target").exists()


def test_an_included_build_is_never_newer_than_the_copys_sources(shop):
    with shop.borrow():
        shop.write({"dist/b.o": "built by the user, from other sources"})
    with shop.borrow(include=["dist"]) as copy:
        assert (copy.path / "src/b.txt").stat().st_mtime_ns > (copy.path / "dist/b.o").stat().st_mtime_ns


def test_the_engine_gets_not_even_a_cache_of_a_workers(shop):
    write(shop.copy().path, CARGO_CACHE)
    places.give_back(shop.slot)
    with shop.borrow() as own:
        assert not (own.path / "target").exists()


def test_ignored_files_come_by_the_config_and_the_users_list(shop):
    shop.write({".worktreeinclude": "\ufeff.env\r\n\r\n# local\r\n", ".env": "1", "src/.env": "2"})
    shop.write({"a.cfg": "3", "b.cfg": "4", "dist/in/.env": "5", "dist/x.js": "67"})
    with shop.borrow(include=["*.cfg", "!b.cfg"]) as copy:
        assert contents(shop.root).keys() - contents(copy.path).keys() == {"b.cfg", "dist/x.js"}
        assert sh(copy.path, "git status --porcelain") == ""
    assert shop.pool(include=["a.cfg"]).lacking(shop.snapshots.take()) == [("b.cfg", 1), ("dist", 3)]
    assert shop.pool(include=["/*.cfg", "/dist"]).lacking(shop.snapshots.take()) == []


def test_no_path_in_an_included_file_leads_back_to_the_project(shop):
    setting = "DB=sqlite:///{0}/dev.db\nELSEWHERE={1}-old/dev.db\n"
    shop.write({".env": setting.format(shop.root, shop.root)})
    for _ in ("cold", "warm"):
        with shop.borrow(include=[".env"]) as copy:
            assert (copy.path / ".env").read_text() == setting.format(copy.path, shop.root)
            assert (copy.path / ".env").stat().st_mtime_ns == (shop.root / ".env").stat().st_mtime_ns
    assert (shop.root / ".env").read_text() == setting.format(shop.root, shop.root)


def test_a_forks_code_gets_no_ignored_file_and_leaves_nothing(shop):
    shop.write({".worktreeinclude": ".env\n", ".env": "1", "a.cfg": "2"})
    with shop.borrow(include=["a.cfg"]) as trusted:
        write(trusted.path, CARGO_CACHE)
    with shop.borrow(include=["a.cfg"], is_trusted=False) as fork:
        assert {".env", "a.cfg", "target"}.isdisjoint(os.listdir(fork.path))
    assert not fork.path.exists()


def test_a_pattern_that_is_wrong_is_named(shop):
    with pytest.raises(Refusal, match=r"copies\.include"):
        shop.copy(include=["ends in \\"])


def test_a_copy_that_a_killed_process_left_half_made_is_used_again(shop):
    crash = (
        "import os, sys; from pathlib import Path; from beeteam.copies import disk, pool\n"
        "from beeteam.repo.snapshots import Snapshots\n"
        "disk.clone = lambda into: ([Path(f, 'index.js').write_text('torn') for f in into], os.kill(os.getpid(), 9))\n"
        "snapshots = Snapshots(*map(Path, sys.argv[1:]))\n"
        "pool.Pool(snapshots, pool.Needs()).borrow(snapshots.take()).__enter__()"
    )
    with shop.borrow() as first:
        shop.write({"node_modules/pad/index.js": "newer"})
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", crash, shop.root, shop.store], env=env).returncode == -9
    with shop.borrow() as second:
        assert (second.path, contents(second.path)) == (first.path, contents(shop.root))


def test_the_limit_counts_all_projects_and_spares_copies_in_use(shop, new_project):
    older, newer, gone = (new_project(name, {"data": "x" * 100_000}) for name in ("older", "newer", "gone"))
    idle = []
    for project in (older, newer, gone):
        with project.borrow() as copy:
            idle.append(copy.path)
    gone.sh(f"rm -rf {gone.root}")
    worker, place = shop.copy(), shop.pool().place
    with shop.borrow() as own:
        places.trim(place, max_bytes=150_000)
        assert [path.exists() for path in idle] == [False, True, False]
        places.trim(place, max_bytes=0)
        assert [path.exists() for path in (idle[1], worker.path, own.path)] == [False, True, True]


def test_a_lease_ends_when_its_run_is_deleted(shop, tmp_path):
    run, pool, snapshot = tmp_path / "run", shop.pool(), shop.snapshots.take()
    run.touch()
    lease = places.Lease(str(run), str(shop.root))
    first, second = pool.lease(snapshot, lease), pool.lease(snapshot, lease)
    run.unlink()
    assert second.path != first.path == pool.lease(snapshot, lease).path
