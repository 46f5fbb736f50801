"""Pictures of what the front end does to a line, and of what a model's states look like."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from hmmrec.corpus.images import ImageLike
from hmmrec.corpus.rendered import default_font
from hmmrec.errors import HmmrecError
from hmmrec.features.lines import LineFrontEnd
from hmmrec.model.record import Model

_WIDTH, _GAP, _LABEL = 1400, 8, 18


def draw_front_end(model: Model, source: ImageLike) -> Image.Image:
    """One band a stage. From the second on, a right-to-left line is mirrored, as the model sees it."""
    front_end = _of_lines(model)
    line = model.load(source)
    columns = front_end.columns(line)
    normalised, reach = front_end.normalised(line), (front_end.options.height - 1) / 2
    cuts = _paper(line.ink).convert("RGB")
    draw = ImageDraw.Draw(cuts)
    for x, y, dx, dy in np.column_stack(columns)[:: 2 * front_end.options.window].tolist():
        draw.line([(x - reach * dx, y - reach * dy), (x + reach * dx, y + reach * dy)], "steelblue")
    draw.line(list(zip(columns.x.tolist(), columns.y.tolist())), "red")
    windows = front_end.pixel_windows(normalised)[:: front_end.options.window]
    grey, features = line.image.pixels, front_end.frames(line).T.astype(np.float32)
    scaled = np.exp(features) if model.kind == "hybrid" else features if front_end.binary else features / 6 + 0.5
    bands = {
        "source": _paper((grey.max() - grey) / np.ptp(grey)),
        "ink, in scan direction": _paper(line.ink),
        "centre line, height and slant: some of the frames' cuts": cuts,
        "normalised line": _paper(normalised.T),
        "windows, side by side": _side_by_side(windows),
        "feature vectors": _paper(scaled),
    }
    return _sheet(
        [
            (label, band.resize((_WIDTH - 2 * _GAP, min(160, band.height * _WIDTH // band.width + 1))))
            for label, band in bands.items()
        ]
    )


def draw_units(model: Model) -> Image.Image:
    """Each unit's states, as the mean of the training windows that were aligned with them, in reading direction."""
    _of_lines(model)
    assert model.pictures is not None
    tiles = []
    for unit, states in zip(model.inventory.units, np.split(model.pictures, model.visual.topology.first_slot[1:-1])):
        tile = _side_by_side(states / 255)
        tile = ImageOps.mirror(tile) if model.inventory.direction == "rtl" else tile
        tiles.append((str(unit), tile.resize((2 * tile.width, 2 * tile.height), Image.Resampling.NEAREST)))
    return _sheet(tiles)


def _of_lines(model: Model) -> LineFrontEnd:
    if not isinstance(model.front_end, LineFrontEnd):
        raise HmmrecError("only a model of line images can be drawn")
    return model.front_end


def _paper(ink: np.ndarray) -> Image.Image:
    return Image.fromarray((255 * (1 - np.clip(ink, 0, 1))).astype(np.uint8))


def _side_by_side(windows: np.ndarray) -> Image.Image:
    framed = np.pad(windows.astype(np.float32), ((0, 0), (0, 1), (0, 0)), constant_values=0.3)
    return _paper(framed.reshape(-1, windows.shape[2]).T)


def _sheet(tiles: list[tuple[str, Image.Image]]) -> Image.Image:
    font = ImageFont.truetype(default_font(), 13, layout_engine=ImageFont.Layout.BASIC)
    places, x, y, bottom = [], _GAP, _GAP, 0
    for label, tile in tiles:
        width = max(tile.width, int(font.getlength(label)))
        if x > _GAP and x + width > _WIDTH:
            x, y = _GAP, bottom
        places.append((x, y))
        x, bottom = x + width + 2 * _GAP, max(bottom, y + _LABEL + tile.height + _GAP)
    sheet = Image.new("RGB", (_WIDTH, bottom), "whitesmoke")
    for (label, tile), (x, y) in zip(tiles, places):
        ImageDraw.Draw(sheet).text((x, y), label, "black", font)
        sheet.paste(tile, (x, y + _LABEL))
    return sheet
