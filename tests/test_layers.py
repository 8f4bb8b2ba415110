"""Imports point one way and form no cycle, and the guards need only the standard library. Lazy imports count."""

import ast
import importlib.util
import subprocess
import sys
import sysconfig
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
# A part may import from its own layer and from those before it.
LAYERS = [
    ("text", "names", "errors", "shell", "templating", "variables"),
    ("store.files", "store.consents"),
    ("guard", "run"),
    ("store",),
    ("repo", "copies", "catalog", "evidence"),
    ("proof", "report"),
    ("engine",),
    ("claude", "suggest", "health", "bench"),
    ("cli", "__main__"),
]
LAYER_OF = {f"beeteam.{part}": number for number, parts in enumerate(LAYERS) for part in parts}


def name_of(path):
    return ".".join(path.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for top in ("beeteam", "bridge") for path in (CHECKOUT / top).rglob("*.py")}


@cache
def imports(module):
    path, found = MODULES[module], set()
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            found.update(name if (name := f"{source}.{alias.name}") in MODULES else source for alias in node.names)
    return found


def layer(module):
    while module not in LAYER_OF and "." in module:
        module = module.rpartition(".")[0]
    return LAYER_OF.get(module, -1)


def is_standard(module):
    top = module.partition(".")[0]
    if hasattr(sys, "stdlib_module_names"):
        return top in sys.stdlib_module_names
    origin = getattr(importlib.util.find_spec(top), "origin", "") or ""  # Python 3.9
    return origin == "built-in" or (origin.startswith(sysconfig.get_path("stdlib")) and "-packages" not in origin)


def needed_by(package):
    """Every module that loading any of the package could load, with the packages around each."""
    found, due = set(), [module for module in MODULES if f"{module}.".startswith(f"{package}.")]
    while due:
        if (module := due.pop()) and module not in found:
            found.add(module)
            due += [*imports(module), module.rpartition(".")[0]] if module in MODULES else []
    return found


def test_every_module_has_a_layer():
    assert [module for module in MODULES if module.startswith("beeteam.") and layer(module) < 0] == []


def test_no_import_points_to_a_later_layer():
    upward = {(module, name) for module in MODULES for name in imports(module) if layer(name) > layer(module)}
    assert sorted(upward) == []


def test_imports_form_no_cycle():
    graph = {module: imports(module) for module in MODULES}
    TopologicalSorter(graph).prepare()  # Its error names the modules of a cycle.


@pytest.mark.parametrize("package", ["beeteam.guard", "beeteam.shell"])
def test_only_the_standard_library_is_needed(package):
    assert [module for module in needed_by(package) if module not in MODULES and not is_standard(module)] == []


def test_the_bridge_needs_nothing_of_beeteam():
    assert [module for module in needed_by("bridge") if module.startswith("beeteam")] == []


def test_the_hooks_that_run_before_any_install_load_without_site_packages():
    early = ["hooks.dispatch", "hooks.manual_team", "hooks.alarm", "sessions", "slash.stash"]
    modules = [
        *(f"beeteam.claude.{name}" for name in early),
        "beeteam.health.restrictions",
        "beeteam.suggest.observing",
    ]
    subprocess.run([sys.executable, "-S", "-E", "-c", f"import {', '.join(modules)}"], cwd=CHECKOUT, check=True)


def test_the_engine_s_hook_loads_no_library_before_it_needs_one():
    """A run fires this hook a hundred times, and the libraries take longer to load than all the rest."""
    program = "import beeteam.claude.hooks.routing"
    subprocess.run([sys.executable, "-S", "-E", "-c", program], cwd=CHECKOUT, check=True)
