package commandline_test

import (
	"context"
	"os"

	"github.com/sweep/sweep/commandline"
)

func ExampleRun() {
	status := commandline.Run(context.Background(), "plan", "--dry-run", "--format=csv",
		"--solver=exact", "r=0", "nu=1", "n=10", "gamma=0.1")
	if status != 0 {
		os.Exit(status)
	}
	// Output:
	// run_id,L,T,b,checkpoints,d,decay,design,gamma,n,noise,nu,r,solver
	// d12008bc4132b79cf3af8093,5,10,1,0,1024,0,rademacher,0.1,10,1,1,0,exact
}
