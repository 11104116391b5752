"""The perirhinal rules that only a user's tables reach. The animals here are simulated."""

import subprocess
import sys

import pandas as pd
import yaml

from semrepro.bundled_files import ROOT

ANIMALS = "Rat;group;condition;d\n" + "".join(
    f"{group}{index};{group};{condition};{mean + index / 100}\n"
    for group, means in {"sham": (0.5, 0.3), "lesion": (0.48, 0.1)}.items()
    for index in range(3)
    for condition, mean in zip(("short", "long"), means, strict=True)
)
STIMULI = "condition,pair,role,x1,x2,x3,x4,x5,x6,x7,x8\nmine,1,sample" + ",0.1" * 8 + "\nmine,1,novel" + ",0.9" * 8


def test_a_users_animals_and_stimuli_give_their_tables_and_the_fit(tmp_path):
    (tmp_path / "rats.csv").write_text(ANIMALS + "Mean;;;0.3\n", encoding="utf-16")
    (tmp_path / "objects.csv").write_text(STIMULI)
    sizes = {"seeds": 1, "networks": 2, "grid_size": 8, "delays": [0, 10], "lesion_fractions": [0.5]}
    tables = {"behaviour": "rats.csv", "columns": {"subject": "Rat"}, "stimuli": "objects.csv"}
    fit = {"fit": True, "fit_fixed": {"interferers": {"short": 0}}}
    (tmp_path / "lab.yaml").write_text(yaml.safe_dump({"studies": ["perirhinal"], "perirhinal": sizes | tables | fit}))
    paths = [f"results/perirhinal/{name}.csv" for name in ("scores", "anova", "fit")]
    options = ["-s", ROOT / "Snakefile", "-c1", "--configfile", "lab.yaml"]
    subprocess.run([sys.executable, "-m", "snakemake", *paths, *options], cwd=tmp_path, check=True)
    scores, anova, parameters = (pd.read_csv(tmp_path / path) for path in paths)
    assert {"own", "delay_lesion"} <= set(scores["experiment"])
    assert anova.loc[anova["experiment"] == "behaviour", "df2"].tolist() == [4, 4, 4]
    assert parameters["parameter"].tolist() == ["encoding_cycles", "interferers:long", "lesion_fraction:lesion"]
