"""Shell completion, generated from the parser so that it cannot fall behind."""

from __future__ import annotations

import argparse
import shlex
from dataclasses import dataclass, field

from beeteam.cli.parser import build_parser

_BASH = """\
_bee_team() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} command= words=
    [ "$COMP_CWORD" -gt 1 ] && command=${{COMP_WORDS[1]}}
    case "$command $before" in
{cases}
    esac
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _bee_team bee-team
"""
_ZSH = """\
#compdef bee-team
_bee_team() {{
    local command= before=${{words[CURRENT-1]}} offered=
    (( CURRENT > 2 )) && command=${{words[2]}}
    case "$command $before" in
{cases}
    esac
    compadd -- ${{=offered}} || _files
}}
if [ "${{funcstack[1]}}" = _bee-team ]; then _bee_team; else compdef _bee_team bee-team; fi
"""


@dataclass
class _Command:
    """`words` may follow the command, each with its help. `values` are the choices of each flag that takes one."""

    words: dict[str, str] = field(default_factory=dict)
    values: dict[str, list[str]] = field(default_factory=dict)


def _commands(program: argparse.ArgumentParser) -> dict[str, _Command]:
    """Returns what each command offers, by its name. The name "" is the program itself."""
    commands = {"": _Command()}
    _offer_arguments(commands[""], program)
    for name, parser in _subcommands(program).items():
        if parser.description:
            commands[name] = _Command()
            _offer_arguments(commands[name], parser)
        else:  # A command with no description is the plugin's own business.
            del commands[""].words[name]
    return commands


def _subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            return action.choices
    return {}


def _offer_arguments(command: _Command, parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, subcommand in action.choices.items():
                command.words[word] = subcommand.description or ""
        elif not action.option_strings:
            command.words.update(dict.fromkeys(action.choices or (), ""))
        long_flags = [flag for flag in action.option_strings if flag.startswith("--")]
        for flag in long_flags:
            command.words[flag] = action.help or ""
            if action.nargs != 0:
                command.values[flag] = list(action.choices or ())


def _cases(commands: dict[str, _Command], variable: str) -> str:
    lines = []
    for name, command in commands.items():
        lines += [f'"{name} {flag}") {variable}="{" ".join(values)}" ;;' for flag, values in command.values.items()]
        lines.append(f'"{name} "*) {variable}="{" ".join(command.words)}" ;;')
    return "\n".join(f"        {line}" for line in lines)


def _fish(commands: dict[str, _Command]) -> str:
    lines = []
    for name, command in commands.items():
        when = f"__fish_seen_subcommand_from {name}" if name else "__fish_use_subcommand"
        for word, summary in command.words.items():
            offer = _fish_offer(command, word)
            lines.append(shlex.join(["complete", "-c", "bee-team", "-n", when, *offer, "-d", summary]))
    return "\n".join(lines) + "\n"


def _fish_offer(command: _Command, word: str) -> list[str]:
    """Returns the arguments of fish's `complete` that offer this word, and the values that may follow it."""
    if not word.startswith("--"):
        return ["-f", "-a", word]
    flag = ["-l", word.removeprefix("--")]
    if word not in command.values:
        return flag
    if command.values[word]:
        return [*flag, "-x", "-a", " ".join(command.values[word])]
    return [*flag, "-r"]


def completion(options: argparse.Namespace) -> None:
    """Prints the completion script for the chosen shell."""
    commands = _commands(build_parser())
    scripts = {
        "bash": _BASH.format(cases=_cases(commands, "words")),
        "zsh": _ZSH.format(cases=_cases(commands, "offered")),
        "fish": _fish(commands),
    }
    print(scripts[options.shell], end="")
