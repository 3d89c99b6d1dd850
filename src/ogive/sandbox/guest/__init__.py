"""The supervisor: process 1 inside a sandbox, which serves ogive's requests on its standard input.

It runs on the sandbox's own Python (3.10 or later) with the standard library alone. It holds no secret and
decides no verdict, so a player has nothing to win from it.
"""
