from beeteam.proof.change import noticing, own_tests
from beeteam.proof.change.noticing import Effect, SourcePart
from beeteam.proof.parts import parts_of, taken_back
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult, SuiteRun

BEFORE = b'package p\n\nimport (\n\t"os"\n)\n\nfunc A() {\n\tos.Exit(1)\n}\n\nfunc B() int {\n\treturn 1\n}\n'
AFTER = (
    BEFORE.replace(b'\t"os"', b'\t"fmt"\n\t"os"').replace(b"\tos.", b"\tfmt.Println()\n\tos.").replace(b"n 1", b"n 2")
)


def ran(code, **outcomes):
    return SuiteRun("suite", code, "", tests=[NamedResult("t.py", name, outcome) for name, outcome in outcomes.items()])


def source_parts():
    lines = AFTER.decode().splitlines(keepends=True)
    parts = parts_of("p.go", BEFORE, AFTER)
    return [SourcePart("p.go", part, "".join(lines[part.span.start : part.span.stop])) for part in parts]


def test_an_import_and_its_only_use_are_judged_together():
    def take_back(group):
        text = taken_back(AFTER, [one.part for one in group])
        if text.count(b"fmt") == 1:
            return Effect("unbuilt", "p.go:4:2: undefined or unused: fmt")
        return Effect("unnoticed" if b"return 2" in text else "noticed")

    assert [one.part.line for one in noticing.search(source_parts(), take_back).untested] == [4, 9]


def test_all_parts_together_give_the_old_file():
    assert taken_back(AFTER, parts_of("p.go", BEFORE, AFTER)) == BEFORE


def test_each_new_declaration_is_a_part():
    added = b"import os\n\n\ndef a():\n    x = 1\n\n    return x\n\n\n@cache\ndef b():\n    return 2\n"
    assert [part.line for part in parts_of("new.py", None, added)] == [1, 4, 10]


def test_a_flaky_test_notices_nothing():
    assert noticing.effect_of(ran(0, a=PASSED), ran(1, a=FAILED), flaky=["t.py::a"]).kind == "unnoticed"
    assert noticing.effect_of(ran(0, a=PASSED), ran(1, a=FAILED)).kind == "noticed"


def test_a_test_that_is_skipped_without_the_source_proves_nothing():
    with_source = ran(0, new=PASSED)
    assert own_tests.shown(with_source, ran(0, new=SKIPPED), with_source.tests).proving == []


def test_of_a_file_that_cannot_load_only_the_new_tests_prove():
    with_source = ran(0, new=PASSED, old=PASSED)
    without = SuiteRun("suite", 2, "", tests=[NamedResult("t.py", "", BROKEN)])
    assert own_tests.shown(with_source, without, with_source.tests[:1]).proving == ["t.py::new"]
