import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from semrepro.report.verdicts import VERDICTS

INTERFACE = {
    "claims.csv": "study, claim, statement, published, reproduced, low, high, verdict, data",
    "robustness.csv": "study, claim, parameter, value, verdict",
    "dementia/errors.csv": "activation, relearn_epochs, frequency, seed, neurons_left, level, error_percent",
    "perirhinal/scores.csv": "experiment, group, network, condition, d",
    "perirhinal/anova.csv": "experiment, effect, df1, df2, F, p, p_corrected, partial_eta_squared",
    "eeg/trials.csv": "participant, congruent, incongruent, dropped",
    "eeg/splits.csv": "outer, inner, participant, role",
    "eeg/fits.csv": "model, window, outer, inner, hidden, augmentation, l2, steps, validation_accuracy",
    "eeg/predictions.csv": "model, window, participant, trial, label, probability",
    "eeg/scores.csv": "model, window, participant, accuracy, recall, precision, auc",
}


@pytest.mark.parametrize("name", INTERFACE)
def test_each_table_has_its_documented_columns(completed, name):
    assert set(INTERFACE[name].split(", ")) <= set(pd.read_csv(completed.results / name))


def test_claims_say_what_they_rest_on(completed):
    claims = pd.read_csv(completed.results / "claims.csv", index_col="claim")
    assert set(claims["verdict"]) <= set(VERDICTS)
    assert ((claims["verdict"] == "not_testable") == (claims["data"] == "none")).all()
    untested = ["published_accuracy", "rat_behaviour", "attention_helps", "whole_beats_terminal"]
    assert set(claims.loc[untested, "verdict"]) == {"not_testable"}
    assert claims.loc["above_chance", ["verdict", "data"]].tolist() == ["inconclusive", "user"]
    assert claims.loc["delay_deficit", "data"] == "paper"


def test_a_saved_model_scores_recordings_from_the_command_line(workspace):
    model, out = workspace.results / "eeg/models/attention_gru-whole", workspace.directory / "scored.csv"
    workspace.wait_for_output(
        workspace.start("predict", model, workspace.get_recording_path(1, "eeg.vhdr"), "--out", out)
    )
    scored = pd.read_csv(out)
    assert scored["trial"].tolist() == list(range(24))
    assert scored["probability"].between(0, 1).all()
    events = workspace.get_recording_path(1, "events.tsv")
    refused = workspace.wait_for_output(
        workspace.start("predict", model, workspace.get_recording_path(1, "eeg.vhdr"), "--out", events), succeeds=False
    )
    assert "left as it is" in refused
    assert events.read_text().startswith("onset")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_opens_offline_and_both_sliders_move(completed, width):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    errors, url = [], (completed.results / "report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True, viewport={"width": width, "height": 800}).new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith(("data:", url)) or errors.append(request.url))
        page.goto(url)

        for study in ("dementia", "perirhinal"):
            slider = page.locator(f"#{study} .slider").first
            seen = set()
            for key in ("Home", "End"):
                slider.locator("input").press(key)
                seen |= {slider.locator("output").inner_text(), slider.locator(".frame:visible").inner_html()}
            assert len(seen) == 4
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert "=odd <b>one</b>" in page.locator("#eeg").inner_text()
    assert errors == []
