"""Writes a number in groups of digits."""


def groups(digits, width):
    found = []
    while len(digits) > width:
        found.insert(0, digits[-width:])
        digits = digits[:-width]
    return [digits, *found]


def sign(number):
    return "-" if number < 0 else ""


def grouped(number, width):
    return sign(number) + ",".join(groups(str(abs(number)), width))
