import re
from concurrent.futures import ThreadPoolExecutor

from beeteam.store import metrics

LINE = "2026-04-25T10:00:00Z | command=debug | team_size=3 | result=success | tokens_estimated=240000 | extra="


def log(root, command="debug", size=3, result="success", **extra):
    metrics.append(root, command=command, team_size=size, result=result, tokens_estimated=size * 80_000, extra=extra)


def write(root, text):
    (root / ".bee").mkdir()
    (root / metrics.LOG).write_bytes(text.encode())


def test_a_run_is_one_line(tmp_path):
    log(tmp_path, run="bee-debug-2026-04-25-a3f", findings=2)
    time, rest = (tmp_path / metrics.LOG).read_text().split(" ", 1)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time)
    assert rest == LINE.split(" ", 1)[1] + "run=bee-debug-2026-04-25-a3f,findings=2\n"


def test_no_value_can_break_the_line(tmp_path):
    odd = "a | b,c=d\r\n%20é\u2028 "
    log(tmp_path, command=odd, **{odd: odd})
    [entry], torn = metrics.read(tmp_path)
    assert (entry.command, entry.extra, torn) == (odd, {odd: odd}, 0)


def test_a_missing_log_is_empty(tmp_path):
    assert metrics.read(tmp_path) == ([], 0)


def test_a_bom_crlf_and_blank_lines_are_not_torn(tmp_path):
    write(tmp_path, f"\ufeff{LINE}\r\n\r\n  \n{LINE}")
    assert metrics.read(tmp_path) == ([metrics.Entry("2026-04-25T10:00:00Z", "debug", 3, "success", 240000, {})] * 2, 0)


def test_a_torn_line_is_counted_and_does_not_spoil_the_next(tmp_path):
    write(tmp_path, f"{LINE}run=a,back\n{LINE[:50]}{LINE}\n{LINE[:50]}")
    log(tmp_path, run="a")
    entries, torn = metrics.read(tmp_path)
    assert ([entry.extra for entry in entries], torn) == ([{"run": "a"}], 3)


def test_the_totals_count_only_teammates_as_subagents_avoided(tmp_path):
    log(tmp_path, size=1)
    log(tmp_path, size=2, result="abandoned", backend="teammates")
    log(tmp_path, size=4, result="degraded", backend="subagents")
    assert metrics.totals(metrics.read(tmp_path)[0]) == {
        "team_runs": 3,
        "team_runs_succeeded": 1,
        "team_token_cost_total": 560_000,
        "subagent_runs_avoided": 3,
    }


def test_200_runs_that_are_each_appended_twice_at_once_are_each_logged_once(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda number: log(tmp_path, run=number // 2), range(400)))
    entries, torn = metrics.read(tmp_path)
    assert (sorted(int(entry.extra["run"]) for entry in entries), torn) == (list(range(200)), 0)


def test_suggestions_are_bullets_under_one_heading(tmp_path):
    metrics.suggest_team(tmp_path, "/team:debug", "bee-a", "above the\nceiling")
    metrics.suggest_team(tmp_path, "/team:debug", "bee-b", "one team already ran")
    heading, blank, first, second = (tmp_path / metrics.SUGGESTIONS).read_text().splitlines()
    assert (heading, blank) == ("# Teams that autonomous runs went without", "")
    assert re.fullmatch(r"- \S+Z `/team:debug` \(`bee-a`\): above the ceiling", first)
    assert second.endswith("(`bee-b`): one team already ran")
