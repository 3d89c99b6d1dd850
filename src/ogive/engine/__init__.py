"""Episodes, schedules, spending, running, resuming and regrading."""
