import json

import pytest
from lab import gh
from lab.repos import isolated

from beeteam.repo import github


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return isolated(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("url", "repository"),
    [
        ("https://github.com/o/r.git", "github.com/o/r"),
        ("https://x:token@github.com/o/r.js/", "github.com/o/r.js"),
        ("git@github.com:o/r.git", "github.com/o/r"),
        ("ssh://git@github.com:22/o/r", "github.com/o/r"),
        ("https://github.com/o/r/pull/7", "github.com/o/r"),
        ("/srv/git/o/r.git", ""),
        ("file:///srv/o/r", ""),
    ],
)
def test_a_url_names_its_repository(url, repository):
    assert github.repository_at(url) == repository


def test_the_repository_is_the_one_that_gh_would_choose(repo):
    repo.git("remote", "add", "mirror", "https://example.invalid/o/r")
    assert github.repository(repo.root) == ""
    repo.git("remote", "add", "origin", f"git@{gh.HOST}:me/bills.git")
    repo.git("remote", "add", "upstream", f"https://{gh.REPO}")
    assert github.repository(repo.root) == gh.REPO
    repo.git("config", "remote.origin.gh-resolved", "base")
    assert github.repository(repo.root) == f"{gh.HOST}/me/bills"


def test_an_issue_is_read(repo, tmp_path):
    (tmp_path / "bin/issues.json").write_text(json.dumps([{"number": 3, "url": "", "title": "Lost", "body": "é"}]))
    assert github.read_issue(repo.root, 3) == (3, "Lost", "é")
    with pytest.raises(github.GhError, match="Could not resolve"):
        github.read_issue(repo.root, 4)


@pytest.mark.parametrize("account", ["me", gh.ACTIONS, "our-app[bot]"])
def test_the_account_is_known_for_users_workflows_and_apps(repo, tmp_path, account):
    gh.change(tmp_path / "bin", account=account)
    assert github.Api(repo.root, gh.REPO).account() == account


def test_a_rate_limit_is_not_taken_for_a_workflows_token(repo, tmp_path):
    gh.fail(tmp_path / "bin", "GET user", "rate limit")
    with pytest.raises(github.RateLimited):
        github.Api(repo.root, gh.REPO).account()


@pytest.mark.parametrize(
    ("printed", "reason"),
    [
        ('{"message": "Unprocessable Entity", "errors": ["One is pending"]}', "(HTTP 422) One is pending"),
        ('[1] {"errors": [{"resource": "Issue", "field": "title", "code": "missing"}]}', "Issue title missing"),
        ('{"errors": [{"message": "It is \\u001b[2Jlocked"}]}', "It is [2Jlocked"),
        ("<html>", "(HTTP 422)"),
    ],
)
def test_a_refusal_has_the_reason_that_gh_prints_on_stdout(repo, tmp_path, printed, reason):
    (tmp_path / "body").write_text(printed)
    script = f"#!/bin/sh\ncat '{tmp_path}/body'; echo 'gh: Unprocessable Entity (HTTP 422)' >&2; exit 1"
    (tmp_path / "bin/gh").write_text(script)
    with pytest.raises(github.GhError) as refusal:
        github.Api(repo.root, gh.REPO).post("issues", {})
    assert str(refusal.value).endswith(reason) and refusal.value.status == 422
