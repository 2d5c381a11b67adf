package shutdown

import (
	"context"
	"testing"
	"time"
)

func TestAWitnessTellsWhetherTheSignalCameInTime(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context())
	w, _ := OfThisProcess(ctx)
	before := time.Now()
	if _, came := w.Await(before); came {
		t.Error("it heard a signal that was not sent")
	}
	signal()
	if _, came := w.Await(time.Now().Add(time.Hour)); !came {
		t.Error("it missed the signal")
	}
	if _, came := w.Await(before); came {
		t.Error("a signal after the deadline counted")
	}
}
