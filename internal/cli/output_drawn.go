package cli

import (
	"fmt"
	"io"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

func (o output) drawTable(w io.Writer, t *table) {
	if t.tall {
		for _, row := range t.rows {
			o.drawRecord(w, t.columns, row)
		}
		return
	}
	drawn := o.newDrawing()
	var header pretty.Row
	var configs []pretty.ColumnConfig
	for i, col := range t.columns {
		header = append(header, col.title())
		if col.numeric {
			configs = append(configs, pretty.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	drawn.AppendHeader(header)
	drawn.SetColumnConfigs(configs)
	for _, row := range t.rows {
		var shown pretty.Row
		for _, c := range row {
			shown = append(shown, printable(c.pretty))
		}
		drawn.AppendRow(shown)
	}
	fmt.Fprintln(w, drawn.Render())
}

// drawRecord lists those cells of a row that have a value, each beside its column's title.
func (o output) drawRecord(w io.Writer, columns []column, row []cell) {
	drawn := o.newDrawing()
	for i, c := range row {
		if c != (cell{}) {
			drawn.AppendRow(pretty.Row{columns[i].title(), printable(c.pretty)})
		}
	}
	fmt.Fprintln(w, drawn.Render())
}

func (o output) newDrawing() pretty.Writer {
	style := pretty.StyleRounded
	style.Format.Header = text.FormatDefault
	if o.terminal {
		style.Color.Header = text.Colors{text.Bold}
	}
	drawn := pretty.NewWriter()
	drawn.SetStyle(style)
	return drawn
}

func (c column) title() string { return strings.ReplaceAll(c.name, "_", " ") }
