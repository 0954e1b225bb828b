"""`animats run`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from scenes.cli.console import announce_compilation, check_picture_path, print_record, progress_bar, say
from scenes.cli.options import SPEC_HELP, AsJson, Assignments, Force, SceneName, Ticks
from scenes.limits import MAX_SEED
from world.errors import UserError, located
from world.files import write_whole

if TYPE_CHECKING:
    from scenes.scene import Scene
    from scenes.simulation import Result


def run(
    name: SceneName,
    brain: Annotated[str | None, Option(metavar="SPEC", help=SPEC_HELP)] = None,
    map_file: Annotated[
        Path | None, Option("--map", metavar="FILE", help="Use this map as the world.")
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, max=MAX_SEED, metavar="N", help="Picks the world and noise.")
    ] = None,
    assignments: Assignments = None,
    ticks: Ticks = None,
    headless: Annotated[bool, Option("--headless", help="Run without a window, at full speed.")] = False,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the path into this PNG file. Implies --headless.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run one scene, in a window or headless, and print its result."""
    from animats.brains import parse_assignments
    from scenes.experiments.batches import run_all
    from scenes.scene_file import load_scene

    check_picture_path(picture, force)
    with located("--set"):
        values = parse_assignments(assignments or [])
    scene = load_scene(name, brain, map_file, values, ticks)
    seed = scene.seed if seed is None else seed
    announce_compilation()
    if not (headless or picture):
        from scenes.viewer import watch

        result = watch(scene, seed, close_at_end=ticks is not None or as_json)
    elif scene.brain.needs_window:
        raise UserError(
            f"the brain '{scene.brain.name}' needs a window; leave out --headless, or pick another"
        )
    elif picture:
        result = _run_and_draw(scene, seed, picture, force)
    else:
        with progress_bar(1) as advance:
            [result] = run_all([scene], range(seed, seed + 1), workers=1, progress=advance)
    print_record(result, as_json)


def _run_and_draw(scene: "Scene", seed: int, path: Path, overwrite: bool) -> "Result":
    from scenes.picture.figures import PathKeeper
    from scenes.simulation import Run, Simulation
    from world.percepts import TICK

    simulation = Simulation([Run.of(scene, seed)])
    keeper = PathKeeper(simulation)
    while not simulation.finished:
        simulation.tick()
        keeper.update()
    [result] = simulation.finish()
    world = scene.map.name if scene.map else Path(scene.name).stem
    journey = f"{result['distance']:.0f} m in {simulation.ticks * TICK:.0f} s ({result['outcome']})"
    write_whole(path, keeper.figure(f"{Path(scene.spec).name} in {world}, seed {seed}: {journey}"), overwrite)
    say(f"Wrote {path}")
    return result
