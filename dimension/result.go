package dimension

// Result is what a load did to its dimension, or in a dry run would do. Each
// row of the source counts once, under the first heading that applies.
type Result struct {
	Connection string `json:"connection"`
	Table      string `json:"table"`
	At         string `json:"at"` // where a snapshot's new versions start; the time of a feed's latest row

	New         int64 `json:"new"`
	Changed     int64 `json:"changed"`     // got a new version, also on coming back after a gap
	Corrected   int64 `json:"corrected"`   // changed in a version that starts at this very time
	Overwritten int64 `json:"overwritten"` // changed in place
	Unchanged   int64 `json:"unchanged"`
	Closed      int64 `json:"closed"` // absent from the source, or deleted

	Filled       int64 `json:"filled"`        // of the new members, those that were placeholders
	Moved        int64 `json:"moved"`         // stored versions whose range a late row changed
	Duplicates   int64 `json:"duplicates"`    // rows dropped as repeats of a key
	FixedDiffers int64 `json:"fixed_differs"` // rows with another value for a fixed column

	Samples []Change `json:"samples,omitempty"` // in a dry run, the first few of each action
}

// Change is what a load does to one member.
type Change struct {
	Action string        `json:"action"`       // new, filled, changed, returned, split, corrected, moved, overwritten or closed
	Key    string        `json:"key"`          // as in id=7
	At     string        `json:"at,omitempty"` // in a feed, the start of the version, or the time of its delete
	Values []ValueChange `json:"values,omitempty"`
}

// ValueChange is a column's value before and after. Nil is NULL.
type ValueChange struct {
	Column string  `json:"column"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
}

// Timeline is the history of some members.
type Timeline struct {
	Table   string           `json:"table"`
	Columns []TimelineColumn `json:"columns"`
	Members []Member         `json:"members"`
	More    bool             `json:"more"` // the table has further members
}

// TimelineColumn is a column of a timeline, in the table's order.
type TimelineColumn struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	Type string `json:"type"` // the name of its loader.Kind
}

// Member is the versions of one business key, oldest first.
type Member struct {
	Key      string    `json:"key"` // as in id=7
	Versions []Version `json:"versions"`
}

// Version is one row of a dimension.
type Version struct {
	Values   []*string `json:"values"`            // per column; nil is NULL
	Changed  []string  `json:"changed,omitempty"` // the attributes that differ from the version before
	Current  bool      `json:"current"`
	AfterGap bool      `json:"after_gap"` // the member was absent before this version
}

// Role is what a column is for. Its value is the name of the option that assigns it.
type Role string

// The roles of columns.
const (
	SurrogateKey     Role = "surrogate_key"
	BusinessKey      Role = "key"
	VersionNumber    Role = "version"
	ValidFrom        Role = "valid_from"
	ValidTo          Role = "valid_to"
	CurrentFlag      Role = "current_flag"
	InsertedAt       Role = "inserted_at"
	UpdatedAt        Role = "updated_at"
	ChangedAt        Role = "changed_at"
	Versioned        Role = "versioned" // type 2: any column that no option names
	Overwrite        Role = "overwrite"
	OverwriteCurrent Role = "overwrite_current"
	Fixed            Role = "fixed"
	Carry            Role = "carry"
	Previous         Role = "previous"
	Current          Role = "current"
)
