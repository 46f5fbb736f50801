"""Mapping work over threads or a Dask cluster, with progress."""
