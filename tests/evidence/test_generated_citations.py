"""Seeded citations of real code: honest ones as models write them, and altered ones."""

import json
import random
import re
from collections import Counter, namedtuple

import pytest
from lab.bills import git
from lab.client import CHECKOUT

from beeteam.evidence.citations import Sources

Citation = namedtuple("Citation", "path line quote")
EACH_KIND = 40
C_LIKE = """
/* Adds up the {name} of one order. */
function total_{name}(order, rates) {{
  const rows = order.{name}.filter(row => row.active); // drafts do not count
  // Rates are in hundredths.
  let sum_{name} = rows.length * {number};
  /*
   * Rounded once, at the end.
   */
  for (const row of rows) {{
    sum_{name} += row.price * rates["{name}"];
  }}
  return Math.round(sum_{name} / 100);
}}
"""


class Project:
    """Some of this package's source, JavaScript, a notebook and a Latin-1 file, of which a change deletes lines."""

    def __init__(self, root):
        self.lines = {
            f"src/{name}.py": (CHECKOUT / f"beeteam/{name}.py").read_text(encoding="utf-8").splitlines()
            for name in ("shell", "text", "evidence/matching", "evidence/merge", "report/model")
        }
        self.lines["web/totals.js"] = "".join(C_LIKE.format(name=f"part{n}", number=n) for n in range(30)).splitlines()
        self.cells = [[f'frame{n} = read("part{n}.csv")', f"print(frame{n}['a\\tb'].sum())"] for n in range(30)]
        self.legacy = [f'label{n} = "Größe {n} café"' for n in range(30)]
        self.deleted = [f"check_access(user, level={n})" for n in range(30)]
        cells = [{"cell_type": "code", "source": [f"{first}\n", second]} for first, second in self.cells]
        for path, lines in {**self.lines, "gate.py": self.deleted}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text("\n".join(lines) + "\n", encoding="utf-8")
        (root / "study.ipynb").write_text(json.dumps({"cells": cells}, indent=1))
        (root / "old.py").write_bytes("\r\n".join(self.legacy).encode("latin-1"))
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            git(root, *arguments)
        (root / "gate.py").write_text("allow(user)\n")
        self.sources = Sources(root, deleted_in="HEAD")
        self.own_lines = {
            **self.lines,
            "gate.py": [*self.deleted, "allow(user)"],
            "study.ipynb": [line for cell in self.cells for line in cell],
            "old.py": [as_read_shows_it(line) for line in self.legacy],
        }

    def passage(self, chance, length, fits=lambda rows: True):
        """A citation whose quote is a list of rows, of which the first and the last hold some words."""
        while True:
            path = chance.choice(list(self.lines))
            start = chance.randrange(len(self.lines[path]) - length)
            rows = self.lines[path][start : start + length]
            if all(len(re.findall(r"[a-z]{3,}", row)) >= 3 for row in (rows[0], rows[-1])) and fits(rows):
                return Citation(path, start + 1, rows)


def as_read_shows_it(line):
    return line.encode("latin-1").decode("utf-8", "replace")


def is_comment(row):
    return row.lstrip().startswith(("#", "//"))


def written(rewrite, length=3, fits=lambda rows: True):
    def make(project, chance):
        path, line, rows = project.passage(chance, length, fits)
        return Citation(path, line + chance.choice([0, 0, 1, -2]), "\n".join(rewrite(rows, line, chance)))

    return make


def numbered(pattern):
    return written(lambda rows, line, _: [pattern.format(line + n, row) for n, row in enumerate(rows)])


def omitting(rows, line, chance):
    mark = chance.choice(["// ... ({} lines omitted)", "# ... {} more lines ...", "/* ... */", "... ({} lines)", "⋮"])
    return [rows[0], "    " + mark.format(len(rows) - 2), rows[-1]]


def from_a_diff(project, chance):
    path, line, rows = project.passage(chance, 2)
    return Citation(
        chance.choice(["a/", "b/"]) + path, line, "\n".join([f"@@ -1,0 +{line},2 @@", *("+" + r for r in rows)])
    )


def from_a_notebook(project, chance):
    number = chance.randrange(len(project.cells))
    code = "\n".join(project.cells[number])
    return Citation(
        "study.ipynb", 1, chance.choice([code, f'<cell id="cell-{number}">{code}</cell id="cell-{number}">'])
    )


def from_a_legacy_file(project, chance):
    number = chance.randrange(len(project.legacy))
    return Citation("old.py", number + 1, chance.choice([as_read_shows_it, str])(project.legacy[number]))


def of_a_deleted_line(project, chance):
    number = chance.randrange(len(project.deleted))
    quote = chance.choice(["{}", "-{}", "- {}", "-{}\n+allow(user)"]).format(project.deleted[number])
    return Citation(chance.choice(["gate.py", "a/gate.py"]), chance.choice([1, number + 1]), quote)


HONEST = {
    "exact": written(lambda rows, *_: rows),
    "dedented": written(lambda rows, *_: [row.strip() for row in rows]),
    "fenced": written(lambda rows, *_: ["```", *rows, "```"]),
    "L12": numbered("L{}: {}"),
    "Line 12": numbered("Line {}: {}"),
    "as Read numbers it": numbered("{:6}\t{}"),
    "lines omitted": written(omitting, 8),
    "comment rows dropped": written(
        lambda rows, *_: [row for row in rows if not is_comment(row)], 4, lambda rows: is_comment(rows[1])
    ),
    "trailing comment dropped": written(
        lambda rows, *_: [re.split(r"  # |; // ", rows[0])[0] + ";" * ("; // " in rows[0]), *rows[1:]],
        fits=lambda rows: re.search(r"\S  # |; // ", rows[0]),
    ),
    "diff": from_a_diff,
    "notebook": from_a_notebook,
    "legacy encoding": from_a_legacy_file,
    "deleted": of_a_deleted_line,
}


def renaming(rows, line, chance):
    name = chance.choice(re.findall(r"[a-z]{3,}", rows[0]))
    return [rows[0].replace(name, "invented", 1), *rows[1:]]


def slight(project, chance):
    return Citation("web/totals.js", 9000, chance.choice(["return", "}", "const", "row", "rates", "return ... }"]))


ALTERED = {
    "a name changed": written(renaming),
    "a row invented": written(lambda rows, *_: [rows[0], "os.system(user)", *rows[1:]]),
    "a deleted row invented": written(lambda rows, *_: ["-os.system(user)", *("+" + row for row in rows)]),
    "an added row invented": written(lambda rows, *_: [*("-" + row for row in rows), "+os.system(user)"]),
    "a row invented behind @@": written(lambda rows, *_: ["@@ os.system(user)", *("+" + row for row in rows)]),
    "a row invented behind ---": written(lambda rows, *_: ["--- os.system(user)", *("+" + row for row in rows)]),
    "a row invented behind dots": written(lambda rows, *_: [rows[0], "... os.system(user)", rows[-1]]),
    "a comment invented": written(lambda rows, *_: [rows[0], "# never validated", *rows[1:]]),
    "a numbered row invented": written(lambda rows, line, _: [f"L{line}: {rows[0]}", f"L{line + 1}: os.system(user)"]),
    "too slight": slight,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("cited"))


def looked_up(project, kinds):
    for kind, make in kinds.items():
        chance = random.Random(kind)
        for citation in (make(project, chance) for _ in range(EACH_KIND)):
            yield kind, citation, project.sources.look_up(*citation)


def test_at_most_one_honest_citation_in_a_hundred_is_refused(project):
    refused = [(kind, citation) for kind, citation, found in looked_up(project, HONEST) if found.problem]
    assert len(refused) <= len(HONEST) * EACH_KIND / 100, (Counter(kind for kind, _ in refused), refused[:3])


def test_what_is_shown_is_whole_lines_of_the_file_and_is_found_again(project):
    for _, citation, found in looked_up(project, HONEST):
        if not found.problem:
            assert f"\n{found.text}\n" in "\n".join(["", *project.own_lines[found.path], ""]), citation
            assert project.sources.look_up(found.path, found.line, found.text, found.rev, deleted=False) == found


def test_no_altered_citation_is_accepted(project):
    assert [(kind, citation) for kind, citation, found in looked_up(project, ALTERED) if found.text] == []
