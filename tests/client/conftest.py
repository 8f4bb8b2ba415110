import contextlib

import pytest
from lab.team import KINDS, Team


@pytest.fixture
def make_team():
    """On the lead driver, unless a test names another, or None to let the plugin pick.

    The user has chosen to be asked each time, unless `consent` is True, or None for a project's first run.
    """
    with contextlib.ExitStack() as stack:

        def make(*arguments, consent=False, **options):
            team = stack.enter_context(Team(*arguments, **{"driver": "lead", **options}))
            if consent is not None:
                team.consent(given=consent)
            return team

        yield make


@pytest.fixture
def team(make_team):
    return make_team()


@pytest.fixture(params=KINDS)
def any_team(request, make_team):
    """Each kind of worker in turn."""
    return make_team(request.param)


@pytest.fixture(params=["in-process", "tmux", "flag-off"])
def attended_team(request, make_team):
    """Each kind of worker, with a user at the keyboard."""
    return make_team(request.param)
