import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam import shell
from beeteam.guard.commands.shell_targets import of_line
from beeteam.guard.permission_rules import first_hit

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
LINES = st.lists(st.sampled_from([*"ab \t\n;&|()<>'\"`$\\{}#*~=-", "$(", "<<", "env ", "sh -c ", "cd "])).map("".join)


@pytest.mark.parametrize(
    "form",
    [
        "uv run {}",
        "uv --quiet run --with x -p 3.12 -- {}",
        "uv tool run --from x {}",
        "env -u X {}",
        "A=1 env -i B=2 /bin/{}",
        "npx -y -p x {}",
        "npm exec -- {}",
        "pnpm --filter web exec {}",
        "yarn dlx {}",
        "poetry run {}",
        "conda run -n x {}",
        "bundle exec {}",
        "sudo -u me nice -n 5 timeout -s KILL 5 {}",
        "if true; then {}; fi",
        "uv run bash -lc '{}'",
        "sh <<'END'\n{}\nEND",
        "eval {}",
        "watch -n 1 '{}'",
        "env -S '{}'",
        'echo "${{x:-$({})}}"',
        "find . -exec {} \\;",
    ],
)
def test_deny_rules_and_tracing_both_see_behind_a_wrapper(form):
    line = form.format("rm a.py")
    assert first_hit(["Bash(rm:*)"], "Bash", {"command": line}, "/project", "/project")
    assert of_line(line, "/project") == ["/project/a.py"]


@pytest.mark.parametrize("line", ["uv add rm", "command -v rm", "pnpm rm a", "echo uv run rm", "python a.py -m rm"])
def test_a_word_that_is_not_run_is_no_command(line):
    assert not first_hit(["Bash(rm:*)"], "Bash", {"command": line}, "/project", "/project")


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd a && cd b; make", "/p/a/b"),
        ("(cd a; true); make", "/p"),
        ("cd a; (true; (make))", "/p/a"),
        ("echo $(cd a); make", "/p"),
        ("cd a; cd -; make", "/p"),
        ("cd /q && sh -c 'cd a && make'", "/q/a"),
        ("env -C a make -C b", "/p/a"),
        ("uv run --directory=a make", "/p/a"),
        ("git -C a commit -C b", "/p/a"),
    ],
)
def test_the_folder_of_a_command_is_followed(line, folder):
    assert list(shell.calls(line, "/p"))[-1].cwd == folder


@pytest.mark.parametrize(
    "line",
    [
        *("", "a; b", "a;", "a &", "a | b", "a && b", "(a)", "a > b", "a 2>&1", "a >/dev/null", "a <<< b", "a # b"),
        *("a $(b)", "a `b`", "a <(b)", "a $B", 'a "$B"', "a ${B}", "a $'b'", "a *.py", "a {b,c}", "a ~", "a x=~/b"),
        *("a\nb", "a\n", "a 'b\nc'", "a\rb", "a\0", "a 'b", 'a "b', "a \\", "! a"),
    ],
    ids=ascii,
)
def test_anything_more_than_one_simple_command_has_no_simple_words(line):
    assert shell.simple_words(line) is None


@SEEDED
@given(st.lists(st.text(st.characters(min_codepoint=32, max_codepoint=300))))
def test_quoted_words_come_back_as_they_were(words):
    assert shell.simple_words(shlex.join(["run", *words])) == ["run", *words]


@SEEDED
@given(LINES)
def test_any_text_can_be_read_and_simple_words_are_those_that_bash_passes(line):
    list(shell.calls(line, "/p"))
    line = f"printf '%s\\0' first {line}"
    if words := shell.simple_words(line):
        assert subprocess.check_output(["bash", "-c", line], text=True).split("\0")[:-1] == words[2:]
