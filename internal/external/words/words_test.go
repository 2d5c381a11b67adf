package words

import (
	"math"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/value"
)

func filler() *Filler {
	return &Filler{
		Params: map[string]any{
			"lr": 0.001, "name": "a b; $(c) {lr}", "train/loss": "l2", "n": int64(12345), "share": value.Real(1), "v": 3.1,
			"widths": []any{int64(8), int64(16)}, "none": nil, "top": value.Real(math.Inf(-1)),
		},
		Spellings: map[string]string{"v=3.1": "3.10"}, Run: map[string]string{"slot": "1", "run_dir": "/my runs/a"},
		Absent: []string{"beta"},
	}
}

func TestPlaceholders(t *testing.T) {
	for command, want := range map[string]string{
		"--lr={lr}|{name}|{{lr}}|${HOME}|print({x} )": `--lr=0.001|a b; ` +
			`$(c) {lr}|{lr}|${HOME}|print({x} )`,
		"{train/loss}|{share}|{v}|{top}|{slot}":              "l2|1.0|3.10|-inf|1",
		"{widths...}|-w={widths...}|--b={beta...}|{none...}": "8|16|-w=8|-w=16",
		"{lr:.2e}|{lr:.4f}|{lr:.1%}|{n:08d}|{n:,}":           "1.00e-03|0.0010|0.1%|00012345|12,345",
		"{n:x}|{share:+g}|{train/loss:_>4}|{lr:%.3f}":        "3039|+1|__l2|0.001",
		`sh|-c|cat {run_dir}/x {lr:.3f}`:                     `sh|-c|cat '/my runs/a'/x 0.001`,
		`sh|-c|cat "{run_dir}/x"`:                            `sh|-c|cat "/my runs/a/x"`,
		"python|-c|print(f'{lr:.2f}', 1)":                    `python|-c|print(f'{lr:.2f}', 1)`,
	} {
		f := filler()
		if got := strings.Join(f.Command(strings.Split(command, "|")), "|"); got != want || f.Err != nil {
			t.Errorf("%s: got %s and %v, want %s", command, got, f.Err, want)
		}
	}
}

func TestWhatIsNotFilledIsSaid(t *testing.T) {
	for word, want := range map[string]string{
		"{rl}": "no parameter", "{beta}": "{beta...}", "{name:d}": "no number", "{lr:d}": "no whole number",
		"${lr}": "write {lr}", "--gpu=$SWEEP_SLOT": "write {slot}", "{lr:.2q}": "passed on",
		"{rl:.2f}": "passed on", "{train/los}": "passed on",
	} {
		f := filler()
		f.Command([]string{"program", word})
		said := strings.Join(f.Warnings, "")
		if f.Err != nil {
			said = f.Err.Error()
		}
		if !strings.Contains(said, want) {
			t.Errorf("%s: got %q, want %q", word, said, want)
		}
	}
}
