"""Normalisation, scan order, letter forms and the units that HMMs model."""
