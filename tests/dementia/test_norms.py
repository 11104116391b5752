import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.dementia import limits
from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.norms import convert_matrix, read_norms
from semrepro.errors import InputError

WIDE = "item,alive,flies,hoots,swims\nowl,4,3,2.5,0\ncafé,4,2,0,1\n007,3,0,0,2\n"
PAIRS = [("owl", "hoots", 2.5), ("owl", "alive", 4), ("owl", "flies", 3), ("café", "alive", 4), ("café", "flies", 2)]
PAIRS += [("café", "swims", 1), ("007", "swims", 2), ("007", "alive", 3)]
LONG = "Concept,Feature,Prod_Freq\n" + "".join(f"{item},{feature},{count}\n" for item, feature, count in PAIRS)
CSLB = "domain\tfeature type\tconcept\tfeature\tfeature alternatives\tpf\tparticipant list\n" + "".join(
    f"{'bird' if item == 'owl' else 'other'}\tvisual\t{item}\t{feature}\ta; b\t{count}\tp 1 2\n"
    for item, feature, count in PAIRS
)


@pytest.fixture
def read_text_norms(tmp_path):
    def read_text(text, items=None, **options):
        (tmp_path / "norms.dat").write_text(text, encoding="utf-8")
        if items:
            options["items"] = tmp_path / "items.csv"
            options["items"].write_text(items, encoding="utf-8")
        return read_norms(tmp_path / "norms.dat", **{"threshold": 2} | options)

    return read_text


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (WIDE, {}),
        (WIDE.replace(",", ";").replace(".", ","), {}),
        ("Our norms\n\n" + WIDE.replace("item", "").replace(",0", ",").replace("\ncafé", "\n,,,,\ncafé"), {}),
        (WIDE.replace("item", "Vectors").replace(",", "\t"), {}),
        (WIDE + "Total,11,5,2.5,3\n", {}),
        (",animal,alive,flies,hoots,swims\n1,owl,4,3,2.5,0\n2,café,4,2,0,1\n3,007,3,0,0,2\n", {}),
        (WIDE.replace("\n", ",checked\n").replace("checked", "Remarks", 1), {}),
        (LONG, {}),
        (LONG.replace("owl,flies", "OWL,flies").replace("café,alive", "café,Alive.") + "Total,,21.5\n", {}),
        (
            "Table 2\n"
            + LONG.replace("Concept,Feature,Prod_Freq", "CONCEPT,féature,Prod Freq")
            .replace(",", ";")
            .replace(".", ","),
            {},
        ),
        (LONG.replace("Prod_Freq", "frequency"), {}),
        (
            LONG.replace("Concept,Feature,Prod_Freq", "Dier,Kenmerk,Aantal"),
            {"feature_column": "kenmerk", "count_column": "aantal"},
        ),
        ("concept,feature\n" + "".join(f"{item},{feature}\n" * int(count) for item, feature, count in PAIRS), {}),
        (CSLB, {}),
        ("id,item,alive,flies,hoots,swims\n1,owl,4,3,2.5,0\n2,café,4,2,0,1\n3,007,3,0,0,2\nTotal,,11,5,2.5,3\n", {}),
        ("item,No.,alive,flies,hoots,swims\nowl,17,4,3,2.5,0\ncafé,5,4,2,0,1\n007,9,3,0,0,2\n", {}),
        (WIDE + "Mean,3.67,1.67,0.83,1\nSD,0.58,1.53,1.44,1\nN,3,3,3,3\n", {}),
        (WIDE.replace("café", "Subtotal,4,3,2.5,0\ncafé") + "Subtotal,7,2,0,3\nGrand total,11,5,2.5,3\n", {}),
        ("item,Sum,alive,flies,hoots,swims,Mean\nowl,9.5,4,3,2.5,0,2\ncafé,7,4,2,0,1,2\n007,5,3,0,0,2,1\n", {}),
        (WIDE.replace(",0", ",-"), {}),
        (LONG.replace("café,alive", "owl total,,9.5\ncafé,alive") + "007,Total,5\n", {}),
        (LONG.replace("Prod_Freq", "Count (raters)"), {}),
        (
            "Subject,concept,feature\n"
            + "".join(f"{rater},{item},{feature}\n" for item, feature, count in PAIRS for rater in range(int(count))),
            {},
        ),
    ],
)
def test_every_layout_gives_the_same_norms(read_text_norms, text, options):
    dataset = read_text_norms(text, **options)
    assert dataset.items == ["owl", "café", "007"]
    assert dataset.features == ["alive", "flies", "hoots", "swims"]
    assert dataset.targets.tolist() == [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 1]]
    assert dataset.levels.tolist() == [0, 1, 2, 2]
    assert dataset.level_names == ["3 items", "2 items", "1 item"]
    assert dataset.frequencies is None


def test_frequencies_and_categories_come_from_either_table(read_text_norms, tmp_path):
    assert read_text_norms(CSLB).categories == ["bird", "other", "other"]
    inside = read_text_norms("item,Category,Frequency,a,b\nowl,bird,10,2,2\ncafé,place,5,2,0\n007,spy,1,2,0\n")
    beside = read_text_norms(
        WIDE,
        items="word;kind;BNC\n007;spy;1\nOWL;bird;10\ncafé;place;5\nant;;3\n",
        frequency_column="bnc",
        category_column="kind",
    )
    assert inside.features == ["a", "b"]
    inside.save(tmp_path / "dataset.npz")
    for dataset in (inside, beside, FeatureDataset.load(tmp_path / "dataset.npz")):
        assert dataset.categories == ["bird", "place", "spy"]
        assert dataset.skewed_weights == pytest.approx([2, 1, 0.2])


def test_excluded_items_and_features_are_named(read_text_norms):
    dataset = read_text_norms(WIDE + "ghost,1,0,0,0\n", threshold=3)
    assert "ghost" not in dataset.items
    assert "'ghost'" in " ".join(dataset.notes)
    assert "were left out: 2." in " ".join(dataset.notes)


def test_inner_whitespace_does_not_split_a_feature(read_text_norms):
    dataset = read_text_norms("concept,feature,pf\nowl,is alive,4\ndog,is  alive,4\nant,is\u00a0alive,4\nowl,flies,2\n")
    assert dataset.features == ["is alive", "flies"]


def test_a_feature_called_mean_is_kept(read_text_norms):
    dataset = read_text_norms("item,alive,flies,mean\nwasp,4,4,4\nowl,4,4,0\ncow,4,0,0\n")
    assert dataset.features == ["alive", "flies", "mean"]


def test_booleans_and_numbered_categories_are_read(read_text_norms):
    dataset = read_text_norms("item,category,alive,flies\nowl,1,TRUE,yes\ndog,2,TRUE,no\n", threshold=1)
    assert (dataset.targets.tolist(), dataset.categories) == ([[1, 1], [1, 0]], ["1", "2"])


@pytest.mark.parametrize("index_column", [None, 0])
@pytest.mark.parametrize(
    "text",
    [
        "item,id,category,frequency,a,b,c,Total\nowl,1,bird,10,2,2,,4\ndog,2,pet,5,2,0,2,4\nant,3,bug,1,2,0,0,2\n",
        "concept,feature,pf,frequency\nowl,a,2,9\nowl,b,2,9\ndog,a,2,1\n",
    ],
)
def test_a_frame_is_read_as_the_same_table_in_a_file(read_text_norms, text, index_column):
    expected, dataset = read_text_norms(text), read_norms(pd.read_csv(io.StringIO(text), index_col=index_column))
    assert expected.frequencies
    for name in ("items", "features", "frequencies", "categories"):
        assert getattr(dataset, name) == getattr(expected, name)
    assert np.array_equal(dataset.targets, expected.targets)


def test_a_frame_without_names_keeps_its_first_column_as_a_feature():
    frame = pd.DataFrame({"a": [True, True, True], "b": [True, False, False], "category": ["x", "x", "y"]})
    dataset = read_norms(frame)
    assert (dataset.items, dataset.features, dataset.categories) == (["0", "1", "2"], ["a", "b"], ["x", "x", "y"])


@pytest.mark.parametrize("feature", ["word", "name", "concept"])
def test_a_feature_may_have_the_header_of_an_item_column(feature):
    frame = pd.DataFrame({"alive": [1, 1, 1], feature: [1, 1, 0], "red": [0, 0, 1]}, index=["owl", "duck", "rose"])
    dataset = read_norms(frame)
    assert dataset.items == ["owl", "duck", "rose"]
    assert dataset.features == ["alive", feature, "red"]


def test_bands_can_be_set(read_text_norms):
    dataset = read_text_norms(WIDE, bands=[2, 50])
    assert (dataset.levels.tolist(), dataset.level_names) == ([0, 0, 1, 1], ["2–3 items", "1 item"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WIDE.replace("2.5", "yes"), {}, "line 2, column 'hoots': 'yes' is not a number"),
        ("item,alive,flies\nowl,x,x\ndog,x,\n", {}, "line 2, column 'alive': 'x' is not a number"),
        (WIDE + "owl,1,1,1,1\n", {}, "line 5: 'owl' has a second row"),
        (WIDE.replace("café", ""), {}, "line 3: 'item' is empty"),
        (WIDE, {"threshold": 9}, "the largest value is 4"),
        (WIDE, {"item_column": "items"}, "Did you mean 'item'"),
        (WIDE, {"bands": [9]}, "one band"),
        (WIDE, {"items": "item,frequency\nowl,1\n007,2\n"}, "no 'frequency' for 'café'"),
        (WIDE, {"items": "item,frequency\nowl,1\n007,1\ncafé,1\n"}, "must differ"),
        (WIDE, {"items": "item,size\nowl,1\n"}, "no frequency or category column"),
        (LONG.replace("Feature", "Trait"), {}, "set dementia.data.feature_column"),
        (LONG.replace("Prod_Freq", "raters"), {}, "'raters' may or may not count"),
        (LONG.replace("2.5", ""), {}, "line 2: 'prod_freq' has no value"),
        (LONG, {"frequency_column": "Prod_Freq"}, "'owl' has several values"),
        (LONG.replace("\n", ",0.5\n").replace("Prod_Freq,0.5", "rating,sd"), {}, "'rating', 'sd' may or may not count"),
        ("concept,feature,applies\nowl,flies,yes\ndog,flies,no\n", {}, "'applies' may or may not count"),
        ("item\nowl\nant\n", {}, "at least one more"),
    ],
)
def test_bad_norms_name_the_file_and_the_cause(read_text_norms, tmp_path, text, options, message):
    with pytest.raises(InputError, match=message) as raised:
        read_text_norms(text, **options)
    assert str(tmp_path) in str(raised.value)


@pytest.mark.parametrize("text", [WIDE, LONG])
def test_too_many_items_are_refused(read_text_norms, monkeypatch, text):
    monkeypatch.setattr(limits, "MAX_ITEM_COUNT", 2)
    with pytest.raises(InputError, match="has 3 items"):
        read_text_norms(text)


@given(items=st.integers(3, 200), seed=st.integers(0, 99))
def test_bands_run_from_most_shared_to_least(items, seed):
    generator = np.random.default_rng(seed)
    has = np.column_stack([np.ones(items), np.eye(items)[0], generator.random((items, 40)) < generator.random(40) ** 4])
    dataset = convert_matrix(has)
    assert dataset.targets.sum() == has.sum()
    assert np.unique(dataset.levels).tolist() == list(range(len(dataset.level_names)))
    for count, level in zip(dataset.targets.sum(axis=0), dataset.levels, strict=True):
        bounds = [int(bound) for bound in dataset.level_names[level].split()[0].split("–")]
        assert bounds[0] <= count <= bounds[-1]
    assert (np.diff(dataset.levels) >= 0).all()


def test_real_norms(reference_data):
    leuven = read_norms(reference_data / "norms/leuven-animals.csv", threshold=3)
    assert leuven.targets.shape == (129, 695)
    assert leuven.level_names == ["65–129 items", "16–64 items", "3–15 items", "1–2 items"]
    mcrae = read_norms(reference_data / "norms/mcrae.xlsx", frequency_column="Familiarity")
    assert mcrae.targets.shape == (541, 2526)
    assert (mcrae.items[0], mcrae.frequencies[0]) == ("accordion", 2.9)
