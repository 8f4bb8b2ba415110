"""What the lines of a sweep mean, in two states of a project."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.proof.sweep import comparing, grouping, lines, wording
from beeteam.proof.sweep.shapes import shape_of

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=4,
)
answers = st.tuples(st.integers(0, 2), st.fixed_dictionaries({"a": st.booleans(), "b": st.booleans()}))


def line(name, output, ok=None):
    return json.dumps({"input": name, "output": output, "ok": ok}).encode()


def baseline(first, second=None):
    return comparing.baseline_of(lines.read(first), lines.read(first if second is None else second))


def compare(first, patched, second=None):
    return comparing.compare(baseline(first, second), lines.read(patched))


@seeded
@given(st.lists(st.tuples(answers, st.booleans(), st.none() | answers), max_size=30), st.randoms())
def test_the_counts_follow_the_table_in_whatever_order_the_lines_come(table, random):
    first = [line(number, *before) for number, (before, _, _) in enumerate(table)]
    second = [first[n] if steady else line(n, "other") for n, (_, steady, _) in enumerate(table)]
    patched = [line(number, *after) for number, (_, _, after) in enumerate(table) if after]
    random.shuffle(patched)
    found = compare(first, patched, second)

    stable = [(before, after) for before, steady, after in table if steady]

    def going(start, end):
        return [after and any((before[1][p], after[1][p]) == (start, end) for p in "ab") for before, after in stable]

    assert (found.inputs, found.unstable) == (len(table), len(table) - len(stable))
    assert found.changed == sum(before != after for before, after in stable) == sum(k.count for k in found.kinds)
    assert found.fixed == going(False, True).count(True)
    assert found.broken == going(True, False).count(True) + sum(after is None for _, after in stable)
    assert found.still_wrong == going(False, False).count(True)
    unexplained = [a and b != a and all([*b[1].values(), *a[1].values()]) for b, a in stable]
    assert sum(kind.count for kind in found.judged("unjudged")) == unexplained.count(True)


@seeded
@given(st.lists(st.tuples(values, values, values), max_size=8))
def test_any_values_can_be_compared_and_shown(table):
    first, patched = [line(name, old) for name, old, _ in table], [line(name, new) for name, _, new in table]
    assert compare(first, first).changed == 0
    found = compare(first, patched)
    assert found.inputs == len(table)
    assert wording.listing(found.kinds).replace("\n", "").isprintable()


def test_other_lines_are_ignored_and_the_way_of_printing_makes_no_change():
    noise = [b"Compiling...", b"[1, 2]", b'{"level": "info"}', b'{"input": "cut sho', b"\xff\xfe", b"{" * 9999]
    first = [*noise, b'{"input": "a", "output": {"x": 1, "y": "\\u00e9"}}\n']
    patched = ['\ufeff {"output":{"y":"é","x":1},"input":"a"}\r\n'.encode()]
    assert wording.counts(compare(first, patched)) == "1 input: none changed."


def test_lines_with_the_same_input_are_compared_in_turn():
    found = compare([line("a", 1), line("a", 2), line("a", 3)], [line("a", 1), line("a", 5)])
    assert (found.inputs, found.changed, found.broken) == (3, 2, 1)


def test_inputs_that_differ_in_every_run_are_unstable_and_show_no_change():
    first, second, patched = ([line("steady", 0), line(f"at {time}", 0)] for time in range(3))
    found = compare(first, patched, second)
    assert (found.inputs, found.unstable, found.changed) == (2, 1, 0)


def test_after_a_crash_the_example_is_the_first_line_that_is_missing():
    first = [line(name, 0) for name in ("a", "the one that crashes", "b")]
    (kind,) = compare(first, first[:1]).kinds
    assert (kind.judgement, kind.count) == ("regression", 2)
    assert (kind.example.input, kind.example.after) == ("the one that crashes", None)


def test_a_line_that_only_the_patch_prints_is_unexplained():
    (kind,) = compare([line("a", 0)], [line("a", 0), line("b", 1)]).kinds
    assert (kind.judgement, kind.example.before) == ("unjudged", None)


def test_a_copys_path_is_no_change():
    def printed(folder):
        return [lines.without_copy(line("a", f"{folder}/x.py"), [folder])]

    assert compare(printed("/tmp/é1/app"), printed("/tmp/é22/app")).changed == 0


def test_a_kind_shows_its_smallest_example_and_the_one_least_like_it():
    names = ["1+1+1", "1+1", "1+1+1+1", "x*(y-z)"]
    (kind,) = compare([line(name, 1) for name in names], [line(name, 2) for name in names]).kinds
    assert (kind.count, kind.example.input, kind.unlike.input) == (4, "1+1", "x*(y-z)")


def test_a_kind_names_further_inputs_from_all_over_the_sweep():
    names = [f"{group}{number}" for group in "abcd" for number in range(10, 30)]
    (kind,) = compare([line(name, 1) for name in names], [line(name, 2) for name in names]).kinds
    assert [name[0] for name in kind.more] == list("abcd")
    assert not {kind.example.input, kind.unlike.input} & set(kind.more)


def test_a_line_that_is_only_partly_fixed_is_listed_among_those_that_are_still_wrong():
    behaviour = compare([line("a", 1, {"x": False, "y": False})], [line("a", 2, {"x": True, "y": False})])
    assert "] partly fixed, 1 input" in wording.still_wrong(behaviour)
    assert wording.fixed(behaviour) == ""


def test_a_kind_keeps_its_id_for_other_inputs():
    one, other = (compare([line(name, [])], [line(name, [name])]).kinds[0] for name in "ab")
    assert one.id == other.id


def test_a_huge_output_is_shown_where_it_differs():
    before, after = ("x" * 500_000 + middle + "y" * 500_000 for middle in ("OLD", "NEW"))
    example = compare([line("a", before)], [line("a", after)]).kinds[0].example
    assert ("OLD" in example.before, "NEW" in example.after, len(example.after) < 500) == (True, True, True)


def test_properties_named_after_their_inputs_give_a_bounded_number_of_kinds():
    first, patched = ([line(n, 0, {f"case {n}": holds}) for n in range(100)] for holds in (True, False))
    kinds = compare(first, patched).kinds
    assert (len(kinds), sum(kind.count for kind in kinds)) == (grouping.MAX_KINDS, 100)


@pytest.mark.parametrize(("limit", "value"), [("MAX_LINES", 3), ("MAX_BYTES", 3 * len(line(0, 0)))])
def test_output_past_a_limit_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(lines, limit, value)
    assert len(list(lines.read([line(0, 0)] * 3))) == 3
    with pytest.raises(lines.Unusable):
        list(lines.read([line(0, 0)] * 4))


@pytest.mark.parametrize(
    ("before", "after", "shape"),
    [
        ([1], "RangeError: too many", "a list becomes RangeError"),
        ({"error": "KeyError: 1"}, {"error": "KeyError: 2", "at": 1}, "the message of KeyError differs"),
        ({"a": [1, 2]}, {"a": [2, 1]}, "in one member, a list is reordered"),
        ({"a": 1}, {"a": 1, "b": 2}, "keys are added"),
        ("a b", "a  b\n", "only white space differs"),
        ([1], [True], "in one member, an integer becomes a boolean"),
        (1, 1.0, "an integer becomes a decimal"),
        ("KeyError: 1", "KeyError: 1", "the same KeyError"),
        ([1], [1], "the output is the same"),
    ],
)
def test_a_difference_has_a_shape(before, after, shape):
    assert shape_of(json.dumps(before), json.dumps(after)) == shape


def test_a_mend_is_asked_about_only_where_the_comparison_with_the_project_is_silent():
    states = {
        "restored": [(1, None), (2, None), (1, None)],
        "changed only now": [(1, None), (1, None), (2, None)],
        "changed again": [(1, None), (2, None), (3, None)],
        "fix lost": [(1, False), (2, True), (1, False)],
    }
    first, earlier, mended = ([line(name, *rows[n]) for name, rows in states.items()] for n in range(3))
    kinds = comparing.compare_mend(baseline(first), lines.read(earlier), lines.read(mended))
    assert sorted(kind.example.input for kind in kinds) == ["changed again", "fix lost"]
