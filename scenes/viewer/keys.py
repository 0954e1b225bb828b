"""What each typed character does. `controls` lists them for the user."""

from scenes.viewer.live import LiveRunGroup
from scenes.viewer.replay import ReplayedRunGroup
from scenes.viewer.screen import ViewerState


def handle_key(character: str, state: ViewerState) -> None:
    """Carry out the command of a typed lower-case character. One that has no command is ignored."""
    group = state.group
    match character:
        case " ":
            group.paused = not group.paused
        case ".":
            group.paused = True
            group.step()
        case "+" | "=" | "-":
            group.change_speed(-1 if character == "-" else 1)
        case "f":
            state.viewports.toggle_follow()
        case "0":
            state.viewports.fit()
        case "v":
            state.senses_only = not state.senses_only
        case "t":
            state.show_truth = not state.show_truth
        case "o":
            state.show_overlay = not state.show_overlay
        case "p":
            state.show_panels = not state.show_panels
            state.lay_out(state.width, state.height)
        case "h" | "?":
            state.show_help = not state.show_help
        case _ if isinstance(group, LiveRunGroup):
            _handle_live_key(character, state, group)
        case _ if isinstance(group, ReplayedRunGroup):
            _handle_replay_key(character, group)


def _handle_live_key(character: str, state: ViewerState, group: LiveRunGroup) -> None:
    match character:
        case "r":
            group.restart(group.focused.take.seed)
        case "n":
            group.restart(group.focused.take.seed + 1)
            state.viewports.reset_view(closely=state.senses_only)
        case "s":
            state.notify(f"Saved. Run it with: animats run {group.focused.save()}")
        case "c" if group.is_recording:
            state.notify(
                f"Recorded. Play it with: animats replay {' '.join(map(str, group.stop_recording()))}"
            )
        case "c":
            if group.finished:
                group.restart(group.focused.take.seed)
            for run in group.playbacks:
                if not run.finished:
                    run.start_recording()
            state.notify("Recording. C stops it.")


def _handle_replay_key(character: str, group: ReplayedRunGroup) -> None:
    match character:
        case ",":
            group.paused = True
            group.seek(group.tick - 1)
        case "[" | "]":
            group.paused = True
            group.skip_to_event(forward=character == "]")
        case "<" | ">":
            group.seek(group.first if character == "<" else group.last)
        case "r":
            group.paused = False
            group.seek(group.first)
