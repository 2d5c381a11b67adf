package tracker

import (
	"bufio"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var mlflow = &format{
	name:    "mlflow",
	matches: func(path string) bool { return mlflowMetric.MatchString(filepath.ToSlash(path)) },
	read:    readMLflow,
	variables: func(dir string) []string {
		store := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "mlruns"))}
		return []string{"MLFLOW_TRACKING_URI=" + store.String(), "MLFLOW_ALLOW_FILE_STORE=true", "MLFLOW_DISABLE_TELEMETRY=true"}
	},
}

// mlflowMetric matches the path of a metric's file in the folder of a run.
var mlflowMetric = regexp.MustCompile(`/[0-9a-f]{32}/metrics/(.+)$`)

// OpenMLflowMetric returns the log of a metric whose name is known.
func OpenMLflowMetric(path, name string) *Log { return &Log{path: path, format: mlflow, prefix: name} }

// readMLflow reads lines of a time in milliseconds, a value and a step.
func readMLflow(l *Log, r *bufio.Reader, visit func(Report)) error {
	if l.prefix == "" {
		l.prefix = mlflowMetric.FindStringSubmatch(filepath.ToSlash(l.path))[1]
		runDir := l.path[:len(l.path)-len("metrics/"+l.prefix)]
		if _, err := os.Stat(filepath.Join(runDir, "tags", "mlflow.parentRunId")); err == nil {
			l.prefix = "nested/" + l.prefix // so that it does not replace its parent's
		}
	}
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return err
		}
		l.offset += int64(len(line))
		fields := append(strings.Fields(line), "0") // the first releases wrote no step
		if len(fields) < 3 {
			continue
		}
		millis, timeErr := strconv.ParseInt(fields[0], 10, 64)
		x, valueErr := strconv.ParseFloat(fields[1], 64)
		step, stepErr := strconv.ParseFloat(fields[2], 64)
		if cmp.Or(timeErr, valueErr, stepErr) == nil { // a kill may have torn a line
			visit(Report{Step: step, Time: time.UnixMilli(millis), Values: map[string]any{l.prefix: x}})
		}
	}
}
