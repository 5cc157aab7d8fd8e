"""Solves for the table's rows from the counts in a directory. Writes table.c and errors.txt there."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

EVENTS = ["switches", "process_switches", "wakeups", "faults", "timers", "packets", "pages",
          "objects", "disk_requests", "execs", "kibibytes"]
# How hard a call's row is pulled towards the median call. This only settles rows that the
# operations cannot tell apart, such as those of the calls that every program makes at its start.
PULL = 0.03


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_counts(directory):
    """Returns the operations, the columns' names, their amounts, and the exact counts."""
    names = {number: name for name, number in
             re.findall(r"#define __NR_(\w+) (\d+)", (directory / "numbers.h").read_text())}
    output = read_lines(directory / "events.jsonl")
    runs = [line for line in output if "kernel" in line]
    lines = [line for line in output if "subject" in line]
    marks = np.array(read_lines(directory / "marks.jsonl"), dtype=float)
    if len(marks) != 2 * len(lines):
        sys.exit(f"{len(marks)} markers do not match {len(lines)} operations")
    missing = set(EVENTS) - set(lines[0]["events"]) - {"kibibytes"}
    if missing:
        sys.exit(f"this kernel has no tracepoint for {', '.join(sorted(missing))}")

    rows = [{**{names[number]: count for number, count in line["by_number"].items()},
             **line["events"], "faults": line["faults"], "kibibytes": line["bytes"] / 1024}
            for line in lines]
    columns = sorted({key for row in rows for key in row} - set(EVENTS)) + EVENTS

    def per_operation(values):
        # The first run warms the caches, and the median leaves out a stray tick or RCU callback.
        medians = np.median(np.reshape(values, (len(runs), -1, len(values[0])))[1:], axis=0)
        # The first two operations are empty.
        return np.maximum(medians[2:] - medians[1], 0)

    amounts = per_operation([[row.get(column, 0) for column in columns] for row in rows])
    exact = per_operation(marks[1::2] - marks[::2])
    used = amounts.any(axis=0)
    return (runs[0]["kernel"], lines[2:2 + len(exact)],
            [column for column, is_used in zip(columns, used) if is_used], amounts[:, used], exact)


def solve(amounts, exact, slack, is_call, least_call):
    """Minimises the squares of the logarithms of predicted/exact. `slack` is added to both."""
    is_single = (amounts[:, is_call] > 0).sum(axis=1) == 1
    typical = 1 + np.median(exact[is_single] / amounts[is_single][:, is_call].sum(axis=1))
    pulled = PULL * np.eye(len(is_call))[is_call]

    def errors(rows):
        return np.concatenate([np.log((amounts @ rows + slack) / (exact + slack)),
                               pulled @ np.log((rows + 1) / typical)])

    def slopes(rows):
        return np.vstack([amounts / (amounts @ rows + slack)[:, None], pulled / (rows + 1)])

    return least_squares(errors, np.full(len(is_call), typical), slopes, x_scale="jac",
                         bounds=(is_call * least_call, np.inf)).x


def format_rows(name, rows):
    return (f"const struct operation_work {name}[] = {{\n" +
            "".join(f'    {{"{key}", {round(returns, 1):g}, {round(branches, 2):g}}},\n'
                    for key, (returns, branches) in rows) + "    {0},\n};\n")


def main(directory):
    kernel, operations, columns, amounts, exact = read_counts(directory)
    is_call = np.array([column not in EVENTS for column in columns])
    getuid = amounts[:, columns.index("getuid")]
    null_call = exact[getuid.argmax()] / getuid.max()
    # Many operations have no indirect branch, and one for every 100 returns hardly matters.
    slack = exact[:, :1] * [0, 0.01]
    rows = np.column_stack([solve(amounts, exact[:, kind], slack[:, kind], is_call, null_call[kind])
                            for kind in range(2)])
    named = list(zip(columns, rows))
    (directory / "table.c").write_text(
        f"/* Written by bench/return-table --write, from Linux {kernel}. */\n"
        '#include "estimate/kernel_work.h"\n\n' +
        format_rows("return_table_calls",
                    named[:is_call.sum()] + [("other", np.median(rows[is_call], axis=0))]) + "\n" +
        format_rows("return_table_events", named[is_call.sum():]))

    predicted = amounts @ rows
    ratios = (predicted + slack) / (exact + slack)
    (directory / "errors.txt").write_text("".join(
        f"{ratio[0]:5.2f} {count[0] / operation['times']:9.1f} returns {ratio[1]:5.2f} "
        f"{count[1] / operation['times']:7.1f} branches  {operation['subject']}: "
        f"{operation['expression']}\n" for operation, count, ratio in zip(operations, exact, ratios)))

    print(f"Linux {kernel}: {len(operations)} operations give the rows of {is_call.sum()} system "
          f"calls and {(~is_call).sum()} events.\n")
    print("| fitted ÷ exact | 5th percentile | 25th | median | 75th | 95th |\n" + "|---" * 6 + "|")
    for title, values in zip(["returns", "indirect branches"], ratios.T):
        print(f"| {title} | " +
              " | ".join(f"{value:.2f}" for value in np.percentile(values, [5, 25, 50, 75, 95])) + " |")


main(Path(sys.argv[1]))
