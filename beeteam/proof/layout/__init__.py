"""Tells a project's tests from its source, by what the project shows and not only by a file's path."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable
from typing import NamedTuple

from beeteam.proof.layout import product
from beeteam.proof.test_files import is_surely_test, is_test_file
from beeteam.repo.snapshots import Snapshots

_MAX_BYTES = 1_000_000  # A larger file is generated, and is not read.


class _Layout(NamedTuple):
    like_tests: set[str]  # the files that have a test's path
    product: set[str]  # those of them that are the product's


def is_test(snapshots: Snapshots, path: str, *states: str) -> bool:
    """Returns whether the file is a test, or one that only tests use.

    The first of the states that has the file decides. With the base first, no patch can turn an old test into source.
    """
    if not is_test_file(path):
        return False
    if is_surely_test(path):
        return True
    for state in states:
        layout = _layout(snapshots, state)
        if path in layout.like_tests:
            return path not in layout.product
    return True


def tests_among(snapshots: Snapshots, paths: Iterable[str], *states: str) -> list[str]:
    """Returns those of the paths for which `is_test` holds."""
    return [path for path in paths if is_test(snapshots, path, *states)]


@functools.lru_cache(maxsize=16)
def _layout(snapshots: Snapshots, state: str) -> _Layout:
    blobs = {}
    for path, entry in snapshots.objects.files_of(state).items():
        if path.startswith(snapshots.prefix):
            blobs[path.removeprefix(snapshots.prefix)] = entry.blob

    def read(paths: Collection[str]) -> dict[str, str]:
        contents = snapshots.objects.read_small([blobs[path] for path in paths], _MAX_BYTES)
        return {path: contents.get(blobs[path], b"").decode("utf-8-sig", "replace") for path in paths}

    mentioning = snapshots.search(state, product.MENTION, product.CODE)
    users = read(list(filter(product.is_product_code, mentioning)))
    return _Layout(set(filter(is_test_file, blobs)), product.Evidence(blobs, read).product_files(users))
