"""Check the preprocessed cohort before any training."""

from collections.abc import Iterable
from pathlib import Path

from semrepro.eeg.preprocessing.arrays import check_cohort, check_cohort_size
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError


def check_own_models(paths: Iterable[str]) -> None:
    """Raise `InputError` for a user's estimator that cannot be imported or constructed."""
    for path in paths:
        from semrepro.eeg.models.build import build_estimator  # scikit-learn takes a second to import

        build_estimator(path, rate=1, random_state=0)


def load_checked_cohort(
    paths: Iterable[Path], terminal: tuple[float, float] | None, contrasts: Iterable[str] = ()
) -> list[Trials]:
    """The main contrast's trials. Raises `InputError` if it or one of `contrasts` cannot be trained and tested."""
    cohort, value_count = [], 0
    for trials in map(Trials.load, paths):
        value_count += trials.data.size
        check_cohort_size(value_count)  # while loading, since a cohort far over the limit would not fit in memory
        cohort.append(trials)
    main = [trials.select_contrast(None) for trials in cohort]
    check_cohort(main, terminal)
    for name in contrasts:
        try:
            check_cohort([trials.select_contrast(name) for trials in cohort], terminal)
        except InputError as error:
            raise InputError(f"eeg.data.contrasts.{name}: {error}") from None
    return main
