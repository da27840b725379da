import json

from motifgraph.tables import Table, format_table


def test_text_stays_text_and_numbers_stay_numbers():
    table = Table(name=["=1+1", " @x", '"a', "a\tb\nc", "-", ""], value=[-1.5, 2, None, True, 0, 1])
    assert format_table(table) == "name\tvalue\n'=1+1\t-1.5\n' @x\t2\n'\"a\t\na b c\ttrue\n-\t0\n\t1\n"
    assert json.loads(format_table(table, "json"))[0] == {"name": "=1+1", "value": -1.5}


def test_an_empty_table_keeps_its_header():
    table = Table.from_rows(["a", "b"], [])
    assert (format_table(table), json.loads(format_table(table, "json"))) == ("a\tb\n", [])
