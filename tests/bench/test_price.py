import json

from beeteam.bench import price


def row(id, **usage):
    return json.dumps({"message": {"id": id, "usage": usage}}) + "\n"


def test_each_reply_is_priced_once_by_its_kinds_of_token(tmp_path):
    lead, worker = tmp_path / "lead", tmp_path / "worker"
    first_block = row("a", cache_creation_input_tokens=100, output_tokens=1)
    whole = row("a", cache_creation_input_tokens=100, output_tokens=10)
    lead.write_text(first_block + whole + '{"toolUseResult": {"usage": {"output_tokens": 7}}}\n')
    worker.write_text(row("b", input_tokens=4, cache_read_input_tokens=1000) + row("cut", output_tokens=9)[:-4])
    assert price.of_transcripts([lead, worker]) == 125 + 50 + 5 + 100


def test_a_session_with_no_transcript_has_no_price():
    assert price.of_transcripts([]) is None
