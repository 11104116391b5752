import math

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.errors import InputError
from semrepro.io import rows
from semrepro.io.tables import (
    convert_frame,
    find_row_number_columns,
    find_summary_labels,
    get_unit,
    parse_numbers,
    read_table,
)

COLUMNS = ("subject", "group", "d")
CLEAN = "subject,group,d\nZoé,sham,0.5\n007,lesion,-1.25\nNA,sham,\n"


@pytest.fixture
def write_file(tmp_path):
    def save(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def assert_is_clean_table(path):
    table = read_table(path, COLUMNS)
    assert list(table.columns) == list(COLUMNS)
    assert list(table["subject"]) == ["Zoé", "007", "NA"]
    assert list(parse_numbers(table, "d", path)) == pytest.approx([0.5, -1.25, math.nan], nan_ok=True)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " | "),
        CLEAN.replace("0.5", '"0,5"').replace("-1.25", '"−1,25"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Rats, spring; second batch\nGroup:,all\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("subject,group,d", " SUBJECT , Gróup ,D"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("007", "subject,group,d\n007"),
        CLEAN.replace("sham,\n", "sham,NA\n").replace(",", " "),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("Zoé", "\u200bZoé\u00a0"),
        CLEAN.replace("sham,\n", "sham,-\n"),
        CLEAN.replace("sham,\n", "sham,–\n"),
        CLEAN.replace("group,d", "Group [name],D (%)"),
        CLEAN.replace("group,d", "group,d\n,,(%)"),
    ],
)
def test_saved_forms_give_the_clean_table(write_file, content):
    assert_is_clean_table(write_file(content))


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Rats"], [], ["Subject", "Group", "D"], ["Zoé", "a", 0.5], ["007", "b", "-1,25"], ["NA", "a"]]:
        sheet.append(row)
    book.save(tmp_path / "rats.xlsx")
    assert_is_clean_table(tmp_path / "rats.xlsx")
    assert list(read_table(tmp_path / "rats.xlsx", COLUMNS).index) == [4, 5, 6]


@pytest.mark.parametrize("header", ["Norms\n\n,big,big,flies\n", "Norms\n\nbig\tbig\tflies\n"])
def test_header_is_found_by_its_shape(write_file, header):
    body = "owl,1,0,1\nant,0,0,0\n"
    table = read_table(write_file(header + (body.replace(",", "\t") if "\t" in header else body)))
    assert list(table.columns) == ["column 1", "big", "big (2)", "flies"]
    assert list(table.index) == [4, 5]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("a,d\nx,1.234\n", 1.234),
        ("a;d\nx;1,234\ny;0,5\n", 1.234),
        ("a;d\n0,5;1,234\n", 1.234),
        ("a;d\nx;1.234,5\n", 1234.5),
        ('a,d\nx,"1,234,567"\n', 1234567),
        ("a;d\nx;1\u00a0234\n", 1234),
        ("a;d\nx;0,125\n", 0.125),
        ("a;d\nx;1,5E-3\n", 0.0015),
    ],
)
def test_decimal_mark_follows_the_file(write_file, content, first):
    path = write_file(content)
    assert parse_numbers(read_table(path), "d", path).iloc[0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;d\nx;1.234\ny;2\n", r"line 2, column 'd': '1.234' could be 1.234 or 1234"),
        ('a,d\nx,0.5\ny,"1,234"\n', r"line 3, column 'd': '1,234' could be"),
        ("a,d\n\nx,many\n", r"line 3, column 'd': 'many' is not a number"),
        ("a,d\nx,1e999\n", "not a number"),
        ("a,d\nx,1\ny,0,5\n", "line 3: has 3 cells"),
        ('a,d\n"x,1\ny,2\nz,3\n', "line 2: a quotation mark is never closed"),
        ("a,d,D\nx,1,2\n", "several columns could be 'd': 'd', 'D'"),
        ("a,d\n", "holds no table"),
        ("", "holds no table"),
        ("a,d (s),d (ms)\nx,1,2\n", "several columns could be 'd'"),
        ("a,d\nкрыса,1\n".encode("cp1251"), "is not UTF-8, UTF-16 or Windows-1252"),
        ("a,d\n損傷,1\n".encode("shift_jis"), "is not UTF-8"),
        ("a,d\né,1\n".encode() + "é,2\n".encode("cp1252"), "is not UTF-8"),
        ("a,d\nx,1\n".encode("utf-16-le"), "is not UTF-8"),
    ],
)
def test_bad_tables_name_the_cause(write_file, content, message):
    path = write_file(content)
    with pytest.raises(InputError, match=message) as raised:
        parse_numbers(read_table(path, ["a", "d"]), "d", path)
    assert str(path) in str(raised.value)


def test_unreadable_files_name_the_cause(write_file, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "absent")
    for path, message in [
        (tmp_path / "absent.csv", "Check the path"),
        (tmp_path / "link.csv", "download"),
        (write_file("PK", "cut.xlsx"), "damaged"),
        (write_file("", "old.xls"), "Save the table as .xlsx"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(path)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "the limit is"), ("MAX_CELL_COUNT", "more than 5 cells")])
def test_size_limits(write_file, monkeypatch, limit, message):
    monkeypatch.setattr(rows, limit, 5)
    with pytest.raises(InputError, match=message):
        read_table(write_file(CLEAN))


@given(values=st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8), form=st.sampled_from([",.", ";,", "\t,", ";."]))
def test_numbers_survive_any_delimiter_and_mark(tmp_path_factory, values, form):
    delimiter, mark = form
    values = [0.5, *values]
    path = tmp_path_factory.mktemp("tables") / "values.dat"
    path.write_text(f"a{delimiter}d\n" + "".join(f"x{delimiter}{v!r}\n".replace(".", mark) for v in values))
    assert list(parse_numbers(read_table(path), "d", path)) == values


def test_inner_whitespace_is_one_space(write_file):
    table = read_table(write_file('is  big,d\nis\u00a0alive,1\n"is \n alive",2\n'))
    assert table["is big"].tolist() == ["is alive", "is alive"]


@pytest.mark.parametrize("header", ["Onset (ms)", "onset[ms]", "ONSET_ms", "onset in ms", "Onset, ms", "onset\tx\nms"])
def test_a_header_gives_its_unit(write_file, header):
    table = read_table(write_file(f"{header}\t\n1\ta\n2\tb\n".replace("\t\n1", "\ty\n1")), ["onset"])
    assert (table["onset"].tolist(), get_unit(table, "onset")) == (["1", "2"], "ms")


def test_an_exact_header_takes_precedence_over_one_with_a_unit(write_file):
    table = read_table(write_file("onset (ms),onset\n1000,1\n"), ["onset"])
    assert (table["onset"].tolist(), get_unit(table, "onset")) == (["1"], "")


def test_headers_map_roles_to_other_names(write_file):
    path = write_file("#,group,Treatment,d\n1,cage 4,sham,0.5\n")
    table = read_table(path, COLUMNS, headers={"subject": "#", "group": "treatment"})
    assert table.iloc[0].to_dict() == {"subject": "1", "group (2)": "cage 4", "group": "sham", "d": "0.5"}


@pytest.mark.parametrize("variable_row", [0, 3])
def test_the_four_header_rows_of_ethovision_are_merged(write_file, variable_row):
    header = [["", "", "", "", *pair] for pair in (["In zone"] * 2, ["Novel / Nose-point", "Old / Nose-point"])]
    header += [["", "", "", "", text, text] for text in ("Cumulative Duration", "s")]
    header[variable_row][2:4] = ["Subject", "Group"]
    body = [["Result 1", f"Trial     {n}", f"R{n}", "sham", "12,5", "-"] for n in (1, 2)]
    text = "".join("".join(f'"{cell}";' for cell in cells) + "\r\n" for cells in header + body)
    path = write_file(text.encode("utf-16"))
    headers = {"familiar": "In zone Old / Nose-point Cumulative Duration s"}
    table = read_table(path, ["subject", "group", "novel", "familiar"], headers=headers)
    assert list(table.columns) == ["column 1", "column 2", "subject", "group", "novel", "familiar"]
    assert parse_numbers(table, "novel", path).to_dict() == {5: 12.5, 6: 12.5}
    assert get_unit(table, "familiar") == "s"


def test_a_first_row_without_numbers_is_still_data(write_file):
    assert read_table(write_file("subject,group,d\na,sham,-\nb,sham,died\nc,sham,1\n"), COLUMNS).shape == (3, 3)


@pytest.mark.parametrize(
    ("statistics", "others"),
    [
        (["Total", "GRAND TOTAL:", "Mean (n = 5)", "S.E.M.", "SD", "Max"], ["total darkness", "is mean", "Maxi"]),
        (["Mean sham", "sham average"], ["sham", "Mean cat"]),
        ([], ["Max", "N", "SD 1"]),
    ],
)
def test_summary_labels(statistics, others):
    assert find_summary_labels(statistics + others, ["Sham"]) == set(statistics)


def test_row_numbers_differ_from_values(write_file):
    table = read_table(write_file("line,ID,rating,no\n4,30,1,0\n5,10,2,1\n6,20,3,1\n"))
    assert find_row_number_columns(table) == ["line", "ID"]


@pytest.mark.parametrize("index", [None, "Subject"])
def test_a_frame_is_read_as_its_file(write_file, index):
    frame = pd.DataFrame(
        {"Subject": ["Zoé ", "007", "NA"], "Group": ["sham", "lesion", "sham"], "d": [0.5, -1.25, None]}
    )
    table = convert_frame(frame.set_index(index) if index else frame, COLUMNS)
    pd.testing.assert_frame_equal(table, read_table(write_file(CLEAN), COLUMNS))
