-- Writes the Parquet files of this directory: duckdb < parquet.sql
SET TimeZone = 'UTC';
CREATE TABLE t AS SELECT
  CASE WHEN i % 7 != 3 THEN i END AS user_id,
  TIMESTAMP '2020-01-01 23:00:00' + INTERVAL (i % 3) DAY AS ts,
  ts::TIMESTAMPTZ AS instant, ts::TIMESTAMP_NS AS nanos, ts::DATE AS born, ts::VARCHAR AS written,
  user_id::INTEGER AS narrow, user_id::DOUBLE AS floating, user_id::DECIMAL(30, 2) AS fixed, user_id::VARCHAR AS text,
  {'id': user_id, 'tags': [1, 2]} AS nested,
  18446744073709551615::UBIGINT AS huge, 1e17::DOUBLE AS rounded, '123e4567-e89b-12d3-a456-426614174000'::UUID AS uuid,
  i % 2 = 0 AS even
FROM range(300) r(i);
COPY t TO 'snappy.parquet';
COPY t TO 'zstd-v2.parquet' (COMPRESSION zstd, PARQUET_VERSION v2);
COPY t TO 'gzip.parquet' (COMPRESSION gzip);
COPY t TO 'lz4.parquet' (COMPRESSION lz4_raw);
