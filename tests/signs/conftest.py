import pytest

import hmmrec
from tests.signing import write_corpus


@pytest.fixture(scope="package")
def tracks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    for seed, (part, count) in enumerate({"train": 120, "dev": 20, "test": 20}.items()):
        write_corpus(folder / f"{part}.tsv", count, seed)
    return folder


@pytest.fixture(scope="package")
def train(tracks, tmp_path_factory):
    def trained(**options):
        folder = tmp_path_factory.mktemp("signs") / options.get("kind", "gaussian")
        hmmrec.train(tracks / "train.tsv", folder, **{"dev": tracks / "dev.tsv", "jobs": 1} | options)
        return folder

    return trained


@pytest.fixture(scope="package")
def gaussian(train):
    return train()


@pytest.fixture(scope="package")
def seq2seq(train, gaussian, small_network):
    config = {"seq2seq": {"width": 48, "layers": 1, "decoder_layers": 1, "dropout": 0.1}}
    config["neural"] = {"epochs": 60, "batch": 16, "learning_rate": 0.006}
    return train(kind="seq2seq", start=gaussian, config=config)


@pytest.fixture(scope="package")
def wer(tracks):
    def measure(folder, corpus=tracks / "test.tsv", **options):
        lines = hmmrec.read_corpus(corpus)
        readings = hmmrec.load(folder, **options).recognize_corpus(lines)
        return hmmrec.score(corpus, {line.id: reading.text for line, reading in zip(lines, readings)}).wer

    return measure
