from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import ModelFolder, Output, Overwrite
from hmmrec.errors import HmmrecError
from hmmrec.files import check_file_output, replacing, text_output
lazy from hmmrec.evaluation import pictures
lazy from hmmrec.lm.arpa import write_arpa
lazy from hmmrec.model.description import describe, describe_tree
lazy from hmmrec.model.folder import load_model


def info(
    model: ModelFolder,
    tree: Annotated[bool, typer.Option("--tree", help="Print the tying tree.")] = False,
    lm: Annotated[bool, typer.Option("--lm", help="Print the language model as ARPA.")] = False,
    draw_units: Annotated[bool, typer.Option("--draw-units", help="Draw each unit's states into OUT.png.")] = False,
    draw_line: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="Draw each front-end stage of a line into OUT.png.")
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Describe a model, or draw it."""
    if tree + lm + draw_units + (draw_line is not None) > 1:
        raise HmmrecError("choose one of --tree, --lm, --draw-units and --draw-line")
    loaded = load_model(model)
    if draw_units or draw_line:
        if output is None or output.suffix.lower() != ".png":
            raise HmmrecError("name a file for the picture: -o FILE.png")
        check_file_output(output, overwrite)
        with replacing(output) as scratch:
            (pictures.draw_front_end(loaded, draw_line) if draw_line else pictures.draw_units(loaded)).save(scratch)
        return
    with text_output(output, overwrite) as file:
        if lm:
            write_arpa(loaded.language.ngrams, file)
        else:
            file.writelines(f"{line}\n" for line in (describe_tree if tree else describe)(loaded))
