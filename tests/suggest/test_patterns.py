import random
from dataclasses import replace

import pytest

from beeteam.suggest.patterns import MOST_OF_A_KIND, find
from beeteam.suggest.sessions import PastSession
from benchmarks.composition import history, recovery, weeks

DAY = 24 * 3600 * 1000
RELEASE = ["npm run build", "npm test", "npm publish"]


def sessions(count, days=10, **did):
    blank = PastSession("", 0, 0, [], [], [], [], [], [], [])
    starts = [n * days * DAY // (count - 1) for n in range(count)]
    return [replace(blank, id=f"{did}{start}", start=start, end=start + 1000, **did) for start in starts]


def offered(seen):
    return [(pattern.form, pattern.members) for pattern in find(seen)]


def clustered(seen):
    return sorted("".join(pattern.members) for pattern in find(seen))


@pytest.mark.parametrize(
    ("did", "skill"),
    [
        ({"sequence": RELEASE}, ("sequence", RELEASE)),
        ({"commands": ["terraform plan -out x"]}, ("commands", ["terraform plan"])),
        ({"files": ["db/migrations/1.sql"]}, ("files", ["db/migrations/*.sql"])),
        ({"commands": ["alembic upgrade"], "files": ["db/1.py"]}, ("workflow", ["alembic upgrade", "db/*.py"])),
    ],
)
def test_a_skill_takes_three_sessions_and_its_parts_are_not_offered(did, skill):
    assert offered(sessions(2, **did)) == []
    assert offered(sessions(3, **did)) == [skill]


def test_everyday_commands_and_files_are_no_skill():
    ran = ["ls", "git status", "cat"]
    assert find(sessions(50, sequence=ran, commands=ran, files=["README.md", "src/main.py"])) == []


def test_a_specific_habit_outranks_a_frequent_one():
    seen = sessions(3, sequence=RELEASE) + sessions(40, sequence=["pytest"])
    assert offered(seen) == [("sequence", RELEASE), ("commands", ["pytest"])]


CHECKS = ["npm test", "npx tsc", "npm run lint"]
CHAIN = [*CHECKS, "git push", "gh pr create", "gh pr checks"]
MIGRATE = ["npx prisma migrate dev", "npx prisma generate"]
SHIP = ["npm run build", "git push", "bash scripts/deploy.sh"]
LONG = [f"make {letter}" for letter in "abcdefghijklmn"]


@pytest.mark.parametrize(
    ("ran", "workflows"),
    [
        pytest.param([(5, CHAIN), (9, CHECKS), (4, CHAIN[:2]), (3, CHAIN[3:])], [CHAIN], id="slices"),
        pytest.param([(3, CHAIN), *((4, CHAIN[at : at + 3]) for at in range(4))], [CHAIN], id="seldom whole"),
        pytest.param([(3, LONG), (3, LONG[2:9])], [LONG], id="long"),
        pytest.param([(8, CHAIN), (4, MIGRATE + CHAIN), (3, SHIP + CHAIN)], [CHAIN, MIGRATE, SHIP], id="shared ending"),
        pytest.param([(6, CHAIN), (4, CHECKS + SHIP), (6, CHECKS)], [CHAIN, CHECKS + SHIP], id="shared opening"),
        pytest.param([(9, CHAIN), (3, [*MIGRATE, "npm test"])], [CHAIN, [*MIGRATE, "npm test"]], id="shared step"),
        pytest.param([(1, [SHIP[0], stray, *SHIP[1:]]) for stray in LONG[:3]], [SHIP], id="strays"),
        pytest.param([(2, CHAIN), (2, CHAIN[:2] * 9 + CHAIN)], [CHAIN], id="retries"),
        pytest.param(
            [(3, ["pytest", "alembic upgrade", "pytest"])], [["pytest", "alembic upgrade", "pytest"]], id="twice"
        ),
        pytest.param([(9, ["git add", "git commit", "git push"])], [], id="routine"),
    ],
)
def test_only_whole_workflows_are_offered(ran, workflows):
    seen = [replace(sessions(2)[0], sequence=steps) for times, steps in ran for _ in range(times)]
    assert sorted(members for _, members in offered(seen)) == sorted(workflows)


def test_an_ordinary_week_gives_its_five_workflows_among_at_most_seven_proposals():
    broken, _, most = weeks(20)
    assert broken == 0 and most <= 7


def test_a_sequence_carries_its_evidence():
    [skill] = find(sessions(3, sequence=RELEASE, files=["web/app.css"], corrections=["npm test"]))
    assert (skill.members, skill.sessions, skill.first, skill.last) == (RELEASE, 3, 0, 10 * DAY)
    assert (skill.files, skill.corrections) == (["web/*.css"], ["npm test"])


@pytest.mark.parametrize(
    "line",
    [
        "TOKEN=sesame npm publish",
        "TOKEN='open sesame now' npm publish",
        "mysql -psesame",
        "deploy sesame",
        "docker login -p sesame",
        "deploy --key 'a; sesame'",
        "psql postgres://me:sesame@db/app",
        "psql <<END\nsesame\nEND",
    ],
)
def test_arguments_of_a_whole_command_line_are_left_out(line):
    [skill] = find(sessions(3, commands=[line]))
    assert "sesame" not in repr(skill) + skill.id


def test_chance_sequences_do_not_bury_a_real_one():
    noise, _ = history(1, 1000)
    found = [pattern for pattern in find(noise + sessions(5, sequence=RELEASE)) if pattern.kind == "skill"]
    assert len(found) <= MOST_OF_A_KIND
    assert [pattern.members for pattern in found if pattern.form == "sequence"] == [RELEASE]


@pytest.mark.parametrize("did", [{"skills": ["a", "b"]}, {"agents": [["a", "b"]]}])
@pytest.mark.parametrize(("count", "days", "expected"), [(4, 7, []), (5, 6, []), (5, 7, ["ab"])])
def test_a_cluster_takes_five_sessions_over_seven_days(did, count, days, expected):
    assert clustered(sessions(count, days, **did)) == expected


@pytest.mark.parametrize(
    ("skills", "expected"), [("a", []), ("ab", ["ab"]), ("abcde", ["abcde"]), ("abcdef", ["abc", "def"])]
)
def test_a_cluster_has_two_to_five_skills(skills, expected):
    assert clustered(sessions(5, skills=list(skills))) == expected


def test_a_skill_that_loads_with_everything_glues_nothing():
    assert clustered(sessions(6, skills=list("abh")) + sessions(6, skills=list("cdh"))) == ["ab", "cd"]


def test_two_skills_that_load_with_everything_are_a_pair_of_their_own():
    assert clustered(sessions(6, skills=list("abxy")) + sessions(6, skills=list("cdxy"))) == ["ab", "cd", "xy"]


def test_a_late_arrival_does_not_hold_back_the_cluster_that_it_joins():
    assert clustered(sessions(2, skills=list("ab")) + sessions(8, days=1, skills=list("abc"))) == ["ab"]


@pytest.mark.parametrize(
    ("waves", "team"),
    [
        ([["plan"], ["build"], ["check"], ["build"]], ("pipeline", ["plan", "build", "check"])),
        ([["plan"], ["build", "check"]], ("leader-worker", ["plan", "build", "check"])),
        ([["plan", "build", "check"]], ("swarm", ["build", "check", "plan"])),
    ],
)
def test_the_order_of_agents_gives_the_topology(waves, team):
    assert offered(sessions(5, agents=waves)) == [team]


def test_a_team_that_loses_its_order_becomes_a_swarm_and_keeps_its_id():
    early = sessions(5, agents=[["b"], ["a"]])
    [before], [after] = find(early), find(early + sessions(6, agents=[["a"], ["b"]]))
    assert (before.form, after.form) == ("pipeline", "swarm")
    assert before.id == after.id
    assert before.id.startswith("team-a-b-")


def test_the_order_of_sessions_changes_nothing():
    seen, _ = history(2, 100)
    assert find(seen) == find(random.Random(0).sample(seen, len(seen)))


def test_planted_clusters_are_recovered_from_noisy_histories():
    assert min(recovery(200, dropped=0.15, histories=5)) >= 0.9
