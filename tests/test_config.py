import re

import pytest
import yaml

from semrepro.bundled_files import CONFIG, ROOT
from semrepro.config.loader import PRESETS, Config, load_config
from semrepro.config.snakemake import read_snakemake_config
from semrepro.config_reference import format_reference_page, format_starter_config
from semrepro.errors import InputError
from semrepro.robustness import RobustnessSettings, list_variations


@pytest.fixture
def write_config(tmp_path):
    def write(text, name="mine.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_the_shipped_config_states_the_defaults_and_the_others_load():
    assert load_config() == Config()
    for source in [*PRESETS, *CONFIG.glob("examples/*.yaml")]:
        assert load_config([source]) != Config()


def test_later_files_win_and_paths_are_relative_to_their_own_file(write_config, tmp_path):
    first = write_config(
        "seed: 3\ndementia: {seeds: 7, data: {path: norms.csv}}\nperirhinal: {delays: [0, 5, 9]}", "a/1.yaml"
    )
    second = write_config("dementia: {seeds: 9}\nperirhinal: {delays: [0, 1], stimuli: s.csv}\neeg:\n", "b/2.yaml")
    config = load_config(["quick", first, second])
    assert (config.seed, config.dementia.seeds, config.perirhinal.delays) == (3, 9, [0, 1])
    assert (config.dementia.data.path, config.perirhinal.stimuli) == (tmp_path / "a/norms.csv", tmp_path / "b/s.csv")
    assert config.eeg == load_config(["quick"]).eeg


def test_values_are_read_as_written(write_config):
    config = load_config(
        [write_config("\ufeffeeg:\r\n  grid: {l2: [1e-3]}\r\n  data: {congruent: [010, no, 1_1, 211]}")]
    )
    assert config.eeg.grid.l2 == [0.001]
    assert config.eeg.data.congruent == ["010", "no", "1_1", "211"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("eeg: {grid: {hiden: [5]}}", "eeg.grid: unknown key 'hiden'. Did you mean 'hidden'"),
        ("Seed: 1", "Did you mean 'seed'"),
        ("dementia: {seeds: many}", "dementia.seeds: should be a valid integer.*'many'"),
        ("eeg: 5", "eeg: should be a section"),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("eeg:\n\tepochs: 2", "line 2"),
        ("just words", "is not a config"),
        ("seed: !!int abc", "cannot be read"),
        ("note: " + "[" * 3000, "cannot be read"),
        ("note: &a [*a]", "aliases"),
        ("robustness: {mode: grid, parameters: {dementia: {hidden: [8, 0]}}}", "dementia.hidden.*not '0'"),
        ("robustness: {mode: grid, parameters: {dementia: {seeds: [8]}}}", "cannot be swept"),
        ("robustness: {mode: grid, parameters: {hidden: {hidden: [8]}}}", "not a study"),
        ("robustness: {mode: grid}", "list the values"),
    ],
)
def test_an_error_names_its_file_and_key(write_config, text, message):
    with pytest.raises(InputError, match=rf"mine\.yaml.*{message}"):
        load_config(["quick", write_config(text)])


def test_the_starter_overrides_nothing_and_shows_the_true_defaults(write_config):
    assert load_config(["quick", write_config(format_starter_config())]) == load_config(["quick"])
    uncommented = re.sub(r"^( *)# (\w+: )", r"\1\2", format_starter_config(), flags=re.MULTILINE)
    assert load_config(["quick", write_config(uncommented)]) == Config()


def test_the_reference_page_is_current_and_describes_every_key():
    assert (ROOT / "docs/configuration.md").read_text(encoding="utf-8") == format_reference_page()
    assert "|  |" not in format_reference_page()


def test_variations_are_single_or_joint():
    options = {"rate": [0.1, 0.2], "order": ["weakest"]}
    assert [variation.changes for variation in list_variations(options, RobustnessSettings(values=1), 0)] == [
        {"rate": 0.1},
        {"order": "weakest"},
    ]
    joint = list_variations(options, RobustnessSettings(mode="joint"), 0)
    assert len(joint) == 3 * 2 - 1
    assert {"rate": 0.2, "order": "weakest"} in [variation.changes for variation in joint]


def test_a_grid_has_every_combination_of_typed_values(write_config):
    text = "robustness: {mode: grid, parameters: {dementia: {relu_bias: [no, yes], hidden: [8, 20, 8]}}}"
    config = load_config([write_config(text)])
    cells = list_variations({}, config.robustness, 0, "dementia")
    assert [cell.changes for cell in cells] == [{"hidden": n, "relu_bias": b} for n in (8, 20) for b in (False, True)]
    assert list_variations({}, config.robustness, 0, "eeg") == []
    assert Config.model_validate(config.model_dump(mode="json")) == config


def test_snakemake_config_keeps_the_text_and_location_of_its_files(write_config, tmp_path):
    file = write_config("results: out\nseed: 1\neeg: {data: {path: data, congruent: [010]}}", "lab/config.yaml")
    importing = write_config("samples: [a]\ndementia: {seeds: 3}", "importing.yaml")
    config, results = read_snakemake_config(yaml.safe_load(file.read_text()) | {"seed": 2}, [importing, file])
    assert (config.eeg.data.path, config.eeg.data.congruent) == (tmp_path / "lab/data", ["010"])
    assert (config.seed, config.dementia.seeds, results) == (2, 200, "out")
