"""What a run costs, and what happens as its budget runs out."""

import json
from pathlib import Path

import pytest
from desk import denial, said, silent, spawns, specific
from lab import bills

from beeteam.engine.starting.request import parse_budget
from beeteam.engine.supervision.budget import history
from beeteam.errors import Refusal
from beeteam.guard.tokens import HOOK_BYTES
from beeteam.store import metrics


def row(message, tokens, **usage):
    return json.dumps({"type": "assistant", "message": {"id": message, "usage": {"output_tokens": tokens, **usage}}})


def write(path, *lines, end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("\n".join(lines) + end)


def begin(desk):
    """A run with a budget of 1,000 tokens. Returns its worker, and the worker's transcript."""
    desk.type(f"/team:debug {bills.SYMPTOM} --without live-test,review-security --budget 1000")
    who = desk.spawn("investigate")
    return who, Path(desk.home, "lead/subagents", f"agent-{who['agent_id']}.jsonl")


def read(desk, who):
    return desk.use("Read", who, file_path="README.md")


def test_each_message_counts_once_and_cache_reads_count_apart(desk):
    who, transcript = begin(desk)
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 5000}
    write(transcript, row("a", 1, **usage), row("a", 7, **usage))
    assert silent(read(desk, who))
    write(transcript, row("a", 7, **usage), row("b", 3))
    step = desk.status()["steps"]["investigate"]
    assert (step["tokens"], step["cache_reads"]) == (40, 5000)


def test_a_half_written_line_counts_when_it_is_whole(desk):
    _, transcript = begin(desk)
    write(transcript, row("a", 50)[:-5], end="")
    assert desk.status()["tokens"] == 0
    write(transcript, row("a", 50)[-5:])
    assert desk.status()["tokens"] == 50


def test_the_lead_counts_from_the_start_of_the_run(desk):
    write(desk.home / "lead.jsonl", row("before", 9000))
    begin(desk)
    write(desk.home / "lead.jsonl", row("during", 30))
    assert desk.status()["lead_tokens"] == 30


def test_a_meter_that_a_crash_emptied_does_not_bill_what_the_lead_did_before_the_run(desk):
    write(desk.home / "lead.jsonl", row("before", 9000))
    begin(desk)
    (desk.folder() / "usage/meter.json").write_bytes(b"")
    assert desk.status()["tokens"] == 0


def test_a_hook_reads_a_bounded_part_of_a_large_transcript_and_status_reads_it_all(desk):
    who, transcript = begin(desk)
    meter = desk.folder() / "usage/meter.json"
    write(transcript, *[json.dumps("x" * 1000)] * (4 * HOOK_BYTES // 1000), row("last", 5))
    read(desk, who)
    assert 0 < json.loads(meter.read_text())["transcripts"][str(transcript)]["offset"] < HOOK_BYTES + 2000
    assert desk.status()["tokens"] == 5


def test_a_worker_is_warned_once_at_80_percent_and_denied_at_100(desk):
    who, transcript = begin(desk)
    write(transcript, row("a", 799))
    assert silent(read(desk, who))
    write(transcript, row("b", 1))
    assert "Wrap up" in specific(read(desk, who), "additionalContext")
    write(transcript, row("c", 199))
    assert silent(read(desk, who))
    write(transcript, row("d", 1))
    assert "budget is spent" in denial(read(desk, who))
    assert not denial(desk.send(who))
    assert desk.states()["investigate"] == "done"


def test_no_step_starts_on_a_spent_budget_until_the_user_raises_it(desk):
    who, transcript = begin(desk)
    write(transcript, row("a", 1000))
    desk.send(who)
    found = desk.stop()
    assert "/team:resume --budget" in said(found)
    assert spawns(found) == []
    assert denial(desk.use("Agent", prompt="Step: consolidate"))
    assert "Raise it" in said(desk.type("/team:resume"))
    assert spawns(desk.type("/team:resume --budget 5k")) == ["consolidate"]
    desk.send(desk.spawn("consolidate"))
    desk.stop()
    assert metrics.read(desk.project)[0][-1].extra["tokens_measured"] == "1000"


def test_a_worker_is_warned_again_at_80_percent_of_a_raised_budget(desk):
    who, transcript = begin(desk)
    write(transcript, row("a", 800))
    read(desk, who)
    desk.type("/team:resume --budget 10k")
    write(transcript, row("b", 7200))
    assert "Wrap up" in specific(read(desk, who), "additionalContext")


def test_the_median_of_complete_measured_runs_stands_beside_the_estimate(desk):
    assert history(desk.project, "debug") == ""
    earlier = [("debug", "success", tokens) for tokens in (1000, 2000, 90000, 0)]
    for recipe, result, tokens in [*earlier, ("debug", "abandoned", 5), ("audit", "success", 5)]:
        extra = {"tokens_measured": tokens}
        metrics.append(desk.project, command=recipe, team_size=3, result=result, tokens_estimated=1, extra=extra)
    assert "(median of 3 earlier runs: 2,000)" in said(desk.type(f"/team:debug {bills.SYMPTOM}"))


@pytest.mark.parametrize("given", ["1500000", "1,500,000", "1_500_000", "1500k", "1.5m", "1.5M"])
def test_a_budget_is_read_as_people_write_it(given):
    assert parse_budget(given) == 1_500_000


@pytest.mark.parametrize("given", ["", "0", "0k", "-5", "1.5", "1,50", "1e6", "inf", "k", "²", "9" * 5000], ids=len)
def test_anything_else_is_no_budget(given):
    with pytest.raises(Refusal, match="--budget takes a number"):
        parse_budget(given)
