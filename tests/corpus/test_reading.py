import gzip
import unicodedata

import pytest

from hmmrec import HmmrecError, read_corpus
from hmmrec.corpus.reading import read_inputs, read_transcripts

PLAIN = 'a\ta.png\tw1\t"quoted" start, and; more\nb\tsub/b.PNG\tw2\tسلام\n'
ROWS = [("a", "a.png", "w1", '"quoted" start, and; more'), ("b", "sub/b.PNG", "w2", "سلام")]


def read(tmp_path, content, name="corpus.tsv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(u.id, u.path.relative_to(tmp_path).as_posix(), u.writer, u.text) for u in read_corpus(tmp_path / name)]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "\n" + PLAIN.replace("\n", "\t\n\t\t\t\n\n"),
        "ID\tPath\tWriter\tText\n" + PLAIN,
        "My lines, 2024\n\nName\tPicture\tWho\tWhat\n" + PLAIN,
        PLAIN.replace("sub/", "sub\\"),
        'a\ta.png\tw1\t"""quoted"" start, and; more"\nb\tsub/b.PNG\tw2\tسلام',
        'a,a.png,w1,"""quoted"" start, and; more"\nb,sub/b.PNG,w2,سلام',
        '"a";"a.png";"w1";"""quoted"" start, and; more"\n"b";"sub/b.PNG";"w2";"سلام"',
        'text\twriter\tid\timage\n"quoted" start, and; more\tw1\ta\ta.png\nسلام\tw2\tb\tsub/b.PNG',
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_gzip(tmp_path):
    assert read(tmp_path, gzip.compress(PLAIN.encode()), "corpus.tsv.gz") == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.encode("utf-16"), ":1: not UTF-8"),
        (PLAIN.encode("cp1256"), ":2: not UTF-8"),
        (PLAIN + "a\tc.png\tw\tx\n", r":3: the id 'a' is already used at .*:1"),
        ("a a.png w text\n", ":1: expected id, path, writer and text"),
        ("\n\n", "holds no lines"),
    ],
)
def test_errors_name_file_and_line(tmp_path, content, message):
    with pytest.raises(HmmrecError, match=f"corpus.tsv.*{message}"):
        read(tmp_path, content)


def test_faulty_rows_are_marked_but_decoding_needs_no_text(tmp_path):
    (tmp_path / "c.tsv").write_text("a\ta.png\nb\tb.png\tw\ttext\twith a tab\nc\tc.png\tw\tfine\n")
    assert [bool(line.fault) for line in read_corpus(tmp_path / "c.tsv")] == [True, True, False]
    assert [(line.text, line.fault) for line in read_inputs([tmp_path / "c.tsv"])] == [("", "")] * 3


def test_folder(tmp_path):
    (tmp_path / "hand").mkdir()
    for name in ("1.png", "2.bin.png", "hand/é.JPG", "4.png", "notes.txt", "._1.png"):
        (tmp_path / name).touch()
    (tmp_path / "1.gt.txt").write_bytes(b"\xef\xbb\xbfone\r\n")
    (tmp_path / "2.GT.TXT").write_text("two")
    (tmp_path / unicodedata.normalize("NFD", "hand/é.gt.txt")).write_text("three\n")
    lines = read_corpus(tmp_path)
    assert [(u.id, u.writer, u.text) for u in lines] == [
        ("1", "", "one"),
        ("2", "", "two"),
        ("4", "", ""),
        ("hand/é", "hand", "three"),
    ]
    assert "4.gt.txt" in lines[2].fault


def test_bare_images_with_one_name_keep_their_paths():
    assert [line.id for line in read_inputs(["a/1.png", "b/1.png", "b/2.png"])] == ["a/1.png", "b/1.png", "2"]


def test_hypotheses_may_be_empty_or_look_like_file_names(tmp_path):
    (tmp_path / "h.tsv").write_text("a\tsee fig.png\nb\t\nc\n")
    assert [(line.id, line.text) for line in read_transcripts(tmp_path / "h.tsv")] == [
        ("a", "see fig.png"),
        ("b", ""),
        ("c", ""),
    ]


def test_linked_folders_are_followed_once_and_a_line_in_two_variants_is_one(tmp_path):
    for folder in ("corpus", "elsewhere"):
        (tmp_path / folder).mkdir()
    for name in ("corpus/a.bin.png", "corpus/a.nrm.png", "elsewhere/b.png"):
        (tmp_path / name).touch()
    (tmp_path / "corpus" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path / "corpus")
    assert [(u.id, u.path.name) for u in read_corpus(tmp_path / "corpus")] == [
        ("a", "a.nrm.png"),
        ("linked/b", "b.png"),
    ]
