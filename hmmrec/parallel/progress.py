"""Progress bars on standard error, shown only on a terminal and only when the `hmmrec` logger reports progress."""

import logging
import sys
from collections.abc import Iterator

lazy from rich.console import Console
lazy from rich.progress import Progress

log = logging.getLogger(__name__)


def tracked[Item](items: Iterator[Item], total: int, label: str) -> Iterator[Item]:
    if not (label and total > 1 and log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield from items
        return
    # Results on a terminal are printed above the bar; redirected ones must stay on standard output.
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(items, total, description=label)
