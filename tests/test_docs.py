import re
from pathlib import Path

import pytest

import scenes
from scenes.cli.reference import reference_page
from scenes.scene_file import load_scene
from scenes.simulation.loop import RunSetup, Simulation

ROOT = Path(__file__).parents[1]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def distance_in(scene):
    return Simulation([RunSetup.of(scene, 0)]).finish()[0]["distance"]


def test_the_parameter_reference_is_up_to_date():
    assert (ROOT / "docs/parameters.md").read_text() == reference_page(), "run `make reference`"


def test_every_exported_name_is_in_the_manual():
    code = " ".join(re.findall(r"```.*?```|`.*?`", (ROOT / "docs/python.md").read_text(), re.DOTALL))
    assert not set(scenes.__all__) - set(re.findall(r"\w+", code))


def test_the_examples_run(write):
    assert distance_in(load_scene(str(write(example("scenes.md", "toml"))))) > 5
    assert distance_in(load_scene("stalker", str(write(example("brains.md", "toml"))))) > 50
    assert distance_in(load_scene("race", map_file=write(example("maps.md", "(?=\n#####)"), ".txt"))) > 3


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                target
            )


def test_the_paths_that_the_architecture_page_names_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`((?:world|planners|animats|scenes|tests)/[a-z_/.]+)`", page)
    assert [path for path in paths if not (ROOT / path).exists()] == ["animats/sensors/compass.py"]
