package sweep

import (
	"context"
	"errors"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// mostCaveats bounds a plan whose solver words a note of its own for each point.
const mostCaveats = 100

// A Plan counts what a spec comes to.
type Plan struct {
	Name    string
	Points  int64            // of a search, those of its first round
	Trials  int              // that a search makes at each point of the grid
	LeftOut map[string]int64 // points, by reason
	Caveats map[string]int64 // points, by what their solver noted

	// The rest count runs, and only [DB.Plan] sets them.
	New, Reused  int64
	Finished     int64 // of the reused
	Dropped      int64 // were in the sweep's earlier grid; their results stay stored
	OtherVersion bool  // results of another version of the solver are stored, and are not reused

	After   string // the stage that it follows, whose results so far give its points
	Earlier []Plan // of the stages that were planned with it, the first first

	Warnings []string // on how the spec was read

	Repeated int64 // are computed again, since the source asks for that

	// The rest are for a user's code.
	Identity []string   // what identifies its runs beside their parameters
	Stored   string     // says which files' content the database will hold
	Code     CodeChange // the runs that are computed again, since files have changed
	Accepted CodeChange // the runs that are kept although files have changed
}

// A Run is what a grid point resolves to.
type Run struct {
	RunID, Solver       string
	Coordinates, Params solver.Values
}

// Preview resolves every point and stores nothing. It returns at most the first few.
func (s *Spec) Preview(ctx context.Context, first int) (Plan, []Run, error) {
	var points []Run
	plan, err := s.expand(ctx, func(m run.Member) error {
		if len(points) >= first {
			return nil
		}
		coordinates, err := value.ParseObject(m.Point)
		params, _ := value.ParseObject(m.ParamsJSON) // a copy, since points share their lists
		points = append(points, Run{m.RunID, m.Setup.Solver, exported(coordinates), exported(params)})
		return err
	})
	return plan, points, err
}

func (s *Spec) expand(ctx context.Context, add func(run.Member) error) (Plan, error) {
	plan := Plan{Name: s.parsed.Name, Caveats: map[string]int64{}, Warnings: s.parsed.Warnings}
	if search := s.parsed.Settings.Search; search != nil {
		plan.Trials = search.Trials
	}
	resolver := identity.NewResolver(s.parsed.Dir)
	resolver.EarlierRuns = s.earlierRuns
	plan.After = s.parsed.After
	var described *run.Setup
	tally, err := s.walk(ctx, func(point spec.Resolved) error {
		member, err := resolver.Member(point)
		if err != nil {
			return err
		}
		if !point.Reseeded {
			if err := memory.Admit(solver.MemoryOf(point.Solver.Name, point.Task.Params)); err != nil {
				return &solver.Error{Reason: err.Error()}
			}
		}
		for _, note := range point.Task.Notes {
			if len(plan.Caveats) < mostCaveats || plan.Caveats[note] > 0 {
				plan.Caveats[note]++
			}
		}
		if member.Setup != described {
			described = member.Setup
			plan.Identity = describeIdentity(plan.Identity, member.Setup)
		}
		if point.Unrepeated {
			plan.Caveats["it takes no seed, so it runs once for all replicates"]++
		}
		if fits := &s.parsed.Settings.Fits; !slices.Contains(*fits, member.Setup.Fit) {
			*fits = append(*fits, member.Setup.Fit)
		}
		return add(member)
	})
	if described != nil && described.ReadsFiles() {
		plan.Stored = project.KeptContent
		if s.parsed.Settings.NoCode {
			plan.Stored = "no file"
		}
	}
	if search := s.parsed.Settings.Search; search != nil {
		search.Runs = tally.Points * int64(search.Trials) / int64(min(search.Parallel, search.Trials))
	}
	plan.Points = tally.Points
	plan.LeftOut = tally.LeftOut
	return plan, err
}

// Plan queues the runs of a spec for which the database has no current result, all or none.
// If the sweep exists, the spec becomes its grid.
func (db *DB) Plan(ctx context.Context, s *Spec) (plan Plan, err error) {
	var earlier []Plan
	if s.parsed.After != "" {
		if earlier, err = db.planEarlier(ctx, s); err != nil {
			return Plan{}, err
		}
		info := solver.Default("command").Describe()
		theory := info.Complete(solver.Theory{})
		s.parsed.Settings.Fits = []settings.Fit{{X: theory.X, Metric: theory.Metric}}
	}
	s.parsed.Settings.DirFromDB = db.wayTo(s.parsed.Dir)
	l := db.locator(s.parsed.Dir)
	var accepted CodeChange
	if s.parsed.Settings.External() {
		if accepted, err = db.prepareCode(ctx, s, l); err != nil {
			return Plan{}, err
		}
	}

	if rules := &s.parsed.Settings; rules.Notify != nil {
		var secrets map[string]string
		rules.Notify, secrets = secret.SealWords(rules.Notify)
		if err := db.store().KeepSecrets(secret.In(secrets)); err != nil {
			return Plan{}, err
		}
	}
	trials, err := db.trialsToCarry(ctx, s, l)
	if err != nil {
		return Plan{}, err
	}
	request := store.Plan{
		Name: s.parsed.Name, Settings: &s.parsed.Settings, Provenance: s.provenance(ctx), Rules: s.parsed.Rules(),
		Projects: l.projects(&s.parsed.Settings), Replace: s.source.Replace, Rerun: s.source.Rerun,
	}
	change, err := db.store().Plan(ctx, request, func(add func(run.Member) error) (err error) {
		plan, err = s.expand(ctx, add)
		return err
	})
	if err != nil {
		return Plan{}, err
	}

	if trials != nil {
		change.Left = 0
		if err := feedback.Carry(ctx, db.store(), s.parsed, trials, request.Projects); err != nil {
			return Plan{}, err
		}
	}
	plan.Earlier = earlier
	plan.New = change.New
	plan.Reused = change.Reused
	plan.Finished = change.Finished
	plan.Dropped = change.Left
	plan.OtherVersion = change.OtherVersion
	plan.Repeated = change.Repeated
	plan.Code = CodeChange(change.Outdated)
	plan.Accepted = accepted
	return plan, nil
}

// describeIdentity adds to a list what identifies the runs of a setup.
func describeIdentity(parts []string, setup *run.Setup) []string {
	const most = 100
	var own []string
	if len(setup.Command) > 0 {
		own = append(own, "the command "+shellescape.QuoteCommand(setup.Command))
	}
	launch := setup.Launch
	launch.Extended = false
	if !launch.IsZero() {
		own = append(own, "the settings "+value.JSON(launch))
	}
	if setup.ReadsFiles() {
		own = append(own, "the content of the project's files that it reads")
	}
	for _, input := range setup.Inputs {
		own = append(own, "the content of "+input.Path)
	}
	for _, part := range own {
		if len(parts) < most && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

var errEnough = errors.New("enough points were seen")

// Check resolves the first so many points, or with 0 all, and stores nothing. A few show most faults of a spec.
func (s *Spec) Check(ctx context.Context, points int) error {
	_, err := s.expand(ctx, func(run.Member) error {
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

// trialsToCarry returns those of a stored search whose ranges the spec changes, if their results are current.
func (db *DB) trialsToCarry(ctx context.Context, s *Spec, l locator) ([]store.Member, error) {
	now := s.parsed.Settings.Search
	if now == nil || s.source.Rerun {
		return nil, nil
	}
	old, err := db.store().Sweep(ctx, s.parsed.Name)
	was := old.Settings.Search
	if err != nil || was == nil || was.Ranges == now.Ranges || was.Seed != now.Seed || !slices.Equal(was.Names, now.Names) {
		return nil, nil //nolint:nilerr // there may be no such sweep yet
	}
	if outdated, err := db.store().Outdated(ctx, old, l.projects(&s.parsed.Settings)); err != nil || outdated.Runs > 0 {
		return nil, err
	}
	return db.store().Members(ctx, old)
}
