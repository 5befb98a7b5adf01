package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// Personas lists the personas by name, with their secrets.
func (s *Store) Personas(ctx context.Context) ([]model.Persona, error) {
	return column[model.Persona](ctx, s.pool, `SELECT definition FROM personas ORDER BY name COLLATE "C"`)
}

// Persona returns one persona, with its secrets.
func (s *Store) Persona(ctx context.Context, name string) (model.Persona, error) {
	return persona(ctx, s.pool, `SELECT definition FROM personas WHERE name = $1`, name)
}

func persona(ctx context.Context, q querier, sql, name string) (model.Persona, error) {
	row, err := one[struct{ Definition model.Persona }](ctx, q, errNoPersona(name), sql, name)
	return row.Definition, err
}

// AddPersona refuses a name that is taken.
func (s *Store) AddPersona(ctx context.Context, p model.Persona) error {
	taken := fault.Conflict("there is already a persona named %q; edit it, or choose another name", p.Name)
	return change(ctx, s.pool, taken, `INSERT INTO personas VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.Name, p)
}

// EditPersona applies an edit, if check accepts the result. check must not use the Store.
func (s *Store) EditPersona(
	ctx context.Context,
	name string,
	e model.PersonaEdit,
	check func(model.Persona) error,
) (edited model.Persona, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		old, err := persona(ctx, tx, `SELECT definition FROM personas WHERE name = $1 FOR UPDATE`, name)
		if err != nil {
			return err
		}
		edited = old.Edited(e)
		if err := check(edited); err != nil {
			return err
		}
		return exec(ctx, tx, `UPDATE personas SET definition = $2 WHERE name = $1`, name, edited)
	})
	return edited, err
}

// DeletePersona refuses one that is a project's default. A worktree's defaults are a copy, and simply lose it.
func (s *Store) DeletePersona(ctx context.Context, name string) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if err := change(ctx, tx, errNoPersona(name), `DELETE FROM personas WHERE name = $1`, name); err != nil {
			return err
		}
		projects, err := column[string](ctx, tx,
			`SELECT name FROM projects WHERE defaults->>'persona' = $1 AND parent IS NULL ORDER BY name`, name)
		if err != nil {
			return err
		}
		if len(projects) > 0 {
			return fault.Conflict("the persona %s is the default of %s; choose another in the project's settings first",
				name, strings.Join(projects, ", ")).WithCode("persona_in_use")
		}
		return exec(ctx, tx,
			`UPDATE projects SET defaults = defaults - 'persona' WHERE defaults->>'persona' = $1`, name)
	})
}

func errNoPersona(name string) error {
	const message = "there is no persona %.100q; `commander persona` lists them"
	return fault.NotFound(message, name).WithCode("persona_not_found")
}
