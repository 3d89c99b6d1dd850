"""How well classifiers that only count words can tell solvable puzzles from unsolvable ones."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ogive.families.puzzles.puzzle import Kind, Puzzle
from ogive.families.puzzles.wording import describe


def surface_auc(puzzles: Sequence[Puzzle], solvable: Sequence[bool]) -> float:
    """The better five-fold cross-validated AUC of a logistic regression and of boosted trees."""
    features = DictVectorizer(sparse=False).fit_transform(map(_features, puzzles))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    models = (
        make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000)),
        HistGradientBoostingClassifier(max_iter=60, max_depth=4, max_bins=32, random_state=0),
    )
    scores = (cross_val_score(model, features, solvable, cv=folds, scoring="roc_auc") for model in models)
    return max(float(score.mean()) for score in scores)


def _features(puzzle: Puzzle) -> dict[str, float]:
    """Word counts, constraint types, and how mentions spread over entities and properties, by type."""
    text = describe(puzzle)
    features: dict[str, float] = {"length": len(text), **Counter(re.findall(r"[A-Za-z]\w*", text))}
    groups = {kind.value: [rule for rule in puzzle.constraints if rule.kind is kind] for kind in Kind}
    for group, rules in {**groups, "all": list(puzzle.constraints)}.items():
        features[f"{group} constraints"] = len(rules)
        mentions = Counter(name for rule in rules for name in (*rule.entities, *rule.properties))
        for role, names in (("entity", puzzle.entities), ("property", puzzle.properties)):
            degrees = sorted(mentions[name] for name in names)
            features |= {f"{group} {role} {name}": value for name, value in _summary(degrees).items()}
    return features


def _summary(degrees: list[int]) -> dict[str, float]:
    highest = {f"high {rank}": degree for rank, degree in enumerate(reversed(degrees[-5:]))}
    return {
        **highest,
        "lowest": degrees[0],
        "median": degrees[len(degrees) // 2],
        "unused": degrees.count(0),
        "variance": float(np.var(degrees)),
    }
