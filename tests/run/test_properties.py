"""The machine over random step graphs, with events in any order and with duplicates."""

import dataclasses
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.run import events, schedule
from beeteam.run.events.registry import decode, encode
from beeteam.run.gates import review_gates
from beeteam.run.recipe import Gate, Repeat, ResolvedRecipe, Step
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
    """Plays the engine: it starts only what is due, and any other event may come again."""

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
        for _ in range(1000):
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


# Steps that come more than once: `each`, review gates, `repeat`, engine steps, lanes, and the user's redo.

LOOP_KINDS = ["start"] * 6 + ["accept"] * 6 + ["fail", "lose", "deliver", "redo", "reopen", "move_tip"]
loop_moves = st.lists(st.tuples(st.sampled_from(LOOP_KINDS), st.integers(0, 59)), min_size=10, max_size=60)


@st.composite
def looping_openings(draw):
    """A log's first events. The steps that each bug gets of its own stand together, as in a recipe."""
    names = [f"s{number}" for number in range(draw(st.integers(3, 7)))]
    first = draw(st.integers(0, len(names)))
    per_bug, steps, ancestors = names[first : first + draw(st.integers(0, 3))], {}, {}
    for at, name in enumerate(names):
        after = [earlier for earlier in names[:at] if draw(st.booleans())]
        ancestors[name] = set(after).union(*(ancestors[earlier] for earlier in after))
        assigners = [n for n in after if steps[n].role and not steps[n].each and (n in per_bug) <= (name in per_bug)]
        kinds = [{}, {"gates": ["review"]}, {"once": True}, {"role": "", "action": "checks"}]
        kinds += [{"each": assigner} for assigner in assigners[:1]] * 2
        kinds += [{"when": {"outcome": {n: ["done"]}}} for n in assigners[:1]]
        steps[name] = Step(
            name, **{"role": "scout", "after": after, "per_bug": name in per_bug, **draw(st.sampled_from(kinds))}
        )
    for name, step in steps.items():
        later = [n for n in names if name in ancestors[n] and (n in per_bug) <= (name in per_bug)]
        senders = draw(st.lists(st.sampled_from(later), max_size=2, unique=True)) if later and step.role else []
        whens = [draw(st.sampled_from([None, {"outcome": {sender: ["gap", "failed"]}}])) for sender in senders]
        repeat = [Repeat(draw(st.integers(1, 2)), [sender], when) for sender, when in zip(senders, whens)]
        steps[name] = dataclasses.replace(step, repeat=repeat)
    roles, gates = {"scout": Role("scout", reviewer=True)}, {"review": Gate(review=True)}
    opened = {"type": "opened", "at": 0, "run": "bee-random", "task": "", "seat": {}, "forced": {}}
    opened["plan"] = dump(ResolvedRecipe("random", list(steps.values()), roles, gates=gates))
    opened["settings"] = {"max_workers": draw(st.integers(1, 4))}
    bugs = [{"id": f"b{number}", "title": ""} for number in range(draw(st.integers(1, 3)))]
    return opened, {"type": "bugs_found", "bugs": bugs}


class LoopingPlay(Play):
    def __init__(self, opening, moves):
        self.log, self.run = [opening[0]], events.replay([opening[0]])
        self.add(opening[1])
        self.settle()
        for kind, pick in moves:
            self.move(kind, pick)

    def move(self, kind, pick):
        getattr(self, kind)(pick)
        self.settle()
        for name, progress in self.run.steps.items():
            if progress.state == "running":
                assert all(self.run.steps[earlier].settled for earlier in self.run.ancestors(name)), "an early start"
            for number, repeat in enumerate(progress.step.repeat):
                assert progress.repeats[str(number)] <= repeat.times

    def pick(self, pick, *states):
        """A list of one step that is in one of the states, or of none."""
        found = [name for name, progress in self.run.steps.items() if progress.state in states]
        return found[pick % max(len(found), 1) :][:1]

    def start(self, pick):
        if due := [*schedule.due(self.run), *schedule.due_jobs(self.run)]:
            step = due[pick % len(due)]
            kind = "job_started" if self.run.steps[step].step.action else "spawned"
            self.add({"type": kind, "step": step, "call": "", "label": step, "pid": 1})

    def accept(self, pick):
        for step in self.pick(pick, "running"):
            spec = self.run.steps[step].step
            if spec.action:
                found = {"outcomes": {"": "gap" if pick % 2 else "proved"}, "feedback": {"": "Mend it."}}
                self.add({"type": "job_done", "step": step, "summary": "", **found})
                return
            tasks = [{"id": name, "role": "", "task": "", "owns": [], "after": []} for name in "ab"[: pick % 3]]
            handoff = {"summary": "", "assignments": tasks, "approves": True, "stays": bool(spec.repeat)}
            self.add({"type": "accepted", "step": step, **handoff})

    def fail(self, pick):
        for step in self.pick(pick, "running"):
            self.add({"type": "failed", "step": step, "reason": ""})

    def lose(self, pick):
        for step in self.pick(pick, "running"):
            progress = self.run.steps[step]
            self.add(
                {"type": "job_lost" if progress.step.action else "respawned", "step": step, "worker": progress.worker}
            )

    def deliver(self, _):
        for worker in [worker for worker in self.run.workers.values() if worker.mail]:
            self.add({"type": "delivered", "worker": worker.name})

    def redo(self, pick):
        for step in self.pick(pick, "running", "done", "failed", "skipped"):
            self.add({"type": "redone", "step": step, "why": ""})
            assert not any(self.run.steps[later].settled for later in self.run.descendants(step))

    def reopen(self, pick):
        for step in self.pick(pick, "done"):
            self.reopen_with_later([step])

    def move_tip(self, _):
        self.add({"type": "tip_moved", "head": f"commit-{len(self.log)}"})
        gated = [name for name, p in self.run.steps.items() if p.step.gates and p.state == "done"]
        assert not gated or review_gates(self.run)["review"]["state"] == "open"
        self.reopen_with_later(gated)

    def reopen_with_later(self, steps):
        later = {name for step in steps for name in self.run.descendants(step)}
        for name in [*steps, *(name for name in sorted(later) if self.run.steps[name].state in ("running", "done"))]:
            self.add({"type": "reopened", "step": name, "reason": ""})

    def finish(self):
        """Every check finds a gap, so each repeat is used to its bound."""
        for _ in range(2000):
            if schedule.all_settled(self.run):
                return
            self.move("start", 0)
            assert self.pick(0, "running"), "the run is stuck"
            self.move("accept", 5)
        raise AssertionError("the run never ends")


@seeded
@given(looping_openings(), loop_moves)
def test_a_run_with_loops_ends_within_its_bounds_and_replays_to_the_same_state(opening, moves):
    play = LoopingPlay(opening, moves)
    play.finish()
    assert [worker.name for worker in play.run.workers.values() if worker.needed] == []
    assert events.replay(json.loads(json.dumps(play.log))) == play.run


@seeded
@given(looping_openings(), loop_moves)
def test_a_cancelled_run_with_loops_ends_at_once_and_needs_no_worker(opening, moves):
    play = LoopingPlay(opening, moves)
    play.add({"type": "cancelled"})
    play.settle()
    assert schedule.all_settled(play.run)
    assert schedule.due(play.run) == schedule.due_jobs(play.run) == []
    assert [worker.name for worker in play.run.workers.values() if worker.needed] == []
