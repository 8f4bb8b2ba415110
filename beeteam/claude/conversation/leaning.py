"""Tells a task that stands alone from one that leans on the conversation. It goes by English words."""

from __future__ import annotations

import re

_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)""")
_WORD = re.compile(r"[^\s,;:!?.…]+")
_POINTER = r"(?:that|this|these|those|it|them|both|same|above|here|ditto|former|latter)"
_VERB = r"(?:fix|debug|do|build|implement|investigate|research|plan|review|audit|prove|check|solve|mend|look(?: into)?)"
_POLITE = r"(?:please|pls|ok|okay|yes|now|just|so|then|thanks|can you|let's|go ahead(?: and)?)"
_EMPTY_WORD = re.compile(
    rf"{_POINTER}|{_VERB}|{_POLITE}|the|my|your|our|all|of|and|for|me|too|again|go|ahead|into|first|second|third|last"
    r"|other|(?:one|bug|issue|problem|error|failure|crash|thing|change|feature|idea)s?"
)
_OPENS_BY_POINTING = re.compile(
    rf"(?:{_POLITE} )*(?:{_VERB} |why (?:does|is|did) )?(?:the )?"
    rf"(?:{_POINTER}|(?:first|second|third|last|other) (?:one|bug|issue|problem)|option \w)(?:'s)?(?: |$)"
    r"(?!(?:project|repo|repository|codebase|branch)\b)"
)
_RECALLS = re.compile(
    r"\b(?:as (?:discussed|agreed|described|mentioned|planned|above|before)"
    r"|(?:we|you|i)(?:'ve| have| had| were)? (?:just |already )?"
    r"(?:discuss|talk|mention|describ|agreed|said|suggest|propos|pasted|showed)\w*"
    r"|(?:we|you)(?:'ve| have)? (?:just )?(?:found|saw|hit|spotted|noticed|identified|wrote|looked at)"
    r"|(?:see|from|described|mentioned|discussed|shown) (?:above|earlier|before)"
    r"|the above|(?:bug|issue|problem|error|failure|traceback|plan|one)s? above(?! \d)"
    r"|(?:our|this) (?:conversation|discussion|chat)"
    r"|your (?:plan|idea|suggestion|proposal|diagnosis))\b"
)
_ENOUGH_WORDS = 12  # A sentence this long says what its opening "it" or "this" is about.
_MOST_CHARACTERS = 2000


def says_nothing(task: str) -> bool:
    """Tells whether the task is empty or only points, as "fix that bug please" does."""
    return all(_EMPTY_WORD.fullmatch(word) for word in _WORD.findall(task.lower()))


def only_points(task: str) -> bool:
    """Tells whether the task lacks even a verb, as "that bug" does. A recipe can start on "build it"."""
    return says_nothing(task) and not re.search(rf"\b(?:{_VERB}|go|again)\b", task.lower())


def leans_on_conversation(task: str) -> bool:
    """Tells whether a worker would need the conversation to understand the task.

    Quotations and all after the first line are passed over, since a pasted log has its own "above".
    """
    if says_nothing(task):
        return True
    first_line, _, more = task.strip().partition("\n")
    words = _WORD.findall(_QUOTED.sub("quotation", first_line[:_MOST_CHARACTERS].lower().replace("’", "'")))
    sentence = " ".join(words)
    is_short = len(words) < _ENOUGH_WORDS and not more
    return bool(_RECALLS.search(sentence) or (is_short and _OPENS_BY_POINTING.match(sentence)))
