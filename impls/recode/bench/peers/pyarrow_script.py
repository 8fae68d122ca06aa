"""What a user would write with pyarrow in place of `breakeven recode --column`."""

from __future__ import annotations

import pyarrow
from merge_arguments import parse_arguments
from pyarrow import compute, csv


def main() -> None:
    arguments = parse_arguments()
    pyarrow.set_cpu_count(arguments.threads)
    only_column = csv.ConvertOptions(include_columns=[arguments.column], column_types={arguments.column: "string"})
    table = pyarrow.concat_tables(csv.read_csv(path, convert_options=only_column) for path in arguments.tables)
    # The values are hashed once, and then only the distinct ones are sorted.
    encoded = table[0].dictionary_encode().combine_chunks()
    order = compute.sort_indices(encoded.dictionary)
    places = compute.sort_indices(order).cast("uint32")
    outputs = {"dictionary.txt": encoded.dictionary.take(order), "references.txt": places.take(encoded.indices)}
    plain = csv.WriteOptions(include_header=False, quoting_style="none", batch_size=65536)
    for name, column in outputs.items():
        csv.write_csv(pyarrow.table({"column": column}), arguments.out / name, plain)


if __name__ == "__main__":
    main()
