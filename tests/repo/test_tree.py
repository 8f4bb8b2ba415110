import pytest

from beeteam.repo import tree


@pytest.mark.parametrize("then", ["true", "git -C lib add -A && git -C lib commit -qm Work"])
def test_changes_in_submodules_and_nested_repositories_are_seen_file_by_file(project, then):
    project.sh("git clone -q . ../library && git submodule add -q ../library lib && git commit -qm Library")
    project.sh("git clone -q . inner && git config submodule.lib.ignore all")
    before = tree.stamps(project.root)
    project.write({"lib/a.txt": "1", "lib/new": "1", "lib/__pycache__/x": "", "inner/a.txt": "1"})
    project.sh("echo __pycache__ >> .git/modules/lib/info/exclude; " + then)
    assert tree.changed(before, tree.stamps(project.root)) == ["inner/a.txt", "lib/a.txt", "lib/new"]
