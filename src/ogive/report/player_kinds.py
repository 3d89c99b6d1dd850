"""What stands beside the name of a player that a reader could take for a model that ogive called."""

KIND_LABELS = {
    "baseline": "not a model",
    "outside": "played from outside",
    "imported": "replies made elsewhere",
}
