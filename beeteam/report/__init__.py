"""What a report says, and each format that it is written in."""
