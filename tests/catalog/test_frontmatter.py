import os

import pytest
import yaml

from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax import frontmatter, yamltree


@pytest.fixture(params=["SafeLoader", "CSafeLoader"])
def read(request, tmp_path, monkeypatch):
    words = {"yaml_implicit_resolvers": yamltree._LOADER.yaml_implicit_resolvers}
    monkeypatch.setattr(yamltree, "_LOADER", type("Loader", (getattr(yaml, request.param, yaml.SafeLoader),), words))

    def read(text):
        (tmp_path / "a.md").write_text(f"---\n{text}\n---\nBody.\n", encoding="utf-8")
        return frontmatter.read(tmp_path / "a.md")

    return read


def test_words_stay_words(read):
    fields = read("on: [no, on, 2026-01-02, 1.10, 010, 1:30, 'true']\nsize: 3\nreport: true\nlead:").fields
    words = ["no", "on", "2026-01-02", "1.10", "010", "1:30", "true"]
    assert fields == {"on": words, "size": 3, "report": True, "lead": None}


@pytest.mark.parametrize("description", ["fine", "Use when: slow"])
def test_a_nested_key_has_its_line_or_its_parents(read, description):
    document = read(f"description: {description}\nsteps:\n  - id: a\n  - id: b\n    maxWorkers: 2")
    assert document.line_of("steps", 1, "max_workers") == 6
    assert document.line_of("steps", 1, "absent") == 5
    assert document.line_of("absent") == 1


@pytest.mark.parametrize(
    "description",
    [
        "Use when: slow",
        "[Beta] Checks things",
        '"Quoted" and more',
        "`code` first",
        "*Bold* claim",
        "One.\nExamples: two\nuser: a\nuser: b",
        "See <example>\nmodel: opus\n</example>",
        "Never closed: <example>\nuser: a",
    ],
)
def test_bare_prose_is_read_as_written_and_swallows_no_field(read, description):
    assert read(f"description: {description}\ntools: [Read]").fields == {"description": description, "tools": ["Read"]}


def test_tabs_hints_and_aliases_load(read):
    fields = read("argument-hint: [a] [b]\ntools:\n\t- Read\na: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}\nc: *a").fields
    assert (fields["tools"], fields["b"], fields["c"]) == (["Read"], {"x": 1, "y": 2}, {"x": 1, "y": 1})


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name: a\nroles: [a, b\nlead: a", 3, "not valid YAML"),
        ("description: a: b\nsteps:\n  - id: a\n   role: b", 5, "not valid YAML"),
        ("description: a\n  tools: Read", 3, "not valid YAML"),
        ("description: a\ntools Read\nname: a", 3, "not valid YAML"),
        ("tools: Read\nname: a\ntools: Bash", 4, '"tools" is a duplicate of the key on line 2'),
        ("a:\n  b: 1\n  b: 2", 4, "duplicate"),
        ("roles: &a [*a]", 2, "too large"),
        ("roles: [*a]", 2, "alias"),
        ("roles:\n  - !!binary aGk=", 3, "is not known"),
        ("roles:\n  - !!int many", 2, "does not fit"),
        ("- a", 2, "no fields"),
        ("name: a\nsteps:\n  - \x01", 4, "control character"),
        pytest.param("a: " + "[" * 100_000, 2, "nested", id="deep"),
        pytest.param("a: [" + "x," * 21_000 + "]", 2, "too large", id="wide"),
        pytest.param("a: " + "x" * 1_000_000, 1, "over 1 MB", id="large"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), 7, "too large"),
    ],
)
def test_what_is_really_broken_is_refused_with_its_line(read, text, line, cause):
    with pytest.raises(Broken) as refused:
        read(text)
    assert f"a.md:{line}: " in str(refused.value)
    assert cause in refused.value.problems[0].cause


def test_a_fifo_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.md")
    with pytest.raises(Broken, match="not a regular file"):
        frontmatter.read(tmp_path / "a.md")


def test_unclosed_frontmatter_is_not_taken_for_plain_markdown(tmp_path):
    (tmp_path / "a.md").write_text("---\nname: a\n")
    with pytest.raises(Broken, match="never closed"):
        frontmatter.read(tmp_path / "a.md")


def test_lists_and_keys_in_any_spelling():
    assert frontmatter.as_list("a, b,") == frontmatter.as_list(["a", " b", None]) == ["a", "b"]
    assert frontmatter.canonical({"On-Demand": 1, "x": 2}, ["on_demand"]) == {"on_demand": 1, "x": 2}
    assert frontmatter.canonical({"Name": 1, "name": 2}, ["name"]) == {"Name": 1, "name": 2}
