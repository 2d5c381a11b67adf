package slurm

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/usage"
)

// Short options may be joined, as in -vW, and these take no value.
var shortOption = regexp.MustCompile(`^-[HOQsv]*([a-zA-Z])(.*)$`)

// option reports whether a word is one of sbatch's options, whose long name may be cut short. It returns a value that is attached.
func option(word string, short byte, long string) (attached string, is bool) {
	if name, ok := strings.CutPrefix(word, "--"); ok {
		name, attached, _ = strings.Cut(name, "=")
		return attached, name != "" && strings.HasPrefix(long, name)
	}
	match := shortOption.FindStringSubmatch(word)
	if match == nil || match[1][0] != short {
		return "", false
	}
	return match[2], true
}

// checkOptions refuses the options with which sweep would lose track of its job.
func checkOptions(args []string) error {
	for _, arg := range args {
		for long, short := range map[string]byte{"array": 'a', "wait": 'W', "wrap": 0, "test-only": 0} {
			if _, is := option(arg, short, long); is {
				return usage.Errorf("sbatch cannot be given %s; use --tasks, --at-once, --wait or --dry-run of `sweep submit`", arg)
			}
		}
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return usage.Errorf("%q is no option of sbatch; submit takes one sweep, then -- and options such as --time=2:00:00", args[0])
	}
	return nil
}

// lastValue returns what the options set one of them to, or "".
func lastValue(args []string, short byte, long string) (found string) {
	for i, arg := range args {
		if attached, is := option(arg, short, long); is && attached != "" {
			found = attached
		} else if is && i+1 < len(args) {
			found = args[i+1]
		}
	}
	return found
}

// resourceOptions asks Slurm for what one run needs, but for what the user has asked for in any way.
func resourceOptions(need settings.Resources, own []string) (options []string) {
	asked := func(short byte, pattern string) bool {
		long := regexp.MustCompile(`(?i)^(--|SBATCH_)(` + pattern + `)`)
		return lastValue(own, short, "") != "" || slices.ContainsFunc(slices.Concat(own, os.Environ()), long.MatchString)
	}
	if need.CPUs > 0 && !asked('c', `cpus.per`) {
		options = append(options, "--cpus-per-task="+strconv.Itoa(need.CPUs))
	}
	if need.GPUs > 0 && !asked('G', `gpus|gres=.*gpu|gres$`) {
		options = append(options, "--gres=gpu:"+strconv.Itoa(need.GPUs))
	}
	if need.Memory > 0 && !asked(0, `mem(=|$|.per)`) {
		options = append(options, fmt.Sprintf("--mem=%dM", (need.Memory+memory.Reserve+1<<20-1)>>20))
	}
	return options
}
