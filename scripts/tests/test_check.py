"""The rules for saved notebooks, which need no kernel."""

import pytest
from labkit import check
from labkit.layout import PROJECT, InputError


def printing(*texts, counts=(1, 2)):
    cells = [
        {
            "cell_type": "code",
            "source": "%%\nshow()",
            "execution_count": count,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": text}],
        }
        for text, count in zip(texts, counts)
    ]
    return {"cells": cells}


@pytest.mark.parametrize("path", ["/home/a/x.csv", "/Users/a/x", "/tmp/gonb_1", f"{PROJECT}/runs"])
def test_a_machine_path_is_found(path):
    (fault,) = check.saved_faults(printing("fine", f"read {path}\n"))
    assert fault.startswith("cell 2 from the top shows a path")


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/home/page",
        "runs/tmp/a",
        "standard error: 0.1",
        "100%! (yes)",
        "~/.cache",
    ],
)
def test_ordinary_output_passes(text):
    assert check.saved_faults(printing(text)) == []


def test_cells_run_out_of_order_or_not_at_all_are_found():
    assert "top to bottom" in check.saved_faults(printing("a", "b", counts=(2, 1)))[0]
    assert "[2] `show()` was not run" in check.saved_faults(printing("a", "b", counts=(1, None)))[0]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "<<<<<<< HEAD",
        '{"nbformat": 3}',
        '{"nbformat": 4, "cells": [1]}',
        '{"nbformat": 4, "cells": [{"source": ""}]}',
        '{"nbformat": 4, "cells": [{"source": "", "cell_type": "code"}]}',
        pytest.param("[" * 100_000, id="nested"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, text):
    path = tmp_path / "damaged.ipynb"
    path.write_text(text)
    with pytest.raises(InputError, match=r"damaged\.ipynb"):
        check.read(path)
