"""`bee-team bench`: measures teams against a plain prompt, on the user's client or piece by piece by hand."""

from __future__ import annotations

import dataclasses
import json
import shlex
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from beeteam.bench import arms, attempts, challenge, planted, prompts, summary
from beeteam.bench.attempts import Attempt
from beeteam.bench.cases import Case, PlantedCase, RealCase, contexts, read_cases
from beeteam.bench.challenge import FIRST_JUDGE, OWN_FIX, Challenge, is_judge
from beeteam.bench.judging import judge
from beeteam.bench.projects import Projects
from beeteam.bench.records import Records
from beeteam.bench.referee import Referee, verify
from beeteam.claude import headless
from beeteam.claude.exit_codes import INCOMPLETE
from beeteam.claude.plugin import plugin_dir
from beeteam.cli.headless_output import tell
from beeteam.engine.starting.request import flag_words
from beeteam.errors import Refusal
from beeteam.store import files
from beeteam.text import count, one_line, printable, table

_JUDGES = 2


def bench(options: Namespace) -> int:
    """Carries out the action that the first word names. Without one, it runs the cases on the user's client."""
    names = options.names
    action = None
    if names and names[0] in _ACTIONS:
        action = _ACTIONS[names[0]]
        names = names[1:]
    built_in = plugin_dir() / "benchmarks"
    names_a_real_case = any((built_in / "real" / f"{name}.json").exists() for name in names)
    wants_real = action or options.real or options.half or names_a_real_case
    if options.cases:
        folder = Path(options.cases)
    elif wants_real:
        folder = built_in / "real"
    else:
        folder = built_in / "cases"
    cases = read_cases(folder, names)
    real_cases = _real(cases, options.half)
    if not real_cases:
        if wants_real:
            raise Refusal(f"{folder} has no such real case. See: bee-team bench list")
        return _run_planted(options, folder, cases)
    if action:
        return action(_Bench(options, real_cases))
    return _run_real(_Bench(options, real_cases))


def _path_if_given(option: str | None) -> Path | None:
    return Path(option) if option else None


def _real(cases: Mapping[str, Case], half: str | None) -> dict[str, RealCase]:
    return {name: case for name, case in cases.items() if isinstance(case, RealCase) and half in (None, case.half)}


class _Bench:
    """The real cases that were asked for, and the folders that the options name."""

    def __init__(self, options: Namespace, cases: dict[str, RealCase]) -> None:
        self.options = options
        self.cases = cases
        work = Path(options.work or files.data_path("bench"))
        self.records = Records(work / "results")
        self.challenges = Records(work / "challenges")
        self.projects = Projects(work, _path_if_given(options.mirror), _path_if_given(options.into))

    def only_case(self) -> tuple[str, RealCase]:
        """Returns the one case that was named, with its name. Refuses any other number of cases."""
        if len(self.cases) != 1:
            raise Refusal("Name one case. See: bee-team bench list")
        return next(iter(self.cases.items()))

    def open_challenge(self, name: str) -> Challenge:
        """Sets the recorded patches and the project's own fix before one blind judge."""
        referee = Referee(self.cases[name], self.projects)
        own_fix = referee.own_fix()
        opened = challenge.set_up(referee, self.projects, {**self.records.all(name, Attempt), OWN_FIX: own_fix})
        self.records.save_attempt(name, OWN_FIX, own_fix)
        return opened

    def show(self, data: Mapping[str, object], text: str) -> None:
        """Prints the data if --json was given, and else the text."""
        if self.options.json:
            print(json.dumps({"format": 1, **data}, indent=2))
        else:
            print(printable(text))


def _chosen_arms(options: Namespace, possible: Sequence[str]) -> list[str]:
    wanted = {"all": possible, "both": ("team", "plain")}.get(options.mode, [options.mode])
    return [arm for arm in possible if arm in wanted]


def _announce(sessions: int) -> None:
    tell(f"This uses your Claude account, for {count(sessions, 'session')}. Ctrl-C stops it.")


def _progress(line: str) -> None:
    tell(f"  {line}")


def _run_planted(options: Namespace, folder: Path, cases: Mapping[str, Case]) -> int:
    claude = headless.find_client(options.claude)
    records = Records(Path(options.work, "planted")) if options.work else None
    todo = [(name, mode) for name in cases for mode in _chosen_arms(options, ("team", "plain"))]
    if not todo:
        raise Refusal("A planted case has no change to review. Add --real, or choose another --mode.")
    earlier = {}
    if records:
        earlier = {(name, mode): records.load(name, mode, planted.PlantedScore) for name, mode in todo}
    _announce(len([pair for pair in todo if not earlier.get(pair)]))
    scores = []
    for name, mode in todo:
        session = headless.HeadlessClient(claude, options.client_arguments, options.timeout)
        case = cases[name]
        assert isinstance(case, PlantedCase)
        score = earlier.get((name, mode))
        if not score:
            tell(f"{name}, {mode}")
            score = planted.try_case(session, folder / name, case, mode, _progress)
            if records and not score.error:
                records.save(name, mode, score)
        scores.append(score)
        if session.interrupted:
            break
    data = {"format": 1, "trials": [score.model_dump() for score in scores], "totals": planted.totals(scores)}
    print(json.dumps(data, indent=2) if options.json else planted.text(scores))
    if len(scores) < len(todo) or any(score.error for score in scores):
        return INCOMPLETE
    return 0


def _arms_and_judges(options: Namespace, case: RealCase) -> list[str]:
    """Returns the arms that get the case, and then its blind judges."""
    chosen = _chosen_arms(options, arms.OF_KIND[case.kind])
    if case.kind != "bug":
        return chosen
    judges = options.judges
    if judges is None:
        judges = _JUDGES if options.mode == "all" else 0
    if judges < 0:
        raise Refusal("--judges takes a number of 0 or more.")
    return [*chosen, *challenge.judge_names(judges)]


def _run_real(bench: _Bench) -> int:
    options = bench.options
    claude = headless.find_client(options.claude)
    pairs = [(name, arm) for name, case in bench.cases.items() for arm in _arms_and_judges(options, case)]
    todo = [pair for pair in pairs if not bench.records.load(*pair, Attempt)]
    _announce(len(todo))
    tell(f"Results are kept in {bench.records.folder}. The same command goes on from them.")
    errors = []
    unfinished = set()
    for name, arm in todo:
        if is_judge(arm) and name in unfinished:  # A judge must see every arm's patch.
            continue
        tell(f"{name}, {arm}")
        case = bench.cases[name]
        session = headless.HeadlessClient(claude, [*arms.permissions(case), *options.client_arguments], options.timeout)
        try:
            if is_judge(arm):
                attempt = arms.judgement(session, bench.open_challenge(name))
            else:
                attempt = arms.attempt(session, bench.projects, case, arm, _progress)
            bench.records.save_attempt(name, arm, attempt)
        except Refusal as error:
            unfinished.add(name)
            errors.append(f"{name}, {arm}: {one_line(str(error), 500)}")
            _progress(errors[-1])
        if session.interrupted:
            return INCOMPLETE
    return _score(bench, errors)


def _list(bench: _Bench) -> int:
    heads = ("case", "kind", "half", "language", "context", "remark")
    numbers = contexts(bench.cases)
    rows = [
        (name, case.kind, case.half, case.language, str(numbers[name]), _remark(case))
        for name, case in bench.cases.items()
    ]
    bench.show({"cases": [dict(zip(heads, row)) for row in rows]}, table([heads, *rows]))
    return 0


def _remark(case: RealCase) -> str:
    if not case.answer:
        return "no known fault"
    return "its first fix was wrong" if case.answer.first_fix else ""


def _verify(bench: _Bench) -> int:
    results = {}
    rows: list[tuple[str, ...]] = []
    for name, case in bench.cases.items():
        tell(name)
        try:
            wrong, seen = verify(Referee(case, bench.projects))
        except Refusal as error:
            wrong = [one_line(str(error), 500)]
            seen = []
        results[name] = {"wrong": wrong, "seen": seen}
        rows.append((name, "WRONG" if wrong else "ok", "; ".join(wrong + seen)))
    bench.show({"cases": results}, table(rows))
    return 1 if any(result["wrong"] for result in results.values()) else 0


def _prepare(bench: _Bench) -> int:
    _, case = bench.only_case()
    folder = bench.projects.prepare(case)
    prompt = prompts.plain(case)
    if bench.options.arm == "prove":
        recipe, request = prompts.prove(case)
    else:
        recipe, request = prompts.team(case)
    start = f"printf %s {shlex.quote(request.task)} | bee-team start {recipe} {' '.join(flag_words(request))}"
    data = {"folder": str(folder), "symptom": case.symptom, "test": case.test, "prompt": prompt, "start": start}
    heads = {"folder": "Folder", "symptom": "Symptom", "test": "Tests", "start": "Team", "prompt": "Plain prompt"}
    bench.show(data, "\n\n".join(f"{head}:\n{data[key]}" for key, head in heads.items() if data[key]))
    return 0


def _record(bench: _Bench) -> int:
    name, case = bench.only_case()
    options = bench.options
    if not options.arm:
        raise Refusal("Say whose result this is, as in: --arm plain")
    attempt = _read_attempt(bench, name, case)
    if options.patch:
        attempt.diff = Path(options.patch).read_bytes()
    attempt.tokens = options.tokens or attempt.tokens
    attempt.price = options.price
    attempt.seconds = options.seconds
    bench.records.save_attempt(name, options.arm, attempt)

    findings = len(attempt.findings)
    checks = len(attempt.checks)
    patch = "a patch" if attempt.patch else "no patch"
    contents = f"{patch}, {count(findings, 'finding')}, {count(checks, 'check')}"
    data = {"patch": bool(attempt.patch), "findings": findings, "checks": checks, "note": attempt.note}
    bench.show(data, f"Recorded {options.arm} for {name}: {contents}. {attempt.note}".strip())
    return 0


def _read_attempt(bench: _Bench, name: str, case: RealCase) -> Attempt:
    """Reads an arm's work from the reply, the folder or the run that the options name."""
    options = bench.options
    reply = ""
    if options.reply:
        reply = Path(options.reply).read_text("utf-8-sig", "replace")
    if is_judge(options.arm):
        opened = bench.challenges.load(name, options.arm, Challenge)
        if not opened:
            raise Refusal(f"No challenge is open. Start one with: bee-team bench challenge {name} --arm {options.arm}")
        return challenge.read_reply(opened, reply)
    if options.folder:
        folder = Path(options.folder).resolve()
        if options.team:
            return attempts.from_run(folder)
        return attempts.from_folder(case, folder, reply)
    if options.patch and not (reply or options.team):
        return Attempt()
    raise Refusal("Give --folder DIR, with --reply FILE or --team. Or give --patch FILE alone.")


def _challenge(bench: _Bench) -> int:
    name, case = bench.only_case()
    if case.kind != "bug":
        raise Refusal(f"{name} is a change to review, so it has no patches to challenge.")
    judge_name = bench.options.arm or FIRST_JUDGE
    if not is_judge(judge_name):
        raise Refusal(f"A judge is named {FIRST_JUDGE}, {FIRST_JUDGE}-2, and so on.")
    opened = bench.open_challenge(name)
    bench.challenges.save(name, judge_name, opened)
    bench.show(opened.model_dump(mode="json", exclude={"arms"}), opened.brief)
    return 0


def _score(bench: _Bench, errors: Sequence[str] = ()) -> int:
    scores = []
    for name, case in bench.cases.items():
        recorded = bench.records.all(name, Attempt)
        if recorded:
            tell(f"Scoring {name}")
            scores += judge(name, Referee(case, bench.projects), recorded)
    if not (scores or errors):
        raise Refusal(f"{bench.records.folder} has no result for these cases. Name its folder with --work DIR.")
    listed = [{**dataclasses.asdict(score), "broken": score.broken} for score in scores]
    failures = [f"No result for {error}" for error in errors]
    text = "\n".join(filter(None, [summary.text(scores), *failures]))
    bench.show({"scores": listed, "totals": summary.totals(scores), "errors": errors}, text)
    return INCOMPLETE if errors else 0


_ACTIONS: dict[str, Callable[[_Bench], int]] = {
    "list": _list,
    "verify": _verify,
    "prepare": _prepare,
    "record": _record,
    "challenge": _challenge,
    "score": _score,
}
