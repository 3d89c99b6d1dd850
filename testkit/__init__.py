"""What tests, benchmarks and scripts share: a scripted server, simulated players and checkers."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
VECTOR_FOLDER = ROOT / "tests" / "vectors"
