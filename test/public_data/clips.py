"""The public recordings, by their `clips.csv`."""

import csv


def rows_of(folder):
    with (folder / "clips.csv").open() as file:
        return [row | {"file": folder / row["file"]} for row in csv.DictReader(file)]


def scoring_clips(data_sets):
    """The 217 of ESC-50 that nothing was trained on, and that have a second of sound."""
    rows = rows_of(data_sets / "sounds")
    return [x for x in rows if x["use"] == "evaluate only" and float(x["active_seconds"]) >= 1]
