#!/bin/sh
# Runs a command as tests must: offline, with an empty cache of its own, and
# with none of the user's data, keys or model servers in the environment.
set -eu

for name in $(env | sed -nE 's/^((AGENTDYN|OLLAMA|OPENAI)_[A-Z0-9_]*|[A-Z0-9_]*_API_KEY)=.*/\1/p'); do
	[ "$name" = AGENTDYN_LAB ] || unset "$name"
done

AGENTDYN_CACHE=$(mktemp -d "${TMPDIR:-/tmp}/agentdyn-test.XXXXXX")
trap 'rm -rf "$AGENTDYN_CACHE"' EXIT
trap 'exit 130' INT TERM
export AGENTDYN_CACHE AGENTDYN_OFFLINE=1 CGO_ENABLED="${CGO_ENABLED:-0}"
"$@"
