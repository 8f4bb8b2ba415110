"""Fills the Jinja templates that lie beside the code that uses them."""

from __future__ import annotations

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from beeteam import text


def fill(template: Path, **values: object) -> str:
    """Renders the template with these values. A name that it lacks is an error, and HTML is escaped."""
    environment = Environment(
        loader=FileSystemLoader(template.parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        autoescape=".html" in template.suffixes,
    )
    environment.filters.update(
        fenced=text.fenced,
        printable=text.printable,
        line=text.one_line,
        md=text.markdown_text,
        code=text.code_span,
        duration=text.duration,
        thousands="{:,}".format,
    )
    return environment.get_template(template.name).render(values)
