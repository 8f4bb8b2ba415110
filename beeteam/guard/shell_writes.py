"""Traces a worker's shell writes to files that it does not own. A guard imports it, so it stays light.

Others change the tree at the same time, so only the files that a command names and could write are looked at.
"""

from __future__ import annotations

import os
import re

from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_MAX_COPY = 2 * 1024 * 1024
_MAX_FILES = 200
_PRIME = 2**64 - 59
_UNWALKED = (".git", ".bee", ".venv", "node_modules", "__pycache__", ".ruff_cache", ".mypy_cache", ".pytest_cache")
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_TOKEN = rf"""(?s)\\\n|#[^\n]*|(&>>?|\d*(?:<<<|<<-?|>>|>\||[<>]&?))|([;&|()`\n])|((?:{_QUOTED}|[^\s;&|()`<>'"\\])+)"""
_PREFIX = r"\w+=.*|if|then|elif|else|while|until|do|[!{]"
_WRAPPER = r"env|sudo|time|timeout|nice|nohup|command|exec|xargs|npx|bunx|uvx?|poetry|pnpm|yarn|bundle"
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
    for target in _targets(command.replace("\0", ""), cwd or base):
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
        strays = files.read_json(_ledger(folder)) or {}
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
        for path, stray in sorted((files.read_json(_ledger(folder)) or {}).items())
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
    path = f"./{path}" if path.startswith("-") else path
    return path if re.fullmatch(r"[\w@%+:,./-]+", path) else "'" + path.replace("'", "'\\''") + "'"


def _notes(folder: str, call: str) -> str:
    return os.path.join(folder, f"call-{re.sub(r'[^A-Za-z0-9_-]', '_', call)[-100:]}.json")


def _ledger(folder: str) -> str:
    return os.path.join(folder, "strays.json")


def _fingerprint(path: str, copy: str = "") -> str:
    """Stands for the file's content, and is "" if there is no file. A small one is saved as `copy`."""
    if os.path.islink(path):
        return f"link to {os.readlink(path)}"
    if not os.path.isfile(path):
        return "special" if os.path.exists(path) and not os.path.isdir(path) else ""
    if not os.access(path, os.R_OK):
        return "unreadable"
    digest = 1  # a remainder by a prime, since hashlib is slow to load
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if copy and status.st_size <= _MAX_COPY:
            files.replace(copy, file.read(), durable=False)
            os.chmod(copy, status.st_mode & 0o777 | 0o400)
            file.seek(0)
        while chunk := file.read(1 << 16):
            digest = (digest << 8 * len(chunk) | int.from_bytes(chunk, "big")) % _PRIME
    return str(digest)


def _commands(line: str) -> Iterator[tuple[list[str], list[tuple[str, str]], str]]:
    """Each simple command: its words, its redirections (a here-document's target is its text), and what ends it."""
    words: list[str] = []
    redirections: list[tuple[str, str]] = []
    line, operator, at, tokens = f"{line}\n", "", 0, re.compile(_TOKEN)
    while token := tokens.search(line, at):
        at = token.end()
        if token[1]:
            operator = token[1].lstrip("0123456789")
        elif token[2]:
            yield words, redirections, token[2]
            words, redirections, operator = [], [], ""
        elif token[3]:
            word = re.sub(f"(?s){_QUOTED}", lambda quoted: _unquote(quoted[0]), token[3])
            if operator in ("<<", "<<-"):
                start = line.find("\n", at) + 1
                text, *rest = re.split(rf"(?m)^\t*{re.escape(word)}$", line[start:], maxsplit=1)
                line, word = line[:start] + "".join(rest), text
            if operator:
                redirections.append((operator, word))
            else:
                words.append(word)
            operator = ""


def _unquote(text: str) -> str:
    if text[0] == "\\":
        return text[1].strip("\n")
    return text[1:-1] if text[0] == "'" else re.sub(r'\\([$`"\\])', r"\1", text[1:-1])


def _targets(line: str, cwd: str) -> Iterator[str]:
    outer = []
    for words, redirections, end in _commands(line):
        for operator, word in redirections:
            if ">" in operator and not (operator.endswith("&") and re.fullmatch(r"\d+|-", word)):
                yield from _expand([word], cwd)
        words = _unwrapped(words)
        if words[:1] in (["cd"], ["pushd"]):
            cwd = os.path.join(cwd, os.path.expanduser(words[-1] if words[1:] else "~"))
        elif words:
            text = "\n".join(word for operator, word in redirections if operator.startswith("<<"))
            inputs = [word for operator, word in redirections if operator == "<"]
            yield from _written(os.path.basename(words[0]), words[1:], text, inputs, cwd)
        if end == "(":
            outer.append(cwd)
        elif end == ")" and outer:
            cwd = outer.pop()


def _unwrapped(words: list[str]) -> list[str]:
    skipped = f"{_PREFIX}|{_WRAPPER}"
    while words:
        if re.fullmatch(r"python[\d.]*", os.path.basename(words[0])) and words[1:2] == ["-m"]:
            words = words[1:]
        elif not re.fullmatch(skipped, words[0], re.DOTALL):
            break
        words, skipped = words[1:], rf"{_PREFIX}|{_WRAPPER}|run|-.*|[\d.]+[smh]?"
    return words


def _written(program: str, words: list[str], text: str, inputs: list[str], cwd: str) -> list[str]:
    """The files that one program could write. `text` and the files in `inputs` are its standard input."""
    if program == "git":
        while words[:1] in (["-C"], ["-c"]) and words[1:]:
            cwd, words = os.path.join(cwd, words[1]) if words[0] == "-C" else cwd, words[2:]
        known = {"mv": "mv", "rm": "rm", "apply": "patch", "restore": "rm", "checkout": "rm"}
        program, words = known.get("".join(words[:1]), ""), words[1:]
    operands = [word for word in words if not word.startswith("-")]

    def has(option: str) -> bool:
        return any(re.fullmatch(option, word) for word in words)

    if program in ("sh", "bash", "zsh"):
        return list(_targets(operands[0] if operands and has("-[a-z]*c") else text, cwd))
    if program in ("cp", "mv", "ln", "install"):
        return _copied(program, words, cwd)
    if program == "dd":
        return _expand([word[3:] for word in words if word.startswith("of=")], cwd)
    if program == "patch":
        named = _expand(operands + inputs, cwd)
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
    for word in map(os.path.expanduser, filter(None, words)):
        found = ["/" if word.startswith("/") else cwd]
        for name in word.split("/") if re.search(r"[*?[]", word) else []:
            found = [os.path.join(folder, each) for folder in found for each in _matching(folder, name)][:_MAX_FILES]
        paths += (re.search(r"[*?[]", word) and found) or [os.path.join(cwd, word)]
    return paths


def _matching(folder: str, name: str) -> list[str]:
    if not re.search(r"[*?[]", name):
        return [name] if os.path.lexists(os.path.join(folder, name)) else []
    pieces = re.findall(r"\[!?(?:a-z|A-Z|0-9|\w)+\]|\*+|.", name)
    wild = {"*": ".*", "?": "."}
    regex = "".join(wild.get(p[0]) or (p.replace("[!", "[^") if p[1:] else re.escape(p)) for p in pieces)
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    return sorted(each for each in names if re.fullmatch(regex, each) and (each[0] != "." or name[0] == "."))


def _under(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    found: list[str] = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in _UNWALKED)
        found += [os.path.join(folder, name) for name in sorted(names)]
        if len(found) >= _MAX_FILES:
            break
    return found[:_MAX_FILES]
