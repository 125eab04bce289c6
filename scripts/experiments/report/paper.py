"""The figures of Xie et al. (ICML 2017), by experiment, column and method."""

METHODS = ["plain", "dcm", "cs", "dpp", "ic", "ma", "dc", "op", "ac"]


def column(methods: str, figures: str) -> dict[str, str]:
    return dict(zip(methods.split(), figures.split(", "), strict=True))


CODES, NETWORKS, IMAGES = (
    "plain dcm cs dpp ic ma ac",
    "plain cs ic ma dc ac",
    "plain cs ic ma dc op ac",
)

FIGURES: dict[str, dict[str, dict[str, str]]] = {
    "table1": {
        "scene15": column(
            CODES,
            "83.6 ± 0.2, 85.4 ± 0.5, 84.8 ± 0.6, 84.6 ± 0.3, 85.5 ± 0.1, 86.1 ± 0.5, 86.5 ± 0.7",
        ),
        "caltech256": column(
            CODES,
            "42.3 ± 0.4, 44.7 ± 0.8, 45.4 ± 0.5, 43.5 ± 0.3, 43.9 ± 0.7, 45.6 ± 0.4, 46.1 ± 0.3",
        ),
        "uiuc-sports": column(
            CODES,
            "87.4 ± 0.5, 89.6 ± 0.1, 88.3 ± 0.3, 88.1 ± 0.2, 90.2 ± 0.7, 89.7 ± 0.4, 90.9 ± 0.3",
        ),
    },
    "table2": {"timit": column(NETWORKS, "18.53, 18.48, 18.46, 18.51, 18.50, 18.41")},
    "table3": {"cifar10": column(IMAGES, "3.89, 3.81, 3.85, 3.68, 3.77, 3.69, 3.63")},
    "table4": {
        "cnn": column(NETWORKS, "76.94, 77.10, 77.21, 77.09, 77.15, 77.23"),
        "dailymail": column(NETWORKS, "79.63, 79.71, 79.83, 79.74, 79.67, 79.88"),
    },
    "figure1": {"timit": {}},
    "table5": {  # hours
        "timit": column(NETWORKS, "1.1, 1.2, 1.2, 1.3, 1.5, 1.3"),
        "cifar10": column(IMAGES, "6.3, 6.8, 6.7, 7.0, 7.6, 6.8, 7.1"),
        "cnn": column(NETWORKS, "69.4, 74.8, 76.1, 78.6, 82.9, 79.7"),
    },
}

# Our data sets that take the place of one of the paper's.
STAND_INS = {"arctic": "timit", "babi": "cnn"}
