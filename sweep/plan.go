package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/identity"
	"github.com/sweep/sweep/internal/memory"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Source is a spec as a user gives it: a file or a text, name=value words, or both.
type Source struct {
	File       string
	Text       string   // used in place of the file's content
	Words      []string // name=v1,v2: each replaces or adds an axis
	Name       string   // these three override the spec, if they are set
	Solver     string
	Replicates int
	Replace    bool // allows taking over a name that another spec holds
}

func (s Source) internal() spec.Source {
	return spec.Source{File: s.File, Text: s.Text, Words: s.Words, Name: s.Name, Solver: s.Solver, Replicates: s.Replicates, Kinds: report.Kinds()}
}

// A Spec is a checked source. It is not safe for concurrent use.
type Spec struct {
	parsed *spec.Spec
	source Source
}

// Load reads and checks a spec. An error names the file, the line and the cause.
func Load(source Source) (*Spec, error) {
	parsed, err := spec.Load(source.internal())
	if err != nil {
		return nil, err
	}
	return &Spec{parsed, source}, nil
}

// mostCaveats bounds a plan whose solver words a note of its own for each point.
const mostCaveats = 100

// A Plan counts what a spec comes to.
type Plan struct {
	Name    string
	Points  int64
	LeftOut map[string]int64 // points, by reason
	Caveats map[string]int64 // points, by what their solver noted

	// The rest count runs, and only [DB.Plan] sets them.
	New, Reused  int64
	Finished     int64 // of the reused
	Dropped      int64 // were in the sweep's earlier grid; their results stay stored
	OtherVersion bool  // results of another version of the solver are stored, and are not reused

	Warnings []string // on how the spec was read
}

// A Point is a grid point with the run that it resolves to.
type Point struct {
	RunID, Solver       string
	Coordinates, Params solver.Values
}

// Preview resolves every point and stores nothing. It returns at most the first few.
func (s *Spec) Preview(ctx context.Context, first int) (Plan, []Point, error) {
	var points []Point
	plan, err := s.expand(ctx, func(m store.Member) error {
		if len(points) >= first {
			return nil
		}
		coordinates, err := value.ParseObject(m.Point)
		points = append(points, Point{m.RunID, m.Setup.Solver, coordinates, maps.Clone(m.Params)})
		return err
	})
	return plan, points, err
}

func (s *Spec) expand(ctx context.Context, add func(store.Member) error) (Plan, error) {
	plan := Plan{Name: s.parsed.Name, Caveats: map[string]int64{}, Warnings: s.parsed.Warnings}
	resolver := identity.NewResolver(s.parsed.Dir)
	tally, err := s.parsed.Expand(ctx, func(point spec.Point) error {
		member, err := resolver.Member(point)
		if err != nil {
			return err
		}
		if err := memory.Admit(solver.MemoryOf(point.Solver.Name, point.Task.Params)); err != nil {
			return &solver.Error{Reason: err.Error()}
		}
		for _, note := range point.Task.Notes {
			if len(plan.Caveats) < mostCaveats || plan.Caveats[note] > 0 {
				plan.Caveats[note]++
			}
		}
		if point.Unrepeated {
			plan.Caveats["it takes no seed, so it runs once for all replicates"]++
		}
		if fits := &s.parsed.Settings.Fits; !slices.Contains(*fits, member.Setup.Fit) {
			*fits = append(*fits, member.Setup.Fit)
		}
		return add(member)
	})
	plan.Points, plan.LeftOut = tally.Points, tally.LeftOut
	return plan, err
}

// Plan queues the runs of a spec that the database does not hold yet, all or none.
// If the sweep exists, the spec becomes its grid.
func (db *DB) Plan(ctx context.Context, s *Spec) (plan Plan, err error) {
	change, err := db.store().Plan(ctx, store.Plan{
		Name: s.parsed.Name, Settings: &s.parsed.Settings, Provenance: s.provenance(ctx), Replace: s.source.Replace,
	}, func(add func(store.Member) error) (err error) {
		plan, err = s.expand(ctx, s.preferStored(ctx, db.store(), add))
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	plan.New, plan.Reused, plan.Finished, plan.Dropped, plan.OtherVersion = change.New, change.Reused, change.Finished, change.Left, change.OtherVersion
	return plan, nil
}

var errEnough = errors.New("enough points were seen")

// Check resolves the first so many points, or with 0 all, and stores nothing. A few show most faults of a spec.
func (s *Spec) Check(ctx context.Context, points int) error {
	_, err := s.expand(ctx, func(store.Member) error {
		points--
		if points == 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
