package commandline

import (
	"strings"
	"syscall"
	"testing"
)

func (l *lab) withGPUs(ids string) {
	l.env = []string{"CUDA_VISIBLE_DEVICES=" + ids, "SWEEP_RESOURCE_DIR=" + l.path("units"), "OMP_NUM_THREADS=", "MKL_NUM_THREADS=7"}
}

func TestAGPUHasOneRunAcrossProcesses(t *testing.T) {
	l := newLab(t)
	l.withGPUs("3,GPU-ab")
	l.write("a.yaml", `{replicates: 12, resources: {gpus: 1, memory: 1M}, command: [sh, -ec,
  'mkdir "on$CUDA_VISIBLE_DEVICES"; sleep 0.05; rmdir "on$CUDA_VISIBLE_DEVICES"; echo $CUDA_VISIBLE_DEVICES $MKL_NUM_THREADS']}`)
	first := l.start("run", "a.yaml", "--workers=4")
	second := l.start("run", "a.yaml", "--workers=4", "--db=other.db")
	first.exits(0, "12 done")
	second.exits(0, "12 done")
	l.has(12, `logs WHERE trim(log, char(10)) IN ('3 7', 'GPU-ab 7')`)
	l.write("b.yaml", `{replicates: 1, resources: {gpus: 3}, command: ["true"]}`)
	l.start("run", "b.yaml").exits(1, "needs 3 GPUs, but 2 can be used")
	l.write("c.yaml", `{replicates: 1, resources: {cpus: 1}, command: [sh, -c, 'echo threads $OMP_NUM_THREADS']}`)
	l.sweep("run", "c.yaml", "--workers=1")
	l.has(1, `logs WHERE log LIKE 'threads 1_'`)
}

func TestABrokenPlaceIsRetired(t *testing.T) {
	for place, spec := range map[string]string{
		"slot 1": `command: [sh, -c, 'test {slot} != 1 && sleep 0.2']`,
		"GPU 5":  `command: [sh, -c, 'test $CUDA_VISIBLE_DEVICES != 5 && sleep 0.2'], resources: {gpus: 1}`,
	} {
		t.Run(place, func(t *testing.T) {
			l := newLab(t)
			l.withGPUs("4,5")
			l.write("a.yaml", "{replicates: 20, "+spec+"}")
			l.start("run", "a.yaml", "--workers=2").exits(0, place+" failed").exits(0, "20 done, 0 diverged, 0 failed")
		})
	}
}

func TestABadCornerOfTheGridRetiresNothing(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{grid: {a: {from: 1, to: 40, step: 1}}, command: [sh, -c, 'test {a} -gt 30 -o {a} = 1 && sleep 0.2']}`)
	if said := l.start("run", "a.yaml", "--workers=2").exits(1,
		"11 done, 0 diverged, 29 failed").stderr.String(); strings.Contains(said, "retired") {
		t.Error(said)
	}
}

func TestGraceLetsAProgramSaveItsWork(t *testing.T) {
	l := newLab(t)
	l.write("train.sh", `trap 'sleep 1.5; echo saved > saved; exit 1' TERM; echo ready > ready; sleep 300 & wait`)
	l.write("a.yaml", `{replicates: 1, grace: 20s, command: [sh, -c, 'sh train.sh; true']}`)
	p := l.start("run", "a.yaml")
	l.await("the program", func() bool { return l.read("ready") != "" })
	p.signal(syscall.SIGTERM).exits(143, "")
	if l.read("saved") == "" {
		t.Error("the program was killed before it had saved")
	}
}
