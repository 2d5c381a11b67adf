package importer

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// These are the histories that are known by their form alone: the downloads of TensorBoard and of W&B's charts, and Keras's lists.

var (
	chartColumn = regexp.MustCompile(`^(.+) - (.+?)(__MIN|__MAX)?$`) // a run, and a metric
	tagInName   = regexp.MustCompile(`-tag-(.+)\.(csv|json)$`)
	listsStart  = regexp.MustCompile(`^\s*\{\s*"[^"]*"\s*:\s*\[`)
	kerasMetric = regexp.MustCompile(`loss|accuracy|error|^(auc|m[as]e|precision|recall|learning_rate)$`)
)

func (c *course) add(step any, metric string, v any) {
	c.steps = append(c.steps, step)
	c.rows = append(c.rows, row{names: []string{metric}, values: []any{v}})
}

// downloadedTag returns the metric in the name that TensorBoard gives a download.
func (r *reading) downloadedTag() string {
	if tag := tagInName.FindStringSubmatch(r.Path); tag != nil {
		return tag[1]
	}
	return "value"
}

// A chart is the download of one, with a column for the step and one for each curve.
type chart struct {
	step    int
	runs    []*course
	columns map[int]curveOfRun
}

type curveOfRun struct {
	of     *course
	metric string
}

// chartOf returns one without points, or nil if a header is not that of a chart.
func (r *reading) chartOf(header []string) *chart {
	if slices.Equal(header, []string{"Wall time", "Step", "Value"}) {
		only := &course{}
		return &chart{step: 1, runs: []*course{only}, columns: map[int]curveOfRun{2: {only, r.downloadedTag()}}}
	}
	c := &chart{columns: map[int]curveOfRun{}}
	byName := map[string]*course{}
	for i := 1; i < len(header); i++ {
		match := chartColumn.FindStringSubmatch(header[i])
		if match == nil {
			return nil
		}
		name, metric, bound := match[1], match[2], match[3]
		if byName[name] == nil {
			byName[name] = &course{settings: map[string]any{"run": name}}
			c.runs = append(c.runs, byName[name])
		}
		if bound == "" && metric != "_step" {
			c.columns[i] = curveOfRun{byName[name], metric}
		}
	}
	if c.runs == nil {
		return nil
	}
	return c
}

// chartRuns returns nil if a table is no chart.
func (r *reading) chartRuns(rows eachRow) []*course {
	defer func(notes []string) { r.notes = notes }(r.notes)
	var c *chart
	isText := func(v any) bool { _, is := v.(string); return is }
	err := rows(func(in row) error {
		if c == nil {
			c = r.chartOf(in.names)
		}
		if c == nil || in.values[c.step] == nil || slices.ContainsFunc(in.values, isText) {
			return errors.New("the table is no chart")
		}
		for i, v := range in.values {
			if curve, is := c.columns[i]; is && v != nil {
				curve.of.add(in.values[c.step], curve.metric, v)
			}
		}
		return nil
	})
	if c == nil || err != nil {
		return nil
	}
	return c.runs
}

// textFile reads a chart, a history or a table of runs.
func (r *reading) textFile(path string) error {
	rows := r.textRows(path)
	runs := r.chartRuns(rows)
	if runs == nil {
		return r.tableOrHistory(rows, r.settingsOf(path))
	}
	for _, c := range runs {
		if err := r.addCourse(c, run.Incoming{}); err != nil {
			return err
		}
	}
	return nil
}

// listedCourse returns the history that a JSON file holds as lists of numbers, or nil.
// TensorBoard's download has a list for each step, and Keras's history one for each metric.
func (r *reading) listedCourse() *course {
	const largest, year2001 = 16 << 20, 1e9
	if info, err := os.Stat(r.Path); err != nil || info.Size() > largest {
		return nil
	}
	text, _ := os.ReadFile(r.Path) // the reader of tables says why not
	c := &course{}
	var points [][3]float64
	if json.Unmarshal(text, &points) == nil && len(points) > 0 && points[0][0] >= year2001 {
		metric := r.downloadedTag()
		for _, p := range points {
			c.add(value.Number(p[1]), metric, value.Number(p[2]))
		}
		return c
	}
	if !listsStart.Match(text) {
		return nil
	}
	objects, _ := program.ParseObjects(text)
	if len(objects) != 1 || objects[0]["loss"] == nil {
		return nil
	}

	lists := objects[0]
	names := slices.Sorted(maps.Keys(lists))
	losses, _ := lists["loss"].([]any)
	for _, name := range names {
		list, _ := lists[name].([]any)
		if len(list) != len(losses) || lists["val_loss"] == nil && !kerasMetric.MatchString(name) {
			return nil
		}
	}
	for epoch := range losses {
		for _, name := range names {
			if v := lists[name].([]any)[epoch]; v != nil {
				c.add(int64(epoch), name, v)
			}
		}
	}
	return c
}
