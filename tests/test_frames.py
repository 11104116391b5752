import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from semrepro.io.frames import load_frame, save_frame, write_csv


@given(st.lists(st.tuples(st.sampled_from(["001", "NA", "", "é=1"]), st.floats(), st.integers(-9, 9)), min_size=1))
def test_a_stored_table_comes_back_exactly(tmp_path_factory, rows):
    file, frame = tmp_path_factory.mktemp("frames") / "table.npz", pd.DataFrame(rows, columns=["file", "x", "n"])
    save_frame(frame, file)
    pd.testing.assert_frame_equal(load_frame(file), frame, check_exact=True)


def test_no_text_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"=name": ["=1+1", "@x", "-2+3", "-2.5", "a=b"], "x": -1.0}), tmp_path / "table.csv")
    lines = (tmp_path / "table.csv").read_text().splitlines()
    assert lines == ["'=name,x", "'=1+1,-1", "'@x,-1", "'-2+3,-1", "-2.5,-1", "a=b,-1"]
