package formula

import (
	"fmt"
	"strings"
	"testing"
)

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"n / 8": "12.5", "n ^ 10 > 0": "true", "-2 ^ 2": "-4", "0.1 * 3 == 0.3": "true", "ceil(1e5 ^ (1/5))": "10",
		"mod(-1, 3)": "2", "n % -3": "-2", "n > 9 ? 'a//b' : 'run 01'": "a//b",
		"n = 100 AND NOT (n <> 100)": "true", "n>=100 OR n=1": "true", "n = 1 ? 'x' : 'A = B OR C'": "A = B OR C",
		"n IN (10, 100)": "true", "n not in (100)": "false", "'a)' in ('a)', 'in (b)')": "true", "n in ([100])": "true",
		"max(0,5, 1/n)": "a comma splits", "min(n, 1,500)": "a comma splits", "n in [1, 100] and n in [1,100]": "true", "min(pow(2,3), n)": "8",
		"not n = 2": "true", "not n = 100 or n = 100": "true", "not (n = 1) and not not n > 5": "true", "not n in [1, 2] ? 1 : 2": "1", "n * 0.003 in [0.3]": "true",
		"optim.lr / 2": "50", "`batch-size` + `a/b 01`": "200", "'x' == `x`": "true", "1.5e1 + 'a.b' == 1 ? 0 : 1": "invalid operation",
		"n // 10": "write floor(a / b)", "n /* 2 */": "no operator", "min(n, 1,000)": "thousands comma", "sqr(n)": `did you mean "sqrt"`,
	} {
		f, err := Compile(text)
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", text, err, want)
			}
		} else if got, err := f.Eval(func(int) any { return int64(100) }); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v, want %s", text, got, err, want)
		}
	}
}
