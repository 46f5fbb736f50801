"""What to recognise. An image that is a page gives the lines that are found in it."""

import io
import logging
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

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
from hmmrec.spool import Spool

log = logging.getLogger(__name__)


def lines_to_read(sources: Iterable[PathLike], signs: bool = False, jobs: int | None = None) -> list[Utterance]:
    """The lines of corpora, pages, folders and bare images or recordings, with no transcripts."""
    with Executor(jobs) as executor:
        return list(spooled_inputs(sources, signs, executor))


def spooled_inputs(sources: Iterable[PathLike], signs: bool, executor: Executor) -> Spool[Utterance]:
    """The same, for a collection of any size."""
    lines = read_inputs(sources, signs)
    unsure = Spool(() if signs else filter(_may_be_page, lines))
    found = executor.map(_lines_in, unsure, "looking for pages")

    def with_found(line: Utterance) -> list[Utterance]:
        if not _may_be_page(line) or not (own := next(found)):
            return [line]
        log.info("%s is a page, of %d lines", own[0].cut and own[0].cut.page.image, len(own))
        return own

    return Spool(chain.from_iterable(map(with_found, lines))) if unsure else lines


def _may_be_page(line: Utterance) -> bool:
    """A table or an XML file with lines has said what they are."""
    return line.cut.line.fault == NO_LINES if line.cut else line.origin == str(line.path)


def _lines_in(line: Utterance) -> list[Utterance]:
    """None at all if it is no page."""
    unsegmented = line.cut.page if line.cut else None
    page = unsegmented or Page(line.id, None, "page", Member(line.path), line.path.name, None)
    if page.image:
        # Reading meets a bad image again, and names it.
        with suppress(HmmrecError), opened(io.BytesIO(image_bytes(page.image)) if unsegmented else line.path) as image:
            if may_be_page(*image.size) and (found := find_lines(image)):
                page = Page(
                    page.name, None, page.form, page.image, page.image_name, found.size, None, usual_height(found.lines)
                )
                return utterances_on(page, found.lines)
    return []
