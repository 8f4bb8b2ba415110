"""What a worker is told, and what becomes of its reply."""
