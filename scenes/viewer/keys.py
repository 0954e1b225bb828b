"""What each typed character does. `controls` lists them for the user."""

from scenes.viewer.live import LiveLineup
from scenes.viewer.replay import ReplayLineup
from scenes.viewer.screen import Screen


def obey(character: str, screen: Screen) -> None:
    lineup = screen.lineup
    match character:
        case " ":
            lineup.paused = not lineup.paused
        case ".":
            lineup.paused = True
            lineup.step()
        case "+" | "=" | "-":
            lineup.change_speed(-1 if character == "-" else 1)
        case "f":
            screen.views.toggle_follow()
        case "0":
            screen.views.fit()
        case "v":
            screen.senses_only = not screen.senses_only
        case "t":
            screen.show_truth = not screen.show_truth
        case "o":
            screen.show_overlay = not screen.show_overlay
        case "p":
            screen.show_panels = not screen.show_panels
            screen.lay_out(screen.width, screen.height)
        case "h" | "?":
            screen.show_help = not screen.show_help
        case _ if isinstance(lineup, LiveLineup):
            _obey_live(character, screen, lineup)
        case _ if isinstance(lineup, ReplayLineup):
            _obey_replay(character, lineup)


def _obey_live(character: str, screen: Screen, lineup: LiveLineup) -> None:
    match character:
        case "r":
            lineup.restart(lineup.focused.take.seed)
        case "n":
            lineup.restart(lineup.focused.take.seed + 1)
            screen.views.frame_world(closely=screen.senses_only)
        case "s":
            screen.notify(f"Saved. Run it with: animats run {lineup.focused.save()}")
        case "c" if lineup.is_recording:
            screen.notify(
                f"Recorded. Play it with: animats replay {' '.join(map(str, lineup.stop_recording()))}"
            )
        case "c":
            if lineup.finished:
                lineup.restart(lineup.focused.take.seed)
            for run in lineup.playbacks:
                if not run.finished:
                    run.start_recording()
            screen.notify("Recording. C stops it.")


def _obey_replay(character: str, lineup: ReplayLineup) -> None:
    match character:
        case ",":
            lineup.paused = True
            lineup.seek(lineup.tick - 1)
        case "[" | "]":
            lineup.paused = True
            lineup.skip_to_event(forward=character == "]")
        case "<" | ">":
            lineup.seek(lineup.first if character == "<" else lineup.last)
        case "r":
            lineup.paused = False
            lineup.seek(lineup.first)
