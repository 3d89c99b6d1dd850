"""Markdown tables."""


def print_table(columns, rows):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def against_target(text: str, met: bool) -> str:
    return text if met else f"{text} (**missed**)"
