package series

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
)

// plainLoss matches the names of metrics for which less is plainly better.
var plainLoss = regexp.MustCompile(
	`(?i)(^|[^a-z])(loss(es)?|risk|err(or)?|r?mse|mae|nll|perplexity|ppl|regret|seconds|latency)\d*($|[^a-z])|loss$`,
)

var turned = regexp.MustCompile(`(?i)(^|[^a-z])(neg(ative)?|minus|inv(erse)?|reduction|improvement|drop|scale)($|[^a-z])`)

// LessIsBetter reports whether that is known of a metric without the user's word:
// it is a built-in solver's, plainly a loss, or a function's bare number.
func (s *Study) LessIsBetter(metric string) bool {
	metric = s.ShownMetric(metric)
	if expr.IsFormula(metric) && !slices.Contains(s.All.Metrics, metric) && s.anyDone {
		return strings.HasPrefix(metric, "first_step(") && strings.Count(metric, ")") == 1 && strings.HasSuffix(metric, ")")
	}
	isBare := metric == "value" && slices.Contains(s.Sweep.Settings.Solvers, "python")
	return !s.Declared.External || isBare || plainLoss.MatchString(metric) && !turned.MatchString(metric)
}

// A NoDirection is the error that nobody has said whether more or less of a metric is better.
type NoDirection string

func (n NoDirection) Error() string {
	return fmt.Sprintf(
		"is more or less of %s better? Give --maximize or --minimize, or in a spec's report maximize: true or minimize: true",
		string(n),
	)
}
