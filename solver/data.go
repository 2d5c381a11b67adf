package solver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/value"
)

var dataParams = []Param{
	{Name: "data", Role: RoleProblem, Kind: File, Doc: "a file of examples to use as the population: a table, LIBSVM or ARFF"},
	{Name: "target", Role: RoleProblem, Kind: Text, Doc: "the column of data to predict: its name, its number from 1, or last"},
	{Name: "ignore", Kind: Names, Doc: "columns of data to leave out"},
	{Name: "standardize", Kind: Bool, Default: true, Doc: "scale the columns of data and add an intercept"},
	{Name: "header", Kind: Bool, Doc: "whether the first row of data names its columns; told from the file if not given"},
	{Name: "separator", Kind: Text, Doc: "the mark between the cells of data: one character, or comma, semicolon, tab or space"},
	{Name: "skip_rows", Kind: Whole, Range: &Range{Min: 0, Max: 1e9}, Doc: "lines to pass over at the top of data"},
	{Name: "decimal", Kind: Text, Words: []string{"point", "comma"}, Doc: "the decimal mark of data, where the file leaves it open"},
	{
		Name:  "features",
		Kind:  Whole,
		Range: &Range{Min: 0, Max: dataset.MaxFeatures},
		Doc:   "map rows to this many random Fourier features; 0 keeps the columns",
	},
	{Name: "bandwidth", Kind: Number, Range: positive, Doc: "of their Gaussian kernel; the median distance between rows if not given"},
}

func loadData(params Values, dir string) (*dataset.Set, error) {
	separator, err := dataset.ParseSeparator(params.Text("separator"))
	if err != nil {
		return nil, err
	}
	options := dataset.Options{
		Separator: separator, SkipRows: int(params.Int("skip_rows")),
		Path: digest.Path(dir, params.Text("data")), Target: params.Text("target"), Decimal: params.Text("decimal"),
		Raw: params["standardize"] == false, Binary: params["loss"] == "logistic",
		Features: int(params.Int("features")), Bandwidth: params.Float("bandwidth"),
	}
	if header, given := params["header"].(bool); given {
		options.Header = &header
	}
	names, _ := params["ignore"].([]any)
	for _, name := range names {
		options.Ignore = append(options.Ignore, name.(string))
	}
	slices.Sort(options.Ignore)
	return dataset.Load(options)
}

// resolveData reads the point's data set, if it has one, and spells its columns as the file does.
func resolveData(p Point) (*dataset.Set, error) {
	v := p.Values
	if !p.Given["data"] {
		for _, param := range dataParams {
			if p.Given[param.Name] {
				return nil, refuse(param.Name, "%s needs a data file; add data", param.Name)
			}
		}
		delete(v, "standardize")
		return nil, nil
	}
	switch {
	case p.Given["bandwidth"] && !p.Given["features"]:
		return nil, refuse("bandwidth", "bandwidth needs features")
	case v.Int("features") == 0:
		delete(v, "features")
		delete(v, "bandwidth")
	}
	set, err := loadData(v, p.Dir)
	if err != nil {
		return nil, refuse("data", "%v", err)
	}
	v["target"], v["d"] = set.Target, int64(set.Dim)
	delete(v, "ignore")
	for _, name := range set.Ignored {
		names, _ := v["ignore"].([]any)
		v["ignore"] = append(names, name)
	}
	if v["features"] != nil {
		v["bandwidth"] = set.Bandwidth
	}
	return set, nil
}

// dataRevision gives new ids to the runs on a file whose totals an earlier release took for examples.
func dataRevision(set *dataset.Set) int {
	if set != nil && set.HadTotals {
		return 1
	}
	return 0
}

// dataNotes says what a report on a data set should not leave unsaid.
func dataNotes(set *dataset.Set) []string {
	if set == nil {
		return nil
	} else if set.RowsDropped == 0 {
		return slices.Clone(set.Warnings)
	}
	emptiest := slices.MaxFunc(set.Columns, func(a, b dataset.Column) int {
		return cmp.Compare(a.Missing%(set.Rows+set.RowsDropped), b.Missing%(set.Rows+set.RowsDropped)) // an empty column costs no row
	})
	note := fmt.Sprintf("%d of %s of the data have a missing cell, and were dropped",
		set.RowsDropped, value.Count(set.Rows+set.RowsDropped, "row"))
	if emptiest.Name != set.Target && 10*emptiest.Missing > set.Rows {
		note += fmt.Sprintf("; %d lack %q, which ignore would leave out", emptiest.Missing, emptiest.Name)
	}
	return append([]string{note}, set.Warnings...)
}

// decomposition is the work of forming the covariance of a data set or a sketch, if there is one, and finding its eigenvectors.
func decomposition(v Values, set *dataset.Set) Shared {
	if v["sketch"] != nil {
		return sketching(v)
	}
	if set == nil {
		return Shared{}
	}
	d := float64(set.Dim)
	return Shared{
		Key:  fmt.Sprint(v["data"], v["target"], v["ignore"], v["standardize"], v["bandwidth"], d),
		Cost: d * d * (2e-11*float64(set.Rows) + 2e-10*d),
	}
}
