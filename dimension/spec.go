package dimension

import (
	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// Spec describes the dimension step.
func Spec() *loader.Spec { return spec(shortcuts{}) }

// shortcuts lets tests hold the fast paths against the plain route.
type shortcuts struct{ never, always bool }

func spec(fast shortcuts) *loader.Spec {
	return &loader.Spec{
		Kind: "dimension", Category: "Warehouse", Summary: "Loads a snapshot or a feed of changes into a slowly changing dimension.",
		Help: "A change to any column that no option names closes the member's version and opens the next (type 2). " +
			"A missing table is created. One that another tool built is taken over in place.",
		Example: "- dimension:\n    connection: dw\n    table: dim_customer\n    key: customer_id\n    overwrite: [email]",
		Inputs:  loader.OneInput,
		Ports:   []string{loader.MainPort},
		Writes:  connectors.AlwaysWrites,
		Options: stepOptions(), TakesEmptyText: true, Expects: expectedFields,
		New: func(given *loader.Options) (loader.Step, error) {
			options, err := readOptions(given)
			return &passingLoad{load: &load{options: options, fast: fast}}, err
		},
	}
}

func stepOptions() []loader.Option {
	text := func(role Role, byDefault, help string) loader.Option {
		return loader.Option{Name: string(role), Type: loader.TextOption, Default: byDefault, Help: help}
	}
	optional := func(role Role, byDefault, help string) loader.Option {
		option := text(role, byDefault, help)
		option.Nullable = true
		return option
	}
	list := func(role Role, help string) loader.Option {
		return loader.Option{Name: string(role), Type: loader.ListOption, Help: help}
	}
	choice := func(name, help string, choices ...string) loader.Option {
		return loader.Option{Name: name, Type: loader.ChoiceOption, Default: choices[0], Choices: choices, Help: help}
	}
	return []loader.Option{
		connectors.ConnectionOption(),
		{Name: "table", Type: loader.TableOption, Required: true, Help: "The dimension, as name or schema.name."},
		{Name: "key", Type: loader.MappingOption, Required: true, Help: "The business key: its columns, or column to field where the names differ."},
		connectors.ColumnsOption(), connectors.MatchOption(), connectors.CreateOption(),
		text(SurrogateKey, "", "The column that numbers the versions. By default the one-column primary key; in a new dim_x, x_key."),
		{Name: "sequence", Type: loader.TextOption, Nullable: true, Help: "A sequence that gives new surrogate keys. By default they come from the column's identity, else count on from the highest; with null, always."},
		optional(VersionNumber, "version", "The column that counts a member's versions, if the table has one. Null for none."),
		text(ValidFrom, "date_from", "The column for the start of a version."),
		text(ValidTo, "date_to", "The column for the end of a version."),
		optional(CurrentFlag, "", "A column that marks the current version: boolean, Y/N or 1/0, as its type suggests."),
		optional(InsertedAt, "", "A column for the time at which a row was inserted."),
		optional(UpdatedAt, "", "A column for the time at which a row was last written."),
		optional(ChangedAt, "", "Like updated_at, but NULL until the row is first changed."),
		{Name: "open_end", Type: loader.TextOption, Nullable: true, Help: "The end of a current version, or null. By default what the table's members use, else " + defaultOpenEnd + "."},
		{Name: "first_from", Type: loader.TextOption, Default: defaultFirstFrom.Format(loader.DateLayout), Help: "The start of a member's first version, or `effective` for the time of the snapshot or row."},
		{Name: "unknown_member", Type: loader.BooleanOption, Default: "true", Help: "Keep a row with key 0, for facts that match no member."},
		{Name: "unknown_key", Type: loader.IntegerOption, Help: "Another key for that row. It is then added only to an empty table."},
		{
			Name: "no_key", Type: loader.ChoiceOption, Default: "error", KettleDefault: "unknown", Choices: []string{"error", "unknown"},
			Help: "A row without a business key is a bad row, or is counted, not loaded, and passed on with the unknown member's key.",
		},
		keyFieldOption(),
		list(Overwrite, "Type 1: columns that get the newest value in all versions."),
		list(OverwriteCurrent, "Columns that are changed in place in the current version."),
		list(Fixed, "Type 0: columns that keep their first value."),
		list(Carry, "Columns that the source lacks, copied from the version before."),
		{Name: string(Previous), Type: loader.MappingOption, Help: "Type 3: a column, to the column whose value before its last change it holds."},
		{Name: string(Current), Type: loader.MappingOption, Help: "Type 6: a column, to the column whose newest value it holds in all versions."},
		{Name: "current_table", Type: loader.TableOption, Help: "Type 4: a second table that holds only the current versions."},
		{Name: "effective", Type: loader.TextOption, Help: "The field that dates each row. It makes the source a feed, whose rows may come late and in any order."},
		{Name: "deleted_when", Type: loader.ExpressionOption, Help: "An expression that marks a row as a delete, such as `op = 'D'`."},
		connectors.DuplicatesOption(),
		choice("missing", "With `close`, the source is a full extract, and members absent from it are closed.", "keep", "close"),
		{Name: "max_missing", Type: loader.TextOption, Default: "25%", Help: "Refuse to close more than this share of the members, when that is over 10."},
		choice("new_columns", "With `add`, a field that has no column gets one, filled in the current versions.", "ignore", "add"),
		{Name: "keep_undo", Type: loader.IntegerOption, Default: "7", Help: "How many of the newest loads can be taken back."},
		connectors.WithoutRollbackOption(),
	}
}
