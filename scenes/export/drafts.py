"""Writing files of any size so that all of them appear, whole, or none does."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from world.errors import UserError
from world.files import check_writable


@contextmanager
def drafted(paths: Sequence[Path], overwrite: bool) -> Iterator[Path]:
    """Gives a folder in which to write files of the same names. They are moved if nothing goes wrong."""
    try:
        _check(paths, overwrite)
        with TemporaryDirectory(".part", ".animats-", paths[0].parent) as name:
            folder = Path(name).absolute()
            yield folder
            _check(paths, overwrite)  # a file may have appeared in the meantime
            _publish(folder, paths)
    except OSError as error:
        raise UserError(f"{paths[0]}: cannot be written ({error.strerror or error})") from None


def _check(paths: Sequence[Path], overwrite: bool) -> None:
    for path in paths:
        check_writable(path, overwrite)


def _publish(folder: Path, paths: Sequence[Path]) -> None:
    """The first file goes last, and until it has arrived the others can be taken back."""
    main, *companions = paths
    with ExitStack() as undo:
        for path in companions:
            if path.exists():
                undo.callback(path.replace(folder / f"old{path.suffix}.part").replace, path)
            undo.callback(path.unlink, missing_ok=True)
            (folder / path.name).replace(path)
        (folder / main.name).replace(main)
        undo.pop_all()
