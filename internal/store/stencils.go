package store

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A stencil is the text that the JSON of many rows has in common, with holes that printf fills from each row's columns.
// A hole only ever replaces the very text that will fill it, so nothing is lost, whatever the JSON holds.
// The runs of a user's code have little in common, and keep their JSON whole.
type stencil string

// The SQL for the whole JSON of a run x, a member m and an outcome o. The view results spells out the same.
const (
	paramsOfRun = `iif(x.params_stencil ISNULL, x.own_params,
		printf((SELECT text FROM stencils WHERE id = x.params_stencil), x.L, x.T, x.b, x.d, x.own_params, x.n, x.seed))`
	pointOfMember = `iif(m.point_stencil ISNULL, m.own_point,
		printf((SELECT text FROM stencils WHERE id = m.point_stencil), m.own_point))`
	metricsOfOutcome = `iif(o.metrics_stencil ISNULL, o.own_metrics,
		printf((SELECT text FROM stencils WHERE id = o.metrics_stencil), o.m1, o.m2, o.m3, o.m4, o.m5, o.m6, o.m7, o.m8, o.own_metrics))`
)

// metricColumns hold the metrics of an outcome, in the order of cutMetrics.
const (
	metricColumns = `m1, m2, m3, m4, m5, m6, m7, m8, own_metrics`
	metricHoles   = 8
)

// id is a hash, and so the same in every database.
func (s stencil) id() int64 {
	sum := sha256.Sum256([]byte(s))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// A cutter goes through a text once, and cuts holes in it.
type cutter struct {
	done []byte
	rest string
}

func newCutter(text string) cutter { return cutter{make([]byte, 0, len(text)+32), text} }

// keep moves so many bytes into the stencil.
func (c *cutter) keep(length int) {
	c.done = append(c.done, strings.ReplaceAll(c.rest[:length], "%", "%%")...)
	c.rest = c.rest[length:]
}

// take puts a hole in the place of so many bytes, and returns them.
func (c *cutter) take(length int) (taken string) {
	taken, c.rest = c.rest[:length], c.rest[length:]
	c.done = append(c.done, "%s"...)
	return taken
}

// takeAfter takes what stands between the next key and the end of its field. If there is no such key, the hole stays empty.
func (c *cutter) takeAfter(key string) string {
	at := strings.Index(c.rest, key)
	if at < 0 {
		return c.take(0)
	}
	c.keep(at + len(key))
	return c.take(max(0, strings.IndexAny(c.rest, ",}")))
}

// takeWhole cuts the hole that a column of whole numbers fills. Beyond 2⁵³ the number stays, since DuckDB reads that column as floats.
func (c *cutter) takeWhole(key string, column any) {
	if whole, ok := column.(int64); ok && whole > -1<<53 && whole < 1<<53 {
		digits := strconv.FormatInt(whole, 10)
		if at := strings.Index(c.rest, key); at >= 0 && strings.HasPrefix(c.rest[at+len(key):], digits) {
			c.keep(at + len(key))
			c.take(len(digits))
			return
		}
	}
	c.done = append(c.done, "%.0s"...)
}

func (c *cutter) finish() stencil {
	c.keep(len(c.rest))
	return stencil(c.done)
}

// cutParams leaves the whole numbers to their columns. SQLite cannot print all digits of any other, so gamma stays the run's own text.
func cutParams(m *run.Member) (s stencil, own string) {
	if isUsers(m.Setup) {
		return "", m.ParamsJSON
	}
	c := newCutter(m.ParamsJSON)
	c.takeWhole(`"L":`, m.Params["L"])
	c.takeWhole(`"T":`, m.Params["T"])
	c.takeWhole(`"b":`, m.Params["b"])
	c.takeWhole(`"d":`, m.Params["d"])
	own = c.takeAfter(`"gamma":`)
	c.takeWhole(`"n":`, m.Params["n"])
	c.takeWhole(`"seed":`, m.Params["seed"])
	return c.finish(), own
}

// cutPoint leaves a point only its value of one axis, whose key is from [fastestKey].
func cutPoint(point, key string) (s stencil, own string) {
	if key == "" {
		return "", point
	}
	c := newCutter(point)
	own = c.takeAfter(key)
	return c.finish(), own
}

// fastestKey returns the key of the first axis in which two neighbours in a grid differ, with its quotes and its colon.
func fastestKey(first, second string) (key string) {
	other, _ := value.ParseObject(second)
	_ = value.EachField(first, func(name []byte, v any) {
		if key == "" && value.JSON(v) != value.JSON(other[string(name)]) {
			key = value.JSON(string(name)) + ":"
		}
	})
	return key
}

// cutMetrics leaves an outcome the values of metricColumns: those of its first metrics, and then all that follows.
func cutMetrics(metrics string, setup *run.Setup) (s stencil, columns [metricHoles + 1]string) {
	if isUsers(setup) {
		columns[metricHoles] = metrics
		return "", columns
	}
	c := newCutter(metrics)
	for i := range metricHoles {
		columns[i] = c.takeAfter(`":`)
	}
	columns[metricHoles] = c.take(len(c.rest))
	return c.finish(), columns
}

// saveStencil returns the value of the column that names it, which is NULL for the empty one.
func (q *session) saveStencil(s stencil) any {
	const mostRemembered = 1 << 14
	if s == "" {
		return nil
	}
	if q.stencils[s] == nil {
		if len(q.stencils) == mostRemembered {
			clear(q.stencils)
		}
		q.stencils[s] = s.id()
		q.put(`INSERT OR IGNORE INTO stencils VALUES (?, ?)`, q.stencils[s], string(s))
	}
	return q.stencils[s]
}

func (q *session) checkStencils() {
	var id int64
	var text stencil
	for range q.query(`SELECT id, text FROM stencils`).into(&id, &text) {
		if text.id() != id {
			q.damaged("a text that its runs share has changed")
		}
	}
}

func (q *session) dropUnusedStencils() {
	q.exec(`DELETE FROM stencils WHERE id NOT IN (SELECT params_stencil FROM runs WHERE params_stencil NOTNULL
		UNION SELECT point_stencil FROM members WHERE point_stencil NOTNULL
		UNION SELECT metrics_stencil FROM outcomes WHERE metrics_stencil NOTNULL)`)
}
