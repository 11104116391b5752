import numpy as np
import pytest

from semrepro.errors import InputError


@pytest.mark.parametrize(("effect", "low", "high"), [(8, 0.5, 1), (0, -0.15, 0.15)])
def test_recovers_a_planted_graded_effect_and_no_other(simulate_cohort, fit_model, effect, low, high):
    cohort = simulate_cohort(12, effect=effect, graded=True)
    training, test = cohort["terminal"]._replace(y=cohort["cloze"]).split_participants(7)
    model = fit_model("regression", training)
    assert (
        low
        < np.mean(
            [np.corrcoef(model.predict(participant.X), participant.y)[0, 1] for participant in test.list_participants()]
        )
        < high
    )
    assert model.score(test.X, test.y) > (0.2 if effect else -0.02)


def test_estimates_are_in_the_units_of_the_target(make_cohort, fit_model):
    training, test = make_cohort().split_participants(5)
    plain, rescaled = (fit_model("regression", training._replace(y=y)) for y in (training.y, 1000 - 100 * training.y))
    np.testing.assert_allclose(rescaled.predict(test.X), 1000 - 100 * plain.predict(test.X), atol=0.01)


@pytest.mark.parametrize("value", [np.nan, 1.0])
def test_refuses_a_missing_or_constant_target(make_cohort, fit_model, value):
    cohort = make_cohort()
    with pytest.raises(InputError, match="graded target"):
        fit_model("regression", cohort._replace(y=np.full(len(cohort.y), value)))
