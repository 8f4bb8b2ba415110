"""`bee-team bench`: planted bugs, put to the debug team and to one plain prompt."""

from __future__ import annotations

import dataclasses
import json
import os
import shutil
import subprocess
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from beeteam.bench.scoring import Cause, score
from beeteam.claude import headless
from beeteam.claude.exit_codes import INCOMPLETE
from beeteam.claude.plugin import plugin_dir
from beeteam.cli.run import tell
from beeteam.engine.request import Request
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed, read_block
from beeteam.evidence.checks import check_citations
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding, Handoff
from beeteam.report.outcome import gaps
from beeteam.text import count, duration, one_line, table

_WITHOUT_PLUGIN = ["--settings", json.dumps({"enabledPlugins": {"team@bee-team": False}})]
_PLAIN_PROMPT = """\
Find the root cause of this symptom in the project in the current folder. Change no file.

{symptom}

End your reply with one block in this form. Severity is critical, high, medium or low, and only what must be fixed
is critical or high. Quote the few lines at fault exactly. If the code has no bug, give no findings.

```bee-handoff
{{"status": "done", "summary": "…", "root_cause": "…", "findings": [{{"title": "…", "severity": "high", "fix": "…",
  "evidence": [{{"path": "relative/path", "line": 1, "quote": "…"}}]}}]}}
```
"""


class Case(BaseModel):
    format: Literal[1]
    language: str
    kind: str
    symptom: str
    clue: str = ""
    causes: list[Cause]
    explanation: str = ""


@dataclasses.dataclass
class Trial:
    """One case in one mode. With an error it has no score."""

    case: str
    mode: str
    has_bug: bool
    cause_found: bool | None = None
    false_findings: int | None = None
    tokens: int | None = None
    seconds: float = 0
    error: str | None = None


def read_cases(folder: Path, names: list[str]) -> dict[str, Case]:
    known = sorted(path.parent.name for path in folder.glob("*/case.json"))
    if not known:
        raise Refusal(f"{folder} holds no NAME/case.json. Name a folder of cases with --cases DIR.")
    cases = {}
    for name in names or known:
        if name not in known:
            raise Refusal(f'There is no case "{name}". The cases: {", ".join(known)}.')
        try:
            cases[name] = Case.model_validate_json((folder / name / "case.json").read_bytes())
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the file"
            raise Refusal(f"{folder / name / 'case.json'}: {where}: {problem['msg']}") from None
        if not (folder / name / "project").is_dir():
            raise Refusal(f"{folder / name} has no folder named project.")
    return cases


def bench(options: Namespace) -> int:
    folder = Path(options.cases) if options.cases else plugin_dir() / "benchmarks" / "cases"
    cases, claude = read_cases(folder, options.names), headless.find_client(options.claude)
    todo = [(name, mode) for name in cases for mode in ("team", "plain") if options.mode in (mode, "both")]
    tell(f"This uses your Claude account, for {count(len(todo), 'session')}. Ctrl-C stops it.")
    trials = []
    for name, mode in todo:
        tell(f"{name}, {mode}")
        session = headless.Session(claude, options.client_arguments, options.timeout)
        trials.append(_try(session, folder / name, cases[name], mode))
        if session.interrupted:
            break
    totals = {mode: _total([t for t in trials if t.mode == mode]) for mode in dict.fromkeys(t.mode for t in trials)}
    if options.json:
        print(json.dumps({"format": 1, "trials": [dataclasses.asdict(t) for t in trials], "totals": totals}, indent=2))
    else:
        print(_text(trials, totals))
    return INCOMPLETE if any(trial.error for trial in trials) or len(trials) < len(todo) else 0


def _try(session: headless.Session, source: Path, case: Case, mode: str) -> Trial:
    trial = Trial(source.name, mode, bool(case.causes))
    with tempfile.TemporaryDirectory(prefix="work-") as scratch:
        project = _scratch_repository(source / "project", Path(scratch).resolve() / "project")
        started = time.monotonic()
        try:
            scored = score((_team if mode == "team" else _plain)(session, project, case.symptom), case.causes)
            trial.cause_found, trial.false_findings = scored.cause_found, scored.false_findings
        except Refusal as error:
            trial.error = one_line(str(error), 500)
        trial.seconds, trial.tokens = round(time.monotonic() - started, 1), session.tokens()
    return trial


def _scratch_repository(source: Path, project: Path) -> Path:
    """Neither its path nor its history names the case, which would give the bug away."""
    shutil.copytree(source, project, ignore=shutil.ignore_patterns(".git", ".bee", "__pycache__", ".*_cache"))
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    settings = ("user.name=dev", "user.email=dev@example.invalid", "commit.gpgsign=false", "core.hooksPath=/dev/null")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for arguments in ("init -q", "checkout -q -b work", "add -A", "commit -q --allow-empty -m Import"):
        done = subprocess.run([*git, *arguments.split()], cwd=project, env=env, capture_output=True, errors="replace")
        if done.returncode:
            raise Refusal(f"git {arguments} failed in a copy of {source}: {one_line(done.stderr, 300)}")
    return project


def _team(session: headless.Session, project: Path, symptom: str) -> list[Finding]:
    request = Request(task=symptom, accept_cost=True)
    report = headless.run_team(session, project, "team:debug", request, lambda line: tell(f"  {line}"))
    if missing := gaps(report):
        raise Refusal(f"Incomplete: {'; '.join(missing)}")
    return [*report.fixes, *(doubt.finding for doubt in report.unverified if not doubt.finding_stands)]


def _plain(session: headless.Session, project: Path, symptom: str) -> list[Finding]:
    with session.catching_signals():
        session.ask(project, _PLAIN_PROMPT.format(symptom=symptom), _WITHOUT_PLUGIN)
    if session.fault:
        raise Refusal(f"No report: {session.fault}. {session.last_words()}")
    try:
        handoff = Handoff.model_validate(read_block(session.printed))
    except (Malformed, ValidationError) as error:
        raise Refusal(f"No report: {error}") from None
    if handoff.status != "done" or "findings" not in handoff.model_fields_set:
        raise Refusal(f"No report: the handoff is blocked, or has no list of findings. {handoff.summary}")
    check_citations(handoff.findings, Sources(project))
    return handoff.findings


def _total(trials: list[Trial]) -> dict[str, Any]:
    return {
        "bugs": sum(trial.has_bug for trial in trials),
        "causes_found": sum(bool(trial.cause_found) for trial in trials),
        "false_findings": sum(trial.false_findings or 0 for trial in trials),
        "errors": sum(bool(trial.error) for trial in trials),
        "tokens": sum(trial.tokens or 0 for trial in trials),
        "seconds": round(sum(trial.seconds for trial in trials), 1),
    }


def _text(trials: list[Trial], totals: dict[str, dict[str, Any]]) -> str:
    rows: list[tuple[str, ...]] = [("case", "mode", "cause", "false", "tokens", "time", "")]
    for trial in trials:
        cause = "error" if trial.error else "found" if trial.cause_found else "missed" if trial.has_bug else "no bug"
        numbers = ("-" if number is None else f"{number:,}" for number in (trial.false_findings, trial.tokens))
        rows.append((trial.case, trial.mode, cause, *numbers, duration(trial.seconds), trial.error or ""))
    for mode, total in totals.items():
        found, errors = f"{total['causes_found']} of {total['bugs']}", count(total["errors"], "error")
        spent = (f"{total['tokens']:,}", duration(total["seconds"]))
        rows.append(("all", mode, found, str(total["false_findings"]), *spent, errors))
    return table(rows)
