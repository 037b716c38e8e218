import re

PAGES = {
    "pages.py": "def count(rows, size):\n    return rows // size\n",
    "test_pages.py": """
        from pages import count

        def test_even():
            assert count(20, 10) == 2

        def test_odd():
            assert count(21, 10) == 3
    """,
}


def test_without_a_flag_a_failure_only_gets_a_hint(execugraph):
    execugraph.write(PAGES)
    result = execugraph.synthesize()
    assert (result.exit, execugraph.model.requests) == (1, []), result
    assert result.output.count("--synth-fix") == 1


def test_the_list_shows_suspects_even_for_a_file_that_cannot_be_collected(execugraph):
    execugraph.write(PAGES | {
        "sizes.py": "def per(n):\n    return 100 // n\n\nSMALL = per(0)\n",
        "test_sizes.py": "from sizes import SMALL\n\ndef test_small():\n    assert SMALL == 10\n",
        "prices.py": "from pages import cuont\n\ndef sheets():\n    return count(1, 1)\n",
        "test_prices.py": "import prices\n\ndef test_it():\n    assert prices.sheets()\n",
    })  # fmt: skip
    result = execugraph.synthesize("--synth-fix", "--collect-only", "-qq")
    assert (result.exit, execugraph.model.requests) == (0, []), result
    firsts = dict(re.findall(r"^(\w+)\n  suspect (\w+)", result.output, re.MULTILINE))
    assert firsts == {"pages": "count", "prices": "prices", "sizes": "per"}, result
    assert "line 2 raised ZeroDivisionError" in result.output


def test_a_failure_of_the_environment_is_an_error_and_a_wrong_test_is_left(execugraph):
    execugraph.write({
        "rows.py": "def read():\n    return open('rows.csv').read()\n",
        "test_rows.py": """
            from rows import read

            def test_read():
                assert read()

            def test_wrong():
                assert 1 == 2
        """,
    })  # fmt: skip
    result = execugraph.synthesize("--synth-fix")
    assert (result.exit, result.problem["status"], execugraph.model.requests) == (3, "error", [])
    assert "rows.csv" in result.problem["error"]
    assert "Left alone: test_rows.py::test_wrong" in result.output


def test_an_unknown_target_is_a_usage_error(execugraph):
    execugraph.write(PAGES)
    result = execugraph.synthesize("--synth-target=page")
    assert result.exit == 4 and "--synth-target page: the project has no module" in result.output
