package cli

import (
	"fmt"
	"io"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/rollcall/rollcall/internal/table"
)

func (o output) drawTable(w io.Writer, t *table.Table) {
	if t.Tall {
		for _, row := range t.Rows {
			o.drawRecord(w, t.Columns, row)
		}
		return
	}
	drawn := o.newDrawing()
	var header pretty.Row
	var configs []pretty.ColumnConfig
	for i, col := range t.Columns {
		header = append(header, col.Title())
		if col.IsNumber() {
			configs = append(configs, pretty.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	drawn.AppendHeader(header)
	drawn.SetColumnConfigs(configs)
	for _, row := range t.Rows {
		var shown pretty.Row
		for _, c := range row {
			shown = append(shown, printable(c.Pretty))
		}
		drawn.AppendRow(shown)
	}
	fmt.Fprintln(w, drawn.Render())
}

// drawRecord lists those cells of a row that have a value, each beside its column's title.
func (o output) drawRecord(w io.Writer, columns []table.Column, row []table.Cell) {
	drawn := o.newDrawing()
	for i, c := range row {
		if c != (table.Cell{}) {
			drawn.AppendRow(pretty.Row{columns[i].Title(), printable(c.Pretty)})
		}
	}
	fmt.Fprintln(w, drawn.Render())
}

func (o output) newDrawing() pretty.Writer {
	style := pretty.StyleRounded
	style.Format.Header = text.FormatDefault
	if o.colour {
		style.Color.Header = text.Colors{text.Bold}
	}
	drawn := pretty.NewWriter()
	drawn.SetStyle(style)
	return drawn
}
