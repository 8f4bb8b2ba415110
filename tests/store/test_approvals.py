from concurrent.futures import ThreadPoolExecutor

from beeteam.store.approvals import approve, approved


def test_an_approval_is_for_one_command_in_one_project(desk, tmp_path):
    (tmp_path / "link").symlink_to(desk.project)
    approve(tmp_path / "link", "make test")
    assert approved(desk.project, "make test")
    assert not approved(desk.project, "make test ")
    assert not approved(tmp_path, "make test")


def test_approvals_given_together_are_all_kept(desk):
    commands = [f"make {number % 6}" for number in range(12)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda command: approve(desk.project, command), commands))
    assert all(approved(desk.project, command) for command in commands)


def test_a_torn_record_approves_nothing(desk):
    earlier = set((desk.data / "approvals").iterdir())
    approve(desk.project, "make test")
    [record] = set((desk.data / "approvals").iterdir()) - earlier
    record.write_bytes(record.read_bytes()[:-1])
    assert not approved(desk.project, "make test")
