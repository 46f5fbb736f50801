"""A page of rendered lines, slightly turned, with its XML as layout tools write it."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from PIL import Image

from hmmrec.corpus.rendered import default_font, render_line

TEXTS = (Path(__file__).parent.parent / "recipes" / "demo" / "test.txt").read_text("utf-8").splitlines()[:6]
SIZE, TURN = (1000, 760), 3  # degrees


def made_page(texts=TEXTS):
    """The image, and each line's polygon and baseline."""
    page, shapes, angle = Image.new("L", SIZE, 255), [], np.radians(TURN)
    turn = np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])
    for number, text in enumerate(texts):
        line = render_line(text, "rtl", default_font())
        left, top = 930 - line.width, 90 + 95 * number
        page.paste(line, (left, top))
        points = np.array(
            [(left, top), (930, top), (930, top + 80), (left, top + 80), (left, top + 50), (930, top + 50)]
        )
        points = (points - np.divide(SIZE, 2)) @ turn + np.divide(SIZE, 2)
        shapes.append((points[:4], points[4:]))
    return page.rotate(TURN, Image.Resampling.BILINEAR, fillcolor=255), shapes


def page_xml(shapes, texts=TEXTS, image="scan.png", year="2019"):
    """The regions come in the wrong order, and a reading order puts that right."""
    lines = [
        f'<TextLine id="l{n}" custom="structure {{type:heading;}}"><Coords points="{_points(polygon, ",")}"/><Baseline points="{_points(base, ",")}"/>'
        f'<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv><TextStyle bold="true"/></TextLine>\n'
        for n, ((polygon, base), text) in enumerate(zip(shapes, texts))
    ]
    regions = [
        f'<TextRegion id="{name}"><Coords points="0,0 9,0 9,9"/>\n{"".join(own)}<TextEquiv><Unicode>old</Unicode></TextEquiv></TextRegion>'
        for name, own in (("b", lines[3:]), ("a", lines[:3]))
    ]
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/{year}-07-15"><!-- a remark -->
<Metadata><Creator>test</Creator><Created>2020-01-01T00:00:00</Created><LastChange>2020-01-01T00:00:00</LastChange></Metadata>
<Page imageFilename={quoteattr(image)} imageWidth="{SIZE[0]}" imageHeight="{SIZE[1]}"><ReadingOrder><OrderedGroup id="o">
<RegionRefIndexed index="1" regionRef="b"/><RegionRefIndexed index="0" regionRef="a"/></OrderedGroup></ReadingOrder>
{"".join(regions)}</Page></PcGts>"""


def alto_xml(shapes, texts=TEXTS, image="scan.png", version=4, unit="pixel", scale=1):
    lines = []
    for (polygon, base), text in zip(shapes, texts):
        (left, top), (width, height) = scale * polygon.min(0), scale * np.ptp(polygon, axis=0)
        box = f'HPOS="{left:.0f}" VPOS="{top:.0f}" WIDTH="{width:.0f}" HEIGHT="{height:.0f}"'
        shape = f'<Shape><Polygon POINTS="{_points(scale * polygon, " ")}"/></Shape>' * (version == 4)
        baseline = _points(scale * base, " ") if version == 4 else round(scale * base[0, 1])
        words = "<SP/>".join(f"<String CONTENT={quoteattr(word)}/>" for word in text.split())
        lines.append(f'<TextLine ID="l{len(lines)}" BASELINE="{baseline}" {box}>{shape}{words}</TextLine>\n')
    return f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v{version}#"><Description><MeasurementUnit>{unit}</MeasurementUnit>
<sourceImageInformation><fileName>{escape(image)}</fileName></sourceImageInformation></Description><Layout>
<Page ID="p" PHYSICAL_IMG_NR="1" WIDTH="{scale * SIZE[0]}" HEIGHT="{scale * SIZE[1]}"><PrintSpace><TextBlock ID="b">
{"".join(lines)}</TextBlock></PrintSpace></Page></Layout></alto>"""


def _points(points, comma):
    return " ".join(f"{x:.0f}{comma}{y:.0f}" for x, y in points)
