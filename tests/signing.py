"""Simulated signing: each gloss is a path of its own, which signers trace at their own pace."""

import numpy as np

GLOSSES = ["BOOK", "GIVE", "IX-1P", "S+H", "X", "بيت"]
PATHS = np.random.default_rng(0).uniform(-1, 1, (len(GLOSSES) + 1, 3, 4))


def track(glosses, random, known=GLOSSES):
    """Frames x 4, and where each gloss starts and ends."""
    parts, spans = [np.zeros((random.integers(4, 9), 4))], []
    for gloss in glosses:
        times, start = np.linspace(0, 2, random.integers(12, 20)), sum(map(len, parts))
        parts += [np.column_stack([np.interp(times, range(3), own) for own in PATHS[known.index(gloss)].T])]
        parts += [np.zeros((2, 4))]
        spans.append((start, start + len(times)))
    rows = np.concatenate([*parts, np.zeros((random.integers(3, 7), 4))])
    return (rows + random.normal(0, 0.05, rows.shape)).astype(np.float32), spans


def pictures(rows, size=32):
    """The four numbers as the places of a red and a green spot."""
    places = np.linspace(-1.2, 1.2, size)
    across, down = (np.exp(-20 * (places - rows[:, axis::2, None]) ** 2) for axis in (0, 1))
    spots = np.einsum("tcx,tcy->tyxc", across, down)
    return (255 * np.pad(spots, ((0, 0), (0, 0), (0, 0), (0, 1)))).astype(np.uint8)


def write_video(path, frames, **options):
    import av

    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("mpeg4", 25, width=frames.shape[2], height=frames.shape[1], bit_rate=400_000)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())


def write_corpus(table, count, seed, suffix=".npy", known=GLOSSES, longest=4):
    random, rows, spans = np.random.default_rng(seed), [], {}
    for number in range(count):
        name, glosses = f"{table.stem}{number}", random.choice(known, random.integers(1, longest + 1)).tolist()
        values, spans[name] = track(glosses, random, known)
        path = table.with_name(name + suffix)
        np.save(path, values) if suffix == ".npy" else write_video(path, pictures(values))
        rows.append(f"{name}\t{path.name}\ts{number % 3}\t{' '.join(glosses)}\n")
    table.write_text("".join(rows), "utf-8")
    return spans
