"""NetBox's REST API: a real server, an embedded stand-in, and the tools that read either."""
