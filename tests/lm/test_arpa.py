import gzip
import io
import math
import random
import shutil
import subprocess

import numpy as np
import pytest

from hmmrec import HmmrecError, files
from hmmrec.lm.arpa import read_arpa, write_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.text.normalisation import Normalisation
from tests.lm.helpers import ngrams_of, sentences, table_of

PRUNED = """
\\data\\
ngram 1=5
ngram 2=2
ngram 3=2

\\1-grams:
-99\t<s>\t-0.3
-0.6\t</s>
-0.5\ta\t-0.2
-0.7\tb\t-0.1
-1.5\t<unk>

\\2-grams:
-0.2\t<s> a\t-0.15
-0.4\ta b

\\3-grams:
-0.1\t<s> a a
-0.05\tb a b

\\end\\
"""


@pytest.mark.parametrize(
    "dialect",
    [
        str,
        lambda text: (
            "written by some tool\n" + text.replace("\t", " ").replace("ngram ", "ngram  ").replace("=", "=   ")
        ),
        lambda text: "\ufeff" + text.replace("\n", " \r\n").replace("<unk>", "<UNK>"),
        lambda text: text.replace("-99", "0").replace("</s>", "</s>\t0").replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\r").strip(),
        lambda text: text.replace("-0.05", "-5E-2").replace("-0.4", "-.4").replace("-1.5", "-0.015e+2"),
        lambda text: text.replace("-99", "-inf").replace("ngram 3=2", "ngram 3=2\nngram 4=0"),
    ],
)
def test_dialects_and_pruned_prefixes(dialect, tmp_path):
    (tmp_path / "lm.arpa.gz").write_bytes(gzip.compress(dialect(PRUNED).encode()))
    scores = read_arpa(tmp_path / "lm.arpa.gz").token_scores([["a", "a"], ["b", "a", "b", "c"]]) / math.log(10)
    np.testing.assert_allclose(scores, [-0.2, -0.1, -0.8, -1.0, -0.6, -0.05, -1.6, -0.6], atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.4\ta b", "-0.4\ta", ":16: expected a log probability, 2 tokens"),
        ("-0.4\ta b", "x\ta b", ":16: .*'x'"),
        ("-0.4\ta b", "0.4\ta b", ":16: a log probability must be"),
        ("-0.4\ta b", "nan\ta b", ":16: a log probability must be"),
        ("-0.4\ta b", "-0.4\ta z", ":16: the token 'z' is not among"),
        ("-0.4\ta b", "-0.4\ta b c", ":16: a back-off weight must be a number, not 'c'"),
        ("-0.4\ta b", "-0.4\ta b 0 0", ":16: expected a log probability"),
        ("-0.4\ta b", "-0,4\ta b", ":16: .*'-0,4'"),
        ("-0.4\ta b", "-4e\ta b", ":16: .*'-4e'"),
        ("-0.4\ta b", "-0.4\ta \udcff", ":16: not UTF-8"),
        ("\ta\t-0.2", "\t\udcff\t-0.2", ":10: not UTF-8"),
        ("\\2-grams", "\\3-grams", ":14: expected .2-grams"),
        ("\n\\data", "iARPA\n\\data", ": IRSTLM's own iARPA"),
        ("\n\\data", "qARPA 3 256 256 256\n\\data", ": IRSTLM's own qARPA"),
        ("ngram 2=2", "ngram 2=3", ":18: there are 2 2-grams, but the header says 3"),
        ("\\end\\", "", ":22: the file stops"),
        ("\\data\\", "", ": not an ARPA"),
    ],
)
@pytest.mark.parametrize("block", [7, 1000])
def test_damage_names_its_line(old, new, message, block, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block)
    (tmp_path / "lm.arpa").write_text(PRUNED.replace(old, new), errors="surrogateescape")
    with pytest.raises(HmmrecError, match=f"lm.arpa{message}"):
        read_arpa(tmp_path / "lm.arpa")


def test_any_damage_is_an_error_or_a_sound_model(tmp_path):
    generator, errors = random.Random(0), 0
    for _ in range(500):
        damaged, at = bytearray(PRUNED.encode()), generator.randrange(len(PRUNED))
        damaged[at : at + generator.choice([0, 1, 5, 999])] = generator.choices(
            b"\n\t \\-.e19ab\0\xff", k=generator.randrange(3)
        )
        (tmp_path / "lm.arpa").write_bytes(damaged)
        try:
            assert np.isfinite(read_arpa(tmp_path / "lm.arpa").token_scores([list("baabc")])).all()
        except HmmrecError:
            errors += 1
    assert 200 < errors < 500


def test_lines_are_as_python_formats_them():
    model, file = estimate([[f"ك{word}" for word in sentence] for sentence in sentences(0, 3000)], 5), io.StringIO()
    model.log_backoffs[3:6] = 0.5, 250, -30
    write_arpa(model, file)
    rows = [line.split("\t") for line in file.getvalue().splitlines() if "\t" in line]
    assert [row[1] for row in rows] == [" ".join(gram) for gram in ngrams_of(model)[1:]]
    for row, *logs in zip(rows, model.log_probabilities[1:].tolist(), model.log_backoffs[1:].tolist()):
        written = [row[0], *row[2:], "0.000000"][:2]
        assert written == [f"{max(log / math.log(10), -99):z.6f}" for log in logs]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_files_with_gaps_score_as_the_definition_says(seed, tmp_path):
    generator, table = random.Random(seed), table_of(estimate(sentences(seed, 100, 5), 5))
    table = {gram: logs for gram, logs in table.items() if len(gram) == 1 or (gram and generator.random() < 0.6)}
    grams = generator.sample(list(table), len(table))
    lines = ["\\data\\", *(f"ngram {n}={sum(len(gram) == n for gram in grams)}" for n in range(1, 6))]
    for n in range(1, 6):
        lines += [f"\\{n}-grams:", *(f"{table[g][0]} {' '.join(g)} {table[g][1]}" for g in grams if len(g) == n)]
    (tmp_path / "lm.arpa").write_text("\n".join([*lines, "\\end\\"]))

    def score(gram):
        return table[gram][0] if gram in table else table.get(gram[:-1], (0, 0))[1] + score(gram[1:])

    test = sentences(10, 100, 5)
    wanted = [score(("<s>", *s, "</s>")[max(0, i - 3) : i + 2]) for s in test for i in range(len(s) + 1)]
    np.testing.assert_allclose(read_arpa(tmp_path / "lm.arpa").token_scores(test) / math.log(10), wanted, atol=1e-5)


@pytest.mark.parametrize(("likelier", "wanted"), [("-0.3", -0.3), ("-0.8", -0.5)])
def test_of_tokens_that_become_the_same_the_likeliest_stays(likelier, wanted, tmp_path):
    text = PRUNED.replace("1=5", "1=6").replace("-1.5\t", f"{likelier}\t\u200fa\n-1.5\t")
    (tmp_path / "lm.arpa").write_text(text, "utf-8")
    unigrams = read_arpa(tmp_path / "lm.arpa", Normalisation()).unigrams()
    assert len(unigrams) == 5 and math.log10(unigrams["a"]) == pytest.approx(wanted)


@pytest.mark.parametrize("singletons", ["yes", "no"])
def test_a_file_of_irstlm_scores_as_in_kenlm(singletons, tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="recipes/install_kenlm.sh has not been run")
    if not shutil.which("irstlm"):
        pytest.skip("irstlm is not on PATH")
    (tmp_path / "text").write_text("".join(f"<s> {' '.join(s)} </s>\n" for s in sentences(0, 600, 300)))
    command = ["irstlm", "tlm", "-tr=text", "-n=3", "-lm=ikn", f"-ps={singletons}", "-o=lm.arpa"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    oracle, test = kenlm.Model(str(tmp_path / "lm.arpa")), sentences(4, 50, 400)
    wanted = [math.log(10) * score for s in test for score, *_ in oracle.full_scores(" ".join(s))]
    np.testing.assert_allclose(read_arpa(tmp_path / "lm.arpa").token_scores(test), wanted, atol=1e-4)
