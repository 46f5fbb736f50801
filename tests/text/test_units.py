import itertools
import unicodedata

import pytest

from hmmrec import HmmrecError
from hmmrec.text.joining import forms_of
from hmmrec.text.normalisation import Normalisation
from hmmrec.text.speller import LINE_START, build_speller
from hmmrec.text.units import GARBAGE, MARGIN, Inventory
from hmmrec.text.visual_classes import class_files, read_classes, visual_classes


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("كتب", "initial medial final"),
        ("ورد", "isolated isolated isolated"),
        ("باب", "initial final isolated"),
        ("لا", "initial-ligature final-ligature"),
        ("سلام", "initial medial-ligature final-ligature isolated"),
        ("بَت", "initial isolated final"),
        ("شيء", "initial final isolated"),
        ("پیش", "initial medial final"),
        ("ب\u200cت", "isolated isolated isolated"),
        ("ab", "isolated isolated"),
    ],
)
def test_letter_forms(word, forms):
    assert forms_of(word, "rtl") == forms.split()


def test_forms_are_the_same_when_arabic_is_scanned_backward():
    assert forms_of("سلام"[::-1], "ltr") == forms_of("سلام", "rtl")[::-1]


@pytest.mark.parametrize("direction", ["rtl", "ltr"])
def test_the_speller_has_one_path_for_each_text_and_it_is_the_spelling(direction):
    texts = ["".join(letters) for letters in itertools.product("بلاد َx", repeat=4)]
    inventory = Inventory(direction).extended(texts)
    speller = build_speller(inventory)
    for text in texts:
        paths = [(LINE_START, [MARGIN])]
        for letter in [*(inventory.letters[letter] for letter in text), MARGIN]:
            paths = [
                (speller.target[arc], [*units, speller.unit[arc]])
                for state, units in paths
                for arc in range(*speller.first[state * speller.letters + letter :][:2])
            ]
        assert [units for _, units in paths] == [inventory.spell(text).tolist()]


def test_an_unseen_form_borrows_and_an_unseen_letter_is_garbage():
    inventory = Inventory("rtl").extended(["بت", "ب"])
    assert str(inventory.units[inventory.unit_of("ب", "medial")]) == "ب:initial"
    assert str(inventory.units[inventory.unit_of("ب", "final")]) == "ب:isolated"
    assert inventory.spell("ث")[1] == GARBAGE


def test_normalisation():
    normalise = Normalisation()
    assert normalise(unicodedata.normalize("NFD", " été\u00a0 أب\t")) == "été أب"
    assert normalise("\ufeff\u200f\ufedb\ufe98\ufe90 \ufefb") == "كتب لا"
    assert normalise("كَتَبَ") == "كَتَبَ"
    assert Normalisation(vowel_marks=False)("كَتَبَ é") == "كتب é"


def test_the_shipped_classes_describe_forms():
    inventory = Inventory("rtl").extended(["نن", "bp"])
    masks = visual_classes(inventory, class_files(None))
    members = {
        name: {str(unit) for unit, inside in zip(inventory.units, mask) if inside} for name, mask in masks.items()
    }
    assert members["descender"] == {"ن:final", "p"}
    assert members["tall-ascender"] == {"b"}
    assert members["dots-above"] == {"ن:final", "ن:initial"}
    assert members["joins-after"] == {"ن:initial"}


@pytest.mark.parametrize(("row", "message"), [("no sign", "expected"), ("a = ب:middle", "'middle' is not a form")])
def test_a_bad_class_names_its_line(tmp_path, row, message):
    (tmp_path / "classes.txt").write_text(f"# comment\n{row}\n", "utf-8")
    with pytest.raises(HmmrecError, match=f"classes.txt:2: {message}"):
        read_classes(tmp_path / "classes.txt")
