"""The skill-conflict warning: one member's skill demands what another's forbids. It compares words, not meanings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product

from markdown_it import MarkdownIt

from beeteam.catalog.assembly.draft import Draft
from beeteam.catalog.syntax.frontmatter import Document
from beeteam.text import one_line

_FORBIDS = re.compile(r"\b(?:never|avoid|(?:do|must|should|shall) not|(?:do|must|should)n't|forbidden|prohibited)\b")
_DEMANDS = re.compile(r"\b(?:always|must|should|shall|prefer|required|mandatory)\b|^use\b")
_FILLER = set(re.findall(r"\w+", "a all an and any are be for in is it of on or our the to use using we with you your"))
_MOST_RULES = 500  # of one skill, since every pair is compared
_MOST_WARNINGS = 5  # for one pair of skills


@dataclass(frozen=True)
class _Rule:
    sentence: str
    forbids: bool
    subject: frozenset[str]


def validate(draft: Draft) -> None:
    """Warns of each rule in one role's skill that a skill of another role opposes."""
    holders = {
        skill: [name for name, listed in draft.roles.items() if skill in listed.role.skills] for skill in draft.skills
    }
    rules = {skill: list(_rules(document))[:_MOST_RULES] for skill, document in draft.skills.items()}
    for demanding, forbidding in permutations(rules, 2):
        role_pairs = product(holders[demanding], holders[forbidding])
        pair = next(((first, second) for first, second in role_pairs if first != second), None)
        if pair is None:
            continue
        opposed = [(do, dont) for do, dont in product(rules[demanding], rules[forbidding]) if _opposed(do, dont)]
        for do, dont in opposed[:_MOST_WARNINGS]:
            draft.warn(
                "skill-conflict",
                draft.roles[pair[1]].at,
                f'{pair[0]} is told "{one_line(do.sentence, 200)}" ({draft.skills[demanding].path}), and '
                f'{pair[1]} is told "{one_line(dont.sentence, 200)}" ({draft.skills[forbidding].path}).',
                "Say in the recipe which holds, or drop one skill. This check compares English words, not meanings: "
                "it misses rules in other words, and may pair rules for different cases.",
            )


def _rules(skill: Document) -> Iterator[_Rule]:
    for token in MarkdownIt().parse(skill.body):
        if token.type != "inline":
            continue
        # A capital at the start of a line opens a rule too: many are written one to a line, with no full stop.
        for sentence in re.split(r"(?<=[.!?;])\s+|\n(?=[A-Z])", token.content):
            text = " ".join(re.sub("[*_`]", "", sentence).lower().replace("’", "'").split())
            forbids = bool(_FORBIDS.search(text))
            if forbids or _DEMANDS.search(text):
                words = set(re.findall(r"\w+", _DEMANDS.sub("", _FORBIDS.sub("", text)))) - _FILLER
                if words:
                    yield _Rule(sentence, forbids, frozenset(word.removesuffix("s") for word in words))


def _opposed(do: _Rule, dont: _Rule) -> bool:
    if do.forbids or not dont.forbids:
        return False
    shared_words = do.subject & dont.subject
    all_words = do.subject | dont.subject
    return dont.subject <= do.subject or len(shared_words) >= 0.6 * len(all_words)
