"""`cargo nextest run`, by its JUnit report, which reporters/wrapper.sh asks for."""

from __future__ import annotations

import dataclasses
import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import cargo, junit
from beeteam.proof.runners.reporting import Reporting


class Nextest:
    name = "nextest"
    call = re.compile(r"(?<![\w.=-])cargo(?: \+\S+)? nextest (?:run|r)(?=\s|$)")
    takes_path = r"-.*"
    suffixes: tuple[str, ...] = (".rs",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        configured = [path for path in reporting.reports if path.match("nextest/*/*.xml")]  # The project's config wins.
        reports = [*configured, *sorted(reporting.folder.glob("nextest-*.xml"))]
        sources = cargo.sources(reporting.root) if reports else []
        tests = [_placed(test, sources) for path in reports for test in junit.parse(path.read_bytes(), reporting.root)]
        return sorted(tests, key=lambda test: test.name)

    def select(self, tests: list[NamedResult]) -> list[str]:
        if not all(test.title for test in tests):
            return []
        names = (re.sub(r" \(\d+\)$", "", test.title).partition("::")[2] for test in tests)
        return ["-E", " | ".join(f"test(={name})" for name in names)]


def _placed(test: NamedResult, sources: list[str]) -> NamedResult:
    """nextest names a test by its crate, then its program unless that is the library, then its path in there."""
    crate, _, path = test.title.partition("::")
    program, _, inner = path.partition("::")
    top = "src/lib.rs"
    if "/" in program:
        top = "src/main.rs"
        path = inner
    elif inner and any(source.endswith((f"/tests/{program}.rs", f"/tests/{program}/main.rs")) for source in sources):
        top = f"tests/{program}.rs"
        path = inner
    return dataclasses.replace(test, file=cargo.module_file(top, path, sources), title=f"{crate}::{path}")
