"""Notebooks in a real kernel."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from labkit.layout import PROJECT, SCRIPTS

HELLO = '%%\nfmt.Println("hello")'

BROKEN = {
    "compile": ("%%\nfmt.Println(nowhere)", "undefined: nowhere"),
    "syntax": ("func (", "failed:"),
    "exit": ('%%\nfmt.Println("fine so far")\nos.Exit(3)', "exit status 3"),
    "panic": ('%%\npanic("boom")', "panic: boom"),
    "shell": ("!echo fine; exit 4", "ran a command that failed"),
    "excused_shell": (("!printf busy >&2; exit 4", "allow-stderr"), "ran a command that failed"),
    "logged": ('%%\nlog.Println(errors.New("lost"))', "wrote to standard error"),
    "printed": ('%%\nfmt.Println("error: lost")', "printed an error"),
    "verb": ('%%\nfmt.Printf("%d", "seven")', "format that does not fit"),
    "silent": ("%%\n_ = 1", "shows nothing"),
    "should_fail": ((HELLO, "raises-exception"), "did not fail"),
}


def test_each_kind_of_broken_notebook_fails(lab, notebook):
    for name, (cell, _) in BROKEN.items():
        notebook(name, cell)
    notebook("good", HELLO)
    done = lab("run", ".")
    assert done.returncode == 1
    reports = dict(re.findall(r"^FAIL .*/(\w+)\.ipynb.*((?:\n    .*)+)", done.stderr, re.M))
    assert set(reports) == set(BROKEN)
    for name, (_, reason) in BROKEN.items():
        assert reason in reports[name]
    assert re.search(r"^ok .*good\.ipynb", done.stderr, re.M)


def test_make_fails_on_a_notebook_broken_since_it_was_saved(lab, notebook, tmp_path):
    def make(*args):
        return subprocess.run(["make", *args], cwd=PROJECT, text=True, capture_output=True)

    path = notebook("stale", HELLO)
    assert lab("run", "--save", path).returncode == 0
    assert make("test-notebooks", f"NB='{path}'").returncode == 0
    path.write_text(path.read_text().replace("fmt.Println", "fmt.Printline"))
    done = make("test-notebooks", f"NB='{path}'")
    assert done.returncode != 0
    assert "undefined: fmt.Printline" in done.stderr
    # And `make test` runs the same commands.
    assert make("-sn", "test-notebooks").stdout in make("-sn", "test").stdout


def test_a_cell_that_hangs_fails(lab, notebook):
    done = lab("run", "--timeout", "1", notebook("slow", "!exec sleep 30"))
    assert done.returncode == 1
    assert "did not finish" in done.stderr


def test_stopping_a_run_stops_its_cells(notebook, tmp_path):
    wait = """%%
os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
time.Sleep(time.Hour)"""
    pid = tmp_path / "pid"
    argv = [sys.executable, SCRIPTS / "lab.py", "run", notebook("waits", wait)]
    with subprocess.Popen(argv, env={**os.environ, "AGENTDYN_OFFLINE": "1"}) as run:
        while run.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.1)
        run.terminate()
        assert run.wait() == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_saving_is_stable_and_tags_excuse_cells(lab, notebook):
    path = notebook(
        "tagged",
        "# Title",
        "func twice(x int) int { return 2 * x }",
        "%%\nfor i := range 3 { fmt.Println(twice(i)); time.Sleep(20 * time.Millisecond) }",
        ("%%\n_ = 1", "no-output"),
        ("!echo working >&2", "allow-stderr"),
        ('%%\nfmt.Println("error: as intended")', "prints-error"),
        ("%%\nos.Exit(1)", "raises-exception"),
        HELLO,
    )
    assert lab("saved", path).returncode == 1
    assert lab("run", "--save", path).returncode == 0
    first = path.read_bytes()
    assert lab("saved", path).returncode == 0
    assert lab("run", "--save", path).returncode == 0
    assert path.read_bytes() == first
    assert [o["text"] for o in json.loads(first)["cells"][2]["outputs"]] == [["0\n", "2\n", "4\n"]]


@pytest.mark.parametrize("cell", ["%%\nos.Exit(1)", "!pwd"])
def test_a_failure_or_a_machine_path_is_not_saved(lab, notebook, cell):
    path = notebook("kept", cell)
    before = path.read_bytes()
    assert lab("run", "--save", path).returncode == 1
    assert path.read_bytes() == before


def test_cells_find_packages_by_name_offline(lab, notebook):
    uses = """%%
p, canvas := plot.New(), vgimg.New(vg.Inch, vg.Inch)
p.Draw(draw.New(canvas))
gonbui.DisplayImage(canvas.Image())
frame := dataframe.New(series.New([]int{1, 2}, series.Int, provenance.Column))
fmt.Println(frame.Nrow(), stat.Mean([]float64{1, 2}, nil), rand.IntN(1), data.Episode{})"""
    earlier_import = ('import "os"\n%%\nfmt.Println(len(os.Args))', HELLO)
    test = "%test\nfunc TestSum(t *testing.T) { t.Log(1 + 1) }"
    done = lab("run", notebook("names", uses, *earlier_import, test), GOPROXY="off")
    assert done.returncode == 0, done.stderr


def test_relative_data_path_reaches_a_kernel_in_another_folder(lab, notebook, tmp_path):
    (tmp_path / "my episodes.json").write_text("found it")
    path = notebook("deeper/reads", '!cat "$AGENTDYN_DATA"')
    assert lab("run", "--save", path, AGENTDYN_DATA="my episodes.json").returncode == 0
    assert "found it" in path.read_text()


def test_bad_input_is_refused_before_any_set_up(lab, notebook, tmp_path):
    unused = tmp_path / "lab"
    done = lab("run", notebook("a", HELLO), AGENTDYN_DATA="typo.json", AGENTDYN_LAB=str(unused))
    assert (done.returncode, "AGENTDYN_DATA=typo.json" in done.stderr) == (2, True)
    done = lab("run", "typo.ipynb", AGENTDYN_LAB=str(unused))
    assert (done.returncode, "typo.ipynb" in done.stderr) == (2, True)
    assert not unused.exists()


def test_report_is_linked_and_needs_no_network(lab, notebook, tmp_path):
    text = "# First\n\nIs $x^2$ big? See [the next](sub/b.ipynb#Second)."
    notebook("a", text, '%%\nfmt.Println("<b>" + "text</b>")')
    old = shutil.copy(notebook("sub/b", "# Second", "%%\nos.Exit(1)"), tmp_path / "old.ipynb")
    out = tmp_path / "out"
    assert lab("report", "--out", out, old).returncode == 1
    old.unlink()
    (out / "mine.html").write_text("the user's")

    assert lab("report", "--out", out, ".").returncode == 1
    pages = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*.html")}
    assert set(pages) == {"index.html", "a.html", "sub/b.html", "mine.html"}
    assert re.findall(r'href="(.*?)"', pages["index.html"]) == ["a.html", "sub/b.html"]
    assert 'href="sub/b.html#Second"' in pages["a.html"]
    assert 'id="Second"' in pages["sub/b.html"]
    assert 'href="../index.html"' in pages["sub/b.html"]
    assert "<msup>" in pages["a.html"]
    assert "&lt;b&gt;text&lt;/b&gt;" in pages["a.html"]
    assert "This notebook failed" in pages["sub/b.html"]
    assert "This notebook failed" not in pages["a.html"]
    assert not re.search(r'<script|<link|(src|href)="http', "".join(pages.values()))


def test_timing_reports_each_cell_and_refuses_a_broken_one(lab, tmp_path):
    (tmp_path / "cell").write_text("%%\ntime.Sleep(300 * time.Millisecond)")
    result = json.loads(lab("time", "cell", "--repeat", "1", "--json").stdout)
    assert result["cell"] > 0.3
    assert result["ratio_plain"] == result["cell"] / result["empty_plain"]
    (tmp_path / "cell").write_text("%%\nnowhere()")
    done = lab("time", "cell")
    assert (done.returncode, done.stdout) == (1, "")
    assert "undefined: nowhere" in done.stderr
