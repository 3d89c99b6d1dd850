"""Measurements. Each module runs alone and prints one Markdown section of the page of figures."""

import os

# As in the `ogive` program: more BLAS threads only burn CPU on matrices this small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
