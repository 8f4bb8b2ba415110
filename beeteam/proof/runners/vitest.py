"""vitest, which reports through reporters/vitest.mjs."""

from __future__ import annotations

import re

from beeteam.proof.runners.javascript import JavaScriptRunner


class Vitest(JavaScriptRunner):
    name = "vitest"
    call = re.compile(r"(?<![\w.=-])vitest(?:\.mjs)?(?: run)?(?=\s|$)")
