from collections import Counter

import numpy as np
import pytest

from hmmrec import HmmrecError
from hmmrec.lexicon.tokeniser import AS_WRITTEN, CHARACTERS, Tokeniser
from hmmrec.lm import stream, workshop
from hmmrec.lm.chunks import count_ngrams
from hmmrec.lm.counting import Level
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.merging import union
from hmmrec.lm.text import Text, estimate_from_text, sentences_in
from hmmrec.lm.workshop import Workshop
from hmmrec.parallel.options import executor_on
from tests.lm.helpers import assert_same, sentences, table_of


@pytest.mark.parametrize("chunk", [40, 500, 10**6])
@pytest.mark.parametrize("order", [1, 3, 15])
def test_counts_equal_enumeration_in_chunks_of_any_size(chunk, order, monkeypatch, tmp_path):
    monkeypatch.setattr(stream, "_BLOCK_LETTERS", 20)
    corpus = sorted(sentences(0, 200, 12), key=len)  # so that later chunks bring new lengths
    tokens, blocks = Text(map(" ".join, corpus)).tokenised(AS_WRITTEN)
    found, below = {}, [()]
    for parts in count_ngrams(blocks, len(tokens), order, Workshop(chunk=chunk), tmp_path):
        level = Level(*map(np.concatenate, zip(*(part for part, _ in parts.levels()))))
        ngrams = [(*below[key // len(tokens)], tokens[key % len(tokens)]) for key in level.keys]
        assert (np.diff(level.keys) > 0).all()
        assert [below[suffix] for suffix in level.suffixes] == [gram[1:] for gram in ngrams]
        found, below = found | dict(zip(ngrams, level.counts)), ngrams
    padded = [("<s>", *sentence, "</s>") for sentence in corpus]
    wanted = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    assert found == {**wanted, ("<unk>",): 0}


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_model_in_files_equals_one_in_memory(on_cluster, request, monkeypatch, tmp_path):
    monkeypatch.setattr(stream, "_BLOCK_LETTERS", 200)
    corpus = sentences(2, 300, 30)
    wanted = estimate(corpus, 4)
    monkeypatch.setattr(workshop, "_MOST_IN_MEMORY", 10)
    with executor_on(request.getfixturevalue("scheduler") if on_cluster else None, 2) as executor:
        found = estimate_from_text(Text(map(" ".join, corpus)), AS_WRITTEN, 4, Workshop(executor, tmp_path, 600))
    assert_same(found, wanted)
    assert not list(tmp_path.iterdir())


def test_a_cut_off_drops_the_rarest_ngrams_and_still_sums_to_one():
    corpus = sentences(3, 400, 10)
    whole = estimate(corpus, 3)
    cut = estimate_from_text(Text(map(" ".join, corpus)), AS_WRITTEN, 3, most=len(whole.keys) // 2)
    padded = [("<s>", *sentence, "</s>") for sentence in corpus]
    counts = Counter(s[i : i + 3] for s in padded for i in range(len(s) - 2))
    kept, table = table_of(cut), table_of(whole)
    assert len(cut.keys) <= len(whole.keys) // 2 and kept.keys() < table.keys()
    assert max(n for gram, n in counts.items() if gram not in kept) < min(counts[g] for g in kept if len(g) == 3)
    words = [token for token in cut.tokens if token not in ("<s>", "</s>")]
    for history in [*(sentence[:2] for sentence in corpus[:20]), []]:
        endings = [[*history, word] for word in words] + [list(history)]
        assert sum(np.exp(cut.token_scores([own])[len(history)]) for own in endings) == pytest.approx(1, abs=1e-4)


def test_union_equals_numpy():
    generator = np.random.default_rng(0)
    for _ in range(100):
        rows = [np.sort(generator.integers(0, 15, generator.integers(0, 12))) for _ in range(3)]
        keys, places = union(rows)
        assert keys.tolist() == np.unique(np.concatenate(rows)).tolist()
        assert [keys[some].tolist() for some in places] == [row.tolist() for row in rows]


def test_a_text_is_read_once_and_serves_many_models_from_disk(monkeypatch):
    monkeypatch.setattr(stream, "_BLOCK_LETTERS", 50)
    monkeypatch.setattr(stream, "_BYTES_IN_MEMORY", 100)
    corpus = [[f"كلمة{word}" for word in sentence] for sentence in sentences(1, 300, 500)]
    text = Text(iter(["", *map(" ".join, corpus)]))
    assert text.sentences == 300 and text.counts == Counter(word for sentence in corpus for word in sentence)
    assert_same(estimate_from_text(text, AS_WRITTEN, 3), estimate(corpus, 3))
    letters = [["<space>" if letter == " " else letter for letter in " ".join(sentence)] for sentence in corpus]
    assert_same(estimate_from_text(text, CHARACTERS, 4), estimate(letters, 4))


def test_a_word_without_tokens_cuts_the_sentence_and_the_vocabulary_is_kept():
    tokens = {"ab": ["a", "b"], "c": ["<unk>"], "cut": []}
    text = Text(["ab c cut cut ab", "cut", "cut c cut"])
    model = estimate_from_text(text, Tokeniser(tokens.__getitem__, "_", ["z"]), 3)
    assert_same(model, estimate([["a", "b", "_", "<unk>"], ["a", "b"], ["<unk>"]], 3, ["z"]))
    assert ("_", "<unk>", "</s>") in table_of(model) and "z" in model.numbers
    with pytest.raises(HmmrecError, match="no text"):
        estimate_from_text(Text(["cut"]), Tokeniser(tokens.__getitem__), 3)


def test_a_token_may_have_a_space():
    assert ("new york", "city") in table_of(estimate([["new york", "city"]], 2))


def test_each_file_is_joined_or_escaped_as_it_needs(tmp_path):
    (tmp_path / "split").write_text("<s> و+ كتب +ها </s>\n<s> </s>\n", "utf-8")
    (tmp_path / "raw").write_text("لغة  C++\n\n", "utf-8")
    paths = [tmp_path / "split", tmp_path / "raw"]
    assert list(sentences_in(paths)) == ["وكتبها", "لغة C++"]
    assert list(sentences_in(paths, as_tokens=True)) == ["و+ كتب +ها", "لغة C\\+\\+"]
