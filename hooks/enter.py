"""Puts the plugin on the import path and hands over to it."""

import os
import sys

sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

from beeteam.claude.hooks.dispatch import responder  # noqa: E402
from beeteam.guard.main import main  # noqa: E402

sys.exit(main(responder("".join(sys.argv[1:]))))
