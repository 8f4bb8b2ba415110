"""Strings of the public protocol, and the lists of tools and folders that several packages share."""

PREFIX = "bee-"
LEAD = "team-lead"
PROBE_PREFIX = "bee-skill-probe-"
PROBE_STEP = "probe"
PROBE_FRAGMENT = "Locate the section heading that starts with 'TDD is mandatory'"
SUITE = "tests"  # the gate that is the project's test suite
APPLYING_NOTE = ".bee/runs/.applying"  # It is there while a patch is written, and after a kill in that time.
BASELINE = "The suite, before any change"

# Format 1 kept workers' copies in this folder of the project. A permission rule for it holds for every copy.
COPIES = ".bee/copies/.temp"
# Beside each copy lies a folder of notes, in which one file names the project.
COPY_NOTES = ".bee-copy"
COPY_OF = "project"

# Each tool that writes a file, with the argument that names the file.
WRITING_TOOLS = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
# The tools that run the shell line in their `command` argument. A `Bash(…)` rule holds for all of them.
SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
MODULE_HANDOFF_TOOL = "mcp__team__handoff"
# The tools through which a worker returns its handoff. The second is the client's own, for subagents.
HANDOFF_TOOLS = (MODULE_HANDOFF_TOOL, "SubagentHandback")

# Folders that hold version control, dependencies or caches, and that no walk of a project enters.
SKIPPED_FOLDERS = frozenset(
    (
        ".git",
        ".hg",
        ".svn",
        ".bee",
        ".venv",
        "node_modules",
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
    )
)
