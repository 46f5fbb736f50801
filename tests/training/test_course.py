import numpy as np
import pytest

from hmmrec.features.columns import Columns
from hmmrec.features.distortion import bend, distort_columns
from hmmrec.features.lines import FeatureOptions, LineFrontEnd
from hmmrec.hmm.chains import build_chains
from hmmrec.hmm.topology import Topology
from hmmrec.text.units import MARGIN, Inventory
from hmmrec.training.course.examples import Example, distorted
from hmmrec.training.course.pieces import Pieces, Words
from hmmrec.training.course.progress import Progress
from hmmrec.training.lengths import links_between


def painted(units, random, rows=30):
    """Each unit's columns hold its number."""
    widths = random.integers(4, 9, len(units)) * 2
    return Example(np.tile(units.repeat(widths)[:, None], rows).astype(np.uint8), units, widths.cumsum())


@pytest.mark.parametrize("seed", range(5))
def test_a_distortion_carries_the_alignment_along(seed):
    line = painted(np.tile([0, 255], 30), np.random.default_rng(seed))
    changed = distorted(line, LineFrontEnd(FeatureOptions(height=20), 1.0), 1.0, seed)
    middles = (np.append(0, changed.edges[:-1]) + changed.edges) / 2
    assert abs(changed.edges - line.edges).max() > 8 and changed.edges[-1] == len(changed.pixels)
    assert ((changed.pixels[middles.astype(int), 10] > 0.5) == (line.units > 0)).all()


def test_distorted_columns_run_onward_and_no_strength_leaves_them():
    columns, random = Columns(np.arange(300.0), *np.random.default_rng(0).random((3, 300))), np.random.default_rng(1)
    np.testing.assert_allclose(distort_columns(columns, random, 0), columns)
    steps = np.concatenate([np.diff(distort_columns(columns, random, 1).x[:-2]) for _ in range(200)])
    assert steps.min() > 0.7 and np.log(steps).std() == pytest.approx(0.14, rel=0.15)


def test_bending_moves_ink_a_little_and_no_strength_moves_none():
    ramp = np.tile(np.arange(60, dtype=np.float32)[:, None], 40)
    assert (bend(ramp, np.random.default_rng(0), 0) == ramp).all()
    assert 0.05 < abs(bend(ramp, np.random.default_rng(0), 1) - ramp)[8:-8, 8:-8].mean() < 2


@pytest.mark.parametrize(("direction", "text"), [("ltr", "the cat sat on a mat"), ("rtl", "كتب الطالب درسا")])
def test_pieces_spell_new_text_with_the_pixels_of_its_units(direction, text):
    random, inventory = np.random.default_rng(0), Inventory(direction).extended([text])
    lines = [painted(inventory.spell(text), random) for _ in range(3)]
    words = dict.fromkeys(text.split(), 1)
    pieces, texts = Pieces(lines, inventory, Words([words], inventory)), set()
    for _ in range(20):
        made = pieces.like(lines[0], random)
        assert (made.pixels[:, 0] == made.units.repeat(np.diff(made.edges, prepend=0))).all()
        texts.add(inventory.text_of(made.units[1:-1]).text)
    assert len(texts) > 10 and set(" ".join(texts).split()) == words.keys()
    assert Pieces(lines, inventory, Words([{"zzz": 1}], inventory)).like(lines[0], random) is lines[0]


def test_links_follow_the_edges_of_their_units():
    places = build_chains(Topology(np.array([2, 2, 2, 4])), [np.array([MARGIN, 3, 2, MARGIN])]).places
    assert links_between(np.array([2, 10, 12, 13]), places, 13).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7]


def test_a_stalled_course_ends_early_with_its_best_round(tmp_path):
    progress = Progress(1 / 40, {})
    while not progress.finished:
        cer = [9.0, 5.0, 5.1][progress.rounds] if progress.rounds < 3 else 7.0
        progress.after_round({"round": np.array(progress.rounds)}, {}, cer, patience=3).save(tmp_path / "checkpoint")
        progress = Progress(1 / 40, {}).resumed(tmp_path / "checkpoint")
    assert progress.rounds == 2 + 3 + 2 and progress.best["round"] == 2
