"""The animals here are simulated for the tests."""

import pandas as pd
import pytest
from scipy import stats

from semrepro.errors import InputError
from semrepro.perirhinal import limits
from semrepro.perirhinal.behaviour import read_behaviour
from semrepro.perirhinal.evidence import make_animal_evidence
from semrepro.perirhinal.scores import Scores

# In tenths, the example that tests/stats/test_anova.py works by hand.
ANIMALS = {
    "3,Lésion": [4, 1, 4],
    "01,Sham": [3, 4, 5],
    "4,Lésion": [2, 2, 2],
    "2,Sham": [-1, 2, 5],
    "5,Lésion": [0, 3, 0],
}
CELLS = [
    (f"{animal},{condition}", tenths)
    for animal, scores in ANIMALS.items()
    for condition, tenths in zip(["low", "mid", "high"], scores, strict=True)
]
CLEAN = "subject,group,condition,d\n" + "".join(f"{cell},{tenths / 10}\n" for cell, tenths in CELLS)
TIMES = "subject,group,condition,familiar,novel\n" + "".join(f"{cell},{10 - d},{10 + d}\n" for cell, d in CELLS)


def test_anova_of_a_table_matches_the_worked_example(write_table):
    animals = Scores.from_animals(read_behaviour(write_table(CLEAN)).cells)
    assert animals.group_names == ["Sham", "Lésion"]
    assert animals.conditions == ["low", "mid", "high"]
    assert animals.anovas["F"].tolist() == pytest.approx([0.9, 1.8, 1.8])
    assert animals.get_effect("interaction", "p_corrected") == pytest.approx(stats.f.sf(1.8, 1.6, 4.8))
    assert animals.deficit[0] == pytest.approx([-0.1, 0.1, 0.3])


@pytest.mark.parametrize(
    "text",
    [
        TIMES,
        CLEAN.replace("d\n", "d\n,-,-,-\n", 1) + "2,Ｓｈａｍ,low,#DIV/0!\n",
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeffStudy 3\n\n" + CLEAN.replace("subject,group", "Subject, GROUP").replace("\n", "\r\n,,,\r\n"),
        CLEAN.replace("Sham,mid", "sham ,MID"),
        TIMES.replace("familiar,novel", "Familiar (sec),Novel [s]"),
        CLEAN + "Mean Sham,Sham,low,0.1\nSD,Sham,low,0.2\nAverage of rats,,,0.2\n",
        CLEAN + ",Sham mean,low,0.1\n,Total,,3.6\nScored blind\n",
        CLEAN + "3,Lésion,Mean,0.3\n01,Sham,Mean,0.4\n",
    ],
)
def test_other_forms_give_the_same_cells(write_table, text):
    pd.testing.assert_frame_equal(read_behaviour(write_table(text)).cells, read_behaviour(write_table(CLEAN)).cells)


def test_repeated_trials_are_scored_singly_and_averaged(write_table):
    cells, _, notes, _ = read_behaviour(write_table(TIMES + "01,Sham,low,25,75\n01,Sham,low,0,0\n"))
    assert cells.iloc[0].tolist() == ["01", "Sham", "low", pytest.approx(0.4), 2]
    assert "averaged" in notes[-2]
    assert "'01 in low'" in notes[-1]


@pytest.mark.parametrize("third", ["", "R9,Sham,mid,NA\n"])
def test_an_animal_with_a_missing_cell_is_named(write_table, third):
    cells, excluded, notes, _ = read_behaviour(write_table(CLEAN + "R9,Sham,low,0.1\nR9,Sham,high,0.2\n" + third))
    assert "R9" not in set(cells["subject"])
    assert excluded.to_numpy().tolist() == [["R9", "Sham", "mid"]]
    assert "R9 (no mid)" in notes[-1]


def test_control_group_and_order_can_be_set(write_table):
    path = write_table(CLEAN.replace("Sham", "+/+").replace("Lésion", "-/-").replace("low", "0.50"))
    animals = Scores.from_animals(read_behaviour(path, "-/-", ["High", "mid", "0.5"]).cells)
    assert (animals.group_names, animals.conditions) == (["-/-", "+/+"], ["high", "mid", "0.50"])
    assert animals.deficit[0] == pytest.approx([-0.3, -0.1, 0.1])


@pytest.mark.parametrize(("order", "holds"), [(None, 1), (["hard", "easy"], 0)])
def test_the_claim_follows_the_direction_of_the_deficit(write_table, order, holds):
    rows = [
        f"{group}{rat},{group},{condition},{d + noise * rat}\n"
        for group, hard in (("PRh", 0.0), ("controls", 0.4))
        for rat in range(20)
        for condition, d, noise in (("easy", 0.5, 0.002), ("hard", hard, -0.001))
    ]
    cells = read_behaviour(write_table("subject,group,condition,d\n" + "".join(rows)), None, order).cells
    assert make_animal_evidence(cells, False).to_numpy().tolist() == [["", "", "rat_deficit", "user", holds]]
    left_out = make_animal_evidence(cells, True).query("parameter == 'animal_left_out'")
    assert left_out["x"].tolist() == [holds] * 30


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("subject", "rat"), {}, "no column 'subject'. Found 'rat'"),
        (TIMES.replace("novel", "new"), {}, "no scores"),
        (CLEAN + "2,Sham,low,high\n", {}, "line 17.*'high' is not a number"),
        (TIMES + "2,Sham,low,-1,4\n", {}, "line 17.*negative"),
        (CLEAN + ",Sham,low,0.1\n", {}, "line 17: subject is empty"),
        (CLEAN + "3,Sham,low,0.1\n", {}, "line 17: subject is '3'.*groups 'Lésion', 'Sham'"),
        (CLEAN.replace("Sham", "A"), {}, "perirhinal.control_group"),
        (CLEAN.replace("Lésion", "Control"), {}, "perirhinal.control_group"),
        (CLEAN.replace("Lésion", "Sham"), {}, "only the group"),
        (CLEAN.replace("condition", "delay"), {}, "line 3: subject is '3'.*perirhinal.columns"),
        (CLEAN, {"columns": {"group": "Treatment"}}, "no column 'Treatment', which perirhinal.columns names"),
        (TIMES.replace("familiar,novel", "familiar (s),novel (ms)"), {}, "'novel' is in ms but 'familiar' in s"),
        (CLEAN, {"control_group": "shm"}, "no 'shm'.*Found 'Lésion', 'Sham'"),
        (CLEAN, {"condition_order": ["low", "high"]}, "must name each"),
        (CLEAN.replace("2,Sham,mid,0.2\n", ""), {}, "'Sham' has 1 animal.*lack a condition: '2'"),
        (CLEAN + "".join(f"2,Sham,c{number},0\n" for number in range(100)), {}, "limit is 100"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(write_table, text, options, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_behaviour(write_table(text), **options)


def test_too_many_rows_are_refused(write_table, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BEHAVIOUR_ROW_COUNT", 10)
    with pytest.raises(InputError, match="15 rows, and the limit is 10"):
        read_behaviour(write_table(CLEAN))


def test_rows_that_are_left_out_and_an_inferred_encoding_are_announced(tmp_path):
    (tmp_path / "rats.csv").write_text(CLEAN + "Total,,,3.6\n", encoding="cp1252")
    encoding, rows = read_behaviour(tmp_path / "rats.csv").notices
    assert "Windows-1252" in encoding
    assert rows.endswith("left out: 17.")


def test_labels_that_resemble_statistics_are_data(write_table):
    text = (
        CLEAN.replace("Lésion", "total").replace("mid", "average").replace("\n01,", "\nMax,").replace("\n2,", "\nSD 2,")
    )
    assert len(read_behaviour(write_table(text)).cells) == len(CELLS)


def test_configured_times_take_precedence_over_a_column_called_d(write_table):
    text = TIMES.replace("\n", ",9\n").replace("subject,group,condition,familiar,novel,9", "Rat,group,condition,A,B,d")
    cells = read_behaviour(write_table(text), columns={"subject": "rat", "familiar": "A", "novel": "B"}).cells
    pd.testing.assert_frame_equal(cells, read_behaviour(write_table(CLEAN)).cells)


def test_one_condition_gets_the_one_way_test_and_no_verdict(write_table):
    rows = "".join(f"{animal},{scores[0] / 10}\n" for animal, scores in ANIMALS.items())
    cells = read_behaviour(write_table("subject,group,d\n" + rows)).cells
    expected = stats.f_oneway([0.3, -0.1], [0.4, 0.2, 0])
    assert Scores.from_animals(cells).anovas[["F", "p"]].to_numpy().tolist() == [pytest.approx(list(expected))]
    assert make_animal_evidence(cells, True).empty


def test_a_labs_export_needs_only_its_column_names(reference_data):
    path = reference_data / "behaviour/rats-object-recognition.csv"
    animals = Scores.from_animals(read_behaviour(path, columns={"subject": "RatID", "group": "Treatment"}).cells)
    assert animals.compute_means().ravel() == pytest.approx([0.088, 0.150], abs=5e-4)
    assert animals.anovas[["df1", "df2", "F"]].to_numpy().ravel() == pytest.approx([1, 26, 0.297], abs=5e-4)
