"""The live card: its page, when that is built again, and the server on loopback."""
