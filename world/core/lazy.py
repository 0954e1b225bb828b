"""Tables whose entries are imported when they are first used, so that a run loads only what it needs."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

Item = TypeVar("Item")


class LazyTable(Mapping[str, Item]):
    """A read-only mapping that imports each value at its first look-up. Listing the keys imports nothing."""

    def __init__(self, **locations: str) -> None:
        """Each keyword is a key, and gives its value's location as `module:name`."""
        self._locations = locations
        self._entries: dict[str, Item] = {}

    def __getitem__(self, key: str) -> Item:
        if key not in self._entries:
            self._entries[key] = resolve_name(self._locations[key])
        return self._entries[key]

    def __contains__(self, key: object) -> bool:
        return key in self._locations

    def __iter__(self) -> Iterator[str]:
        return iter(self._locations)

    def __len__(self) -> int:
        return len(self._locations)
