"""The command's options. Each has the name of the ``cluster_table`` parameter that it sets."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Any

from centroidal import __version__
from centroidal._common.metrics import PLAIN

READING = (
    "sheet",
    "encoding",
    "delimiter",
    "decimal",
    "header_row",
    "last_row",
    "missing",
    "keep_totals",
    "tables",
    "as_of",
    "dates",
)
FITTING = (
    "n_clusters",
    "k_range",
    "query",
    "per",
    "previous",
    "previous_output",
    "identifier",
    "method",
    "metric",
    "scale",
    "columns",
    "exclude",
    "categorical",
    "weight",
    "column_weights",
    "size_min",
    "size_max",
    "equal_sizes",
    "load",
    "load_max",
    "show",
    "random_state",
)
_METHODS = ("auto", "kmeans", "kmedians", "minibatch", "fuzzy", "mahalanobis", "kmedoids", "mixed")
_FILE = (
    "a CSV, TSV, xlsx, xls, ods, Parquet, JSON, SPSS, Stata or .npy file, or - for standard input"
)
_OUTPUT = "write the table with its clusters: .csv, .tsv, .xlsx, .parquet, .npy, or - to print it"
_DETAILS = (
    "add each row's distance to its centre, second-nearest cluster, outlier flag and any fuzzy "
    "memberships to the output; a workbook also gets a sheet of cluster profiles"
)
_EXAMPLE = "Example: centroidal fit customers.csv -o segments.xlsx --report report.html"
_TABLES: dict[str, Any] = {
    "action": "append",
    "metavar": "NAME=FILE",
    "help": "a further table for the query; repeat the flag for more",
}
_AS_OF: dict[str, Any] = {
    "metavar": "DAY",
    "help": "the day up to which --per counts days, as in 2025-12-31 (default: the latest date)",
}
_DIALECTS = ("sqlite", "duckdb", "postgresql")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command == "fit" and options.file is None:
        # A list of names just before the file takes that for one more.
        lists = [
            options.columns,
            options.exclude,
            options.categorical,
            options.column_weights,
            options.show,
        ]
        lists = [
            names
            for names in lists
            if names and len(names) > 1 and (names[-1] == "-" or os.path.exists(names[-1]))
        ]
        if len(lists) != 1:
            parser.error("the following arguments are required: FILE")
        options.file = lists[0].pop()
    if options.command == "fit" and options.column_weights:
        options.column_weights = _weights(options.column_weights, parser)
    if options.command in ("fit", "predict") and options.tables:
        options.tables = _pairs(options.tables, "--tables", "shops=shops.csv", parser)
    if options.command == "name":
        options.names = _pairs(options.names, "NUMBER=NAME", "0=Regulars", parser)
    return options


def _parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="centroidal", description="Find and explain the clusters in a table.", epilog=_EXAMPLE
    )
    top.add_argument("--version", action="version", version=f"centroidal {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    about = "Choose the columns and k, cluster the rows, and describe the clusters."
    fit = commands.add_parser(
        "fit", help=about, description=about, usage="%(prog)s FILE [options]", epilog=_EXAMPLE
    )
    fit.add_argument("file", metavar="FILE", nargs="?", help=_FILE)
    add = fit.add_argument_group("clustering").add_argument
    add(
        "-k",
        dest="n_clusters",
        type=_clusters,
        default="auto",
        metavar="N|auto",
        help="the number of clusters (default: auto)",
    )
    add(
        "--k-range",
        type=_range,
        metavar="2:10",
        help="the numbers of clusters to try, including both ends; 100:500:50 goes in steps of 50",
    )
    add(
        "--method",
        choices=_METHODS,
        help="the algorithm (default: mixed if there are categories or missing values, and "
        "otherwise kmeans)",
    )
    add(
        "--metric",
        choices=tuple(PLAIN),
        help="the distance (default: the method's own, or haversine if the only columns are "
        "latitude and longitude)",
    )
    add(
        "--scale",
        choices=("auto", "standard", "minmax", "robust", "none"),
        help="how numeric columns are scaled. The default, auto, standardises them, takes "
        "logarithms of skewed ones, clips far values and ignores columns of noise",
    )
    add(
        "--seed",
        dest="random_state",
        type=_whole,
        default=0,
        metavar="N",
        help="the random seed (default: 0)",
    )
    add = fit.add_argument_group(
        "columns", "Separate several names by spaces or commas."
    ).add_argument
    for flag, text in (
        ("--columns", "use only these columns"),
        ("--exclude", "leave these columns out"),
        ("--categorical", "treat these columns as categories, even if they hold numbers"),
    ):
        add(flag, nargs="+", action="extend", metavar="NAME", help=text)
    add("--weight", metavar="NAME", help="the column that holds each row's weight")
    add(
        "--column-weights",
        nargs="+",
        action="extend",
        metavar="NAME=N",
        help="the weights of these columns in the distance, as in income=2 (default: 1)",
    )
    about = "The model keeps these steps, and predict applies them."
    add = fit.add_argument_group("preparing the rows", about).add_argument
    add("--query", metavar="SQL", help="filter, join or compute with a SELECT ... FROM data")
    add("--tables", **_TABLES)
    add(
        "--per",
        metavar="NAME",
        help="make one row for each value of this column, such as the customer: the count of its "
        "rows, sums, means, days since the last date and commonest categories",
    )
    add("--as-of", **_AS_OF)
    add = fit.add_argument_group("refitting").add_argument
    add(
        "--previous",
        metavar="MODEL",
        help="keep this model's k, cluster numbers, names, columns and options",
    )
    add(
        "--previous-output",
        metavar="FILE",
        help="the table that it labelled, to show who has moved where since",
    )
    add(
        "--identifier",
        metavar="NAME",
        help="the column that matches the rows of the two (default: --per, or a shared identifier)",
    )
    about = "Keep each cluster within a size or a capacity. Only numeric columns are then used."
    add = fit.add_argument_group("limits", about).add_argument
    add("--size-min", type=_whole, metavar="N", help="the fewest rows in a cluster")
    add("--size-max", type=_whole, metavar="N", help="the most rows in a cluster")
    add("--equal-sizes", action="store_true", help="make the sizes equal to within one row")
    add("--load", metavar="NAME", help="the column that holds each row's demand")
    add("--load-max", type=float, metavar="N", help="the largest total --load in a cluster")
    add = fit.add_argument_group("results", "Without these, no file is written.").add_argument
    add("-o", "--output", metavar="OUT", help=_OUTPUT)
    add("--details", action="store_true", help=_DETAILS)
    add("--report", metavar="HTML", help="write a web page that explains the clusters")
    add(
        "--show",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="add these columns, such as a name, to the report's typical rows",
    )
    add("--model", metavar="PATH", help="save the model, for predict and sql")
    add("--json", action="store_true", help="print the description as one JSON object")

    about = "Label the rows of a table with a saved model's clusters."
    predict = commands.add_parser(
        "predict", help=about, description=about, usage="%(prog)s MODEL FILE [options]"
    )
    predict.add_argument("model", metavar="MODEL", help="a model that fit --model saved")
    predict.add_argument("file", metavar="FILE", help=_FILE)
    predict.add_argument("-o", "--output", metavar="OUT", default="-", help=f"{_OUTPUT} (default)")
    predict.add_argument("--details", action="store_true", help=_DETAILS)
    predict.add_argument(
        "--report",
        metavar="HTML",
        help="write a web page that shows how these rows differ from the fitted ones",
    )
    predict.add_argument("--tables", **_TABLES)
    predict.add_argument("--as-of", **_AS_OF)

    about = "Name a saved model's clusters, and describe them."
    name = commands.add_parser(
        "name", help=about, description=about, usage="%(prog)s MODEL [NUMBER=NAME ...]"
    )
    name.add_argument("model", metavar="MODEL", help="a model that fit --model saved")
    name.add_argument(
        "names",
        nargs="*",
        metavar="NUMBER=NAME",
        help='as in 0=Regulars "1=Big spenders"; nothing after the = removes a name',
    )

    about = "Print a SELECT that adds a saved model's clusters to a table in a database."
    sql = commands.add_parser(
        "sql", help=about, description=about, usage="%(prog)s MODEL [options]"
    )
    add = sql.add_argument
    add("model", metavar="MODEL", help="a model that fit --model saved")
    add("--table", metavar="NAME", default="data", help="the table or view (default: data)")
    add("--schema", metavar="NAME", help="the database schema that holds it")
    add("--dialect", choices=_DIALECTS, default="sqlite", help="the database (default: sqlite)")
    add(
        "--columns",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the database's names of any columns that differ from the model's in case or spacing",
    )
    add("--column", metavar="NAME", help="the name of the new column (default: cluster)")

    for command in (fit, predict):
        add = command.add_argument_group(
            "reading", "By default, these are detected from the file."
        ).add_argument
        add("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
        add("--encoding", metavar="NAME", help="the text encoding, such as utf-8, gbk or cp1251")
        add("--delimiter", metavar="SIGN", help="the sign between cells, such as ';' or tab")
        add("--decimal", choices=(".", ","), metavar=".|,", help="the decimal mark")
        add(
            "--header-row",
            type=int,
            metavar="N",
            help="the header's row, counted from 1, or 0 if there is no header",
        )
        add(
            "--dates",
            choices=("day-first", "month-first"),
            help="how --per and --query read 01/02/2025",
        )
        add("--last-row", type=int, metavar="N", help="the file's last row of data, counted from 1")
        add(
            "--missing",
            type=_codes,
            action="extend",
            metavar="N|none",
            help="a number that stands for a missing value, such as -9999. Repeat the flag for "
            "more, or pass none to turn detection off",
        )
        add(
            "--keep-totals", action="store_true", help="also cluster the rows that look like totals"
        )
    return top


def in_flags(message: str) -> str:
    """A message from ``cluster_table``, with each `parameter` as its flag."""

    def flag(found: re.Match[str]) -> str:
        return "-k" if found[1] == "n_clusters" else "--" + found[1].replace("_", "-")

    return re.sub(f"`({'|'.join((*READING, *FITTING, 'details'))})`", flag, message)


def _pairs(
    entries: list[str], option: str, example: str, parser: argparse.ArgumentParser
) -> dict[str, str]:
    if wrong := [entry for entry in entries if "=" not in entry[1:]]:
        parser.error(f"argument {option}: {wrong[0]!r} is not valid; pass it as {example}")
    return {key.strip(): own for key, _, own in (entry.partition("=") for entry in entries)}


def _weights(entries: list[str], parser: argparse.ArgumentParser) -> dict[str, float]:
    """A comma ends an entry only after its number, so a name may hold one."""
    weights = dict[str, float]()
    pair = r"(.+?)=\s*([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)\s*(?:,\s*|$)"
    for entry in entries:
        try:
            if re.sub(pair, "", entry):
                raise ValueError
            weights |= {name: float(number) for name, number in re.findall(pair, entry)}
        except ValueError:
            parser.error(f"argument --column-weights: {entry!r} is not valid; pass it as income=2")
    return weights


def _clusters(text: str) -> int | str:
    if text == "auto" or (text.isdecimal() and int(text) > 0):
        return text if text == "auto" else int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not valid; pass auto or a whole number from 1")


def _range(text: str) -> range:
    found = re.fullmatch(r"([0-9]{1,9})(?::|-|\.\.)([0-9]{1,9})(?::([1-9][0-9]{0,8}))?", text)
    if found and 1 <= int(found[1]) <= int(found[2]):
        return range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
    raise argparse.ArgumentTypeError(
        f"{text!r} is not valid; pass the least and the most, as in 2:10"
    )


def _codes(text: str) -> list[float]:
    try:
        return [] if text == "none" else [float(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not valid; pass a number or none") from None


def _whole(text: str) -> int:
    if text.isdecimal() and int(text) < 2**64:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not valid; pass a whole number from 0")
