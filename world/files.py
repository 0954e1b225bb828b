"""Reading users' files within limits, and writing them whole or not at all.

The readers' errors leave out the path: callers wrap all their work on a file in `located(path)`.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from world.errors import UserError

MAX_SETTINGS_BYTES = 1_000_000


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The file's text, without a byte-order mark and with plain line ends."""
    try:
        if path.stat().st_size > max_bytes:
            raise UserError(f"the file is larger than the limit of {max_bytes / 1e6:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"cannot be read ({error.strerror})") from None
    except UnicodeDecodeError as error:
        raise UserError(f"byte {error.start} is not UTF-8 text; save the file as UTF-8") from None


def read_toml(path: Path, newest_format: int) -> dict[str, Any]:
    """A TOML file of ours, with its keys in lower case and its `format` version checked and removed."""
    try:
        return checked_table(tomllib.loads(read_text(path)), newest_format)
    except ValueError as error:
        raise UserError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise UserError("lists or tables are nested too deeply") from None


def checked_table(table: dict[str, Any], newest_format: int) -> dict[str, Any]:
    """The same for what such a file holds."""
    document: dict[str, Any] = _lower_keys(table)
    version = document.pop("format", 1)
    if isinstance(version, str):
        raise UserError("format: should be a number, without quotes")
    if version not in range(1, newest_format + 1):
        raise UserError(
            f"format: this release of animats reads up to format {newest_format}, not {version!r}"
        )
    return document


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise UserError(f"the key '{key}' is given twice, in different letter case")
        lowered[key.lower()] = _lower_keys(item)
    return lowered


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse before long work what `write_whole` would refuse after it."""
    if path.exists() and not overwrite:
        raise UserError(f"{path}: the file exists; add --force to overwrite it")
    if not path.parent.is_dir():
        raise UserError(f"{path}: the folder {path.parent} does not exist")


def write_whole(path: Path, content: bytes, overwrite: bool = False) -> None:
    """Write beside the target and rename, so that a failure never leaves half a file."""
    check_writable(path, overwrite)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise UserError(f"{path}: cannot be written ({error.strerror})") from None
    finally:
        draft.unlink(missing_ok=True)
