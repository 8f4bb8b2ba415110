"""Traces a worker's shell writes to files that it does not own.

Others change the tree at the same time, so only the files that a command names and could write are looked at.
"""

from __future__ import annotations

import os
import re

from beeteam import shell
from beeteam.names import SKIPPED_FOLDERS
from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_MAX_COPY = 2 * 1024 * 1024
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


def before(folder: str, call: str, command: str, cwd: str, base: str, may_write: Callable[[str], bool]) -> None:
    """Notes how the files stand that the command could write and the worker may not."""
    base = os.path.realpath(base)
    noted: dict[str, list[str]] = {}
    for target in targets(command, cwd or base):
        real = os.path.realpath(target)
        path = os.path.relpath(real, base)
        if path in noted or {"..", ".git", ".bee"} & set(path.split(os.sep)) or os.path.isdir(real) or may_write(path):
            continue
        # Absolute, since the worker is told to copy it back.
        copy = os.path.abspath(os.path.join(folder, f"{os.urandom(6).hex()}.copy"))
        noted[path] = [_fingerprint(real, copy), copy]
    if noted:
        files.write_json(_notes(folder, call), noted)


def after(folder: str, call: str, base: str) -> list[str]:
    """The noted paths that the command has changed, other than by putting them back."""
    noted = files.read_json(_notes(folder, call))
    if not noted:
        return []
    changed = []
    with files.Lock(folder):
        strays = _strays(folder, base)
        copies = {copy for _, copy in noted.values()} | {stray["copy"] for stray in strays.values()}
        for path, (was, copy) in noted.items():
            if (now := _fingerprint(os.path.join(base, path))) == was:
                continue
            stray = strays.pop(path, None)
            # If someone else has changed the file in between, the earlier copy would undo their work.
            if not stray or stray["left"] != was:
                stray = {"was": was, "copy": copy}
            if now != stray["was"]:
                strays[path] = {**stray, "left": now}
                changed.append(path)
        files.write_json(_ledger(folder), strays)
        for spent in {_notes(folder, call), *copies} - {stray["copy"] for stray in strays.values()}:
            if os.path.exists(spent):
                os.unlink(spent)
    return sorted(changed)


def outstanding(folder: str, base: str) -> dict[str, str]:
    """The paths that are still as the worker left them, each with its copy, or "" if the worker created it.

    The copy of a file that was too large is named all the same, but does not exist.
    """
    return {
        path: stray["copy"] if stray["was"] else ""
        for path, stray in sorted(_strays(folder, base).items())
        if _fingerprint(os.path.join(base, path)) == stray["left"]
    }


def advice(outstanding: dict[str, str]) -> str:
    if not outstanding:
        return ""
    lines = ["Your shell commands changed files that you do not own. Put them back, from the top of the project:"]
    for path, copy in outstanding.items():
        if not copy:
            lines.append(f"  rm {_quote(path)}")
        elif os.path.exists(copy):
            lines.append(f"  cp {_quote(copy)} {_quote(path)}")
        else:
            lines.append(f"There is no copy of {_quote(path)}: undo your change by hand, or say so in your handoff.")
    lines.append("If you removed a file's folder, make it first. If you put a link in a file's place, remove it first.")
    lines.append("Do not use git for this: a file may hold the user's uncommitted work. Ask its owner for the change.")
    return "\n".join(lines)


def _quote(path: str) -> str:
    import shlex  # Needed only once a stray write is found.

    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _notes(folder: str, call: str) -> str:
    return os.path.join(folder, f"call-{re.sub(r'[^A-Za-z0-9_-]', '_', call)[-100:]}.json")


def _ledger(folder: str) -> str:
    return os.path.join(folder, "strays.json")


def _strays(folder: str, base: str) -> dict[str, dict[str, str]]:
    """For each stray write: the file's fingerprint before (`was`) and after it (`left`), and its saved `copy`."""
    strays: dict[str, dict[str, str]] = files.read_json(_ledger(folder)) or {}
    for path, stray in strays.items():
        # The first release stored a decimal checksum in place of a hash.
        for key, file in (("was", stray["copy"]), ("left", os.path.join(base, path))):
            if stray[key].isdigit() and os.path.isfile(file):
                with open(file, "rb") as content:
                    if int.from_bytes(b"\1" + content.read(), "big") % (2**64 - 59) == int(stray[key]):
                        stray[key] = _fingerprint(file)
    return strays


def _fingerprint(path: str, copy: str = "") -> str:
    """Stands for the file's content, and is "" if there is no file. A small one is saved as `copy`."""
    if os.path.islink(path):
        return f"link to {os.readlink(path)}"
    if not os.path.isfile(path):
        return "special" if os.path.exists(path) and not os.path.isdir(path) else ""
    if not os.access(path, os.R_OK):
        return "unreadable"
    import hashlib  # Slow to load, and most commands name no file to compare.

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if copy and status.st_size <= _MAX_COPY:
            files.replace(copy, file.read(), durable=False)
            os.chmod(copy, status.st_mode & 0o777 | 0o400)
            file.seek(0)
        while chunk := file.read(1 << 16):
            digest.update(chunk)
    return digest.hexdigest()


def targets(line: str, cwd: str) -> Iterator[str]:
    """The files that the line could write, as far as its words tell."""
    for call in shell.calls(line, cwd):
        yield from _expand(call.command.writes, call.shell_cwd)
        if call.words:
            yield from _written(call)


def _written(call: shell.Call) -> list[str]:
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
                text += "\n" + file.read(_MAX_COPY).replace("\0", "")
        headers = re.findall(r"(?m)^(?:---|\+\+\+|rename from|rename to) (?:[ab]/)?([^\t\n]+)", text)
        return [os.path.join(cwd, path) for path in headers] + (named[:1] if operands and len(named) > 1 else [])
    if (
        program in ("tee", "rm", "unlink", "touch", "truncate")
        or (program in ("sed", "gsed", "perl", "ruby") and has(r"-[0-9Eanplrsuwz]*i.*|--in-place.*"))
        or (re.fullmatch(_FORMATTER, program) and has("-[a-z]?[wi]|--in-?place"))
        or (program and has("--write|--fix"))
        or (program in ("black", "isort", "rustfmt") and not has("--check.*|--diff"))
        or (operands[:1] in (["format"], ["fmt"]) and program in ("ruff", "deno") and not has("--check|--diff"))
    ):
        return [file for path in _expand(operands, cwd) for file in _under(path)]
    if re.fullmatch(r"python[\d.]*|node|ruby|perl", program):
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
