"""Writing readings as one document a page. A page's own XML is kept, but for the text of its lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from hmmrec.corpus.pages.cut import image_bytes, image_pixels
from hmmrec.corpus.pages.documents import NO_POINTS, parse
from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.reading import NO_LINES, layout_of
from hmmrec.corpus.pages.records import Layout, LineLayout, Page, rectangle
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.export import alto, hocr, page_xml
from hmmrec.export.elements import Ids
from hmmrec.files import PathLike, check_output, replacing, safe_path
from hmmrec.recognizer.reading import Reading

_WRITERS: dict[str, Any] = {"page": page_xml, "alto": alto, "hocr": hocr}
Outcome = Reading | LineError | None


def write_pages(
    lines: Sequence[Utterance],
    outcomes: Iterable[Outcome],
    folder: PathLike,
    form: str = "xml",
    *,
    overwrite: bool = False,
    images: bool = False,
) -> None:
    """Each page goes into `folder` as soon as its lines have come. A line image is a page of one line.

    `form` is "page", "alto", "hocr", or "xml" for the page's own. A line whose outcome is None stays as it is, and one
    with an error loses its text. With `images`, each is linked or copied beside its document.
    """
    if form not in (*_WRITERS, "xml"):
        raise HmmrecError(f"form must be one of xml, {', '.join(_WRITERS)}, not {form!r}")
    due, arrived = Counter(map(_page_of, lines)), defaultdict[Page, list[tuple[Utterance, Outcome]]](list)
    suffix = ".hocr" if form == "hocr" else ".xml"
    paths = {page: Path(folder, safe_path(page.name + suffix)) for page in due}
    _check_paths(paths, overwrite)
    for outcome, line in zip(outcomes, lines, strict=True):
        arrived[page := _page_of(line)].append((line, outcome))
        if len(arrived[page]) == due[page] and (own := arrived.pop(page)) and (page.document or page.image):
            with suppress(LineError):  # its lines have met that error, and been named
                _write(page, own, paths[page], page.form if form == "xml" else form, images)


def _page_of(line: Utterance) -> Page:
    return line.cut.page if line.cut else Page(line.id, None, "page", Member(line.path), line.path.name, None)


def _check_paths(paths: dict[Page, Path], overwrite: bool) -> None:
    inputs = {own.path.resolve() for page in paths for own in (page.document, page.image) if own}
    for name, times in Counter(str(path).lower() for path in paths.values()).items():
        if times > 1:
            raise HmmrecError(f"{times} pages would be written to {name}; name their common folder as the input")
    for path in paths.values():
        if path.resolve() in inputs:
            raise HmmrecError(f"{path} is an input, and inputs are never changed; choose another folder")
        if path.exists():
            check_output(path, overwrite)


def _write(page: Page, lines: list[tuple[Utterance, Outcome]], path: Path, form: str, images: bool) -> None:
    writer, kept = _WRITERS[form], page.document is not None and form == page.form
    filled: list[tuple[Any, Outcome]]
    if page.document and kept and lines[0][0].cut and lines[0][0].cut.line.fault == NO_LINES:
        root, filled = parse(page.document), []
    elif page.document and kept:
        root = parse(page.document)
        found = layout_of(root, page.form).lines
        filled = [
            (found[line.cut.line.number].element, outcome)
            for line, outcome in lines
            if line.cut and outcome is not None
        ]
    else:
        if images and page.image:  # images in several folders may have one name
            page = replace(page, image_name=path.stem + page.image.place.suffix)
        root, filled = _new(page, lines, writer)
    ids = Ids(root.xpath("//@id | //@ID"))
    for element, outcome in filled:
        writer.fill(element, outcome if isinstance(outcome, Reading) else Reading(""), ids)
    writer.finish([element for element, _ in filled])
    if not kept and form != "hocr":
        etree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n")
    if images and page.image:
        _put_image(page.image, path.with_name(page.image.place.name if kept else page.image_name))


def _put_image(image: Member, path: Path) -> None:
    if path.exists():
        if (image.inside or not path.samefile(image.path)) and path.read_bytes() != image_bytes(image):
            raise HmmrecError(f"{path} exists, and is another image than {image}; choose another folder")
        return
    with replacing(path) as scratch:
        if image.inside:
            scratch.write_bytes(image_bytes(image))
        else:
            scratch.symlink_to(image.path.resolve())


def _new(page: Page, lines: list[tuple[Utterance, Outcome]], writer: Any) -> tuple[Any, list[tuple[Any, Outcome]]]:
    """In the pixels of the page's image, unless its XML is in pixels already."""
    in_pixels = page.size is not None and page.units_an_inch is None
    size, scale = (page.size, 1.0) if in_pixels else image_pixels(page)
    assert size is not None
    whole = LineLayout("l1", 0, rectangle(0, size[0], 0, size[1]) / scale, NO_POINTS)
    usable = [
        (
            line.cut.line if line.cut else whole,
            Reading(line.cut.line.text if line.cut else line.text) if outcome is None else outcome,
        )
        for line, outcome in lines
    ]
    usable = [(line, outcome) for line, outcome in usable if len(line.polygon) > 2]
    if not usable:
        raise LineError("no line of the page has an outline")
    layouts = [line._replace(polygon=scale * line.polygon, baseline=scale * line.baseline) for line, _ in usable]
    root, elements = writer.new_document(Layout(page.image_name, size, None, layouts))
    return root, [(element, _scaled(outcome, scale)) for element, (_, outcome) in zip(elements, usable)]


def _scaled(outcome: Outcome, scale: float) -> Outcome:
    if scale == 1 or not isinstance(outcome, Reading):
        return outcome
    words, chars = (
        tuple(
            replace(span, outline=tuple((round(scale * x), round(scale * y)) for x, y in span.outline))
            for span in spans
        )
        for spans in (outcome.words, outcome.chars)
    )
    return replace(outcome, words=words, chars=chars)
