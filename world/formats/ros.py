"""ROS map_server and nav2 maps: a YAML file beside an image."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field

from world.arrays import Bytes, Floats
from world.errors import UserError, located
from world.files import read_filled_text, syntax_error
from world.formats.image import read_cells
from world.formats.sizing import Scale
from world.grid import Cell, Grid
from world.schema import Schema
from world.terrain import Terrain

_Share = Annotated[float, Field(ge=0, le=1)]
_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]  # room for UTM coordinates


def _lowered(given: object) -> object:
    return given.lower() if isinstance(given, str) else given


class _Description(Schema):
    model_config = ConfigDict(extra="ignore")  # other tools add keys of their own

    image: str
    resolution: Annotated[float, Field(ge=0.001, le=10)]
    origin: tuple[_Coordinate, _Coordinate, float]
    occupied_thresh: _Share
    free_thresh: _Share
    negate: bool = False
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(_lowered)] = "trinary"

    def classify(self, grey: Floats) -> Bytes:
        if self.mode == "raw":
            percent = grey.round()
            tests, between = [percent == 100, percent == 0, percent > 100], Cell.GRADED
        else:
            occupancy = grey / 255 if self.negate else (255 - grey) / 255
            tests = [occupancy >= self.occupied_thresh, occupancy <= self.free_thresh]
            between = Cell.GRADED if self.mode == "scale" else Cell.UNKNOWN
        kinds = [Cell.OCCUPIED, Cell.FREE, Cell.UNKNOWN][: len(tests)]
        return np.select(tests, kinds, between).astype(np.uint8)


def read(path: Path, scale: Scale) -> Terrain:
    description = _Description.parse(_read_yaml(path))
    image = path.parent / description.image
    with located(f"image {image}"):
        cells = read_cells(image, description.classify)
    x, y, yaw = description.origin
    return Terrain(Grid(cells, scale.chosen or description.resolution, (x, y), yaw))


def files(path: Path) -> dict[str, bytes]:
    """The YAML and its image by name, to be put side by side wherever the image is now."""
    import yaml

    description = _Description.parse(_read_yaml(path))
    image = path.parent / description.image
    text = yaml.safe_dump(description.model_dump(mode="json") | {"image": image.name})
    return {path.name: text.encode(), image.name: image.read_bytes()}


def _read_yaml(path: Path) -> object:
    import yaml

    text = read_filled_text(path).expandtabs()  # ROS accepts tabs where PyYAML does not
    text = text.replace(":\N{NO-BREAK SPACE}", ": ")  # or the key would swallow its value
    try:
        document = yaml.load(text, yaml.BaseLoader)  # which builds only text, lists and tables
    except yaml.MarkedYAMLError as error:
        line, column = (mark.line, mark.column) if (mark := error.problem_mark) else (0, 0)
        raise syntax_error("YAML", error.problem, text, line + 1, column + 1) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise UserError("not valid YAML: it holds a forbidden character or is nested too deeply") from None
    return {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else document
