"""Published results: the difficulty ANOVA of Cowell et al., and the outputs of R. A. Cowell's own program.

The outputs are the mean d for eight stimulus lists (6 networks per group, no delay), restated from
`list_length/list{1,6}/spreadsheet_d.csv` in github.com/psadil/VDModel_fg at 6ea52aa.
"""

NETWORK_COUNT = 6
"""Per group, from the 10 error degrees of freedom."""
F_VALUES = {"group": 954.5, "condition": 3761.0, "interaction": 274.8}
MAX_P = 0.0001
"""All three p values are below this."""
MEAN_TOLERANCE = 0.03

LISTS = {
    "list1-set1": ["2102131223100301"],
    "list1-set2": ["0121312211303220"],
    "list1-set3": ["2030321112330321"],
    "list1-set4": ["3200031330331002"],
    "list6-set1": [
        "0123310203101113", "3112003020012132", "3320312130322311",
        "0033010312222330", "1130131021313203", "2003011102312100",
    ],
    "list6-set2": [
        "3010022301210011", "3011131032310312", "3021020003122322",
        "3302300021322310", "1300120211232133", "3021112300020112",
    ],
    "list6-set3": [
        "0210312032130030", "3103002213203002", "1300300120213110",
        "2132330200121130", "2331322102111020", "1203130030333102",
    ],
    "list6-set4": [
        "1023322102032233", "2022302310330102", "0100103212133111",
        "3231221310022333", "3233212031031312", "3323100312130032",
    ],
}  # fmt: skip
"""One string per pair: the level (0 to 3) of each of the sample's 8 values, then of the novel object's."""

MEANS = {
    "list1-set1": {"intact": 0.5579, "lesioned": 0.5291},
    "list1-set2": {"intact": 0.5546, "lesioned": 0.5297},
    "list1-set3": {"intact": 0.6058, "lesioned": 0.5724},
    "list1-set4": {"intact": 0.6344, "lesioned": 0.61},
    "list6-set1": {"intact": 0.548, "lesioned": 0.4536},
    "list6-set2": {"intact": 0.5411, "lesioned": 0.5188},
    "list6-set3": {"intact": 0.4526, "lesioned": 0.3111},
    "list6-set4": {"intact": 0.528, "lesioned": 0.4266},
}
