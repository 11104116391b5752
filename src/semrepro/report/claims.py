"""Decides every claim, in the main run and in each variation."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import pandas as pd

from semrepro.evidence import get_item_variance
from semrepro.report.catalog import Claim, DataKind, StudyClaims
from semrepro.report.sensitivity import Variant, assess_sensitivity
from semrepro.report.verdicts import (
    INCONCLUSIVE,
    NOT_TESTABLE,
    REPRODUCED,
    Decision,
    decide_difference,
    decide_number,
    decide_pattern,
)

CLAIM_COLUMNS = ["study", "claim", "statement", "published", "reproduced", "low", "high", "verdict", "data"]
CLAIM_COLUMNS += ["title", "source", "rule", "percentile", "basis", "category", "note", "sensitivity", "reversed_by"]
ROBUSTNESS_COLUMNS = ["study", "claim", "parameter", "value", "verdict", "reproduced", "low", "high"]

type Measures = Mapping[str, pd.DataFrame]
"""One run's rows of the evidence, by measure."""


def decide_claims(
    catalog: Mapping[str, StudyClaims], evidence: Mapping[str, pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of claims.csv and robustness.csv, from each study's `make_evidence_table`.

    NaN values are ignored. An optional column `cross_validated` marks scores whose models shared training data.
    """
    claim_rows, robustness_rows = [], []
    for study, source in catalog.items():
        runs = _group_by_run(evidence[study])
        main = runs.pop(("", ""), {})
        decisions = _decide_run(source, main, main)
        varied = {variation: _decide_run(source, measures, main) for variation, measures in runs.items()}
        for claim in source.claims:
            decision, key = decisions[claim.name], {"study": study, "claim": claim.name}
            data = "none" if decision.verdict == NOT_TESTABLE else _get_data_kind(main[claim.measure])
            variants = [
                Variant(*variation, varied[variation][claim.name])
                for variation, measures in runs.items()
                if data != "none" and _is_measured(claim, measures)
            ]
            sensitivity = assess_sensitivity(decision.verdict, variants, source.unstated)
            classification = {"data": data} | _classify_claim(claim, data)
            claim_rows.append(key | claim.model_dump() | classification | asdict(decision) | asdict(sensitivity))
            robustness_rows += [key | variant._asdict() | asdict(variant.decision) for variant in variants]
    return pd.DataFrame(claim_rows, columns=CLAIM_COLUMNS), pd.DataFrame(robustness_rows, columns=ROBUSTNESS_COLUMNS)


def _group_by_run(evidence: pd.DataFrame) -> dict[tuple[str, str], Measures]:
    return {
        (str(parameter), str(value)): {str(measure): rows for measure, rows in run.groupby("measure", sort=False)}
        for (parameter, value), run in evidence.dropna(subset="x").groupby(["parameter", "value"], sort=False)
    }


def _get_data_kind(rows: pd.DataFrame) -> DataKind:
    return rows["data"].iloc[0]


def _is_measured(claim: Claim, measures: Measures) -> bool:
    return claim.rule != "untestable" and {claim.measure, claim.rare or claim.measure} <= measures.keys()


def _decide_run(source: StudyClaims, measures: Measures, main: Measures) -> dict[str, Decision]:
    """Each claim's decision in one run. A control or a required claim that it lacks is taken from the `main` run."""
    measures = {**main, **measures}
    confounds = [
        sentence
        for control, sentence in source.controls.items()
        if control in measures and _decide_scores(measures[control]).verdict != REPRODUCED
    ]
    titles, decisions = {claim.name: claim.title for claim in source.claims}, dict[str, Decision]()
    for claim in source.claims:
        decision = _apply_rule(claim, measures)
        if decision.verdict == REPRODUCED and confounds:
            decision = replace(decision, verdict=INCONCLUSIVE, basis=" ".join([*confounds, decision.basis]))
        elif decision.verdict != NOT_TESTABLE and claim.requires and decisions[claim.requires].verdict != REPRODUCED:
            basis = f"It can be decided only if “{titles[claim.requires]}” is reproduced. {decision.basis}"
            decision = replace(decision, verdict=INCONCLUSIVE, basis=basis)
        decisions[claim.name] = decision
    return decisions


def _decide_scores(rows: pd.DataFrame) -> Decision:
    cross_validated = "cross_validated" in rows and bool(rows["cross_validated"].eq(True).any())
    return decide_difference(
        rows["x"].to_numpy(), cross_validated=cross_validated, item_variance=get_item_variance(rows)
    )


def _apply_rule(claim: Claim, measures: Measures) -> Decision:
    if not _is_measured(claim, measures):
        return Decision(NOT_TESTABLE, claim.reason or "This run does not measure it.")
    rows = measures[claim.measure]
    if reason := claim.untestable_on.get(_get_data_kind(rows)):
        return Decision(NOT_TESTABLE, reason)
    if claim.rule == "pattern":
        return decide_pattern(rows["x"].to_numpy(), measures[claim.rare]["x"].to_numpy() if claim.rare else None)
    return decide_number(rows["x"].to_numpy(), claim.published) if claim.rule == "number" else _decide_scores(rows)


def _classify_claim(claim: Claim, data: str) -> dict[str, str]:
    """The claim's `category`, one of `headline.CATEGORY_TITLES`, and its `note`."""
    if data == "none":
        return {"category": "not_testable", "note": ""}
    if claim.kind == "calibration":  # nothing was calibrated on a user's data
        return {"category": "user", "note": ""} if data == "user" else {"category": "calibration"}
    if data != "paper":
        return {"category": data}
    if claim.source == "beyond":
        return {"category": "beyond"}
    return {"category": "headline" if claim.kind == "independent" else claim.kind}
