"""A Python brain on its way to a worker."""

import pickle
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from animats.brain import BrainKind
from scenes.bundle import Bundle


@dataclass(frozen=True)
class Code:
    """Workers run what the user has named, so this may hold a pickle. It is never written to a file."""

    class_name: str
    file: Path | None
    pickled: bytes = field(repr=False)

    @classmethod
    def of(cls, brain: BrainKind) -> "Code | None":
        if brain.origin != "python":
            return None
        if brain.file:
            return cls(brain.class_name, brain.file, b"")
        import cloudpickle

        return cls(brain.class_name, None, cloudpickle.dumps(brain.given))

    def version(self) -> str:
        """A file's text is in the bundle. Whether a class has changed cannot be told, so it always has."""
        return "" if self.file else secrets.token_hex()

    def brain_in(self, files: Bundle, folder: Path) -> str | type:
        """The user's own file if it is on this machine, since it may read others, or else the copy."""
        if not self.file:
            given: type = pickle.loads(self.pickled)
            return given
        copy = f"brain/{self.file.name}"
        is_here = self.file.is_file() and self.file.read_bytes() == files[copy]
        return f"{self.file if is_here else folder / copy}:{self.class_name}"
