import re
from unittest.mock import Mock

import numpy as np
import pytest
import yaml

from semrepro.bundled_files import ROOT
from semrepro.config.loader import Config
from semrepro.perirhinal import published
from semrepro.perirhinal.behaviour import read_behaviour
from semrepro.perirhinal.check import describe_input
from semrepro.perirhinal.design import EXPERIMENTS
from semrepro.perirhinal.evidence import compute_measures
from semrepro.perirhinal.experiments import ExperimentRunner
from semrepro.perirhinal.fit.estimation import fit_behaviour
from semrepro.perirhinal.report.section import write_section
from semrepro.perirhinal.report.user_data import set_animal_conclusion
from semrepro.perirhinal.scores import Scores, split_experiments
from semrepro.perirhinal.settings import PARTIAL_LESIONS, FixedParameters, PerirhinalSettings
from semrepro.perirhinal.stimulus_lists import read_stimuli
from semrepro.report.section import Section

ONE_LIST = "condition,pair,role,x1,x2,x3,x4,x5,x6,x7,x8\nmine,1,sample" + ",0.1" * 8 + "\nmine,1,novel" + ",0.9" * 8
SIMULATED_ANIMALS = "subject,group,condition,d\nlost,sham,$x^$,0.5\n" + "".join(
    f"{group}{rat},{group},{condition},{0.1 * (rat + step) % 0.3:.2f}\n"
    for group in ("sham", "_lesion")
    for rat in range(3)
    for step, condition in enumerate(["$x^$", "<b>"])
)


def test_section_is_true_of_a_run_without_interference_on_a_users_data(write_table, tmp_path):
    settings = PerirhinalSettings(
        seeds=1, networks=2, grid_size=16, interference_rate=0, delays=[0, 1], lesion_fractions=[0.5]
    )
    runner = ExperimentRunner(0, settings, read_stimuli(write_table(ONE_LIST))[0])
    rows = runner.run({name: [0] for name in (*EXPERIMENTS, "own", *PARTIAL_LESIONS)})
    cells, _, notes, _ = read_behaviour(write_table(SIMULATED_ANIMALS))
    experiments = split_experiments(rows, "mean", cells)
    table = np.linspace(0, 1, 2 * 8 * 4 * 8).reshape(2, 8, 4, 8)
    fit = fit_behaviour(experiments["behaviour"], table, FixedParameters(), 0, bootstrap_count=20)
    section = Section(tmp_path)
    write_section(section, settings, 0, experiments, notes, fit)
    assert section.conclusion["sentence"].startswith(
        "In your 6 animals, discrimination d of sham minus _lesion is 0.00 in $x^$"
    )
    assert section.conclusion["user_data"]
    assert section.blocks[0]["text"] == "Your animals"
    text = str([block.get(key) for block in section.blocks for key in ("text", "items", "caption", "rows", "label")])
    for sentence in (
        "lost (no <b>)",
        "animals therefore do not show the pattern of Cowell et al.",
        "type III",
        "On your list mine, mean d is",
        "not identifiable from the data",
        "Partial lesions",
        "than the sample loses in 0 of 1 seed.",
        "interference_rate 0.0 instead of 0.05",
    ):
        assert sentence in text
    assert "published F values" not in text
    assert not re.search(r"\bnan\b", text)
    (slider,) = (block for block in section.blocks if block["kind"] == "slider")
    assert [frame["label"] for frame in slider["frames"]] == ["0 interfering objects", "1 interfering object"]


def test_check_describes_the_users_tables(write_table):
    files = {"stimuli": write_table(ONE_LIST, "lists.csv"), "behaviour": write_table(SIMULATED_ANIMALS)}
    text = "\n".join(describe_input(Config(perirhinal=files | {"fit": True})))
    for part in (
        "1 pair in 1 list: 'mine'",
        "3 sham and 3 _lesion",
        "4 parameters from 4 group means",
        "lost (no <b>)",
    ):
        assert part in text


def test_claims_and_code_agree_on_measures_and_published_values(simulate):
    claims = yaml.safe_load((ROOT / "config/claims.yaml").read_text(encoding="utf-8"))["perirhinal"]["claims"].values()
    measured = {*compute_measures(simulate(seed_count=1, grid_size=16)), "rat_deficit"}
    assert {claim["measure"] for claim in claims if "measure" in claim} == measured
    numbers = [float(claim["published"]) for claim in claims if claim["rule"] == "number"]
    assert numbers == pytest.approx(list(published.F_VALUES.values()))


@pytest.mark.parametrize(
    ("effects", "ending"),
    [
        ([0], "d is 0.50 in WT and 0.50 in KO; the groups do not differ significantly."),
        ([0.3], "the groups differ significantly."),
        ([0, 0.3], "is 0.00 in c0 and 0.30 in c1; this difference grows significantly."),
        ([0.3, 0], "changes significantly but does not grow."),
    ],
)
def test_the_conclusion_on_animals_follows_their_scores(effects, ending):
    noise = np.array([[-0.01, 0.01], [0, -0.01], [0.01, 0]])[:, : len(effects)]
    d = np.concatenate([0.5 + noise, 0.5 - noise - effects])[None]
    section = Mock()
    set_animal_conclusion(section, Scores(d, np.repeat(["WT", "KO"], 3), ["c0", "c1"][: len(effects)]), None)
    assert section.set_conclusion.call_args.args[0].endswith(ending)
