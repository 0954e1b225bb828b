"""`animats connect`"""

from typing import Annotated

from typer import Argument, Option

from scenes.cli.console import announce_compilation, print_record
from scenes.cli.options import SPEC_HELP, AsJson, Token
from scenes.remote.limits import CLIENT_TIMEOUT
from world.core.errors import UserError


def connect(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="Where `animats serve` is listening.")],
    brain: Annotated[
        str | None, Option(metavar="SPEC", help=f"{SPEC_HELP}. Without it, the scene's own plays.")
    ] = None,
    token: Token = "",
    idle: Annotated[
        float, Option(min=0.1, max=86_400, metavar="SECONDS", help="Give up if the server takes longer.")
    ] = CLIENT_TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Play one run on a server with any brain, and print its result."""
    from scenes.remote.client import parse_address, play

    if not idle > 0:
        raise UserError("--idle: should be a number of seconds")
    announce_compilation()
    result = play(parse_address(address), brain, token, idle)
    print_record(result, as_json)
    if error := result.get("error"):
        raise UserError(f"{address}: {error}")
