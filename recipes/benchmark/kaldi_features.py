"""The front end that Kaldi is given: normalised, vertically repositioned pixel windows, reduced by PCA."""

import numpy as np
from kaldi_system import DIMS
from PIL import Image
from scipy import ndimage
from sklearn.decomposition import PCA

HEIGHT, WINDOW = 40, 9


def normalise(path, rtl, stretch):
    """Ink as 0..1, straightened along its centre line and scaled by its spread around that line."""
    grey = np.asarray(Image.open(path).convert("L"), np.float32)
    paper, dark = np.median(grey), np.percentile(grey, 1)
    ink = np.clip((0.97 * paper - grey) / max(0.97 * paper - dark, 1), 0, 1)
    ink = ink[:, ::-1] if rtl else ink
    height, width = ink.shape
    rows = np.arange(height)[:, None]
    blurred = ndimage.gaussian_filter(ink, (0.2 * height, 1.5 * height), mode="constant")
    centre = ndimage.gaussian_filter1d(blurred.argmax(0).astype(np.float32), 0.5 * height)
    spread = max((ink * abs(rows - centre)).sum() / max(ink.sum(), 1e-6), 1.0)
    step = 8 * spread / HEIGHT
    xs = np.arange(0, width, step / stretch)
    ys = np.interp(xs, np.arange(width), centre) + (np.arange(HEIGHT)[:, None] - HEIGHT / 2) * step
    smooth = ndimage.gaussian_filter(ink, 0.4 * step)
    return ndimage.map_coordinates(smooth, [ys, np.broadcast_to(xs, ys.shape)], order=1)


def windows(line):
    """One window a column, each moved to its own vertical centre of gravity, and that move."""
    padded = np.pad(line, ((HEIGHT, HEIGHT), (WINDOW // 2, WINDOW // 2)))
    profile = ndimage.uniform_filter1d(line, WINDOW, axis=1, mode="constant")
    offsets = np.arange(HEIGHT)[:, None] - (HEIGHT - 1) / 2
    shift = (profile * offsets).sum(0) / (profile.sum(0) + 0.05)
    ys = HEIGHT + np.rint(shift).astype(int)[:, None, None] + np.arange(HEIGHT)[:, None]
    xs = np.arange(line.shape[1])[:, None, None] + np.arange(WINDOW)
    return np.c_[padded[ys, xs].reshape(line.shape[1], -1), 0.4 * shift].astype(np.float32)


def fit(lines, rtl, frames_a_letter):
    """A function from an image's path to its frames."""
    sample = lines[:: max(1, len(lines) // 200)]
    width = sum(normalise(line.path, rtl, 1).shape[1] for line in sample)
    stretch = frames_a_letter * sum(len(line.text) for line in sample) / width
    pca = PCA(DIMS, svd_solver="covariance_eigh")
    pca.fit(np.concatenate([windows(normalise(line.path, rtl, stretch)) for line in sample]))
    scale = np.sqrt(pca.explained_variance_).astype(np.float32)
    return lambda path: pca.transform(windows(normalise(path, rtl, stretch))) / scale


def with_noise(lines):
    """Blank paper has no variance, and Kaldi has no floor relative to the data's."""
    noise = np.random.default_rng(0)
    return ((name, frames + 0.1 * noise.standard_normal(frames.shape)) for name, frames in lines)
