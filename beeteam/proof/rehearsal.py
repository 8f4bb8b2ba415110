"""What runs of the unchanged suite, in copies that differ, say about what a copy lacks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Sequence

from beeteam.proof.results import PASSED, SuiteRun

WHOLE_SUITE = "the suite"  # stands for the tests of a command that names none
_BUILD_OUTPUT = re.compile(
    r"(^|/)(dist|build|_build|out|lib|esm|cjs|bin|obj|target|gen|generated|__generated__|\.next|\.nuxt|\.output"
    r"|\.svelte-kit)(/|$)|\.(so|dylib|pyd|node|o|a|class|jar|wasm)$"
)


def doubtful(runs: Sequence[SuiteRun]) -> list[str]:
    """Returns the tests that failed, were skipped or could not be loaded, and that passed in none of the runs."""
    passed = {name for run in runs for name in run.passing}
    names = {test.name for run in runs for test in run.tests if test.outcome != PASSED}
    if any(run.code == 0 for run in runs):  # What such a run does not name at all was loaded in it.
        names &= {test.name for run in runs if run.code == 0 for test in run.tests}
    elif not names - passed and not any(run.failing for run in runs):
        return [WHOLE_SUITE]
    return sorted(names - passed)


def gained(runs: Sequence[SuiteRun], richer: SuiteRun) -> list[str]:
    """Returns the tests that pass in a copy which has more, and in none of the `runs`."""
    passed = {name for run in runs for name in run.passing}
    names = set(richer.passing) - passed
    if names:
        return sorted(names)
    only_one_to_succeed = richer.code == 0 and all(run.code != 0 for run in runs)
    if only_one_to_succeed or richer.unnamed_passes > max(run.unnamed_passes for run in runs):
        return sorted(set(runs[-1].failing) - set(richer.failing)) or [WHOLE_SUITE]
    return []


def looks_built(path: str) -> bool:
    """Returns whether an ignored path has the name of something that a build makes from the project's code."""
    return bool(_BUILD_OUTPUT.search(path))


def holds_any(folder: str, paths: Collection[str]) -> bool:
    """Returns whether one of the paths is that file or folder, or lies in it."""
    return any(f"{path}/".startswith(f"{folder}/") for path in paths)


def suspects(paths: Sequence[str], run: SuiteRun) -> list[str]:
    """Returns the ignored paths to try first: those that the failures name, and files of settings."""
    printed = "\n".join([run.output, *(test.message for test in run.tests)])
    names = {path: posixpath.basename(path) for path in paths}
    return [path for path, name in names.items() if name in printed or name.startswith(".env")]


def fewest(paths: Sequence[str], suffice: Callable[[list[str]], bool], tries: int) -> list[str]:
    """Narrows paths that suffice together by dropping ever smaller groups of them, in at most `tries` tries."""
    needed = list(paths)
    size = len(needed)
    while size > 1:
        size = (size + 1) // 2
        for group in [needed[first : first + size] for first in range(0, len(needed), size)]:
            rest = [path for path in needed if path not in group]
            if not (rest and tries):
                continue
            tries -= 1
            if suffice(rest):
                needed = rest
    return needed


def pattern_for(path: str) -> str:
    """Returns the gitignore pattern that matches just this path."""
    return "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path)
