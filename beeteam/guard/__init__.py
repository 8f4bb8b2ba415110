"""The hook path of every tool call. It imports only the standard library, so that it starts quickly."""
