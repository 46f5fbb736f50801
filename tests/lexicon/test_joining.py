import pytest

from hmmrec.lexicon.buckwalter import from_buckwalter
from hmmrec.lexicon.joining import join, respell, seems_tokenised


@pytest.mark.parametrize(
    ("tokenised", "text", "tokens"),
    [
        ("و+ ب+ كتاب +ها", "وبكتابها", "و+ ب+ كتاب +ها"),
        ("و+ال+كتاب و+كتاب+ها", "والكتاب وكتابها", "و+ ال+ كتاب و+ كتاب +ها"),
        ("و+_ب+_كتاب_+ها", "وبكتابها", "و+ ب+ كتاب +ها"),
        ("ال+مدرس+ة ال+معلم+ات", "المدرسة المعلمات", "ال+ مدرس +ة ال+ معلم +ات"),
        ("مدرس+ة+ها جهة +ها جهت +ها", "مدرستها جهتها جهتها", "مدرس +ت +ها جهت +ها جهت +ها"),
        ("على +ه مستوى +ها إلى_+ي", "عليه مستواها إلي", "علي +ه مستوا +ها إل +ي"),
        ("ل+ ال+ مرة ل+ المرة", "للمرة للمرة", "ل+ ل+ مرة ل+ لمرة"),
        ("و+ل+ال+لغة ل+ الله", "وللغة لله", "و+ ل+ لغة ل+ له"),
        ("ل+ التزام ل+ \\المانيا", "لالتزام لالمانيا", "ل+ التزام ل+ المانيا"),
        ("من +ما عن +نا أن +لا", "مما عنا ألا", "م +ما ع +نا أ +لا"),
        ("كتبوا +ه مستوا +ه", "كتبوه مستواه", "كتبو +ه مستوا +ه"),
        ("ل+ +ه ل+ه و+هم", "له له وهم", "ل +ه ل +ه و+ هم"),
        ("لِ+ الْ+ مَرَّةِ جِهَةِ +هَا", "لِلْمَرَّةِ جِهَتِهَا", "لِ+ لْ+ مَرَّةِ جِهَتِ +هَا"),
        ("(و+ ال+ كتاب)، ب+ 300", "(والكتاب)، ب300", "(و+ ال+ كتاب)، ب+ 300"),
        ("C++ 5 + 3 و\\+ \\<s>", "C++ 5 + 3 و+ <s>", "C\\+\\+ 5 \\+ 3 و\\+ \\<s>"),
    ],
)
def test_each_tools_format_joins_and_respells(tokenised, text, tokens):
    assert join(tokenised) == text
    assert respell(tokenised) == tokens
    assert join(tokens).replace("للمانيا", "لالمانيا") == text


def test_white_space_stays():
    assert join("\tو+ كتب  \xa0في +ه \n") == "\tوكتب  \xa0فيه \n"


def test_tokenised_text_is_told_from_raw_text():
    assert seems_tokenised(["ذهب ال+ ولد إلى بيت +ه"]) and seems_tokenised(["ذهب ال+ولد", ""])
    assert not seems_tokenised(["لغة C++ قديمة", "الناتج 5 + 3", "ماء + ملح", "ماء+ملح", "+20 درجة"])
    assert not seems_tokenised([])


def test_buckwalter():
    assert join(from_buckwalter("w+ s+ ykAtb +hA l+ Al+ mdrsp @@LAT@@Paris -LRB-")) == "وسيكاتبها للمدرسة Paris ("
    assert join(from_buckwalter("b+_>asomA'i_+hi")) == "بأَسْماءِهِ"
