package nb

import (
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/agentdyn/agentdyn/internal/markup"
	"github.com/agentdyn/agentdyn/internal/progress"
)

// The kernel is reached through gonbui alone: its pipe carries one gob stream,
// which a cell's own widgets share.

func init() {
	if gonbui.IsNotebook {
		progress.Display = showProgress
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(300) // most cells end before their garbage matters
		}
	}
}

func inNotebook() bool { return gonbui.IsNotebook && gonbui.Open() == nil }

// flush waits until the kernel has taken all output, which an exit could lose.
func flush() {
	if inNotebook() {
		gonbui.Sync()
	}
}

// display shows content in a notebook, and text anywhere else.
func display(text string, kind protocol.MIMEType, content any, metadata map[string]any) {
	if !inNotebook() {
		fmt.Println(text)
		return
	}
	data := map[protocol.MIMEType]any{protocol.MIMETextPlain: text}
	data[kind] = content
	gonbui.SendData(&protocol.DisplayData{Data: data, Metadata: metadata})
	flush()
}

func displayText(text string) { display(text, protocol.MIMETextPlain, text, nil) }

func displayHTML(text, html string) { display(text, protocol.MIMETextHTML, html, nil) }

func displayCallout(lead, text string) { displayHTML(lead+" "+text, markup.Callout(lead, text)) }

// cellID keeps this cell's progress bars apart from those of earlier cells.
var cellID = fmt.Sprintf("progress-%d-%d", os.Getpid(), time.Now().UnixNano())

// showProgress redraws a task's bar in place, and ends it with a line of text.
func showProgress(s progress.State) {
	if !inNotebook() {
		progress.Terminal(s)
		return
	}
	html := markup.Small(s.String())
	if !s.Final && s.Total > 0 {
		html = fmt.Sprintf(`<progress style="width:320px" value="%d" max="%d"></progress>`, s.Done, s.Total) + html
	}
	gonbui.UpdateHTML(fmt.Sprintf("%s-%d", cellID, s.ID), html)
	if s.Final {
		flush()
	}
}
