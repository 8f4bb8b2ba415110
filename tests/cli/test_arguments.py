import pytest

from beeteam.claude.slash.arguments import parse
from beeteam.engine.starting.request import Request
from beeteam.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", Request()),
        ("--no-team", Request(no_team=True)),
        ("--no-team it breaks --allow-main", Request("it breaks", allow_main=True, no_team=True)),
        (
            "--with a,b --without=c it breaks --with d",
            Request("it breaks", with_steps=["a", "b", "d"], without_steps=["c"]),
        ),
        ("it\n  breaks\n--without c", Request("it\n  breaks", without_steps=["c"])),
        ("passing --no-team breaks it", Request("passing --no-team breaks it")),
        ("--verbose breaks it", Request("--verbose breaks it")),
        ("--no-teams breaks it", Request("--no-teams breaks it")),
        ("configure fails on --with-ssl", Request("configure fails on --with-ssl")),
        ("--allow-main -- --with x breaks --no-team", Request("--with x breaks --no-team", allow_main=True)),
    ],
)
def test_flags_count_at_either_end_and_the_rest_is_the_task(typed, meant):
    assert parse(typed) == meant


@pytest.mark.parametrize("flag", ["--with", "--without"])
def test_a_flag_without_its_step_is_refused(flag):
    with pytest.raises(Refusal, match="needs the name of a step"):
        parse(flag)
