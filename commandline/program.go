package commandline

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

// programFlag carries the words after -- past the parser, as JSON.
func programFlag() cli.Flag { return &cli.StringFlag{Name: "program-words", Hidden: true} }

func argsFlag() cli.Flag {
	return &cli.StringFlag{Name: "args", Usage: "for a program after --, write {args} in this `STYLE`: argparse, hydra or pairs"}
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

// hintAtOwnFlags says where a flag of this command belongs, if one stands among the program's words.
func hintAtOwnFlags(c *cli.Context, program []string) {
	for _, word := range program {
		if name := flagName(word); strings.HasPrefix(word, "--") && name != "help" && findFlag(c.Command.Flags, name) != nil {
			say("note: --%s stands after --, so it goes to the program; if it is meant for sweep, put it before --", name)
		}
	}
}
