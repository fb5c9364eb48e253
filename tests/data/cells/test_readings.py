"""A cell reads in prediction as it would have in training, whatever stands beside it."""

from datetime import datetime
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from tables import values

from symrules import DataError
from symrules.data.cells.spelling import gap_values
from symrules.data.conform import conform
from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.data.labels import conform_labels, to_labels
from symrules.engines.one_row import conform_row
from symrules.schema import Column, Kind, Reading, Target

pytestmark = pytest.mark.filterwarnings("ignore::symrules.SymrulesNotice")


@pytest.fixture
def source(write):
    """A file whose column x has these cells."""

    def make(*cells, separator="\t", beside="a", **options):
        rows = [("x", "y"), *((cell, beside) for cell in cells)]
        return Source(write("t.csv", "".join(f"{x}{separator}{y}\n" for x, y in rows)), **options)

    return make


def column(kind=Kind.NUMBER, gaps=(), convention=None):
    return Column("x", kind, reading=Reading(gaps, convention))


def read(data, wanted):
    return values(conform(data, [wanted]))["x"]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.5", "2.500"], {}, Reading()),
        (["1.5"], {"decimal": "point"}, Reading()),
        (["2.500", "1.677,50"], {}, Reading((), ",")),
        (["1"], {"decimal": "comma"}, Reading((), ",")),
        (["1,677.50"], {}, Reading((), ".")),
        (["1.5"], {"separator": ";"}, Reading((), ".")),
        (["03/04/2024", "03/25/2024"], {}, Reading((), "mdy")),
        (["03/04/2024"], {"date_order": "dmy"}, Reading((), "dmy")),
        (["2024-03-04"], {"date_order": "dmy"}, Reading()),
        (["1", "NA"], {"missing": [-999, "n.k."]}, Reading(("-999", "n.k."))),
        (["a", "b", "?", ""], {}, Reading(("?",))),
    ],
)
def test_training_records_all_that_is_not_the_default(cells, options, expected, source):
    file = source(*cells, **options)
    assert file.whole().columns[0].reading == expected
    assert file.training("x")[1].reading == expected


def test_a_word_that_was_a_gap_among_text_stays_one(write):
    wanted = Source(write("t.csv", "x,n\nf,1\nm,NA\nNA,2\n")).whole().columns[0]
    assert wanted == Column("x", Kind.TEXT, ("f", "m"), reading=Reading(("NA",)))
    assert read({"x": ["NA", "f"]}, wanted) == [None, "f"]


@pytest.mark.parametrize("missing", ["x=0", ["X=0"], {"x": 0}, {"x": [0.0]}])
def test_a_gap_code_may_be_for_one_column(missing, source):
    table = source(0, 5, beside=0, missing=missing).whole()
    assert values(table) == {"x": [None, 5], "y": [0, 0]}
    assert [each.reading.gaps for each in table.columns] == [("0",), ()]


def test_a_gap_code_for_an_unknown_column_is_an_error(source):
    with pytest.raises(DataError, match='no column "glucose"'):
        source(1, missing="glucose=0")


@pytest.mark.parametrize("kind", [Kind.NUMBER, Kind.TEXT, Kind.BOOLEAN, Kind.DATE])
@pytest.mark.parametrize("cell", [-999, -999.0, "-999", " -999.0", "-999,00"])
def test_a_gap_code_is_a_gap_however_it_comes(kind, cell, source):
    wanted = column(kind, ("-999",))
    frame = pd.DataFrame({"x": [cell]})
    for data in (source(cell), frame, [{"x": cell}], to_table(frame)):
        assert read(data, wanted) == [None]
    assert conform_row({"x": cell}, [wanted]) == [None]


def test_a_gap_code_is_compared_by_value():
    assert read({"x": np.float32([-99.9, 1])}, column(gaps=("-99.9",))) == [None, 1]
    wanted = column(Kind.DATE, ("01/02/1900", "none yet"), "mdy")
    assert read({"x": [datetime(1900, 1, 2), datetime(1900, 2, 1)]}, wanted)[0] is None
    assert gap_values(column(gaps=("9.999", "n.k."), convention=",")) == (9999,)


def test_options_add_to_the_gaps_and_outrank_the_convention(source):
    file = source(-999, -1, "2.500", missing=-1, decimal="point")
    assert read(file, column(gaps=("-999",), convention=",")) == [None, None, 2.5]


@pytest.mark.parametrize(
    ("wanted", "cell", "expected"),
    [
        (column(convention=","), "2.500", 2500),
        (column(convention=","), "2.5", 2.5),
        (column(convention="."), "2,500", 2500),
        (column(Kind.DATE, convention="mdy"), "03/04/2024", datetime(2024, 3, 4)),
        (column(Kind.DATE, convention="mdy"), "03.04.2024", datetime(2024, 3, 4)),
        (column(Kind.DATE), "03.04.2024", datetime(2024, 4, 3)),
    ],
)
def test_only_an_ambiguous_cell_follows_the_record(wanted, cell, expected, source):
    table = conform({"x": [cell]}, [wanted])
    assert values(table)["x"] == read(source(cell), wanted) == [expected]
    assert conform_row({"x": cell}, [wanted]) == table.cells["x"].array.tolist()


@pytest.mark.parametrize(
    ("wanted", "cells", "option"),
    [
        (column(convention=","), ["2.500", "0.5"], "--decimal"),
        (column(), ["2.500", "0,5"], "--decimal"),
        (column(Kind.DATE, convention="dmy"), ["03/04/2024", "03/25/2024"], "--date-order"),
    ],
)
def test_an_ambiguous_cell_is_refused_if_its_column_disagrees(wanted, cells, option, source):
    for data in (source(*cells), {"x": cells}):
        with pytest.raises(DataError, match=f'"{cells[0]}" may have .* {option}'):
            read(data, wanted)


@pytest.mark.parametrize(
    ("cell", "beside", "kind"),
    [("1.500", "0,5", Kind.NUMBER), ("03/04/2024", "25/03/2024", Kind.DATE)],
)
def test_another_column_never_settles_a_reading(cell, beside, kind, source):
    file = source(cell, beside=beside)
    for attempt in (file.whole, lambda: file.table([column(kind)])):
        with pytest.raises(DataError, match=r"--decimal|--date-order"):
            attempt()


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("convention", [None, ".", ","])
@pytest.mark.parametrize("first", ["1.500", "1,500"])
def test_more_rows_never_change_an_answer(write, separator, convention, first):
    more, answers = ["0,5;1", "0.5;1", "7;0,5", "7;0.5"], set()
    for rows in (rows for n in range(4) for rows in combinations(more, n)):
        text = "\n".join(["x;y", f"{first};1", *rows]).replace(";", separator)
        try:
            answers.add(read(Source(write("t.csv", text)), column(convention=convention))[0])
        except DataError as error:
            assert "--decimal" in str(error)
    # Only where no reading is assumed can the column itself show either.
    is_open = convention is None and (separator == ";" or first == "1,500")
    assert len(answers) == (2 if is_open else 1)


def test_labels_are_read_as_in_training(source):
    reading, cells = Reading(("-999",), ","), ["1,5", "2.500", "-999,00"]
    for target in (Target("x", (), reading), Target("x", (1.5, 2500.0), reading)):
        for labels in (source(*cells).labelled([], target)[1], conform_labels(cells, target)):
            assert (labels.classes, labels.indices.tolist()) == ((1.5, 2500), [0, 1, -1])
            assert to_labels(labels, numeric=True).reading == reading
