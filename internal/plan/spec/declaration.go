package spec

import (
	"encoding/json"
	"slices"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Declaration is what a sweep's solvers say of themselves. It is stored, so that a program
// without those solvers can still report on the sweep.
type Declaration struct {
	Roles       map[string]solver.Role `json:"roles,omitempty"` // without those of the method
	Sets        map[string]string      `json:"sets,omitempty"`
	Bounds      []solver.Bound         `json:"bounds,omitempty"`
	Diagnostics []string               `json:"diagnostics,omitempty"`
	External    bool                   `json:"external,omitempty"`
	Predictors  []string               `json:"predictors,omitempty"` // the solvers that are one
}

func (d *Declaration) add(info solver.Info, given []string) {
	names := slices.Clone(given)
	for _, p := range info.Params {
		names = append(names, p.Name)
		if p.Sets != "" {
			d.Sets[p.Name] = p.Sets
		}
	}
	for _, name := range names {
		if role := info.RoleOf(name, given); role != solver.RoleMethod {
			d.Roles[name] = role
		}
	}
	if info.Bound != nil {
		d.Bounds = append(d.Bounds, *info.Bound)
	}
	d.Diagnostics = append(d.Diagnostics, info.Diagnostics...)
	d.External = d.External || info.External
}

// With returns the names that have one of the roles, by role and then by name.
func (d Declaration) With(roles ...solver.Role) (names []string) {
	for _, role := range roles {
		first := len(names)
		for name, its := range d.Roles {
			if its == role {
				names = append(names, name)
			}
		}
		slices.Sort(names[first:])
	}
	return names
}

// Declare asks a sweep's solvers, or if this program lacks one, returns what they said at planning.
func Declare(s settings.Sweep) Declaration {
	d := Declaration{Roles: map[string]solver.Role{}, Sets: map[string]string{}, External: s.Outside}
	for _, name := range s.Solvers {
		found, err := solver.Lookup(name)
		var stored Declaration
		switch {
		case err == nil:
			d.add(found.Describe(), s.Names())
			if _, predicts := found.(solver.Predictor); predicts {
				d.Predictors = append(d.Predictors, name)
			}
		case json.Unmarshal(s.Declared, &stored) == nil:
			return stored
		default:
			d.add(solver.Info{Open: true}, s.Names())
		}
	}
	return d
}

func (s *Spec) declare() { s.Settings.Declared = json.RawMessage(value.JSON(Declare(s.Settings))) }
