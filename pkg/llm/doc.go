// Package llm runs model calls so that none is lost or paid for twice.
//
// A method is a deterministic program whose only outside input is the model's
// replies. [Run] gives every call an identity, stores the reply on disk before
// the program sees it, and answers from the store whenever it can. Resuming,
// growing a pilot and replaying a recording are therefore one thing: running
// the program again.
//
// This package holds no network code. Package live connects to Ollama and
// OpenAI-compatible servers, and package scripted makes a model of a function.
package llm
