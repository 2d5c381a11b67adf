package run

// A run of a later stage has the metrics and the id of its earlier run as parameters, under these names.
const (
	AfterPrefix = "after."
	AfterID     = AfterPrefix + "run_id"
	AfterDir    = AfterPrefix + "run_dir" // is filled in when the run starts, since the database may move
)

// Earlier is a finished run that a later stage follows. Its point and its metrics are JSON.
type Earlier struct{ RunID, Point, Metrics string }
