package importer

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sweep/sweep/internal/value"
)

var workbookFormat = sourceFormat{
	recognises: func(h head) bool { return strings.HasPrefix(h.start, "PK\x03\x04") && h.extension != ".zip" },
	read:       (*reading).workbook,
}

// workbook makes a sweep of each sheet that holds results. If the user has named the metrics, those are the sheets that name one.
func (r *reading) workbook() error {
	book, err := excelize.OpenFile(r.Path, excelize.Options{UnzipSizeLimit: 4 << 30})
	if err != nil {
		return fmt.Errorf("cannot read %s as a workbook: %w", r.Path, err)
	}
	defer book.Close()
	var sheets, others []string
	cells := map[string][][]string{}
	for _, sheet := range book.GetSheetList() {
		rows, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
		switch {
		case err != nil:
			return fmt.Errorf("cannot read the sheet %q of %s: %w", sheet, r.Path, err)
		case len(rows) == 0:
			continue
		case r.namesAMetric(rows):
			sheets = append(sheets, sheet)
		default:
			others = append(others, sheet)
		}
		cells[sheet] = rows
	}
	if sheets == nil { // its reader says what is missing
		sheets = others
	} else if others != nil {
		r.notes = append(r.notes, "these sheets have no table with the metrics, and are left out: "+value.SomeOf(others))
	}

	path, name := r.Path, r.ownName()
	for _, sheet := range sheets {
		if len(sheets) > 1 {
			r.Path = path + ":" + sheet
			r.Name = name + "/" + sheet
		}
		rows := cellsAsText(book, sheet, cells[sheet])
		fillIn(book, sheet, rows)
		r.textColumns = textColumns(book, sheet, rows)
		if err := r.sheet(rows); err != nil {
			return err
		}
	}
	return nil
}

// namesAMetric reports whether a row of several cells does, above a number.
func (r *reading) namesAMetric(rows [][]string) bool {
	const mostAboveHeader = 100
	for i, row := range rows[:min(len(rows), mostAboveHeader)] {
		for k, cell := range row {
			if len(row) > 1 && cell != "" && startsWithNumber(rows[i+1:], k) && (r.wants(cell) || r.wants(r.edits.name(cell))) {
				return true
			}
		}
	}
	return false
}

func startsWithNumber(rows [][]string, column int) bool {
	for _, row := range rows {
		if column < len(row) && row[column] != "" {
			_, err := strconv.ParseFloat(row[column], 64)
			return err == nil
		}
	}
	return false
}

// sheet reads cells as a text file, so that titles and empty rows are found in the same way.
func (r *reading) sheet(cells [][]string) error {
	text, err := os.CreateTemp("", "sweep-sheet-*.csv")
	if err != nil {
		return err
	}
	defer os.Remove(text.Name())
	defer text.Close()
	if err := csv.NewWriter(text).WriteAll(cells); err != nil {
		return err
	}
	r.Layout.Separator = ','
	r.Layout.Decimal = "point"
	if err := r.textFile(text.Name()); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), text.Name(), r.Path))
	}
	return nil
}
