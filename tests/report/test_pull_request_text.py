"""What a model wrote stays text on GitHub, and a review fits GitHub's limits."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import bills
from markdown_it import MarkdownIt

from beeteam.evidence.handoff import Finding
from beeteam.report.model import Report
from beeteam.report.pull_request import comments, history

STORED = Path(__file__).parents[1] / "store/format-1/bee-debug-finished/report.json"
REPORT = Report.model_validate(json.loads(STORED.read_text())["data"])
PIECES = ["@octocat", "#12", "`", "```", "<img src=x>", "[a](b)", "\\", "\n", " ", "word", "<!--", "*", "- ", "&#64;"]


def remembered(**fields):
    return history.Remembered(finding=Finding.model_validate(bills.finding(id="f000001", **fields)))


def outline(markdown):
    """The kinds of element in the text, and its words outside code."""
    tokens = [one for token in MarkdownIt().parse(markdown) for one in token.children or [token]]
    kinds = [token.type for token in tokens if token.type not in ("text", "code_inline")]
    return kinds, " ".join(token.content for token in tokens if token.type == "text")


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
def test_no_text_adds_an_element_or_a_mention(text):
    def written(words):
        check = {"command": words, "expect": words}
        one = remembered(title=words, detail=words, fix=words, suggestion=words, check=check)
        one.files = {words: words}
        return outline(comments.comment(one, REPORT, inline=True, suggest=True))

    kinds, words = written(text)
    assert kinds == written("plain")[0]
    assert not re.search("[@#]", words)


def test_a_review_fits_whatever_it_found():
    noise = ["".join(hashlib.sha256(f"{n} {m}".encode()).hexdigest() for m in range(30)) for n in range(200)]
    many = [remembered(title=text[:200], detail=text) for text in noise]
    many[0].files = {"check.py": "".join(noise)}
    for limit in (5_000, 60_000):
        assert len(comments.summary(REPORT, many, limit)) <= limit
    review = history.Review(run="r", at=0, series="", base="", head="", readers=[], fingerprints={}, findings=many)
    assert 20_000 < len(history.marker(review, 40_000)) <= 40_000


@pytest.mark.parametrize("path", ["../x", "/etc/x", ".git/hooks/x", "a/.GIT/config"])
def test_a_check_from_a_comment_cannot_write_outside_the_project(path):
    with pytest.raises(ValueError, match="outside the project"):
        history.Remembered(finding=remembered().finding, files={path: ""})
