"""Tables whose entries are imported when they are first used, so that a run loads only what it needs."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

Entry = TypeVar("Entry")


class LazyTable(Mapping[str, Entry]):
    def __init__(self, **homes: str) -> None:
        """Each entry is given as `module:name`."""
        self._homes = homes
        self._entries: dict[str, Entry] = {}

    def __getitem__(self, key: str) -> Entry:
        if key not in self._entries:
            self._entries[key] = resolve_name(self._homes[key])
        return self._entries[key]

    def __contains__(self, key: object) -> bool:
        return key in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)
