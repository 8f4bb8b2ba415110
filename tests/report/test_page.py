import json
import re
import threading
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lab import browser
from lab.bills import CAUSE, UNTESTED, citation, finding, handoff
from markdown_it import MarkdownIt

from beeteam.report import graph, render
from beeteam.report.model import Report, StepLine
from beeteam.report.page import html

HOSTILE = """"'></title></pre></svg><img src=/fetched onerror="parent.ran=1"><script>parent.ran=1</script>"""
FALSE = finding("It rounds", evidence=[citation("each = round(total)", 1)])


def stored(desk):
    return Report(**json.loads((desk.folder() / "report.json").read_bytes())["data"])


def report_of(desk, *findings):
    desk.start()
    desk.finish({"consolidate": handoff(*findings)})
    return stored(desk)


def words(page):
    return " ".join(unescape(re.sub("<[^>]+>", " ", page.partition("<body>")[2])).split())


def step(name, *after, **more):
    fields = {"role": "", "worker": "", "state": "done", "note": "", "started": 0, "ended": 0, "cut_short": False}
    return StepLine(id=name, after=after, **{**fields, **more})


def full_report(text):
    """A report that has every part, with the text wherever a user or a model has a say."""
    cited, ran = {"path": text, "line": 1, "end": 1, "quote": text}, {"command": text, "output": text}
    found = finding(text, evidence=[cited, ran, {**cited, "problem": text}], detail=text, fix=text, category=text)
    found["check"], found["id"] = {"command": text, "expect": text}, text
    check = {"step": text, "command": text, "expect": text, "before": "fails", "after": "passes", "note": text}
    return Report(
        **dict.fromkeys(["run", "recipe", "title", "task", "task_name", "summary", "root_cause", "repro"], text),
        **dict.fromkeys(["subject", "document"], text),
        **{name: [found] for name in ("fixes", "follow_ups", "set_aside", "refuted", "mended", "fixed", "dismissed")},
        **dict.fromkeys(["cause_expected", "findings_expected", "by_hand"], True),
        result="failed",
        verdict="fixes_required",
        missing=[text],
        unverified=[{"step": text, "finding": found, "finding_stands": stands} for stands in (True, False)],
        recommendation=[text],
        steps=[step(text, role=text, note=text, started=10, ended=40)]
        + [step(f"review.{number}", text, started=40, ended=130) for number in range(6)],
        changes={text: [text]},
        usage={"budget": 1000, "tokens": 500, "cached": 7, "lead": 100, "steps": {text: (400, 7)}},
        timeline=[{"time": text, "event": text, "source": text}],
        hypotheses=[{"claim": text, "outcome": "open", "reason": text}],
        gates={text: {"state": "refused", "commit": text}},
        uncovered={text: text},
        written=[(text, 1, 2)],
        checks={text: {"command": text, "code": 1, "output": text, "failing": [text]}},
        excerpts={f"{text}:1": [(1, text)]},
        notes=[text],
        dropped={text: text},
        proof_expected=True,
        proof={
            **dict.fromkeys(["patch", "introduced_by", "why", "diff", "bisect_note"], text),
            "checks": [check],
            "suites": [{"command": text, "green": False, "reason": text, "flaky": [text], "notes": [text]}],
            "rivals": [{"step": text, "checks": [check], "note": text}] * 2,
            "tried": [text],
            "open": [{"id": text, "title": text}],
            "declined": [{"id": text, "title": text, "reason": text}],
            "bugs": [dict.fromkeys(["bug", "state", "cause", "patch", "note"], text)],
        },
    )


def test_the_verdict_comes_first(desk):
    text = words(html(report_of(desk, finding(), UNTESTED)))
    assert text.startswith("Verdict: fixes required")
    assert text.index(CAUSE) < text.index(finding()["title"]) < text.index(UNTESTED["title"])


def test_cited_lines_stand_in_the_context_that_they_had_when_the_report_was_written(desk):
    report_of(desk, finding())
    (desk.project / "bills/split.py").write_text("mended\n")
    page = html(stored(desk))
    assert "bills/split.py:3 ✓ verified 1 def split(" in words(page)
    assert re.findall('class="cited".*?(each.*?)<', page) == ["each = total // people"]


def test_a_false_quote_is_marked_and_gets_no_context(desk):
    desk.start()
    for name in ("investigate", "live-test", "review-security"):
        desk.submit(name)
    for _ in range(5):
        desk.submit("consolidate", handoff(FALSE))
    assert stored(desk).excerpts == {}
    assert "✗ not verified each = round(total) the quote is not in" in words(html(stored(desk)))


def test_a_minified_line_is_shown_from_the_quote_on(desk):
    (desk.project / "app.js").write_text("a=1;" * 500 + "eval( input );" + "b=2;" * 500)
    page = html(report_of(desk, finding(evidence=[citation("eval(input)", 1, "app.js")])))
    assert f"app.js:1 ✓ verified eval( input );{'b=2;' * 18}b=2 Fix" in words(page)


def test_a_run_with_no_times_or_tokens_draws_no_bars(desk):
    report = report_of(desk)
    report.steps = [step(line.id, *line.after) for line in report.steps]
    assert 'class="bar' not in html(report)
    assert "No tokens were measured." in html(report)


def test_bars_show_when_each_step_ran_and_its_share_of_the_budget():
    page = html(full_report("plan"))
    assert "2m00s from first to last" in page and 'x="25.0%" width="75.0%"' in page
    assert "500 of 1,000" in page and 'x="0.0%" width="40.0%"' in page


def test_the_graph_has_no_edge_that_others_imply():
    steps = [step("a"), step("b", "a"), step("c", "a"), step("d", "a", "b", "c")]
    assert graph.parents(steps) == {"a": [], "b": ["a"], "c": ["a"], "d": ["b", "c"]}


def test_a_wide_graph_folds_into_rows_of_three():
    tops = [top for _, _, top in graph.lay_out(full_report("plan").steps).boxes]
    assert [tops.count(top) for top in sorted(set(tops))] == [1, 3, 3]


def test_every_part_of_a_report_is_on_the_page():
    page = html(full_report("plan"))
    parts = {"Hypotheses", "Timeline", "Changes", "Evidence", "Not Covered", "Unverified", "Recommendation"}
    assert parts <= set(re.findall("<h2>(.*?)</h2>", page))
    assert "Gate plan: refused" in words(page) and "This report is incomplete." in page


def test_text_is_escaped_and_cannot_drive_a_terminal():
    page = html(full_report(HOSTILE + "\x1b\u202e"))
    assert HOSTILE in words(page)
    assert not re.search("<img|<script|[\x1b\u202e]", page)


def test_half_a_surrogate_pair_does_not_keep_the_page_from_being_written():
    assert b"Verdict" in html(full_report("plan").model_copy(update={"title": "\ud83d"})).encode()


# The page has no script, so a page around it does the measuring.
MEASURE = """<script>onload = () => {
  const seen = {ran: Boolean(window.ran)};
  for (const {name, contentDocument: page} of document.querySelectorAll("iframe")) {
    const style = getComputedStyle(page.body), root = page.documentElement;
    seen[name] = {
      elements: [...page.querySelectorAll("*")].map(element => element.tagName),
      colours: [style.backgroundColor, style.color].map(colour => Number(colour.match(/\\d+/))),
      overflow: root.scrollWidth - root.clientWidth,
    };
  }
  document.body.textContent = JSON.stringify(seen);
}</script>"""


@pytest.fixture(scope="module")
def seen():
    """What Chromium makes of several pages, each 360 pixels wide."""
    if not browser.CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    light, hostile = html(full_report("plan")), html(full_report(HOSTILE))
    pages = {
        "light": light,
        "dark": light,
        "hostile": hostile,
        "no-policy": re.sub("<meta http-equiv.*", "", hostile),
        "unescaped": light.replace("<main>", f"<main>{HOSTILE}"),
        "long": html(full_report("W" * 400)),
    }
    frames = "".join(
        f'<iframe name={name} src=/{name} width=360 style="color-scheme: {"dark" if name == "dark" else "light"}">'
        "</iframe>"
        for name in pages
    )
    pages[""] = f'<!doctype html><link rel=icon href="data:,">{MEASURE}<body>{frames}'
    fetched = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path[1:] not in pages:
                fetched.append(self.path)
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path[1:], "").encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        dom = browser.visit(f"http://127.0.0.1:{server.server_port}/", "--dump-dom")
        server.shutdown()
    return {**json.loads(re.search("<body>(.*)</body>", dom)[1]), "fetched": fetched}


def test_hostile_text_makes_no_element(seen):
    assert seen["hostile"]["elements"] == seen["light"]["elements"]


def test_escaping_and_the_policy_each_keep_text_from_running_or_fetching(seen):
    assert "SCRIPT" in seen["unescaped"]["elements"]
    assert (seen["ran"], seen["fetched"]) == (False, [])


def test_dark_is_light_turned_over(seen):
    (light_page, light_ink), (dark_page, dark_ink) = seen["light"]["colours"], seen["dark"]["colours"]
    assert light_page > light_ink and dark_page < dark_ink


@pytest.mark.parametrize("name", ["light", "hostile", "long"])
def test_a_phone_does_not_scroll_sideways(seen, name):
    assert seen[name]["overflow"] == 0


def test_hostile_text_stays_text_in_every_part_of_the_markdown():
    report = full_report("x\n## Forged\n```\n<script>x</script> ![a](b.png) [c](d) | \x1b[2J")
    for line in report.steps:
        line.id = "review"
    report.run, report.gates, report.changes = "bee-run", {}, {}
    report.unverified = [doubt.model_copy(update={"step": "review"}) for doubt in report.unverified]
    page = MarkdownIt().enable("table").render(render.markdown(report))
    assert not any(markup in page for markup in ("<script", "<img", "<a ", "\x1b", "<h2>Forged"))
    assert "\x1b" not in render.plain(report) + render.digest(report, "report.md")
