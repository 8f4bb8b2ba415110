"""Small projects for the real test runners."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

PYTHON = shlex.quote(sys.executable)
PYTEST = f"{PYTHON} -m pytest -p no:cacheprovider"
TOOLS = Path(__file__).parent.parent / ".clients"
MODULES = TOOLS / "runners/node_modules"
PYTHON_RUNNERS = TOOLS / "python-runners/bin"  # tox, nox, Django, and an old pytest with its plugins
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")  # Debian's, which needs no network
# Tests move HOME, where the toolchains and their caches are.
ENV = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
    "GOCACHE": os.environ.get("GOCACHE", os.path.expanduser("~/.cache/go-build")),
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "CGO_ENABLED": "0",
    "npm_config_update_notifier": "false",
}


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed: run scripts/setup")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


@dataclass
class Kit:
    """A runner's way to write a source with functions that return a number, and tests of those."""

    command: str
    source: str
    function: str
    test_path: str
    head: str
    test: str
    skipped: str
    title: str = "{}"
    tail: str = ""
    source_head: str = ""
    files: dict = field(default_factory=dict)
    source_tail: str = ""

    def set_up(self, folder, modules=MODULES):
        program = shlex.split(self.command)[0]
        needs(modules.parent / program if "node_modules" in program else program)
        if program == "mvn" and not (MAVEN_REPOSITORY / "org/apache/maven/plugins/maven-surefire-plugin").exists():
            pytest.skip("Maven's plugins are not installed: run scripts/setup")
        write(folder, self.files)
        if "node_modules" in program:
            (folder / "node_modules").symlink_to(modules)

    def code(self, **functions):
        body = "".join(self.function % item for item in functions.items())
        return {self.source: self.source_head + body + self.source_tail}

    def tests(self, stem, skip=(), **tests):
        """Each test is `title=(function, the number that it must return)`."""
        imports = ", ".join(sorted({function for function, _ in tests.values()}))
        body = "".join((self.skipped if t in skip else self.test) % (t, *claim) for t, claim in tests.items())
        return {
            self.test_path.format(stem): self.head.replace("NAMES", imports).replace("STEM", stem) + body + self.tail
        }

    def name(self, stem, title):
        return f"{self.test_path.format(stem)}::{self.title.format(title, stem)}"


def _javascript(command, head, files):
    test = "test('%s', () => assert.equal(%s(), %s))\n"
    skipped = test.replace("test(", "test.skip(")
    if "jest" in command:
        head = "const assert = require('assert'), { NAMES } = require('../calc')\n"
        return Kit(command, "calc.js", "exports.%s = () => %s\n", "test/{}.test.js", head, test, skipped, files=files)
    head += "import assert from 'node:assert'\nimport { NAMES } from '../calc.js'\n"
    return Kit(command, "calc.js", "export const %s = () => %s\n", "test/{}.test.js", head, test, skipped, files=files)


def pom(name, more=""):
    plugins = "".join(
        f"<plugin><artifactId>maven-{plugin}-plugin</artifactId><version>{version}</version></plugin>"
        for plugin, version in _maven_plugins().items()
    )
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>{name}</artifactId><version>1</version>{more}
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>{plugins}</plugins></build></project>
"""


def _maven_plugins():
    """The version of each that Debian has. Its other folders only point at that one."""
    jars = (MAVEN_REPOSITORY / "org/apache/maven/plugins").glob("maven-*-plugin/*/*.jar")
    versions = {jar.parent.parent.name.split("-")[1]: jar.parent.name for jar in jars}
    return {plugin: versions.get(plugin) for plugin in ("resources", "compiler", "surefire")}


_JUNIT = "@Test public void %s() { Assert.assertEquals(Calc.%s(), %s); }\n"
_MOCHA = "it('%s', () => assert.equal(calc.%s(), %s))\n"
_TAPE = "test('%s', (t) => { t.equal(calc.%s(), %s); t.end() })\n"
_MODULE = {"package.json": '{"type": "module"}'}
_DEF = "def %s():\n    return %s\n"
_CASE = "    def test_%s(self):\n        assert %s() == %s\n"
_RUST = "#[test]\nfn %s() {\n    assert_eq!(calc::%s(), %s);\n}\n"
KITS = {
    "pytest": Kit(
        PYTEST,
        "calc.py",
        _DEF,
        "tests/test_{}.py",
        "import pytest\nfrom calc import NAMES\n",
        "def test_%s():\n    assert %s() == %s\n",
        "@pytest.mark.skip\ndef test_%s():\n    assert %s() == %s\n",
        "test_{}",
    ),
    "unittest": Kit(
        f"{PYTHON} -m unittest discover -s tests",
        "calc.py",
        _DEF,
        "tests/test_{}.py",
        "import unittest\nfrom calc import NAMES\nclass T(unittest.TestCase):\n",
        _CASE,
        "    @unittest.skip('')\n" + _CASE,
        "T::test_{}",
    ),
    "jest": _javascript("node_modules/.bin/jest -i", "", {"package.json": "{}"}),
    "vitest": _javascript("node_modules/.bin/vitest run --no-cache", "import { test } from 'vitest'\n", _MODULE),
    "node": _javascript("node --test", "import test from 'node:test'\n", _MODULE),
    "mocha": Kit(
        "node_modules/.bin/mocha",
        "calc.js",
        "exports.%s = () => %s\n",
        "test/{}.test.js",
        "const assert = require('assert'), calc = require('../calc')\n",
        _MOCHA,
        _MOCHA.replace("it(", "it.skip("),
        files={"package.json": "{}"},
    ),
    "tape": Kit(
        "node_modules/.bin/tape 'test/*.js'",
        "calc.js",
        "exports.%s = () => %s\n",
        "test/{}.test.js",
        "const test = require('tape'), calc = require('../calc')\n",
        _TAPE,
        _TAPE.replace("test(", "test.skip("),
        files={"package.json": "{}"},
    ),
    "maven": Kit(
        "mvn -B test",
        "src/main/java/Calc.java",
        "static int %s() { return %s; }\n",
        "src/test/java/{}Test.java",
        "import org.junit.*;\npublic class STEMTest {\n",
        _JUNIT,
        "@Ignore " + _JUNIT,
        "{1}Test::{0}",
        tail="}\n",
        source_head="class Calc {\n",
        source_tail="}\n",
        files={
            "pom.xml": pom("calc"),
            ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={MAVEN_REPOSITORY}\n",
            ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
        },
    ),
    "go": Kit(
        "go test -vet=off ./...",
        "calc/calc.go",
        "func %s() int { return %s }\n",
        "calc/{}_test.go",
        'package calc\nimport "testing"\n',
        "func Test_%s(t *testing.T) {\n\tif %s() != %s { t.Fatal() }\n}\n",
        "func Test_%s(t *testing.T) {\n\tt.Skip(%s(), %s)\n}\n",
        "Test_{}",
        source_head="package calc\n",
        files={"go.mod": "module example.com/sums\ngo 1.19\n"},
    ),
    "cargo": Kit(
        "cargo test",
        "src/lib.rs",
        "pub fn %s() -> i32 { %s }\n",
        "tests/{}.rs",
        "",
        _RUST,
        "#[ignore]\n" + _RUST,
        files={
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
            "[lib]\ntest = false\ndoctest = false\n[profile.dev]\ndebug = false\n"
        },
    ),
}
