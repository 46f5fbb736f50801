import numpy as np
import pytest

from hmmrec.lexicon.tokeniser import CHARACTERS
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.perplexity import perplexity
from hmmrec.lm.text import Text, estimate_from_text
from tests.lm.helpers import saved, sentences


def test_a_word_model_scores_as_in_kenlm_whatever_its_tokens(tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="recipes/install_kenlm.sh has not been run")
    path = saved(estimate([*sentences(0), ["C++", "+5", "w1"]], 3), tmp_path)
    lines = [*map(" ".join, sentences(1, 50, 60)), "C++ +5 w15 w0000"]
    scores = [score for line in lines for score in kenlm.Model(str(path)).full_scores(line)]
    found = perplexity(read_arpa(path), lines)
    assert found.by_token == found.by_word == pytest.approx(10 ** -np.mean([score[0] for score in scores]), rel=1e-5)
    assert found.unknown_words == sum(score[2] for score in scores) > 0


def test_one_probability_is_shared_over_tokens_words_and_characters():
    model = estimate([["و+", "كتب", "+ها"], ["قلم"], ["وقلم"]], 2)
    found = perplexity(model, ["وكتبها قلمها باب"])
    total = model.token_scores([["و+", "كتب", "+ها", "قلم", "+ها", "<unk>"]]).sum()
    assert (found.by_token, found.by_word, found.by_character) == pytest.approx(np.exp(-total / np.array([7, 4, 17])))
    assert (found.unknown_words, round(found.unknown_percent)) == (1, 33)
    assert perplexity(model, ["وقلم"]).tokens == 1
    assert perplexity(model, ["و+ قلم"], as_tokens=True).tokens == 2
    assert perplexity(model, ["و+ ق+ لم"], as_tokens=True) == perplexity(model, ["وقلم"])


def test_a_character_model_scores_every_letter_and_gap():
    model = estimate_from_text(Text(["ab ba a+b"]), CHARACTERS, 3)
    found = perplexity(model, ["a+b axx"])
    assert found.log_probability == pytest.approx(model.token_scores([[*"a+b", "<space>", *"axx"]]).sum())
    assert found.by_token == found.by_character and (found.words, found.unknown_words) == (2, 1)


def test_a_closed_vocabulary_leaves_unknown_words_out(tmp_path):
    (tmp_path / "lm.arpa").write_text("\\data\\\nngram 1=2\n\\1-grams:\n-1 word\n-1 </s>\n\\end\\\n")
    found = perplexity(read_arpa(tmp_path / "lm.arpa"), ["word other word"])
    assert found.by_token == pytest.approx(10) and found.unscored == found.unknown_words == 1
