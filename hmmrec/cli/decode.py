from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.results import Destination, Format, FormatOption, chosen, write_results
from hmmrec.cli.shared import Cluster, Inputs, Jobs, LanguageModel, ModelFolder, Overwrite
from hmmrec.errors import HmmrecError
lazy from hmmrec.export.lattices import LatticeFolder
lazy from hmmrec.parallel.options import executor_on
lazy from hmmrec.recognizer.inputs import spooled_inputs
lazy from hmmrec.recognizer.recognizer import load
lazy from hmmrec.spool import Spool


class Entries(StrEnum):
    auto = "auto"
    one = "one"
    many = "many"


def decode(
    model: ModelFolder,
    inputs: Inputs,
    lm: LanguageModel = None,
    lexicon: Annotated[Path | None, typer.Option(metavar="FILE", help="Read only these entries, one a line.")] = None,
    entries: Annotated[
        Entries, typer.Option(case_sensitive=False, help="How many of the lexicon's an image holds.")
    ] = Entries.auto,
    form: FormatOption = None,
    nbest: Annotated[int | None, typer.Option(min=1, max=10_000, metavar="N", help="Give the N best texts.")] = None,
    lattices: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write each line's lattice as SLF.")] = None,
    rescore: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An ARPA or binary KenLM model for a pass over the lattices.")
    ] = None,
    rescore_weight: Annotated[float | None, typer.Option(help="Its share, from 0 to 1.  [default: 0.6]")] = None,
    lm_scale: Annotated[float | None, typer.Option(help="Replace the tuned weight of the language model.")] = None,
    insertion_penalty: Annotated[float | None, typer.Option(help="Replace the tuned cost of each letter.")] = None,
    beam: Annotated[float | None, typer.Option(help="Wider is slower and makes fewer search errors.")] = None,
    max_active: Annotated[int | None, typer.Option(help="The most hypotheses to keep at a frame.")] = None,
    lattice_beam: Annotated[float | None, typer.Option(help="Wider gives deeper lattices.")] = None,
    mbr: Annotated[bool | None, typer.Option(help="Choose the text of least risk.  [default: as tuned]")] = None,
    sentences: Annotated[int | None, typer.Option(metavar="N", help="A seq2seq model's beam; 1 is greedy.")] = None,
    hmm_weight: Annotated[float | None, typer.Option(help="The HMM's share in a seq2seq model, from 0 to 1.")] = None,
    adapt: Annotated[bool, typer.Option(help="Decode a named writer's lines again, fitted to the model.")] = True,
    out: Destination = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Read lines, pages or recordings, and print id<TAB>text or write the pages."""
    if rescore_weight is not None and rescore is None:
        raise HmmrecError("--rescore-weight goes with --rescore")
    search = {"lm_scale": lm_scale, "insertion_penalty": insertion_penalty, "beam": beam, "max_active": max_active}
    search |= {"lattice_beam": lattice_beam, "mbr": mbr, "rescore_weight": rescore_weight}
    search |= {"sentences": sentences, "hmm_weight": hmm_weight}
    search = {name: value for name, value in search.items() if value is not None}
    recognizer = load(model, lm=lm, lexicon=lexicon, search=search, rescore=rescore, entries=entries.value)
    with executor_on(cluster, jobs) as executor:
        lines = spooled_inputs(inputs, signs := recognizer.model.inventory.signs, executor)
        form, output = chosen(form, lines, out, signs)
        if nbest and form not in (Format.tsv, Format.csv, Format.json):
            raise HmmrecError("--nbest goes with the formats tsv, csv and json")
        only_text = form in (Format.tsv, Format.kaldi)
        outcomes = recognizer.readings(
            lines, executor, adapt, "lattice" if nbest or lattices else None if only_text else "confidence"
        )
        if lattices:
            outcomes = LatticeFolder(lattices, Spool(line.id for line in lines), overwrite).taking(outcomes)
        write_results(lines, outcomes, form, output, overwrite, False, nbest=nbest)
