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
from beeteam.cli.run import tell
from beeteam.engine.starting.request import flag_words
from beeteam.errors import Refusal
from beeteam.store import files
from beeteam.text import count, one_line, printable, table

_JUDGES = 2


def bench(options: Namespace) -> int:
    action = _ACTIONS.get(options.names[0]) if options.names else None
    names = options.names[1:] if action else options.names
    built_in = plugin_dir() / "benchmarks"
    real = action or options.real or options.half or any((built_in / "real" / f"{n}.json").exists() for n in names)
    folder = Path(options.cases) if options.cases else built_in / ("real" if real else "cases")
    cases = read_cases(folder, names)
    if not (real_cases := _real(cases, options.half)):
        if real:
            raise Refusal(f"{folder} has no such real case. See: bee-team bench list")
        return _run_planted(options, folder, cases)
    return (action or _run_real)(_Bench(options, real_cases))


def _real(cases: Mapping[str, Case], half: str | None) -> dict[str, RealCase]:
    return {name: case for name, case in cases.items() if isinstance(case, RealCase) and half in (None, case.half)}


class _Bench:
    """The real cases that were asked for, and the folders that the options name."""

    def __init__(self, options: Namespace, cases: dict[str, RealCase]) -> None:
        self.options, self.cases = options, cases
        work = Path(options.work or files.data_path("bench"))
        self.records = Records(work / "results")
        self.challenges = Records(work / "challenges")
        self.projects = Projects(work, *(Path(given) if given else None for given in (options.mirror, options.into)))

    def only_case(self) -> tuple[str, RealCase]:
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
        print(json.dumps({"format": 1, **data}, indent=2) if self.options.json else printable(text))


def _chosen(options: Namespace, possible: Sequence[str]) -> list[str]:
    wanted = {"all": possible, "both": ("team", "plain")}.get(options.mode, [options.mode])
    return [arm for arm in possible if arm in wanted]


def _announce(sessions: int) -> None:
    tell(f"This uses your Claude account, for {count(sessions, 'session')}. Ctrl-C stops it.")


def _progress(line: str) -> None:
    tell(f"  {line}")


def _run_planted(options: Namespace, folder: Path, cases: Mapping[str, Case]) -> int:
    claude, records = headless.find_client(options.claude), options.work and Records(Path(options.work, "planted"))
    todo = [(name, mode) for name in cases for mode in _chosen(options, ("team", "plain"))]
    if not todo:
        raise Refusal("A planted case has no change to review. Add --real, or choose another --mode.")
    kept = {pair: records.load(*pair, planted.PlantedScore) if records else None for pair in todo}
    _announce(list(kept.values()).count(None))
    trials = []
    for (name, mode), trial in kept.items():
        session, case = headless.HeadlessClient(claude, options.client_arguments, options.timeout), cases[name]
        assert isinstance(case, PlantedCase)
        if not trial:
            tell(f"{name}, {mode}")
            trial = planted.try_case(session, folder / name, case, mode, _progress)
            if records and not trial.error:
                records.save(name, mode, trial)
        trials.append(trial)
        if session.interrupted:
            break
    data = {"format": 1, "trials": [trial.model_dump() for trial in trials], "totals": planted.totals(trials)}
    print(json.dumps(data, indent=2) if options.json else planted.text(trials))
    return INCOMPLETE if any(trial.error for trial in trials) or len(trials) < len(todo) else 0


def _seats(options: Namespace, case: RealCase) -> list[str]:
    """Returns the arms that get the case, and then its blind judges."""
    chosen = _chosen(options, arms.OF_KIND[case.kind])
    if case.kind != "bug":
        return chosen
    by_default = _JUDGES if options.mode == "all" else 0
    judges = by_default if options.judges is None else options.judges
    if judges < 0:
        raise Refusal("--judges takes a number of 0 or more.")
    return [*chosen, *challenge.judge_names(judges)]


def _run_real(bench: _Bench) -> int:
    options, claude = bench.options, headless.find_client(bench.options.claude)
    pairs = [(name, arm) for name, case in bench.cases.items() for arm in _seats(options, case)]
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
                made = arms.judgement(session, bench.open_challenge(name))
            else:
                made = arms.attempt(session, bench.projects, case, arm, _progress)
            bench.records.save_attempt(name, arm, made)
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
    found = {}
    for name, case in bench.cases.items():
        tell(name)
        try:
            wrong, seen = verify(Referee(case, bench.projects))
        except Refusal as error:
            wrong, seen = [one_line(str(error), 500)], []
        found[name] = {"wrong": wrong, "seen": seen}
    rows = [(name, "WRONG" if v["wrong"] else "ok", "; ".join(v["wrong"] + v["seen"])) for name, v in found.items()]
    bench.show({"cases": found}, table([*rows]))
    return int(any(one["wrong"] for one in found.values()))


def _prepare(bench: _Bench) -> int:
    _, case = bench.only_case()
    folder = bench.projects.prepare(case)
    prompt = prompts.plain(case)
    recipe, request = prompts.prove(case) if bench.options.arm == "prove" else prompts.team(case)
    start = f"printf %s {shlex.quote(request.task)} | bee-team start {recipe} {' '.join(flag_words(request))}"
    data = {"folder": str(folder), "symptom": case.symptom, "test": case.test, "prompt": prompt, "start": start}
    heads = {"folder": "Folder", "symptom": "Symptom", "test": "Tests", "start": "Team", "prompt": "Plain prompt"}
    bench.show(data, "\n\n".join(f"{head}:\n{data[key]}" for key, head in heads.items() if data[key]))
    return 0


def _record(bench: _Bench) -> int:
    (name, case), options = bench.only_case(), bench.options
    if not options.arm:
        raise Refusal("Say whose result this is, as in: --arm plain")
    reply = Path(options.reply).read_text("utf-8-sig", "replace") if options.reply else ""
    if is_judge(options.arm):
        opened = bench.challenges.load(name, options.arm, Challenge)
        if not opened:
            raise Refusal(f"No challenge is open. Start one with: bee-team bench challenge {name} --arm {options.arm}")
        attempt = challenge.read_reply(opened, reply)
    elif options.folder:
        folder = Path(options.folder).resolve()
        attempt = attempts.from_run(folder) if options.team else attempts.from_folder(case, folder, reply)
    elif options.patch and not (reply or options.team):
        attempt = Attempt()
    else:
        raise Refusal("Give --folder DIR, with --reply FILE or --team. Or give --patch FILE alone.")
    if options.patch:
        attempt.diff = Path(options.patch).read_bytes()
    attempt.tokens = options.tokens or attempt.tokens
    attempt.price = options.price
    attempt.seconds = options.seconds
    bench.records.save_attempt(name, options.arm, attempt)
    held = {"patch": bool(attempt.patch), "findings": len(attempt.findings), "checks": len(attempt.checks)}
    parts = f"{'a' if attempt.patch else 'no'} patch, {count(held['findings'], 'finding')}"
    said = f"Recorded {options.arm} for {name}: {parts}, {count(held['checks'], 'check')}. {attempt.note}"
    bench.show({**held, "note": attempt.note}, said.strip())
    return 0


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
        if recorded := bench.records.all(name, Attempt):
            tell(f"Scoring {name}")
            scores += judge(name, Referee(case, bench.projects), recorded)
    if not (scores or errors):
        raise Refusal(f"{bench.records.folder} has no result for these cases. Name its folder with --work DIR.")
    listed = [{**dataclasses.asdict(score), "broken": score.broken} for score in scores]
    text = "\n".join(filter(None, [summary.text(scores), *(f"No result for {error}" for error in errors)]))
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
