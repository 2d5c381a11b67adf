package leastsq

// A model holds one block of a problem's samples at a time. Any number of iterates can step through them.
type model interface {
	// start returns the iterate of a run at w = 0.
	start(c *Config) []float64
	// modes returns those of a run's problem.
	modes(c *Config) []mode
	// newIterate returns room for one.
	newIterate() []float64
	risk(iterate []float64) float64
	// load makes the given samples the block.
	load(indices []uint64)
	// step takes a step for each gamma, with one sample each from the first on, and adds the iterates to the sums.
	step(iterate []float64, first int, gammas []float64, sums []*blockSum)
	// optimize is step with an optimizer.
	optimize(o *optimizer, iterate []float64, first int, gammas []float64, sums []*blockSum)
	// descend adds −scale times the summed gradient of samples from..to−1 to dst, which may be the iterate.
	descend(dst, iterate []float64, from, to int, scale float64)
	// tiles returns what takes runs in lockstep through short batches, and matrix what does through long ones, in parts of some size.
	tiles(c *Config, stepShape []float64) tileStepper
	matrix(part int) sampleMatrix
}
