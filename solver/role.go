package solver

import (
	"cmp"
	"slices"
)

// A Role says what a parameter is to a study. Reports use it to tell what may be chosen and what may grow.
type Role string

// The roles.
const (
	// RoleProblem says what is being learnt. No report chooses the best value of it unless it is asked to.
	RoleProblem Role = "problem"
	// RoleExponent is a part of the problem on which the theory's slope depends. Tables always show it.
	RoleExponent Role = "exponent"
	// RoleSize is the size of the problem, such as the number of samples.
	RoleSize Role = "size"
	// RoleEffort is how much work the method does, such as the number of steps.
	RoleEffort Role = "effort"
	// RoleMethod says how the problem is solved.
	RoleMethod Role = "method"
	// RoleSeed is the source of randomness. Reports average over it.
	RoleSeed Role = "seed"
)

// RoleOf returns the role of a name in a spec that sets the given names.
//
// A parameter that is declared without a role has that of the default solver's parameter of the same name.
// Of the names that a solver does not declare, n is a size and T an effort. r and nu are the exponents
// of the theory only beside each other and n, since a program may mean anything by them.
func (info Info) RoleOf(name string, given []string) Role {
	param, declared := info.Param(name)
	usual, _ := sgdInfo.Param(name)
	hasTheory := slices.Contains(given, "r") && slices.Contains(given, "nu") && slices.Contains(given, "n")
	switch {
	case declared:
		return cmp.Or(param.Role, usual.Role, RoleMethod)
	case !info.Open:
		return RoleMethod
	case name == "n" || name == "T" || name == "seed" || hasTheory && usual.Role != "":
		return usual.Role
	}
	return RoleMethod
}

// Param returns the declaration of a parameter.
func (info Info) Param(name string) (Param, bool) {
	i := slices.IndexFunc(info.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, false
	}
	return info.Params[i], true
}
