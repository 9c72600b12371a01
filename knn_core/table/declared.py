"""ARFF and Parquet files, which declare their columns, so that no row has to be guessed at."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted
from knn_core.table.cells import tidy
from knn_core.table.grid import Declared, Grid, check_bytes, check_shape

# An attribute that does not list its values: the part up to its name, and then its type.
OPEN_ATTRIBUTE = r"""(?im)^([ \t]*@attribute[ \t]+(?:'.*?'|".*?"|[^'"\s]+))[ \t]+([a-z]+).*"""


def is_arff(text: bytes) -> bool:
    lines = (line.strip() for line in text[: 2**16].splitlines())
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.lower().startswith(b"@relation")


def read_arff(text: bytes) -> Grid | str:
    """The file's grid or, if it breaks the format's rules, how."""
    # SciPy's reader takes no strings, accents or sparse rows. This is the one behind fetch_openml.
    from sklearn.externals import _arff

    # Declared as strings, numbers and dates arrive as they were written.
    opened = re.findall(OPEN_ATTRIBUTE, text.decode())
    source = re.sub(OPEN_ATTRIBUTE, r"\1 string", text.decode())
    source = re.sub(r"(?im)^@(inputs?|outputs?) .*", "", source)  # KEEL's additions
    rows = 0
    try:
        file = _arff.loads(re.sub(r"(?im)^(@\w+)\t", r"\1 ", source), return_type=_arff.DENSE_GEN)
        names, types = zip(*file["attributes"], strict=True)
        cells = list(names)
        for rows, row in enumerate(file["data"], 1):
            check_shape(rows, len(names))
            cells += row
    except InputError:
        raise
    except (_arff.ArffException, ValueError, LookupError):
        return f"row {rows + 1} of the data, or the list of attributes, is not valid ARFF"
    grid = Grid.of(pa.array(cells), np.arange(rows + 1) + 1, np.full(rows + 1, len(names)))
    numeric = iter(kind.lower() in ("numeric", "real", "integer") for _, kind in opened)
    declared = tuple(
        _nominal(pa.array(kind)) if isinstance(kind, list) else Declared(next(numeric))
        for kind in types
    )
    numbers = frozenset(range(len(names)))
    return replace(grid, line_word="row", declared=declared, stored_as_numbers=numbers)


def _nominal(values: pa.Array, ordered: bool = False) -> Declared:
    if not _is_numbers(values.type):
        values = tidy(values.cast(pa.string()))
        values = values.filter(pc.not_equal(values, ""))
    return Declared(categories=pc.unique(values.drop_null()), ordered=ordered)


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data[:100]


def read_parquet(data: bytes) -> Grid:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about, schema = file.metadata, file.schema_arrow
        check_shape(about.num_rows, about.num_columns)
        size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        check_bytes(size, "Unpacked, the file")
        # A long text may be stored once for a million rows, so it is measured before it is copied.
        places = list(range(about.num_columns))
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=places)
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        table = file.read(flat, use_threads=False)
        table.validate(full=True)
        check_bytes(sum(map(_text_bytes, table.columns)), "Unpacked, the file")
        # pandas stores its index last, where it would be taken for the target.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(table.num_columns), key=lambda at: flat[at] not in index)
        columns = [_under_name(flat[at], table[at]) for at in order]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(
            "The Parquet file is damaged, or has a column that is neither numbers nor text."
        ) from None
    # Arrow restores only categories of text. The others are named in the pandas metadata.
    categorical = {
        column["field_name"]: column["metadata"]["ordered"]
        for column in (schema.pandas_metadata or {}).get("columns", [])
        if column["pandas_type"] == "categorical"
    }
    fields, declared = [field for field in schema if field.name in flat], []
    for at in order:
        kind = fields[at].type
        if pa.types.is_dictionary(kind):
            declared.append(_nominal(table[at].combine_chunks().dictionary, kind.ordered))
        elif flat[at] in categorical:
            declared.append(_nominal(pc.unique(table[at]).sort(), categorical[flat[at]]))
        else:
            declared.append(Declared(_is_numbers(kind)))
    nested = [quoted(name) for name in schema.names if name not in flat]
    lines = np.arange(len(table) + 1) + 1
    return replace(
        Grid.of_columns(columns.__getitem__, lines, np.full(len(lines), len(columns))),
        line_word="row",
        declared=tuple(declared),
        stored_as_numbers=frozenset(n for n, kind in enumerate(declared) if kind.is_numbers),
        notes=(f"Dropped {listed(nested)}, with several values in each cell.",) if nested else (),
    )


def _text_bytes(column: pa.ChunkedArray) -> int:
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary.cast(pa.string())).take(chunk.indices)).as_py()
        or 0
        for chunk in column.chunks
        if pa.types.is_dictionary(column.type)
    )


def _under_name(name: str, column: pa.ChunkedArray) -> pa.Array:
    heading = pa.array(["" if name.startswith("__index_level_") else name])
    return pa.concat_arrays([heading, *column.cast(pa.string()).chunks])


def _is_numbers(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )
