// Package sources states the provenance of a result that draws on several.
package sources

import (
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Join names each of one or more sources once. If their kinds differ it is
// synthetic when any is, and otherwise of the first one's kind.
func Join(list ...provenance.Source) provenance.Source {
	joined := provenance.Source{Kind: list[0].Kind}
	var details, notices []string
	for _, s := range list {
		if s.Kind == provenance.Synthetic {
			joined.Kind = s.Kind
		}
		if s.Detail != "" && !slices.Contains(details, s.Detail) {
			details = append(details, s.Detail)
		}
		if s.Notice != "" && !slices.Contains(notices, s.Notice) {
			notices = append(notices, s.Notice)
		}
	}
	joined.Detail, joined.Notice = strings.Join(details, "; "), strings.Join(notices, " ")
	return joined
}
