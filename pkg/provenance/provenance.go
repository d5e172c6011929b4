// Package provenance says where data came from. Every result carries a
// [Source], and every table and figure shows it.
package provenance

// Kind is the class of a data source.
type Kind string

// The kinds of source. The zero Kind is shown as "unstated".
const (
	Public    Kind = "public"    // a published data set, whole
	Excerpt   Kind = "excerpt"   // a part of a published data set
	Recorded  Kind = "recorded"  // runs of a model, ours or the user's
	Synthetic Kind = "synthetic" // generated or scripted; says nothing about any model
)

// Column is the name of the frame and CSV column that holds [Source.String].
const Column = "provenance"

// Source describes the origin of data.
type Source struct {
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail,omitempty"` // which data set or model, with its credit; never a path
	Notice string `json:"notice,omitempty"` // shown as a banner: a stand-in, a partial run
}

// String gives the one-line label, such as "synthetic data: planted society".
func (s Source) String() string {
	label := string(s.Kind) + " data"
	if s.Kind == "" {
		label = "data of unstated origin"
	}
	if s.Detail != "" {
		label += ": " + s.Detail
	}
	return label
}
