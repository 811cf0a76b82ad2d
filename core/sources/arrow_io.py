"""Arrow tables: parsed from CSV, stored in the cache as Parquet, and converted to pandas."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.csv
lazy import pyarrow.parquet as pq

from xwins.core.cache import storage


def parse_csv(
    text: bytes, options: pyarrow.csv.ConvertOptions, column_names: list[str] | None = None
) -> pa.Table:
    """Parse `text`, whose first line is a header unless `column_names` is given."""
    # A thread of Arrow's that still holds Python's bytes when the program ends aborts it.
    copy = pa.allocate_buffer(len(text))
    pa.FixedSizeBufferWriter(copy).write(text)
    read_options = pyarrow.csv.ReadOptions(column_names=column_names, use_threads=False)
    table = pyarrow.csv.read_csv(copy, read_options, convert_options=options)
    return table.combine_chunks()  # The copy is compact, so the parser's memory can be reused.


def save_table(name: str, table: pa.Table, **metadata: str) -> None:
    """Store `table` and `metadata` as the cache entry `name`, unless it is unchanged."""
    stream = io.BytesIO()
    table = table.replace_schema_metadata(metadata)
    # Compressing would save a fourteenth of the space, and add a fifth to the time of reading.
    pq.write_table(
        table, stream, compression="none", write_page_checksum=True, write_statistics=False
    )
    if stream.getvalue() != storage.read_entry(name):
        storage.write_entry(name, stream.getvalue())


def load_table(name: str) -> tuple[pa.Table, dict[str, str]] | None:
    """Return the table and metadata of the entry `name`, or None. A corrupt entry is deleted."""
    if (contents := storage.read_entry(name)) is None:
        return None
    try:
        # Reading ahead takes threads, and one that holds these bytes at exit aborts the program.
        file = pq.ParquetFile(
            pa.BufferReader(contents), pre_buffer=False, page_checksum_verification=True
        )
        table = file.read(use_threads=False)
        metadata = table.schema.metadata or {}
        return table, {key.decode(): value.decode() for key, value in metadata.items()}
    except pa.ArrowException, OSError, ValueError:
        storage.remove_entry(name)
        return None


def convert_to_frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get, use_threads=False)
