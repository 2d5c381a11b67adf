package importer

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/value"
)

// parseTime reads ISO 8601, or seconds or milliseconds since 1970. A time without a zone is local, as Optuna writes it.
func parseTime(v any) (time.Time, bool) {
	if t, isTime := v.(time.Time); isTime {
		return t, true
	}
	if x, numeric := value.Float(v); numeric {
		const year2286 = 1e10 // in seconds; anything later is in milliseconds
		if x < year2286 {
			x *= 1000
		}
		return time.UnixMilli(int64(x)), x > 1e11 && x < 1000*year2286
	}
	text := strings.ReplaceAll(strings.Replace(value.Text(v), " ", "T", 1), "/", "-")
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

var dateInName = regexp.MustCompile(`^\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$`) // as Ray Tune writes it

// isTime reports whether a value is spelt as a moment or as the reading of a clock. A bare number is not.
func isTime(v any) bool {
	if _, numeric := value.Float(v); numeric {
		return false
	}
	_, isMoment := parseTime(v)
	return isMoment || dateInName.MatchString(value.Text(v)) || clock.MatchString(value.Text(v))
}

// inSeconds finds the unit of a bare duration from the time that passed. pandas writes milliseconds in JSON, and days in a workbook.
func inSeconds(duration, passed float64) float64 {
	for _, unit := range []float64{1e-3, 86400} {
		if miss := math.Abs(duration*unit - passed); miss < 0.002+passed/100 && miss < math.Abs(duration-passed)/2 {
			return duration * unit
		}
	}
	return duration
}

var clock = regexp.MustCompile(`^(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:\.\d+)?)$`)

// parseDuration reads seconds, "1.2d", "1h 2m 3s", ISO 8601's P0DT1H2M3S, or "0 days 00:01:02" as pandas writes it.
func parseDuration(v any) (seconds float64, ok bool) {
	if x, numeric := value.Float(v); numeric {
		return x, true
	}
	if match := clock.FindStringSubmatch(value.Text(v)); match != nil {
		for i, unit := range []float64{86400, 3600, 60, 1} {
			count, _ := strconv.ParseFloat(match[i+1], 64) // the days may be empty
			seconds += count * unit
		}
		return seconds, true
	}
	text := strings.NewReplacer(" ", "", "min", "m").Replace(strings.ToLower(value.Text(v)))
	if iso, is := strings.CutPrefix(text, "p"); is {
		text = strings.Replace(iso, "t", "", 1)
	}
	if days, rest, has := strings.Cut(text, "d"); has {
		count, err := strconv.ParseFloat(days, 64)
		if err != nil {
			return 0, false
		}
		seconds, text = 86400*count, cmp.Or(rest, "0")
	}
	d, err := time.ParseDuration(text)
	return seconds + d.Seconds(), err == nil
}
