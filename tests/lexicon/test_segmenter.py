import random
import unicodedata
from itertools import pairwise

import numpy as np
import pytest

from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines
from hmmrec.lexicon.clitics.analyses import analyses
from hmmrec.lexicon.clitics.grammar import PATTERNS, PROCLITICS, PRONOUNS
from hmmrec.lexicon.joining import join, respell, words_in_pieces
from hmmrec.lexicon.learning import learn_from_counts, learn_from_files
from hmmrec.lexicon.lexicon import entries_of
from hmmrec.lexicon.scheme import Scheme, read_scheme
from hmmrec.lexicon.segmenter import load_segmenter, save_segmenter
from hmmrec.lexicon.segmenting import segment_lines
from tests.test_docs import block

NOUNS = ["كتاب", "مرة", "جهة", "لغة", "وزير", "شرق", "بيت", "فكرة", "سؤال"]
OWN_ALEF_LAM = [stem + pronoun for stem in ("التزام", "الحاح") for pronoun in ("", "ه", "ها", "هم")]
D3 = read_scheme("D3")


@pytest.fixture(scope="module")
def segmenter():
    forms = [prefix + noun for noun in NOUNS for prefix in ("", "ال", "وال", "بال", "و")]
    return learn_from_counts(dict.fromkeys([*forms, "يكاتب", "ويكاتب.", "«يكاتبه»", *OWN_ALEF_LAM], 5))


def segment(segmenter, text, scheme=D3):
    return "\n".join(segment_lines(segmenter, text.split("\n"), scheme))


def learnt(tmp_path, *texts):
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text, "utf-8")
    return learn_from_files([tmp_path / f"{number}.txt" for number in range(len(texts))])


def test_every_legal_analysis_is_listed():
    def listed(word):
        found = [(PATTERNS[pattern], stem) for pattern, stem, _ in analyses(word)]
        return {" ".join([*pattern.proclitics, stem, pattern.enclitic]).strip() for pattern, stem in found}

    assert listed("وسيكتبه") == {"وسيكتبه", "وسيكتب ه", "و سيكتبه", "و سيكتب ه", "و س يكتبه", "و س يكتب ه"}
    assert listed("الملك") == {"الملك", "المل ك", "ال ملك"}  # never both the article and a pronoun
    assert listed("سلام") == {"سلام"}  # only an imperfect verb has a future
    assert listed("للغة") == {"للغة", "ل لغة", "ل ال غة", "ل ال لغة"}


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("d1", "و+ سيكاتبها و+ للمرة للغة جهتها"),
        ("D2", "و+ س+ يكاتبها و+ ل+ المرة ل+ اللغة جهتها"),
        ("d3", "و+ س+ يكاتب +ها و+ ل+ ال+ مرة ل+ ال+ لغة جهت +ها"),
        ("Atb", "و+ س+ يكاتب +ها و+ ل+ المرة ل+ اللغة جهت +ها"),
    ],
)
def test_schemes(segmenter, scheme, expected):
    assert segment(segmenter, "وسيكاتبها وللمرة للغة جهتها", read_scheme(scheme)) == expected


@pytest.mark.parametrize(
    ("word", "printed", "tokens"),
    [
        ("للمرة", "ل+ ال+ مرة", "ل+ ل+ مرة"),
        ("لِلْمَرَّةِ", "لِ+ الْ+ مَرَّةِ", "لِ+ لْ+ مَرَّةِ"),
        ("لله", "ل+ الله", "ل+ له"),
        ("عنا", "عن +نا", "ع +نا"),
        ("لالتزام", "ل+ التزام", "ل+ التزام"),
        ("لالحاح", "ل+ \\الحاح", "ل+ الحاح"),
        ("(والكتاب)،", "(و+ ال+ كتاب)،", "(و+ ال+ كتاب)،"),
        ("بـالـكتاب", "بـ+ الـ+ كتاب", "بـ+ الـ+ كتاب"),
        ("ب300", "ب+ 300", "ب+ 300"),
        ("لـ«الشرق»", "لـ+ «ال+ شرق»", "لـ+ «ال+ شرق»"),
        ("وزير", "وزير", "وزير"),
        ("ووزيرهم", "و+ وزير +هم", "و+ وزير +هم"),
        ("C++", "C\\+\\+", "C\\+\\+"),
        ("ﻭﺍﻟﺸﺮﻕ", "ﻭ+ ﺍﻟ+ ﺸﺮﻕ", "ﻭ+ ﺍﻟ+ ﺸﺮﻕ"),
        (unicodedata.normalize("NFD", "بسؤاله"), *[unicodedata.normalize("NFD", "ب+ سؤال +ه")] * 2),
    ],
)
def test_words(segmenter, word, printed, tokens):
    assert " ".join(segmenter.split_word(word, D3)) == tokens
    assert segment(segmenter, word) == printed


@pytest.mark.parametrize("seed", range(6))
def test_any_text_comes_back_exactly(segmenter, seed):
    rng = random.Random(seed)
    awkward = "لل ال الله من عن على في أن وا ة ى ت كتبوا التزام ﻻ ﻷ ﻟ ﺍ ﷲ ٱ ﹰ"
    bits = [*NOUNS, *PROCLITICS, *PRONOUNS, *awkward.split()]
    bits += [*'++\\\\_ـَِّ\u0654\u200d\u200f«(.،"7x     \t\n\r\xa0\u2028\x1c\0', "<s>", "<space>", "+ ", " +", "+_"]
    text = "".join(rng.choices(bits, k=30_000))
    scheme = Scheme(frozenset(rng.sample(sorted(D3.classes), 4))) if seed else D3
    segmented = segment(segmenter, text, scheme)
    assert join(segmented) == text and len(segmented.split()) > len(text.split())
    segmenter.prepare(text.split())
    for tokens in (
        respell(segmented).split(),
        [t for word in text.split() for t in segmenter.split_word(word, scheme)],
    ):
        entries = entries_of(tokens, "word")
        gaps = ["" if a.joins_after or b.joins_before else " " for a, b in pairwise(entries)]
        assert "".join(entry.spelling + gap for entry, gap in zip(entries, [*gaps, ""])).split() == text.split()


def test_gold_teaches_what_neighbours_mean(tmp_path):
    gold = "لوم\tلوم\nفقد\tف+قد\nجاء\tجاء\n\nمن\tمن\nفقد\tفقد\nماله\tمال+ه\n\n" * 20
    segmenter = learnt(tmp_path, gold)
    assert segment(segmenter, "لوم فقد جاء\nمن فقد ماله") == "لوم ف+ قد جاء\nمن فقد مال +ه"


GOLD = "فيما\tفي+ما\n,\t,\nبيتها\tبيت+ها\n\nللمرة\tل+ال+مرة\n" * 20


@pytest.mark.parametrize(
    "gold",
    [
        GOLD,
        "\ufeffعنوان الملف\nالكلمة\tالتقطيع\n" + GOLD.replace("\n", "\r\n"),
        "word;segments\n" + GOLD.replace("\t", ";"),
        GOLD.replace("\t", ","),
        GOLD.replace("فيما", "ﻓﻴﻤﺎ").replace("في+", "فِي+"),
        GOLD.replace("+ال+مرة", "+ال+مر+ة"),
        "في +ما , بيت +ها\nل+ ال+ مرة\n" * 20,
        "في_+ما , بيت_+ها\nل+_المرة\n" * 20,
    ],
)
def test_gold_in_any_form_overrules_the_defaults(tmp_path, segmenter, gold):
    assert segment(segmenter, "فيما") == "فيما"
    assert segment(learnt(tmp_path, gold, "قال كان مرة المرة"), "فيما بيتها للمرة") == "في +ما بيت +ها ل+ ال+ مرة"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOLD + "بيتها\n", r"0\.txt:101: expected a word"),
        (GOLD.replace("+", "|"), "no row is split"),
        ("hello\n", "no Arabic"),
        ("", "no Arabic"),
    ],
)
def test_bad_material_is_named(tmp_path, text, message):
    with pytest.raises(HmmrecError, match=message):
        learnt(tmp_path, text)


def test_scheme_files(tmp_path):
    (tmp_path / "s").write_text("\ufeff# mine\r\nconj, DART  # the article\r\n\r\nREST\r\n", "utf-8")
    assert read_scheme(tmp_path / "s") == Scheme(frozenset({"CONJ", "DART"}))
    for text, message in (("CONJ\nVERB", "s:2: 'VERB' is not a class"), ("# none", "no class")):
        (tmp_path / "s").write_text(text, "utf-8")
        with pytest.raises(HmmrecError, match=message):
            read_scheme(tmp_path / "s")
    with pytest.raises(HmmrecError, match="ATB, D1, D2, D3"):
        read_scheme("D4")


def test_the_file_keeps_everything_and_damage_is_an_error(tmp_path):
    segmenter, path = learnt(tmp_path, GOLD, "وزير الوزير ووزير"), tmp_path / "segmenter"
    save_segmenter(segmenter, path)
    assert segment(load_segmenter(path), "فيما لوزيرهم") == "في +ما ل+ وزير +هم"
    assert load_segmenter(path).choices == segmenter.choices
    whole, arrays = path.read_bytes(), dict(np.load(path))
    for damaged in (b"", b"text", whole[:-40], whole[:300] + bytes(200) + whole[500:]):
        path.write_bytes(damaged)
        with pytest.raises(HmmrecError, match=r"damaged|not a segmenter"):
            load_segmenter(path)
    for change, message in (({"hmmrec_segmenter_version": 99}, "newer"), ({"trigram": np.zeros(3)}, "damaged")):
        np.savez(tmp_path / "changed.npz", **arrays | change)
        with pytest.raises(HmmrecError, match=message):
            load_segmenter(tmp_path / "changed.npz")


def test_a_small_raw_text_is_enough(real_data):
    segmenter = learn_from_files([real_data / "khatt" / "train.tsv"])
    rows = [line.split("\t") for line in read_lines(real_data / "arabic-seg-wikinews" / "dev.tsv") if line]
    found = words_in_pieces(segment(segmenter, " ".join(word for word, _ in rows)))
    assert np.mean(["+".join(pieces) == gold for pieces, (_, gold) in zip(found, rows, strict=True)]) > 0.96


def test_counts_without_arabic_still_give_a_segmenter():
    assert learn_from_counts({"hello": 3}).split_word("وله", D3) == ("و+", "ل", "+ه")
    assert learn_from_counts({}).split_word("a+b", D3) == ("a\\+b",)


def test_the_manuals_example_runs():
    exec(block("segmenter.md", "python"), {})
