"""What a user would write with DuckDB in place of `breakeven recode --column`."""

from __future__ import annotations

import duckdb
from merge_arguments import parse_arguments


def main() -> None:
    arguments = parse_arguments()
    database = duckdb.connect(config={"threads": arguments.threads})
    rows = database.read_csv(arguments.tables).select(duckdb.ColumnExpression(arguments.column).alias("value"))
    rows.to_table("rows")
    database.execute(
        "CREATE TABLE dictionary AS SELECT value, row_number() OVER (ORDER BY value) - 1 AS place "
        "FROM (SELECT DISTINCT value FROM rows)"
    )
    # The join and its sort take half the time of a cast to an enumeration.
    outputs = {
        "dictionary.txt": "SELECT value FROM dictionary ORDER BY place",
        "references.txt": "SELECT place FROM rows JOIN dictionary USING (value) ORDER BY rows.rowid",
    }
    for name, query in outputs.items():
        database.sql(query).write_csv(str(arguments.out / name), header=False)


if __name__ == "__main__":
    main()
