"""A stand-in for gh, after the manual of version 2.23. It takes only the flags that it implements.

`issues.json` holds the issues, oldest first. `faults.json` maps a command, such as "issue create", to what befalls
its next calls: null, "logged out", "no remote", "refused", "answer lost" or "slow".
"""

import argparse
import json
import sys
import time
from pathlib import Path

REPO = "github.example.invalid/acme/bills"
ERRORS = {
    "logged out": (4, "To get started with GitHub CLI, please run:  gh auth login"),
    "no remote": (1, "no git remotes found"),
    "refused": (1, "HTTP 502: Bad Gateway"),
}
FLAGS = {
    "repo view": ["--json", "-q --jq"],
    "issue create": ["-R --repo", "-t --title", "-F --body-file"],
    "issue edit": ["issue", "-R --repo", "-F --body-file"],
    "issue list": ["-R --repo", "-s --state", "-L --limit", "--json"],
}


def install(folder) -> Path:
    """Writes the executable into the folder, which the caller puts on PATH, and returns the executable's path."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "issues.json").write_text("[]")
    (folder / "faults.json").write_text("{}")
    path = folder / "gh"
    path.write_text(f"#!{sys.executable} -S\n{Path(__file__).read_text()}")
    path.chmod(0o755)
    return path


def issues(folder):
    return json.loads((folder / "issues.json").read_text())


def fail(folder, command, *faults):
    (folder / "faults.json").write_text(json.dumps({command: faults}))


def stop(code, message):
    print(message, file=sys.stderr)
    sys.exit(code)


def parse(command, arguments):
    if command not in FLAGS:
        stop(1, f'unknown command "{command}" for "gh"')
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.error = lambda message: stop(1, message)
    for names in FLAGS[command]:
        parser.add_argument(*names.split())
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        stop(1, f"unknown flag: {unknown[0]}")
    if getattr(options, "repo", None) not in (None, REPO):
        stop(1, f"GraphQL: Could not resolve to a Repository with the name '{options.repo}'.")
    return options


def answer(command, options, kept):
    if command == "repo view":
        if (options.json, options.jq) != ("url", ".url"):
            stop(1, "the stand-in knows only --json url --jq .url")
        return f"https://{REPO}"
    if command == "issue list":
        state = (options.state or "open").upper()
        newest = [issue for issue in reversed(kept) if state in ("ALL", issue["state"])][: int(options.limit or 30)]
        return json.dumps([{name: issue[name] for name in options.json.split(",")} for issue in newest])
    if not options.body_file or (command == "issue create" and not options.title):
        stop(1, "must provide `--title` and `--body` when not running interactively")
    body = Path(options.body_file).read_text(encoding="utf-8")
    if len(body) > 65536:
        stop(1, "GraphQL: Body is too long (maximum is 65536 characters)")
    if command == "issue edit":
        issue = next(issue for issue in kept if options.issue in (issue["url"], str(issue["number"])))
        issue["body"] = body
        return issue["url"]
    if len(options.title) > 256:
        stop(1, "GraphQL: Title is too long (maximum is 256 characters)")
    number, now = len(kept) + 1, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    url = f"https://{REPO}/issues/{number}"
    kept.append({"number": number, "url": url, "title": options.title, "body": body, "state": "OPEN", "createdAt": now})
    return url


def main(folder, arguments):
    command = " ".join(arguments[:2])
    options = parse(command, arguments[2:])
    faults = json.loads((folder / "faults.json").read_text())
    fault = faults[command].pop(0) if faults.get(command) else None
    (folder / "faults.json").write_text(json.dumps(faults))
    if fault in ERRORS:
        stop(*ERRORS[fault])
    if fault == "slow":
        time.sleep(1)
    kept = issues(folder)
    output = answer(command, options, kept)
    (folder / "issues.json").write_text(json.dumps(kept))
    if fault == "answer lost":
        stop(1, "unexpected EOF")
    print(output)


if __name__ == "__main__":
    main(Path(__file__).parent, sys.argv[1:])
