package commandline

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// secretLab has run a sweep amid secrets, each of which starts with MARKED.
func secretLab(t *testing.T) (l *lab, said string) {
	l = newLab(t)
	l.env = []string{"HF_TOKEN=MARKED_inherited_9", "GIT_CONFIG_GLOBAL=/dev/null"}
	git := func(args ...string) { l.startProgram("git", args...).exits(0, "") }
	git("init", "-q")
	git("config", "core.excludesFile", l.path(".git/mine"))
	for name, text := range map[string]string{
		"unread.sh": "A=MARKED_unread", "env.sh": "export WANDB_API_KEY=MARKED_in_script", "own.yaml": "a: MARKED_private",
		"cloud.json": `{"private_key": "-----BEGIN PRIVATE KEY-----MARKED_key"}`,
		"a.yaml":     "a: MARKED_ignored", "b.yaml": "a: MARKED_excluded",
		"c.py": "a = 'MARKED_global'", "db.yaml": "password: MARKED_pw", "data.csv": "MARKED_data",
		".gitignore": "a.yaml", ".git/info/exclude": "b.yaml", ".git/mine": "c.py",
		"main.sh": `cat env.sh own.yaml cloud.json a.yaml b.yaml c.py db.yaml data.csv > /dev/null # shown
[ "$MY_API_KEY" = "$(printf 'MARK%s' ED_in_spec)" ] || exit 9
echo kept > $SWEEP_RUN_DIR/model; printf '\033[2Jthe keys are %s and %s\n' $MY_API_KEY $HF_TOKEN
echo "{\"loss\": $1, \"user\": \"$HF_TOKEN\"}"; [ $1 != 2 ] || { echo "401 for $HF_TOKEN" >&2; exit 1; }`,
		"s.yaml": "command: [sh, main.sh, '{x}']\nenv: {MY_API_KEY: MARKED_in_spec}\ngrid: {x: [1, 2, 3]}\n",
	} {
		l.must(os.MkdirAll(filepath.Dir(l.path(name)), 0o777))
		l.write(name, text)
	}
	l.must(errors.Join(os.Chmod(l.path("own.yaml"), 0o600), os.Mkdir(l.path("out"), 0o777)))
	said = l.start("plan", "s.yaml").exits(0, "").stderr.String()
	l.must(os.Chmod(l.path("sweep.db"), 0o600))
	l.sweep("shard", "s", "--count=2", "--dir=out")
	resumed := l.start("resume").exits(1, "401 for ***")
	return l, said + resumed.stderr.String()
}

func (l *lab) fetch(address, token string) (status int, body string) {
	request, _ := http.NewRequest(http.MethodGet, address, nil)
	request.Header.Set("Authorization", "token "+token)
	response, err := (&http.Transport{}).RoundTrip(request)
	l.must(err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestNoSecretLeaves(t *testing.T) {
	l, said := secretLab(t)
	l.has(2, "results WHERE state = 'done'")
	l.has(1, "contents WHERE instr(content, '# shown')")
	done := l.anyRun("state = 'done'")
	failed := l.anyRun("state = 'failed'")
	l.write("main.sh", l.read("main.sh")+"\n")
	for _, command := range []string{
		"run s.yaml --name t", "run s.yaml --dry-run", "record r a=1 -- echo MARKED_inherited_9", "status", "runs s", "show " + failed,
		"show --format=json " + done, "logs " + failed, "rerun " + done, "compare s t", "compare " + done + " " + failed, "report means s",
		"export --output=out/a.csv", "export --output=out/a.jsonl", "html --output=out/a.html", "backup out/b.db",
		"report means s --plot=out/a.svg",
	} {
		p := l.start(strings.Fields(command)...)
		_ = p.Wait()
		said += p.stdout.String() + p.stderr.String()
	}

	address, _ := l.serve()
	comparison := "compare?run=" + done + "&run=" + failed
	for _, route := range []string{"", "runs", "runs/" + failed, comparison, "parallel", "curves.json", "live.js"} {
		_, page := l.fetch(address+route, testToken)
		said += page
		if status, refusal := l.fetch(address+route, "guess"); status != http.StatusUnauthorized || len(refusal) > 200 {
			t.Errorf("/%s gives %d without the token", route, status)
		}
	}
	if at := strings.Index(said, "MARKED"); at >= 0 || strings.Contains(said, "\x1b[2J") ||
		!strings.Contains(said, "the keys are *** and ***") {
		t.Errorf("printed or served: %.200q", said[max(0, at-100):])
	}

	written, _ := filepath.Glob(l.path("out/*"))
	for _, path := range append(written, l.path("sweep.db"), l.path("sweep-runs")) {
		content, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		if found := regexp.MustCompile(`MARKED\w*`).Find(content); found != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v, and holds %q", path, info.Mode(), found)
		}
	}
	if len(written) != 7 {
		t.Errorf("only these were written: %v", written)
	}
}

func TestWhatIsRemovedIsGone(t *testing.T) {
	l := newLab(t)
	l.write("main.sh", `# DOOMED
echo DOOMED; echo DOOMED > $SWEEP_RUN_DIR/model; awk 'BEGIN { for (i = 1; i < 50000; i++) print "{\"step\": " i ", \"y\": " rand() "}" }'`)
	l.write("s.yaml", "command: [sh, main.sh, '{x}'] # DOOMED\nfreeze: true\nenv: {A_TOKEN: DOOMED_too}\ngrid: {x: [1, 2]}\n")
	l.sweep("run", "x=1", "--name=other", "--", "true")
	l.sweep("run", "s.yaml")
	l.sweep("run", "s.yaml", "--rerun")
	before := len(l.read("sweep.db"))
	l.sweep("remove", "s", "--yes")

	l.has(1, "results")
	l.sound()
	if after := len(l.read("sweep.db")); after > before/3 {
		t.Errorf("the file had %d bytes, and still has %d", before, after)
	}
	l.must(filepath.WalkDir(l.dir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(path, "/sweep") && bytes.Contains(content, []byte("DOOMED")) {
			t.Errorf("%s still holds the sweep", path)
		}
		return err
	}))
}

func TestAKilledRemovalIsFinishedByTheNextWriter(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "x=1,2", "--name=s", "--", "sh", "-c", "echo {x} > $SWEEP_RUN_DIR/model")
	db := l.open()
	_, err := db.Exec(`INSERT INTO removals SELECT id FROM runs; DELETE FROM members; DELETE FROM sweep_files; DELETE FROM sweeps;
		INSERT INTO chores VALUES ('tidy', 's')`)
	l.must(errors.Join(err, db.Close()))
	l.has(0, "results")
	l.sweep("resume")
	l.has(0, "runs")
	if left, _ := filepath.Glob(l.path("sweep-runs/*/model")); left != nil {
		t.Errorf("these are left: %v", left)
	}
}

func TestAFailedMergeLeavesNoFolder(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "x=1,2", "--name=s", "--db=other.db", "--", "sh", "-c", "head -c 4000000 /dev/zero > $SWEEP_RUN_DIR/model{x}")
	l.sweep("run", "x=1", "--name=own", "--", "true")
	l.startProgram("sh", "-c", "trap '' XFSZ; ulimit -f 4000; exec sweep merge other.db").exits(1, "nothing was merged")
	if left, _ := os.ReadDir(l.path("sweep-runs")); len(left) > 0 {
		t.Fatalf("these are left: %v", left)
	}
	l.sweep("merge", "other.db")
	models, _ := filepath.Glob(l.path("sweep-runs/*/model*"))
	if info, err := os.Stat(models[0]); len(models) != 2 || err != nil || info.Size() != 4000000 {
		t.Errorf("the merge brought %v", models)
	}
}

func TestARecordedResultOutlastsAFullDisk(t *testing.T) {
	l := newLab(t)
	l.env = []string{"TMPDIR=" + l.dir}
	l.sweep("record", "r", "x=1", "--", "true")
	// The program takes all room from its recorder's log, and leaves enough for a small file.
	const script = `prlimit --pid $PPID --fsize=20000; echo '{"y": 7}'`
	l.startProgram("sh", "-c", `trap '' XFSZ; exec sweep record r x=2 -- sh -c "$0"`, script).exits(1, "`sweep resume` stores it")
	l.sweep("resume")
	l.has(1, "results WHERE state = 'done' AND metrics ->> 'y' = 7")
}
