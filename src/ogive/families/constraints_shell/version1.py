"""Version 1 of `constraints-shell`, for the studies that began with it. Its dial is the puzzle's size."""

from ogive.core.cases import Case, Dial, Draw
from ogive.families.constraints_shell.all_versions import ConstraintsShellBase
from ogive.families.puzzles.generators.by_size import SizeShape, generate_by_size
from ogive.families.puzzles.puzzle import Kind

_PROMPT = """Explore the following system.

It is the program ./system, in the folder where your shell starts. Time is limited, and a reply that runs no \
command is your last."""

# Constraints that fix a property are rare: they collapse a search, however many entities there are.
_KIND_WEIGHTS = {
    Kind.DIFFERENT: 12.0,
    Kind.SAME: 0.3,
    Kind.IS: 0.3,
    Kind.IS_NOT: 4.0,
    Kind.CONDITIONAL: 3.0,
    Kind.AT_MOST: 0.6,
    Kind.AT_LEAST: 0.4,
    Kind.EXACTLY: 0.4,
}

# A solver takes exponential time to certify that a clique has too few properties.
_MAX_PIGEONHOLE = 6

# Entities, properties, constraints, entities in the dense part, constraints outside it, entities in a core.
_LEVELS = {
    1: (15, 4, (20, 36), 7, 6, 4),
    2: (20, 4, (40, 50), 10, 12, 4),
    3: (25, 5, (60, 75), 11, 22, 5),
    4: (30, 5, (85, 100), 13, 32, 5),
    5: (35, 6, (115, 130), 14, 44, 5),
    6: (40, 6, (145, 160), 15, 56, 6),
    7: (45, 7, (185, 200), 16, 68, 6),
    8: (50, 7, (215, 230), 17, 82, 6),
    9: (55, 8, (260, 275), 17, 96, 6),
    10: (60, 8, (290, 300), 18, 110, 6),
}


def shape_of(level: int) -> SizeShape:
    entities, properties, constraints, dense, spread, core = _LEVELS[level]
    return SizeShape(
        (entities, entities),
        properties,
        constraints,
        _KIND_WEIGHTS,
        core=core,
        core_entities=core,
        cliques=0.25 if properties <= _MAX_PIGEONHOLE else 0,
        dense=dense,
        spread=spread,
        mismatch=1 if level <= 3 else 3,
    )


class ConstraintsShellV1(ConstraintsShellBase):
    dial = Dial("level", 1, max(_LEVELS))
    prompt = _PROMPT
    default_levels = tuple(_LEVELS)
    harder = "Try -f constraints-shell in a new study: its latest version goes far higher."
    strong_steps = None

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        made = generate_by_size(shape_of(level), draw.random(), solvable=self.is_solvable(draw))
        return self.build_case(level, made)
