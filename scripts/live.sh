#!/bin/sh
# Runs a command beside a private Ollama on a free loopback port, whose address
# it finds in LIVE_URL. Installs Ollama and the models first if need be.
#
#   LIVE_DIR     where they are kept (default .lab/live)
#   LIVE_MODELS  sizes of SmolLM2-Instruct to load: 135M (default), 360M, 1.7B
#   LIVE_OLLAMA  an ollama program to use in place of conda-forge's
#   HF_ENDPOINT  a Hugging Face mirror
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${LIVE_DIR:=$root/.lab/live}"
dir=$(cd "$LIVE_DIR" && pwd)
ollama=${LIVE_OLLAMA:-$dir/env/bin/ollama}
common="config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json"

fail() {
	echo "live: $*" >&2
	exit 1
}

install_ollama() {
	build='*cpu*' # not the gigabytes of CUDA
	for installer in micromamba mamba conda; do
		command -v "$installer" >/dev/null || continue
		echo "live: installing Ollama into $dir/env" >&2
		"$installer" create -y -q -p "$dir/env" --override-channels -c conda-forge "ollama=0.24.0=$build" >&2 ||
			fail "$installer could not install Ollama; check the network, or set LIVE_OLLAMA to an ollama program"
		return
	done
	ollama=$(command -v ollama) ||
		fail "this needs micromamba, mamba or conda to install Ollama. Install one (https://mamba.readthedocs.io), or install Ollama (https://ollama.com), and try again"
}

# The server picks its own port, and keeps its files out of the user's home.
start_server() {
	mkdir -p "$dir/home" "$dir/models"
	HOME="$dir/home" OLLAMA_MODELS="$dir/models" OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 \
		"$ollama" serve >"$log" 2>&1 &
	server=$!
	for _ in $(seq 60); do
		address=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
		LIVE_URL=http://$address
		[ -n "$address" ] && call version >/dev/null && return
		kill -0 "$server" 2>/dev/null || break
		sleep 1
	done
	fail "Ollama did not start: $(tail -n 5 "$log")"
}

stop_server() {
	if [ -n "$server" ]; then
		kill "$server" 2>/dev/null || true
		wait "$server" 2>/dev/null || true
	fi
	rm -rf "$work"
}

call() {
	route=$1
	shift
	curl -sS --noproxy '*' "$@" "$LIVE_URL/api/$route"
}

# load NAME REPOSITORY FILES SETTINGS makes a model from the files of a Hugging Face
# repository. It uses the API, as `ollama create` flattens 1_Pooling/config.json.
load() {
	call tags | grep -q "\"$1:latest\"" && return
	echo "live: loading $2 as $1" >&2
	files=
	for file in $3; do
		curl -fsSL --retry 3 -o "$work/file" "${HF_ENDPOINT:-https://huggingface.co}/$2/resolve/main/$file" ||
			fail "cannot download $file of $2; check the network, or set HF_ENDPOINT to a mirror"
		digest=sha256:$({ sha256sum 2>/dev/null || shasum -a 256; } <"$work/file" | cut -c 1-64)
		call "blobs/$digest" -f -X POST -T "$work/file"
		files="$files,\"$file\":\"$digest\""
	done
	answer=$(call create -d "{\"model\":\"$1\",\"stream\":false,\"files\":{${files#,}},$4}")
	case $answer in *'"success"'*) ;; *) fail "Ollama could not load $2: $answer" ;; esac
}

load_chat_model() {
	case $1 in
	135M | 360M) precision=q8_0 ;;
	1.7B) precision=q4_K_M ;;
	*) fail "LIVE_MODELS has $1; use 135M, 360M or 1.7B" ;;
	esac
	template='{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n'
	load "smollm2-$(echo "$1" | tr MB mb)" "HuggingFaceTB/SmolLM2-$1-Instruct" "$common generation_config.json" \
		"\"quantize\":\"$precision\",\"template\":\"$template\",\"parameters\":{\"stop\":[\"<|im_end|>\"],\"num_thread\":1}"
}

[ $# -gt 0 ] || fail "name a command to run, such as: scripts/live.sh sh -c 'agentdyn doctor --base-url \$LIVE_URL --model smollm2-135m'"
command -v curl >/dev/null || fail "this needs curl; install it and try again"
[ -n "${LIVE_OLLAMA:-}" ] || [ -x "$ollama" ] || install_ollama

work=$(mktemp -d "$dir/work.XXXXXX")
log=$work/server.log
server=
trap stop_server EXIT
trap 'exit 130' INT TERM
: >"$log"
start_server
for size in ${LIVE_MODELS:-135M}; do
	load_chat_model "$size"
done
load all-minilm-l6-v2 sentence-transformers/all-MiniLM-L6-v2 "$common modules.json 1_Pooling/config.json" '"parameters":{"num_thread":1}'
export LIVE_URL
"$@"
