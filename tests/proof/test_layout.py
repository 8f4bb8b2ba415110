"""Which files with a test's path are the product's."""

import pytest
from runners import write

from beeteam.proof import layout
from beeteam.proof.test_files import is_test_file
from beeteam.repo.snapshots import Snapshots

PY_TEST = "def test_it():\n    assert 1\n"
JS_TEST = "it('works', () => {})\n"
# Each project, as its files with their texts. A `+` marks those that have a test's path and are the product's.
PROJECTS = {
    "a package called spec": {"+spec/__init__.py": "", "+spec/rules.py": "", "tests/test_a.py": "", "tests/aid.py": ""},
    "its tests within it": {"+spec/rules.py": "", "spec/tests/test_a.py": "", "spec/tests/aid.py": ""},
    "shipped aids": {"app/__init__.py": "", "+app/test/client.py": "", "app/tests/aid.py": "", "test_a.py": ""},
    "named by a test": {"+src/test/render.ts": "", "src/a.ts": "", "tests/render.test.ts": ""},
    "imported among tests": {
        "app/main.py": "from .spec import (\n    rules,  # all\n)\nfrom app.test_paths import ALL\n",
        "+app/test_paths.py": "def test_paths():\n    return []\n",
        "+app/spec/rules.py": "from . import words\n",
        "+app/spec/words.py": "",
        "app/spec/aid.py": "",
        "app/spec/rules_ok.py": PY_TEST,
    },
    "JavaScript": {
        "lib/a.ts": "import {\n  b,\n} from '../spec/b.js'\nconst schema = load(SPEC, 'schema.json')\n",
        "+spec/b.ts": "const c = require('./c')\n/a/.test(c)\n",
        "+spec/c/index.js": "",
        "+spec/schema.json": "",
        "spec/cases.json": "",
        "spec/aid.js": "",
        "spec/all.js": JS_TEST,
    },
    "Go": {"a.go": 'import (\n\t"x.org/m/test"\n)\n', "+test/a.go": "", "test/a_test.go": "", "e2e/aid.go": ""},
    "tests beside the code": {"+spec/spec.go": "", "spec/spec_test.go": ""},
    "Rust": {"src/lib.rs": "pub mod spec;\n#[cfg(test)]\nmod tests;\n", "+src/spec/mod.rs": "", "src/tests.rs": ""},
    "Maven": {"+src/main/java/x/test/A.java": "", "src/test/java/x/Aid.java": "", "tests/p/src/main/B.java": ""},
    "a workspace": {"packages/test/package.json": "", "+packages/test/a.js": "", "packages/test/a.test.js": ""},
    "RSpec": {"lib/a.rb": "require 'spec'\n", "spec/a_spec.rb": "", "spec/support/aid.rb": ""},
    "plain scripts": {"a.py": "", "spec/a.py": "assert 1\n"},
    "expected values": {"a.py": "", "spec/cases.json": "", "tests/test_a.py": "open('spec/cases.json')\n"},
    "a set-up for Vitest": {"src/a.ts": "", "src/a.test.ts": "", "src/test/a.ts": "", "src/test/setup.ts": ""},
    "only tools import it": {
        "vite.config.js": "import './test/aid.js'\n",
        "benchmarks/a.js": "import '../test/aid.js'\n",
        "a.js": "import t from 'node:test'\n// import './test/aid.js'\nimport './test/all.js'\n",
        "a.py": "from django.test import aid\ndef self_test():\n    from test import aid\n",
        "test/aid.js": "",
        "test/aid.py": "",
        "test/all.js": JS_TEST,
    },
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=list(PROJECTS))
def test_the_project_shows_which_files_are_its_product(tmp_path, files):
    texts = {path.lstrip("+"): text for path, text in files.items()}
    write(tmp_path / "project", texts)
    snapshots = Snapshots(tmp_path / "project", tmp_path / "store")
    tests = layout.tests_among(snapshots, texts, snapshots.take())
    product = [f"+{path}" for path in texts if is_test_file(path) and path not in tests]
    assert product == [path for path in files if path.startswith("+")]


def test_a_patch_can_add_source_there_and_cannot_make_source_of_an_old_helper(tmp_path):
    write(tmp_path / "project", {"a.py": "", "tests/aid.py": "", "tests/test_a.py": PY_TEST})
    snapshots = Snapshots(tmp_path / "project", tmp_path / "store")
    base = snapshots.take()
    write(tmp_path / "project", {"a.py": "import tests.aid, spec.new\n", "spec/new.py": ""})
    assert layout.tests_among(snapshots, ["tests/aid.py", "spec/new.py"], base, snapshots.take()) == ["tests/aid.py"]
