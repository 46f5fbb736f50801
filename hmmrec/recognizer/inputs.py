"""What to recognise. An image that is a page gives the lines that are found in it."""

import io
import logging
from collections.abc import Iterable
from contextlib import suppress

from hmmrec.corpus.images import opened
from hmmrec.corpus.pages.cut import image_bytes
from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.reading import NO_LINES, usual_height, utterances_on
from hmmrec.corpus.pages.records import Page
from hmmrec.corpus.reading import read_inputs
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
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
    """A table or an XML file with lines has said what they are."""
    unsegmented = line.cut.page if line.cut and line.cut.line.fault == NO_LINES else None
    page = unsegmented or Page(line.id, None, "page", Member(line.path), line.path.name, None)
    if page.image and (unsegmented or line.origin == str(line.path)):
        # Reading meets a bad image again, and names it.
        with suppress(HmmrecError), opened(io.BytesIO(image_bytes(page.image)) if unsegmented else line.path) as image:
            if may_be_page(*image.size) and (found := find_lines(image)):
                log.info("%s is a page, of %d lines", page.image, len(found.lines))
                page = Page(
                    page.name, None, page.form, page.image, page.image_name, found.size, None, usual_height(found.lines)
                )
                return utterances_on(page, found.lines)
    return [line]
