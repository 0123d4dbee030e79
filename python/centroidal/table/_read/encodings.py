"""A file's bytes as text."""

import codecs
import contextlib
import io
from typing import IO, Any

from centroidal import _native
from centroidal.table._messages import TableError

_SAMPLE_BYTES = 1 << 17
# A guess from fewer distinct characters beyond ASCII is often wrong, unless it is the usual one.
_LEAST_CHARACTERS = 4
_USUAL = "windows-1252"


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


def guess(name: str, stream: IO[bytes], fitted: str | None) -> str:
    """`fitted` is the encoding of a model's table, which is taken if this one is not Unicode."""
    sample = b""
    # All candidates agree on ASCII.
    while len(sample) < _SAMPLE_BYTES and (block := stream.read(_SAMPLE_BYTES) + stream.readline()):
        if not block.isascii():
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    encoding = _native.guess_encoding(sample) if sample else "utf-8"
    if is_unicode(encoding):
        return encoding
    if fitted is not None or encoding == _USUAL:
        return fitted or encoding
    characters = set(_decoded(sample, encoding))
    if sum(not own.isascii() for own in characters) >= _LEAST_CHARACTERS:
        return encoding
    stream.seek(0)
    number, line = next(pair for pair in enumerate(stream, 1) if not pair[1].isascii())
    guessed, usual = (_excerpt(_decoded(line.strip(), own)) for own in (encoding, _USUAL))
    raise TableError(
        f"the encoding of {name} is ambiguous, as it has few characters beyond ASCII: line "
        f"{number} reads {guessed} in {encoding}, and {usual} in {_USUAL}; name its `encoding`, or "
        "save it as UTF-8"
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
            self._rest = memoryview(self._decoder.decode(block, not block).encode())
            if not block:
                break
        piece, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)


def _decoded(content: bytes, encoding: str) -> str:
    return _native.TextDecoder(encoding).decode(content, True)


def _excerpt(line: str) -> str:
    """The line from just before its first character beyond ASCII."""
    start = next(at for at, character in enumerate(line) if not character.isascii())
    return repr(line[max(0, start - 40) : start + 40])
