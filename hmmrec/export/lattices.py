"""A folder of lattice files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hmmrec.errors import LineError
from hmmrec.files import check_output, safe_name, text_output
from hmmrec.recognizer.reading import Reading


class LatticeFolder:
    """A file `ID.slf` for each line that has writing."""

    def __init__(self, folder: Path, ids: Sequence[str], overwrite: bool) -> None:
        self.folder, self.ids, self.overwrite = folder, ids, overwrite
        folder.mkdir(parents=True, exist_ok=True)
        for name in ids:
            check_output(self._path(name), overwrite)

    def taking(self, outcomes: Iterable[Reading | LineError]) -> Iterator[Reading | LineError]:
        """Passes them on."""
        for outcome, name in zip(outcomes, self.ids):
            if isinstance(outcome, Reading) and outcome.lattice is not None:
                with text_output(self._path(name), self.overwrite) as file:
                    outcome.lattice.write_slf(file, name)
            yield outcome

    def _path(self, name: str) -> Path:
        return self.folder / f"{safe_name(name)}.slf"
