"""Every shell line that users get must also work with the BSD tools and the bash 3.2 of a Mac."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
SHIPPED = ["action.yml", "README.md", "bin/*", "hooks/*", "commands/*", "module/*.ts", "launcher/*.py"]
SHIPPED += ["beeteam/**/*.py", "beeteam/**/*.j2", "docs/**/*.md", "recipes/**/*.md", "skills/**/*.md"]
GNU_ONLY = re.compile(
    r"\b(sed -i [^'\"]|sed -i ['\"][^'\"]|readlink -[efm]|stat (-c|--)|date (-d|--)|du -\w*b|grep -\w*P\b"
    r"|head -[nc] ?-\d"
    r"|cp (-\w*[Tu]\b|--)|xargs (-d|--)|mktemp (-p|--)|find .* -printf|ps --|sort -\w*V\b|declare -A|mapfile )"
    r"|(^|[;&|(] ?)(timeout \d|setsid |flock |nproc\b|tac\b|sha256sum|md5sum)"
    r"|\$\(mktemp\)"  # A Mac's ignores TMPDIR, which is the one place that the sandbox can write.
)


def uses(text):
    return [line for line in map(str.strip, text.splitlines()) if GNU_ONLY.search(line) and not line.startswith("#")]


@pytest.mark.parametrize("line", ["sed -i s/a/b/ f", "a && timeout 5 b", "x=$(readlink -f y)", "f=$(mktemp)"])
def test_a_line_that_needs_gnu_tools_is_found(line):
    assert uses(line) == [line]


def test_no_shipped_line_needs_gnu_tools():
    paths = [path for pattern in SHIPPED for path in CHECKOUT.glob(pattern) if path.is_file()]
    found = {str(path.relative_to(CHECKOUT)): uses(path.read_text(encoding="utf-8")) for path in paths}
    assert {path: lines for path, lines in found.items() if lines} == {}
