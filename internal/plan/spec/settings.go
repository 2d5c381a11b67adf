package spec

import (
	"github.com/sweep/sweep/internal/external/words"
	"github.com/sweep/sweep/solver"
)

// readSettings reads the keys that steer the queue and the reports.
func (s *Spec) readSettings(keys map[string]*node) error {
	v, err := readFields(keys,
		solver.Param{Name: "priority", Kind: solver.Whole},
		solver.Param{Name: "retries", Kind: solver.Whole, Range: &solver.Range{Max: 1000}})
	if err != nil {
		return err
	}
	s.Settings.Priority = v.Int("priority")
	s.Settings.Retries = v.Int("retries")
	if s.Settings.Timeout, err = readDuration(keys["timeout"], "timeout"); err != nil {
		return err
	}
	if err := s.readResources(keys); err != nil {
		return err
	}
	if s.Settings.Notify, err = keys["notify"].texts("a word of notify"); err != nil {
		return err
	}
	filler := words.Filler{Params: map[string]any{"sweep": "", "summary": ""}}
	if filler.Command(s.Settings.Notify); filler.Err != nil {
		return keys["notify"].errorf("%w", filler.Err)
	}
	if s.kinds == nil {
		return nil
	}
	for _, n := range keys["report"].list() {
		report, err := s.readReport(n)
		if err != nil {
			return err
		}
		s.Settings.Reports = append(s.Settings.Reports, report)
	}
	return nil
}
