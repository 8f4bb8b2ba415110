"""Share a bill among friends."""
