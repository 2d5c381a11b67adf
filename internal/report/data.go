package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/exponents"
)

// Data describes a data set. Its Report holds the summary as people read it, and the figure.
type Data struct {
	Report
	Summary, Columns, Spectrum *table.Table // Summary is one row, for programs
}

// DescribeData says how a file was read, and what the theory makes of it.
func DescribeData(ctx context.Context, name string, set *dataset.Set) (*Data, error) {
	spectrum, err := set.Spectrum(ctx)
	if err != nil {
		return nil, err
	}
	nu, r := exponents.Estimate(
		exponents.Spectrum{Values: spectrum.Values, Optimum: spectrum.Optimum, LeastRisk: spectrum.LeastRisk, Rows: set.Rows},
	)
	d := &Data{
		Report:  Report{Table: &table.Table{Title: name, Columns: table.Columns(table.Plain, "name", "value", "meaning")}},
		Summary: &table.Table{Rows: [][]any{nil}},
		Columns: &table.Table{Title: "Columns", Columns: table.Columns(table.Plain, "column", "read_as", "missing", "mean", "deviation")},
		Spectrum: &table.Table{Title: "Spectrum, with the effective dimension at λ = each eigenvalue",
			Columns: slices.Concat(table.Columns(table.Plain, "mode"),
				table.Columns(table.Measured, "eigenvalue", "effective_dimension", "optimum"))},
	}
	d.put("rows", set.Rows, "kept")
	d.put("rows_dropped", set.RowsDropped, "had an empty cell")
	d.put("separator", strconv.QuoteRune(set.Separator), "between cells")
	d.put("features", set.Dim, "d, after encoding")
	d.put("rank", len(spectrum.Values), "of the covariance")
	if set.Bandwidth > 0 {
		d.put("bandwidth", set.Bandwidth, "of the Gaussian kernel")
	}
	d.put("least_risk", spectrum.LeastRisk, "of the best linear fit")
	d.put("largest_eigenvalue", spectrum.Values[0], "full batches are stable for gamma below 2 over this")
	d.put("kappa2", set.Kappa2, "κ², the largest ‖x‖²")
	d.put("safe_gamma", exponents.SafeStep(set.Kappa2), "0.2/κ², which the theorem allows at any batch size")
	d.putExponent("nu", nu)
	d.putExponent("r", r)
	d.Summary.Columns = append(d.Summary.Columns, notesColumn...)
	d.Summary.Rows[0] = append(d.Summary.Rows[0], d.Table.Notes)
	for _, c := range set.Columns {
		d.Columns.Add(c.Name, c.ReadAs, c.Missing, c.Mean, c.Deviation)
	}
	for i, sigma := range spectrum.Values {
		d.Spectrum.Add(i+1, sigma, spectrum.EffectiveDimension(sigma), math.Abs(spectrum.Optimum[i]))
	}
	d.Figure = drawSpectrum(spectrum, nu)
	return d, nil
}

func (d *Data) record(name string, v any) {
	d.Summary.Columns = append(d.Summary.Columns, table.Column{Name: name})
	d.Summary.Rows[0] = append(d.Summary.Rows[0], v)
}

func (d *Data) put(name string, v any, meaning string) {
	d.record(name, v)
	if v = table.Datum(v); v != nil {
		v = table.Spell(v)
	}
	d.Table.Add(name, v, meaning)
}

func (d *Data) putExponent(name string, e exponents.Exponent) {
	meaning := "not estimated"
	if value.Finite(e.Value) {
		meaning = fmt.Sprintf("fitted on modes %d to %d, with R² = %.3f", e.From, e.To, e.R2)
	}
	d.put(name, math.Round(e.Value*1000)/1000, meaning)
	d.record(name+"_from", e.From)
	d.record(name+"_to", e.To)
	d.record(name+"_r2", e.R2)
	if e.Note != "" {
		d.Table.Notes = append(d.Table.Notes, name+": "+e.Note)
	}
}

// Thin keeps the first modes of the spectrum, the last, and those between at doubling steps.
func (d *Data) Thin() {
	last := len(d.Spectrum.Rows)
	d.Spectrum.Rows = slices.DeleteFunc(d.Spectrum.Rows, func(row []any) bool {
		mode := row[0].(int)
		return last > 16 && mode > 8 && mode&(mode-1) != 0 && mode != last
	})
}

func drawSpectrum(s *dataset.Spectrum, nu exponents.Exponent) *figure.Figure {
	values := figure.Series{Marks: figure.Dots}
	dimension := figure.Series{Marks: figure.Line}
	var offset, weights float64 // of the power law, with the weight that the fit gives each mode
	for i, sigma := range s.Values {
		mode := float64(i + 1)
		values.Points = append(values.Points, figure.XY{X: mode, Y: sigma})
		if i < nu.To {
			offset += math.Log(sigma/exponents.Eigenvalue(mode, nu.Value)) / mode
			weights += 1 / mode
		}
	}
	for lambda := s.Values[len(s.Values)-1] / 10; lambda < 2*s.Values[0]; lambda *= 1.2 {
		dimension.Points = append(dimension.Points, figure.XY{X: lambda, Y: s.EffectiveDimension(lambda)})
	}
	spectrum := figure.Panel{
		X:      figure.Axis{Label: "mode", Log: true},
		Y:      figure.Axis{Label: "eigenvalue", Log: true},
		Series: []figure.Series{values},
	}
	if value.Finite(nu.Value) {
		law := figure.Series{Name: fmt.Sprintf("power law with ν = %.2f", nu.Value), Colour: 1, Marks: figure.Dashed}
		for _, mode := range []float64{1, float64(nu.To)} {
			law.Points = append(law.Points, figure.XY{X: mode, Y: math.Exp(offset/weights) * exponents.Eigenvalue(mode, nu.Value)})
		}
		spectrum.Series = append(spectrum.Series, law)
	}
	return &figure.Figure{Panels: []figure.Panel{spectrum, {
		X: figure.Axis{Label: "λ", Log: true}, Y: figure.Axis{Label: "effective dimension", Log: true}, Series: []figure.Series{dimension},
	}}}
}
