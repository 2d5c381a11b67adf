package run

import "time"

// A Claim is the right to make one attempt at a run.
type Claim struct {
	Run, Sweep       int64
	Attempt, RunID   string
	Setup            *Setup
	Params           string
	Cost             float64
	Failures, Losses int64
	Tried            bool // there have been earlier attempts
	Continues        bool // earlier attempts have left a curve
}

// Progress is what a running attempt has reported since the last time.
type Progress struct {
	*Claim
	Points    []Checkpoint
	Started   map[string]bool // the metrics that this attempt has stored before; Report adds to it
	Log       string          // the whole, or empty if it has not changed
	LogParts  [][]byte        // of a long log, compressed
	Streamed  bool            // it has reported before
	Restarted bool            // it does not go on from earlier attempts, whose curve is dropped
}

// A Finish ends a claim.
type Finish struct {
	*Claim
	Ending string
	Retry  bool // a failure that leaves the run pending
	Output
	Error     string
	Started   time.Time
	Took      time.Duration   // in a group, its share of the time
	Ended     time.Time       // if that is not Took after Started
	Reads     *Snapshot       // nil unless a user's code ran
	Begun     map[string]bool // Started of its Progress
	LogParts  [][]byte
	Restarted bool // as in Progress, if that has not said so
	Streamed  bool // some of its curve or log has been stored already
}

// HasResult reports whether the attempt ran to its end without failing.
func (f Finish) HasResult() bool { return f.Ending == Done || f.Ending == Diverged }
