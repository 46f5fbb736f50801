import shutil

import hmmrec
from hmmrec.checking.faults import check_corpora


def test_every_fault_is_listed_at_once(corpora, tmp_path, run):
    shutil.copytree(corpora, tmp_path, dirs_exist_ok=True)
    assert not check_corpora([tmp_path / "dev.tsv"]).faults
    rows = (tmp_path / "dev.tsv").read_text("utf-8").splitlines()
    rows[1], rows[2] = rows[1].replace("dev/", "absent/"), rows[2].rpartition("\t")[0] + "\t"
    rows[3], rows[4] = rows[3].replace("000003\t", "000000\t"), rows[4].replace("dev/000004", "train/000007")
    rows[5], rows[6] = rows[5] + " کتب", rows[6] + " كتب" * 40
    (tmp_path / "dev.tsv").write_text("\n".join(rows), "utf-8")
    printed = run("check", ".", status=1).stdout
    for wanted in ("2: cannot read", "3: the transcript is empty", "4: the id '000000' is already used at dev.tsv:1"):
        assert f"dev.tsv:{wanted}" in printed
    assert "dev.tsv:5: has the same source as train.tsv:8, in another part" in printed
    assert "dev.tsv:6: note: ک (U+06A9 ARABIC LETTER KEHEH) occurs once, and looks like ك" in printed
    assert "dev.tsv:7: note: the transcript has" in printed


def test_pages_are_checked(export):
    (export / "page" / "torn.xml").write_text("<PcGts>")
    (fault,) = check_corpora([export]).faults
    assert fault.startswith(f"{export}/page/torn.xml:1: not well-formed")


def test_wrong_transcripts_rank_first(corpora, model, call, tmp_path):
    texts = [(lines := hmmrec.read_corpus(corpora / "test.tsv"))[n].text for n in range(20)]
    texts[2], texts[5], texts[8], texts[9] = texts[2].partition(" ")[2], texts[5] + " الطالب", texts[9], texts[8]
    (tmp_path / "a.tsv").write_text(
        "".join(f"{n}\t{line.path}\t\t{texts[n]}\n" for n, line in enumerate(lines)), "utf-8"
    )
    ranked = [int(row.split("\t")[0]) for row in call("check", "a.tsv", "--model", model).splitlines()]
    assert len(ranked) == 20 and set(ranked[:4]) == {2, 5, 8, 9}
