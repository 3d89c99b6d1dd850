"""Files of questions, and players whose answers to them are scripted, for duels."""

import json
import re
import warnings

import ogive


def question_file(path, count, **columns):
    """Question N has the answer N. Each further column is a function of N."""
    rows = [{"id": f"q{n}", "prompt": f"Say the number {n}.", "answer": n} for n in range(count)]
    for row in rows:
        row |= {name: column(row["answer"]) for name, column in columns.items()}
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def number_in(prompt):
    return int(re.search(r"Say the number (\d+)", prompt)[1])


def answer(prompt, passes):
    number = number_in(prompt)
    return f"ANSWER: {number if passes(number) else -1}"


def player(label, passes, asked=None, **settings):
    """A function player that passes where `passes(N)`, and adds each N to `asked`."""

    def play(prompt):
        if asked is not None:
            asked.append(number_in(prompt))
        return answer(prompt, passes)

    return {"name": play, "label": label, **settings}


def duel(new, old, families, **settings):
    """The card's JSON. The functions remember what they were asked, so they count as unchanged."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        settings = {"seed": "1", "unchanged": True, "until_decided": True, **settings}
        return ogive.run([new], families, against=old, **settings).to_dict()
