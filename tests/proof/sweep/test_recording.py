"""A sweep's output is kept whole, and apart from what it prints on stderr."""

from beeteam.proof.orders import Order, carry_out
from beeteam.proof.recording import recorded
from beeteam.proof.sweep.lines import MAX_BYTES


def record(command, timeout, file):
    return carry_out(recorded(Order(command, str(file.parent), timeout), file))


def test_stdout_goes_to_the_file_and_the_exit_code_is_the_commands(tmp_path):
    file = tmp_path / "it's here"
    ran = record("printf 'a'; echo warning >&2; echo \"b\"; exit 7 # done", 60, file)
    assert (ran.code, ran.output, file.read_text()) == (7, "warning\n", "ab\n")


def test_a_command_that_prints_without_end_is_stopped_at_the_limit(tmp_path):
    ran = record("yes", 60, tmp_path / "lines")
    assert ran.code is not None
    assert MAX_BYTES < (tmp_path / "lines").stat().st_size < 1.1 * MAX_BYTES


def test_what_was_printed_before_a_hang_is_kept(tmp_path):
    ran = record("echo early; sleep 60", 1, tmp_path / "lines")
    assert (ran.code, (tmp_path / "lines").read_text()) == (None, "early\n")
