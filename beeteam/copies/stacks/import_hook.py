"""Runs as `sitecustomize` in any Python 3 that starts in a copy, and turns imports from the project to the copy."""
# mypy: ignore-errors
# It has no annotations, since it must load in interpreters older than ours.

import importlib.machinery
import importlib.util
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


class _Redirect:
    def __init__(self, project, copy):
        self.project = project + os.sep
        self.copy = copy + os.sep
        homes = (os.path.realpath(home) + os.sep for home in (sys.prefix, sys.base_prefix))
        self.untouched = (self.copy, *(home for home in homes if not self.project.startswith(home)))

    def moved(self, path):
        """Returns the path in the copy, for one of the project's own files. Its installed packages stay put."""
        real = os.path.realpath(path) + os.sep
        relative = real[len(self.project) :]
        if not os.path.isabs(path) or not real.startswith(self.project) or real.startswith(self.untouched):
            return path
        first = relative.split(os.sep)[0]
        if first == ".bee" or "site-packages" in relative or not os.path.lexists(self.copy + first):
            return path
        return os.path.normpath(self.copy + relative)

    def find_spec(self, name, path=None, target=None):
        """Finds a module as the later finders do, but in the copy. Some editable installs do not go by sys.path."""
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None:
            return None
        folders = spec.submodule_search_locations
        moved = None if folders is None else [self.moved(folder) for folder in folders]
        if spec.has_location and self.moved(spec.origin) != spec.origin:
            origin = self.moved(spec.origin)
            if not os.path.exists(origin):
                raise ModuleNotFoundError("No module named " + repr(name), name=name)
            return importlib.util.spec_from_file_location(name, origin, submodule_search_locations=moved)
        if moved and moved != list(folders):
            spec.submodule_search_locations = moved
        return spec


def _install():
    with open(os.path.join(_HERE, "folders"), "rb") as file:
        redirect = _Redirect(*os.fsdecode(file.read()).split("\0"))
    sys.path[:] = [redirect.moved(entry) for entry in sys.path if entry != _HERE]
    sys.meta_path.insert(0, redirect)
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


if __name__ == "sitecustomize":
    _install()
