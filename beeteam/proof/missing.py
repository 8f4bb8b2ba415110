"""Tells a test that cannot load because its subject does not exist yet from one that is simply wrong."""

from __future__ import annotations

import re
from collections.abc import Callable

from beeteam.proof.results import NamedResult

_PYTHON_ERROR = re.compile(r"^(?:E +)?(\w+(?:Error|Exception)\b.*)", re.M)
_MODULE = re.compile(
    r"""(?:No module named|Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)"""
)
_TYPESCRIPT = r"\bTS(?:2305|2307|2339|2551|2554|2614|2724)\b"
_NAME = re.compile(
    r"cannot import name '\w+' from (?!.*(?:\(/|site-packages))|has no attribute|unexpected keyword argument"
    r"|positional arguments? but|does not provide an export named|Named export '\w+' not found"
    r"|TypeError: .* is not (?:a function|a constructor|iterable)|Cannot read properties of undefined"
    rf"|Class extends value undefined|{_TYPESCRIPT}"
)
_UNKNOWN_NAME = re.compile(
    rf"{_TYPESCRIPT}|cannot find symbol|Unresolved reference|\bCS(?:0103|0117|0246|1061)\b|undefined reference to"
    r"|implicit declaration of|: undefined: |undeclared name|has no attribute"
)
_NOT_THE_PROJECT = {"pytest", "unittest", "mock", "os", "sys", "re", "json", "pathlib", "typing", "datetime"}
_GO = re.compile(
    r"undefined|undeclared name|not declared by package|unknown field|(?:too many|not enough) arguments"
    r"|assignment mismatch|too many errors|no non-test Go files|\(no value\) used as value|cannot use .* as "
)
_GO_PACKAGE = re.compile(r"(?:provides package|cannot find package|package) \"?([^\s\";]+)")
_RUST = {"0061", "0282", "0308", "0405", "0412", "0422", "0423", "0425", "0432", "0433", "0531", "0560", "0599", "0609"}


def only_lacks_its_subject(test: NamedResult, may_come: Callable[[str], bool]) -> bool:
    """Returns whether the test cannot load only because the code that it tests is not written yet.

    `may_come` says whether the work could create a module or a package of that name.
    """
    message = test.message
    if test.file.endswith(".go"):
        errors = re.findall(r"^\S+\.go:\d+:\d+: (.*)", message, re.M)
        return bool(errors) and all(_go_lacks(error, may_come) for error in errors)
    if test.file.endswith(".rs"):
        codes = re.findall(r"^error(?:\[E(\d+)\])?: ", message, re.M)
        return bool(codes) and _RUST.issuperset(codes)
    if test.file.endswith((".java", ".kt")):
        return compiler_misses_a_name(message)
    is_python = test.file.endswith(".py")
    if is_python:
        message = "".join(_PYTHON_ERROR.findall(message)[-1:])
    module = _MODULE.search(message)
    if module:
        is_project_path = not is_python and re.match(r"[.#~]|@/|.*\.[cm]?[jt]sx?$", module[1])
        return bool(is_project_path) or may_come(module[1])
    owner = re.search(r"module '(\w+)[\w.]*' has no attribute", message)
    if owner and owner[1] in _NOT_THE_PROJECT:
        return False
    return bool(_NAME.search(message))


def compiler_misses_a_name(output: str) -> bool:
    """Returns whether a build failed on an unknown name, in tsc, javac, kotlinc, dotnet, go vet or a C compiler."""
    return bool(_UNKNOWN_NAME.search(output))


def _go_lacks(error: str, may_come: Callable[[str], bool]) -> bool:
    if _GO.search(error):
        return True
    package = _GO_PACKAGE.search(error)
    return package is not None and may_come(package[1].rpartition("/")[2])
