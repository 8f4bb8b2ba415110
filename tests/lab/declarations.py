"""Has the pinned client write out the types of its module API, which are its own and so are not kept here."""

import re
import shutil

from lab.client import CHECKOUT
from lab.model import use
from lab.team import Team

DECLARATIONS = CHECKOUT / ".clients/current/claude-code.d.ts"

if __name__ == "__main__" and not DECLARATIONS.exists():
    with Team("headless", plugin=None, settings={"permissions": {"allow": ["Skill"]}}) as team:

        def fetch(text, calls):
            if found := re.search(r"Base directory for this skill: (\S+)", text):
                shutil.copyfile(f"{found[1]}/types/claude-code.d.ts", DECLARATIONS)
            return None if team.lead.calls else [use("Skill", skill="plugin-authoring")]

        team.lead.drift = fetch
        team.type("hello")
        assert DECLARATIONS.exists(), team.account()
