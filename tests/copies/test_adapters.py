"""What each stack's real tool does in a worker's copy."""

import dataclasses
import json
import os
import sys

import pytest
from projects import contents, sh, write
from stack_projects import BUILD, BUILT, DJANGO, EXAMPLES, INJECTED, RIGHT, pnpm

from beeteam.copies import stacks
from beeteam.copies.stacks import neighbours
from beeteam.proof.manifests import command_for

VERSION = "-c 'import widget; print(widget.VERSION)'"
NODE_VERSION = "-p \"require('widget').version\""


def mended(project, example):
    copy = project.copy()
    write(copy.path, {**example.test, **example.patch(RIGHT)})
    return copy


def variables(copy):
    return {name: value for name, value in copy.env.items() if name != "BEE_COPY"}


@pytest.mark.parametrize(
    ("name", "manifest", "old", "new", "ask"),
    [
        ("uv", "pyproject.toml", "widget==1", "widget==2", f".venv/bin/python {VERSION}"),
        ("venv, editable", "pyproject.toml", "widget==1", "widget==2", f"env/bin/python {VERSION}"),
        ("npm", "app/package.json", "widget-1", "widget-2", f"cd app && node {NODE_VERSION}"),
        ("pnpm", "app/package.json", "widget-1", "widget-2", f"cd app && node {NODE_VERSION}"),
        (
            "Yarn with Plug'n'Play",
            "app/package.json",
            "widget-1",
            "widget-2",
            f"cd app && node -r ../.pnp.cjs {NODE_VERSION}",
        ),
    ],
    ids=["uv", "venv", "npm", "pnpm", "Yarn"],
)
def test_a_raised_dependency_is_installed_in_the_copy_alone(installed, name, manifest, old, new, ask):
    project = installed(EXAMPLES[name])
    untouched, copy = contents(project.root.parent), mended(project, EXAMPLES[name])
    text = (copy.path / manifest).read_text()
    write(copy.path, {manifest: text.replace("node --test", "node  --test").replace(">=3.9", ">=3.8")})
    assert (stacks.install_command(project.root, copy.path), variables(copy)) == (None, {})

    write(copy.path, {manifest: text.replace(old, new)})
    sh(copy.path, stacks.install_command(project.root, copy.path), {"CI": "1"})
    assert sh(copy.path, ask) == "2"
    assert contents(project.root.parent) == untouched
    assert sh(project.copy().path, ask) == "1"


def test_pip_in_a_copy_changes_only_the_copys_environment(installed):
    install = "python3 -m venv .venv && .venv/bin/pip install -q widget==1"
    example = dataclasses.replace(EXAMPLES["uv"], install=install)
    project = installed(example)
    project.commit({"requirements.txt": "widget==1  # pinned\n"})
    untouched, copy = contents(project.root), project.copy()
    write(copy.path, {"requirements.txt": "widget==1\r\n", "tests/fixtures/requirements.txt": "other"})
    assert stacks.install_command(project.root, copy.path) is None
    write(copy.path, {"requirements.txt": "widget==2\n"})
    assert stacks.install_command(project.root, copy.path) == ".venv/bin/python -m pip install -r requirements.txt"
    assert sh(copy.path, f".venv/bin/pip install -q -r requirements.txt && .venv/bin/python {VERSION}") == "2"
    assert contents(project.root) == untouched


def test_without_poetry_on_the_machine_pip_installs_what_it_reads_of_a_poetry_project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    manifest = '[tool.poetry.dependencies]\nwidget = "1"\n\n[tool.poetry.group.dev.dependencies]\nmypy = "0.9"\n'
    project, copy = tmp_path / "project", tmp_path / "copy"
    write(project, {"pyproject.toml": manifest})
    write(copy, {"pyproject.toml": manifest.replace("0.9", "1.0"), "poetry.lock": "[[package]]\n"})
    sh(copy, f"git init -q && {sys.executable} -m venv --without-pip .venv && touch .venv/bin/pip")
    assert stacks.install_command(project, copy) is None
    write(copy, {"pyproject.toml": manifest.replace('"1"', '"2"')})
    assert stacks.install_command(project, copy) == ".venv/bin/python -m pip install -e ./"


def test_uv_leaves_an_environment_that_its_variable_names(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(tmp_path / "work/environment"))
    project = installed(EXAMPLES["uv"])
    untouched, copy = contents(tmp_path / "work"), mended(project, EXAMPLES["uv"])
    sh(copy.path, EXAMPLES["uv"].check, copy.env)
    assert contents(tmp_path / "work") == untouched


def test_poetry_in_a_copy_has_the_dependencies_with_no_variables(installed):
    copy = installed(EXAMPLES["Poetry"]).copy()
    assert sh(copy.path, "poetry run python -c 'import widget; print(widget.__file__)'").startswith(str(copy.path))


def test_the_suite_of_a_django_project_with_pytest_has_its_settings(installed):
    manifest = DJANGO.files["pyproject.toml"].replace('"django"', '"django", "pytest-django"')
    files = {**DJANGO.files, "pyproject.toml": manifest, "test_database.py": "def test_it(db): ...\n"}
    project = installed(dataclasses.replace(DJANGO, files=files))
    assert "1 passed" in sh(project.copy().path, command_for(project.root, "tests"))


def test_pnpm_wants_no_install_in_a_copy_and_its_programs_stay_there(installed):
    project = installed(EXAMPLES["pnpm"])
    copy = project.copy()
    printed = sh(copy.path / "app", "pnpm exec widget")  # The workspace makes it fail if it wants an install.
    assert str(copy.path) in printed
    assert str(project.root) not in printed
    texts = (content[0] for content in contents(copy.path).values() if isinstance(content, tuple))
    assert not any(os.fsencode(project.root) in text for text in texts)


def test_a_build_in_a_copy_reaches_a_package_that_pnpm_injects(installed):
    example = pnpm(library=BUILT, app=INJECTED)
    example.install = f"(cd calc && {BUILT['scripts']['build']}) && {example.install}"
    project = installed(example)
    for _ in ("fresh", "warm"):
        copy = mended(project, example)
        assert not (copy.path / "app/node_modules/calc/dist").exists()
        sh(copy.path, f"(cd calc && {BUILT['scripts']['build']}) && {example.check}")


def test_cmake_builds_the_copys_sources_with_the_users_options(installed):
    project = installed(EXAMPLES["CMake"])
    untouched, copy = contents(project.root), mended(project, EXAMPLES["CMake"])
    assert not (copy.path / "build/twice").exists()
    assert sh(copy.path, "cmake --build build >&2 && build/after") == "got 2"
    assert contents(project.root) == untouched
    assert stacks.is_build_cache(copy.path, "build")
    assert sh(copy.path, f"({BUILD}) >&2 && git status --porcelain | cut -c4-").split() == ["calc.c", "tests/after.c"]


def test_no_link_leads_back(new_project):
    project = new_project("work/deep/shop", {".gitignore": "node_modules\n", "data/a": "1", "../../lib/b": "2"})
    project.sh('ln -s "$PWD/data" absolute; ln -s ../shop/data round; ln -s ../../lib beside')
    project.sh('mkdir -p node_modules/x; ln -s "$PWD/data" node_modules/x/absolute')
    project.sh("ln -s ../../../shop/data node_modules/x/round")
    project.commit()
    untouched = contents(project.root.parent.parent)
    for _ in ("fresh", "warm"):
        copy = project.copy()
        links = "absolute round beside node_modules/x/absolute node_modules/x/round"
        assert sh(copy.path, f"for link in {links}; do cat $link/[ab]; touch $link/new; done") == "11211"
        assert contents(project.root.parent.parent) == untouched


def test_a_neighbour_brings_its_repository_and_what_it_depends_on(new_project):
    new_project("work/kit", {"Cargo.toml": "[workspace]", "one/Cargo.toml": 'two = { path = "../../two" }'})
    files = {
        "Cargo.toml": 'one = { path = "../kit/one" }',
        "../two/Cargo.toml": "",
        "../kit/target/.rustc_info.json": "",
    }
    copy = new_project("work/shop", files).copy()
    assert sorted(contents(copy.path.parent / "kit", skip=())) == ["Cargo.toml", "one/Cargo.toml"]
    assert (copy.path.parent / "two/Cargo.toml").exists()
    assert copy.shared == []


def test_a_neighbour_that_is_too_large_is_shared(new_project, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_FILES", 1)
    manifest = json.dumps({"dependencies": {"lib": "file:../lib"}})
    copy = new_project("work/shop", {"package.json": manifest, "../lib/a": "1", "../lib/b": "2"}).copy()
    assert (sh(copy.path, "cat ../lib/*"), copy.shared) == ("12", ["../lib"])


def test_an_editable_install_beside_the_project_is_the_copys_own(installed):
    example = EXAMPLES["venv, editable"]
    library = {
        "../lib/pyproject.toml": example.files["pyproject.toml"].replace("calc", "lib"),
        "../lib/lib/__init__.py": "",
    }
    install = f"{example.install} -e ../lib"
    copy = installed(dataclasses.replace(example, files={**example.files, **library}, install=install)).copy()
    assert sh(copy.path, "env/bin/python -c 'import lib; print(lib.__path__[0])'") == str(copy.path.parent / "lib/lib")


def test_no_variable_leads_back(project, tmp_path, monkeypatch):
    (tmp_path / "alias").symlink_to(project.root)
    inherited = {
        "CLAUDE_PROJECT_DIR": "{}",
        "INIT_CWD": "{}",
        "npm_package_json": "{}/package.json",
        "MANPATH": "/usr/share/man:{}/man",
        "DATABASE_URL": "sqlite:///{}/db",
        "CFLAGS": "-I{}/include -O2",
    }
    for root in (project.root, tmp_path / "alias"):
        for name, value in {**inherited, "OTHER": "{}-other"}.items():
            monkeypatch.setenv(name, value.format(root))
        with project.borrow() as copy:
            assert variables(copy) == {name: value.format(copy.path) for name, value in inherited.items()}


def test_a_shared_folder_that_would_hide_a_patch_is_cloned(project):
    project.commit({".gitignore": "node_modules\nvendor\ndata\n", "lib/index.js": ""})
    project.write({"vendor/composer/autoload_real.php": "", "data/big": ""})
    project.sh("mkdir node_modules && ln -s ../lib node_modules/lib")
    copy = project.copy("node_modules", "vendor", "data")
    assert copy.shared == ["data"]
    assert (copy.path / "node_modules/lib").resolve() == copy.path / "lib"
    assert (copy.path / "vendor/composer/autoload_real.php").resolve().is_relative_to(copy.path)
