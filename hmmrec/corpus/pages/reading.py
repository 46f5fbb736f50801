"""The lines of PAGE and ALTO files, and finding each one's image."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from hmmrec.corpus.images import is_image_name
from hmmrec.corpus.pages import alto, page_xml
from hmmrec.corpus.pages.cut import Cut
from hmmrec.corpus.pages.documents import NO_POINTS, form_of, parse
from hmmrec.corpus.pages.members import Member, members_of
from hmmrec.corpus.pages.records import Form, Layout, LineLayout, Page
from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.spool import Spool

log = logging.getLogger(__name__)
_IMAGE_FOLDERS = ("images", "img", "jpg")
NO_LINES = "the page has no lines"
_SAME_PAGE = re.compile(r"(^|/)(page|alto)/", re.IGNORECASE)
_LINES_A_PAGE = 25
Pages = Spool[tuple[Page, list[Utterance]]]


def layout_of(root: Any, form: Form) -> Layout:
    return (alto if form == "alto" else page_xml).read_layout(root)


def pages_in_zip(path: Path, bare: bool) -> Pages:
    """If `bare`, an image that no XML names is a page too, with no lines yet."""
    members, folders = members_of(path), defaultdict[PurePosixPath, list[Member]](list)
    for member in members:
        folders[member.place.parent].append(member)
    documents = {own.place.as_posix(): own for own in members if own.inside.lower().endswith(".xml")}
    pages = _pages(documents, lambda folder: folders.get(folder, []))
    used = {page.image.place.with_suffix("") for page, _ in pages if page.image}
    images = [own for own in members if bare and is_image_name(own.inside) and own.place.with_suffix("") not in used]
    others = (Page(_name(own.place.as_posix()), None, "page", own, own.place.name, None) for own in images)
    return Spool(chain(pages, ((page, utterances_on(page, [])) for page in others)), _LINES_A_PAGE)


def pages_on_disk(documents: Sequence[Path], root: Path) -> Pages:
    def listing(folder: PurePosixPath) -> list[Member]:
        with suppress(OSError):
            return [Member(path) for path in sorted(Path(folder).iterdir())]
        return []

    return _pages({path.relative_to(root).as_posix(): Member(path) for path in documents}, listing)


def utterances_on(page: Page, layouts: Sequence[LineLayout]) -> list[Utterance]:
    """A page stands for a writer. One with no lines gets one that says so."""
    layouts = layouts or [LineLayout("", 0, NO_POINTS, NO_POINTS, fault=NO_LINES)]
    counts, lines, source = Counter(line.id for line in layouts), [], page.document or page.image
    assert source is not None
    for number, line in enumerate(layouts, 1):
        name = canonical_id(f"{page.name}/{line.id if line.id and counts[line.id] == 1 else f'#{number}'}")
        origin = f"{source}:{number if line.element is None else line.element.sourceline}"
        cut, path = Cut(page, line._replace(element=None, number=number - 1)), (page.image or source).path
        text, region = " ".join(line.text.split()), f"{page.name}/{line.region}"
        fault = line.fault * (line.fault == NO_LINES)
        lines.append(Utterance(" ".join(name.split()), path, page.name, text, origin, fault, region, cut))
    return lines


def usual_height(lines: Sequence[LineLayout]) -> float:
    """Of the lower lines: area over length."""
    heights = []
    for x, y in (line.polygon.T for line in lines if len(line.polygon)):
        heights.append(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 / max(np.ptp(x), np.ptp(y), 1e-9))
    return 1.3 * float(np.percentile(heights or [0], 20))


def _pages(documents: dict[str, Member], listing: Callable[[PurePosixPath], list[Member]]) -> Pages:
    """An export may hold each page as both PAGE and ALTO."""
    every, kept = Spool(_each_page(documents, _Images(listing)), _LINES_A_PAGE), dict[str, int]()
    for number, (page, _) in enumerate(every):
        if (key := _SAME_PAGE.sub(r"\1", page.name)) in kept:
            twin = every[kept[key]][0]
            if twin.form != page.form and twin.image == page.image and twin.document and page.document:
                log.info("%s and %s are one page; the PAGE file is read", twin.document, page.document)
                if page.form == "alto":
                    continue
            else:
                key += f"\0{number}"
        kept[key] = number
    return every.take(kept.values())


def _each_page(documents: dict[str, Member], images: _Images) -> Iterator[tuple[Page, list[Utterance]]]:
    """Other XML, such as METS, is passed over. A file that cannot be read becomes one line that says why."""
    for relative, member in documents.items():
        name = _name(relative)
        try:
            if (form := form_of(root := parse(member))) is None:
                continue
            layout = layout_of(root, form)
        except (HmmrecError, ValueError) as error:
            reason = str(error) if isinstance(error, HmmrecError) else f"{member} cannot be used: {error}"
            page, origin = Page(name, None, "page", images.of(member, ""), "", None), re.match(r".*?:\d+(?=: )", reason)
            cut = Cut(page, LineLayout("", 0, NO_POINTS, NO_POINTS, fault=reason))
            yield page, [Utterance(name, member.path, "", "", origin[0] if origin else f"{member}:1", reason, cut=cut)]
            continue
        image, height = images.of(member, layout.image_name), usual_height(layout.lines)
        page = Page(name, member, form, image, layout.image_name, layout.size, layout.units_an_inch, height)
        yield page, utterances_on(page, layout.lines)


def _name(relative: str) -> str:
    return "/".join(part for part in relative.rpartition(".")[0].split("/") if part.strip(". ")) or "page"


class _Images:
    """Only a name's last part counts, so that an XML file cannot lead to any place but these."""

    def __init__(self, listing: Callable[[PurePosixPath], list[Member]]) -> None:
        self._listing, self._folders = listing, dict[PurePosixPath, dict[str, Member]]()

    def of(self, document: Member, written: str) -> Member | None:
        named, here = PurePosixPath(written.replace("\\", "/")), document.place.parent
        folders = [here, here.parent]
        folders += [own / name for own in folders for name in (named.parent.name, *_IMAGE_FOLDERS) if name.strip(".")]
        for name in (named.name, named.stem, document.place.stem):
            for folder in folders:
                if found := self._in(folder).get(_folded(name)):
                    return found
        return None

    def _in(self, folder: PurePosixPath) -> dict[str, Member]:
        if folder not in self._folders:
            images = [own for own in self._listing(folder) if is_image_name(own.place.name)]
            stems = {_folded(own.place.stem): own for own in images}
            self._folders[folder] = stems | {_folded(own.place.name): own for own in images}
        return self._folders[folder]


def _folded(name: str) -> str:
    return canonical_id(name).lower()
