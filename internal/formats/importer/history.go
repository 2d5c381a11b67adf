package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

var errNoHistory = errors.New("the table has a row for each run")

// stepKeys are those of the columns that may count a run's steps, the finest first.
var stepKeys = []string{"step", "global step", "iteration", "iter", "training iteration", "epoch"}

// A history is a table with a row for each step of one run or of several. Reading its rows once tells whether a table is one.
type history struct {
	*reading
	*lessons
	byName bool // all that the user has not named as a metric tells its runs apart; else the order of the rows does

	step      string // the column, or "" if Keras's rows have no number
	stepLeads bool   // it is the first column
	epoch     string // the column, if it stands beside a finer step
	isKeras   bool

	latest                      map[string]*stretch // by the settings, if byName
	current                     *stretch
	rows, stretches, longest    int
	stepless                    int // rows that have no step, and are not among the rows above
	firstStep                   float64
	firstNames                  []string
	latestStart, widestFirstGap float64
	uneven, hasText             bool
	skips                       bool              // two gaps of a stretch differ
	hasGaps                     bool              // two rows of one step fill different columns
	interleaved                 bool              // the rows of its runs are mixed
	first                       map[string]any    // the cells of the first row
	varies, differs             map[string]int    // how often each column changes within a stretch, and starts one unlike the first
	filled                      map[string]int    // rows, by column
	firstChange                 map[string]string // its place, by column
}

// A stretch is some rows along which the step counts up.
type stretch struct {
	step, gap float64
	steps     int
	cells     map[string]any // of the last row
	had       map[string]any // the last cell of each column
}

// historyOf returns nil if a table is none.
func (r *reading) historyOf(rows eachRow) *history {
	defer func(notes []string) { r.notes = notes }(r.notes) // the rows will be read again
	known := &lessons{stamps: map[string]bool{}, times: map[[2]string]bool{}}
	if len(r.Metrics) > 0 {
		if h := r.tryHistory(rows, known, true); h != nil {
			return h
		}
	}
	return r.tryHistory(rows, known, false)
}

func (r *reading) tryHistory(rows eachRow, known *lessons, byName bool) *history {
	h := &history{
		reading: r, lessons: known, byName: byName,
		latest: map[string]*stretch{}, firstChange: map[string]string{},
		varies: map[string]int{}, differs: map[string]int{}, filled: map[string]int{},
	}
	err := rows(h.see)
	if errors.Is(err, errReadAgain) {
		return r.tryHistory(rows, known, byName)
	}
	if err != nil || !h.counts() {
		return nil
	}
	return h
}

// counts reports whether the step is a count, and no parameter with a few values such as 10, 20 and 50 epochs.
func (h *history) counts() bool {
	const fewestEven, fewestUneven = 5, 20 // rows in a stretch
	isPlainRun := h.stretches == 1 && !h.hasText && !h.byName
	switch {
	case h.rows == 0, h.stepless > 0 && !h.isPlainAmongStepless():
		return false
	case h.byName && (h.isKeras || h.latestStart > h.widestFirstGap):
		return false // a metric that the user has not named, such as a learning rate, has cut a run into parts that start late
	case h.epoch != "":
		isLightnings := h.hasGaps && !h.hasText && !h.byName // it gives training, validation and each test rows of their own
		return isPlainRun || isLightnings || h.rows >= fewestEven*h.stretches
	case h.uneven:
		return h.rows >= fewestUneven*h.stretches
	}
	isLong := h.longest >= fewestEven && h.rows >= (fewestEven-1)*h.stretches // a run may have ended early
	return h.isKeras || isPlainRun && h.stepLeads || isLong
}

func (h *history) isStepLike(name string) bool {
	return slices.Contains(stepKeys, key(h.edits.name(name)))
}

// begin finds the step in what may be the first row that has one.
func (h *history) begin(first row) {
	h.step, h.epoch = "", ""
	names := first.written
	if names == nil {
		names = first.names
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	named := func(wanted string) int {
		return slices.IndexFunc(names, func(name string) bool { return key(h.edits.name(name)) == wanted })
	}
	for _, wanted := range stepKeys {
		if at := named(wanted); at >= 0 && h.step == "" {
			h.step = names[at]
			h.stepLeads = at == 0
		} else if at >= 0 && wanted == "epoch" {
			h.epoch = names[at]
		}
	}
	h.first = h.cellsOf(first)
	startsAtZero := h.step == "" || h.stepOf(first, 0) == int64(0)
	h.isKeras = h.stepless == 0 && startsAtZero && h.hasKerasHeader(names)
}

// hasKerasHeader reports whether each column has a twin, as loss has val_loss. Beside an epoch there may also be a learning rate.
func (h *history) hasKerasHeader(names []string) bool {
	for _, name := range names {
		hasTwin := slices.Contains(names, "val_"+name) || strings.HasPrefix(name, "val_") && slices.Contains(names, name[len("val_"):])
		isRate := h.stepLeads && (name == "lr" || name == "learning_rate")
		if !hasTwin && !isRate && name != h.step {
			return false
		}
	}
	return slices.Contains(names, "loss")
}

// stepOf returns that of a row, given how many came before it.
func (h *history) stepOf(r row, before int) any {
	if h.step == "" && h.isKeras {
		return int64(before)
	}
	if slices.Equal(r.names, h.configuration) {
		return nil
	}
	if at := slices.Index(r.names, h.step); at >= 0 && h.step != "" {
		return r.values[at]
	}
	return nil
}

// cellsOf returns those of a row that are not empty, but for its step and its time stamps.
func (h *history) cellsOf(r row) map[string]any {
	cells := make(map[string]any, len(r.names))
	for i, name := range r.names {
		isStamp := h.stamps[name] && isTime(r.values[i])
		if r.values[i] != nil && name != h.step && h.edits.name(name) != "" && !isStamp {
			cells[name] = r.values[i]
		}
	}
	return cells
}

func (h *history) see(r row) error {
	const mostShortStretches = 10_000
	if h.rows == 0 {
		h.begin(r)
	}
	step, numeric := value.Float(h.stepOf(r, h.rows))
	if !numeric {
		return h.seeStepless()
	}
	if h.stretches > mostShortStretches && h.rows < 2*h.stretches {
		return errNoHistory
	}
	if h.rows == 0 {
		h.firstStep = step
		h.firstNames = r.names
	}
	if err := h.findConfiguration(r, step); err != nil {
		return err
	}
	h.rows++
	cells := h.cellsOf(r)
	if err := h.findStamps(cells, step); err != nil {
		return err
	}
	group := ""
	if h.byName {
		group = value.JSON(h.settingsAmong(cells))
	}

	s := h.latest[group]
	h.interleaved = h.interleaved || s != nil && s != h.current
	if s == nil || h.ends(s, step, cells) {
		s = &stretch{step: step, steps: 1, cells: cells, had: map[string]any{}}
		h.latest[group] = s
		h.stretches++
		h.latestStart = max(h.latestStart, step)
		for _, name := range changedColumns(h.first, cells) {
			h.differs[name]++
		}
	}
	h.hasGaps = h.hasGaps || step == s.step && s.steps > 1 && !fillSameColumns(s.cells, cells)
	for _, name := range changedColumns(s.cells, cells) {
		h.varies[name]++
		h.firstChange[name] = cmp.Or(h.firstChange[name], r.place)
	}
	s.cells = cells
	maps.Copy(s.had, cells)
	h.current = s
	h.advance(s, step)

	for name, v := range cells {
		h.filled[name]++
		if _, isText := v.(string); isText {
			h.hasText = h.hasText || !isTime(v)
			if h.varies[name] > changesOfOneCell {
				return errNoHistory
			}
		}
	}
	return nil
}

// advance moves a stretch on to a step. Its first gap may be short, as from 1 to 100, and so may its last.
func (h *history) advance(s *stretch, step float64) {
	if gap := step - s.step; gap > 0 {
		if s.steps == 1 {
			h.widestFirstGap = max(h.widestFirstGap, gap)
		}
		s.steps++
		h.skips = h.skips || s.steps > 2 && gap != s.gap
		h.uneven = h.uneven || s.steps > 3 && gap > max(1, s.gap)
		s.gap = max(s.gap, gap)
		s.step = step
	}
	h.longest = max(h.longest, s.steps)
}

// ends reports whether a row cannot belong to a stretch: it gives a column another value at a step that was passed.
// A test after the training has columns of its own, and some programs count their steps anew in each epoch.
func (h *history) ends(s *stretch, step float64, cells map[string]any) bool {
	if step == s.step {
		return h.contradict(s.cells, cells)
	}
	return step < s.step && h.contradict(s.had, cells) && !h.isLaterEpoch(s.had, cells)
}

func (h *history) isLaterEpoch(before, after map[string]any) bool {
	return before[h.epoch] != nil && after[h.epoch] != nil && value.Compare(after[h.epoch], before[h.epoch]) > 0
}

// contradict reports whether two rows have different values in a column that both fill.
func (h *history) contradict(a, b map[string]any) bool {
	for name, v := range a {
		if b[name] != nil && !isSameCell(v, b[name]) && !h.isStepLike(name) {
			return true
		}
	}
	return false
}

func isSameCell(a, b any) bool { return reflect.DeepEqual(asParameter(a), asParameter(b)) }

func fillSameColumns(a, b map[string]any) bool {
	return maps.EqualFunc(a, b, func(any, any) bool { return true })
}

func changedColumns(before, after map[string]any) (names []string) {
	for name, v := range before {
		if !isSameCell(v, after[name]) {
			names = append(names, name)
		}
	}
	for name := range after {
		if before[name] == nil {
			names = append(names, name)
		}
	}
	return names
}

// changesOfOneCell is how often a column changes if one of its cells is odd: to that, and back.
const changesOfOneCell = 2

// checkSettings refuses a column that tells runs apart, but for one odd cell. As a metric it would leave those runs pooled.
func (h *history) checkSettings() error {
	for _, name := range slices.Sorted(maps.Keys(h.varies)) {
		isSteady := h.varies[name] <= changesOfOneCell && 2*h.filled[name] > h.rows
		if isSteady && h.differs[name] > 0 && !h.isNamedMetric(name) && !h.isStepLike(name) && !h.isKeras {
			return fmt.Errorf("%s:%s: column %q changes while %s counts up, but elsewhere stays the same along a run; "+
				"mend the cell, or name the column in --metrics or --ignore", h.Path, h.firstChange[name], name, h.step)
		}
	}
	return nil
}

// settingsAmong returns the cells that are parameters: they stay as they are along each run, and the user has named other metrics.
// Where none are named, they must also be text, or tell runs apart.
func (h *history) settingsAmong(cells map[string]any) map[string]any {
	settings := map[string]any{}
	for name, v := range cells {
		_, numeric := value.Float(v)
		isSetting := !numeric || h.differs[name] > 0
		if len(h.Metrics) > 0 {
			isSetting = !h.wants(name)
		}
		if isSetting && h.varies[name] == 0 && !h.isStepLike(name) && !h.isKeras {
			settings[name] = v
		}
	}
	return settings
}
