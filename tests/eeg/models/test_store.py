import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from semrepro.eeg.models.store import load_model, save_model
from semrepro.errors import InputError

# Saved by earlier releases, with what they predicted then. Never regenerate them: users have such models too.
RELEASED_MODELS = sorted(Path(__file__).parent.glob("format*/*/"))
FORMAT_1 = Path(__file__).parent / "format1"
PREDICT_SCRIPT = """
import sys, numpy
from semrepro.eeg.models.store import load_model
for directory in sys.argv[2:]:
    load_model(directory)[0].predict_proba(numpy.load(sys.argv[1]))
print(sorted({"torch", "pyriemann", "mne", "numba"} & sys.modules.keys()))
"""


@pytest.fixture
def directory(tmp_path):
    save_model(*load_model(FORMAT_1 / "lda"), tmp_path / "lda")
    return tmp_path / "lda"


def edit_header(directory, **changes):
    path = directory / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
@pytest.mark.parametrize("saved", RELEASED_MODELS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_released_model_predicts_the_same_and_can_be_saved_again(saved, tmp_path):
    save_model(*load_model(saved, trust=saved.name == "own"), tmp_path)
    for model, description in (load_model(directory, trust=True) for directory in (saved, tmp_path)):
        X = np.load(FORMAT_1 / "trials.npy")
        if "estimates" in description:
            np.testing.assert_allclose(model.predict(X), description["estimates"], atol=1e-4)
        else:
            np.testing.assert_allclose(model.predict_proba(X)[:, 1], description["probabilities"], atol=1e-4)


def test_the_array_decoders_import_no_large_library():
    directories = [FORMAT_1 / name for name in ("lda", "mlp", "xdawn", "recommended", "recommended_aligned")]
    command = [sys.executable, "-c", PREDICT_SCRIPT, FORMAT_1 / "trials.npy", *directories]
    assert subprocess.run(command, check=True, capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("model", ["lda", "own"])
def test_the_files_name_no_module_of_semrepro(make_cohort, fit_model, tmp_path, model):
    save_model(fit_model(model, make_cohort(participants=2)), {}, tmp_path)
    contents = [path.read_bytes() for path in tmp_path.iterdir()]
    assert [b"semrepro" in content for content in contents] == [False, False]


def test_keeps_classes_that_are_strings(make_cohort, fit_model, tmp_path):
    cohort = make_cohort(participants=2)
    classes = np.array(["match", "nomatch"], dtype=object)[cohort.y]
    save_model(fit_model("lda", cohort._replace(y=classes)), {}, str(tmp_path))
    assert load_model(str(tmp_path))[0].score(cohort.X, classes) > 0.9


def test_a_description_is_any_dict_of_json_values(tmp_path):
    description = {"channels": ["Cz"], "preprocessing": "0.1 to 20 Hz"}
    save_model(DummyClassifier(), description, tmp_path)
    assert load_model(tmp_path, trust=True)[1] == description
    with pytest.raises(InputError, match=r"description=.* is invalid"):
        save_model(DummyClassifier(), {"channels": np.zeros(2)}, tmp_path)


def test_the_description_of_a_run_is_read_like_a_dict():
    _, description = load_model(Path(__file__).with_name("recordings_format1"))
    assert description["channels"] == description.channels


def test_any_other_estimator_is_pickled(tmp_path):
    save_model(LogisticRegression(C=3), {}, tmp_path)
    assert load_model(tmp_path, trust=True)[0].C == 3


def test_a_pickle_is_not_opened_without_trust(make_cohort, fit_model, tmp_path, monkeypatch):
    save_model(fit_model("own", make_cohort(participants=2)), {}, tmp_path)
    monkeypatch.delattr(pickle, "loads")
    for directory in (tmp_path, FORMAT_1 / "own"):
        with pytest.raises(InputError, match="--trust"):
            load_model(directory)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"format_version": 1}, "was edited"),
        ({"sha256": "0"}, "was edited"),
        ({"description": None}, "does not describe"),
        ({"description": {"note": "new"}}, "was edited"),
        ({"parameters": {"rate": 100.0, "random_state": 0}}, "was edited"),
        ({"classes": [1, 0]}, "was edited"),
        ({"estimator": "time_frequency"}, "was edited"),
        ({"comment": "new"}, "was edited"),
    ],
    ids=str,
)
def test_refuses_an_edited_header(directory, changes, message):
    edit_header(directory, **changes)
    with pytest.raises(InputError, match=message):
        load_model(directory)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_layout_of_the_header_does_not_matter(directory, encoding):
    path = directory / "model.json"
    fields = json.loads(path.read_text())
    path.write_text(json.dumps(fields, indent=8, sort_keys=True), encoding=encoding, newline="\r\n")
    assert load_model(directory)[1] == fields["description"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parameters": {"colour": 1}}, "no model that this semrepro knows"),
        ({"estimator": "semrepro.eeg.models.mlp:MLP"}, "no model that this semrepro knows"),
        ({"estimator": "builtins:dict"}, "model.pickle is missing"),
    ],
    ids=str,
)
def test_refuses_an_invalid_header_of_format_1(tmp_path, changes, message):
    directory = shutil.copytree(FORMAT_1 / "lda", tmp_path / "lda")
    edit_header(directory, **changes)
    with pytest.raises(InputError, match=message):
        load_model(directory)


def test_says_why_a_run_saved_no_model(tmp_path):
    (tmp_path / "not-saved.txt").write_text("It cannot be pickled.\n")
    with pytest.raises(InputError, match="holds no model: It cannot be pickled"):
        load_model(tmp_path)


@pytest.mark.parametrize("filename", ["model.json", "model.safetensors"])
def test_names_a_truncated_or_missing_file(directory, filename):
    path = directory / filename
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=f"{filename} is .*truncated"):
        load_model(directory)
    path.unlink()
    with pytest.raises(InputError, match=filename):
        load_model(directory)
