"""The model file: a zip of one JSON document and the raw bytes of its arrays."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

from centroidal import _native
from centroidal._common.atomic import Target, writing
from centroidal._common.errors import ModelFileError
from centroidal._persist.values import decode, encode

FORMAT = "centroidal-model"
# The later formats differ only for tables.
ESTIMATOR_VERSION, TABLE_VERSION = 1, 3
_DOCUMENT = "model.json"
# Parsed JSON takes many times its size, so the document may have only this share of the limit.
_DOCUMENT_SHARE = 16
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def save(target: Target, model: dict[str, Any], check: Callable[[Any], None], version: int) -> None:
    """Writes a model, unless `load` would refuse it."""
    arrays: list[bytes] = []
    encoded = encode(model, arrays)
    try:
        check(decode(encoded, arrays.__getitem__))
    except DAMAGE as error:
        raise ValueError(
            f"this model is not saved, as its file would not load ({error}); undo the change to "
            "that attribute or parameter, or fit the model again"
        ) from error
    write(target, encoded, arrays, version)


def write(target: Target, encoded: Any, arrays: list[bytes], version: int) -> None:
    document = {
        "format": FORMAT,
        "version": version,
        "written_by": _native.__version__,
        "model": encoded,
    }
    members = {_DOCUMENT: json.dumps(document, allow_nan=False).encode()}
    members |= {f"arrays/{number}": values for number, values in enumerate(arrays)}
    with writing(target) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            # Without a date, the same model gives the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)


def read(source: Target, max_bytes: int) -> Any:
    name = name_of(source)
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:
            return read(stream, max_bytes)
    try:
        with zipfile.ZipFile(source) as archive:
            if _DOCUMENT not in archive.namelist():
                raise _foreign(name)
            _check_size(archive, name, max_bytes)
            document = json.loads(_member(archive, _DOCUMENT))
            _check_version(document, name)
            return decode(document["model"], lambda at: _member(archive, f"arrays/{at}"))
    except ModelFileError:
        raise
    except (*_ZIP_DAMAGE, *DAMAGE) as error:
        source.seek(0)
        raise (damaged(name, error) if source.read(2) == b"PK" else _foreign(name)) from error


def name_of(source: Target) -> str:
    return str(
        source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the file")
    )


def damaged(name: str, cause: Exception) -> ModelFileError:
    return ModelFileError(
        f"{name} is truncated or damaged ({cause}); copy it again, or save the model anew"
    )


def _foreign(name: str) -> ModelFileError:
    return ModelFileError(f"{name} is not a centroidal model; pass a file that centroidal saved")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its declared size is unpacked, whatever it holds."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by another method than deflate")
    with archive.open(info) as stream:
        return stream.read(info.file_size + 1)


def _check_size(archive: zipfile.ZipFile, name: str, max_bytes: int) -> None:
    total = sum(info.file_size for info in archive.infolist())
    needed = max(total, _DOCUMENT_SHARE * archive.getinfo(_DOCUMENT).file_size)
    if needed > max_bytes:
        raise ModelFileError(
            f"{name} would unpack to {needed:,} bytes, beyond the limit of {max_bytes:,}; if you "
            "trust the file, pass a larger max_bytes to centroidal.load"
        )


def _check_version(document: Any, name: str) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _foreign(name)
    if document["version"] > TABLE_VERSION:
        raise ModelFileError(
            f"{name} has format version {document['version']}, which is newer than the version "
            f"{TABLE_VERSION} that centroidal {_native.__version__} reads; upgrade centroidal"
        )
    if document["version"] not in range(ESTIMATOR_VERSION, TABLE_VERSION + 1):
        raise ValueError(f"there is no format version {document['version']}")
