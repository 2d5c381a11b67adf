package importer

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

var workbookFormat = sourceFormat{
	recognises: func(h head) bool { return strings.HasPrefix(h.start, "PK\x03\x04") && h.extension != ".zip" },
	read:       (*reading).workbook,
}

// workbook reads the first sheet that holds anything as a text file, so that titles and empty rows are found in the same way.
func (r *reading) workbook() error {
	book, err := excelize.OpenFile(r.Path, excelize.Options{UnzipSizeLimit: 4 << 30})
	if err != nil {
		return fmt.Errorf("cannot read %s as a workbook: %w", r.Path, err)
	}
	defer book.Close()
	text, err := os.CreateTemp("", "sweep-sheet-*.csv")
	if err != nil {
		return err
	}
	defer os.Remove(text.Name())
	defer text.Close()

	sheets := book.GetSheetList()
	for i, sheet := range sheets {
		rows, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
		if err != nil {
			return fmt.Errorf("cannot read the sheet %q of %s: %w", sheet, r.Path, err)
		} else if len(rows) == 0 {
			continue
		}
		if i+1 < len(sheets) {
			r.notes = append(r.notes, fmt.Sprintf("only the sheet %q is read; save another as a file of its own", sheet))
		}
		if err := csv.NewWriter(text).WriteAll(cellsAsText(book, sheet, rows)); err != nil {
			return err
		}
		break
	}
	r.Layout.Separator = ','
	r.Layout.Decimal = "point"
	if err := r.textFile(text.Name()); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), text.Name(), r.Path))
	}
	return nil
}

// cellsAsText makes all rows equally wide, and spells out truth values and dates, which a workbook holds as numbers.
func cellsAsText(book *excelize.File, sheet string, rows [][]string) [][]string {
	shown, _ := book.GetRows(sheet)
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	for i := range rows {
		for k := 0; i < len(shown) && k < min(len(rows[i]), len(shown[i])); k++ {
			days, err := strconv.ParseFloat(rows[i][k], 64)
			switch cell := shown[i][k]; {
			case cell == "TRUE" || cell == "FALSE":
				rows[i][k] = cell
			case err == nil && shownDate.MatchString(cell):
				moment, _ := excelize.ExcelDateToTime(days, false)
				rows[i][k] = moment.Format(time.DateTime)
			}
		}
		rows[i] = append(rows[i], make([]string, width-len(rows[i]))...)
	}
	return rows
}

var shownDate = regexp.MustCompile(`^\d+[-/.]\w+[-/.]\d+`)
