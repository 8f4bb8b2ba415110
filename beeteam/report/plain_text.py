"""Lays Markdown out as plain text, for a screen that does not draw it."""

from __future__ import annotations

import textwrap

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from beeteam.text import printable, table

_INDENT = "  "
_SECTION_HEADINGS = ("h1", "h2")


def plain_text(markdown: str) -> str:
    """Returns the Markdown as text in which sections stand apart, each indented below its heading."""
    document = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown))
    lines = []
    depth = 0
    for block in document.children:
        if block.type == "hr":
            lines.append("")
            depth = 0
        elif block.tag in _SECTION_HEADINGS:
            lines += ["", _words(block)]
            depth = _SECTION_HEADINGS.index(block.tag)
        elif block.type == "heading":
            lines.append(_INDENT + _words(block))
            depth = 2
        else:
            lines.append(textwrap.indent(_block(block), _INDENT * depth))
    return printable("\n".join(lines).strip("\n")) + "\n"


def _block(block: SyntaxTreeNode) -> str:
    if block.type == "fence":
        return textwrap.indent(block.content.removesuffix("\n"), _INDENT)
    if block.type == "table":
        rows = [node for node in block.walk() if node.type == "tr"]
        return table([tuple(_words(cell) for cell in row.children) for row in rows])
    if block.type in ("bullet_list", "ordered_list"):
        return "\n".join(_list_item(item) for item in block.children)
    if [node.type for node in block.walk()] == ["paragraph", "inline", "code_inline"]:
        return block.children[0].children[0].content  # Alone on its line, it needs no backticks.
    return _words(block)


def _list_item(item: SyntaxTreeNode) -> str:
    marker = f"{item.info}{item.markup} "
    body = "\n".join(_block(block) for block in item.children)
    return marker + body.replace("\n", "\n" + " " * len(marker))


def _words(node: SyntaxTreeNode) -> str:
    """Returns the node's text. A code span keeps its backticks, which show where a command ends."""
    if node.children:
        return "".join(_words(child) for child in node.children)
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "code_inline":
        return f"{node.markup}{node.content}{node.markup}"
    return node.content if node.token else ""
