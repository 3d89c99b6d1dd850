"""Answers a `recall` prompt, apart from the product's own reader."""

import re


def look_up(prompt):
    """The code, and the lines that lead to it."""
    key, hops = re.search(r"What is the code of the (.+)\?", prompt)[1], 0
    while not key.isdigit():
        (key,) = re.findall(rf"^The code of the {key} is (?:the code of the )?(.+)\.$", prompt, re.MULTILINE)
        hops += 1
    return int(key), hops
