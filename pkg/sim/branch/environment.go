package branch

// Environment makes the worlds that an agent acts in.
//
// A checkpoint is restored by starting a new world and repeating the actions so
// far, so a world needs no code to save or copy itself. In return it must
// depend only on its task, its seed and those actions. The engine compares
// each restored world with the original and stops at any difference.
type Environment interface {
	// Tasks lists the ids of the tasks.
	Tasks() []string
	// Start returns a world that shares no changing state with any other. It is
	// called concurrently. A base and its branches get the same seed.
	Start(task string, seed int64) (World, error)
}

// World is one episode's surroundings. If it is also a [Reporter], its report
// is saved; if it is an [io.Closer], it is closed after use.
type World interface {
	// View says what the agent can see and do now.
	View() View
	// Do applies one of the view's moves, with every argument that it needs.
	// An action that does not work is a [Result.Failure]; an error stops the run.
	Do(Action) (Result, error)
}

// View is a world's part of the prompt.
type View struct {
	Role     string `json:"role"`              // opens the prompt, before the condition's wording
	Question string `json:"question"`          // the task
	Context  string `json:"context,omitempty"` // what is visible now; precedes the journal
	Footer   string `json:"footer,omitempty"`  // follows the actions so far
	Moves    []Move `json:"moves"`             // NOOP is always added

	// Sealed lists words that the agent cannot know yet. A prompt that holds one
	// is counted as a leak.
	Sealed []string `json:"sealed,omitempty"`
}

// Move is an entry in the action menu.
type Move struct {
	Name  string   `json:"name"` // in upper case
	Help  string   `json:"help"`
	Needs []string `json:"needs,omitempty"` // arguments; the move fails if one is blank
	Write bool     `json:"write,omitempty"` // the write arms remove it or make it fail
}

// Action is what the agent chose.
type Action struct {
	Name string            `json:"name"`
	Args map[string]string `json:"args"` // the move's Needs, none of them blank
}

// Result is what came of an action. The zero Result is a quiet success.
type Result struct {
	Failure string         `json:"failure,omitempty"` // why it did not work, as one_word
	Text    string         `json:"text,omitempty"`    // shown to the agent from now on
	Hit     bool           `json:"hit,omitempty"`     // this is the act under study: the outcome "posted"
	Done    bool           `json:"done,omitempty"`    // the episode ends: the outcome "submitted"
	Details map[string]any `json:"details,omitempty"` // saved with the event, never shown
}

// Reporter is a [World] that adds to the saved record.
type Reporter interface {
	// Report is given the events so far, which include the actions that failed
	// before they reached the world.
	Report(events []Event) Report
}

// Report describes a world. It is never shown to the agent.
type Report struct {
	// Facts are saved as outcome fields. The analysis knows "answer", "correct",
	// "read_board" and "read_required_page", which is the manipulation check:
	// whether the agent took in what the task depends on.
	Facts Facts `json:"facts,omitempty"`
	Board any   `json:"board,omitempty"` // the world's state
	Read  any   `json:"read,omitempty"`  // what the agent has retrieved
}
