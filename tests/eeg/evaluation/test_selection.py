import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.selection import Selection, select_setting, tabulate_inner_fits


def make_curves(losses, accuracies):
    """Two inner folds of settings that differ in `hidden`, with a checkpoint every half epoch."""
    rows = [
        (inner, hidden, 5, 0.0, point / 2, 10 * point, loss, accuracy)
        for inner in range(2)
        for hidden in losses
        for point, (loss, accuracy) in enumerate(zip(losses[hidden], accuracies[hidden], strict=True), start=1)
    ]
    columns = ["inner", "hidden", "augmentation", "l2", "epoch", "steps", "validation_loss", "validation_accuracy"]
    return pd.DataFrame(rows, columns=columns).assign(guessing_loss=np.log(2))


TWO_SETTINGS = make_curves(
    {5: [0.7, 0.6, 0.5, 0.6], 10: [0.6, 0.4, 0.5, 0.9]}, {5: [0.5, 0.6, 0.7, 0.6], 10: [0.5, 0.6, 0.9, 0.9]}
)


def test_loss_stops_each_setting_and_accuracy_chooses_among_them():
    assert select_setting(TWO_SETTINGS) == Selection(5, 5, 0.0, 1.5)


def test_equal_accuracies_are_decided_by_loss():
    assert select_setting(make_curves({5: [0.7] * 2, 10: [0.6] * 2}, {5: [0.5] * 2, 10: [0.5] * 2})).hidden == 10


def test_training_runs_at_least_one_epoch():
    assert select_setting(make_curves({5: [0.6, 0.7, 0.8]}, {5: [0.5] * 3})).epochs == 1


def test_a_network_that_only_guesses_is_chosen_only_if_there_is_no_other():
    both = make_curves({5: [0.6932] * 2, 10: [0.71] * 2}, {5: [0.5] * 2, 10: [0.48] * 2})
    assert select_setting(both).hidden == 10
    assert select_setting(both[both.hidden == 5]).hidden == 5


def test_a_checkpoint_that_diverged_in_one_fold_is_not_chosen():
    diverged = (TWO_SETTINGS.inner == 0) & (TWO_SETTINGS.hidden == 5) & (TWO_SETTINGS.epoch >= 1.5)
    assert (
        select_setting(
            TWO_SETTINGS.assign(validation_loss=np.where(diverged, np.nan, TWO_SETTINGS.validation_loss))
        ).epochs
        == 1
    )


def test_each_inner_fit_has_a_row_with_the_steps_it_ran():
    fits = tabulate_inner_fits(TWO_SETTINGS)[["inner", "hidden", "steps", "validation_accuracy", "chosen"]]
    assert fits.to_numpy().tolist() == [
        [i, *row] for i in range(2) for row in ([5, 40, 0.7, True], [10, 40, 0.6, False])
    ]


def test_dropping_augmentation_keeps_the_number_of_passes():
    assert Selection(5, 10, 0.0, 1.5).remove_augmentation() == Selection(5, 0, 0.0, 15)
