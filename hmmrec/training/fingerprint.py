"""What tells one training job from another, so that work is resumed only for the same."""

import hashlib
from itertools import chain
from pathlib import Path

from hmmrec.files import stamp
from hmmrec.model.encoding import checksum, encode
from hmmrec.text.visual_classes import class_files
from hmmrec.training.run import Job
from hmmrec.version import __version__


def fingerprint(job: Job) -> str:
    """Changes whenever an input or an option does."""
    digest = hashlib.sha256(repr((__version__, job.config, job.held_out, len(job.lines), sorted(job.fixed))).encode())
    if job.start:
        description, arrays = encode(job.start)
        digest.update(f"{description}{checksum(arrays)}".encode())
    for line in chain(job.lines, job.dev):
        digest.update(repr((line.utterance.id, line.utterance.writer, line.text, stamp(line.utterance.path))).encode())
        if cut := line.utterance.cut:
            digest.update(cut.line.polygon.tobytes() + cut.line.baseline.tobytes() + repr(cut.page.size).encode())
    files = (*job.texts, *class_files(job.config.hmm.classes), *filter(None, [job.config.video.weights]))
    files += (job.config.lm.vocabulary.scheme,)
    for path in chain(files, (line.path for line in job.untranscribed)):
        digest.update(repr(stamp(Path(path))).encode())
    return digest.hexdigest()
