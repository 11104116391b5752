"""The report's description of the model, its methods, and its differences from the source."""

from math import ceil

from semrepro.perirhinal.settings import (
    ENCODING_RATE,
    LIST_COUNT,
    LIST_LENGTHS,
    SESSION_DELAY,
    SESSION_TRIAL_COUNT,
    ExperimentSettings,
)
from semrepro.text import format_count, format_series

_READOUTS = {
    "mean": "the mean of its two layers' d",
    "pooled": "d of the mean of its two layers' selectivities",
    "best": "the greater of its two layers' d",
    "highest": "the d of its perirhinal layer alone",
}


def describe_model(settings: ExperimentSettings) -> list[str]:
    size = settings.grid_size
    return [
        "Cowell, Bartko, Bussey and Saksida ask why damage to perirhinal cortex harms object recognition both after "
        "a delay and when objects look alike. In their model an object is four features. A caudal layer has one "
        f"self-organising grid of {size} × {size} units for each feature, and the perirhinal layer has one grid that "
        "sees the whole object. A lesioned network has the caudal layer only.",
        "A network studies a sample object, may then see interfering objects, and is shown the sample and a novel "
        "object. Its selectivity for an object is the share of a grid's activation that lies at the peak. Its score "
        "is d = (f − n) / (f + n), from its selectivity f for the familiar sample and n for the novel object, so 0 "
        "means that it cannot discriminate them. One seed is one whole experiment, with new objects and "
        f"{settings.networks} new networks per group.",
    ]


def list_differences(settings: ExperimentSettings, *, has_animals: bool) -> list[str]:
    differences = [
        "Cowell et al. give no parameters. The defaults are those of the first author's published program, and the "
        "model is written anew from its equations.",
        "Their table of difficulty levels is missing from our copy of the source. We take the four levels to be 0, 1, "
        "2 and 3 features shared between the sample and the novel object.",
        "Their objects are not given, so each seed draws its own. F depends strongly on the objects and on whether "
        "networks share them, so a published F is judged against the spread over seeds.",
        "They mention no correction for sphericity. We decide on Greenhouse–Geisser corrected p values.",
    ]
    changes = [
        f"{key} {getattr(settings, key)} instead of {default}"
        for key, default in ExperimentSettings()
        if key not in {"seeds", "lesion_fractions"} and getattr(settings, key) != default
    ]
    if changes:
        differences.append(f"This run departs from the published model. It uses {'; '.join(changes)}.")
    consequence = "can be tested only on your animals" if has_animals else "cannot be tested"
    return [*differences, f"The data of their rats are not public, so the claim about animals {consequence}."]


def describe_methods(settings: ExperimentSettings) -> str:
    size, seeds = settings.grid_size, settings.seeds
    stimuli = "all networks saw the same pairs" if settings.shared_stimuli else "each network saw its own pairs"
    return (
        f"Objects had four features of two values, each drawn from {settings.levels} levels between 0.05 and 0.95. "
        f"Each feature was fed to one caudal Kohonen grid and the whole object to a perirhinal grid, all {size} × "
        f"{size} tori; lesioned networks lacked the perirhinal grid. Grids were pretrained on 100 random objects and "
        f"then perturbed with noise. A sample was encoded for {format_count(settings.encoding_cycles, 'cycle')} "
        f"(learning rate {ENCODING_RATE}, neighbourhood width {settings.width:g}), and each interfering object for "
        f"one cycle (rate {settings.interference_rate:g}). Discrimination was d = (f − n) / (f + n), where f and n "
        "are the shares of activation in the 3 × 3 units around the winner for the sample and the novel object. An "
        f"intact network's score was {_READOUTS[settings.readout]}. Delays were {format_series(settings.delays)} "
        "interfering objects; for difficulty, the two objects shared 0 to 3 features at no delay. These two "
        "experiments were repeated with single features in the perirhinal layer. List length was tested with "
        f"{LIST_COUNT} lists each of {format_series(LIST_LENGTHS)} objects, and repetition in sessions of "
        f"{SESSION_TRIAL_COUNT} trials with {SESSION_DELAY} interfering objects each. Each group had "
        f"{settings.networks} networks, and within a seed {stimuli}. Each experiment was run with "
        f"{format_count(seeds, 'seed')} (the sessions with {ceil(seeds / 2)}), and each seed was analysed by a mixed "
        "ANOVA with group between networks and condition within, with type III sums of squares and the "
        "Greenhouse–Geisser correction."
    )
