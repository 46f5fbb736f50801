import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.linalg import subspace_angles

from hmmrec import LineError
from hmmrec.corpus.rendered import default_font, render_line
from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns, resample
from hmmrec.features.edges import edge_windows
from hmmrec.features.lines import FeatureOptions, LineFrontEnd
from hmmrec.features.measured_line import measure_line
from hmmrec.features.projection import Scatter, linear_discriminants, principal_components, splice
from hmmrec.features.windows import Placement, frame_columns, pixel_windows, place_windows

CLEAN = np.pad(
    render_line("the quick brown fox jumped high in the mill", "ltr", default_font()), 30, constant_values=255
)
FRONT_END = LineFrontEnd(FeatureOptions(), 4.0)


def normalised(image):
    line = measure_line(image, "ltr")
    return FRONT_END.normalised(line)


def likeness(one, other):
    size = (40, len(one))
    pair = (
        ndimage.gaussian_filter(np.asarray(Image.fromarray(line).resize(size)), 1.5).ravel() for line in (one, other)
    )
    return np.corrcoef(*pair)[0, 1]


def warped(matrix):
    centre = np.array(CLEAN.shape) / 2
    return ndimage.affine_transform(CLEAN, matrix, centre - np.array(matrix) @ centre, order=1, cval=255)


def with_neighbours():
    image = CLEAN[35:-35].copy()
    image[:8], image[-8:] = CLEAN[72:80, ::-1], CLEAN[62:70, ::-1]
    return image


CHANGES = {
    "slant": warped([[1, 0], [0.5, 1]]),
    "skew": warped([[1, 0.05], [0, 1]]),
    "size": np.asarray(
        Image.fromarray(CLEAN).resize((CLEAN.shape[1] * 3, CLEAN.shape[0] * 3), Image.Resampling.BICUBIC)
    ),
    "width": np.asarray(
        Image.fromarray(CLEAN).resize((CLEAN.shape[1] * 3 // 2, CLEAN.shape[0]), Image.Resampling.BICUBIC)
    ),
    "faint ink on uneven paper": (CLEAN * 0.3 + 170) * np.linspace(0.5, 1, CLEAN.shape[1]),
    "neighbouring lines": with_neighbours(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_normalisation_undoes(change):
    plain, changed = normalised(CLEAN), normalised(CHANGES[change])
    assert len(changed) == pytest.approx(len(plain), rel=0.15)
    assert likeness(plain, changed) > 0.85 > likeness(plain, np.roll(plain, 9, axis=0))


def test_right_to_left_lines_are_mirrored_and_map_back():
    flipped, plain = measure_line(CLEAN[:, ::-1], "rtl"), measure_line(CLEAN, "ltr")
    np.testing.assert_array_equal(FRONT_END.frames(flipped), FRONT_END.frames(plain))
    x = np.array([10.0, 200.5])
    np.testing.assert_allclose(flipped.source_x(x), CLEAN.shape[1] - plain.source_x(x))


def test_a_line_past_the_limit_is_refused():
    with pytest.raises(LineError, match="too long"):
        measure_line(np.zeros((10, 20_000), "u1"), "ltr")
    with pytest.raises(LineError, match="the limit is 20000"):
        LineFrontEnd(FeatureOptions(), 900.0).frames(measure_line(CLEAN, "ltr"))


def test_copies_differ_from_each_other_and_repeat_with_the_seed():
    line = measure_line(CLEAN, "ltr")
    first, again = (list(FRONT_END.copies(line, 4, np.random.default_rng(0), 1.0)) for _ in range(2))
    assert len({frames.tobytes() for frames in first}) == 4
    assert all(np.array_equal(*pair) for pair in zip(first, again))


@pytest.mark.parametrize("shape", [(70, 45, 3), (2, 16, 1), (9, 2, 3), (1, 1, 1)])
def test_blur_equals_scipy(shape):
    image = np.random.default_rng(0).random(shape, "f4")
    wanted = ndimage.gaussian_filter(image, (2, 0.9, 0), mode="constant", truncate=2.5)
    np.testing.assert_allclose(blur(image, 2, 0.9), wanted, atol=1e-6)


def test_resampling_equals_scipy():
    random = np.random.default_rng(0)
    image, columns = (
        random.random((20, 30), "f4"),
        Columns(*random.uniform(-3, 33, (2, 50)), *random.normal(size=(2, 50))),
    )
    rows = np.arange(9) - 4
    points = [columns.y[:, None] + np.outer(columns.dy, rows), columns.x[:, None] + np.outer(columns.dx, rows)]
    np.testing.assert_allclose(
        resample(image, columns, 9), ndimage.map_coordinates(image, points, order=1, mode="grid-constant"), atol=1e-6
    )


def random_placement(frames, random):
    return Placement(random.normal(0, 3, frames), random.normal(0, 1, frames), random.uniform(0.5, 1.5, frames))


def test_pixel_windows_equal_scipy():
    random = np.random.default_rng(0)
    frames, placement = random.random((12, 16), "f4"), random_placement(12, random)
    for t, window in enumerate(pixel_windows(frames, placement, 5)):
        xs, ys = (
            t + round(placement.onward[t]) + np.arange(-2, 3),
            7.5 + placement.down[t] + (np.arange(16) - 7.5) * placement.zoom[t],
        )
        np.testing.assert_allclose(
            window,
            ndimage.map_coordinates(frames, np.meshgrid(xs, ys, indexing="ij"), order=1, mode="grid-constant"),
            atol=1e-6,
        )


def test_edge_windows_equal_a_plain_computation():
    random = np.random.default_rng(0)
    line, placement = random.random((24, 40), "f4"), random_placement(12, random)
    across, down = (ndimage.sobel(np.pad(line, 4), axis) / 4 for axis in (0, 1))
    straight, diagonal = np.abs(np.abs(across) - np.abs(down)), np.sqrt(2) * np.minimum(np.abs(across), np.abs(down))
    wide = np.abs(across) > np.abs(down)
    planes = [
        straight * mask for mask in (wide & (across > 0), wide & (across < 0), ~wide & (down > 0), ~wide & (down < 0))
    ]
    planes += [diagonal * (x * across > 0) * (y * down > 0) for y in (1, -1) for x in (1, -1)]
    planes = [ndimage.gaussian_filter(plane, (1.7, 2), mode="constant", truncate=2.5) for plane in planes]
    for t, window in enumerate(edge_windows(line, placement, 7)):
        xs, ys = (
            4.5 + 2 * (t + placement.onward[t]) + 3.4 * np.arange(-2, 3),
            23.5 + placement.down[t] + 4 * (np.arange(8) - 3.5) * placement.zoom[t],
        )
        roots = np.sqrt(
            np.stack(
                [
                    ndimage.map_coordinates(p, np.meshgrid(xs, ys, indexing="ij"), order=1, mode="nearest")
                    for p in planes
                ],
                -1,
            )
        )
        np.testing.assert_allclose(window, roots.ravel() * (0.15**2 / ((roots**2).mean() + 0.03**2)) ** 0.25, atol=5e-3)


@pytest.mark.parametrize(
    ("reposition", "down", "onward"), [("none", 0, 0), ("vertical", 8, 0), ("horizontal", 0, 1), ("both", 8, 1)]
)
def test_windows_move_to_their_ink(reposition, down, onward):
    line = np.zeros((40, 41), "f4")
    line[22:24, 23:34] = 1
    placement = place_windows(frame_columns(line), 7, reposition, moments=False)
    assert (placement.down[10], placement.onward[10], placement.zoom[10]) == pytest.approx((down, onward, 1), rel=0.03)
    assert (placement.down[0], placement.onward[0]) == (0, 0)


def test_moment_normalisation_evens_out_heights():
    heights = []
    for moments in (False, True):
        for reach in (6, 14):
            frames = np.zeros((9, 40), "f4")
            frames[:, 20 - reach : 20 + reach] = 1
            heights.append(pixel_windows(frames, place_windows(frames, 7, "both", moments), 7)[4, 3].sum())
    assert heights[1] / heights[0] > 2.3 and heights[3] / heights[2] < 1.4


def test_pca_whitens_the_strongest_directions():
    random = np.random.default_rng(0)
    frames = (
        random.normal(size=(3000, 6)) * [9, 5, 3, 1, 1, 1] @ np.linalg.qr(random.normal(size=(6, 6)))[0] + 4
    ).astype("f4")
    scatter = Scatter.of(frames[:1000])
    scatter += Scatter.of(frames[1000:])
    pca = principal_components(scatter, 3)
    np.testing.assert_allclose(np.cov(pca(frames).T, bias=True), np.eye(3), atol=1e-3)
    assert (
        subspace_angles(pca.matrix, np.linalg.svd(frames - frames.mean(0), full_matrices=False)[2][:3].T).max() < 1e-3
    )


def test_lda_finds_fishers_direction():
    random = np.random.default_rng(0)
    labels, mixing, apart = (
        random.integers(0, 2, 5000),
        np.eye(3) * 2 + random.normal(size=(3, 3)) / 2,
        np.array([3.0, -1, 2]),
    )
    frames = (random.normal(size=(5000, 3)) @ mixing + np.outer(labels, apart)).astype("f4")
    lda = linear_discriminants(Scatter.of(frames, labels, 3), 1, (0,))
    assert subspace_angles(lda.matrix, np.linalg.solve(mixing.T @ mixing, apart)[:, None]).max() < 0.06


def test_splicing_repeats_the_ends():
    assert splice(np.arange(3)[:, None], (-2, 0, 1)).tolist() == [[0, 0, 1], [0, 1, 2], [0, 2, 2]]
