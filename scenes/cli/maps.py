"""`animats map`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scenes.cli.console import check_picture_path, print_record, say
from scenes.cli.options import AsJson, Force
from world.errors import located
from world.files import write_whole


def describe_map(
    file: Annotated[Path, Argument(help="A ROS, Moving AI, micromouse, image or ASCII map.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Draw the map into this PNG file.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Give a map's size and cell counts, or draw it."""
    from world.formats import read_map
    from world.grid import Cell

    check_picture_path(out, force)
    terrain = read_map(file)
    assert terrain.grid, "every map file has cells"
    height, width = terrain.grid.cells.shape
    if out:
        from scenes.picture.figures import map_figure

        with located(file):
            figure = map_figure(
                terrain, f"{file.name}: {width} by {height} cells of {terrain.grid.resolution:.3g} m"
            )
        write_whole(out, figure, force)
        say(f"Wrote {out}")
    counts = {kind.name.lower(): terrain.grid.count(kind) for kind in Cell}
    print_record({"width": width, "height": height, "resolution": terrain.grid.resolution, **counts}, as_json)
