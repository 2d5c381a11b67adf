package settings

// A Search tunes some names at each point of a grid. Its ranges are read from the spec.
type Search struct {
	Names    []string `json:"names"`
	Ranges   string   `json:"ranges"` // a hash of them
	Trials   int      `json:"trials"`
	Parallel int      `json:"parallel"` // trials in a round
	Seed     int64    `json:"seed"`
	Random   bool     `json:"random,omitempty"`
	Require  []string `json:"require,omitempty"` // conditions that a winner must meet
	Prune    *Pruning `json:"prune,omitempty"`
	Runs     int64    `json:"runs,omitempty"` // of the whole sweep, once its budget is spent
}

// Pruning is successive halving: at steps that grow by a factor, only the best share of 1/factor goes on.
type Pruning struct {
	First  float64 `json:"first,omitempty"` // step; if 0, it follows from the length of the curves
	Factor float64 `json:"factor"`
	After  int     `json:"after"`        // how many earlier trials must have reached a step for it to prune
	By     string  `json:"by,omitempty"` // step, sequence, or a metric that counts up; if empty, it follows from the curves
}

// Hurdles are what one run must pass. They come from earlier rounds, and are a part of its id.
type Hurdles struct {
	Goal
	By     string    `json:"by,omitempty"` // what the steps count, if not the curve's own: its points (sequence), or a metric
	Steps  []float64 `json:"steps"`
	Limits []float64 `json:"limits"` // the worst value with which it goes on
}

// Searched returns the names that a search tunes, if there is one.
func (s Sweep) Searched() []string {
	if s.Search == nil {
		return nil
	}
	return s.Search.Names
}
