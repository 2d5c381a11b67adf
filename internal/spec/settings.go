package spec

import (
	"strings"
	"time"

	"github.com/sweep/sweep/solver"
)

// readSettings reads the keys that steer the queue and the reports.
func (s *Spec) readSettings(keys map[string]*node) error {
	v, err := readFields(keys,
		solver.Param{Name: "priority", Kind: solver.Whole},
		solver.Param{Name: "retries", Kind: solver.Whole, Range: &solver.Range{Max: 1000}},
		solver.Param{Name: "timeout", Kind: solver.Text})
	if err != nil {
		return err
	}
	s.Settings.Priority, s.Settings.Retries = v.Int("priority"), v.Int("retries")
	if text := v.Text("timeout"); text != "" {
		s.Settings.Timeout, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || s.Settings.Timeout <= 0 {
			return keys["timeout"].errorf("timeout is %q, but must be a time with its unit, such as 90s, 30m or 1h30m", text)
		}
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
