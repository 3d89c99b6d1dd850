"""The card as terminal text, HTML, Markdown and JSON. A report formats and never calculates."""
