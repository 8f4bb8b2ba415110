"""Runs a real case's tests, and any arm's checks, on any state of its project."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.bench.attempts import Attempt, SavedCheck, Script
from beeteam.bench.cases import Answer, RealCase
from beeteam.bench.projects import Projects
from beeteam.copies import disk, work
from beeteam.copies.pool import Copy, Needs, Pool
from beeteam.errors import Refusal
from beeteam.proof import check_files, layout, selection, test_files, verdict
from beeteam.proof.orders import Order, carry_out
from beeteam.proof.parts import is_prose
from beeteam.proof.recording import record
from beeteam.proof.results import SKIPPED, NamedResult, SuiteRun
from beeteam.proof.suite import run_suite
from beeteam.proof.sweep import lines
from beeteam.proof.trials import Goal, Trial, try_out
from beeteam.repo import git
from beeteam.repo.snapshots import Snapshots
from beeteam.run import stored
from beeteam.store import files
from beeteam.text import one_line

_SUITE_SECONDS = 900
_CHECK_SECONDS = 300
_PROJECT_FIELDS = {"kind", "repository", "commit", "setup"}


class Patched(NamedTuple):
    snapshot: str  # the patch's source, with the case's own tests and runner settings
    tampered: list[str]  # tests that the patch deletes, and files in which it changes how tests run


class Referee:
    """Keeps a project of its own, which has the answer. What it has run once, it remembers."""

    def __init__(self, case: RealCase, projects: Projects) -> None:
        self.case = case
        self._place = projects.cache.resolve() / "referee" / _digest(case.model_dump_json(include=_PROJECT_FIELDS))
        self._place.mkdir(parents=True, exist_ok=True)
        root = self._place / case.project
        with files.Lock(self._place):
            if not (self._place / "ready").exists():
                disk.remove(root)
                projects.prepare_at(case, root)
                (self._place / "ready").touch()
            fixes = (case.answer.commit, case.answer.first_fix) if case.answer else ()
            for commit in fixes:
                if commit and not git.commit_id(root, commit):
                    projects.fetch(case, commit, root)
        self._snapshots = Snapshots(root, self._place / "snapshots")
        self._patched: dict[bytes, Patched] = {}
        self.start = self.at(case.commit)

    def at(self, commit: str) -> str:
        """Returns the snapshot of a commit."""
        return self._snapshots.of_commit(commit)

    def patched(self, patch: bytes) -> Patched:
        """Applies the patch to the case's commit. Raises Refusal if it does not apply."""
        if patch not in self._patched:
            self._patched[patch] = self._apply(patch)
        return self._patched[patch]

    def _apply(self, patch: bytes) -> Patched:
        with self._copy(self.start) as copy:
            try:
                git.run(copy.path, "apply", "--whitespace=nowarn", "-", stdin=patch)
            except git.GitError as error:
                raise Refusal(f"The patch does not apply: {one_line(error.said, 300)}") from None
            return self._source_of(work.take(self._snapshots, copy.path, include=["."]).snapshot)

    def source_diff(self, attempt: Attempt) -> bytes:
        """Returns the attempt's patch without its tests, its docs and the scripts of its checks."""
        return self._snapshots.diff(self.start, self._bare_source(attempt))

    def source_lines(self, attempt: Attempt) -> int:
        """Returns the lines that `source_diff` adds and removes."""
        counts = self._snapshots.line_counts(self.start, self._bare_source(attempt))
        return sum(added + removed for _, added, removed in counts)

    def own_fix(self) -> Attempt:
        """Returns the fix that the project merged for this bug. Where it needed two, this is the first."""
        assert self.case.answer
        attempt = Attempt()
        attempt.diff = self._snapshots.diff(self.start, self.at(self.case.answer.first_fix or self.case.answer.commit))
        return attempt

    def sweep(self, sweep: Script, snapshot: str) -> dict[lines.Key, lines.Line]:
        """Runs the sweep on the snapshot, and returns what it printed for each input."""
        with self._copy(snapshot) as copy:
            self._add_files(sweep, copy.path)
            printed = record(Order(sweep.command, str(copy.path), _CHECK_SECONDS, copy.env), carry_out)
        try:
            return dict(lines.read(printed.output.splitlines()))
        except lines.Unusable:
            return {}

    def suite(self, snapshot: str, command: str = "", attempt: int = 1) -> SuiteRun:
        """Returns a run of the tests on the snapshot. Another `attempt` runs them anew."""

        def run() -> dict[str, Any]:
            with self._copy(snapshot) as copy:
                return run_suite(command or self.case.test, copy.path, _SUITE_SECONDS, env=copy.env).dump()

        return SuiteRun.load(self._once(run, snapshot, command or self.case.test, attempt))

    def hidden_tests_passed(self, snapshot: str, answer: Answer) -> list[str]:
        """Returns those of the answer's tests that pass when its test files are put on the snapshot."""
        with_tests = self._snapshots.overlay(snapshot, self.at(answer.commit), answer.files)
        holders = sorted({name.partition("::")[0] for name in answer.tests})
        quicker = selection.only(
            self.case.test, [NamedResult(path, "", SKIPPED) for path in holders], self._snapshots.root
        )
        passing = set(self.suite(with_tests, quicker).passing)
        return [name for name in answer.tests if name in passing]

    def tests_lost(self, snapshot: str) -> list[str]:
        """Returns the project's tests that passed and no longer do, but for those that the real fix breaks."""
        lost = self._lost(snapshot)
        if lost and self.case.answer:
            excused = self._lost(self._source_of(self.at(self.case.answer.commit)).snapshot)
            return [name for name in lost if name not in excused]
        return lost

    def check(self, saved: SavedCheck, snapshot: str) -> Trial:
        """Runs the check on the snapshot. A failure must repeat. One pass will do, unless the check is flaky."""
        check = saved.as_check()

        def run() -> object:
            first, runs = itertools.tee(self._clean_runs(saved, snapshot))
            trial = try_out(check, first, Goal(runs=1))
            if check.flaky or trial.outcome != "passes":
                trial = try_out(check, runs)
            return stored.dump(trial)

        return stored.load(Trial, self._once(run, snapshot, check, saved.files))

    def _clean_runs(self, check: SavedCheck, snapshot: str) -> Iterator[SuiteRun]:
        while True:
            with self._copy(snapshot) as copy:
                self._add_files(check, copy.path)
                seconds = check.timeout or _CHECK_SECONDS
                ran = run_suite(check.command, copy.path, seconds, env=copy.env, expect=check.expect)
            yield ran

    def _lost(self, snapshot: str) -> list[str]:
        before = self.suite(self.start)
        after = self.suite(snapshot)
        judged = verdict.green(before, after, rerun=self._reruns(snapshot), rerun_before=self._reruns(self.start))
        if judged.green:
            return []
        return judged.lost or [judged.reason]

    def _reruns(self, snapshot: str) -> verdict.Rerun:
        attempts = itertools.count(2)
        return lambda: self.suite(snapshot, attempt=next(attempts))

    def _source_of(self, snapshot: str) -> Patched:
        tests = []
        tampered = []
        for path in self._snapshots.changed(self.start, snapshot):
            before = self._snapshots.read(self.start, path)
            after = self._snapshots.read(snapshot, path)
            is_test = layout.is_test(self._snapshots, path, self.start, snapshot)
            if test_files.changes_runner(path, before, after) or (after is None and is_test):
                tampered.append(path)
            elif is_test:
                tests.append(path)
        return Patched(self._snapshots.overlay(snapshot, self.start, [*tests, *tampered]), tampered)

    def _bare_source(self, attempt: Attempt) -> str:
        patched = self.patched(attempt.diff).snapshot
        scripts = [path for check in attempt.checks for path in check.files if check_files.is_check_file(path)]
        docs = filter(is_prose, self._snapshots.changed(self.start, patched))
        return self._snapshots.overlay(patched, self.start, [*scripts, *docs])

    def _add_files(self, script: Script, root: Path) -> None:
        """A script brings tests and new files. It may not replace the source that it judges."""
        for path, content in script.contents().items():
            file = (root / path).resolve()
            is_old = self._snapshots.read(self.start, path) is not None
            is_source = is_old and not layout.is_test(self._snapshots, path, self.start)
            if file.is_relative_to(root) and not is_source:
                files.replace(file, content, durable=False)

    @contextmanager
    def _copy(self, snapshot: str) -> Iterator[Copy]:
        with Pool(self._snapshots, Needs()).borrow(snapshot) as copy:
            if copy.problem:
                raise Refusal(f"Nothing can be scored in {self.case.project}: {copy.problem}")
            yield copy

    def _once(self, run: Callable[[], Any], *key: object) -> Any:
        path = self._place / "ran" / _digest(repr(key))
        if not path.exists():
            files.write_json(path, run())
        return files.read_json(path)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def verify(referee: Referee) -> tuple[list[str], list[str]]:
    """Returns what is wrong with the case, and what was seen to be right."""
    case = referee.case
    suite = referee.suite(referee.start)
    wrong = []
    if not suite.passing:
        wrong.append(f"no test is seen to pass: {one_line(suite.output[-300:])}")
    seen = [f"the suite passes {len(suite.passing):,} and fails {len(suite.failing):,} in {suite.seconds:.0f} s"]
    answer = case.answer
    if not answer:
        return wrong, seen

    def failing(commit: str) -> list[str]:
        passed = referee.hidden_tests_passed(referee.at(commit), answer)
        return [name for name in answer.tests if name not in passed]

    after = failing(answer.commit)
    if after:
        wrong.append(f"with the real fix, these do not pass: {verdict.shortlist(after)}")
    for commit, when in ((case.commit, "before the fix"), (answer.first_fix, "with the first fix")):
        if commit:
            failed = failing(commit)
            line = f"{len(failed)} of {len(answer.tests)} hidden tests fail {when}"
            if failed:
                seen.append(line)
            else:
                wrong.append(line)
    if case.kind == "change":
        older = len(failing(f"{case.commit}^"))
        seen.append(f"{older} fail without the change")
        if older >= len(failing(case.commit)):
            wrong.append("the change breaks no hidden test that passed without it")
    return wrong, seen
