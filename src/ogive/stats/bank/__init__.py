"""Item banks: calibrating items on earlier players, and estimating a new one from few of them."""
