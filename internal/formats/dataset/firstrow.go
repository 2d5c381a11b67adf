package dataset

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// hasRowNames reports whether each row starts with a name of its own that the header has no cell for, as R's write.table has it.
func hasRowNames(rows []headRow) bool {
	seen := map[string]bool{}
	for _, row := range rows[1:] {
		if len(row.cells) != len(rows[0].cells)+1 || row.cells[len(row.cells)-1] == "" || seen[row.cells[0]] {
			return false
		}
		seen[row.cells[0]] = true
	}
	return len(seen) > 1 && !strings.ContainsAny(rows[1].cells[0], ".,")
}

// startsWithNames reports whether the first row is a header: it has a word above a column of numbers,
// or only words that do not come again below, or it counts the columns, as pandas does.
func startsWithNames(rows []headRow) bool {
	first, recurs := rows[0].cells, false
	for i, cell := range first {
		var numbers, words int
		for _, below := range cellsBelow(rows, i) {
			switch {
			case isMissing(below):
			case isNumber(below):
				numbers++
			default:
				words, recurs = words+1, recurs || below == cell
			}
		}
		if numbers > words && !isNumber(cell) && !isMissing(cell) && !isMissingNumber(strings.ToLower(cell)) {
			return true
		}
	}
	return len(numbersIn(first)) == 0 && !recurs || len(first) > 2 && countsUp(first)
}

// standsApart reports whether each number of the first row lies further outside its column than the column is wide, as years
// above prices do.
func standsApart(rows []headRow) bool {
	apart := 0
	for i := range rows[0].cells {
		first := numbersIn(rows[0].cells[i : i+1])
		below := numbersIn(cellsBelow(rows, i))
		if len(first) == 0 || len(below) < 3 {
			continue
		}
		low := slices.Min(below)
		high := slices.Max(below)
		if first[0] >= 2*low-high && first[0] <= 2*high-low {
			return false
		}
		apart++
	}
	return apart > 0
}

// hasOwnWord reports whether the first row has a word that its column of categories lacks.
func hasOwnWord(rows []headRow) bool {
	for i, cell := range rows[0].cells {
		below := cellsBelow(rows, i)
		distinct := slices.Compact(slices.Sorted(slices.Values(below)))
		if !isNumber(cell) && !slices.Contains(distinct, cell) && 2*len(distinct) <= len(below) {
			return true
		}
	}
	return false
}

func cellsBelow(rows []headRow, column int) (cells []string) {
	for _, row := range rows[1:] {
		if column < len(row.cells) {
			cells = append(cells, row.cells[column])
		}
	}
	return cells
}

func numbersIn(cells []string) (numbers []float64) {
	for _, cell := range cells {
		if x, ok := parsePlain(strings.Replace(cell, ",", ".", 1), point); ok {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// countsUp reports whether the cells are 0, 1, 2, … or 1, 2, 3, …, perhaps after the empty name of an index.
func countsUp(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) && cells[0] == "0" || cell != strconv.Itoa(i+1) && cells[0] != "0" {
			return false
		}
	}
	return true
}

// isExample reports whether a row has fractions and no order, unlike a header of years, positions or wavelengths.
func isExample(cells []string) bool {
	numbers := numbersIn(cells)
	return !slices.IsSorted(numbers) && slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) })
}
