"""Tells a change to what a file does from one to its comments or its formatting."""

from __future__ import annotations

import ast
import re

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_JAVASCRIPT = {".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"}
_SLASH_COMMENTS = {".go", ".rs", ".java", ".kt", ".cs", ".c", ".h", ".cc", ".cpp", ".hpp", ".swift", ".scala", ".php"}
_SLASH_COMMENTS |= {".dart", ".proto", ".css", ".scss", ".less"}
# In these, white space may matter, so only a comment that has its lines to itself is passed over.
_COMMENT_LINES = {
    **dict.fromkeys((".sh", ".bash", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".tf", ".cmake"), rb"#(?!!).*"),
    **dict.fromkeys((".rb", ".pl", ".ex", ".exs", ".r"), rb"#(?![!{]| *frozen_string_literal).*"),
    **dict.fromkeys((".sql", ".lua", ".hs"), rb"--.*"),
    **dict.fromkeys((".html", ".xml", ".vue", ".svelte"), rb"<!--(?:(?!-->)[\s\S])*-->[ \t\r]*"),
}
# A comment that a compiler reads, such as //go:build, is kept. No comment starts in a URL, or at a pattern's `\/`.
_TOKEN = re.compile(
    r"""(?xs) (?P<comment> (?<!:)//(?!go:)[^\n]* | /\*.*?\*/ )
    | (?P<string> "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' )
    | (?P<line_end> ;(?=[ \t]*(?:[\r\n]|//|\Z)) )
    | `(?:[^`\\]|\\.)*` | \\. | \w+ | \S"""
)


def of(suffix: str, content: bytes) -> object:
    """Returns a value that is equal for two files that differ only in comments and formatting."""
    if suffix in (".py", ".pyi"):
        try:
            return _syntax(content)
        except (SyntaxError, ValueError, RecursionError):
            return content
    if suffix in _JAVASCRIPT:
        return _javascript(content)
    if suffix in _SLASH_COMMENTS:
        return _without_last_commas([token[0] for token in _tokens(content)])
    if suffix in _COMMENT_LINES:
        code = re.sub(rb"(?m)^[ \t]*%s$" % _COMMENT_LINES[suffix], b"", content)
        return [line for line in code.splitlines() if line.strip()]
    return content


def _syntax(content: bytes) -> str:
    tree = ast.parse(content)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def _tokens(content: bytes) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(content.decode("latin-1")) if not token["comment"]]


def _javascript(content: bytes) -> str:
    """Leaves out what a formatter chooses: the kind of quotes, a line's last semicolon, and brackets in `(x) =>`."""
    words = []
    for token in _tokens(content):
        if token["string"]:
            words.append(f'"{token[0][1:-1]}"')
        elif not token["line_end"]:
            words.append(token[0])
    return re.sub(r"\(\0(\w+)\0\)(?=\0=\0>)", r"\1", _without_last_commas(words))


def _without_last_commas(words: list[str]) -> str:
    """Joins the tokens with NUL, which no text holds, and drops each comma that ends a list."""
    return re.sub(r"\0,(?=\0[])}])", "", "\0".join(words))
