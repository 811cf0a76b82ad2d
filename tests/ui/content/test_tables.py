import pandas as pd
import pytest

from xwins.ui.content.blocks import Column, Table
from xwins.ui.content.tables import (
    SortOrder,
    arrange_table,
    encode_sort_orders,
    export_rows,
    get_next_order,
    parse_sort_orders,
)


@pytest.mark.parametrize(
    ("key", "cell_format", "values"),
    [
        ("luck", ".1f", [-17.7, -0.04, 0.01, 9.0]),
        ("date", str, list(pd.to_datetime(["2012-04-30", "2012-05-01", "2012-10-01"]))),
        ("one_run_record", str, ["0–0", "10–30", "30–25–1", "29–9"]),
        ("range", str, ["9–12", "80–95", "100–110"]),
        ("interval", str, ["−1.5 to 0.2", "−0.1 to 0.3", ".5 to 1", "1,200 to 1,300"]),
        ("team", "", ["aces", "Team 2", "Team 10"]),
    ],
)
@pytest.mark.parametrize("is_descending", [False, True])
def test_rows_sort_by_value_with_blanks_last(key, cell_format, values, is_descending):
    rows = pd.DataFrame({key: [None, *values[1:], values[0]]})
    table = Table("t", rows, [Column(key, "", cell_format)])
    column = arrange_table(table, SortOrder(key, is_descending))[0].rows[key]
    assert column.tolist()[:-1] == (values[::-1] if is_descending else values)
    assert pd.isna(column.iloc[-1])


def test_sorting_crosses_groups_and_the_download_follows():
    rows = pd.DataFrame({"name": list("abcd"), "wins": [3, 1, 4, 2], "group": list("xyxy")})
    table = Table("t", rows, [Column("name", "Team"), Column("wins", "W", "d")], group_by="group")
    grouped, ranked = (
        export_rows(arrange_table(table, o)[0]) for o in (None, SortOrder("wins", True))
    )
    assert grouped.to_dict("list") == {
        "Group": list("xxyy"),
        "Team": list("acbd"),
        "W": [3, 4, 1, 2],
    }
    assert ranked.to_dict("list") == {"Team": list("cadb"), "W": [4, 3, 2, 1]}


def test_constant_column_moves_to_the_caption():
    rows = pd.DataFrame({"name": list("abc"), "games": 162, "note": None})
    columns = [Column("name", "Team"), Column("games", "Games", "d"), Column("note", "Note")]
    table, caption = arrange_table(Table("t", rows, columns), None)
    assert (table.columns, caption) == (columns[:1], ["Games: 162 in every row."])


def test_three_clicks_return_to_the_original_order():
    column, order, encoded = Column("luck", "Luck", ".1f"), None, []
    for _ in range(3):
        text = encode_sort_orders({"standings": get_next_order(column, order)})
        order = parse_sort_orders({"order": text or ""}).get("standings")
        encoded.append(text)
    assert encoded == ["standings.-luck", "standings.luck", None]
