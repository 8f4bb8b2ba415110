from __future__ import annotations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.evidence.observations import Call, Unobserved, confirm

CONFIRMED = "confirmed"
NOT_RUN = "no worker's transcript shows this command"
NOT_PRINTED = "it ran, but did not print this"
BILLS = "bills 100 3"
OUTPUT = "shares:\n\x1b[32m33 33 33\x1b[0m\r\nlost: -1 cent\ntook 0.25 s\n"
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def why_unobserved(calls, **claimed):
    try:
        confirm(calls, **claimed)
    except Unobserved as why:
        return str(why)
    return CONFIRMED


def why(*, ran: str = BILLS, printed: str = OUTPUT, command: str = BILLS, output: str = "33 33 33") -> str:
    return why_unobserved([Call("Bash", ran, printed)], command=command, tool=None, output=output)


@pytest.mark.parametrize(
    "ran",
    [
        "bills  100 \\\n  '3'",
        f"cd app && DEBUG=1 {BILLS} 2>&1 | tail -5",
        f"echo start; {BILLS} || true",
        f"# it's the repro\n(timeout 5 {BILLS}) # again",
        f"cat > notes <<'EOF'\nit's a note\nEOF\n{BILLS} 2>/dev/null",
    ],
)
@pytest.mark.parametrize("command", [BILLS, f"$ {BILLS}", f"`{BILLS}`"])
def test_what_surrounds_a_command_may_be_left_out(ran: str, command: str) -> None:
    assert why(ran=ran, command=command) == CONFIRMED
    assert why(ran=ran, command=ran) == CONFIRMED


@pytest.mark.parametrize(
    "ran",
    [
        "bills 100 30",
        f"{BILLS} --round",
        f"echo {BILLS}",
        f"echo 'x; {BILLS}; y'",
        f'printf "x\n{BILLS}\n"',
        f"echo x \\; {BILLS}",
        f"true # ; {BILLS}",
        f"cat <<EOF\n{BILLS}\nEOF",
    ],
)
def test_a_command_that_was_only_mentioned_or_differs_did_not_run(ran: str) -> None:
    assert why(ran=ran) == NOT_RUN


@pytest.mark.parametrize("command", [f"DEBUG=2 {BILLS}", f"{BILLS} | sort", f"sort; {BILLS}", "# nothing"])
def test_nothing_may_be_added_to_a_command(command: str) -> None:
    assert why(ran=f"DEBUG=1 {BILLS}; sort", command=command) == NOT_RUN


@pytest.mark.parametrize("output", [OUTPUT, "33  33\n33", "shares: … 0.25 s", "shares:\nlost: -1", "```\nlost\n```"])
def test_output_may_be_an_excerpt(output: str) -> None:
    assert why(output=output) == CONFIRMED


@pytest.mark.parametrize("output", ["33 33 3", "1 cent", "took 0", "25 s", "lost:\nshares:", "Shares", "...", ""])
def test_output_may_not_differ(output: str) -> None:
    assert why(output=output) == NOT_PRINTED


@pytest.mark.parametrize("printed", ["", "\n", "(Bash completed with no output)", "(No content)"])
def test_blank_output_holds_for_a_silent_command(printed: str) -> None:
    assert why(printed=printed, output="") == CONFIRMED
    assert why(ran="true", printed=printed, output="") == NOT_RUN


def test_command_and_output_must_come_from_the_same_call() -> None:
    calls = [Call("Bash", BILLS, "34 33 33"), Call("Bash", "echo 33 33 33", "33 33 33")]
    assert why_unobserved(calls, command=BILLS, tool=None, output="33 33 33") == NOT_PRINTED


@pytest.mark.parametrize(
    ("tool", "output", "reason"),
    [
        ("mcp__logs__search", '"errors": 12', CONFIRMED),
        ("mcp__logs__search", '"errors": 1', NOT_PRINTED),
        ("mcp__logs__tail", "12", "no worker's transcript shows this tool"),
        (None, "12", "it names no command or tool"),
    ],
)
def test_a_tool_is_observed_by_its_name(tool: str | None, output: str, reason: str) -> None:
    calls = [Call("mcp__logs__search", "", '{"errors":12}')]
    assert why_unobserved(calls, command=None, tool=tool, output=output) == reason


@seeded
@given(st.text("ab1 \n'\"\\;&|()<>$#`=-"), st.text())
def test_a_faithful_copy_always_holds(arguments: str, output: str) -> None:
    assert why(ran=f"bills {arguments} x", command=f"bills {arguments} x", printed=output, output=output) == CONFIRMED


@seeded
@given(st.integers(), st.integers())
def test_a_number_matches_only_itself(printed: int, claimed: int) -> None:
    assert (why(printed=f"total {printed}", output=str(claimed)) == CONFIRMED) == (printed == claimed)


SCRIPT = "from bills import split\nshares = split(100, 3)\nprint(*shares)"


@pytest.mark.parametrize(
    "command",
    [
        "python3 - <<'EOF'\nfrom bills import split\n...\nprint(*shares)\nEOF",
        "python3 - <<EOF\nshares = split(100, 3)\n# ... (1 line omitted)\nEOF",
        "python3 - <<'PY'\n(calls split for three people)\nPY",
        "python3 - <<'EOF' ... EOF",
        "python3 - <<'EOF' (calls split(100, 3))",
        "python3 - <<'EOF' shares = split(100, 3); print(*shares) EOF",
        "python3 - <<'EOF'\\nshares = split(100, 3)\\nEOF",
        "python3 - <<'EOF'",
    ],
)
def test_a_here_document_may_be_shortened(command: str) -> None:
    assert why(ran=f"cd app && python3 - <<'EOF' 2>&1 | tail\n{SCRIPT}\nEOF", command=command) == CONFIRMED


def test_a_script_in_an_argument_may_be_shortened() -> None:
    assert why(ran=f"python3 -c '{SCRIPT}'", command='python3 -c "… split(100, 3) …"') == CONFIRMED
    assert why(ran=f"python3 -c '{SCRIPT}'", command='python3 -c "… split(90, 3) …"') == NOT_RUN
    assert why(command="bills ... 3") == NOT_RUN


@pytest.mark.parametrize(
    "command",
    [
        "python3 - <<'EOF'\nshares = split(90, 3)\n...\nEOF",
        "python3 - <<'EOF' print(*shares); shares = split(100, 3) EOF",
        "node - <<'EOF' ... EOF",
    ],
)
def test_a_here_document_may_not_be_changed(command: str) -> None:
    assert why(ran=f"python3 - <<'EOF'\n{SCRIPT}\nEOF", command=command) == NOT_RUN
