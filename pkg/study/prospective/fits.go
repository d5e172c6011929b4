package prospective

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// A protocol embeds a file of saved fits, so that fits have one stored form.

func encodeFits(fits []*surrogate.Fit) (content json.RawMessage, err error) {
	err = withScratch(func(path string) error {
		if err := surrogate.Save(path, fits...); err != nil {
			return err
		}
		content, err = os.ReadFile(path)
		return err
	})
	return content, err
}

func decodeFits(content json.RawMessage) (fits []*surrogate.Fit, err error) {
	err = withScratch(func(path string) error {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
		fits, err = surrogate.Load(path)
		return err
	})
	return fits, err
}

func withScratch(use func(path string) error) error {
	dir, err := os.MkdirTemp("", "agentdyn-fits")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return use(filepath.Join(dir, "fits.json"))
}
