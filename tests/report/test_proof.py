"""What a report makes of the results of checks."""

import json
from xml.sax.saxutils import unescape

import pytest
from lab.bills import CAUSE, citation, finding, handoff

from beeteam.evidence.handoff import Handoff
from beeteam.evidence.merge import carry_over
from beeteam.report import formats, render
from beeteam.report.building import build, with_findings
from beeteam.report.model import Report, Usage
from beeteam.report.outcome import at_or_above, refused_gates
from beeteam.report.proof import CheckResult, FindingResult, Proof, SuiteResult
from beeteam.run.recipe import ResolvedRecipe, Step
from beeteam.run.session import Session
from beeteam.run.state import Run

CHECK = {"command": "python -m bills 100 3", "expect": "99"}
DIFF = (
    "--- a/bills/split.py\n+++ b/bills/split.py\n@@ -3 +3 @@\n-    each = 0\n+    each, rest = divmod(total, people)\n"
)
REVIEW = [Step("look", "reviewer", returns=["findings"]), Step("sum", "reviewer", returns=["verdict"], report=True)]
FIX = [Step("solve", "solver", returns=["root_cause", "check"]), Step("challenge", "challenger", returns=["findings"])]
PROVED = Proof(
    state="proved",
    patch="fix.patch",
    diff=DIFF,
    checks=[CheckResult(**CHECK, step="solve", before="fails", after="passes")],
    suites=[SuiteResult(command="pytest", green=True, flaky=["test_clock"])],
)


def claim(title, severity="high", line=3, checked=True):
    check = {"check": {**CHECK, "command": f"show {title}"}} if checked else {}
    return finding(title, severity, [{**citation(f"code_{line}", line), "end": line}], **check)


def report_of(steps, handoffs, results=(), proof=None):
    """`results` has (standing, kind) by title, and a handoff may be a function of the ids so far, by title."""
    run = Run("bee-run", ResolvedRecipe("team", steps, {}), "the task", Session())
    earlier, given = {}, {}
    for step, fields in zip(steps, handoffs):
        run.add_step(step)
        run.steps[step.id].state = "done"
        ids = {one.title: one.id for one in earlier.values()}
        given[step.id] = carry_over(Handoff(**(fields(ids) if callable(fields) else fields)), earlier)
        earlier.update((one.id, one) for one in given[step.id].findings)
    ids = {one.title: one.id for handed in given.values() for one in handed.findings}
    by_id = {
        ids[title]: FindingResult(standing=standing, kind=kind) for title, (standing, kind) in dict(results).items()
    }
    usage = Usage(budget=1, tokens=0, cached=0, lead=0, steps={})
    return build(run, given, usage, None, proof=proof, results=by_id, notes=["Mind the rounding"])


def titles(findings):
    return [one.title for one in findings]


def every_format(report):
    return [render.markdown(report), render.plain(report), unescape(formats.formatted(report, "html"))]


def test_a_refuted_finding_calls_for_no_fix_even_if_the_last_step_retypes_it():
    handoffs = [handoff(claim("Leak")), handoff(claim("Leak", checked=False))]
    report = report_of(REVIEW, handoffs, {"Leak": ("refuted", "")})
    assert (report.findings, titles(report.refuted), report.verdict) == ([], ["Leak"], "no_fixes_needed")
    assert (report.unverified, report.set_aside) == ([], [])
    assert all("Refuted" in text for text in every_format(report))


def test_a_refuted_remark_does_not_overturn_a_verdict_that_rests_on_a_graver_one():
    both = handoff(claim("Remark", "low"), claim("Worry", "medium", 9, checked=False))
    assert report_of(REVIEW, [both, both], {"Remark": ("refuted", "")}).verdict == "fixes_required"


@pytest.mark.parametrize("dropping", [False, True])
def test_the_last_step_cannot_lose_a_proved_finding_and_it_comes_first(dropping):
    def last(ids):
        drop = [{"id": ids[title], "reason": "I doubt it"} for title in ("Leak", "Remark") if dropping]
        return handoff(keep=[ids["Guess"]], drop=drop, verdict="no_fixes_needed")

    first = handoff(claim("Guess", "critical", 1, False), claim("Leak"), claim("Remark", "low", 9, False))
    report = report_of(REVIEW, [first, last], {"Leak": ("proved", "regression")})
    assert (titles(report.findings), report.verdict) == (["Leak", "Guess"], "fixes_required")
    assert titles(at_or_above(report, "high", proved_only=True)) == ["Leak"]
    for text in every_format(report):
        assert text.index("proved regression") < text.index("quoted, not run")
        assert ("I doubt it" in text) == dropping


def test_an_older_fault_is_marked_and_fails_no_build():
    report = report_of(REVIEW, [handoff(claim("Old", "critical"))] * 2, {"Old": ("older", "older")})
    assert (titles(report.follow_ups), at_or_above(report, "low"), report.verdict) == (["Old"], [], "no_fixes_needed")
    assert all("older than this change" in text for text in every_format(report))


@pytest.mark.parametrize("ran", [True, False])
def test_a_check_is_evidence_enough_once_it_has_run(ran):
    bare = handoff(finding("Leak", evidence=[], check=CHECK))
    report = report_of(REVIEW, [bare, bare], {"Leak": ("proved", "new fault")} if ran else {})
    assert (len(report.fixes), len(report.unverified)) == ((1, 0) if ran else (0, 1))
    assert all(CHECK["command"] in text for text in every_format(report))


def test_a_proved_findings_false_citation_is_listed_and_never_shown_as_code():
    false = handoff(finding(evidence=[{**citation("invented()"), "problem": "it is not there"}], check=CHECK))
    report = report_of(REVIEW, [false, false], {finding()["title"]: ("proved", "regression")})
    assert (report.fixes[0].evidence, [doubt.finding_stands for doubt in report.unverified]) == ([], [True])
    assert "claimed “invented()”: it is not there" in render.markdown(report)


def test_a_fix_report_has_the_answer_the_cause_the_diff_the_checks_and_what_was_tried():
    report = report_of(FIX, [handoff(), handoff(root_cause="", tried=["a total of zero"])], proof=PROVED)
    parts = [
        "Result: proved",
        "Mind the rounding",
        CAUSE,
        "divmod(total",
        "fails without the change, and passes with it",
        "test_clock",
    ]
    for text in every_format(report):
        places = [text.index(part) for part in [*parts, "a total of zero"]]
        assert places == sorted(places)
        assert "Verdict" not in text
        assert "Critical Fixes" not in text


@pytest.mark.parametrize(("proof", "headline"), [(PROVED, "Result: proved"), (Proof(), "Verdict: fixes required")])
def test_a_report_has_one_headline_and_on_screen_it_stands_last_with_the_cause(proof, headline):
    report = report_of(REVIEW, [handoff(finding())] * 2, proof=proof)
    on_screen = render.for_screen(report, "report.md", "7 tokens")
    for text in [*every_format(report), on_screen, render.in_brief(report, "report.md")]:
        assert (text.count("Result:") + text.count("Verdict:"), headline in text) == (1, True)
    result, cause = on_screen.split("\n")[-2:]
    assert (headline in result, cause) == (True, f"Cause: {CAUSE}")


def test_what_is_left_open_or_declined_heads_the_report_and_what_was_mended_calls_for_nothing():
    found = handoff(claim("Gap", line=1), claim("Broke", line=2), claim("Far"), claim("Mended", line=4))
    kinds = {"Gap": "gap", "Broke": "regression", "Far": "gap", "Mended": "mended"}
    report = report_of(
        FIX[::-1],
        [
            found,
            lambda ids: handoff(declined=[{"id": ids[title], "reason": "Elsewhere"} for title in ("Far", "Broke")]),
        ],
        {title: ("proved", kind) for title, kind in kinds.items()},
        PROVED.model_copy(update={"state": "reproduced"}),
    )
    assert (titles(report.proof.open), titles(report.proof.declined)) == (["Broke", "Gap"], ["Far"])
    assert (titles(report.mended), "Mended" in titles(report.findings)) == (["Mended"], False)
    assert all(text.index("Broke") < text.index("Elsewhere") < text.index(CAUSE) for text in every_format(report))


def test_the_patch_format_gives_the_very_bytes_after_being_stored():
    patch = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-caf\xe9\r\n+th\xe9\r\n"
    report = report_of(FIX, [handoff()] * 2, proof=Proof(diff=patch.decode("utf-8", "surrogateescape")))
    stored = Report.model_validate(json.loads(formats.encoded(report, "json")))
    assert formats.encoded(stored, "patch") == patch
    assert all(text.encode() for text in every_format(stored))


def test_a_report_stored_without_ids_or_a_proof_gets_them():
    stored = report_of(REVIEW, [handoff(claim("Leak", checked=False))] * 2).model_dump(exclude={"proof", "refuted"})
    wanted = stored["fixes"][0].pop("id"), stored["fixes"][0].pop("standing")
    shown = json.loads(formats.formatted(Report(**stored), "json"))
    assert ((shown["fixes"][0]["id"], shown["fixes"][0]["standing"]), shown["refuted"]) == (wanted, [])
    assert shown["proof"].items() >= {"state": "unproved", "patch": None, "introduced_by": None}.items()


def test_taking_out_the_only_fix_makes_a_report_clean_unless_a_gate_is_refused():
    report = report_of(REVIEW, [handoff(claim("Leak", checked=False))] * 2)
    assert with_findings(report, []).verdict == "no_fixes_needed"
    assert with_findings(with_findings(report, []), report.fixes) == report
    report.gates = {"security": {"state": "refused", "commit": ""}}
    assert (with_findings(report, []).verdict, refused_gates(report)) == (None, ["security"])


@pytest.mark.parametrize(
    ("code", "green", "said"), [(0, False, "failed: why"), (1, True, "why"), (1, None, "failed: why")]
)
def test_a_suites_verdict_is_the_gates(code, green, said):
    report = report_of(REVIEW, [handoff()] * 2)
    report.checks = {
        "suite": SuiteResult(command="pytest", code=code, output="", green=green, reason="why", flaky=["t1"])
    }
    assert f"### suite: {said}\n" in render.markdown(report)
    assert all("Flaky: t1." in text for text in [*every_format(report), render.in_brief(report, "report.md")])


@pytest.mark.parametrize("number", [2, 40])
def test_the_digest_is_short_and_numbers_findings_as_the_report_does(number):
    claims = [{**claim(f"Fault{n}", ["high", "low"][n > 0], n, False), "detail": "since " * 90} for n in range(number)]
    report = report_of(REVIEW, [handoff(), handoff(*claims, root_cause="because " * 900)])
    digest = render.digest(report, "runs/" * 20 + "report.md")
    assert (len(digest) < 1500, digest.endswith("report.md")) == (True, True)
    assert f"\n2. Fault1 (low, quoted, bills/split.py:1, id {report.findings[1].id}) Fix: Use divmod" in digest
    assert "### 2. Fault1" in render.markdown(report)
    assert ("Why: since" in digest, "more findings." in digest) == (number == 2, number == 40)
