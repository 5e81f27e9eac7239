"""Cuts the station and EEG tables as the benchmark does.

Usage: prepare.py DATA_DIR OUTPUT_DIR

Each job gets NAME_train.csv, and its test tasks twice: as NAME_test.csv with a
column of roles, and as NAME_context.csv and NAME_targets.csv.
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

Row = dict[str, str]
OTHER_CHANNELS = ["F1", "F2", "F3", "F4", "F5", "F6"]


def read(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def write_job(
    stem: Path, train: list[Row], context: list[Row], targets: list[Row]
) -> None:
    test = [row | {"role": "context"} for row in context]
    test += [row | {"role": "target"} for row in targets]
    parts = {"train": train, "context": context, "targets": targets, "test": test}
    for name, rows in parts.items():
        write(stem.with_name(f"{stem.name}_{name}.csv"), rows)


def blank(row: Row, columns: Iterable[str]) -> Row:
    return row | dict.fromkeys(columns, "")


def stations(data: Path, output: Path) -> None:
    rows = read(data / "noaa_stations_1993.csv")
    asked = set(sorted({row["station"] for row in rows}, key=int)[::4])
    late = [row for row in rows if int(row["date"][-2:]) >= 22]
    write_job(
        output / "stations",
        train=[row for row in rows if int(row["date"][-2:]) < 22],
        context=[row for row in late if row["station"] not in asked],
        targets=[row for row in late if row["station"] in asked],
    )


def eeg(data: Path, output: Path) -> None:
    rows = read(data / "eeg_7ch.csv")
    tested = set(sorted({row["subject"] for row in rows})[3::4])
    context, targets = [], []
    for gap in (32, 112, 192):
        for row in rows:
            if row["subject"] not in tested:
                continue
            own = row | {"task": f"{row['task']}_gap_{gap}"}
            if gap <= int(row["t"]) < gap + 32:
                context.append(blank(own, ["FZ"]))
                targets.append(blank(own, OTHER_CHANNELS))
            else:
                context.append(own)
    train = [row for row in rows if row["subject"] not in tested]
    write_job(output / "eeg", train, context, targets)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    data, output = map(Path, sys.argv[1:])
    output.mkdir(parents=True, exist_ok=True)
    stations(data, output)
    eeg(data, output)


if __name__ == "__main__":
    main()
