"""A file's bytes as text."""

import codecs
import contextlib
import io
import itertools
from collections.abc import Iterator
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
    sample, first = b"", None
    for number, lines in _lines_beyond_ascii(stream):
        sample, first = sample + b"".join(lines), first or (number, lines[0])
        if len(sample) > _SAMPLE_BYTES:
            break
    encoding = _native.guess_encoding(sample)
    if first is None or is_unicode(encoding):
        return encoding if first else "utf-8"
    if fitted is not None or encoding == _USUAL:
        return fitted or encoding
    decode = _native.TextDecoder(encoding).decode
    with contextlib.suppress(UnicodeError):
        if sum(not own.isascii() for own in set(decode(sample, True))) < _LEAST_CHARACTERS:
            line = first[1].strip()
            readings = [decode(line, True), _native.TextDecoder(_USUAL).decode(line, True)]
            own, usual = map(_excerpt, readings)
            raise TableError(
                f"the encoding of {name} is ambiguous, as it has few characters beyond ASCII: line "
                f"{first[0]} reads {own} in {encoding}, and {usual} in {_USUAL}; name its "
                "`encoding`, or save it as UTF-8"
            )
    return encoding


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


def _lines_beyond_ascii(stream: IO[bytes]) -> Iterator[tuple[int, list[bytes]]]:
    """Those of each block, with the number of the first. All candidates agree on the others."""
    passed = 0
    while block := stream.read(_SAMPLE_BYTES) + stream.readline():
        if not block.isascii():
            lines = block.splitlines(keepends=True)
            own = list(itertools.filterfalse(bytes.isascii, lines))
            yield passed + lines.index(own[0]) + 1, own
        passed += block.count(b"\n")


def _excerpt(line: str) -> str:
    """The line from just before its first character beyond ASCII."""
    start = next(at for at, character in enumerate(line) if not character.isascii())
    return repr(line[max(0, start - 40) : start + 40])
