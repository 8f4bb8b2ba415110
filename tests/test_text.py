import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from beeteam.text import code_span, count, excerpt, fenced, markdown_text, one_line, printable

MARKDOWN = MarkdownIt()
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
awkward = st.text("`~ \n#a<\\", max_size=20)


def test_nothing_printable_drives_a_terminal():
    assert printable("a\x1b[2J\r\x07\x9b\u202eb\n\té") == "a[2Jb\n\té"


@pytest.mark.parametrize(("limit", "line"), [(0, "one two"), (7, "one two"), (6, "one t…")])
def test_one_line_is_cut_only_past_its_limit(limit, line):
    assert one_line(" one\n\ttwo ", limit) == line


@seeded
@given(awkward)
def test_no_text_closes_its_fence(text):
    assert [(token.type, token.content) for token in MARKDOWN.parse(fenced(text))] == [("fence", text + "\n")]


@seeded
@given(awkward.filter(str.strip))
def test_no_text_leaves_its_code_span(text):
    children = MARKDOWN.parseInline(code_span(text))[0].children
    assert [(token.type, token.content) for token in children] == [("code_inline", one_line(text))]


@pytest.mark.parametrize(
    "text",
    [
        *("# title", "> quote", "- item", "1. item", "2) item", "---", "```sh", "~~~", "a\n===", "    code"),
        *("<b>bold</b>", "<!-- note -->", "[a](b)", "![a](b)", "[a]: b", "\\<b>", "``a` <b>"),
        "\x07 # title",
        "___",
        "<1@example.invalid>",
    ],
)
def test_markdown_text_opens_no_block_tag_or_link(text):
    tokens = MARKDOWN.parse(markdown_text(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {token.type for token in tokens[1].children} <= {"text", "code_inline"}


def test_markdown_text_keeps_a_simple_code_span():
    assert markdown_text("use `list<int>` if a < b") == "use `list<int>` if a < b"


def test_counts_agree_with_their_nouns():
    assert [count(1, "issue"), count(0, "issue"), count(1200, "fix", "fixes")] == ["1 issue", "0 issues", "1,200 fixes"]


def test_an_excerpt_keeps_whole_lines_from_both_ends():
    lines = ["input: a=1,2", *(f"frame {number}" for number in range(500)), "x" * 900, "1 failed"]
    shown = excerpt("\n".join(lines), 400).split("\n")
    assert (shown[0], shown[-1], len("".join(shown)) < 440) == ("input: a=1,2", "1 failed", True)
    assert [line for line in shown if line not in lines and "…" not in line] == []
