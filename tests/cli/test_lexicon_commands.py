import gzip

TEXT = "  كتاب الكتاب\tوالكتاب كتابه، C++ \\ <s>\n\nللكتاب \n"


def test_learn_segment_join(run, tmp_path):
    (tmp_path / "text.gz").write_bytes(gzip.compress(TEXT.encode()))
    assert "text.gz: raw text" in run("lexicon", "learn", "text.gz", "-o", "segmenter").stderr
    segmented = run("lexicon", "segment", "segmenter", stdin=TEXT).stdout
    assert segmented == "  كتاب ال+ كتاب\tو+ ال+ كتاب كتاب +ه، C\\+\\+ \\\\ \\<s>\n\nل+ ال+ كتاب \n"
    assert run("lexicon", "join", stdin=segmented).stdout == TEXT
    run("lexicon", "segment", "segmenter", "text.gz", "--scheme", "d2", "-o", "split")
    assert (tmp_path / "split").read_text("utf-8").endswith("ل+ الكتاب \n")
    assert run("lexicon", "join", "split").stdout == TEXT
    assert run("lexicon", "join", "--buckwalter", stdin="l+ Al+ ktAb\n").stdout == "للكتاب\n"

    for arguments, cause in (
        (("learn", "text.gz", "-o", "segmenter"), "--overwrite"),
        (("learn", "absent", "-o", "other"), "absent: cannot be read"),
        (("learn", "text.gz", "-o", "-"), "ordinary file"),
        (("segment", "split"), "not a segmenter"),
        (("segment", "segmenter", "--scheme", "D9"), "D9 is neither"),
    ):
        (message,) = run("lexicon", *arguments, status=1).stderr.splitlines()
        assert cause in message
