import json
import os
import shutil
import sys
import venv

import pytest
from projects import contents, sh, write

from beeteam.errors import Refusal

SITE = "lib/python{}.{}/site-packages".format(*sys.version_info)
FINDER = """import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, "ROOT/src/shop/__init__.py")
sys.meta_path.append(Finder)
"""
INSTALLS = {
    "path": {"__editable__.shop.pth": "ROOT/src\n"},
    "finder": {"__editable__.shop.pth": "import __editable___shop_finder\n", "__editable___shop_finder.py": FINDER},
    "fixed": {"shop/__init__.py": "WORD = 'old'", "shop-1.dist-info/RECORD": "shop/__init__.py,,\n"},
}


def install(project, folder, kind):
    project.commit({"src/shop/__init__.py": "WORD = 'old'", "pyproject.toml": "[project]\nname = 'Shop'\n"})
    venv.create(folder, symlinks=True)
    write(folder / SITE, {name: text.replace("ROOT", str(project.root)) for name, text in INSTALLS[kind].items()})
    script = f"#!{folder}/bin/python\nimport shop, dependency\nprint(shop.WORD)"
    write(folder, {f"{SITE}/dependency.py": "", "bin/shop": script})
    (folder / "bin/shop").chmod(0o755)


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_the_projects_venv_runs_the_copys_code_with_no_variables(project, kind):
    install(project, project.root / ".venv", kind)
    before, copy = project.snapshots.take(), project.copy()
    write(copy.path, {"src/shop/__init__.py": "WORD = 'changed'"})
    assert (copy.shared, copy.problem) == ([], "")
    assert sh(copy.path, ".venv/bin/shop; . .venv/bin/activate; shop").split() == ["changed", "changed"]
    after = project.work().snapshot
    assert project.snapshots.changed(before, after) == ["src/shop/__init__.py"]
    project.slot.empty()
    assert project.sh(".venv/bin/shop") == "old"


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_interpreter_elsewhere_runs_the_copys_code(project, tmp_path, monkeypatch, kind):
    install(project, tmp_path / "elsewhere", kind)
    with project.borrow() as copy:
        write(copy.path, {"src/shop/__init__.py": "WORD = 'changed'"})
        assert sh(copy.path, f"{tmp_path}/elsewhere/bin/shop", copy.env) == "changed"
    monkeypatch.setenv("PATH", f"{tmp_path}/elsewhere/bin:{os.environ['PATH']}")
    copy = project.copy()
    write(copy.path, {"src/shop/__init__.py": "WORD = 'changed'"})
    assert sh(copy.path, "shop", copy.env) == "changed"


def test_an_install_that_is_not_editable_runs_the_copys_code(project):
    install(project, project.root / ".venv", "fixed")
    copy = project.copy()
    write(copy.path, {"src/shop/__init__.py": "WORD = 'changed'"})
    assert (sh(copy.path, ".venv/bin/shop"), copy.problem) == ("changed", "")


def test_an_ignored_compiled_module_is_a_problem_unless_it_is_shared(project):
    project.commit({".gitignore": "*.so\n", "shop/__init__.py": "", "shop/fast.abi3.so": "\0"})
    assert "shop/fast.abi3.so" in project.copy().problem
    assert project.copy("shop/*.so").problem == ""


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_workspaces_links_lead_to_the_copy_also_through_an_installed_package(project):
    cli = "#!/usr/bin/env node\nconsole.log(require('@shop/lib'), require('plugin'), require('../app'))"
    project.commit({".gitignore": "node_modules/\n", "lib/index.js": "module.exports = 'old'", "lib/cli.js": cli})
    project.commit({"app/index.js": "module.exports = require('nested')"})
    plugin = {"package.json": json.dumps({"peerDependencies": {"@shop/lib": "*"}})}
    write(project.root / "node_modules/plugin", {**plugin, "index.js": "module.exports = require('@shop/lib')"})
    project.write({"app/node_modules/nested/index.js": "module.exports = 'nested'"})
    project.sh("chmod +x lib/cli.js; cd node_modules; mkdir @shop .bin; ln -s ../../lib @shop/lib")
    project.sh("ln -s ../@shop/lib/cli.js node_modules/.bin/shop")
    copy = project.copy()
    assert sh(copy.path, "git status --porcelain") == ""
    write(copy.path, {"lib/index.js": "module.exports = 'new'"})
    assert sh(copy.path, "node_modules/.bin/shop") == "new new nested"
    assert copy.shared == []


def test_share_adds_ignored_files_and_keeps_tracked_ones_the_copys_own(project):
    project.commit({".gitignore": ".env\ndata/*.csv\n", "data/readme": "1", "data/big.csv": "2", ".env": "3"})
    before, untouched = project.snapshots.take(), contents(project.root)
    copy = project.copy(".env", "data/", "missing")
    assert sh(copy.path, "cat .env data/big.csv") == "32"
    write(copy.path, {"data/readme": "edited", "data/new": "1"})
    after = project.work().snapshot
    assert project.snapshots.changed(before, after) == ["data/new", "data/readme"]
    assert contents(project.root) == untouched
    with pytest.raises(Refusal, match="inside the project"):
        project.copy("../other")


def test_a_copy_does_not_build_into_the_users_cargo_target(project, tmp_path, monkeypatch):
    project.commit({"Cargo.toml": "[package]\nname = 'shop'\nversion = '0.1.0'\n", "src/main.rs": "fn main() {}"})
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    assert project.copy().env["CARGO_TARGET_DIR"].startswith(str(project.place))


def test_pytest_in_the_project_and_in_the_copy_each_see_only_their_own(project):
    project.commit({"pytest.ini": "[pytest]\nnorecursedirs = x", "conftest.py": "print(__file__)"})
    project.commit({"test_a.py": "def test_a(): pass"})
    for folder in (project.copy().path, project.root):
        output = sh(folder, f"{sys.executable} -m pytest -qs", {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        assert [line for line in output.splitlines() if "conftest" in line] == [str(folder / "conftest.py")]
        assert "1 passed" in output
