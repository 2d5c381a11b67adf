// Package settings holds what a sweep remembers of its spec, so that resuming and reporting need no file.
// Its JSON form is part of the database format.
package settings

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Sweep is the shape of a grid and the rules for working it off.
type Sweep struct {
	Solvers  []string            `json:"solvers"`
	Axes     []string            `json:"axes"`              // in the spec's order
	Varying  []string            `json:"varying,omitempty"` // the axes with more than one value
	Zips     [][]string          `json:"zips,omitempty"`
	Sampled  map[string]Scale    `json:"sampled,omitempty"`  // the axes that are drawn together
	Sources  map[string][]string `json:"sources,omitempty"`  // the axes that each derived name depends on
	Fits     []Fit               `json:"fits"`               // what the solvers' theories are about
	Declared json.RawMessage     `json:"declared,omitempty"` // what the solvers said of themselves; see spec.Declare
	Reports  []Report            `json:"reports,omitempty"`

	Priority      int64         `json:"priority,omitempty"`
	Timeout       time.Duration `json:"timeout_ns,omitempty"`
	Retries       int64         `json:"retries,omitempty"`
	Precision     float64       `json:"precision,omitempty"`
	MaxReplicates int64         `json:"max_replicates,omitempty"`
	Grace         time.Duration `json:"grace_ns,omitempty"`
	Resources     Resources     `json:"resources,omitzero"`

	Outside bool    `json:"outside,omitempty"` // its runs were recorded or imported, so it has no grid
	Search  *Search `json:"search,omitempty"`
	Goal    Goal    `json:"goal,omitzero"`

	After  *After   `json:"after,omitempty"`
	Notify []string `json:"notify,omitempty"` // a command, for when the sweep ends or halts

	DirFromDB string `json:"dir_from_db,omitempty"` // the way from the database's folder to the spec's

	Frozen string `json:"frozen,omitempty"`  // the spec's folder in the copy that its runs start in
	NoCode bool   `json:"no_code,omitempty"` // no file's content is stored

	CodeAxis string `json:"code_axis,omitempty"` // the axis that parts recorded runs, once they are of several versions
}

// After names the sweep that a later stage follows, with the shape that it inherits.
type After struct {
	Sweep   string     `json:"sweep"`
	Axes    []string   `json:"axes,omitempty"`
	Varying []string   `json:"varying,omitempty"`
	Zips    [][]string `json:"zips,omitempty"`

	// Writer is the command of the first stage in the same folder. What the stages write there is their common output.
	Writer []string `json:"writer,omitempty"`
}

// A Goal is a metric, and the direction in which it is better.
type Goal struct {
	Metric   string `json:"metric,omitempty"`
	Maximize bool   `json:"maximize,omitempty"`
}

// Aim returns the sweep's goal, or else that of the first report in its spec that has one.
func (s Sweep) Aim() Goal {
	aim := s.Goal
	for _, r := range s.Reports {
		metric := r.Text(Option{Name: "metric"})
		maximize := r.On(Option{Name: "maximize"})
		if aim == (Goal{}) || metric == aim.Metric && maximize {
			aim = Goal{metric, maximize}
		}
	}
	return aim
}

// Resources are what each run needs for itself.
type Resources struct {
	CPUs     int    `json:"cpus,omitempty"`
	GPUs     int    `json:"gpus,omitempty"`
	HideGPUs bool   `json:"hide_gpus,omitempty"`
	Memory   int64  `json:"memory,omitempty"`
	Lock     string `json:"lock,omitempty"` // names something that only one run may use at a time
}

// An Input is a file that a spec names. That of a built-in solver has the digest that it had at planning.
type Input struct {
	Path   string `json:"path"`
	Digest string `json:"sha256"`
	Param  string `json:"param,omitempty"` // that names it, if any
}

// A Scale says how a sampled axis spreads its values.
type Scale struct {
	Log bool `json:"log,omitempty"`
}

// A Fit names a metric and the quantity against which its rate is taken.
type Fit struct {
	X      string `json:"x"`
	Metric string `json:"metric"`
}

// Names returns the axes, then the derived names.
func (s Sweep) Names() []string {
	return slices.Concat(s.Axes, slices.Sorted(maps.Keys(s.Sources)))
}

// WithZipped returns the given axes and all that walk together with them.
func (s Sweep) WithZipped(axes ...string) []string {
	all := slices.Clone(axes)
	for _, zip := range s.Zips {
		if slices.ContainsFunc(zip, func(name string) bool { return slices.Contains(axes, name) }) {
			all = append(all, zip...)
		}
	}
	return all
}

// Join adds the axes of another outside sweep. Their values are not known here, so all count as varying.
func (s *Sweep) Join(other Sweep) {
	for _, axis := range other.Axes {
		if !slices.Contains(s.Axes, axis) {
			s.Axes = append(s.Axes, axis)
		}
	}
	s.Varying = slices.Clone(s.Axes)
	s.CodeAxis = cmp.Or(s.CodeAxis, other.CodeAxis)
}

// External reports whether the sweep's runs are of a user's code. Format 1 stored only the solver's name.
func (s Sweep) External() bool {
	var declared struct{ External bool }
	_ = json.Unmarshal(s.Declared, &declared) // there may be none
	return declared.External || s.Outside || slices.Contains(s.Solvers, "command")
}

// AddCodeAxis adds the axis that tells versions of the code apart, under a name that no parameter has.
func (s *Sweep) AddCodeAxis() {
	s.CodeAxis = "code"
	for slices.Contains(s.Axes, s.CodeAxis) {
		s.CodeAxis += "_version"
	}
	s.Axes = append(s.Axes, s.CodeAxis)
	s.Varying = append(s.Varying, s.CodeAxis)
}
