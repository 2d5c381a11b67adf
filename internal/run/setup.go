package run

import "github.com/sweep/sweep/internal/run/settings"

// A Setup is what many runs share. Its JSON form is part of the database format.
type Setup struct {
	Solver    string            `json:"solver"`
	Version   int               `json:"version"`
	Dir       string            `json:"dir,omitempty"`
	Command   []string          `json:"command,omitempty"`
	Inputs    []settings.Input  `json:"inputs,omitempty"`
	Launch    Launch            `json:"launch,omitzero"`
	Spellings map[string]string `json:"spellings,omitempty"`
	Form      string            `json:"form,omitempty"`
	Hurdles   *settings.Hurdles `json:"hurdles,omitempty"`
	Outside   bool              `json:"outside,omitempty"`
	Fit       settings.Fit      `json:"fit"`
	Notes     []string          `json:"notes,omitempty"`

	Unpassed    []string `json:"unpassed,omitempty"`     // the axes that reach the program only on stdin
	EarlierRuns string   `json:"earlier_runs,omitempty"` // of a later stage: where the earlier runs' folders lay at planning
	Generation  int      `json:"generation,omitempty"`   // tells apart the runs of one task, when it is computed again
	Redacted    bool     `json:"redacted,omitempty"`     // its runs' ids are hashes of a secret that it no longer holds
}

// ReadsFiles reports whether its runs start a user's code, and so record the files that they read.
func (s *Setup) ReadsFiles() bool { return len(s.Command) > 0 }

// InputPaths returns the files that count as read, whether or not a run opens them.
func (s *Setup) InputPaths() (paths []string) {
	for _, input := range s.Inputs {
		paths = append(paths, input.Path)
	}
	return paths
}

// A Member is a grid point with its resolved run.
type Member struct {
	Point, RunID string
	Setup        *Setup         // equal setups should be one pointer
	Params       map[string]any // must not change once the member is added
	ParamsJSON   string
	Cost         float64
	Group        string // equal for runs that are solved together, or empty
	Slope, Rate  *float64
}

// A Launch says how a user's code is started and read. It is stored as JSON, and run ids hash that text.
type Launch struct {
	Args        string            `json:"args,omitempty"`  // the style of {args}: argparse, hydra or pairs
	False       string            `json:"false,omitempty"` // how argparse gets a false value, if the spec says so
	Env         map[string]string `json:"env,omitempty"`
	Patterns    []string          `json:"patterns,omitempty"`
	MetricsFile string            `json:"file,omitempty"`
	From        []string          `json:"from,omitempty"` // the trackers whose logs are read
	Function    string            `json:"function,omitempty"`
	Python      string            `json:"python,omitempty"`
	Inherited   []string          `json:"inherited,omitempty"` // the axes of the earlier stage, which {args} leaves out
	// Extended marks a command with a placeholder that the first release passed on unfilled, so that its runs are not reused.
	Extended bool `json:"extended,omitempty"`
}

// IsZero reports whether nothing is set.
func (l Launch) IsZero() bool {
	return l.Args+l.False+l.MetricsFile+l.Function+l.Python == "" &&
		len(l.Env)+len(l.Patterns)+len(l.From)+len(l.Inherited) == 0 && !l.Extended
}

// Provenance says what was planned, and where.
type Provenance struct {
	SpecText, SpecPath, Words, GitCommit, Version, Host string
}
