"""An environment or a cache that git does not ignore is no part of the user's change."""

import pytest

from beeteam.errors import Refusal
from beeteam.repo import litter
from beeteam.repo.scope import shares, targets
from beeteam.repo.scope.comparison import Comparison

LITTER = {
    "my env/pyvenv.cfg": "",
    "my env/lib/site.py": "",
    "web/node_modules/a/index.js": "",
    "web/node_modules/b/index.js": "",
    "native/CMakeCache.txt": "",
    "new/__pycache__/a.pyc": "",
}


def test_a_change_has_the_users_files_beside_and_among_them(project, tmp_path):
    project.commit({"web/app.js": "", "native/a.c": ""})
    project.write(LITTER)
    with pytest.raises(Refusal, match="no working changes"):
        targets.find(project.root, "web", cwd=project.root, committed=False)

    project.write({"new/a.py": "", "native/a.c": "int a;\n"})
    comparison = Comparison(project.root, tmp_path / "scratch")
    now, _ = comparison.working_tree()
    assert [change.path for change in comparison.changes("HEAD", now)] == ["native/a.c", "new/a.py"]
    assert not set(LITTER) & set(shares._project_files(project.root))
    excluded = [pathspec.partition(")")[2] for pathspec in litter.exclusions(project.root)]
    assert excluded == ["my env", "native/CMakeCache.txt", "new/__pycache__", "web/node_modules"]
