"""The example project as a benchmark case."""

import json

from lab import bills


def lost_cent(folder):
    bills.copy_to(folder / "lost-cent/project")
    causes = [{"path": "bills/split.py", "lines": [3, 3]}]
    case = {"format": 1, "language": "python", "kind": "rounding", "symptom": bills.SYMPTOM, "causes": causes}
    (folder / "lost-cent/case.json").write_text(json.dumps(case))
    return folder
