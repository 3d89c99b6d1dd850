"""Playing a study on Dask workers. Only `rows.py` is entered from outside, once Dask is known to be here."""
