import json

from beeteam.guard.tokens import Meter


def test_the_clients_own_count_replaces_what_a_transcript_shows(tmp_path):
    path = tmp_path / "worker.jsonl"

    def total_after(message):
        with path.open("a") as file:
            file.write(json.dumps({"message": {"id": message, "usage": {"input_tokens": 5}}}) + "\n")
        with Meter(str(tmp_path)) as meter:
            meter.advance([str(path)])
            return meter.total(), meter.total(kind="cached")

    assert total_after("first") == (5, 0)
    with Meter(str(tmp_path)) as meter:
        meter.count(str(path), 70, 9)
    assert total_after("second") == (70, 9)
