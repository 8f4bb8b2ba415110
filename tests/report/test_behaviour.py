"""What a report says of a sweep."""

import json
from pathlib import Path

from markdown_it import MarkdownIt

from beeteam.proof.sweep.behaviour import Behaviour, ChangeKind, Example
from beeteam.report import formats, render
from beeteam.report.model import Report
from beeteam.report.proof import Proof
from beeteam.report.pull_request import comments

STORED = Path(__file__).parents[1] / "store/format-1/bee-debug-finished/report.json"
ACTIVE = "```\n@octocat <img src=x> [a](b)"


def kind(judgement, count, name="a  b", **more):
    example = Example(input=name, before='"1 2"', after='"1  2"')
    return ChangeKind(id="k1", count=count, judgement=judgement, shape="text grows", example=example, **more)


def report_with(*kinds, **counts):
    report = Report.model_validate(json.loads(STORED.read_text())["data"])
    return report.model_copy(update={"proof": Proof(behaviour=Behaviour(kinds=list(kinds), **counts))})


def test_the_counts_and_one_example_of_each_kind_take_a_few_lines():
    kinds = kind("fixed", 934, fixed=["fits"]), kind("intended", 12, reason="Wider on purpose.")
    report = report_with(*kinds, inputs=4554, changed=946, fixed=934)
    for text in (render.markdown(report), render.plain(report)):
        assert "4,554 inputs: 934 fixed, none broken. Also changed:\n" in text
        assert "12 inputs, intended: text grows (Wider on purpose.)" in text
        assert 'after:  "1  2"' in text
    assert "4,554 inputs: 934 fixed, none broken." in render.in_brief(report, "report.md")


def test_the_page_shows_before_and_after_side_by_side():
    page = formats.formatted(report_with(kind("unjudged", 1, name="<b>"), inputs=1, changed=1), "html")
    assert "<td><pre>&lt;b&gt;</pre></td><td><pre>&#34;1 2&#34;</pre></td><td><pre>&#34;1  2&#34;</pre></td>" in page


def test_what_a_sweep_prints_stays_text():
    report = report_with(kind("regression", 1, ACTIVE, broken=[ACTIVE], reason=ACTIVE), inputs=1, changed=1, broken=1)
    for text in (render.markdown(report), comments.summary(report, [], 60_000)):
        holders = {token.type for token in MarkdownIt().parse(text) if "octocat" in token.content}
        assert holders == {"fence"}
