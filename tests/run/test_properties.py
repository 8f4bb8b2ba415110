"""The machine over random step graphs, with events in any order and with duplicates."""

import dataclasses
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.run import events, schedule
from beeteam.run.events.registry import decode, encode
from beeteam.run.recipe import ResolvedRecipe, Step
from beeteam.run.role import Role
from beeteam.run.stored import dump

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
flags = st.sampled_from(["performance", "architecture"])
words = st.lists(st.sampled_from(["slow", "leak", "crash"]), min_size=1, max_size=2)
leaves = st.one_of(
    st.fixed_dictionaries({"flag": flags}), st.fixed_dictionaries({"mentions": words}, optional={"confirm": flags})
)
conditions = st.one_of(
    leaves,
    st.fixed_dictionaries({"not": leaves}),
    st.dictionaries(st.sampled_from(["any", "all"]), st.lists(leaves, min_size=1, max_size=2), min_size=1, max_size=1),
)
KINDS = ["spawned"] * 3 + ["accepted"] * 3 + ["failed", "seen", "spawn_lost", "ended", "repeat"]
moves = st.lists(
    st.tuples(st.sampled_from(KINDS), st.integers(0, 20), st.lists(flags, max_size=2)), min_size=8, max_size=30
)


@st.composite
def openings(draw):
    names = [f"step-{number}" for number in range(draw(st.integers(2, 7)))]
    steps = [
        Step(name, "scout", after=[n for n in names[:at] if draw(st.booleans())], when=draw(st.none() | conditions))
        for at, name in enumerate(names)
    ]
    return {
        "type": "opened",
        "at": 0,
        "run": "bee-random",
        "task": " ".join(draw(words)),
        "plan": dump(ResolvedRecipe("random", draw(st.permutations(steps)), {"scout": Role("scout")})),
        "seat": {},
        "forced": draw(st.dictionaries(st.sampled_from(names), st.booleans(), max_size=1)),
        "settings": {"max_workers": draw(st.integers(1, 4))},
    }


class Play:
    """Drives the machine as a host does: it starts only what is due, and any other event may come again."""

    def __init__(self, opened, moves):
        self.log, self.run, self.starts = [opened], events.replay([opened]), []
        self.settle()
        for move in moves:
            self.move(*move)

    def add(self, event):
        event = decode(event) if isinstance(event, dict) else event
        self.log.append(encode(event, len(self.log)))
        event.apply(self.run, self.log[-1]["at"])

    def settle(self):
        for _ in range(100):
            if (event := schedule.consequence(self.run)) is None:
                return
            self.add(event)
        raise AssertionError("the consequences never end")

    def move(self, kind, pick, flags):
        run = self.run
        if kind == "repeat":
            self.repeat(pick)
        elif kind == "spawned":
            if due := schedule.due(run):
                step = due[pick % len(due)]
                assert all(run.steps[earlier].settled for earlier in run.ancestors(step)), "an early start"
                self.starts.append(step)
                self.add({"type": kind, "step": step, "call": "", "label": step})
        elif run.workers:
            worker = list(run.workers.values())[pick % len(run.workers)]
            if kind == "spawn_lost" and worker.kind == "unconfirmed" and run.steps[worker.step].state == "running":
                self.starts.remove(worker.step)
            facts = {"summary": "", "reason": "", "flags": flags, "facts": {}}
            self.add({"type": kind, "step": worker.step, "worker": worker.name, **facts})
        self.settle()
        assert sum(progress.state == "running" for progress in run.steps.values()) <= run.settings.max_workers

    def repeat(self, pick):
        again = [
            event
            for event in self.log
            if event["type"] in ("accepted", "failed") or (event["type"] == "spawned" and event["step"] in self.starts)
        ]
        if again:
            before = dataclasses.asdict(self.run)
            self.add(again[pick % len(again)])
            assert dataclasses.asdict(self.run) == before, "a duplicate changed the run"

    def finish(self):
        for _ in self.run.steps:
            self.move("spawned", 0, [])
            for step in [step for step, progress in self.run.steps.items() if progress.state == "running"]:
                self.add({"type": "accepted", "step": step, "summary": "", "flags": ["performance"]})
                self.settle()


@seeded
@given(openings(), moves)
def test_every_run_ends_and_no_step_starts_early_or_twice(opened, moves):
    play = Play(opened, moves)
    play.finish()
    assert schedule.all_settled(play.run)
    assert sorted(play.starts) == sorted(step for step, p in play.run.steps.items() if p.state != "skipped")
    for step, wanted in opened["forced"].items():
        assert (step in play.starts) == wanted
    for at, step in enumerate(play.starts):
        assert not set(play.run.ancestors(step)) & set(play.starts[at:])


@seeded
@given(openings(), moves)
def test_replaying_the_log_gives_the_same_state(opened, moves):
    play = Play(opened, moves)
    assert events.replay(json.loads(json.dumps(play.log))) == play.run


@seeded
@given(openings(), moves)
def test_a_cancelled_run_ends_at_once(opened, moves):
    play = Play(opened, moves)
    play.add({"type": "cancelled"})
    play.settle()
    assert schedule.all_settled(play.run)
    assert (schedule.due(play.run), schedule.outcome(play.run)) == ([], "abandoned")
