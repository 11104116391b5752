import re

import numpy as np
import pytest
from PIL import Image

from semrepro.report.catalog import Source
from semrepro.report.page import SectionFiles, render_page
from semrepro.report.section import Section
from semrepro.report.style import create_subplots
from semrepro.report.summary import format_conclusion, format_summary

SOURCES = {name: Source(title=name, source="A source", unstated={"leak": "ReLU leak"}) for name in ("study", "lab")}


def make_figure(label="label"):
    figure, axis = create_subplots(width=2, height=1)
    axis.bar([label], [1])
    return figure


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    files = {}
    for name in (*SOURCES, "sweep"):
        directory = tmp_path_factory.mktemp(name)
        section = Section(directory)
        if name == "sweep":
            section.add_heading("Parameter sweep")
        else:
            section.set_conclusion(f"The {name} <b>result</b>.", [f"A {name} detail."], user_data=name == "lab")
            section.set_key_figure("key", make_figure(), f"The {name} figure.")
        section.save(directory / "section.json")
        files[name] = SectionFiles(directory / "section.json", directory)
    return files


@pytest.fixture(scope="module")
def tables(decide):
    claims = {"holds": {}, "fails": {}, "fitted": {"kind": "calibration", "note": "It was fitted."}, "absent": {}}
    variations = [({"holds": 1, "fails": leak == 1}, "paper", "leak", str(leak)) for leak in (1, 2, 3)]
    return decide(claims, ({"holds": 1, "fails": 0, "fitted": 1}, "paper"), *variations, unstated={"leak": "ReLU leak"})


def test_the_terminal_opens_with_the_users_result_and_names_the_reversing_setting(files, tables):
    summary = format_summary(list(tables[0].itertuples()), {name: files[name].section for name in SOURCES})
    assert summary.startswith(format_conclusion("lab", files["lab"].section))
    assert [line for line in summary.splitlines() if line] == [
        "lab: The lab <b>result</b>.",
        "  A lab detail.",
        "study: The study <b>result</b>.",
        "  A study detail.",
        "Of 2 independent published claims tested on the original designs, 1 is reproduced and 1 is not reproduced. "
        "1 of these verdicts reverses under an unstated setting (ReLU leak).",
        "  Not reproduced: Title of fails. It is reproduced with ReLU leak = 1.",
        "claims.csv and the report list 2 further claims.",
    ]


def test_the_page_opens_with_conclusions_and_keeps_the_other_claims_below(files, tables):
    page = render_page(*tables, SOURCES, files, 0, "")
    header, main = page.split("<body>")[1].split("</header>")
    expected_order = ["The lab &lt;b&gt;result", "The lab figure.", "Of 2 independent", "The study &lt;b&gt;result"]
    assert sorted(expected_order, key=header.index) == expected_order
    assert header.count("<img") == 2
    assert "Title of fitted" not in header
    assert "It was fitted." in main
    assert "<h2>Parameter sweep</h2>" in main
    for part in (header, main):
        assert "It is reproduced with ReLU leak = 1." in part
        assert not re.search(r">\s*\d+/\d+\s*<", part)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("label", "similar_label"), [("損傷", "対照"), ("손상", "대조")])
def test_non_latin_labels_get_their_own_glyphs(tmp_path, label, similar_label):
    section = Section(tmp_path)
    section.add_figure("first", make_figure(label), "")
    section.add_figure("second", make_figure(similar_label), "")
    first, second = (np.asarray(Image.open(tmp_path / f"{name}.png")) for name in ("first", "second"))
    assert (first != second).any()
    assert section.notices == []


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_character_that_no_font_has_is_reported(tmp_path):
    section = Section(tmp_path)
    section.add_figure("labels", make_figure("\U00018b00"), "A caption.")  # Khitan small script
    assert "Install a font" in section.notices[0]
    assert section.notices[0] in section.blocks[0]["caption"]
