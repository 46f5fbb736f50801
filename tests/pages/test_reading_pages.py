import random
import shutil
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import hmmrec
from hmmrec.corpus.pages.strip import Strip
from hmmrec.features.page_lines import find_lines
from tests.pages_made import SIZE, TEXTS, alto_xml, made_page, page_xml


def pictures(source):
    return [np.asarray(line.cut.picture().resize((300, 30)), float) for line in hmmrec.read_corpus(source)]


def faults(source):
    found = []
    for line in hmmrec.read_corpus(source):
        try:
            line.cut.picture()
        except hmmrec.LineError as error:
            found.append(f"{line.origin}: {error}")
    return found


@pytest.mark.parametrize(
    "form",
    [
        page_xml,
        lambda shapes: page_xml(shapes, year="2013", image="C:\\scans\\SCAN.PNG"),
        lambda shapes: page_xml([(polygon, base[::-1]) for polygon, base in shapes]),
        alto_xml,
        lambda shapes: alto_xml(shapes, unit="inch1200", scale=4, image=""),
        lambda shapes: alto_xml(shapes, version=2, unit="mm10", scale=2),
    ],
)
def test_every_form_gives_its_lines_in_reading_order(form, page, export, model, cer):
    (export / "page" / "scan.xml").write_text(form(page[1]), "utf-8")
    assert [line.text for line in hmmrec.read_corpus(export)] == TEXTS
    assert cer(hmmrec.load(model), export) < 6


def test_a_zip_a_file_and_another_size_of_image_give_the_same_lines(page, export, tmp_path):
    expected, archive = pictures(export), shutil.make_archive(tmp_path / "export", "zip", tmp_path, "export")
    np.testing.assert_array_equal(pictures(archive), expected)
    np.testing.assert_array_equal(pictures(export / "page" / "scan.xml"), expected)
    (export / "scan.png").unlink()
    page[0].resize((4 * SIZE[0], 4 * SIZE[1])).save(export / "scan.jpg")
    assert np.abs(np.subtract(pictures(export), expected)).mean() < 4
    (exif := Image.Exif())[0x0112] = 6
    page[0].rotate(90, expand=True).save(export / "scan.jpg", exif=exif)
    assert np.abs(np.subtract(pictures(export), expected)).mean() < 4
    page[0].crop((0, 0, 500, 760)).save(export / "scan.jpg")
    assert "500 x 760, and the XML says 1000 x 760" in faults(export)[0]


def test_a_page_in_both_forms_and_other_xml_count_once(page, export):
    (export / "alto").mkdir()
    (export / "alto" / "scan.xml").write_text(alto_xml(page[1]), "utf-8")
    (export / "mets.xml").write_text("<mets/>")
    assert [line.id for line in hmmrec.lines_to_read([export])] == [f"page/scan/l{n}" for n in range(6)]


@pytest.mark.parametrize("seed", range(6))
def test_the_map_of_a_line_is_inverted_and_flattens_its_baseline(seed):
    chance, angle = np.random.default_rng(seed), seed * np.pi / 3
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    baseline = np.column_stack([np.linspace(0, 900, 5), chance.uniform(-20, 20, 5)])
    strip = Strip.of(np.vstack([baseline - (0, 60), np.add(baseline[::-1], (0, 20))]) @ turn, baseline @ turn)
    flat, points = strip.from_page(baseline @ turn), chance.uniform(0, 900, (20, 2))
    assert flat[:, 1] == pytest.approx([84] * 5, abs=1.5) and (np.diff(flat[:, 0]) > 0).all()
    np.testing.assert_allclose(strip.to_page(strip.from_page(points)), points)


def test_a_bad_line_or_file_is_named_and_the_rest_is_read(page, export):
    shapes = list(page[1])
    shapes[0], shapes[1] = (shapes[0][0], shapes[0][1][:1]), (shapes[1][0] + 5000, shapes[1][1] + 5000)
    shapes[2] = np.array([(0, 5), (900, 5), (900, 6)]), np.array([(0, 5), (900, 5)])
    (export / "page" / "scan.xml").write_text(page_xml(shapes), "utf-8")
    (export / "page" / "torn.xml").write_text("<PcGts>\n<Page>")
    wanted = (
        "scan.xml:11: the line's baseline is a single",
        "outside the page",
        "a sliver",
        "torn.xml:2: not well-formed",
    )
    assert all(part in fault for part, fault in zip(wanted, faults(export), strict=True))


def test_entities_and_paths_reach_nothing_outside(page, export, model, tmp_path):
    (tmp_path / "secret.txt").write_text("SECRET")
    page[0].save(tmp_path / "outside.png")
    doctype = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]><PcGts'
    (export / "page" / "scan.xml").write_text(
        page_xml(page[1]).replace("<PcGts", doctype).replace(">old<", ">&x;<"), "utf-8"
    )
    assert "declares XML entities" in faults(export)[0]
    with zipfile.ZipFile(tmp_path / "odd.zip", "w") as archive:
        archive.writestr("../../a.xml", page_xml(page[1], image=str(tmp_path / "outside.png")))
    assert "is not beside its XML" in faults(tmp_path / "odd.zip")[0]
    lines = hmmrec.read_corpus(tmp_path / "odd.zip")
    hmmrec.write_pages(lines, [None] * 6, tmp_path / "deep" / "er" / "out")
    assert list(tmp_path.rglob("a.xml")) == [tmp_path / "deep" / "er" / "out" / "a.xml"]


def test_input_past_the_limits_is_refused(export, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", bytes(5 << 20))
    monkeypatch.setattr("hmmrec.corpus.pages.members._FREE_BYTES", 1 << 20)
    with pytest.raises(hmmrec.HmmrecError, match="200 times its own size"):
        hmmrec.read_corpus(tmp_path / "large.zip")
    with (export / "page" / "scan.xml").open("r+b") as file:
        file.truncate(101 << 20)
    assert "the limit is 100 MB" in faults(export)[0]


@pytest.mark.parametrize("form", [page_xml, alto_xml])
def test_damaged_xml_gives_only_our_errors(form, page, export):
    sound, chance = form(page[1]), random.Random(0)
    values = [at for at in range(1, len(sound)) if sound[at - 1] in '" ,' and sound[at].isalnum()]
    for _ in range(60):
        at, junk = chance.choice(values), chance.choice(["", "-", "nan ", "9e99", "99999", "0,0 ", "x", "<", "٣"])
        (export / "page" / "scan.xml").write_text(sound[:at] + junk + sound[at + chance.randrange(4) :], "utf-8")
        with suppress(hmmrec.HmmrecError):
            assert len(faults(export)) <= len(TEXTS)


@pytest.mark.parametrize("count", [2, 6])
def test_the_lines_of_a_bare_page_are_found_and_read(count, model, call, tmp_path):
    made_page(TEXTS[:count])[0].save(tmp_path / "scan.png")
    rows = dict(row.split("\t") for row in call("decode", model, "scan.png").splitlines())
    assert hmmrec.score({f"scan/l{n}": text for n, text in enumerate(TEXTS[:count], 1)}, rows).cer < 6
    call("decode", model, "scan.png", "-o", "read")
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "read")] == list(rows.values())


def test_a_page_is_never_read_as_one_line_nor_a_line_as_a_page(page, model, corpora):
    with pytest.raises(hmmrec.LineError, match="6 lines of writing"):
        hmmrec.load(model).recognize(page[0].resize((4000, 3040)))
    with pytest.raises(hmmrec.LineError, match="lies on its side"):
        hmmrec.load(model).recognize(page[0].rotate(90, expand=True))
    for line in hmmrec.read_corpus(corpora / "dev"):
        assert find_lines(Image.open(line.path).crop((0, 0, 300, 80)).resize((900, 240))) is None


def test_real_pages_are_read_and_their_lines_found(real_data):
    lines = hmmrec.read_corpus(real_data / "pages")
    assert len(lines) == 79 and not faults(real_data / "pages")
    assert len(find_lines(real_data / "pages" / "bixio-08" / "f36.png").lines) == 26
    forms = (hmmrec.read_corpus(real_data / "pages" / "bronod" / form) for form in ("alto", "page"))
    assert all(
        a.text == b.text and np.array_equal(a.cut.line.polygon, b.cut.line.polygon) for a, b in zip(*forms, strict=True)
    )


def test_a_model_trains_on_pages(export, model, tmp_path, cer):
    assert cer(hmmrec.train(export, tmp_path / "adapted", start=model, config={"copies": 0}), export) < 2


def test_unsegmented_pages_in_an_export_get_their_lines_found(page, export, tmp_path):
    (export / "page" / "scan.xml").write_text(page_xml([]), "utf-8")
    (export / "mets.xml").write_text("<mets/>")
    page[0].save(export / "other.jpg")
    assert "the page has no lines" in faults(export)[0]
    for sources in ([export], [shutil.make_archive(tmp_path / "export", "zip", export)], sorted(export.iterdir())):
        assert len(hmmrec.lines_to_read(sources)) == 12
