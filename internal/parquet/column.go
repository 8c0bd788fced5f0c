package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// A Column describes one leaf of a file's schema.
type Column struct {
	Name string

	leaf     int // its place in each row group
	optional int // the definition level of a value that is there
	physical format.Type
	width    int // of a fixed-length byte array
	meaning  meaning
	scale    int   // of a decimal
	perSec   int64 // a time's units in a second
}

// meaning is what a column's stored values stand for.
type meaning uint8

const (
	asStored meaning = iota
	unsigned
	decimal
	uuid
	date
	instant
	wallClock // a time without a zone
)

func newColumn(e *format.SchemaElement, path string, leaf, optional int) *Column {
	c := &Column{Name: path, leaf: leaf, optional: optional, physical: e.Type.V, width: int(e.TypeLength.V)}
	if e.ConvertedType.Valid {
		c.applyConverted(e)
	}
	switch logical := e.LogicalType.Value.(type) {
	case *format.IntType:
		if !logical.IsSigned {
			c.meaning = unsigned
		}
	case *format.DecimalType:
		c.meaning, c.scale = decimal, int(logical.Scale)
	case *format.UUIDType:
		c.meaning = uuid
	case *format.DateType:
		c.meaning = date
	case *format.TimestampType:
		c.applyTimestamp(logical)
	}
	if c.physical == format.Int96 {
		c.meaning, c.perSec = instant, 1 // Decoding leaves whole seconds.
	}
	return c
}

// applyConverted reads the annotations that came before logical types.
func (c *Column) applyConverted(e *format.SchemaElement) {
	switch e.ConvertedType.V {
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		c.meaning = unsigned
	case deprecated.Decimal:
		c.meaning, c.scale = decimal, int(e.Scale.V)
	case deprecated.Date:
		c.meaning = date
	case deprecated.TimestampMillis:
		c.meaning, c.perSec = instant, 1e3
	case deprecated.TimestampMicros:
		c.meaning, c.perSec = instant, 1e6
	}
}

func (c *Column) applyTimestamp(t *format.TimestampType) {
	if t.Unit.Value == nil {
		return
	}
	if c.meaning, c.perSec = wallClock, int64(time.Second/t.Unit.Value.Duration()); t.IsAdjustedToUTC {
		c.meaning = instant
	}
}

// IsTime reports whether the column's type is a date or a timestamp.
func (c *Column) IsTime() bool { return c.meaning >= date && !c.holdsBytes() }

// IsInstant reports whether the column's times are in UTC. Others are as a wall clock showed them.
func (c *Column) IsInstant() bool { return c.meaning == instant }

// IsInteger reports whether the column's type is a whole number.
func (c *Column) IsInteger() bool {
	return (c.physical == format.Int32 || c.physical == format.Int64) &&
		(c.meaning <= unsigned || c.meaning == decimal && c.scale == 0)
}

func (c *Column) holdsBytes() bool {
	return c.physical == format.ByteArray || c.physical == format.FixedLenByteArray
}
