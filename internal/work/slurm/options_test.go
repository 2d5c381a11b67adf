package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit"
)

func TestOptionsThatWouldLoseTheJobAreRefused(t *testing.T) {
	for words, refused := range map[string]bool{
		"--array=1-3": true, "--arr=1": true, "-vW": true, "-a 1": true, "--wrap=x": true, "rates": true,
		"--time=1:00 -p gpu": false, "--wait-all-nodes=1": false, "-Jarray": false, "--account=a": false,
	} {
		if err := checkOptions(strings.Fields(words)); (err != nil) != refused {
			t.Errorf("%s: %v", words, err)
		}
	}
}

func TestTheLastValueOfAnOptionCounts(t *testing.T) {
	for words, want := range map[string]string{"-o a --output=b": "b", "--out a -oc": "c", "-o a": "a", "--time=1": ""} {
		if got := lastValue(strings.Fields(words), 'o', "output"); got != want {
			t.Errorf("%s gives %q, want %q", words, got, want)
		}
	}
}

func TestTheUsersOptionsComeAfterOurs(t *testing.T) {
	got := Submission{AtOnce: 2, Args: []string{"--job-name=mine"}}.sbatchArgs("/a 5%", 3)
	want := []string{
		"--parsable", "--job-name=sweep", "--array=0-2%2", "--output=/a 5%%/%a.log",
		"--open-mode=append", "--job-name=mine", "/a 5%/job.sh",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAJobIsKnownByItsScriptAndNotOnlyItsID(t *testing.T) {
	squeue := testkit.File(
		t,
		"squeue",
		"#!/bin/sh\necho '7|0|RUNNING|/x/mine/job.sh\n7|1|COMPLETED|/x/mine/job.sh\n8|0|PENDING|/x/other/job.sh'\n",
	)
	testkit.Program(t, "sh")
	if err := os.Chmod(squeue, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(squeue))
	live, err := ask(t.Context(), []store.Job{{Dir: "/x/mine"}, {Dir: "/x/earlier", SlurmID: "8"}})
	if err != nil || live[0].SlurmID != "7" || live[0].describe() != "tasks 1 running" || len(live[1].states) != 0 {
		t.Errorf("%+v, %v", live, err)
	}
}
