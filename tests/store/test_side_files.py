"""A side file is read back as it was written, under its declared name."""

import json

import pytest

from beeteam.report.proof import Proof
from beeteam.store import side_files
from beeteam.store.runs import RunFolder, Unreadable


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path, "bee-fix")


def test_a_key_becomes_part_of_the_stored_name(folder):
    side_files.INCLUDED.of("solve").write(folder, ["data.db"])
    assert json.loads((folder.path / "included/solve.json").read_text())["data"] == ["data.db"]


def test_a_model_comes_back_with_text_that_is_not_utf_8(folder):
    file = side_files.for_model("proof", Proof)
    proof = Proof(why="caf\udce9")
    file.write(folder, proof)
    assert file.read(folder) == proof


def test_a_file_that_was_emptied_reads_as_none(folder):
    side_files.CLAIMS.of("solve").write(folder, None)
    assert side_files.CLAIMS.of("solve").read(folder) is None


def test_a_required_file_that_is_gone_is_named(folder):
    with pytest.raises(Unreadable, match=r"tree\.json is gone"):
        side_files.START_STAMPS.require(folder)
