"""Playing a study on Dask workers. Other packages import only `remote_rows`, and only if Dask is here."""
