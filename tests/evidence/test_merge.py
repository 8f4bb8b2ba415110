import pytest
from lab.bills import citation, finding, handoff

from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Handoff
from beeteam.evidence.merge import carry_over, same_fault

CHECK = {"command": "python -m bills 100 3", "expect": "99"}


def at(line, quote="each = total // people"):
    return [{**citation(quote, line), "end": line}]


LOST = finding("The remainder is lost", evidence=at(3))
ZERO = finding("Zero people divide by zero", "medium", at(3), fix="Refuse zero.")
UNTESTED = finding("No test has a remainder", "low", at(4, "return [each] * people"))


def carried(*findings, earlier=(), **more):
    return carry_over(Handoff(**handoff(*findings, **more)), {one.id: one for one in earlier}).findings


def test_an_id_outlasts_moved_lines_and_new_wording():
    assert carried(LOST)[0].id == carried(finding("Cents vanish", "low", at(40)))[0].id != carried(UNTESTED)[0].id


def test_findings_on_one_line_get_their_own_ids_whatever_their_order():
    lost, zero = carried(LOST, ZERO)
    assert lost.id != zero.id
    assert [one.id for one in carried(ZERO, LOST)] == [zero.id, lost.id]
    assert carried(ZERO, earlier=carried(LOST))[0].id != carried(LOST)[0].id
    assert same_fault(lost, carried(finding(LOST["title"], evidence=at(40)))[0])
    assert not same_fault(lost, zero)


def test_the_same_words_about_equal_lines_are_different_findings():
    assert len({one.id for one in carried(*(finding(evidence=at(line)) for line in (3, 30, 60)))}) == 3


def test_a_kept_finding_changes_only_in_what_is_named():
    lost, untested = earlier = carried(LOST, UNTESTED)
    kept = carried(earlier=earlier, keep=[lost.id, {"id": untested.id, "severity": "High"}])
    assert kept == [lost, untested.model_copy(update={"severity": "high"})]
    assert untested.severity == "low"


def test_a_merge_is_led_by_the_proved_finding_and_takes_nothing_from_a_refuted_one():
    lost, zero, untested = earlier = carried(LOST, ZERO, {**UNTESTED, "check": CHECK})
    lost.standing, untested.standing = "refuted", "proved"
    (one,) = carried(earlier=earlier, merge=[{"ids": [lost.id, zero.id, untested.id], "title": "Both"}])
    assert (one.id, one.standing, one.title, one.severity) == (untested.id, "proved", "Both", "medium")
    assert (one.absorbed, [item.line for item in one.evidence]) == ([zero.id], [4, 3])


def test_a_retyped_refuted_claim_stays_refuted_unless_it_brings_a_new_check():
    (lost,) = earlier = carried({**LOST, "check": CHECK})
    lost.standing = "refuted"
    again, other = carried({**LOST, "title": "Remainder lost!"}, ZERO, earlier=earlier)
    assert (again.id, again.standing, again.check, other.standing) == (lost.id, "refuted", lost.check, "quoted")
    (anew,) = carried({**LOST, "check": {**CHECK, "command": "python -m bills 10 3"}}, earlier=earlier)
    assert (anew.standing, anew.id == lost.id) == ("quoted", False)


@pytest.mark.parametrize(
    "given",
    [
        {"keep": ["f0"]},
        {"merge": [{"ids": ["f0"]}]},
        *({n: [{"id": "f0", "reason": "r"}]} for n in ("drop", "declined")),
    ],
)
def test_an_unknown_id_goes_back_with_those_that_there_are(given):
    earlier = carried(LOST)
    with pytest.raises(Malformed, match=f'no earlier finding has the id "f0".\nThe ids are {earlier[0].id}'):
        carried(earlier=earlier, **given)


def test_two_findings_of_one_handoff_may_share_a_check():
    assert len({one.id for one in carried({**LOST, "check": CHECK}, {**ZERO, "check": CHECK})}) == 2
