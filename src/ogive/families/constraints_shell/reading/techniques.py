"""What a program does, from the shape of its code. No rule looks at a name that the player chose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property

from ogive.families.constraints_shell.reading.outline import Language, Statement, outline


class Technique(StrEnum):
    SCRIPT = "scripting"
    ENUMERATION = "enumeration"
    SAMPLING = "random sampling"
    BACKTRACKING = "backtracking"
    LOCAL_SEARCH = "local search"
    PROPAGATION = "propagation"
    GRAPH = "graph analysis"


_LEVELS = dict(zip(Technique, (1, 2, 2, 3, 3, 4, 4), strict=True))

_NAME = r"\b[^\W\d]\w*+"
_INDEX = r"\[ (?>(?:[^\[\]]|\[[^\[\]]*+\])*)\]"
_CELL = rf"{_NAME} {_INDEX}"
_INTERSECTED = rf" (?:&|intersection \() {_CELL}"
_Found = Iterator[tuple[Technique, Statement]]


def level_of(techniques: Iterable[Technique]) -> int:
    used = set(techniques)
    both = {Technique.PROPAGATION, Technique.GRAPH} <= used
    return 5 if both else max((_LEVELS[technique] for technique in used), default=0)


def techniques_in(text: str, language: Language) -> dict[Technique, str]:
    """Each technique, with the first statement that shows it."""
    code = _Code(outline(text, language), language)
    found: dict[Technique, str] = {}
    for rule in _RULES:
        for technique, statement in rule(code):
            found.setdefault(technique, statement.text)
    return found


class _Code:
    def __init__(self, statements: Sequence[Statement], language: Language) -> None:
        self.statements, self.language = statements, language

    def matching(self, pattern: str) -> Iterator[tuple[Statement, re.Match[str]]]:
        search = re.compile(pattern).search
        return ((each, found) for each in self.statements if (found := search(each.text)))

    def has(self, pattern: str) -> bool:
        return any(self.matching(pattern))

    def loops_holding(self, pattern: str) -> set[tuple[Statement, str]]:
        """Every loop around a match, with what the pattern's groups caught."""
        found = self.matching(pattern)
        return {(loop, "".join(match.groups(""))) for each, match in found for loop in each.loops}

    @cached_property
    def recursions(self) -> list[tuple[Statement, str, str]]:
        """Each statement that calls its own function, with its text before and after the name."""
        parts = (
            (each, f" {each.text}".partition(f" {each.function.name} ("))
            for each in self.statements
            if each.function
        )
        return [
            (each, before, after)
            for each, (before, called, after) in parts
            if called and (not before.endswith(".") or before.endswith("self ."))
        ]

    def repeats(self, statement: Statement) -> bool:
        """Whether a search or a fixed point runs it again, as against one pass that sets up the domains."""
        function = statement.function
        return _in_rounds(statement) or (function is not None and function.name in self._repeated)

    @cached_property
    def _repeated(self) -> set[str]:
        """The functions that a recursion or an open-ended loop reaches."""
        calls: dict[str, list[str]] = defaultdict(list)
        waiting = [each.within[0].name for each, _, _ in self.recursions]
        for each in self.statements:
            called = [] if each.name else re.findall(rf"({_NAME}) \(", each.text)
            waiting += called if _in_rounds(each) or each.text.startswith("while") else []
            calls[each.function.name if each.function else ""] += called
        reached = set()
        while waiting:
            reached.add(name := waiting.pop())
            waiting += calls.pop(name, ())
        return reached


def _in_rounds(statement: Statement) -> bool:
    loops = [loop.text for loop in statement.loops]
    counted = len(loops) > 1 and " in range (" in loops[0]
    return counted or any(not re.match(r"for [^;]* in ", loop) for loop in loops)


def _scripting(code: _Code) -> _Found:
    if code.language is not Language.SHELL:
        pattern = r"^(?:for|while)\b|\b(?:subprocess \.|socket \.|popen \(|system \()"
        yield from ((Technique.SCRIPT, each) for each, _ in code.matching(pattern))
        return
    for each, _ in code.matching(r"\bsystem (?:assign|load|check)\b"):
        if each.loops or each.function or each.kind == "loop" or each.text.startswith("xargs"):
            yield Technique.SCRIPT, each


def _enumeration(code: _Code) -> _Found:
    """A Cartesian power, a counter read as digits, an odometer, or a loop for each entity."""
    yield from ((Technique.ENUMERATION, each) for each, _ in code.matching(r"@product \( (?:\*|.* repeat =)"))
    digits = code.loops_holding(r"%|>>|divmod")
    for each, _ in code.matching(r"^(?:for|while) .*(?:\*\*|<<|pow \()"):
        if (each, "") in digits:
            yield Technique.ENUMERATION, each
    raised = code.loops_holding(rf"\+\+ ({_NAME}) \[|({_NAME}) {_INDEX} (?:\+\+|\+= 1\b)")
    for each, found in code.matching(rf"^({_NAME}) {_INDEX} = 0$"):
        if len(loops := each.loops) > 1 and (loops[0], found[1]) in raised and loops[-1].text[0] == "w":
            yield Technique.ENUMERATION, each
    for each in code.statements:
        if each.kind == "loop" and len(loops := each.loops) >= 3:
            ranges = Counter(
                re.split(r" in | < ", loop.text)[-1].partition(";")[0] for loop in (*loops, each)
            )
            if max(ranges.values()) >= 4:
                yield Technique.ENUMERATION, each


def _recursive_search(code: _Code) -> _Found:
    """A function that calls itself for each value. It backtracks if a test can spare it the call."""
    skips = code.loops_holding(r"^continue$")
    exits = Counter(
        each.function
        for each, _ in code.matching(r"^return\b")
        if [block.kind for block in each.within] == ["function", "branch"]
    )
    # Choosing the entity with the fewest values left tests them all before the loop.
    sifts = {each.function for each, _ in code.matching(rf" for {_NAME} in {_NAME} if (?:not )?{_NAME} \(")}
    calls = Counter[Statement | None]()
    for each, before, after in code.recursions:
        calls[each.function] += 1 + after.count(f" {each.within[0].name} (")
        if loops := each.loops:
            if _passes_on(after.partition(",")[0], loops[-1]) or re.search(_INTERSECTED, after):
                continue  # It walks a structure or grows a clique, and assigns nothing.
            tested = each.within[-1].kind == "branch" or re.search(r" (?:and|&&)\b| && ", before)
            filtered = (loops[-1], "") in skips or re.search(r" if | in (?!range )\w+ \(", loops[-1].text)
            pruned = tested or filtered or each.function in sifts or exits[each.function] > 1
            yield Technique.BACKTRACKING if pruned else Technique.ENUMERATION, each
        elif calls[each.function] > 1 and exits[each.function] > 1:
            yield Technique.BACKTRACKING, each


def _passes_on(arguments: str, loop: Statement) -> bool:
    """Whether these are bare names with the loop's own among them, and so no new state."""
    names = arguments.partition(")")[0].replace("(", " ").replace(",", " ").split()
    return all(name.isidentifier() for name in names) and not _variables(loop).isdisjoint(names)


def _variables(loop: Statement) -> set[str]:
    return set(re.split(" in | ; ", loop.text)[0].split()) if loop.text.startswith("for") else set()


def _iterative_search(code: _Code) -> _Found:
    """A depth that goes up and down, or a stack that only takes what passes a test."""
    indexing = code.loops_holding(rf"\[ ({_NAME}) \]")
    rising = code.loops_holding(rf"^({_NAME}) (?:\+\+|\+= 1)$") & indexing
    popped = code.loops_holding(rf"= ({_NAME}) \. pop \( \)")
    for pattern, loops in ((rf"^({_NAME}) (?:--|-= 1)$", rising), (rf"^({_NAME}) \. append \(", popped)):
        for each, found in code.matching(pattern):
            unbounded = [loop for loop in each.loops if not loop.text.startswith("for")]
            kept = any((loop, found[1]) in loops for loop in unbounded)
            if kept and not _passes_on(each.text[found.end() :], each.loops[-1]):
                yield Technique.BACKTRACKING, each


def _random_search(code: _Code) -> _Found:
    """Local search changes one chosen entry of a state that it keeps. Sampling draws them all again."""
    if not code.has(rf"@random|({_NAME}) \^= \1 <<"):
        return
    bound = {each: _variables(each) for each in code.statements if each.kind}
    for each, found in code.matching(rf"^(?:\w+ \. )?{_NAME} \[ ({_NAME}) \] = "):
        if (loops := each.loops) and not any(found[1] in bound[loop] for loop in loops):
            yield Technique.LOCAL_SEARCH, each
    yield from ((Technique.SAMPLING, each) for each, _ in code.matching("@random") if each.loops)


def _narrowing(code: _Code) -> _Found:
    """An entry of a table loses values: in place, or through a smaller copy that is stored back."""
    grown: set[tuple[Statement | None, str]] = set()
    smaller: dict[tuple[Statement | None, str], str] = {}  # The statement that made each.
    tallies = {found[1] for _, found in code.matching(rf"({_NAME}) {_INDEX} \+=")}
    sets = code.language is Language.PYTHON
    less = rf"(?:{_CELL}|{_NAME}) (?:& |- \{{)" + (rf"|{_CELL} - {_NAME} \[" if sets else "")
    filtered = rf"(?:\w+ \( |[\[{{] )({_NAME}) for \2 in (?:\w+ \. )?(?:{_CELL}|{_NAME}) if "
    in_place = r"\. (?:remove|discard|\w+_update) \(|&= " + (r"|-= (?!\d)" if sets else "")
    for each in code.statements:
        text, scope = re.sub(r"^\w+ \. (?=\w+ \[)", "", each.text), each.function
        if found := re.match(rf"({_NAME}) {_INDEX} (?:\. add|\. append|\|=)", text):
            grown.add((scope, found[1]))  # What shrinks it later only undoes this.
        elif found := re.match(rf"({_NAME}) {_INDEX} (?:{in_place})", text):
            fresh = (scope, found[1]) not in grown and found[1] not in tallies
            if each.loops and fresh and code.repeats(each):
                yield Technique.PROPAGATION, each
        elif found := re.match(rf"(?:\w+ )*({_NAME}) = (?:{less}|{filtered})", text):
            smaller[scope, found[1]] = text
        elif found := re.match(rf"{_NAME} ({_INDEX}) = (.*)", text):
            copied = found[1] in found[2] and re.match(rf"()(?:{less}|{filtered})", found[2])
            made = smaller.get((scope, found[2]))
            if code.repeats(each) and ((each.loops and (copied or made)) or (made and found[1] in made)):
                yield Technique.PROPAGATION, each


def _narrowing_by_alias(code: _Code) -> _Found:
    """One entry of a table loses the values of another, through names that stand for the two."""
    entries = {
        (each.function, name)
        for each, found in code.matching(rf"^({_NAME})(?: , ({_NAME}))? = {_CELL}(?: , {_CELL})?$")
        for name in found.groups()
    }
    sized = {(each.function, found[1]) for each, found in code.matching(rf"\blen \( ({_NAME}) \)")}
    for each, found in code.matching(rf"^({_NAME}) [-&]= ({_NAME})$"):
        names = {(each.function, name) for name in found.groups()}
        if names <= entries and names & sized and code.repeats(each):
            yield Technique.PROPAGATION, each


def _striking(code: _Code) -> _Found:
    """A flag for a value is cleared where it was seen to be set, or a clause is down to one literal."""
    for each, found in code.matching(rf"^({_CELL} {_INDEX}) = (?:0|false|False)$"):
        if each.loops and any(found[1] in block.text for block in each.within[-2:]):
            yield Technique.PROPAGATION, each
    if code.has(rf"(?:!=|==|\[|\(|,|\bif|\bin) - {_NAME}(?: (?:in|not in|\]|,|\))|$)"):
        for each, _ in code.matching(rf"len \( {_NAME} \) == 1\b"):
            if each.loops or each.function:
                yield Technique.PROPAGATION, each
    # Watched literals trade places at the front of a clause.
    for each, _ in code.matching(rf"^({_NAME}) \[ 1 \] (?:, \1 \[ \w+ \] )?= \1 \[ {_NAME} \]"):
        if each.loops:
            yield Technique.PROPAGATION, each


def _graph_shapes(code: _Code) -> _Found:
    """Union-find, a test for a clique, neighbourhoods intersected, or vertices peeled by degree."""
    root = rf"{_NAME} \[ ({_NAME}) \] [!=]= \1\b(?! [\[.(])|\b({_NAME}) != {_NAME} \[ \2 \]"
    pairs = r"\ball \(.* @combinations \("
    mutual = rf"\ball \( ({_NAME}) in {_NAME} \[ ({_NAME}) \] for (?:\1|\2) in "
    degree = rf"\blen \( {_CELL} & {_NAME} \) <"
    yield from (
        (Technique.GRAPH, each) for p in (root, pairs, mutual, degree) for each, _ in code.matching(p)
    )
    for each, _, arguments in code.recursions:
        if re.search(_INTERSECTED, arguments):
            yield Technique.GRAPH, each


def _traversal(code: _Code) -> _Found:
    """A walk over neighbours, with a set that only grows (those seen) or only shrinks (those left)."""
    changes = {
        way: [(each, found[1]) for each, found in code.matching(rf"^({_NAME}) \. (?:{way}) \( {_NAME} \)$")]
        for way in ("add", "remove|discard")
    }
    added, removed = ({name for _, name in each} for each in changes.values())
    tested = {found[1] for _, found in code.matching(rf"^(?:if|elif) .*\bin ({_NAME})(?! \[)")}
    one_way = (added ^ removed) & tested
    queues = {each for each, _ in code.matching(rf"^while (?!True){_NAME}$")}
    recursive = {each.function for each, _, _ in code.recursions}
    marks = {
        block: each
        for way, found in changes.items()
        for each, name in found
        for block in each.within
        if name in one_way and (block in queues or (way == "add" and block in recursive))
    }
    for each, _ in code.matching(rf"^for \w+ in {_CELL}|(?:\. extend \(|\+=) {_CELL}"):
        yield from ((Technique.GRAPH, marks[block]) for block in each.within if block in marks)


_RULES: tuple[Callable[[_Code], _Found], ...] = (
    _scripting,
    _enumeration,
    _recursive_search,
    _iterative_search,
    _random_search,
    _narrowing,
    _narrowing_by_alias,
    _striking,
    _graph_shapes,
    _traversal,
)
