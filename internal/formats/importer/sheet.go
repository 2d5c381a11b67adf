package importer

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sweep/sweep/internal/value"
)

// cellsAsText makes all rows equally wide, and spells out truth values, dates and durations, which a workbook holds as numbers.
func cellsAsText(book *excelize.File, sheet string, rows [][]string) [][]string {
	shown, _ := book.GetRows(sheet)
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	for i := range rows {
		for k := 0; i < len(shown) && k < min(len(rows[i]), len(shown[i])); k++ {
			days, err := strconv.ParseFloat(rows[i][k], 64)
			_, notNumber := strconv.ParseFloat(shown[i][k], 64) // 2.5E-05 has the form of a date too
			switch cell := shown[i][k]; {
			case cell == "TRUE" || cell == "FALSE":
				rows[i][k] = cell
			case err == nil && shownDuration.MatchString(cell):
				rows[i][k] = time.Duration(days * 24 * float64(time.Hour)).Round(time.Millisecond).String()
			case err == nil && notNumber != nil && shownDate.MatchString(cell):
				moment, _ := excelize.ExcelDateToTime(days, false)
				rows[i][k] = moment.Format(time.DateTime + ".999")
			}
		}
		rows[i] = append(rows[i], make([]string, width-len(rows[i]))...)
	}
	return rows
}

var (
	shownDate     = regexp.MustCompile(`^\d+[-/.]\w+[-/.]\d+`)
	shownDuration = regexp.MustCompile(`^\d+:\d\d(:\d\d)?(\.\d+)?$`)
)

// fillIn computes the formulas that were saved without a value, and gives each row of a merged cell that cell's value.
func fillIn(book *excelize.File, sheet string, rows [][]string) {
	for i, row := range rows {
		for k, cell := range row {
			if cell != "" {
				continue
			}
			if formula, _ := book.GetCellFormula(sheet, cellName(i, k)); formula != "" {
				row[k], _ = book.CalcCellValue(sheet, cellName(i, k), excelize.Options{RawCellValue: true}) // a fault shows as #NAME? or so
			}
		}
	}
	merged, _ := book.GetMergeCells(sheet, true)
	for _, area := range merged {
		column, first, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, last, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		for i := first; i < min(last, len(rows)) && column <= len(rows[i]); i++ {
			rows[i][column-1] = rows[first-1][column-1]
		}
	}
}

func cellName(row, column int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1)
	return name
}

// textColumns returns those with a cell that is held as text, and that would change as a number, as 3.10 and 1e3 would.
func textColumns(book *excelize.File, sheet string, rows [][]string) map[int]bool {
	columns := map[int]bool{}
	for i, row := range rows {
		for k, cell := range row {
			x, err := strconv.ParseFloat(cell, 64)
			isNumber := err == nil && value.Finite(x) // a workbook can hold inf and nan only as text
			if isNumber && !columns[k] && cell != strconv.FormatFloat(x, 'f', -1, 64) {
				kind, _ := book.GetCellType(sheet, cellName(i, k))
				columns[k] = kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString
			}
		}
	}
	return columns
}
