import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from lxml import etree, html

import hmmrec
from hmmrec.corpus.pages.documents import points_in
from tests.pages_made import TEXTS, alto_xml, page_xml


@pytest.fixture(params=["page", "alto"])
def written(request, page, export, model, call, tmp_path):
    """The input and output of `decode`, in one form."""
    (source := export / "page" / "scan.xml").write_text(
        {"page": page_xml, "alto": alto_xml}[request.param](page[1]), "utf-8"
    )
    call("decode", model, export, "-o", "read")
    return source, tmp_path / "read" / "page" / "scan.xml"


def test_all_but_the_text_is_kept_and_words_lie_on_their_ink(written, page):
    before, after = (etree.parse(path) for path in written)
    ink = np.argwhere(np.asarray(page[0]) < 128)[:, ::-1]
    boxes = [
        points_in(own)
        for own in after.xpath(
            "//*[local-name() = 'Word' or local-name() = 'String']/*/@points | //*[local-name() = 'String']/*/*/@POINTS"
        )
    ]
    inside = [((ink >= box.min(0) - 2) & (ink <= box.max(0) + 2)).all(1) for box in boxes]
    assert np.any(inside, 0).mean() > 0.97 and all(own.sum() > 20 for own in inside)
    assert after.xpath("count(//*[local-name() = 'Glyph'])") == pytest.approx(
        len("".join(TEXTS).replace(" ", "")), abs=4
    )
    assert hmmrec.score(*written).cer < 6 and b">old<" not in etree.tostring(after)
    for tree in (before, after):
        etree.strip_elements(tree, "{*}Word", "{*}TextEquiv", "{*}String", "{*}SP")
    assert etree.tostring(before, method="c14n") == etree.tostring(after, method="c14n")


def test_output_is_valid(written, model, export, call, tmp_path):
    if not (folder := os.environ.get("HMMREC_SCHEMAS")):
        pytest.skip("set HMMREC_SCHEMAS to a folder with pagecontent.xsd of 2019 and alto-4-3.xsd")
    for form in ("page", "alto"):
        call("align", model, export, "--format", form, "-o", f"read/as-{form}")
    for path in (tmp_path / "read").rglob("*.xml"):
        name = "alto-4-3.xsd" if "alto" in (tree := etree.parse(path)).getroot().tag else "pagecontent.xsd"
        etree.XMLSchema(file=f"{folder}/{name}").assertValid(tree)


def test_kraken_reads_the_same_text_and_outlines(written):
    if not (folder := os.environ.get("HMMREC_KRAKEN")):
        pytest.skip("set HMMREC_KRAKEN to the bin folder of an environment with kraken")
    code = "import sys, json; from kraken.lib.xml import XMLPage\n"
    code += "print(json.dumps({name: [own.text, own.boundary] for name, own in XMLPage(sys.argv[1]).lines.items()}))"
    theirs = json.loads(subprocess.check_output([Path(folder, "python"), "-c", code, written[1]]))
    assert theirs == {
        line.cut.line.id: [line.text, line.cut.line.polygon.tolist()] for line in hmmrec.read_corpus(written[1])
    }


@pytest.mark.parametrize("form", ["page", "alto"])
def test_a_page_in_other_units_and_a_line_image_become_pages_in_pixels(
    form, page, export, model, corpora, call, tmp_path
):
    (export / "page" / "scan.xml").write_text(alto_xml(page[1], unit="mm10", scale=3), "utf-8")
    call("align", model, export, "--format", form, "-o", "pages")
    first = hmmrec.read_corpus(tmp_path / "pages")[0]
    assert first.text == TEXTS[0] and first.cut.picture()
    np.testing.assert_allclose(first.cut.line.polygon, page[1][0][0] * (3 if form == "alto" else 1), atol=1)
    call("align", model, corpora / "dev.tsv", "--format", form, "-o", "lines")
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "lines")] == [
        line.text for line in hmmrec.read_corpus(corpora / "dev")
    ]


@pytest.mark.parametrize("form", ["page", "alto", "hocr"])
def test_markup_in_a_transcript_stays_text(form, page, export, model, call, tmp_path):
    texts = [TEXTS[0] + ' <b>&"', *TEXTS[1:]]
    (export / "page" / "scan.xml").write_text(page_xml(page[1], texts), "utf-8")
    call("align", model, export, "--format", form, "-o", "out")
    if form != "hocr":
        assert [line.text for line in hmmrec.read_corpus(tmp_path / "out")] == texts
        return
    lines = html.parse(tmp_path / "out" / "page" / "scan.hocr").getroot().find_class("ocr_line")
    assert [line.text_content().strip() for line in lines] == texts and lines[0].get("dir") == "rtl"


def test_inputs_and_other_files_are_never_replaced(written, model, export, corpora, call):
    before = [path.read_bytes() for path in written]
    for arguments, message in {("-o", "read"): "exists", ("-o", export, "--overwrite"): "is an input"}.items():
        with pytest.raises(hmmrec.HmmrecError, match=message):
            call("decode", model, export, *arguments)
    with pytest.raises(hmmrec.HmmrecError, match="is an input"):
        call("decode", model, written[0], "-o", written[0], "--overwrite")
    for command in (("check", export), ("report", model, export)):
        with pytest.raises(hmmrec.HmmrecError, match="is an input"):
            call(*command, "-o", written[0], "--overwrite")
    assert [path.read_bytes() for path in written] == before


def test_a_stopped_run_leaves_no_half_written_page(export, tmp_path, monkeypatch):
    def half(path, content):
        path.write_text("<Pc")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        hmmrec.write_pages(hmmrec.read_corpus(export), [None] * 6, tmp_path / "out")
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_images_of_one_name_stay_with_their_transcripts(corpora, call, tmp_path):
    (tmp_path / "a.tsv").write_text("".join(f"{part}\t{corpora}/{part}/000000.png\t\tx\n" for part in ("dev", "test")))
    call("convert", "a.tsv", "out", "--format", "page")
    assert [line.path.resolve().parent.name for line in hmmrec.read_corpus(tmp_path / "out")] == ["dev", "test"]


def test_aligning_alto_keeps_its_spelling_and_hyphens(page, export, model, call, tmp_path):
    source = alto_xml(page[1], [text + "\u200f" for text in TEXTS]).replace(
        "</TextLine>", '<HYP CONTENT="\xad"/></TextLine>'
    )
    (export / "page" / "scan.xml").write_text(source, "utf-8")
    call("align", model, export, "-o", "out.v2/")
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "out.v2")] == [text + "\u200f\xad" for text in TEXTS]
    assert (tmp_path / "out.v2" / "page" / "scan.xml").read_text("utf-8").count("<HYP") == 6


def test_pages_that_wait_on_disk_are_read_and_written_the_same(export, model, call, tmp_path, monkeypatch):
    call("decode", model, export, "-o", "near/")
    monkeypatch.setattr("hmmrec.spool._ITEMS_IN_MEMORY", 0)
    call("decode", model, export, "-o", "far/")
    near, far = ([line.text for line in hmmrec.read_corpus(tmp_path / name)] for name in ("near", "far"))
    assert near == far and len(far) == 6 and all(far)
