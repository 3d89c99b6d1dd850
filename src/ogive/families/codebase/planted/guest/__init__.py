"""Programs that run inside a sandbox, on its Python and the pack's pytest. They import nothing of ogive."""
