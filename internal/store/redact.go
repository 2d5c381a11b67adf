package store

import (
	"cmp"
	"os"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
)

// redact takes the secrets of specs out of all that earlier formats stored, and puts them in the vault.
// It also hides this process's own secrets in logs and errors.
func (q *session) redact() {
	variables := os.Environ()
	var id int64
	var body string
	for range q.query(`SELECT id, body FROM setups WHERE body -> '$.launch.env' NOTNULL ORDER BY id`).into(&id, &body) {
		setup := *q.setup(map[int64]*run.Setup{}, id)
		secrets := secret.In(setup.Launch.Env)
		if len(secrets) == 0 {
			continue
		}
		q.fail(q.store.KeepSecrets(secrets))
		setup.Launch.Env = secret.SealAll(setup.Launch.Env)
		setup.Redacted = true
		q.put(`UPDATE setups SET body = ? WHERE id = ?`, value.JSON(setup), id)
		delete(q.setups, id)
		q.rewrite("plans", "spec_text", func(text string) string { return secret.SealSpec(text, secrets) })
		for name, text := range secrets {
			variables = append(variables, name+"="+text)
		}
	}

	masker := secret.Of(variables)
	q.rewrite("logs", "log", masker.Mask)
	q.rewrite("executions", "command", masker.Mask)
	q.rewrite("executions", "warnings", masker.Mask)
	for _, text := range q.texts(`SELECT DISTINCT error FROM other_attempts WHERE error NOTNULL`) {
		if masked := masker.Mask(text); masked != text {
			q.put(`UPDATE other_attempts SET error = ? WHERE error = ?`, masked, text)
		}
	}
	if changed := q.rewrite("outcomes", "error", masker.Mask); changed != nil {
		q.addChecksums(`o.run IN (SELECT value FROM json_each('` + value.JSON(changed) + `'))`)
	}
}

// rewrite changes the texts of a column, and returns the ids of the rows that it changed.
func (q *session) rewrite(table, column string, change func(string) string) (changed []int64) {
	var row int64
	var text string
	for range q.query(`SELECT rowid, `+column+` FROM `+table+` WHERE `+column+` NOTNULL ORDER BY rowid`).into(&row, &text) {
		if after := change(text); after != text {
			q.put(`UPDATE `+table+` SET `+column+` = ? WHERE rowid = ?`, after, row)
			changed = append(changed, row)
		}
	}
	return changed
}

// KeepSecrets puts those among some variables where only the owner's workers find them.
func (s *Store) KeepSecrets(env map[string]string) error {
	if len(secret.In(env)) == 0 {
		return nil
	}
	return cmp.Or(s.MakeFolder("runs"), secret.VaultIn(s.Beside("runs")).Keep(env))
}
