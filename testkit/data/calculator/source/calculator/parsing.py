"""Reads a sum, and works it out as it goes."""


def number_end(text, start):
    end = start
    while end < len(text) and text[end].isdigit():
        end += 1
    return end


def tokens(text):
    found, start = [], 0
    while start < len(text):
        end = max(number_end(text, start), start + 1)
        if not text[start].isspace():
            found.append(text[start:end])
        start = end
    return found


def quotient(left, right):
    """Rounded towards zero."""
    size = abs(left) // abs(right)
    return size if (left < 0) == (right < 0) else -size


def power(base, exponent):
    result = 1
    for _ in range(exponent):
        result *= base
    return result


class Parser:
    def __init__(self, tokens):
        self.tokens = tokens
        self.position = 0

    def __next_token(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, sign):
        return self.tokens[self.position : self.position + 1] == [sign] and self.__next_token()

    def sum(self):
        total = self.product()
        while sign := self.accept("+") or self.accept("-"):
            if sign == "+":
                total += self.product()
            else:
                total -= self.product()
        return total

    def product(self):
        value = self.factor()
        while sign := self.accept("*") or self.accept("/"):
            other = self.factor()
            value = value * other if sign == "*" else quotient(value, other)
        return value

    def factor(self):
        if self.accept("-"):
            return -self.factor()
        if self.accept("("):
            value = self.sum()
            self.accept(")")
        else:
            value = int(self.__next_token())
        return power(value, self.factor()) if self.accept("^") else value
