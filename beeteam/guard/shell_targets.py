"""Works out from a shell line's words which files it could write."""

from __future__ import annotations

import os
import re

from beeteam import shell
from beeteam.names import SKIPPED_FOLDERS

_MAX_PATCH = 2 * 1024 * 1024
_MAX_FILES = 200
_FORMATTER = r"gofmt|gofumpt|goimports|shfmt|prettier|clang-format|yapf|autopep8|autoflake|yq"
_SCRIPT_WRITES = (
    r"""open\w*\s*\((?:[^\n]*?[,=])?\s*["'](?:[wax][bt+]*|r[bt]?\+b?|>[^"']*)["']|write_(?:text|bytes)|shutil\."""
    r"|(?:write|append|copy)File|WriteStream|File\.write|inplace|os\.(?:remove|replace)|\b(?:unlink|rename|touch|rmSync)"
)
_SCRIPT_READS = (
    r"""(?:open|readFileSync)\(\s*["'][^"']*["']\s*(?:,\s*(?:encoding=)?["'](?:r[bt]?|utf-?8)["']\s*)?\)"""
    r"""|["'][^"']*["']\)\.read_"""
)


def of_line(line: str, cwd: str) -> list[str]:
    return [path for call in shell.calls(line, cwd) for path in of_call(call, guess=True)]


def of_call(call: shell.Call, guess: bool) -> list[str]:
    """With `guess`, also what may be no target at all, such as each string in a script that writes something."""
    return _expand(call.command.writes, call.shell_cwd) + (_written(call, guess) if call.words else [])


def _written(call: shell.Call, guess: bool) -> list[str]:
    """The files that one program could write."""
    (program, *words), text, cwd = call.words, call.command.input, call.cwd
    if program == "git":
        words = shell.after_options(call.words)
        known = {"mv": "mv", "rm": "rm", "apply": "patch", "restore": "rm", "checkout": "rm"}
        program, words = known.get("".join(words[:1]), ""), words[1:]
    operands = [word for word in words if not word.startswith("-")]

    def has(option: str) -> bool:
        return any(re.fullmatch(option, word) for word in words)

    if program in ("cp", "mv", "ln", "install"):
        return _copied(program, words, cwd)
    if program == "dd":
        return _expand([word[3:] for word in words if word.startswith("of=")], cwd)
    if program == "patch":
        named = _expand(operands + call.command.reads, cwd)
        for path in filter(os.path.isfile, named):
            with open(path, errors="replace") as file:
                text += "\n" + file.read(_MAX_PATCH).replace("\0", "")
        headers = re.findall(r"(?m)^(?:---|\+\+\+|rename from|rename to) (?:[ab]/)?([^\t\n]+)", text)
        return [os.path.join(cwd, path) for path in headers] + (named[:1] if operands and len(named) > 1 else [])
    if program in ("tee", "touch", "mkdir"):
        return _expand(operands, cwd)
    if (
        program in ("rm", "rmdir", "unlink", "truncate")
        or (program in ("sed", "gsed", "perl", "ruby") and has(r"-[0-9Eanplrsuwz]*i.*|--in-place.*"))
        or (re.fullmatch(_FORMATTER, program) and has("-[a-z]?[wi]|--in-?place"))
        or (program and has("--write|--fix"))
        or (program in ("black", "isort", "rustfmt") and not has("--check.*|--diff"))
        or (operands[:1] in (["format"], ["fmt"]) and program in ("ruff", "deno") and not has("--check|--diff"))
    ):
        paths = _expand(operands, cwd)
        # An operand that names no file is a script or a subcommand, unless an earlier command creates the file.
        return [file for path in paths for file in _under(path)] if guess else list(filter(os.path.lexists, paths))
    if guess and re.fullmatch(r"python[\d.]*|node|ruby|perl", program):
        script = "\n".join([text, *(code for option, code in zip(words, words[1:]) if option in ("-c", "-e"))])
        if re.search(_SCRIPT_WRITES, script):
            strings = re.findall(r"""(?=["']>*([^"'\n]{1,200})["'])""", re.sub(_SCRIPT_READS, "", script))
            return [os.path.join(cwd, name) for name in strings + operands if re.fullmatch(r"[\w./][\w./@+ -]*", name)]
    return []


def _copied(program: str, words: list[str], cwd: str) -> list[str]:
    """Where each source lands. Only a move changes the source too."""
    pairs = list(zip(["", *words], words))
    operands = [word for option, word in pairs if not word.startswith("-") and option not in ("-t", "-m")]
    paths = _expand(operands + [word for option, word in pairs if option == "-t"], cwd)
    written = []
    for source in paths[:-1]:
        into = os.path.isdir(paths[-1]) and "-T" not in words
        landing = os.path.join(paths[-1], os.path.basename(source.rstrip("/"))) if into else paths[-1]
        for file in [source] if program == "ln" else _under(source):
            written.append(os.path.normpath(os.path.join(landing, os.path.relpath(file, source))))
            written += [file] if program == "mv" else []
    return written


def _expand(words: list[str], cwd: str) -> list[str]:
    """The paths that the words name. As in the shell, a glob that matches nothing stands for itself."""
    paths = []
    for word in filter(None, words):
        found = []
        if re.search(r"[*?[]", word):
            import glob  # Slow to load, and seldom needed.

            found = sorted(glob.glob(shell.absolute(word, glob.escape(cwd))))[:_MAX_FILES]
        paths += found or [shell.absolute(word, cwd)]
    return paths


def _under(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    found: list[str] = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in SKIPPED_FOLDERS)
        found += [os.path.join(folder, name) for name in sorted(names)]
        if len(found) >= _MAX_FILES:
            break
    return found[:_MAX_FILES]
