"""Reading and writing POMDP models, in any of their formats."""

from collections.abc import Callable
from pathlib import Path

from world.beliefs.model import Model
from world.core.errors import UserError, located
from world.core.files import write_whole
from world.formats import models_json, models_toml, pomdp

MODEL_READERS: dict[str, Callable[[Path], Model]] = {
    ".toml": models_toml.read,
    ".pomdp": pomdp.read,
    ".json": lambda path: models_json.model_in(models_json.read_document(path)),
}


def read_model(path: Path) -> Model:
    """The model in a TOML file, a Cassandra file, a table file or a file from `write_model`."""
    with located(path):
        if path.suffix.lower() not in MODEL_READERS:
            raise UserError("a model's name should end in .toml, .POMDP or .json")
        return MODEL_READERS[path.suffix.lower()](path)


def write_model(model: Model, path: Path, overwrite: bool = False) -> None:
    """Save a model as JSON, so that the commands can take one that was built in Python."""
    write_whole(path, models_json.document_text(model).encode(), overwrite)
