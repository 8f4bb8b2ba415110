from types import SimpleNamespace

import pytest

from beeteam.engine import changes
from beeteam.store.runs import RunFolder


@pytest.mark.parametrize("folder", [".", "apps/web"])
@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_a_runs_diff_has_only_what_changed_since_it_began(project, folder, release):
    project.root /= folder
    project.commit({"a": "1\n", "gone": "1\n2\n", ".bee/team": "1\n"})
    project.sh("git init -q lib && echo 1 > lib/b && git -C lib add b && git -C lib commit -qm B && echo 1 > own")
    live = SimpleNamespace(folder=RunFolder(project.root, "bee-run"), base=project.root)
    if release == "this":
        changes.save_start(live.folder, live.base)
    else:
        live.folder.save("checkpoint", project.sh("git add -A && git rm -rq --cached .bee && git write-tree"))
    project.write({"a": "2\n", "gone": None, "new\té": "3\n4\n", "logo": "\0", "x.log": "1", ".bee/team": ""})
    project.write({"lib/b": "mended\n", "b/__pycache__/c": "1"})
    assert changes.written(live) == [("a", 1, 1), ("gone", 0, 2), ("lib/b", 1, 1), ("logo", 0, 0), ("new\té", 2, 0)]
    changes.save_diff(live)
    assert "+++ b/lib/b\n@@ -1 +1 @@\n-1\n+mended\n" in live.folder.diff.read_text()
