"""The client's shared task list, as it stands on disk."""

import json

from lab.client import until


def read(home):
    """Returns the tasks by subject. The client rewrites a task's file in place, so a torn reading is made again."""
    tasks = {}

    def is_whole():
        tasks.clear()
        try:
            for path in home.glob(".claude/tasks/*/*.json"):
                task = json.loads(path.read_bytes())
                tasks[task["subject"]] = task
        except (ValueError, FileNotFoundError):
            return False
        return True

    assert until(is_whole), "a task's file stays unreadable"
    return tasks


def status(home, subject):
    """Returns the task's status, or None if the list has no such task."""
    return read(home).get(subject, {}).get("status")
