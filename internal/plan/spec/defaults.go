package spec

import (
	"fmt"
	"slices"

	"github.com/sweep/sweep/solver"
)

// unlikeDefaults notes each parameter that the spec leaves open, and that another of its solvers would set otherwise.
func (s *Spec) unlikeDefaults(info solver.Info) (notes []string) {
	for _, each := range s.solvers {
		for _, theirs := range each.Describe().Params {
			ours, _ := info.Param(theirs.Name)
			if ours.Default == nil || theirs.Default == nil || slices.Contains(s.names(), ours.Name) ||
				fmt.Sprint(ours.Default) == fmt.Sprint(theirs.Default) {
				continue
			}
			notes = append(notes, fmt.Sprintf("%s has %s %v, but %s has %v, so the two do not compare; set %[2]s in the grid",
				info.Name, ours.Name, ours.Default, each.Describe().Name, theirs.Default))
		}
	}
	return notes
}
