import logging
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import hmmrec
from hmmrec.neural.video.clips import Clips
from hmmrec.neural.video.network import ClipNetwork, StoringNetwork
from hmmrec.neural.video.options import ClipOptions
from tests.signing import pictures, track, write_corpus, write_video

torch = pytest.importorskip("torch", reason="video needs the extra `neural`")
pytest.importorskip("av", reason="video files need the extra `neural`")
from hmmrec.neural.video.pretrained import pretrained  # noqa: E402

TINY = ClipOptions(size=32, width=4)
FRAMES = pictures(track(["BOOK", "GIVE", "X"], np.random.default_rng(0))[0])[:50]
NORM = ("weight", "bias", "running_mean", "running_var")


def write_frames(folder, frames):
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"frame{number}.png")
    return folder


def published_weights(flat, width=4):
    """Random ones, with the names and shapes of timm's ResNet-18 or of torchvision's r3d_18."""
    weights, generator = {}, torch.Generator().manual_seed(0)

    def add(convolution, norm, outputs, inputs, size):
        shape = (outputs, inputs, *[min(size, 3)] * (not flat), size, size)
        weights[f"{convolution}.weight"] = torch.randn(shape, generator=generator) / np.prod(shape[1:]) ** 0.5
        weights.update({f"{norm}.{name}": 0.5 + torch.rand(outputs, generator=generator) for name in NORM})

    add(*(("conv1", "bn1") if flat else ("stem.0", "stem.1")), width, 3, 7)
    for layer, block in np.ndindex(4, 2):
        name, size, halves = f"layer{layer + 1}.{block}", width << layer, int(layer and not block)
        for n, inputs in ((1, size >> halves), (2, size)):
            add(
                *(f"{name}.{part}" for part in ((f"conv{n}", f"bn{n}") if flat else (f"conv{n}.0", f"conv{n}.1"))),
                size,
                inputs,
                3,
            )
        if halves:
            add(f"{name}.downsample.0", f"{name}.downsample.1", size, size // 2, 1)
    return weights | {"fc.weight": torch.zeros(10, 8 * width)}


def published_features(weights, clips, flat):
    """Straight from those names."""
    functional = torch.nn.functional

    def layer(cells, convolution, norm, stride):
        weight = weights[f"{convolution}.weight"]
        cells = (functional.conv2d if flat else functional.conv3d)(
            cells, weight, None, stride, [n // 2 for n in weight.shape[2:]]
        )
        return functional.batch_norm(cells, *(weights[f"{norm}.{name}"] for name in (*NORM[2:], *NORM[:2])))

    mean, deviation = (
        ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
        if flat
        else ([0.43216, 0.394666, 0.37645], [0.22803, 0.22145, 0.216989])
    )
    cells = torch.tensor((clips / 255 - mean) / deviation).float().permute(0, 4, 1, 2, 3)
    if flat:
        cells = functional.max_pool2d(layer(cells[:, :, 0], "conv1", "bn1", 2).relu(), 3, 2, 1)
    else:
        cells = layer(cells, "stem.0", "stem.1", (1, 2, 2)).relu()
    for number, block in np.ndindex(4, 2):
        name, stride = f"layer{number + 1}.{block}.", 2 if number and not block else 1
        first, second = (
            (f"{name}conv{n}", f"{name}bn{n}") if flat else (f"{name}conv{n}.0", f"{name}conv{n}.1") for n in (1, 2)
        )
        shortcut = layer(cells, f"{name}downsample.0", f"{name}downsample.1", 2) if stride == 2 else cells
        cells = (layer(layer(cells, *first, stride).relu(), *second, 1) + shortcut).relu()
    return cells.flatten(2).mean(2).numpy()


@pytest.mark.parametrize(("flat", "size", "width"), [(True, 40, 4), (False, 37, 4), (True, 224, 64), (False, 224, 8)])
def test_loaded_weights_give_the_published_networks_features(tmp_path, flat, size, width):
    torch.save(weights := published_weights(flat, width), tmp_path / "weights.pth")
    network = pretrained(str(tmp_path / "weights.pth"), ClipOptions(size=size, width=width))
    clips = np.random.default_rng(0).integers(0, 256, (1 + (size < 100), 8, size, size, 3), np.uint8)
    if flat:
        clips[:] = clips[:, :1]  # an inflated network sees a still clip as the 2D one sees its picture
    expected = published_features(weights, clips, flat)
    assert expected.shape[1] == 8 * width
    np.testing.assert_allclose(network.features(clips), expected, rtol=1e-3, atol=1e-3)
    if size < 100:
        moving = np.random.default_rng(1).integers(0, 256, clips.shape, np.uint8)
        plain = network.build().eval()(torch.from_numpy(moving)).detach().numpy()
        np.testing.assert_allclose(network.features(moving), plain, rtol=1e-3, atol=1e-3)


class Unsafe:
    def __reduce__(self):
        return print, ("ran",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (Unsafe(), "not a plain table"),
        ({"a": torch.zeros(1)}, "it lacks stem"),
        (published_weights(True, 2), "video.width 4"),
    ],
)
def test_other_weights_are_refused(tmp_path, capsys, content, message):
    torch.save(content, tmp_path / "weights.pth")
    with pytest.raises(hmmrec.HmmrecError, match=message):
        pretrained(str(tmp_path / "weights.pth"), TINY)
    assert not capsys.readouterr().out


def test_clips_overlap_by_half_and_are_the_middle_square(tmp_path):
    wide = np.pad(FRAMES, ((0, 0), (0, 0), (6, 6), (0, 0)), constant_values=255)
    folder = write_frames(tmp_path / "frames", wide)
    np.testing.assert_array_equal(list(Clips(folder, TINY, 99)), [FRAMES[at : at + 8] for at in range(0, 43, 4)])
    every_second = Clips(folder, ClipOptions(size=32, step=2), 99, {1, 14})
    np.testing.assert_array_equal(list(every_second), [FRAMES[2:18:2], FRAMES[28:44:2]])


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_video_file_gives_its_frames_and_a_cut_one_is_named(tmp_path, suffix):
    write_video(path := tmp_path / f"a{suffix}", FRAMES, **({"movflags": "faststart"} if suffix == ".mp4" else {}))
    clips = np.array(list(Clips(path, TINY, 99)))
    assert len(clips) == 11 and np.abs(clips[3] - FRAMES[12:20].astype(int)).mean() < 4
    whole = path.read_bytes()
    for share in (0.02, 0.7, 0.85):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(hmmrec.LineError, match=r"cut short|cannot read"):
            list(Clips(path, TINY, 99))


def test_a_short_or_overlong_video_and_a_playlist_are_named(tmp_path):
    write_video(tmp_path / "short.mp4", FRAMES[:7])
    write_video(tmp_path / "long.mp4", FRAMES)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile long.mp4\n")
    for name, message in {
        "short": "7 frames, and one clip needs 8",
        "long": "the limit, 24",
        "list": "cannot read",
    }.items():
        with pytest.raises(hmmrec.LineError, match=message):
            list(Clips(tmp_path / f"{name}.mp4", TINY, 5))


def test_a_long_video_needs_no_more_memory(tmp_path):
    network, peaks = ClipNetwork(ClipOptions(size=128, width=2)).untrained(), []
    for times in (1, 1, 12):
        write_video(tmp_path / "a.mp4", np.tile(FRAMES, (times, 1, 1, 1)))
        tracemalloc.start()
        network(tmp_path / "a.mp4", 999)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_features_are_stored_once_for_each_video_and_network(tmp_path, monkeypatch):
    calls, features = [], ClipNetwork.features
    monkeypatch.setattr(ClipNetwork, "features", lambda *given: calls.append(1) or features(*given))
    first, second = (StoringNetwork(ClipNetwork(TINY).untrained(seed), tmp_path / "store") for seed in (0, 1))
    write_video(path := tmp_path / "a.mp4", FRAMES)
    made, read = first(path, 99), first(path, 99)
    assert len(calls) == 1 and (made.rows == read.rows).all() and made[1:] == read[1:] == (50, 2, 4)
    assert (second(path, 99).rows != made.rows).any()
    write_video(path, FRAMES[:30])
    assert first(path, 99).frames == 30


def test_from_pixels_to_glosses_and_from_isolated_signs_to_sentences(wer, run, tmp_path, caplog):
    write_corpus(tmp_path / "isolated.tsv", 36, 0, ".mp4", longest=1)
    write_corpus(tmp_path / "train.tsv", 40, 1, ".mp4")
    spans = write_corpus(tmp_path / "test.tsv", 12, 2, ".mp4")
    (tmp_path / "train0.mp4").write_bytes(b"junk")
    video, plain = (
        {"size": 32, "width": 4, "epochs": 4, "learning_rate": 0.01, "rounds": 1},
        {"copies": 0, "tune": False},
    )
    signs = hmmrec.train(tmp_path / "isolated.tsv", tmp_path / "signs", config=plain | {"video": video}, jobs=1)
    video |= {"weights": str(tmp_path / "signs"), "rounds": 2, "epochs": 2}
    with caplog.at_level(logging.WARNING):
        trained = hmmrec.train(tmp_path / "train.tsv", tmp_path / "model", config=plain | {"video": video}, jobs=1)
    assert "skipped train0" in caplog.text and wer(tmp_path / "model", tmp_path / "test.tsv") < 15
    assert (trained.model.video.weights["stem.0.weight"] != signs.model.video.weights["stem.0.weight"]).any()
    line = hmmrec.read_corpus(tmp_path / "test.tsv")[0]
    found = [(word.left, word.right) for word in trained.align(line.path, line.text).words]
    assert np.abs(np.mean(found, 1) - np.mean(spans[line.id], 1)).max() < 5
    assert {path.name for path in (tmp_path / "model").iterdir() if path.is_dir()} == set()
    assert run("decode", "model", write_frames(tmp_path / "take.1", FRAMES)).stdout.startswith("take.1\tBOOK GIVE")


def test_half_precision_gives_about_the_same_gradients():
    clips, norms = torch.from_numpy(np.stack([FRAMES[at : at + 8] for at in range(16)])), []
    for half in (False, True):
        module = ClipNetwork(TINY).untrained().build().to(memory_format=torch.channels_last_3d)
        with torch.autocast("cpu", torch.bfloat16, half):
            (module(clips).float() * torch.arange(16)[:, None]).sum().backward()
        norms.append([float(weights.grad.norm()) for weights in module.parameters() if weights.ndim == 5])
    assert norms[1] == pytest.approx(norms[0], rel=0.7)
