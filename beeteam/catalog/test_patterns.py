"""The one list of where projects keep their tests, as gitignore patterns. A recipe names it `<tests>` under `owns`."""

from __future__ import annotations

from collections.abc import Iterable

NAME = "<tests>"
# `owns` ignores letter case, so a pattern such as `*IT.java` would also take Audit.java.
_BY_LANGUAGE = {
    "any": "test/ tests/ Tests/ spec/ e2e/ testdata/ test_*.* *_test.* *_tests.* *_unittest.* *.test.* *.feature",
    "data": """test_data/ test-data/ test_fixtures/ test-fixtures/ *.golden *.approved.* /fixtures/**/*.txt
        /fixtures/**/*.json /fixtures/**/*.csv /fixtures/**/*.xml /fixtures/**/*.yml /fixtures/**/*.yaml""",
    "JavaScript": """__tests__/ __mocks__/ __snapshots__/ __fixtures__/ cypress/ *.cy.* *.test-d.ts *.snap
        *.spec.[jt]s *.spec.[cm][jt]s *.spec.[jt]sx *-spec.[jt]s spec.js test.[jt]s test.[cm][jt]s test.[jt]sx
        tests.[jt]s test-*.[jt]s test-*.[cm]js *-test.[jt]s *-test.[cm]js""",
    "Python": "conftest.py test.py tests.py",
    "Rust": "tests.rs test.rs",
    "JVM": """androidTest/ integrationTest/ commonTest/ testFixtures/ **/src/*Test/java/ **/src/*Test/kotlin/
        **/src/it/java/ *Test.java *Tests.java *Test.kt *Tests.kt *Test.scala *Spec.scala *Spec.groovy""",
    ".NET and Swift": "*.Test/ *.*Tests/ *Test.cs *Tests.cs *Tests.swift *.Tests.ps1",
    "others": "/t/ *_spec.rb *_spec.lua *Test.php *.phpt *Test.cpp *Spec.hs *_SUITE.erl *.bats *.tftest.hcl",
}
TEST_PATTERNS = tuple(pattern for patterns in _BY_LANGUAGE.values() for pattern in patterns.split())


def expanded(patterns: Iterable[str]) -> list[str]:
    """Returns the patterns, with the whole list in place of its name."""
    result: list[str] = []
    for pattern in patterns:
        if pattern.lower() == NAME:
            result += TEST_PATTERNS
        else:
            result.append(pattern)
    return result
