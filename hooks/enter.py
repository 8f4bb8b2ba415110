"""Puts the plugin on the import path and hands over to it."""

import os
import sys

sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

from beeteam.guard.main import main  # noqa: E402

sys.exit(main())
