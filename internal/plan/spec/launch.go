package spec

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/external/words"
	"github.com/sweep/sweep/internal/formats/tracker"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// launchKeys are the keys for a user's own code.
var launchKeys = []string{"command", "inputs", "args", "env", "metrics", "function", "python", "grace", "false_as", "freeze", "store_code"}

// readLaunch reads the keys that say how a user's code is started and read.
func (s *Spec) readLaunch(keys map[string]*node) (err error) {
	for _, key := range launchKeys {
		if keys[key] != nil && !s.open() {
			return keys[key].key.errorf("%s is for solver %s, not %s", key,
				solver.Default("command").Describe().Name, s.Settings.Solvers[0])
		}
	}
	if given := keys["command"].list(); len(given) == 1 && given[0] == keys["command"] && strings.Contains(given[0].raw, " ") {
		return given[0].errorf("command must be a list of words, as [python3, train.py], since no shell splits it")
	}
	if s.command, err = keys["command"].texts("a word of command"); err != nil {
		return err
	}
	if s.inputs, err = keys["inputs"].texts("an input"); err != nil {
		return err
	}
	v, err := readFields(keys, solver.Param{Name: "args", Kind: solver.Text, Words: []string{"argparse", "hydra", "pairs"}},
		solver.Param{Name: "false_as", Kind: solver.Text, Words: words.TruthForms(false)},
		solver.Param{Name: "freeze", Kind: solver.Bool}, solver.Param{Name: "store_code", Kind: solver.Bool},
		solver.Param{Name: "function", Kind: solver.Text}, solver.Param{Name: "python", Kind: solver.Text})
	if err != nil {
		return err
	}
	s.launch = solver.Launch{Args: v.Text("args"), False: v.Text("false_as"), Function: v.Text("function"), Python: v.Text("python")}
	s.Freeze = v["freeze"] == true
	s.Settings.NoCode = v["store_code"] == false
	if err := s.readEnv(keys["env"]); err != nil {
		return err
	}
	return s.readMetrics(keys["metrics"])
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (s *Spec) readEnv(n *node) error {
	entries, err := n.entries("env")
	for _, entry := range entries {
		name := entry.key.raw
		text, err := entry.text("the variable " + name)
		_, repeated := s.launch.Env[name]
		switch {
		case err != nil:
			return err
		case !variableName.MatchString(name):
			return entry.key.errorf("%q is no name for a variable; write NAME: value", name)
		case repeated:
			return entry.key.errorf("%s is given twice", name)
		case s.launch.Env == nil:
			s.launch.Env = map[string]string{}
		}
		s.launch.Env[name] = text
	}
	return err
}

func (s *Spec) readMetrics(n *node) error {
	if n != nil && n.kind != yaml.MappingNode && !n.empty() {
		return n.errorf("metrics takes patterns, from or a file, as {file: results.json}; printed JSON needs no declaration")
	}
	fields, err := n.fields("metrics", []string{"patterns", "file", "from"})
	if err != nil {
		return err
	}
	for _, item := range fields["patterns"].list() {
		text, err := item.text("a pattern")
		if err != nil {
			return err
		}
		pattern, err := regexp.Compile(text)
		if err != nil {
			return item.errorf("bad pattern: %w", err)
		}
		if !slices.ContainsFunc(pattern.SubexpNames(), func(name string) bool { return name != "" && name != "step" }) {
			return item.errorf(`the pattern names no metric; write one as (?P<loss>\S+)`)
		}
		s.launch.Patterns = append(s.launch.Patterns, text)
	}
	for _, item := range fields["from"].list() {
		name, err := item.as(solver.Param{Name: "from", Kind: solver.Text, Words: tracker.Names()})
		if err != nil {
			return err
		}
		s.launch.From = append(s.launch.From, value.Text(name))
	}
	v, err := readFields(fields, solver.Param{Name: "file", Kind: solver.Text})
	s.launch.MetricsFile = v.Text("file")
	return err
}

// readResources reads what each run needs for itself, and how long it may take to end.
func (s *Spec) readResources(keys map[string]*node) (err error) {
	if s.Settings.Grace, err = readDuration(keys["grace"], "grace"); err != nil {
		return err
	}
	fields, err := keys["resources"].fields("resources", []string{"cpus", "gpus", "memory"})
	if err != nil {
		return err
	}
	v, err := readFields(fields, solver.Param{Name: "cpus", Kind: solver.Whole, Range: &solver.Range{Min: 1, Max: 4096}},
		solver.Param{Name: "gpus", Kind: solver.Whole, Range: &solver.Range{Max: 256}}, solver.Param{Name: "memory", Kind: solver.Text})
	if err != nil {
		return err
	}
	r := &s.Settings.Resources
	r.CPUs = int(v.Int("cpus"))
	r.GPUs = int(v.Int("gpus"))
	r.HideGPUs = v["gpus"] == int64(0)
	if text := v.Text("memory"); text != "" {
		// Slurm's 8G is 8 GiB.
		bytes, err := humanize.ParseBytes(bareUnit.ReplaceAllString(text, "${1}iB"))
		if err != nil || bytes < 1<<20 || bytes > math.MaxInt64 {
			return fields["memory"].errorf("memory is %q, but must be a size with its unit, such as 500M or 8G", text)
		}
		r.Memory = int64(bytes)
	}
	if file := s.launch.MetricsFile; file != "" && s.sharesFile(file) {
		r.Lock = digest.Path(s.Dir, file)
		s.warn("runs share the metrics file %s, so they run one at a time; to run them together, put it in {run_dir}", file)
	}
	return nil
}

var bareUnit = regexp.MustCompile(`(?i)([kmgt])$`)

// sharesFile reports whether two runs may write their metrics to one path.
func (s *Spec) sharesFile(path string) bool {
	names := func(name string) bool { return strings.Contains(path, "{"+name+"}") }
	return !slices.ContainsFunc([]string{"run_dir", "run_id"}, names) &&
		slices.ContainsFunc(s.Settings.Varying, func(axis string) bool { return !names(axis) })
}

func readDuration(n *node, key string) (time.Duration, error) {
	v, err := n.as(solver.Param{Name: key, Kind: solver.Text})
	text, _ := v.(string)
	if text == "" {
		return 0, err
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration <= 0 {
		return 0, n.errorf("%s is %q, but must be a time with its unit, such as 90s, 30m or 1h30m", key, text)
	}
	return duration, nil
}

func (s *Spec) solverPoint(values solver.Values) solver.Point {
	p := solver.Point{Values: values, Dir: s.Dir, Command: s.command, Inputs: s.inputs, Launch: s.launch, Absent: s.absent, Memo: s.memo}
	p.Sources = s.Settings.Sources
	if len(s.spellings) > 0 {
		p.Spellings = s.spellings
	}
	return p
}

// Env returns the variables that the spec sets, with their secrets.
func (s *Spec) Env() map[string]string { return s.launch.Env }

// Program returns the spec's command, or the file of its function.
func (s *Spec) Program() []string {
	if file, _, found := strings.Cut(s.launch.Function, ":"); found {
		return []string{file}
	}
	return s.command
}
