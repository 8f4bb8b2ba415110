import pytest

from beeteam.guard.permission_rules import covers, first_hit

ROOT = "/project"


def covered(rules, command):
    return covers(rules, "Bash", {"command": command}, ROOT, ROOT)


def hit(rules, command):
    return first_hit(rules, "Bash", {"command": command}, ROOT, ROOT)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git log", True),
        ("git  'log' -3 2>&1 && npm run lint 2>/dev/null; make", True),
        ("git log --grep 'a; $(b) > c' # and | more", True),
        ("git logs", False),
        ("'git log'", False),
        ("make install", False),
        ("git log | tee x", False),
        ("git log\ntouch x", False),
        ("git log & touch x", False),
        ('git log "$(git log)"', False),
        ("git log `make`", False),
        ("git log <(make)", False),
        ("git log > x", False),
        ("git log 'open", False),
        ("PAGER=x git log", False),
        ("", False),
    ],
)
def test_every_part_of_a_line_must_be_covered(command, expected):
    assert covered(["Bash(git log:*)", "Bash(npm run *)", "Bash(make)"], command) is expected
    assert covered(["Bash"], command)


@pytest.mark.parametrize(
    ("rules", "command", "expected"),
    [
        (["Grep"], "grep -rn 'a|b' src | sort -u | head -n 5", True),
        (["Glob"], "find . -name '*.py' | wc -l; ls", True),
        (["Glob", "Grep"], "ls | rg x", True),
        (["Read(src/**)"], "grep -rn -A 3 x src | grep -v y", True),
        (["Read(src/**)"], "grep -rn x src docs", False),
        (["Read(src/**)"], "rg x", False),
        (["Read"], "grep x y", False),
        (["Grep"], "ls", False),
        (["Grep"], "head x", False),
        (["Grep"], "grep x y | head z", False),
        (["Grep"], "grep x y | sort -oz", False),
        (["Grep"], "rg --pre make x", False),
        (["Glob"], "find . -delete", False),
    ],
)
def test_a_search_through_the_shell_counts_as_grep_or_glob(rules, command, expected):
    assert covered(rules, command) is expected


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "make && (cd x; git push origin)",
        'echo "$(git push)"',
        "echo `git push`",
        "A=1 env -u B C=2 sudo -u me timeout -s KILL 5 /usr/bin/git -C x --no-pager push",
        "ls | xargs -n 1 git push",
        "if true; then git push; fi",
        "bash -lc 'git push'",
        r"find . -exec git push \;",
        "cat <<END\nit's $(git push)\nEND",
        "cat <<'END'\nit's\nEND\ngit push",
    ],
)
def test_a_wrapped_command_is_still_hit(command):
    assert hit(["Read", "Bash(git push:*)", "Bash"], command) == "Bash(git push:*)"


@pytest.mark.parametrize(
    "command", ["git pushy", "echo git push", "git commit -m 'a; git push'", "git stash push", "cat <<E\ngit push\nE"]
)
def test_a_mention_is_no_hit(command):
    assert hit(["Bash(git push:*)"], command) == ""


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Bash(kubectl delete *)", "kubectl -n prod --context=x delete pod y"),
        ("Read(.env)", "grep KEY api/.env"),
        ("Edit(/docs/**)", "echo x >> docs/a.md"),
    ],
)
def test_other_rules_hit_a_shell_line(rule, command):
    assert hit([rule], command) == rule


@pytest.mark.parametrize(
    ("rule", "tool", "arguments", "expected"),
    [
        ("Read", "Read", {}, True),
        ("Edit", "Write", {"file_path": "a"}, False),
        ("Read(.env)", "Read", {"file_path": "/project/api/.env"}, True),
        ("Read(./.env)", "Read", {"file_path": "api/.env"}, False),
        ("Read(/src/*.py)", "Read", {"file_path": "src/a.py"}, True),
        ("Read(/src/*.py)", "Read", {"file_path": "src/deep/a.py"}, False),
        ("Read(//data/**)", "Grep", {"path": "/data"}, True),
        ("Read(~/notes/)", "Read", {"file_path": "~/notes/a"}, True),
        ("Read(src/**)", "Glob", {"pattern": "src/**/*.py"}, True),
        ("Edit(docs/**)", "Write", {"file_path": "docs/a.md"}, True),
        ("Edit(docs/**)", "NotebookEdit", {"notebook_path": "docs/a.ipynb"}, True),
        ("Edit(docs/**)", "Edit", {"file_path": "docs/../a.py"}, False),
        ("Edit(docs/**)", "Edit", {"file_path": "docs2/a.md"}, False),
        ("Edit(docs/**)", "Read", {"file_path": "docs/a.md"}, False),
        ("Edit(docs/**)", "Edit", {"file_path": 3}, False),
        ("WebFetch(domain:example.com)", "WebFetch", {"url": "https://Example.com:443/a"}, True),
        ("WebFetch(domain:example.com)", "WebFetch", {"url": "https://example.com@example.org/"}, False),
        ("WebFetch(domain:*.example.com)", "WebFetch", {"url": "https://docs.example.com"}, True),
        ("Agent(Explore)", "Agent", {"subagent_type": "Explore"}, True),
        ("Agent(Explore)", "Agent", {}, False),
        ("mcp__logs", "mcp__logs__query", {}, True),
        ("mcp__logs__*", "mcp__logs__query", {}, True),
        ("mcp__logs", "mcp__logs2__query", {}, False),
        ("mcp__logs__query", "mcp__logs__query_all", {}, False),
    ],
)
def test_a_rule_matches_its_calls(rule, tool, arguments, expected):
    assert covers([rule], tool, arguments, ROOT, ROOT) is expected
    assert first_hit([rule], tool, arguments, ROOT, ROOT) == (rule if expected else "")


def test_a_symlink_is_judged_by_where_it_leads(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/link").symlink_to("../src/a.py")
    call = ("Edit", {"file_path": "link"}, str(tmp_path), str(tmp_path / "docs"))
    assert not covers(["Edit(/docs/**)"], *call)
    assert first_hit(["Edit(/src/**)"], *call) == "Edit(/src/**)"
