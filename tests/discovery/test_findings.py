"""Problems that grow while they are solved."""

PROJECT = {
    "billing.py": "def gross(net):\n    raise NotImplementedError\n",
    "tax.py": "def vat(net):\n    raise NotImplementedError\n",
    "test_billing.py": "from billing import gross\ndef test_gross(): assert gross(100) == 120\n",
    "test_tax.py": """
        import pytest
        from tax import vat

        def test_vat():
            assert vat(50) == 10

        def test_abroad():
            pytest.skip("no rates")
            assert vat(1)
    """,
}
BOTH = """
# module: tax
def vat(net):
    return net // 5

# module: billing
from tax import vat

def gross(net):
    return net + vat(net)
"""


def test_a_stub_that_is_taken_in_may_have_a_test_that_skips_itself(execugraph):
    execugraph.write(PROJECT)
    execugraph.model.says(BOTH)
    result = execugraph.synthesize("--synth-retries=0")
    solved = [problem["solved_targets"] for problem in result.report["problems"]]
    assert (result.exit, solved) == (0, [["billing:gross", "tax:vat"], ["tax:vat"]]), result
