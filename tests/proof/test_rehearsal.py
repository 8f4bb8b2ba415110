from hypothesis import given, seed
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from beeteam.proof import rehearsal
from beeteam.proof.results import BROKEN, FAILED, PASSED, NamedResult, SuiteRun


def ran(code, **outcomes):
    return SuiteRun("suite", code, "", tests=[NamedResult("", name, outcome) for name, outcome in outcomes.items()])


def test_a_test_that_passes_once_is_not_in_doubt():
    assert rehearsal.doubtful([ran(1, a=FAILED, b=FAILED), ran(1, a=PASSED, b=FAILED)]) == ["b"]


def test_a_file_that_fails_to_load_only_once_is_not_in_doubt():
    assert rehearsal.doubtful([ran(1, file=BROKEN), ran(0, a=PASSED)]) == []


def test_a_suite_that_names_no_test_is_judged_by_its_exit_code():
    assert rehearsal.doubtful([ran(1), ran(1)]) == [rehearsal.WHOLE_SUITE]
    assert rehearsal.gained([ran(1), ran(1)], ran(0)) == [rehearsal.WHOLE_SUITE]
    assert rehearsal.gained([ran(1), ran(0)], ran(0)) == []


@seed(1)
@given(st.sets(st.integers(0, 19), min_size=1), st.integers(0, 200))
def test_what_is_left_always_suffices_and_with_enough_tries_is_the_least(numbers, tries):
    needed, tried = {str(number) for number in numbers}, []

    def suffice(paths):
        tried.append(paths)
        return needed <= set(paths)

    left = set(rehearsal.fewest([str(number) for number in range(20)], suffice, tries))
    assert len(tried) <= tries
    assert left == needed if len(tried) < tries else left >= needed


@seed(1)
@given(st.text("ab*?[]! #\\", min_size=1, max_size=5))
def test_a_pattern_matches_just_its_path(name):
    spec = GitIgnoreSpec.from_lines([rehearsal.pattern_for(name + "c")])
    assert [path for path in (name + "c", "zc", f"d/{name}c") if spec.match_file(path)] == [name + "c"]
