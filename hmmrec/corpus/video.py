"""The frames of a video file or of a folder, one at a time."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image
lazy import av

from hmmrec.corpus.images import is_image_name, load_colour
from hmmrec.errors import HmmrecError, LineError

Frame = Callable[[], Image.Image]
# Without this, FFmpeg follows a playlist under any file name to other files and to URLs.
_ONLY_CONTAINERS = {
    "format_whitelist": "mov,avi,matroska,mpeg,mpegvideo,mpegts,asf,flv,ogg",
    "protocol_whitelist": "file",
}
_SLACK = 0.1  # seconds by which a sound file's frames may end before its header says


def frames_in(path: Path, most: int) -> Iterator[Frame]:
    """Call a frame for its upright RGB picture; one that is not called costs little. Raises LineError."""
    for number, frame in enumerate(_folder_frames(path, most) if path.is_dir() else _file_frames(path, most)):
        _check_length(path, number + 1, most)
        yield frame


def _check_length(path: Path, frames: int, most: int) -> None:
    if frames > most:
        raise LineError(f"{path} has more frames than the limit, {most}; cut it into parts")


def _folder_frames(folder: Path, most: int) -> Iterator[Frame]:
    def by_numbers(path: Path) -> list[Any]:
        return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", path.name))]

    paths = [path for path in folder.glob("[!.]*") if is_image_name(path)]
    _check_length(folder, len(paths), most)
    return (partial(load_colour, path) for path in sorted(paths, key=by_numbers))


def _file_frames(path: Path, most: int) -> Iterator[Frame]:
    if not find_spec("av"):
        raise HmmrecError("video files need the extra `neural`; in hmmrec's clone, run: pip install '.[neural]'")
    try:
        with av.open(f"file:{path}", options=_ONLY_CONTAINERS) as container:
            stream: Any = container.streams.best("video")
            if stream is None:
                raise LineError(f"{path} holds no video, or is cut short")
            _check_length(path, stream.frames, most)
            stream.codec_context.thread_count, packets, end = 1, 0, 0.0
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is stream:
                    packets += bool(packet.size)
                    if packet.is_corrupt:
                        raise LineError(f"{path} is cut short or damaged after {packets - 1} frames")
                    yield from (partial(_upright, frame) for frame in packet.decode())
            if _ends_early(container, stream, packets, end):
                raise LineError(f"{path} is cut short after {packets} frames")
    except (av.FFmpegError, ValueError) as error:
        raise LineError(f"cannot read the video {path}: {getattr(error, 'strerror', None) or error}") from error


def _ends_early(container: Any, stream: Any, packets: int, end: float) -> bool:
    """Against the header's count of frames, or else its duration. An AVI counts the frames that it drops too."""
    if stream.frames:
        rate = float(stream.average_rate or 0)
        return packets < stream.frames and (container.format.name != "avi" or end * rate < stream.frames - 1.5)
    return container.format.name.startswith("matroska") and end < (container.duration or 0) / 1e6 - _SLACK


def _upright(frame: Any) -> Image.Image:
    return frame.to_image().rotate(frame.rotation, expand=True)
