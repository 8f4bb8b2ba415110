"""A stand-in for gh, after its manual and GitHub's REST reference. It takes only the flags that it implements.

`issues.json` holds the issues, oldest first, and `hub.json` the account, the pull requests, their reviews and each call
that was made. A pull request's commits are those of a real repository. `faults.json` maps a command, such as
"issue create" or "POST reviews", to what befalls its next calls: null, "answer lost", "slow" or a key of ERRORS.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl

HOST, NAME = "github.example.invalid", "acme/bills"
REPO = f"{HOST}/{NAME}"
ACTIONS = "github-actions[bot]"
MAX_BODY, MAX_DIFF_FILES, MAX_DIFF_LINES, MAX_PATCH_LINES, MAX_LISTED_FILES = 65536, 300, 20000, 3000, 3000
ERRORS = {
    "logged out": (4, "To get started with GitHub CLI, please run:  gh auth login"),
    "no remote": (1, "no git remotes found"),
    "refused": (1, "HTTP 502: Bad Gateway"),
    "rate limit": (1, "gh: API rate limit exceeded for user ID 1. (HTTP 403)"),
    "secondary rate limit": (1, "gh: You have exceeded a secondary rate limit. Please wait a few minutes. (HTTP 429)"),
    "read only": (1, "gh: Resource not accessible by integration (HTTP 403)"),
    "rejected": (1, "gh: Unprocessable Entity (HTTP 422)"),
}
FLAGS = {
    "repo view": ["--json", "-q --jq"],
    "issue create": ["-R --repo", "-t --title", "-F --body-file"],
    "issue edit": ["which", "-R --repo", "-F --body-file"],
    "issue list": ["-R --repo", "-s --state", "-L --limit", "-S --search", "--json"],
    "issue view": ["which", "-R --repo", "--json"],
    "pr view": ["which", "--json"],
    "pr create": ["-R --repo", "-H --head", "-B --base", "-t --title", "-F --body-file"],
    "pr diff": ["which"],
    "api": ["which", "-X --method", "--input", "-f --raw-field", "--paginate"],
}


def install(folder) -> Path:
    """Writes the executable into the folder, which the caller puts on PATH, and returns the executable's path."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "issues.json").write_text("[]")
    (folder / "faults.json").write_text("{}")
    (folder / "hub.json").write_text(json.dumps({"account": "me", "pulls": {}, "reviews": [], "calls": []}))
    path = folder / "gh"
    path.write_text(f"#!{sys.executable} -S\n{Path(__file__).read_text()}")
    path.chmod(0o755)
    return path


def issues(folder):
    return json.loads((folder / "issues.json").read_text())


def hub(folder):
    return json.loads((folder / "hub.json").read_text())


def change(folder, **fields):
    """Sets fields of the hub, such as `account` or `reviews`."""
    (folder / "hub.json").write_text(json.dumps({**hub(folder), **fields}))


def open_pull_request(folder, upstream, number=7, **fields):
    """Its head is refs/pull/NUMBER/head of the repository at `upstream`."""
    pull = {"upstream": str(upstream), "title": "Round up", "base": "main", "branch": "", "fork": False, **fields}
    change(folder, pulls={**hub(folder)["pulls"], str(number): pull})


def fail(folder, command, *faults):
    (folder / "faults.json").write_text(json.dumps({command: faults}))


def stop(code, message):
    print(message, file=sys.stderr)
    sys.exit(code)


def http(status, message):
    print(json.dumps({"message": message, "status": str(status)}))
    stop(1, f"gh: {message} (HTTP {status})")


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, "-c", "core.quotePath=false", *arguments], capture_output=True)
    return done.stdout.decode("utf-8", "replace").removesuffix("\n")


def parse(command, arguments):
    if command not in FLAGS:
        stop(1, f'unknown command "{command}" for "gh"')
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.error = lambda message: stop(1, message)
    for names in FLAGS[command]:
        kind = {"which": {"nargs": "?"}, "--paginate": {"action": "store_true"}}.get(names, {})
        parser.add_argument(*names.split(), **kind)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        stop(1, f"unknown flag: {unknown[0]}")
    if getattr(options, "repo", None) not in (None, REPO):
        stop(1, f"GraphQL: Could not resolve to a Repository with the name '{options.repo}'.")
    return options


def chosen(fields, names):
    if unknown := [name for name in names.split(",") if name not in fields]:
        stop(1, f'Unknown JSON field: "{unknown[0]}"')
    return {name: fields[name] for name in names.split(",")}


def issue_command(verb, options, kept, account):
    if verb == "list":
        state, phrase = (options.state or "open").upper(), re.search('"(.*)"|$', options.search or "")[1] or ""
        newest = [issue for issue in reversed(kept) if state in ("ALL", issue["state"]) and phrase in issue["body"]]
        return json.dumps([chosen(issue, options.json) for issue in newest[: int(options.limit or 30)]])
    if verb != "create":
        issue = next((issue for issue in kept if options.which in (issue["url"], str(issue["number"]))), None)
        if issue is None:
            stop(1, f"GraphQL: Could not resolve to an issue or pull request with the number of {options.which}.")
    if verb == "view":
        return json.dumps(chosen(issue, options.json))
    if not options.body_file or (verb == "create" and not options.title):
        stop(1, "must provide `--title` and `--body` when not running interactively")
    body = Path(options.body_file).read_text(encoding="utf-8")
    if len(body) > MAX_BODY:
        stop(1, "GraphQL: Body is too long (maximum is 65536 characters)")
    if verb == "edit":
        issue["body"] = body
        return issue["url"]
    if len(options.title) > 256:
        stop(1, "GraphQL: Title is too long (maximum is 256 characters)")
    number, now = len(kept) + 1, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    url = f"https://{REPO}/issues/{number}"
    issue = {"number": number, "url": url, "title": options.title, "body": body, "state": "OPEN", "createdAt": now}
    kept.append({**issue, "user": {"login": account}, "author_association": "NONE"})
    return url


def create_pull_request(options, state):
    """`opened` in the hub has each one that was made."""
    if not (options.title and options.body_file and options.head):
        stop(1, "must provide `--title` and `--body` when not running interactively")
    body, opened = Path(options.body_file).read_text(encoding="utf-8"), state.setdefault("opened", [])
    if len(body) > MAX_BODY:
        stop(1, "GraphQL: Body is too long (maximum is 65536 characters)")
    for pull in opened:
        if (pull["head"], pull["base"]) == (options.head, options.base):
            names = f'for branch "{options.head}" into branch "{options.base}"'
            stop(1, f"a pull request {names} already exists:\n{pull['url']}")
    url = f"https://{REPO}/pull/{101 + len(opened)}"
    opened.append({"url": url, "head": options.head, "base": options.base, "title": options.title, "body": body})
    return url


def pr_command(verb, options, pulls):
    number = (options.which or "").removeprefix(f"https://{REPO}/pull/")
    if not number:
        branch = git(".", "branch", "--show-current")
        number = next((number for number, pull in pulls.items() if branch and pull["branch"] == branch), None)
        if number is None:
            stop(1, f'no pull requests found for branch "{branch}"')
    if number not in pulls:
        stop(1, f"GraphQL: Could not resolve to a PullRequest with the number of {number}.")
    pull = pulls[number]
    head = git(pull["upstream"], "rev-parse", f"refs/pull/{number}/head")
    if verb == "diff":
        diff = git(pull["upstream"], "diff", f"{pull['base']}...{head}")
        if diff.count("\n") > MAX_DIFF_LINES or len(files_of(pull, head)) > MAX_DIFF_FILES:
            stop(1, "could not find pull request diff: HTTP 406: Sorry, the diff exceeded the maximum size")
        return diff
    fields = {"number": int(number), "title": pull["title"], "headRefOid": head, "baseRefName": pull["base"]}
    more = {"url": f"https://{REPO}/pull/{number}", "isCrossRepository": pull["fork"], "body": pull.get("body", "")}
    return json.dumps(chosen({**fields, **more, "state": pull.get("state", "OPEN")}, options.json))


def files_of(pull, head):
    """As GitHub lists them: a very long patch is left out."""
    found = []
    for section in re.split(r"(?m)^diff --git ", git(pull["upstream"], "diff", "-M", f"{pull['base']}...{head}"))[1:]:
        old, new = re.match(r"a/(.*) b/(.*)", section).groups()
        patch = section[section.find("\n@@ ") + 1 :] if "\n@@ " in section else ""
        shown = {"patch": patch.removesuffix("\n")} if 0 < patch.count("\n") <= MAX_PATCH_LINES else {}
        found.append({"filename": new, **({"previous_filename": old} if old != new else {}), **shown})
    return found[:MAX_LISTED_FILES]


def in_one_hunk(comment, files):
    patch = next((file.get("patch", "") for file in files if file["filename"] == comment.get("path")), "")
    side, last = comment.get("side", "RIGHT"), comment.get("line", 0)
    first = comment.get("start_line", last)
    if side not in ("LEFT", "RIGHT") or ("start_line" in comment and (first >= last or comment["start_side"] != side)):
        return False
    pattern = r"(?m)^@@ -(\d+),?(\d*) " if side == "LEFT" else r"(?m)^@@ \S+ \+(\d+),?(\d*) "
    return any(int(start) <= first and last < int(start) + int(size or 1) for start, size in re.findall(pattern, patch))


def create_review(number, pull, review, state):
    head = review.get("commit_id") or f"refs/pull/{number}/head"
    comments, files = review.get("comments", []), files_of(pull, head)
    if not git(pull["upstream"], "rev-parse", "--verify", "--quiet", f"{head}^{{commit}}"):
        http(422, "The commitOID is not part of the pull request")
    if review.get("event") not in ("APPROVE", "REQUEST_CHANGES", "COMMENT"):
        http(422, "the stand-in keeps no pending review")
    if not all(0 < len(one.get("body", "")) <= MAX_BODY for one in [review, *comments]):
        http(422, "Body is missing, or too long (maximum is 65536 characters)")
    if not all(in_one_hunk(comment, files) for comment in comments):
        http(422, "Line could not be resolved")
    url = f"https://{REPO}/pull/{number}#pullrequestreview-{len(state['reviews']) + 1}"
    state["reviews"].append({**review, "pull": number, "user": {"login": state["account"]}, "html_url": url})
    return state["reviews"][-1]


def resource(path, options, state, kept):
    if path == "user":
        is_app = state["account"].endswith("[bot]")
        return http(403, "Resource not accessible by integration") if is_app else {"login": state["account"]}
    if path == "graphql" and options.raw_field == "query={viewer{login}}":
        return {"data": {"viewer": {"login": state["account"]}}}
    kind, number, part = (re.fullmatch(rf"repos/{NAME}/(issues|pulls)/(\d+)/?(\w*)|.*", path)).groups()
    if kind == "issues" and (issue := next((issue for issue in kept if issue["number"] == int(number)), None)):
        return issue
    if kind != "pulls" or number not in state["pulls"] or part not in ("", "files", "reviews"):
        http(404, "Not Found")
    pull = state["pulls"][number]
    if part == "files":
        return files_of(pull, f"refs/pull/{number}/head")
    if not part:
        return {"base": {"sha": pull.get("base_sha") or git(pull["upstream"], "rev-parse", pull["base"])}}
    if options.method == "POST":
        return create_review(number, pull, json.load(sys.stdin), state)
    return [review for review in state["reviews"] if review["pull"] == number]


def api(options, state, kept):
    if os.environ.get("GH_HOST") != HOST:
        http(404, "Not Found")
    path, _, query = options.which.partition("?")
    found, asked = resource(path, options, state, kept), dict(parse_qsl(query))
    if not isinstance(found, list):
        return json.dumps(found)
    size = min(int(asked.get("per_page", 30)), 100)
    pages = [found[first : first + size] for first in range((int(asked.get("page", 1)) - 1) * size, len(found), size)]
    return "".join(map(json.dumps, (pages if options.paginate else pages[:1]) or [[]]))


def answer(command, options, state, kept):
    noun, _, verb = command.partition(" ")
    if noun == "repo":
        if (options.json, options.jq) != ("url", ".url"):
            stop(1, "the stand-in knows only --json url --jq .url")
        return f"https://{REPO}"
    if command == "pr create":
        return create_pull_request(options, state)
    if noun == "issue":
        return issue_command(verb, options, kept, state["account"])
    return pr_command(verb, options, state["pulls"]) if noun == "pr" else api(options, state, kept)


def main(folder, arguments):
    command = "api" if arguments[:1] == ["api"] else " ".join(arguments[:2])
    options = parse(command, arguments[len(command.split()) :])
    call = (
        f"{options.method or 'GET'} {options.which.partition('?')[0].split('/')[-1]}" if command == "api" else command
    )
    change(folder, calls=[*hub(folder)["calls"], call])
    faults = json.loads((folder / "faults.json").read_text())
    fault = faults[call].pop(0) if faults.get(call) else None
    (folder / "faults.json").write_text(json.dumps(faults))
    if fault in ERRORS:
        stop(*ERRORS[fault])
    if fault == "slow":
        time.sleep(1)
    state, kept = hub(folder), issues(folder)
    output = answer(command, options, state, kept)
    (folder / "issues.json").write_text(json.dumps(kept))
    change(folder, **state)
    if fault == "answer lost":
        stop(1, "unexpected EOF")
    print(output)


if __name__ == "__main__":
    main(Path(__file__).parent, sys.argv[1:])
