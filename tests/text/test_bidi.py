import random

import pytest
from bidi import get_display

from hmmrec.text.bidi import from_left_to_right, main_direction, to_logical_order, to_scan_order, token_in_scan_order

ARABIC_LINES = [
    "ولد عام 1987 في بغداد",
    "ولد عام ١٩٨٧ في بغداد",
    "بتاريخ 12/3/2020 صدر القرار",
    "بين 1990-1995",
    "السعر 3.50 (تقريبا) أو [12]",
    "نظام Linux Mint مجاني",
    "Linux نظام حر",
    "معيار ISO 9000 للجودة",
    "دالة f(x) and g معروفة",
    "زاد 5% فقط",
    "كَتَبَ 12 سَطْرًا",
    "2020",
]


@pytest.mark.parametrize("text", ARABIC_LINES)
def test_numbers_dates_brackets_and_latin_survive(text):
    scanned = to_scan_order(text, "rtl")
    logical = to_logical_order(scanned.text, "rtl")
    assert logical.text == text
    assert [scanned.source[i] for i in logical.source] == list(range(len(text)))


@pytest.mark.parametrize("text", ARABIC_LINES)
def test_scan_order_is_the_displayed_line_from_the_right(text):
    assert from_left_to_right(to_scan_order(text, "rtl").text, "rtl") == get_display(text, base_dir="R")


def test_a_latin_word_does_not_flip_an_arabic_line():
    assert to_scan_order("Linux نظام", "rtl").text == "xuniL نظام"
    assert main_direction(["Linux نظام حر جدا"]) == "rtl"
    assert main_direction(["the word سلام means peace", "123"]) == "ltr"


def test_arabic_inside_latin_runs_backward():
    assert to_scan_order("say سلام now", "ltr").text == "say مالس now"
    assert to_logical_order("say مالس now", "ltr").text == "say سلام now"


def test_a_token_scans_as_it_does_in_a_line():
    for token in ("1990-1995", "(12)", "و2020", "Linux", "كتاب"):
        assert to_scan_order(f"ب {token} ت", "rtl").text == f"ب {token_in_scan_order(token, 'rtl')} ت"


def test_what_is_read_back_always_looks_the_same_on_the_page():
    generator = random.Random(0)
    for _ in range(300):
        text = " ".join(generator.choices(["باب", "ab", "12", "٣٤", "3.5", "تَم", "cd,", "(نور)"], k=5))
        scanned = to_scan_order(text, "rtl").text
        assert to_scan_order(to_logical_order(scanned, "rtl").text, "rtl").text == scanned
