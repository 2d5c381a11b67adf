package commandline

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

// programFlag carries the words after -- past the parser, as JSON.
func programFlag() cli.Flag { return &cli.StringFlag{Name: "program-words", Hidden: true} }

func argsFlag() cli.Flag {
	return &cli.StringFlag{Name: "args", Usage: "for a program after --, write {args} in this `STYLE`: argparse or hydra"}
}

func programOf(c *cli.Context) (words []string) {
	_ = json.Unmarshal([]byte(c.String("program-words")), &words) // arrange wrote it, or it is empty
	return words
}

var specName = regexp.MustCompile(`(?i)=|\.(ya?ml|json)$`)

// isProgram tells a program after -- from a spec file or name=value words, which may stand there too.
func isProgram(words []string) bool {
	if len(words) == 0 || specName.MatchString(words[0]) {
		return false
	}
	_, missing := os.Stat(words[0])
	_, cannotRun := exec.LookPath(words[0])
	return missing != nil || cannotRun == nil || sweep.IsScript(words[0])
}
