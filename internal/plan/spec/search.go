package spec

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// mostSteps is how many values of a stepped range are listed as choices.
const mostSteps = 10_000

// readSearch adds the searched names as axes that have no values of their own.
func (s *Spec) readSearch(n *node) error {
	if n == nil {
		return nil
	}
	fields, err := n.fields("search", []string{"over", "minimize", "maximize", "trials", "seed", "parallel", "method", "prune", "require"})
	if err != nil {
		return err
	}
	trials := &solver.Range{Min: 1, Max: search.MaxTrials}
	v, err := readFields(
		fields,
		solver.Param{Name: "minimize", Kind: solver.Text},
		solver.Param{Name: "maximize", Kind: solver.Text},
		solver.Param{Name: "trials", Kind: solver.Whole, Range: trials},
		solver.Param{Name: "parallel", Kind: solver.Whole, Range: trials, Default: int64(1)},
		solver.Param{
			Name:    "seed",
			Kind:    solver.Whole,
			Default: int64(1),
		},
		solver.Param{Name: "method", Kind: solver.Text, Default: "auto", Words: []string{"auto", "random"}},
	)
	if err != nil {
		return err
	}
	over, err := fields["over"].entries("over")
	switch {
	case err != nil:
		return err
	case len(over) == 0:
		return n.errorf("search needs over, with a range or a list for each name, as over: {lr: {from: 1e-5, to: 1, scale: log}}")
	case len(over) > search.MaxDimensions:
		return fields["over"].errorf("search is over %d names, but the limit is %d", len(over), search.MaxDimensions)
	case v["trials"] == nil:
		return n.errorf("search needs trials, the number of settings to try at each point")
	case v["minimize"] != nil && v["maximize"] != nil:
		return fields["maximize"].errorf("search takes minimize or maximize, not both")
	case v["maximize"] == "true":
		return fields["maximize"].errorf("maximize takes the name of the metric, as maximize: accuracy")
	}
	plan := &settings.Search{
		Trials:   int(v.Int("trials")),
		Parallel: int(v.Int("parallel")),
		Seed:     v.Int("seed"),
		Random:   v["method"] == "random",
	}
	if plan.Require, err = fields["require"].texts("a condition"); err != nil {
		return err
	}
	s.places["search require"] = cmp.Or(fields["require"], n).place
	s.space = nil
	for _, entry := range over {
		if err := s.readDimension(entry); err != nil {
			return err
		}
		plan.Names = append(plan.Names, s.space[len(s.space)-1].Name)
	}
	plan.Ranges = fmt.Sprintf("%.8x", sha256.Sum256([]byte(value.JSON(s.space))))
	s.Settings.Search = plan
	s.Settings.Goal = settings.Goal{Metric: cmp.Or(v.Text("minimize"), v.Text("maximize")), Maximize: v["maximize"] != nil}
	s.places["search metric"] = cmp.Or(fields["minimize"], fields["maximize"], n).place
	return s.readPruning(fields["prune"])
}

func (s *Spec) readDimension(entry *node) error {
	param, _ := findParam(s.solvers, entry.key.raw)
	if at := s.axisIndex(param.Name); at >= 0 {
		return entry.key.errorf("%s is both searched and given, at %s; leave it out of one", param.Name, s.axes[at].place)
	} else if param.Name == "seed" {
		return entry.key.errorf("the seed cannot be searched; replicates sets the seeds of each trial")
	}
	d, err := s.dimensionOf(entry, param)
	if err != nil {
		return err
	}
	// The axis holds the ends or the choices, so that they are checked like any values.
	samples := d.Choices
	if samples == nil {
		samples = []any{value.Number(d.From), value.Number(d.To)}
	}
	for i, v := range samples {
		if param.Kind == "" {
			break
		}
		if samples[i], err = param.Check(v); err != nil {
			return entry.errorf("%w", err)
		}
	}
	s.space = append(s.space, d)
	s.setAxis(&axis{name: d.Name, place: entry.key.place, size: 2, searched: true, at: func(int) any { return samples[0] }})
	return nil
}

func (s *Spec) dimensionOf(entry *node, param solver.Param) (search.Dimension, error) {
	d := search.Dimension{Name: param.Name, Whole: param.Kind == solver.Whole}
	if entry.kind == yaml.MappingNode {
		fields, v, err := readRangeFields(d.Name, entry)
		if err != nil {
			return d, err
		}
		d.From = v.Float("from")
		d.To = v.Float("to")
		d.Log = v["scale"] == "log"
		ofIntegers := v["step"] == int64(1) && !pointed.MatchString(fields["step"].raw) &&
			d.From == math.Trunc(d.From) && d.To == math.Trunc(d.To)
		switch {
		case d.From >= d.To:
			return d, entry.errorf("the range of %s is empty or reversed; from must be less than to", d.Name)
		case v["count"] == nil && (v["step"] == nil || ofIntegers):
			d.Whole = d.Whole || ofIntegers
			d.Real = !d.Whole && s.external()
			return d, nil
		}
	}
	a, err := s.readAxis(d.Name, entry, param.Kind)
	if err != nil {
		return d, err
	} else if a.size > mostSteps {
		return d, entry.errorf("%s has %d values, but the limit in a search is 10,000; leave out the step", d.Name, a.size)
	}
	if a.span != nil && s.external() {
		a.makeFractionsReal(entry)
	}
	d.Whole, d.Ordered = false, true
	seen := map[string]bool{}
	for i := range a.size {
		_, numeric := value.Float(a.at(i))
		if text := value.JSON(a.at(i)); !seen[text] {
			seen[text] = true
			d.Choices = append(d.Choices, a.at(i))
			d.Ordered = d.Ordered && numeric
		}
	}
	if d.Ordered {
		slices.SortFunc(d.Choices, value.Compare)
	}
	return d, nil
}

func (s *Spec) readPruning(n *node) error {
	if n == nil {
		return nil
	}
	var fields map[string]*node
	var err error
	if n.kind == yaml.MappingNode {
		fields, err = n.fields("prune", []string{"first", "factor", "after", "by"})
	} else if on, err := n.as(solver.Param{Name: "prune", Kind: solver.Bool}); on != true {
		return err
	}
	if err != nil {
		return err
	}
	v, err := readFields(fields, solver.Param{Name: "first", Kind: solver.Number, Range: &solver.Range{Max: math.Inf(1), Above: true}},
		solver.Param{Name: "factor", Kind: solver.Number, Range: &solver.Range{Min: 1.5, Max: 100}, Default: 3.0},
		solver.Param{Name: "after", Kind: solver.Whole, Range: atLeast(1), Default: int64(3)}, solver.Param{Name: "by", Kind: solver.Text})
	s.Settings.Search.Prune = &settings.Pruning{
		First:  v.Float("first"),
		Factor: v.Float("factor"),
		After:  int(v.Int("after")),
		By:     v.Text("by"),
	}
	if !s.external() {
		s.warn(
			"prune acts only on a curve that is reported while the run goes on, as by a program or a function; " +
				"the built-in solvers give theirs at the end",
		)
	}
	return err
}

// checkSearch finds what would otherwise show only after trials have run.
func (s *Spec) checkSearch() error {
	plan := s.Settings.Search
	if plan == nil {
		return nil
	}
	for _, text := range plan.Require {
		if err := s.checkFormula(settings.Option{Name: "requirement", Takes: settings.Condition},
			text, s.placeOf("search require")); err != nil {
			return err
		}
	}
	for _, each := range s.solvers {
		for _, name := range plan.Names {
			if !s.open() && !slices.Contains(paramNames(each), name) && !s.used(name) {
				return s.placeOf(name).errorf("solver %s has no %s to search; give it a spec of its own", each.Describe().Name, name)
			}
		}
	}
	switch {
	case s.Settings.Precision > 0:
		return s.placeOf(
			"precision",
		).errorf(
			"precision and search both add runs; search first, and then give the winners to a spec with precision",
		)
	case s.conditionUsesSeed():
		return s.placeOf("where").errorf("a trial runs on every seed, so no condition may depend on the seed")
	case s.size()*float64(plan.Trials) > MaxPoints:
		return tooManyPoints(s.placeOf("search"), s.size()*float64(plan.Trials))
	case s.Settings.Goal.Metric == "":
		return nil
	}
	known, complete := s.catalogue()
	known.Params = nil
	if _, found := known.ResolveMetric(s.Settings.Goal.Metric); complete && !found && !expr.IsFormula(s.Settings.Goal.Metric) {
		return s.placeOf("search metric").errorf("the search's metric is %q, which no run will have%s",
			s.Settings.Goal.Metric, known.Hint(s.Settings.Goal.Metric))
	}
	return nil
}

// newRound returns the next round of the search at the walk's present point.
func (w *walk) newRound() *search.Round {
	plan := w.Settings.Search
	return &search.Round{Space: w.space, Seed: plan.Seed, Random: plan.Random, Allowed: func(values []any) bool {
		w.setTrial(values)
		// Another walk does the counting, so that a candidate is no point that was left out.
		quiet := *w
		quiet.tally = &Tally{LeftOut: map[string]int64{}}
		kept, err := quiet.evaluate()
		if kept {
			_, err = quiet.resolve()
		}
		return kept && err == nil
	}}
}

func (w *walk) setTrial(values []any) {
	for i, d := range w.space {
		w.values[d.Name] = values[i]
	}
}

// firstTrials visits the points of the first round. Where none is allowed, it visits one all the same, which then says why.
func (w *walk) firstTrials(ctx context.Context, seeds []*dimension) error {
	if len(seeds) > 0 {
		w.values["seed"] = seeds[0].axes[0].at(0)
	}
	round, plan := w.newRound(), w.Settings.Search
	round.Start(nil)
	for i := range min(plan.Parallel, plan.Trials) {
		values := round.Next()
		if values == nil && i > 0 {
			break
		} else if values != nil {
			w.setTrial(values)
		}
		if err := w.descend(ctx, seeds, false); err != nil {
			return err
		}
	}
	return nil
}

// Round returns the next round of the search at some coordinates. It is valid until the locator is used again.
func (l *Locator) Round(coordinates map[string]any) (*search.Round, error) {
	w, err := l.moveTo(coordinates)
	if err != nil {
		return nil, err
	}
	return w.newRound(), nil
}

// Space returns that of the spec's search, or nil.
func (l *Locator) Space() search.Space { return l.walks[0].space }

// Seeds returns those of the replicates at some coordinates, or one nil. A seed that is zipped with other axes has one value there.
func (l *Locator) Seeds(coordinates map[string]any) (seeds []any) {
	w := l.walks[0]
	if w.axisIndex("seed") < 0 {
		return []any{nil}
	}
	a := w.axes[w.axisIndex("seed")]
	if i := slices.IndexFunc(w.dimensions, func(d *dimension) bool { return len(d.axes) > 1 && slices.Contains(d.axes, a) }); i >= 0 {
		if seeds = w.dimensions[i].valuesAt(a, coordinates); len(seeds) > 0 {
			return seeds
		}
	}
	for i := range a.size {
		seeds = append(seeds, a.at(i))
	}
	return seeds
}

// Rules returns the spec's expressions.
func (s *Spec) Rules() (texts []string) {
	for _, e := range slices.Concat(s.derived, s.where) {
		texts = append(texts, e.name+"="+e.Text)
	}
	return texts
}
