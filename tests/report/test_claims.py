import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.bundled_files import CONFIG
from semrepro.errors import InputError
from semrepro.report.catalog import read_catalog
from semrepro.report.headline import format_reversals, format_tally

ABOVE_CHANCE, AT_CHANCE, SOMETIMES = [9, 11], [-9, 9], [1, 1, 1, 0]
DIFFERENCE = {"rule": "difference"}
UNSTATED = {"leak": "ReLU leak", "bias": "ReLU biases"}


def format_headline(claims):
    return format_tally(list(claims.itertuples()), "headline")


def test_each_variation_is_decided_by_the_same_rule(decide):
    claims, robustness = decide({"a": {}, "b": {}}, ({"a": 1, "b": 1}, "paper"), ({"a": 0}, "paper", "leak", "0.1"))
    assert claims.verdict.tolist() == ["reproduced", "reproduced"]
    assert robustness[["claim", "parameter", "value", "verdict"]].to_numpy().tolist() == [
        ["a", "leak", "0.1", "not_reproduced"]
    ]


@pytest.mark.parametrize(
    ("fields", "data", "category"),
    [
        ({"kind": "calibration", "note": "Why."}, "paper", "calibration"),
        ({"kind": "calibration", "note": "Why."}, "simulated", "calibration"),
        ({"kind": "calibration", "note": "Why."}, "user", "user"),
        ({"kind": "implied", "note": "Why."}, "paper", "implied"),
        ({"kind": "unasserted", "note": "Why."}, "paper", "unasserted"),
        ({"source": "beyond"}, "paper", "beyond"),
        ({}, "simulated", "simulated"),
        ({}, "user", "user"),
        ({"rule": "untestable", "reason": "Why."}, "paper", "not_testable"),
    ],
)
@pytest.mark.parametrize("outcome", [0, SOMETIMES, 1, float("nan")])
def test_only_independent_claims_on_the_original_design_enter_the_headline(decide, fields, data, category, outcome):
    claims, _ = decide({"a": {}, "b": {}, "other": fields}, ({"a": 1, "b": 0}, "paper"), ({"other": outcome}, data))
    assert format_headline(claims) == (
        "Of 2 independent published claims tested on the original designs, 1 is reproduced and 1 is not reproduced."
    )
    assert claims.category[2] == (category if outcome == outcome else "not_testable")


def test_a_run_on_a_users_data_has_no_headline_and_no_calibration(decide):
    claims, _ = decide({"a": {}, "b": {"kind": "calibration", "note": "Calibrated."}}, ({"a": 1, "b": 1}, "user"))
    assert format_headline(claims) == ""
    assert claims.note.tolist() == ["", ""]


def test_cross_validated_evidence_needs_a_larger_effect(decide):
    run = ({"a": [-0.4, 1.6]}, "user")
    assert decide({"a": DIFFERENCE}, run, cross_validated=False)[0].verdict[0] == "reproduced"
    assert decide({"a": DIFFERENCE}, run, cross_validated=True)[0].verdict[0] != "reproduced"


@pytest.mark.parametrize(
    ("controls", "verdict"),
    [({}, "reproduced"), ({"eyes": ABOVE_CHANCE}, "reproduced"), ({"eyes": AT_CHANCE}, "inconclusive")],
)
def test_a_confound_decides_the_verdict_in_every_variation(decide, controls, verdict):
    claims, robustness = decide(
        {"a": DIFFERENCE},
        ({"a": ABOVE_CHANCE} | controls, "user"),
        ({"a": ABOVE_CHANCE}, "user", "noise", "1"),
        controls={"eyes": "The eyes explain it."},
    )
    assert [*claims.verdict, *robustness.verdict] == [verdict] * 2
    assert claims.basis[0].startswith("The eyes explain it.") == (verdict == "inconclusive")


@pytest.mark.parametrize(("attention", "verdict"), [(ABOVE_CHANCE, "reproduced"), ([-1, 1], "not_reproduced")])
def test_a_claim_is_inconclusive_while_its_requirement_is_not_reproduced(decide, attention, verdict):
    claims, robustness = decide(
        {"decodes": DIFFERENCE, "attention": DIFFERENCE | {"requires": "decodes"}},
        ({"decodes": AT_CHANCE, "attention": attention}, "simulated"),
        ({"decodes": ABOVE_CHANCE, "attention": attention}, "simulated", "noise", "1"),
    )
    assert claims.verdict[1] == "inconclusive"
    assert robustness.verdict.tolist() == ["reproduced", verdict]


@pytest.mark.parametrize(("data", "verdict"), [("simulated", "not_testable"), ("user", "reproduced")])
def test_a_claim_can_be_untestable_on_one_kind_of_data(decide, data, verdict):
    fields = {"untestable_on": {"simulated": "It is false by construction."}}
    claims, robustness = decide({"a": fields}, ({"a": 1}, data), ({"a": 1}, data, "noise", "1"))
    assert claims.verdict[0] == verdict
    assert robustness.empty == (verdict == "not_testable")


def test_a_verdict_names_the_unstated_settings_that_change_it(decide):
    variations = [(1, "leak", "0.01"), (1, "leak", "0.1"), (SOMETIMES, "bias", "True"), (1, "seed", "2")]
    variations += [(1, "bias", "2"), (1, "grid", "leak=0.5")]
    runs = [({"a": outcome, "b": 1}, "paper", *labels) for outcome, *labels in variations]
    claims, _ = decide({"a": {}, "b": {}}, ({"a": 0, "b": 1}, "paper"), *runs, unstated=UNSTATED)
    assert claims.sensitivity.tolist() == [
        "It is reproduced with ReLU leak = 0.01 or 0.1, or with ReLU biases = 2. "
        "It is inconclusive with ReLU biases = True.",
        "",
    ]
    assert format_reversals(list(claims.itertuples())) == (
        "1 of these verdicts reverses under an unstated setting (ReLU leak, ReLU biases)."
    )


@given(st.permutations(["leak=0.1", "leak=0.1; bias=True", "bias=True", "bias=True; leak=0.5", "leak=0.5"]))
def test_joint_draws_name_the_setting_behind_a_change(decide, draws):
    runs = [({"a": "leak=0.1" in draw}, "paper", "joint", draw) for draw in draws]
    claims, _ = decide({"a": {}}, ({"a": 0}, "paper"), *runs, unstated=UNSTATED)
    assert claims.sensitivity[0] == "It is reproduced in 2 of 5 joint draws, most often with ReLU leak = 0.1."


def test_the_catalog_lists_the_dependent_claims_apart():
    kinds = {
        claim.name: claim.kind for study in read_catalog(CONFIG / "claims.yaml").values() for claim in study.claims
    }
    calibrations = ["table1_linear_relearn_level4", "table1_relu_relearn_level4", "above_chance"]
    assert {kinds[name] for name in calibrations} == {"calibration"}
    assert kinds["coordinate_errors_first"] == kinds["superordinate_errors"] == "implied"
    assert kinds["cross_category_before_superordinate"] == "unasserted"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("rule: pattern", "'a' needs a measure"),
        ("rule: pattern, measure: m, kind: implied", "'a' needs a note"),
        ("rule: pattern, measure: m, requires: b", "'b', which is not an earlier claim"),
        ("rule: pattern, mesure: m", "Did you mean 'measure'"),
        ("rule: [", "not valid YAML"),
    ],
)
def test_an_invalid_catalog_is_refused(tmp_path, fields, message):
    path = tmp_path / "claims.yaml"
    path.write_text("study: {title: T, source: S, claims: {a: {title: T, statement: S, " + fields + "}}}")
    with pytest.raises(InputError, match=message):
        read_catalog(path)
