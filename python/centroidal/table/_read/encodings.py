"""A file's bytes as text."""

import codecs
import contextlib
import io
import re
from typing import IO, Any

from centroidal import _native
from centroidal.table._messages import Note, TableError

_SAMPLE_BYTES = 1 << 17
# A guess from fewer distinct characters beyond ASCII is often wrong, unless it is the usual one.
_LEAST_CHARACTERS = 4
_USUAL = "windows-1252"
# Browsers give these control characters for the bytes that an encoding lacks.
_UNDEFINED = re.compile("[\x80-\x9f]")


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def checked(given: str) -> str:
    """The name under which it is decoded. Browsers know more of an encoding than Python does."""
    with contextlib.suppress(LookupError):
        if not is_unicode(given) and _native.TextDecoder(given):
            return given
    try:
        "".encode(given)
    except LookupError:
        raise TableError(f"`encoding` {given!r} is unknown; pass one such as gbk") from None
    return codecs.lookup(given).name


def guess(name: str, stream: IO[bytes], fitted: str | None) -> tuple[str, list[Note]]:
    """`fitted` is the encoding of a model's table, which is taken if this one can be in it."""
    sample = b""
    # All candidates agree on ASCII.
    while len(sample) < _SAMPLE_BYTES and (block := stream.read(_SAMPLE_BYTES) + stream.readline()):
        if not block.isascii():
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    encoding = _native.guess_encoding(sample) if sample else "utf-8"
    if is_unicode(encoding):
        return encoding, []
    if fitted is not None and (text := _decoded(sample, fitted)) and not _UNDEFINED.search(text):
        note = Note(
            f"The text was read as {fitted}, like the fitted file, but it looks more like "
            f"{encoding}. If that is right, name its `encoding`."
        )
        is_doubtful = text != _decoded(sample, encoding) and _is_sure(sample, encoding)
        return fitted, [note] if is_doubtful else []
    # What has bytes of 0 is no text, and is refused for that.
    if _is_sure(sample, encoding) or b"\0" in sample:
        return encoding, []
    stream.seek(0)
    number, line = next(pair for pair in enumerate(stream, 1) if not pair[1].isascii())
    readings = (
        f"{_excerpt(_decoded(line.strip(), own))} in {own}"
        for own in dict.fromkeys([encoding, _USUAL])
    )
    raise TableError(
        f"the encoding of {name} is ambiguous, as too few characters show it: line {number} reads "
        f"{', and '.join(readings)}; name its `encoding`, or save it as UTF-8"
    )


def opened(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    """Line ends stay as they are."""
    with contextlib.suppress(LookupError):
        if not is_unicode(encoding):
            recoded = _Recoded(stream, _native.TextDecoder(encoding))
            return io.TextIOWrapper(io.BufferedReader(recoded, _SAMPLE_BYTES), "utf-8", newline="")
    return io.TextIOWrapper(stream, encoding, newline="")


class _Recoded(io.RawIOBase):
    """A stream as UTF-8."""

    def __init__(self, stream: IO[bytes], decoder: _native.TextDecoder) -> None:
        self._stream, self._decoder, self._rest = stream, decoder, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            block = self._stream.read(_SAMPLE_BYTES)
            self._rest = memoryview(self._decoder.decode(block, not block))
            if not block:
                break
        piece, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)


def _decoded(content: bytes, encoding: str) -> str:
    """Empty if it is no text in that encoding."""
    try:
        return opened(io.BytesIO(content), encoding).read()
    except UnicodeError:
        return ""


def _is_sure(sample: bytes, encoding: str) -> bool:
    text = _decoded(sample, encoding)
    if _UNDEFINED.search(text) or encoding == _USUAL:
        return not _UNDEFINED.search(text)
    characters = {own for own in set(text) if not own.isascii()}
    # Two Chinese characters pass for four Cyrillic ones, and one odd letter shows little.
    runs = set(re.findall(rb"[\x80-\xff]+", sample))
    pairs = {run[at : at + 2] for run in runs for at in range(0, len(run), 2)}
    count = (
        len(characters) if any(len(run) % 2 for run in runs) else min(len(characters), len(pairs))
    )
    return count >= _LEAST_CHARACTERS and len(characters - set(_decoded(sample, _USUAL))) > 1


def _excerpt(line: str) -> str:
    """The line from just before its first character beyond ASCII."""
    start = next((at for at, character in enumerate(line) if not character.isascii()), 0)
    return repr(line[max(0, start - 40) : start + 40])
