"""What to recognise. An image that is a page gives the lines that are found in it."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from hmmrec.corpus.images import opened
from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.reading import usual_height, utterances_on
from hmmrec.corpus.pages.records import Page
from hmmrec.corpus.reading import read_inputs
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import LineError
from hmmrec.features.page_lines import find_lines, may_be_page
from hmmrec.files import PathLike
from hmmrec.parallel.executor import Executor

log = logging.getLogger(__name__)


def lines_to_read(sources: Iterable[PathLike], signs: bool = False, jobs: int | None = None) -> list[Utterance]:
    """The lines of corpora, pages, folders and bare images or recordings, with no transcripts."""
    lines = read_inputs(sources, signs)
    if signs:
        return lines
    with Executor(jobs) as executor:
        return [line for found in executor.map(_lines_in, lines, "looking for pages") for line in found]


def _lines_in(line: Utterance) -> list[Utterance]:
    if line.origin != str(line.path):  # a table or an XML file has said that it is a line
        return [line]
    with suppress(LineError):  # reading meets the image again, and names it
        with opened(line.path) as image:
            likely = may_be_page(*image.size)
        if likely and (found := find_lines(line.path)):
            log.info("%s is a page, of %d lines", line.path, len(found.lines))
            page = Page(
                line.id, None, "page", Member(line.path), line.path.name, found.size, None, usual_height(found.lines)
            )
            return utterances_on(page, found.lines)
    return [line]
