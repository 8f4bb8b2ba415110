import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from beeteam.errors import Refusal
from beeteam.store import config


def write(root, content):
    config.path(root).parent.mkdir(exist_ok=True)
    config.path(root).write_bytes(content if isinstance(content, bytes) else content.encode())


def stored(root):
    return json.loads(config.path(root).read_bytes())


def test_a_missing_file_gives_the_defaults_and_is_not_created(tmp_path):
    assert config.load(tmp_path).model_dump(by_alias=True) == {
        "implementation_mode": "quality",
        "agent_teams": {
            "status": "enabled",
            "declined_at_cc_version": None,
            "block_if_dangerous_perms": True,
            "high_cost_confirm": True,
            "max_tokens_per_team_op": None,
            "max_team_size": 5,
            "allow_in_auto_mode": False,
            "auto_decision": "smart",
            "skill_injection": "untested",
            "skill_bridge_method": "auto",
            "bridge_consent": "ask",
            "shutdown": "stop",
            "probe_seconds": 45,
            "offer_next_steps": True,
            "gates": {},
            "gate_seconds": 600,
            "quick_tests": "",
            "bisect_seconds": 120,
            "prove_seconds": 300,
            "driver": "auto",
            "roles": {},
            "copies": {"share": [], "include": [], "setup": "", "parallel": False, "when_lacking": "ask"},
            "review": {"exclude": []},
            "mission_repo": None,
            "shutdown_seconds": 30,
            "silence_seconds": 600,
            "metrics": {
                "team_runs": 0,
                "team_runs_succeeded": 0,
                "team_token_cost_total": 0,
                "subagent_runs_avoided": 0,
            },
        },
    }
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "ceiling"),
    [
        ("", 1_200_000),
        ('{"implementation_mode": "premium"}', 2_400_000),
        ('{"implementation_mode": "Economy"}', 600_000),
        ('{"implementation_mode": "economy", "agent_teams": {"max_tokens_per_team_op": 9}}', 9),
        ('{"teams": {"max_tokens_per_team_op": 9}, "warnings": 1}', 1_200_000),
    ],
)
def test_the_ceiling_follows_the_mode_unless_it_is_set(tmp_path, text, ceiling):
    write(tmp_path, text)
    assert config.load(tmp_path).ceiling == ceiling


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{\r\n"agent_teams": {"status": "declined", "max_team_size": 3, "allow_in_auto_mode": true}}\r\n',
        '{"Agent_Teams": {"STATUS": "Declined", "maxTeamSize": 3, "allow-in-auto-mode": true}}',
        '{"agent_teams": {"status": " declined", "max_team_size": "3", "allow_in_auto_mode": "true"}}',
        '{"agent_teams": {"status": "declined", "max_team_size": 3, "allow_in_auto_mode": true, "shutdown": null}}',
    ],
)
def test_an_untidy_file_reads_and_updates_as_a_clean_one(tmp_path, text):
    write(tmp_path, text)
    loaded = config.load(tmp_path)
    assert loaded.teams == config.AgentTeams(status="declined", max_team_size=3, allow_in_auto_mode=True)
    assert loaded.warnings == []
    config.update(tmp_path, max_team_size=4)
    assert config.load(tmp_path).teams == config.AgentTeams(status="declined", max_team_size=4, allow_in_auto_mode=True)


def test_only_unknown_keys_inside_the_block_get_a_warning(tmp_path):
    write(tmp_path, '{"linter": 1, "agent_teams": {\n"max_teem_size": 2}}')
    assert config.load(tmp_path).warnings == [
        '.bee/config.json:2: "max_teem_size" is not a key of agent_teams, and has no effect. '
        'Did you mean "max_team_size"?'
    ]


BROKEN = [
    ('{\n"a": 1\n"b": 2}', 3, "not valid JSON"),
    ("\n[]", 2, "not a JSON object"),
    ('{\n"agent_teams": []}', 2, "agent_teams is [], but should be an object"),
    ('{"x": [{"status": "{"}],\n"agent_teams": {\n"Status": "on"}}', 3, "'enabled', 'declined' or 'unavailable'"),
    ('{"agent_teams": {\n"max_team_size": 0}}', 2, "greater than or equal to 1"),
    ('{"agent_teams": {\n"max_team_size": true}}', 2, "is true, but should be a whole number"),
    ('{"agent_teams": {\n"max_tokens_per_team_op": "600.000"}}', 2, "plain digits"),
    ('{"agent_teams": {"metrics": {\n\n"team_runs": "many"}}}', 3, "agent_teams.metrics.team_runs"),
    ('{"other": {"a": 1,\n"a": 2}}', 2, "duplicate of the key on line 1"),
    ('{"agent_teams": {"status": null,\n"Status": "enabled"}}', 2, "duplicate of the key on line 1"),
    (b'{\n"name": "caf\xe9"}', 2, "not UTF-8"),
    ("{}" + " " * 1_000_000, 1, "over 1 MB"),
    ("[" * 500_000, 1, "nested too deeply"),
]


@pytest.mark.parametrize(("content", "line", "cause"), BROKEN, ids=[cause for _, _, cause in BROKEN])
def test_a_broken_file_gets_its_line_and_cause_and_is_left_alone(tmp_path, content, line, cause):
    write(tmp_path, content)
    before = config.path(tmp_path).read_bytes()
    for call in (config.load, config.ensure, lambda root: config.update(root, status="declined")):
        with pytest.raises(Refusal, match=rf"^\.bee/config\.json:{line}: ") as refusal:
            call(tmp_path)
        assert cause in str(refusal.value)
    assert config.path(tmp_path).read_bytes() == before


@pytest.mark.parametrize("text", [None, "", "{}", '{"agent_teams": null}', '{"other": {"a": 1}}'])
def test_a_missing_block_is_created_with_the_defaults(tmp_path, text):
    if text is not None:
        write(tmp_path, text)
    config.ensure(tmp_path)
    assert stored(tmp_path) == {**json.loads(text or "{}"), "agent_teams": config.AgentTeams().model_dump()}


def test_an_update_keeps_all_that_it_was_not_asked_to_change(tmp_path):
    text = (
        '{\r\n\t"z": [1.10, "é", "\\u00e9"],\r\n\t"agent_teams": {\r\n\t\t"note": "蜂",\r\n\t\t"status": "enabled",\r\n'
        '\t\t"metrics": {\r\n\t\t\t"mine": 1,\r\n\t\t\t"team_runs": 7\r\n\t\t}\r\n\t},\r\n\t"a": 1e3\r\n}'
    )
    write(tmp_path, text)
    assert config.update(tmp_path, status="declined", metrics={"team_runs": 8}).teams.metrics.team_runs == 8
    assert config.path(tmp_path).read_bytes().decode() == text.replace("enabled", "declined").replace("7", "8")


def test_nothing_is_written_when_nothing_changes(tmp_path):
    text = '{"agent_teams":{"max_team_size":"3"}}'
    write(tmp_path, text)
    config.ensure(tmp_path)
    config.update(tmp_path, max_team_size=3, status="enabled")
    assert config.path(tmp_path).read_text() == text


@pytest.mark.parametrize("change", [{"status": "on"}, {"staus": "enabled"}, {"max_team_size": -1}])
def test_a_wrong_change_is_refused(tmp_path, change):
    with pytest.raises(Refusal, match="was not changed"):
        config.update(tmp_path, **change)
    assert not config.path(tmp_path).exists()


def test_200_concurrent_writes_lose_nothing(tmp_path):
    write(tmp_path, '{"other": "kept"}')
    keys = ["max_team_size", "probe_seconds", "max_tokens_per_team_op", "declined_at_cc_version"]

    def count_up(key):
        for number in range(101, 151):
            config.update(tmp_path, **{key: str(number)})
            # Each key has one writer, so an older value here is another writer's stale copy.
            assert int(getattr(config.load(tmp_path).teams, key)) == number

    with ThreadPoolExecutor(len(keys)) as pool:
        list(pool.map(count_up, keys))
    assert [stored(tmp_path)["agent_teams"][key] for key in keys] == [150, 150, 150, "150"]
    assert stored(tmp_path)["other"] == "kept"


def test_the_published_schema_is_current():
    published = json.loads((Path(__file__).parents[2] / "schemas/config.schema.json").read_text())
    assert published == config.schema(), "Run scripts/write-schemas"
    assert list(published["properties"]) == ["agent_teams", "implementation_mode"]


@pytest.mark.parametrize("key", ["gates", "roles"])
def test_a_null_entry_is_no_entry_and_a_wrong_one_names_its_line(tmp_path, key):
    config.path(tmp_path).parent.mkdir()
    config.path(tmp_path).write_text(json.dumps({"agent_teams": {key: {"tests": None}}}))
    assert getattr(config.load(tmp_path).teams, key) == {}
    config.path(tmp_path).write_text(json.dumps({"agent_teams": {key: {"tests": 7}}}, indent=1))
    with pytest.raises(Refusal, match=f"config.json:3: agent_teams.{key}.tests"):
        config.load(tmp_path)
