"""`run: checks` tests every claim that the lane's handoffs have made so far."""

from __future__ import annotations

from collections import Counter

from beeteam.engine.actions import patch_proof
from beeteam.engine.actions.done import Done
from beeteam.engine.actions.patch_proof import Candidate, describe, with_output
from beeteam.engine.actions.verdict import LaneVerdict, seeks_a_bug, to_save
from beeteam.engine.handoffs import findings
from beeteam.engine.referee import trials
from beeteam.engine.referee.running import Referee
from beeteam.proof import checks
from beeteam.proof.checks import Trial
from beeteam.report.proof import CheckResult, Objection, Result, Rival
from beeteam.run.claims import Claim
from beeteam.run.events.proof import ClaimsJudged
from beeteam.run.subject import Subject
from beeteam.store import approvals
from beeteam.text import code_span, count, one_line

_NOT_RUN = Trial("not run")
_OPEN = ("regression", "gap", "new fault")


def run(referee: Referee) -> Done:
    lane = referee.run.steps[referee.step].step.lane
    judging = _Judging(referee, lane)
    verdict = judging.judge()
    refuted = [id for id, result in verdict.results.items() if result.standing == "refuted"]
    frozen = verdict.solver if verdict.outcome in ("proved", "gap", "regression") else ""
    judged = ClaimsJudged(lane, referee.run.claimed[lane], refuted, _cleared_reviews(referee, verdict), frozen)
    saved = to_save(verdict, lane)
    return Done(_summary(referee, verdict), {lane: verdict.outcome}, {lane: verdict.feedback}, [judged], saved)


class _Judging:
    def __init__(self, referee: Referee, lane: str) -> None:
        self.referee, self.lane, self.run = referee, lane, referee.run
        self.subject = referee.subject(lane)
        self.base = self.subject.base
        claims = referee.run.lane_claims(lane)
        self.on_users_change = [c for c in claims if c.about == "earlier" or referee.run.judges_users_change(c.step)]
        self.claims = [claim for claim in claims if claim not in self.on_users_change]
        self.findings = findings.so_far(referee.folder, referee.run, lane)
        self.verdict = LaneVerdict(base=self.base)

    def judge(self) -> LaneVerdict:
        for claim in self.on_users_change:
            self._judge_on_users_change(claim)
        if self.subject.is_users:
            self._conclude_from_findings()
            return self.verdict
        return self._of_bug()

    def _judge_on_users_change(self, claim: Claim) -> None:
        """The check runs with the change, and if it fails there, on the base."""
        change = self.referee.users_change()
        if claim.about != "earlier":
            self._judge_against_change(claim, change, "")
        elif (outcome := trials.trial(self.referee, claim, change.candidate).outcome) in ("fails", "passes"):
            self.verdict.reruns[claim.finding] = outcome == "fails"

    def _of_bug(self) -> LaneVerdict:
        verdict, proof = self.verdict, self.verdict.proof
        before = [
            (claim, trials.trial(self.referee, claim, self.base)) for claim in self.claims if claim.about == "project"
        ]
        reproduced = [claim for claim, trial in before if trial.outcome == "fails" and self._shows_the_bug(claim)]
        if self._own_check_is_unsound(before):
            reproduced = []
        candidates = self._candidates(reproduced)
        chosen = self._choose(candidates, reproduced)
        for claim, trial in before:
            self._judge_against_project(claim, trial, chosen)
        for claim in (claim for claim in self.claims if claim.about == "change"):
            self._judge_against_change(claim, self.subject, chosen.patch if chosen and not chosen.why_not else "")
        if not seeks_a_bug(self.run):
            self._conclude_from_findings()
        elif not reproduced:
            self._not_reproduced(before)
        elif not chosen:
            verdict.outcome = proof.state = "reproduced"
            proof.why = "The check fails as expected. There is no patch."
            verdict.feedback = "The check reproduces the bug, but your copy has no other change. Mend the cause there."
        else:
            self._conclude(chosen, reproduced)
        if candidates[1:]:
            proof.rivals = [self._rival(one, one is chosen, reproduced) for one in candidates]
        return verdict

    def _shows_the_bug(self, claim: Claim) -> bool:
        """A finding's check stands in for the bug's own if no handoff has one, and its step was to find the cause."""
        if not claim.finding:
            return True
        return all(other.finding for other in self.claims) and "root_cause" in self.run.steps[claim.step].step.returns

    def _own_check_is_unsound(self, before: list[tuple[Claim, Trial]]) -> bool:
        """A solver must bring a check that fails, whatever others have shown."""
        steps = self.run.steps
        solvers = [(c, trial) for c, trial in before if not c.finding and steps[c.step].step.solves]
        return any(trial.outcome != "fails" for _, trial in solvers)

    def _candidates(self, reproduced: list[Claim]) -> list[Candidate]:
        """If the recipe has a solver, only its patch counts."""
        steps = [progress for progress in self.run.steps.values() if progress.step.lane == self.lane]
        authors = [progress for progress in steps if progress.step.solves] or steps
        patched = [progress.step.id for progress in authors if progress.patch] if reproduced else []
        return [patch_proof.try_patch(self.referee, self.base, step, reproduced) for step in patched]

    def _choose(self, candidates: list[Candidate], reproduced: list[Claim]) -> Candidate | None:
        """Of the patches that pass the most checks, the smallest that also keeps the suite green."""

        def size(candidate: Candidate) -> int:
            return sum(a + r for _, a, r in self.referee.snapshots.line_counts(self.base, candidate.patch))

        ranked = sorted(
            candidates, key=lambda one: (bool(one.why_not), -one.passed, size(one) if candidates[1:] else 0)
        )
        red = self.run.bugs[self.lane].tests if self.lane in self.run.bugs else []
        for candidate in (one for one in ranked if not one.why_not):
            for patched in self._with_tests(candidate, reproduced):
                patch_proof.try_suite(self.referee, self.base, candidate, patched, red)
                if not candidate.why_not:
                    return candidate
        return ranked[0] if ranked else None

    def _with_tests(self, candidate: Candidate, reproduced: list[Claim]) -> list[str]:
        """The patch with the tests that failed and now pass; then with only those that its author can mend.

        Another step's file may also hold a test that still fails, which is no fault of the patch.
        """
        referee, failed = self.referee, list(reproduced)
        for claim in (claim for claim in self.claims if claim.about == "change"):
            if trials.trial(referee, claim, claim.against).outcome in ("fails", "fails otherwise"):
                failed.append(claim)
        passing = [claim for claim in failed if trials.trial(referee, claim, candidate.patch).outcome == "passes"]
        still_red = {(claim.source, path) for claim in failed if claim not in passing for path in claim.files}
        whole = [claim for claim in passing if not any((claim.source, path) in still_red for path in claim.files)]
        own = [claim for claim in whole if claim.step == candidate.step]
        return list(dict.fromkeys(patch_proof.with_tests(referee, candidate.patch, claims) for claims in (whole, own)))

    def _judge_against_project(self, claim: Claim, before: Trial, chosen: Candidate | None) -> None:
        after = trials.trial(self.referee, claim, chosen.patch) if chosen and before.outcome == "fails" else _NOT_RUN
        result = self._note(claim, before, after)
        if claim.finding:
            self._keep(claim, Result(standing=checks.of_project(before.outcome), check=result))

    def _judge_against_change(self, claim: Claim, subject: Subject, patch_now: str) -> None:
        """`patch_now` is a later patch than the one that the claim was made about, if there is one."""
        referee = self.referee
        after = trials.trial(referee, claim, claim.against)
        before = (
            trials.trial(referee, claim, subject.base) if after.outcome in ("fails", "fails otherwise") else _NOT_RUN
        )
        before = checks.before_change(before, after)
        standing, kind = checks.of_change(before.outcome, after.outcome, is_patch=not subject.is_users)
        if kind in _OPEN and patch_now:
            after = trials.trial(referee, claim, patch_now)
            if after.outcome == "passes" and not patch_proof.passes_only_with(referee, self.base, patch_now, claim):
                kind = "mended"
        if (
            kind in _OPEN
            and not subject.is_users
            and not (kind != "regression" and claim.finding in self.run.declined_gaps)
        ):
            title = self.findings[claim.finding].title if claim.finding in self.findings else ""
            was = (
                "passed without the patch, and fails with it" if kind == "regression" else "still fails with the patch"
            )
            files = f" Its files, which are frozen: {', '.join(claim.files)}." if claim.files else ""
            told = f"[{claim.finding}] {kind.capitalize()}: {one_line(title, 300)}\n"
            told += f"{code_span(claim.command)} {was}.{files}"
            self.verdict.feedback += with_output(told, after.output[-1200:]) + "\n\n"
        noted = self._note(claim, before, after)
        if claim.finding:
            self._keep(claim, Result(standing=standing, kind=kind, check=noted))

    def _note(self, claim: Claim, before: Trial, after: Trial) -> CheckResult:
        why = next((trial.output for trial in (before, after) if trial.outcome == "not run" and trial.output), "")
        result = CheckResult(
            id=claim.finding,
            step=claim.step,
            command=claim.command,
            expect=claim.expect,
            before=before.outcome,
            after=after.outcome,
            note=one_line(why, 400),
        )
        if result not in self.verdict.proof.checks:
            self.verdict.proof.checks.append(result)
        return result

    def _keep(self, claim: Claim, result: Result) -> None:
        self.verdict.results[claim.finding] = result.model_copy(update={"finding": self.findings.get(claim.finding)})

    def _not_reproduced(self, before: list[tuple[Claim, Trial]]) -> None:
        verdict = self.verdict
        unsound = [(claim, trial) for claim, trial in before if trial.outcome != "fails" and self._shows_the_bug(claim)]
        if not unsound:
            verdict.proof.why = "No check shows the bug."
            return
        claim, trial = unsound[-1]
        verdict.proof.why = describe(claim, trial, "Without any patch")
        advice = f" It must fail there and print {code_span(claim.expect)}. Only the files in `check.files` go with it."
        verdict.feedback = with_output(verdict.proof.why + advice, trial.output)
        if trial.outcome == "not run":
            verdict.proof.why += f" {one_line(trial.output, 400)}"
            # Another command may do, unless the copy or the user is what stands in the way.
            mendable = trial.code is not None or approvals.prefixes(self.referee.folder.path)
            verdict.outcome = "unproved" if mendable else "unrunnable"

    def _conclude_from_findings(self) -> None:
        proved = [result.kind for result in self.verdict.results.values() if result.standing == "proved"]
        self.verdict.outcome = "regression" if "regression" in proved else "reproduced" if proved else "unproved"

    def _conclude(self, chosen: Candidate, reproduced: list[Claim]) -> None:
        verdict, proof = self.verdict, self.verdict.proof
        verdict.solver, proof.suites = chosen.step, [chosen.suite] if chosen.suite else []
        if not chosen.why_not or chosen.unrunnable:
            verdict.patched = chosen.with_tests
        if chosen.why_not:
            verdict.outcome = "unrunnable" if chosen.unrunnable else "reproduced"
            proof.state, proof.why = "reproduced", chosen.why_not
            verdict.feedback = "\n\n".join(filter(None, [with_output(chosen.why_not, chosen.shown), verdict.feedback]))
            return
        self._list_faults(chosen, reproduced)
        regression = any(one.kind == "regression" for one in proof.open)
        verdict.outcome = "regression" if regression else "gap" if proof.open else "proved"
        proof.state = "reproduced" if regression else "proved"
        suite = "the suite loses nothing" if chosen.suite else "there is no suite to run"
        proof.why = f"The check fails without the patch and passes with it, and {suite}."
        if proof.open:
            proof.why += f" It still has {count(len(proof.open), 'gap')}."
        if regression:
            proof.why = "The patch makes its check pass, but breaks something that worked before."
        if verdict.feedback:
            verdict.feedback += (
                "Mend these, and keep your own check passing. If a gap lies outside this bug, you may decline it: "
                '"declined": [{"id": "…", "reason": "…"}]. A regression cannot be declined.'
            )

    def _list_faults(self, chosen: Candidate, reproduced: list[Claim]) -> None:
        proof = self.verdict.proof
        of_the_patch = {claim.finding for claim in self.claims}
        results = {id: result for id, result in self.verdict.results.items() if id in of_the_patch}
        faults = [Objection(id=id, kind=result.kind) for id, result in results.items() if result.kind in _OPEN]
        for claim, trial in zip(reproduced, chosen.trials):
            if trial.outcome != "passes":
                title = f"The check of {claim.step}, {code_span(claim.command)}, does not pass with the patch"
                faults.append(Objection(id=claim.finding or claim.step, title=title))
                self.verdict.feedback += with_output(f"[{faults[-1].id}] Gap: {title}.", trial.output) + "\n\n"
        for fault in faults:
            fault.reason = "" if fault.kind == "regression" else self.run.declined_gaps.get(fault.id, "")
            (proof.declined if fault.reason else proof.open).append(fault)

    def _rival(self, candidate: Candidate, chosen: bool, reproduced: list[Claim]) -> Rival:
        results = [
            CheckResult(id=claim.finding, step=claim.step, command=claim.command, before="fails", after=trial.outcome)
            for claim, trial in zip(reproduced, candidate.trials)
        ]
        return Rival(step=candidate.step, chosen=chosen, checks=results, note=candidate.why_not)


def _cleared_reviews(referee: Referee, verdict: LaneVerdict) -> list[str]:
    """A review gate is not refused over findings that turn out to be refuted or older than the change."""
    run, found = referee.run, findings.so_far(referee.folder, referee.run)
    excused = {id for id, result in verdict.results.items() if result.standing in ("refuted", "older")}
    grave = {
        step: {id for id in progress.findings if id in found and found[id].severity in ("critical", "high")}
        for step, progress in run.steps.items()
        if run.review_gates(step)
    }
    return [step for step, ids in grave.items() if ids and ids <= excused]


def _summary(referee: Referee, verdict: LaneVerdict) -> str:
    if seeks_a_bug(referee.run):
        refuted = sum(result.standing == "refuted" for result in verdict.results.values())
        return f"{verdict.outcome}. {verdict.proof.why}" + (f" {count(refuted, 'claim')} refuted." if refuted else "")
    standings = Counter(result.standing.replace("quoted", "not settled") for result in verdict.results.values())
    said = [f"{number} {standing}" for standing, number in standings.items()]
    return ", ".join([*said, *([f"{count(len(verdict.reruns), 'earlier check')} run again"] if verdict.reruns else [])])
