"""One small project for each stack, installed by its real tool with no network.

Each has the same two functions. `after` is wrong, one old test of `twice` passes, and another has always failed.
"""

import io
import json
import os
import platform
import shutil
import sys
import tarfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from projects import sh, write
from runners import ENV, KITS, MAVEN_REPOSITORY

CLIENTS = (Path(__file__).parent.parent / ".clients").resolve()
WHEELS = CLIENTS / "stacks/wheels"
PROGRAMS = ("stacks/bin/uv", "stacks/bin/poetry", "python-runners/bin/tox")
WRONG, RIGHT, CARELESS = ("n + 2", "n * 2"), ("n + 1", "n * 2"), ("n + 1", "n * 3")
IGNORED = ".venv\nenv\n.tox\n__pycache__\n*.egg-info\nnode_modules\n.yarn\n.pnp.*\ndist\nbuild\ntarget\n"


def variables(folder):
    """Puts the tools and the dependency `widget`, in two versions, into a folder. Returns the variables to use them."""
    (folder / "bin").mkdir()
    for program in (CLIENTS / name for name in PROGRAMS):
        (folder / "bin" / program.name).symlink_to(program)
    for version in ("1", "2"):
        wheel(folder / "packages", version)
        tarball(folder / "packages", version)
    first = [folder / "bin", CLIENTS / "package-managers/node_modules/.bin", Path(sys.executable).parent]
    return {
        **{name: value for name, value in ENV.items() if not name.startswith("PYTEST")},
        "PATH": os.pathsep.join([*map(str, first), os.environ["PATH"]]),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"{WHEELS} {folder}/packages",
        "UV_CONFIG_FILE": str(uv_config(folder)),
        "UV_LINK_MODE": "copy",
        "POETRY_VIRTUALENVS_OPTIONS_NO_PIP": "true",
        "POETRY_KEYRING_ENABLED": "false",
        "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
        "YARN_ENABLE_TELEMETRY": "false",
        "npm_config_offline": "true",
    }


def uv_config(folder):
    links = json.dumps([str(WHEELS), str(folder / "packages")])
    write(folder, {"uv.toml": f"offline = true\nno-index = true\nfind-links = {links}\n"})
    return folder / "uv.toml"


def wheel(folder, version):
    info = f"widget-{version}.dist-info"
    files = {
        "widget.py": f"VERSION = {version}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: widget\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"widget-{version}-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def tarball(folder, version):
    """Its peer, the project's own package, makes pnpm and Yarn install it in their most involved way."""
    peer = {"peerDependencies": {"calc": "*"}}
    files = {
        "package.json": json.dumps({"name": "widget", "version": f"{version}.0.0", "bin": "cli.js", **peer}),
        "index.js": f"exports.version = {version}\n",
        "cli.js": "#!/usr/bin/env node\nconsole.log(__filename, process.env.NODE_PATH)\n",
    }
    with tarfile.open(folder / f"widget-{version}.tgz", "w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))


@dataclass
class Example:
    """In its texts, PACKAGES stands for the folder of `widget`. A path that starts with ../ is a neighbour's."""

    install: str
    suite: str  # what bee-team should find by itself
    files: dict
    source: str
    code: str  # with a %s for each function's result
    test: dict  # shows that `after` is wrong
    check: str
    expect: str
    needs: tuple = ()
    activated: dict = field(default_factory=dict)  # the folders that the user has put first in a variable

    def make(self, root, tools):
        """Writes, installs and commits the project, with `variables` in force."""
        lacks_plugins = "mvn" in self.needs and not MAVEN_REPOSITORY.exists()
        if lacks_plugins or not all(map(shutil.which, self.needs)) or not WHEELS.exists():
            pytest.skip("this stack is not installed: run scripts/setup")
        files = {".gitignore": IGNORED, **self.files, **self.patch(WRONG)}
        write(root, {path: text.replace("PACKAGES", str(tools / "packages")) for path, text in files.items()})
        sh(root, f"git init -q && {self.install} && git add -A && git commit -qm First")

    def patch(self, results):
        return {self.source: self.code % results}

    def handoff(self):
        check = {"command": self.check, "files": list(self.test), "expect": self.expect}
        return {"status": "done", "summary": "Mended.", "root_cause": "It adds two.", "check": check}


def unit_tests(base="unittest", **claims):
    cases = "".join(
        f"    def test_{name}(self):\n        self.assertEqual({claim})\n" for name, claim in claims.items()
    )
    return f"from {base} import TestCase\nfrom calc import after, twice\n\nclass Case(TestCase):\n{cases}"


OLD_CLAIMS = {"twice": "twice(2), 4", "old_failure": "twice(0), 1"}
PYTHON_CODE = "import widget\n\ndef after(n):\n    return %s\n\ndef twice(n):\n    return %s\n"
PROJECT = '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["widget==1"]\n'
HATCH = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
POETRY = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.9"\n'
POETRY += 'widget = {path = "../../tools/packages/widget-1-py3-none-any.whl"}\n'


def python(install, interpreter, manifest=PROJECT + HATCH, source="src/calc/__init__.py", files=None, **more):
    return Example(
        install,
        more.pop("suite", f"{interpreter} -m unittest discover -s tests"),
        {"pyproject.toml": manifest, "tests/test_old.py": unit_tests(**OLD_CLAIMS), **(files or {})},
        source,
        PYTHON_CODE,
        {"tests/test_after.py": unit_tests(after="after(1), 2")},
        more.pop("check", f"{interpreter} -m unittest tests/test_after.py"),
        "3 != 2",
        **more,
    )


def node_tests(**claims):
    head = "const test = require('node:test'), { equal } = require('node:assert'), { after, twice } = require('calc')\n"
    head += "require('widget'), require('base')\n"
    return head + "".join(f"test('{name}', () => equal({claim}))\n" for name, claim in claims.items())


def workspace(install, suite, check, version, files=None, app=None, library=None, **more):
    """The code is in one package. The tests are in another, which also needs `widget` and a neighbour."""
    needs = {"widget": "file:PACKAGES/widget-1.tgz", "base": more.pop("base", "file:../../base")}
    app = {"name": "app", "scripts": {"test": "node --test"}, "dependencies": {"calc": version, **needs}, **(app or {})}
    return Example(
        install,
        suite,
        {
            "package.json": json.dumps({"name": "top", "private": True, "workspaces": ["app", "calc"]}),
            "app/package.json": json.dumps(app),
            "app/old.test.js": node_tests(**OLD_CLAIMS),
            "calc/package.json": json.dumps({"name": "calc", "version": "1.0.0", **(library or {})}),
            "../base/package.json": '{"name": "base", "version": "1.0.0"}',
            "../base/index.js": "",
            **(files or {}),
        },
        "calc/index.js",
        "exports.after = n => %s\nexports.twice = n => %s\n",
        {"app/after.test.js": node_tests(after="after(1), 2")},
        check,
        "3 == 2",
        **more,
    )


def pnpm(**more):
    files = {"pnpm-workspace.yaml": "packages: [app, calc]\nverifyDepsBeforeRun: error\n"}
    suite, check = "pnpm -r --no-bail run test", "node --test app/after.test.js"
    return workspace("pnpm install", suite, check, "workspace:*", files, base="link:../../base", **more)


def rust_tests(**claims):
    tests = (f"#[test]\nfn {name}() {{\n    assert_eq!(calc::{claim});\n}}\n" for name, claim in claims.items())
    return "".join(tests)


def go_tests(**claims):
    body = 'func Test_%s(t *testing.T) {\n\tif got := %s; got != %s {\n\t\tt.Fatal("got", got)\n\t}\n}\n'
    tests = (body % (name, *claim.split(", ")) for name, claim in claims.items())
    return 'package calc\nimport "testing"\n' + "".join(tests)


def java_tests(stem, **claims):
    tests = (f"@Test public void {name}() {{ Assert.assertEquals(Calc.{claim}); }}\n" for name, claim in claims.items())
    return {f"src/test/java/{stem}Test.java": f"import org.junit.*;\npublic class {stem}Test {{\n{''.join(tests)}}}\n"}


def c_test(claim):
    call, wanted = claim.split(", ")
    body = f'printf("got %d\\n", {call}); return {call} != {wanted};'
    return f"#include <stdio.h>\nint after(int), twice(int);\nint main(void) {{ {body} }}\n"


INJECTED = {"dependenciesMeta": {"calc": {"injected": True}}}
BUILT = {"exports": "./dist/index.js", "scripts": {"build": "mkdir -p dist; cp index.js dist"}}
CRATE = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ntest = false\ndoctest = false\n'
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(calc C)
option(WITH_TESTS "" OFF)
add_library(calc calc.c)
if(WITH_TESTS)
  enable_testing()
  file(GLOB tests tests/*.c)
  foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_executable(${name} ${test})
    target_link_libraries(${name} calc)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
"""
BUILD = "cmake -S . -B build && cmake --build build"
# With no network, a forked JVM idles for ten seconds.
MAVEN_OPTIONS = KITS["maven"].files[".mvn/maven.config"] + "-DforkCount=0\n"
MANAGE = """import os, sys
from django.core.management import execute_from_command_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
"""
SETTINGS = """SECRET_KEY = "test"
INSTALLED_APPS = ["django.contrib.contenttypes", "calc"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
"""
TOX = (
    "[tox]\nno_package = true\n[testenv]\ndeps = widget==1\ncommands = python -m unittest {posargs:discover -s tests}\n"
)

EXAMPLES = {
    "venv, editable": python("uv venv -q env && uv pip install -q -p env -e .", "env/bin/python"),
    "venv, not editable": python("uv venv -q && uv pip install -q .", ".venv/bin/python"),
    "uv": python("uv sync -q", ".venv/bin/python", check="uv run python -m unittest tests/test_after.py"),
    "Poetry": python("poetry install -q", "poetry run python", POETRY, "calc.py"),
    "Poetry, in the project": python(
        "poetry install -q", ".venv/bin/python", POETRY, "calc.py", {"poetry.toml": "virtualenvs.in-project = true\n"}
    ),
    "an environment outside": python(
        "uv venv -q ../outside && uv pip install -q -p ../outside -e .",
        "python3",
        activated={"PATH": "../outside/bin"},
    ),
    "npm": workspace(
        "npm install --no-audit", "npm run test --workspaces --if-present", "node --test app/after.test.js", "*"
    ),
    "pnpm": pnpm(app=INJECTED),
    "Yarn with Plug'n'Play": workspace(
        "touch yarn.lock && yarn install",
        "yarn workspaces foreach -A run test",
        "node -r ./.pnp.cjs app/after.test.js",
        "workspace:*",
        base="portal:../../base",
    ),
    "cargo": Example(
        "cargo build -q",
        "cargo test --no-fail-fast",
        {
            "Cargo.toml": CRATE % "calc"
            + '[dependencies]\nbase = { path = "../base" }\n[profile.dev]\ndebug = false\n',
            "tests/old.rs": rust_tests(**OLD_CLAIMS),
            "../base/Cargo.toml": CRATE % "base",
            "../base/src/lib.rs": "",
        },
        "src/lib.rs",
        "pub use base;\npub fn after(n: i32) -> i32 { %s }\npub fn twice(n: i32) -> i32 { %s }\n",
        {"tests/after.rs": rust_tests(after="after(1), 2")},
        "cargo test --test after",
        "left: 3",
        needs=("cargo",),
    ),
    "Go": Example(
        "true",
        "go test ./...",
        {
            "go.mod": "module calc\ngo 1.19\nrequire base v0.0.0\nreplace base => ../base\n",
            "old_test.go": go_tests(**OLD_CLAIMS),
            "../base/go.mod": "module base\ngo 1.19\n",
            "../base/base.go": "package base\n",
        },
        "calc.go",
        'package calc\nimport _ "base"\nfunc after(n int) int { return %s }\nfunc twice(n int) int { return %s }\n',
        {"after_test.go": go_tests(after="after(1), 2")},
        "go test -vet=off -run Test_after",
        "got 3",
        needs=("go",),
    ),
    "CMake": Example(
        "cmake -S . -B build -DWITH_TESTS=ON && cmake --build build",
        f"{BUILD} && ctest --test-dir build --output-on-failure",
        {"CMakeLists.txt": CMAKE, **{f"tests/{name}.c": c_test(claim) for name, claim in OLD_CLAIMS.items()}},
        "calc.c",
        "int after(int n) { return %s; }\nint twice(int n) { return %s; }\n",
        {"tests/after.c": c_test("after(1), 2")},
        f"{BUILD} --target after && ctest --test-dir build --output-on-failure -R after",
        "got 3",
        needs=("cmake",),
    ),
    "Maven": Example(
        "true",
        "mvn -B test",
        {**KITS["maven"].files, ".mvn/maven.config": MAVEN_OPTIONS, **java_tests("Old", **OLD_CLAIMS)},
        "src/main/java/Calc.java",
        "class Calc {\nstatic int after(int n) { return %s; }\nstatic int twice(int n) { return %s; }\n}\n",
        java_tests("After", after="after(1), 2"),
        "mvn -B test -Dtest=AfterTest",
        "expected:<3> but was:<2>",
        needs=("mvn",),
    ),
    "tox": python(
        "tox -q -e py --notest",
        "",
        "",
        "calc.py",
        {"tox.ini": TOX},
        suite="tox -e py",
        check=".tox/py/bin/python -m unittest tests/test_after.py",
        needs=("tox",),
    ),
}
NOT_WINDOWS = "[tool.uv]\nenvironments = [\"sys_platform != 'win32'\"]\n"  # Django needs one more package there.
DJANGO = Example(
    "uv sync -q",
    ".venv/bin/python manage.py test",
    {
        "pyproject.toml": PROJECT.replace('"widget==1"', '"widget==1", "django"').replace(
            "3.9", platform.python_version()
        )
        + NOT_WINDOWS,
        "manage.py": MANAGE,
        "settings.py": SETTINGS,
        "calc/tests.py": unit_tests("django.test", **OLD_CLAIMS),
    },
    "calc/__init__.py",
    PYTHON_CODE,
    {"calc/test_after.py": unit_tests("django.test", after="after(1), 2")},
    "uv run manage.py test calc.test_after",
    "3 != 2",
)
BUILT_WORKSPACE = pnpm(library=BUILT)
BUILT_WORKSPACE.install += " && pnpm -r run build"
