"""Works out sums such as `2 * (3 + 4)`."""

from calculator.parsing import Parser, tokens
from calculator.printing import grouped


def calculate(text, width=3):
    return grouped(Parser(tokens(text)).sum(), width)
