"""Errors that bad input causes, as opposed to bugs."""


class HmmrecError(Exception):
    """Input that hmmrec cannot use. The message is one line and names the cause."""


class LineError(HmmrecError):
    """One text line cannot be used. A run over many lines names it and goes on."""


class ClusterError(HmmrecError):
    """The cluster cannot be used. The input may be sound, so work that has been done is kept."""
