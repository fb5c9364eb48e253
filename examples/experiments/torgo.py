"""Torgo and Gama (1997): RECLA's KM+VNI and KM+INI searches with C4.5. Give it the servo table."""

import polars as pl
from protocol import parse_arguments, plot_lines, read_tables, show

from symrules import ReclaRegressor

arguments = parse_arguments(__doc__, plot=True)
traces = []
for table, X, y in read_tables(arguments.paths, ("diabetes",)):
    fitted = ReclaRegressor(splitting="km", tune=False, folds=2 if arguments.quick else 5).fit(X, y)
    trace = pl.DataFrame(fitted.trace_).with_columns(
        curve=pl.format("{}, {}", pl.lit(table), "strategy")
    )
    medians = pl.col("medians").list.eval(pl.element().round(2).cast(str)).list.join(" ")
    show(trace.select("strategy", "n_intervals", "error", medians), digits=3)
    print(f"{table}: {fitted.strategy_} wins, with {len(fitted.medians_)} intervals\n")
    traces.append(trace)
if arguments.plot:
    plot_lines(arguments.plot, pl.concat(traces), "n_intervals", "error", "curve")
