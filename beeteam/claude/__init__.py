"""All that knows Claude Code: its events, who sent them, and the tool calls that the lead relays."""
