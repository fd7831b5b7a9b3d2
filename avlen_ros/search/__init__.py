"""What the agent node does during a search, and between searches."""
