import jsonschema
import pytest
from shelf import asked, found, plan, recipe

from beeteam.catalog.schemas import schemas
from beeteam.run.recipe import Repeat

AGAIN = {"after": ["prove"], "when": {"outcome": {"prove": ["gap", "regression"]}}, "times": 2}
STEPS = [
    {"id": "solve", "role": "debugger", "returns": ["check", "findings"], "per_bug": True, "repeat": AGAIN},
    {"id": "prove", "run": "checks", "after": "solve"},
    {"id": "doubt", "role": "debugger", "each": "solve.findings", "blind": True, "once": True, "split": True},
    {
        "id": "sum-up",
        "role": "debugger",
        "after": ["prove", "doubt"],
        "when": {"outcome": {"solve": "Done"}},
        "copy": False,
        "merges": True,
        "repeat": [{"for": "review", "times": 0}, {"for": "plan", "times": 10}],
    },
]
FIELDS = {"roles": ["debugger"], "about": "bugs", "copy": True, "quick": ["solve"], "steps": STEPS}


def step(name="a", **fields):
    return {"id": name, "role": "architect", **fields}


def test_a_recipe_with_one_role_and_engine_steps_is_resolved(desk):
    recipe(desk, **FIELDS)
    assert asked(desk, "validate", "crew") == {"errors": [], "warnings": []}
    made = plan(desk)
    solve, prove, doubt, sum_up = made.steps
    assert (made.about, made.quick) == ("bugs", ["solve"])
    assert [one.copy for one in made.steps] == [True, False, True, False]
    assert solve.per_bug and solve.repeat == [Repeat(2, ["prove"], AGAIN["when"])]
    assert (prove.action, prove.role) == ("checks", "")
    assert (doubt.each, doubt.over, doubt.after) == ("solve", "findings", ["solve"])
    assert doubt.blind and doubt.once and doubt.split and sum_up.merges
    assert sum_up.when == {"outcome": {"solve": ["done"]}}
    assert sum_up.repeat == [Repeat(0, cause="review"), Repeat(10, cause="plan")]


def test_copy_and_quick_hold_for_the_steps_of_a_topology(desk):
    recipe(desk, topology="pipeline", copy=True, quick="reviewer")
    assert [one.copy for one in plan(desk).steps] == [True, True]


def test_describe_says_what_each_step_does(desk):
    recipe(desk, **FIELDS)
    shown = desk.cli("describe", "crew").out
    for words in (
        "quick: solve",
        "in a copy; for each bug; again up to 2 times after prove if prove is gap/regression",
        "(engine: checks)",
        "one for each finding of solve",
        "if solve is done",
    ):
        assert words in shown


def test_the_published_schema_takes_the_syntax_and_refuses_an_unknown_action():
    validator = jsonschema.Draft202012Validator(schemas()["recipe"])
    named = {"name": "crew", "description": "A crew.", **FIELDS}
    validator.validate(named)
    assert not validator.is_valid({**named, "steps": [{"id": "a", "run": "pytest"}]})


@pytest.mark.parametrize(
    ("steps", "check", "words"),
    [
        ([{"id": "a", "run": "check"}], "schema", 'Did you mean "checks"?'),
        ([step(run="bisect", copy=True)], "schema", "takes no role or copy"),
        ([step(when={"mentions": "slow", "late": True})], "schema", "only with flag"),
        ([step(returns="chek")], "schema", 'Did you mean "check"?'),
        ([step(), step("b", each="a.finding")], "schema", '"a.findings"'),
        ([step(returns="findings"), {"id": "b", "each": "a.findings"}], "schema", "role is needed"),
        ([step(), step("b", each="a.findings")], "topology", "returns: [findings]"),
        ([step("solve"), step("b", each="solv.findings")], "topology", 'Did you mean "solve"?'),
        ([step(), step("b", after="a", when={"outcome": {"a": "prooved"}})], "schema", 'Did you mean "proved"?'),
        ([step(), step("b", after="a", when={"outcome": {"a": []}})], "schema", "not an empty one"),
        ([step(), step("b", when={"not": {"outcome": {"a": "done"}}})], "topology", "not an earlier step"),
        ([step("solve"), step("b", when={"outcome": {"solv": "done"}})], "topology", 'Did you mean "solve"?'),
        ([step(repeat={"for": "review"})], "schema", 'times" is required'),
        ([step(repeat={"for": "review", "times": 11})], "schema", "less than or equal to 10"),
        ([step(repeat={"for": "reviews", "times": 1})], "schema", 'Did you mean "review"?'),
        ([step(repeat={"for": "plan", "times": 1, "aftr": "b"})], "schema", 'Did you mean "after"?'),
        ([step(repeat={"times": 1})], "schema", "one of after and for"),
        ([step(repeat={"for": "plan", "times": 1, "when": {"flag": "x"}})], "schema", "only with after"),
        ([step(repeat=[{"for": "plan", "times": n} for n in (1, 2)])], "schema", "the same for"),
        ([step(repeat={"after": "b", "times": 1}), step("b")], "topology", "does not come after it"),
        ([step(repeat={"after": "z", "times": 1})], "topology", "not a step"),
        (
            [step(repeat={**AGAIN, "after": "b"}), step("b", after="a"), step("prove", after="b")],
            "topology",
            "not an earlier step",
        ),
    ],
)
def test_a_step_that_cannot_work_is_refused(desk, steps, check, words):
    recipe(desk, steps=steps)
    assert words in found(desk, "errors", check)


def test_quick_names_only_workers_steps(desk):
    recipe(desk, **{**FIELDS, "quick": ["solv", "prove"]})
    errors = found(desk, "errors", "topology")
    assert 'Did you mean "solve"?' in errors and 'keeps "prove"' in errors


def test_a_flag_that_no_earlier_step_can_raise_warns(desk):
    when = {"flag": "performance"}
    recipe(desk, steps=[step(when=when), step("b", after="a", when=when), step("c", when={**when, "late": True})])
    assert plan(desk).steps[2].when == {"flag": "performance", "late": True}
    (warning,) = found(desk, "warnings", "topology").splitlines()
    assert 'step "a" comes after no step' in warning
