"""Works out from a shell line's words which files it could write."""

from __future__ import annotations

import os
import re

from beeteam import shell
from beeteam.names import SKIPPED_FOLDERS

_MAX_PATCH = 2 * 1024 * 1024
_MAX_FILES = 200
_FORMATTER = r"gofmt|gofumpt|goimports|shfmt|prettier|clang-format|yapf|autopep8|autoflake|yq"
# Git's subcommands that write, each with the program whose operands mean the same.
_GIT_LIKE = {"mv": "mv", "rm": "rm", "apply": "patch", "restore": "rm", "checkout": "rm"}
_SCRIPT_WRITES = (
    r"""open\w*\s*\((?:[^\n]*?[,=])?\s*["'](?:[wax][bt+]*|r[bt]?\+b?|>[^"']*)["']|write_(?:text|bytes)|shutil\."""
    r"|(?:write|append|copy)File|WriteStream|File\.write|inplace|os\.(?:remove|replace)|\b(?:unlink|rename|touch|rmSync)"
)
_SCRIPT_READS = (
    r"""(?:open|readFileSync)\(\s*["'][^"']*["']\s*(?:,\s*(?:encoding=)?["'](?:r[bt]?|utf-?8)["']\s*)?\)"""
    r"""|["'][^"']*["']\)\.read_"""
)


def of_line(line: str, cwd: str) -> list[str]:
    """Returns every file that the line could write, guesses included."""
    return [path for call in shell.calls(line, cwd) for path in of_call(call, guess=True)]


def of_call(call: shell.Call, guess: bool) -> list[str]:
    """Returns the files that one command could write.

    With `guess`, that includes what may be no target at all, such as each string in a script that writes something.
    """
    paths = _expand(call.command.writes, call.shell_cwd)
    if call.words:
        paths += _written(call, guess)
    return paths


def _written(call: shell.Call, guess: bool) -> list[str]:
    """Returns the files that the program itself could write, apart from the shell's redirections."""
    program, *words = call.words
    if program == "git":
        subcommand, *words = shell.after_options(call.words) or [""]
        program = _GIT_LIKE.get(subcommand, "")
    operands = [word for word in words if not word.startswith("-")]
    if program in ("cp", "mv", "ln", "install"):
        return _copied(program, words, call.cwd)
    if program == "dd":
        return _expand([word.removeprefix("of=") for word in words if word.startswith("of=")], call.cwd)
    if program == "patch":
        return _patched(call, operands)
    if program in ("tee", "touch", "mkdir"):
        return _expand(operands, call.cwd)
    if _changes_operands(program, words, operands):
        paths = _expand(operands, call.cwd)
        if guess:
            return [file for path in paths for file in _under(path)]
        # An operand that names no file is a script or a subcommand, unless an earlier command creates the file.
        return [path for path in paths if os.path.lexists(path)]
    if guess and re.fullmatch(r"python[\d.]*|node|ruby|perl", program):
        return _named_in_script(call, words, operands)
    return []


def _changes_operands(program: str, words: list[str], operands: list[str]) -> bool:
    """Returns whether the program removes the files that it is given, or edits them in place."""

    def has(option: str) -> bool:
        return any(re.fullmatch(option, word) for word in words)

    if program in ("rm", "rmdir", "unlink", "truncate"):
        return True
    if program and has("--write|--fix"):
        return True
    if program in ("sed", "gsed", "perl", "ruby"):
        return has(r"-[0-9Eanplrsuwz]*i.*|--in-place.*")
    if program in ("black", "isort", "rustfmt"):
        return not has("--check.*|--diff")
    if program in ("ruff", "deno"):
        return operands[:1] in (["format"], ["fmt"]) and not has("--check|--diff")
    return bool(re.fullmatch(_FORMATTER, program)) and has("-[a-z]?[wi]|--in-?place")


def _patched(call: shell.Call, operands: list[str]) -> list[str]:
    """Returns the files that a patch's headers name, and the one that is named before the patch's own file."""
    named = _expand(operands + call.command.reads, call.cwd)
    patch = call.command.input
    for path in filter(os.path.isfile, named):
        with open(path, errors="replace") as file:
            patch += "\n" + file.read(_MAX_PATCH).replace("\0", "")
    headers = re.findall(r"(?m)^(?:---|\+\+\+|rename from|rename to) (?:[ab]/)?([^\t\n]+)", patch)
    paths = [os.path.join(call.cwd, path) for path in headers]
    if operands and len(named) > 1:
        paths.append(named[0])
    return paths


def _named_in_script(call: shell.Call, words: list[str], operands: list[str]) -> list[str]:
    """Returns each string and operand that looks like a path, if the inline script writes anything."""
    inline = [code for option, code in zip(words, words[1:]) if option in ("-c", "-e")]
    script = "\n".join([call.command.input, *inline])
    if not re.search(_SCRIPT_WRITES, script):
        return []
    strings = re.findall(r"""(?=["']>*([^"'\n]{1,200})["'])""", re.sub(_SCRIPT_READS, "", script))
    return [os.path.join(call.cwd, name) for name in strings + operands if re.fullmatch(r"[\w./][\w./@+ -]*", name)]


def _copied(program: str, words: list[str], cwd: str) -> list[str]:
    """Returns where each source lands. Only a move changes the source too."""
    pairs = list(zip(["", *words], words))
    operands = [word for option, word in pairs if not word.startswith("-") and option not in ("-t", "-m")]
    paths = _expand(operands + [word for option, word in pairs if option == "-t"], cwd)
    written = []
    for source in paths[:-1]:
        landing = paths[-1]
        if os.path.isdir(landing) and "-T" not in words:
            landing = os.path.join(landing, os.path.basename(source.rstrip("/")))
        files = [source] if program == "ln" else _under(source)
        for file in files:
            written.append(os.path.normpath(os.path.join(landing, os.path.relpath(file, source))))
            if program == "mv":
                written.append(file)
    return written


def _expand(words: list[str], cwd: str) -> list[str]:
    """Returns the paths that the words name. As in the shell, a glob that matches nothing stands for itself."""
    paths = []
    for word in filter(None, words):
        matches = []
        if re.search(r"[*?[]", word):
            import glob  # Slow to load, and seldom needed.

            matches = sorted(glob.glob(shell.absolute(word, glob.escape(cwd))))[:_MAX_FILES]
        paths += matches or [shell.absolute(word, cwd)]
    return paths


def _under(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    files: list[str] = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in SKIPPED_FOLDERS)
        files += [os.path.join(folder, name) for name in sorted(names)]
        if len(files) >= _MAX_FILES:
            break
    return files[:_MAX_FILES]
