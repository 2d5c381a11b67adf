package solver

import (
	"slices"

	"github.com/sweep/sweep/internal/dataset"
	"github.com/sweep/sweep/internal/digest"
)

var dataParams = []Param{
	{Name: "data", Kind: File, Doc: "a CSV file to use as the population"},
	{Name: "target", Kind: Text, Doc: "the column of data to predict"},
	{Name: "ignore", Kind: Names, Doc: "columns of data to leave out"},
	{Name: "standardize", Kind: Bool, Default: true, Doc: "scale the columns of data and add an intercept"},
	{Name: "decimal", Kind: Text, Words: []string{"point", "comma"}, Doc: "the decimal mark of data, where the file leaves it open"},
	{Name: "features", Kind: Whole, Range: &Range{Min: 0, Max: dataset.MaxFeatures}, Doc: "map rows to this many random Fourier features; 0 keeps the columns"},
	{Name: "bandwidth", Kind: Number, Range: positive, Doc: "of their Gaussian kernel; the median distance between rows if not given"},
}

func loadData(params Values, dir string) (*dataset.Set, error) {
	options := dataset.Options{
		Path: digest.Path(dir, params.Text("data")), Target: params.Text("target"), Decimal: params.Text("decimal"),
		Raw: params["standardize"] == false, Binary: params["loss"] == "logistic",
		Features: int(params.Int("features")), Bandwidth: params.Float("bandwidth"),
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
	case !p.Given["target"]:
		return nil, refuse("data", "data needs a target: the name of the column to predict")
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

// exclusive refuses a point that sets two parameters of which each fixes the other.
func exclusive(p Point, pairs ...[2]string) error {
	for _, pair := range pairs {
		if p.Given[pair[0]] && p.Given[pair[1]] {
			return refuse(pair[1], "%s already sets %s; give only one of them", pair[0], pair[1])
		}
	}
	return nil
}
