"""The kinds of task: one module or package each."""
