import pytest


@pytest.fixture
def desk(desk, monkeypatch):
    """Accepting a proposal starts a client, which must never be one on this machine's PATH."""
    monkeypatch.setenv("CLAUDE_CODE_EXECPATH", str(desk.root / "claude"))
    return desk
