"""Reading the results that people already have: tables, studies, and the logs of other harnesses."""
