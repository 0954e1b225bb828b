"""`animats replay`: playing a recording, or verifying it."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from scenes.cli.console import announce_compilation, print_json, progress_bar, say
from scenes.cli.options import AsJson
from world.core.errors import UserError

if TYPE_CHECKING:
    from scenes.recording.reader import Recording


def replay(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="A recording, or two to play side by side.")
    ],
    verify: Annotated[
        bool,
        Option("--verify", help="Simulate again with no window, and report the first tick that differs."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Play a recording in the viewer, or check that it can be reproduced."""
    from scenes.recording.reader import Recording

    if len(files) > 2 and not verify:
        raise UserError(f"the viewer plays one recording or two, not {len(files)}")
    if as_json and not verify:
        raise UserError("--json reports the findings of --verify; add that")
    recordings = [Recording(file) for file in files]
    for recording in recordings:
        if recording.note:
            say(recording.note)
    if not verify:
        from scenes.viewer import watch_recordings

        watch_recordings(recordings)
        return
    announce_compilation()
    findings = [_verify(recording, as_json) for recording in recordings]
    if as_json:
        print_json(findings[0] if len(findings) == 1 else {"recordings": findings})
    if not all(finding["identical"] for finding in findings):
        raise Exit(1)


def _verify(recording: "Recording", quietly: bool) -> dict[str, object]:
    """Simulate a recording again, and return what `--json` prints. Unless `quietly`, print the verdict."""
    from scenes.recording.verify import first_difference

    with progress_bar(recording.last) as advance:
        difference = first_difference(recording, advance)
    if not quietly:
        verdict = f"ticks {recording.first} to {recording.last} are identical"
        if difference:
            verdict = f"tick {difference.tick} is the first that differs: {difference.what}"
        print(f"{recording.path}: {verdict}")
    if difference:
        for name in ("animats", "numba", "numpy", "pymunk"):
            if (then := recording.versions.get(name)) != version(name):
                say(f"It was recorded with {name} {then}, and this is {version(name)}.")
    return {
        "file": str(recording.path),
        "identical": difference is None,
        "ticks": recording.last,
        "first_difference": difference and difference.tick,
        "cause": difference and difference.what,
        "cut_short": recording.cut_short,
    }
