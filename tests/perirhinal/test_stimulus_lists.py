import pandas as pd
import pytest

from semrepro.errors import InputError
from semrepro.perirhinal.stimulus_lists import read_stimuli

HEADER = "condition,pair,role,x1,x2,x3,x4,x5,x6,x7,x8\n"
ROWS = [
    f"{name}{f',{value}' * 8}\n"
    for name, value in {
        "zèbre,10,sample": 0.1,
        "zèbre,2,novel": 0.7,
        "ant,2,sample": 0.333,
        "zèbre,2,sample": 0.2,
        "zèbre,10,novel": 0.9,
        "ant,2,novel": 0.333,
    }.items()
]
CLEAN = HEADER + "".join(ROWS)


def add_delays(*delays):
    return "delay," + HEADER + "".join(f"{delay},{row}" for delay, row in zip(delays, ROWS, strict=True))


def test_rows_in_any_order_become_pairs(make_runner, write_table):
    runner = make_runner(read_stimuli(write_table(add_delays(30, "", "", 30, "", "")))[0])
    _, get_conditions = runner.build_groups("own", 0)
    first, second = get_conditions(0)
    ((samples, novels, delay, _),) = first.trials
    assert (first.name, samples[:, 0].tolist(), novels[:, 0].tolist(), delay) == ("zèbre", [0.1, 0.2], [0.9, 0.7], 30)
    assert second.trials[0].delay == 0
    d = runner.run({"own": [0]}).groupby("condition")["d_mean"].mean()
    assert d["zèbre"] > 0.2
    assert d["ant"] == 0


def test_a_spreadsheets_form_reads_the_same(write_table):
    text = "My objects\n\n" + (HEADER.upper() + "\n".join(ROWS)).replace(",", ";").replace(".", ",")
    variant = read_stimuli(write_table(text.replace("novel", "Novel")))[0]
    pd.testing.assert_frame_equal(variant, read_stimuli(write_table(CLEAN))[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("x8", "y"), "no column 'x8'"),
        (CLEAN.replace("\n", ",x9\n"), "column 'x9'"),
        (CLEAN.replace("novel", "new"), "line 3: role is 'new'"),
        (CLEAN.replace("0.7", "7", 1), "line 3: x1 is '7'"),
        (CLEAN.replace("0.7", "", 1), "line 3: x1 is empty"),
        (CLEAN.replace("0.7", "red", 1), "line 3.*not a number"),
        (HEADER + "".join(ROWS[:-1]), "line 4: pair is '2'. In condition 'ant'"),
        (CLEAN.replace("ant,2,novel", "ant,2,sample"), "line 4: pair is '2'"),
        (CLEAN + "bee,,interferer" + ",0.5" * 8, "line 8: condition is 'bee'. It has only interferers"),
        (add_delays(1, 2, 0, 1, 1, 0), "line 3.*only one delay"),
        (add_delays(*[0.5] * 6), "whole number"),
        (add_delays(*[10**6] * 6), "add up to more"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(write_table, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_stimuli(write_table(text))


def test_interferers_are_presented_after_their_list(make_runner, write_table):
    interferers = "".join(f"zèbre,,interferer{f',{value}' * 8}\n" for value in (0.9, 0.7) * 20)
    plain, interfered = (make_runner(read_stimuli(write_table(text))[0]) for text in (CLEAN, CLEAN + interferers))
    (trial,) = interfered.make_experiment("own", 0).conditions[0].trials
    assert trial.interferers[:3, 0].tolist() == [0.9, 0.7, 0.9]
    before, after = (runner.run({"own": [0]}).query("condition == 'zèbre'")["d_mean"] for runner in (plain, interfered))
    assert (after < before - 0.1).all()
