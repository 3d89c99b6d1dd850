"""`compare`, `fit`, `power` and `sdt`: one function each, which both Python and the command call."""
