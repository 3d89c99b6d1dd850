"""Finds what a reply gives as its answer, in words. Nothing here is told the key."""

import re
import unicodedata

from ogive.families.answers import undecorated, visible_text
from ogive.families.answers.labels import hedges, offers_another, standing_lines

_MAX_SENTENCE = 400
_MAX_WORDS = 4  # Of an answer that nothing marks as one.
_MAX_LISTED_WORDS = 2  # So short a second sentence is another candidate, and no explanation.
_SENTENCE_END = re.compile(
    r"\n+|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mt|St|Dr|Mr)\.) +|(?<=\.\") |(?<=\.) (?=(?:It|This|They) )"
)
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
_NOT_BUT = re.compile(r"\bnot [^,;:\n]{1,40}?,? but (?:rather )?", re.IGNORECASE)
_COMMA_NOT = re.compile(r",? (?:and )?not [^,;\n]{1,40}$", re.IGNORECASE)
_ANSWER_IS = re.compile(
    r"(?:\b(?:answer|(?:correct|right|best) (?:choice|option))(?: here)? (?:is|would be|must be):?"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with)) (.+)",
    re.IGNORECASE,
)
_IS = re.compile(r" (?:(?:is|are|was|were)(?: called| known as| named)?|equals|=):? ", re.IGNORECASE)
_IT_IS = re.compile(
    r"(?:I (?:think|believe) )?(?:(?:it|that)(?: is|'s| was| would be)|they are) (.+)", re.IGNORECASE
)
_DONE_BY = re.compile(r"(.+) (?:is|was|were) \w+ by (.+)")
_YES_OR_NO = re.compile(r"(yes|no|true|false)(?:[,;:] | - | ?— ?)", re.IGNORECASE)
_PLEASANTRY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|okay|(?:that's an? )?(?:great|good|interesting) question"
    r"|(?:I )?hope (?:this|that) helps|(?:let me know|feel free to ask) [\w ']+)[.!]",
    re.IGNORECASE,
)
_KIND_OF_THING = re.compile(
    r"the (?:(?:city|town|country|state|island|continent) of|planet|element|colou?r|letter) (.+)",
    re.IGNORECASE,
)
_CONCLUDING = re.compile(r"\W*+(?:so|thus|therefore|hence|in conclusion)\b,? ?", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:or|not|never|if|whether|maybe|perhaps|possibly|might|could|either|wrong|incorrect)\b|n't|\?",
    re.IGNORECASE,
)
_RIVAL = re.compile(
    r"\W*+(?:or|no(?=[,.!])|wait|actually|alternatively|maybe|perhaps|sorry|correction|scratch that"
    r"|(?:that|this)(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct)))\b",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r" \((?=[^\W\d]{2})| - (?=[^\W\d]{2})|—|, an? |,? also (?:known|called)\b|"
    r"(?<=[^\W\d]{3}) \((?![A-J]\))(?=[^\W\d]\d?\))|"  # A symbol, as in "ohm (Ω)", but no choice's letter.
    r"[,;]? (?:because|since|which|as)\b|(?<![A-Z])\. "
)
_LABEL = re.compile(r"(?<![a-z])answer[*_` ]{0,4}:(?:\*\*(?=\s))?", re.IGNORECASE)
_BOX = re.compile(r"\\boxed\{((?>(?:[^{}]|\{(?>(?:[^{}]|\{[^{}]*+\})*)\})*))\}")
_WRAPPED = re.compile(r"(\*\*|```\w*\n|`|\$\$?|\\\()(.+?)(?:\1|\n```|\\\))\.?", re.DOTALL)
_SMALL_WORD = re.compile(
    "an?|the|of|in|on|at|to|for|by|from|with|as|is|are|was|were|has|have|had|do|does|did|its?|that|this"
    "|called|known|named|represented|denoted|our|than|word|s"
)


def without_denials(text: str) -> str:
    """With "not A but B" as "B"."""
    return _NOT_BUT.sub("", text)


def given_answers(reply: str, question: str) -> list[str]:
    """The ways to read the one answer that a reply commits to, the fullest first. None if there is none."""
    readings = _committed_to(reply, question)
    return [*readings, *(named[1] for named in map(_KIND_OF_THING.fullmatch, readings) if named)]


def _committed_to(reply: str, question: str) -> list[str]:
    lines = standing_lines(unicodedata.normalize("NFC", reply))
    if lines is None:
        text = undecorated(visible_text(unicodedata.normalize("NFC", reply)))
        alone = [text] if len(_sentences(text)) == 1 else []
        return [*alone, *stated_values(text, question)]
    if not lines or (len(lines) > 1 and (offers_another(lines[1]) or lines[1].lower().startswith("or "))):
        return []
    return [lines[0], *_without_remarks(lines[0]), *stated_values(lines[0], question)]


def is_hedged(answer: str) -> bool:
    return bool(_DOUBT.search(answer))


def written_answers(reply: str) -> list[str]:
    """The final answer with every mark kept, for keys such as `a*b`, whose marks are no styling."""
    text = visible_text(unicodedata.normalize("NFC", reply)).strip()
    labels = list(_LABEL.finditer(text))
    whole = text[labels[-1].end() :].strip() if labels else text
    first, _, rest = whole.partition("\n")
    found = [whole]
    if labels and not _RIVAL.match(rest):
        found += [first.strip(), first.strip().removesuffix("**")]
    boxes = set(_BOX.findall(whole))
    if len(boxes) == 1:
        found += boxes
    return [*found, *(wrapped[2] for each in found if (wrapped := _WRAPPED.fullmatch(each)))]


def stated_values(text: str, question: str) -> list[str]:
    """What plain sentences give as the answer: a conclusion at the end, or else the opening sentence."""
    sentences = _sentences(without_denials(undecorated(text)))
    if not sentences or _RIVAL.match(sentences[-1]):
        return []
    for place in reversed(range(len(sentences))):
        found = _ANSWER_IS.search(sentences[place])
        if found and not _DOUBT.search(sentences[place][: found.start()]):
            doubted = any(map(_RIVAL.match, sentences[place + 1 :]))
            return [] if doubted else [found[1], *_without_remarks(found[1])]
    asked = set(_WORD.findall(question.casefold()))
    if concluded := conclusion(text):
        return _in_sentence(concluded, asked)
    opening, *later = sentences
    first = _in_sentence(opening, asked)
    if not later:
        return first
    if any(map(_RIVAL.match, later)) or len(_WORD.findall(later[0])) <= _MAX_LISTED_WORDS:
        return []
    # A number in the opening sentence may be only the first step of the working.
    new_numbers = set(_DIGITS.findall(" ".join(later))) - set(_DIGITS.findall(f"{opening} {question}"))
    if new_numbers and any(map(_DIGITS.search, first)):
        return []
    last = _in_sentence(later[-1], asked) if _is_about(later[-1], asked) else []
    if first and last and set(first).isdisjoint(last):
        return []
    return first or last


def conclusion(text: str) -> str:
    """The last sentence, if it opens with a word such as "so", which is left out."""
    sentences = _sentences(without_denials(undecorated(text)))
    found = _CONCLUDING.match(sentences[-1]) if sentences else None
    return sentences[-1][found.end() :] if found else ""


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(re.sub(r"(?<= is:)\n+(?=[^\n]+(?:\n\n|$))", " ", text))
    sentences = [part for part in parts if any(map(str.isalnum, part))]
    return [sentence for sentence in sentences if not _PLEASANTRY.fullmatch(sentence)] or sentences


def _in_sentence(sentence: str, asked: set[str]) -> list[str]:
    """From "Paris.", "It is Paris.", "The capital of France is Paris." or "Paris is the capital." """
    if len(sentence) > _MAX_SENTENCE:
        return []
    if verdict := _YES_OR_NO.match(sentence):
        return [] if _RIVAL.match(sentence[verdict.end() :]) else [verdict[1]]
    sentence = _COMMA_NOT.sub("", sentence) if ", not " in sentence else sentence
    sentence = sentence.rstrip(".!")
    if any(found[0].casefold() not in asked or found[0] == "or" for found in _DOUBT.finditer(sentence)):
        return []
    if brief := _IT_IS.fullmatch(sentence):
        return [brief[1], *_without_remarks(brief[1])]
    passive = _DONE_BY.fullmatch(sentence)
    if passive and "who" in asked and _restates(passive[1], asked):
        return [passive[2], *_without_remarks(passive[2])]
    values = []
    for verb in _IS.finditer(sentence):
        before, after = sentence[: verb.start()], sentence[verb.end() :]
        if _restates(before, asked):
            values += [after, *_without_remarks(after)]
            # One of the things that the question offered, as in "Jupiter is larger than Mars".
            if _restates(after, asked) and all(_is_known(word, asked) for word in _meaningful(after)):
                values.append(before)
        elif _restates(after, asked):
            values.append(before)
    new = [word for word in _WORD.finditer(sentence) if not _is_known(word[0].casefold(), asked)]
    # Otherwise an opening such as "Let us think step by step" would count as a wrong answer.
    on_topic = (
        any(word in asked for word in _meaningful(sentence)) or len(_WORD.findall(sentence)) <= _MAX_WORDS
    )
    if on_topic and 0 < len(new) <= _MAX_WORDS and not _IS.search(sentence[new[0].start() : new[-1].end()]):
        values.append(sentence[new[0].start() : new[-1].end()] if _is_bare(sentence, new) else sentence)
    return values


def _is_bare(sentence: str, words: list[re.Match[str]]) -> bool:
    """Whether the words stand between other words, so that no sign or sum of theirs is cut off."""
    before, after = sentence[: words[0].start()], sentence[words[-1].end() :]
    return bool(re.search(r'(?:^|[^\W\d] )"?$', before) and re.match(r'"?(?:$| [^\W\d])', after))


def _is_about(sentence: str, asked: set[str]) -> bool:
    """Whether a sentence takes up the question again, as in "The capital is Lyon"."""
    verb = _IS.search(sentence)
    return bool(verb and _restates(sentence[: verb.start()], asked))


def _restates(words: str, asked: set[str]) -> bool:
    """Whether most of the words that carry meaning are the question's."""
    meaningful = _meaningful(words)
    known = sum(_is_known(word, asked) for word in meaningful)
    return known > len(meaningful) / 2


def _meaningful(words: str) -> list[str]:
    return [word for word in _WORD.findall(words.casefold()) if not _SMALL_WORD.fullmatch(word)]


def _is_known(word: str, asked: set[str]) -> bool:
    return word in asked or word.removesuffix("s") in asked or bool(_SMALL_WORD.fullmatch(word))


def _without_remarks(answer: str) -> list[str]:
    """What comes before a reason or an aside, unless that takes it back."""
    if ", not " in answer:
        answer = _COMMA_NOT.sub("", answer)
    answer = without_denials(answer)
    claim = _REMARK.split(answer, maxsplit=1)[0]
    remark = answer[len(claim) :]
    return [] if hedges(remark) or _RIVAL.match(remark) else [claim]
