"""A waiting run, offered to any MCP client as an outside player."""
