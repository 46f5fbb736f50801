"""The `hmmrec` program."""

import gc
import io
import logging
import os
import runpy
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli import (
    align,
    check,
    convert,
    decode,
    info,
    lexicon,
    lexicon_build,
    lm,
    report,
    score,
    search,
    synth,
    train,
)
from hmmrec.errors import HmmrecError
from hmmrec.version import __version__

_OBJECTS_A_COLLECTION = 10_000  # Python's 2,000 spends much of the start-up on collections that find nothing
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    check.check,
    train.train,
    decode.decode,
    align.align,
    score.score,
    report.report,
    convert.convert,
    info.info,
    synth.synth,
):
    app.command()(command)
lexicon.app.command()(lexicon_build.build)
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(lm.app, name="lm")
app.add_typer(search.app, name="search")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar replaces the stream while it shows.
        print(record.getMessage(), file=sys.stderr, flush=True)


_HANDLER = _StandardError()


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hmmrec {__version__}")
        raise typer.Exit()


@app.callback()
def _options(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Report every training pass.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Report problems only.")] = False,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE.py", help="Run this file first; it registers your encoders.")
    ] = None,
) -> None:
    """Read handwriting and sign language with HMMs. Results go to standard output, progress to standard error."""
    log = logging.getLogger("hmmrec")
    log.setLevel(logging.DEBUG if verbose else logging.WARNING if quiet else logging.INFO)
    log.addHandler(_HANDLER)
    for path in plugin or ():
        runpy.run_path(str(path), run_name=path.stem)


def main() -> None:
    # The executor owns all parallelism; BLAS would start a thread a core as it loads.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1"))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # torch's threads would spin on cores that others need
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that jobs and files are cleared away
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        app(prog_name="hmmrec")
    except HmmrecError as error:
        sys.exit(f"hmmrec: {error}")
    except OSError as error:
        sys.exit(f"hmmrec: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        sys.exit("hmmrec: out of memory")
    finally:
        if "triton" not in sys.modules:  # which torch loads, and which would report frozen objects as leaks
            gc.freeze()  # or Python would walk every object again as it ends
