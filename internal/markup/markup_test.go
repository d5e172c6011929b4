package markup

import (
	"fmt"
	"html"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func ExampleFill() {
	s, _ := Fill("**%s** gains %.1f%% over `%s`", "a_b <i>", 2.25, "c_d")
	fmt.Println(s.Markdown())
	// Output: **a&#95;b &#60;i&#62;** gains 2.2% over `c_d`
}

func TestFillFindsMismatches(t *testing.T) {
	for _, c := range []struct {
		format string
		args   []any
		ok     bool
	}{
		{"%d", []any{"a"}, false}, {"%s", []any{1}, false}, {"%d", []any{[]float64{1}}, false}, {"%s", []any{nil}, false},
		{"%s %s", []any{"a"}, false}, {"none", []any{"a"}, false}, {"95% of runs", nil, false}, {"95%", nil, false},
		{"%s", []any{"%!s(x)"}, true}, {"100%%!", nil, true}, {"%*d %[3]q %[3]s", []any{3, 1, "a"}, true},
	} {
		s, err := Fill(c.format, c.args...)
		if (err == nil) != c.ok || c.ok && s.String() != fmt.Sprintf(c.format, c.args...) {
			t.Errorf("%q: got %q, %v", c.format, s, err)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, s := range []string{"<script>", `$x$ \(y\)`, "[a](b) *c* `d` &amp; www.e.org", "# - 1.5"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for markup, escaped := range map[string]string{`<>$\`: HTML(text), "<>$\\*_`[]|": Markdown(text)} {
			bare := strings.NewReplacer(dollar, "&#36;", backslash, "&#92;").Replace(escaped)
			if strings.ContainsAny(bare, markup) {
				t.Errorf("%q became %q", text, escaped)
			}
			if utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) && html.UnescapeString(bare) != text {
				t.Errorf("%q reads as %q", text, html.UnescapeString(bare))
			}
		}
	})
}
