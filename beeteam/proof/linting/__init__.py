"""The project's own formatters, linters and type checkers, here all called linters, and what they say of a patch."""
