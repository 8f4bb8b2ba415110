"""From what a user really does to proposed skills, agents and teams."""
