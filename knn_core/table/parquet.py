"""Parquet files, as pyarrow reads them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted
from knn_core.table.cells import duration_text, matches, tidy
from knn_core.table.grid import (
    MAX_ROWS,
    Declared,
    Grid,
    check_bytes,
    check_shape,
    check_text,
    refusing_damage,
)


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (b"\0" in data[:100] or data.endswith(b"PAR1"))


@refusing_damage("The Parquet file is damaged. Save the table again, or as CSV.")
def read_parquet(data: bytes) -> Grid:
    stored, schema = _load(data)
    pandas = schema.pandas_metadata or {}
    # Arrow restores only categories of text. The others are named in the pandas metadata.
    ordered = {
        column.get("field_name"): bool(column["metadata"]["ordered"])
        for column in pandas.get("columns", [])
        if column["pandas_type"] == "categorical"
    } | {field.name: field.type.ordered for field in schema if pa.types.is_dictionary(field.type)}
    columns, headings, kinds, unusable = [], [], [], dict.fromkeys(schema.names)
    # pandas stores its index last, where it would be taken for the target.
    names, index = stored.column_names, pandas.get("index_columns", [])
    lines, waiting = np.arange(len(stored) + 1) + 1, dict(enumerate(stored.columns))
    del stored  # so that each column is freed as soon as it is copied
    for at in sorted(range(len(names)), key=lambda at: names[at] not in index):
        values = waiting.pop(at).combine_chunks()
        if pa.types.is_floating(values.type):
            values = pc.if_else(pc.is_nan(values), None, values)
        if (cells := values if _is_number(values.type) else _text(values)) is not None:
            headings.append("" if names[at].startswith("__index_level_") else names[at])
            columns.append(pa.concat_arrays([pa.nulls(1, cells.type), cells]))
            kinds.append(_kind(values, ordered.get(names[at])))
            unusable.pop(names[at], None)
    note = (
        "Some columns were skipped, because their cells are not numbers, text or dates: "
        f"{listed(map(quoted, unusable))}."
    )
    if unusable and not columns:
        raise InputError(note)
    grid = Grid.of_columns(columns.__getitem__, lines, np.full(len(lines), len(columns)))
    return replace(
        grid,
        line_word="row",
        declared=tuple(kinds),
        names=tuple(tidy(pa.array(headings, pa.string())).to_pylist()),
        notes=(note,) if unusable else (),
    )


def _load(data: bytes) -> tuple[pa.Table, pa.Schema]:
    """The columns that have one value in each cell, and the schema of them all."""
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    # Dates, decimals and bytes of a fixed length are read at full width, however they are stored.
    fixed = [field.type for field in schema if _has_fixed_width(field.type)]
    size = max(size, about.num_rows * sum(kind.byte_width for kind in fixed))
    check_shape(about.num_rows, about.num_columns)
    check_bytes(size, "Unpacked, the file")
    flat = [f.name for f in schema if not getattr(f.type, "storage_type", f.type).num_fields]

    def measured(batch_rows: int, dictionaries: list[int]) -> tuple[pa.Table, pa.Schema]:
        file, batches, size = (
            pq.ParquetFile(pa.BufferReader(data), read_dictionary=dictionaries),
            [],
            0,
        )
        for batch in file.iter_batches(batch_rows, columns=flat, use_threads=False):
            batch.validate(full=True)
            check_text(size := size + sum(map(_text_bytes, batch.columns)))
            batches.append(batch)
        return pa.Table.from_batches(batches) if batches else schema.empty_table(), schema

    # A long text may be stored once for a million rows, so it is measured before it is copied.
    try:
        return measured(MAX_ROWS, list(range(about.num_columns)))
    except (OSError, pa.ArrowNotImplementedError):  # delta-encoded text has no dictionary form
        return measured(500, [])


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _has_fixed_width(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return pa.types.is_temporal(kind) or isinstance(kind, pa.FixedSizeBinaryType)


def _text_bytes(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return 0 if pa.types.is_primitive(column.type) else column.nbytes


def _text(values: pa.Array) -> pa.Array | None:
    """The values as a CSV file would have them, or None if they have no such form."""
    if pa.types.is_duration(values.type):
        spans = values.dictionary_encode()
        return pa.array(map(duration_text, spans.dictionary.to_pylist()), pa.string()).take(
            spans.indices
        )
    try:
        text = values.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    if pa.types.is_fixed_size_binary(values.type) and matches(text, r"\x00").any():
        return None
    is_temporal = pa.types.is_temporal(values.type)
    return pc.replace_substring_regex(text, r"\.0+\b", "") if is_temporal else text


def _kind(values: pa.Array, ordered: bool | None) -> Declared:
    """`ordered` is None unless the file calls the column categorical."""
    kind = values.type
    is_numbers = _is_number(kind) or pa.types.is_decimal(kind)
    if ordered is None:
        return Declared(is_numbers)
    levels = values.dictionary if pa.types.is_dictionary(kind) else pc.unique(values).sort()
    return Declared.nominal(levels if is_numbers else _text(levels), ordered)
