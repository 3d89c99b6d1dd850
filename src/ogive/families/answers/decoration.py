"""Markdown, LaTeX, HTML and Unicode styling, taken off without joining or splitting what it wraps.

Every pattern here and in the readers is linear in the text: its repeats are bounded or possessive.
"""

import html
import re
import unicodedata

_SEAM = "\0"  # Stands where a wrapper was, until it is known what lay on its two sides.

_LOOK_ALIKES = {
    **dict.fromkeys("−‐‑‒–﹣－➖", "-"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\t\0•◦▪", " "),
    "\n": "\n",
    "。": ". ",
    "、": ",",
    "【": "[",
    "】": "]",
}
_SYMBOLS = {
    "times": "×",
    "cdot": "×",
    "div": "/",
    "colon": ":",
    "approx": "≈",
    "equiv": "≡",
    "pm": "±",
    "top": "⊤",
    "bot": "⊥",
    "land": "∧",
    "wedge": "∧",
    "lor": " or ",
    "vee": " or ",
    "to": "→",
    "mapsto": "→",
    "rightarrow": "→",
    "Rightarrow": "⇒",
    "quad": _SEAM + " ",
    "qquad": _SEAM + " ",
    "checkmark": " ",
    "blacksquare": " ",
    "mod": " mod ",
    "bmod": " mod ",
    "pmod": " mod ",
}
_WRAPPER = (
    r"boxed|fbox|framebox|mbox|text(?:bf|it|tt|rm|sf|sc|normal|style)?|math(?:bf|it|tt|rm|sf)"
    r"|operatorname|bm|boldsymbol|bf|rm|it|tt|emph|underline|displaystyle|left|right"
    r"|[bB]igg?[lr]?|[lL]arge|LARGE|[hH]uge|hline"
)
_TAGS = "b|i|u|em|strong|code|pre|tt|kbd|mark|span|font|sub|var|big|small|center|output|result|solution"

# In order. Each replaces one kind of styling, and is skipped for a text that has none of its characters.
_RULES = [
    (characters, re.compile(pattern, re.MULTILINE), replacement)
    for characters, pattern, replacement in (
        # Struck out is withdrawn.
        ("~<", r"~~[^~\n]{1,2000}+~~|(?i:<(s|del|strike)>[^<\n]{0,2000}+</\1>)", " "),
        ("<", r"(?i)<(?:final[_ -]?)?answer>", "\nANSWER: "),
        ("<", r"(?i)</(?:final[_ -]?)?answer>|</?(?:br|p|div|li|ul|ol|h\d|blockquote|tr) ?/?>", "\n"),
        ("<", r"(?i)<sup>", "^"),
        ("<", r"(?i)<(number|integer)>([^<>\n]{1,200}+)</\1>", "\0\\2\0"),  # A placeholder taken for a tag.
        (
            "<",
            rf"(?i)</?(?:{_TAGS})(?: [a-z]++=[^<>\n]{{0,200}}+)?>|<\|\w{{1,30}}\|>|</s>|<end_of_turn>",
            _SEAM,
        ),
        ("`~", r"^ *+(?:`{3,}+|~{3,}+)(?:[A-Za-z][\w+-]*+)? *+$", ""),
        ("*", r"(?<=\d)(?:\*\*?| \*\*? )(?=[-(]?\d)", "×"),
        ("{\\", r"\{,\}(?:\\!)?|,\\!", ","),
        (
            "\\",
            r"\\(?:begin|end|color|textcolor|colorbox|hspace)\{[^{}\n]{0,30}+\}(?:\{[lcr| ]{1,30}+\})?",
            _SEAM,
        ),
        ("\\", r"\\\\|\\n(?![a-z]{1,2}\b|[a-z]{3})", "\n"),
        ("\\", r"\\[ ,;:!]", " "),
        ("\\", r"\\(?=[_*#=+.-])", ""),
        ("\\$*`{}", rf"\\(?:{_WRAPPER})(?![A-Za-z])|\\[()\[\]{{}}]|\\?\$|[*`{{}}]", _SEAM),
        # Emphasis, but not the underscores of a name such as __init__ or _cache.
        (
            "_",
            r"(?<!\w)(?!__[a-z_]++\b)(_{1,3}+)((?>(?:[^_\n]|(?<=[^\W_])_(?=[^\W_]))+))\1(?!\w)",
            "\0\\2\0",
        ),
        (_SEAM, r"(?<=\d) *+\0[\0 ]*+(?=-?\d)", "; "),  # Two wrapped numbers stay two.
        # Padding inside a wrapper, as in "\( 42 \)."
        (_SEAM, r"(?<![ \0]) *+\0[\0 ]*+(?=[.,;!](?!\d))", ""),
        (_SEAM, r"\0++", ""),
    )
]
_NEEDS_A_RULE = re.compile(f"[{re.escape(''.join(characters for characters, _, _ in _RULES))}]")
_SPACES = re.compile("  ++")
# Taken off first, while a bullet's hyphen can still be told from a minus sign.
_LINE_MARKS = re.compile(r"^[ \t]*+(?>(?:(?:>|#++|[-+*](?=[ \t]))[ \t]*+)+)", re.MULTILINE)
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_UNUSUAL = re.compile(r"[^ -~\n]")
_COMMAND = re.compile(r"\\([A-Za-z]++)")


def undecorated(text: str) -> str:
    """The text as it would be read aloud, line for line. Underscores in names stay."""
    text = _LINE_MARKS.sub("", text.replace("\r\n", "\n"))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    unusual = set(_UNUSUAL.findall(text))
    if unusual:
        text = text.translate({ord(character): _plain(character) for character in unusual})
    if _NEEDS_A_RULE.search(text):
        text = _without_markup(text)
    return _SPACES.sub(" ", text).replace(" \n", "\n").replace("\n ", "\n").strip()


def _without_markup(text: str) -> str:
    text = _COMMAND.sub(lambda found: _SYMBOLS.get(found[1], found[0]), text)
    for characters, pattern, replacement in _RULES:
        if any(map(text.__contains__, characters)):
            text = pattern.sub(replacement, text)
    return text


def _plain(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me"):
        return ""
    if category in ("So", "Zs", "Cc"):
        return " "
    plain = unicodedata.normalize("NFKC", character)
    # An exponent or a fraction must not pass for more digits.
    form = unicodedata.decomposition(character).partition(" ")[0]
    return "^" + plain if form in ("<super>", "<fraction>") else plain
