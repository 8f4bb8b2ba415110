"""Keeps a pipe from hiding a failure: `pytest | tail` exits as pytest does, and not as tail does."""

from __future__ import annotations

import re

_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
_ARGUMENTS = rf"""(?=[\s|;&)]|$)(?:{_QUOTED}|>&|[^\\'"|;&()`\n#])*"""
# These only shape what is shown. A last `grep` may be there to judge it, unless it only leaves lines out.
_SHAPES = r"(?:tail|head|tee|cat|cut|sort|uniq|tr|sed|nl|fold|column|wc|less|more|awk(?![^\n]*exit)|e?grep +-\w*v\w*)"
_FILTERS = rf"(?:\s*e?grep{_ARGUMENTS}\||\s*{_SHAPES}{_ARGUMENTS}\|)*\s*{_SHAPES}{_ARGUMENTS}(?=[;&)\n#]|\|\||$)"
# Quotes, comments, here-documents and substitutions are matched only to be passed over.
_PART = re.compile(rf"{_QUOTED}|(?<!\S)#.*|\$\([^()]*\)|\|\||(?P<pipe>\|&?)(?P<filters>{_FILTERS})")
_HERE_DOCUMENT = re.compile(r"<<.*")
# `head` would close the pipe, and the program would fail for that alone. One that never stops is cut off at last.
_READ_THE_REST = "head -c 64000000 >/dev/null"


def arguments(command: str) -> list[str]:
    """Returns the shell and its arguments for running the command, so that filters at a pipe's end hide no failure."""
    document = _HERE_DOCUMENT.search(command)
    end = document.end() if document else len(command)
    guarded = _PART.sub(_guarded, command[:end]) + command[end:]
    if guarded == command:
        return ["/bin/sh", "-c", command]
    return ["bash", "-o", "pipefail", "-c", guarded]


def _guarded(part: re.Match[str]) -> str:
    if not part["filters"]:
        return part[0]
    return f"{part['pipe']} {{ {part['filters']}; {_READ_THE_REST}; }} "
