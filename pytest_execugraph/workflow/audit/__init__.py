"""What the tests leave open, in code that has passed them. All of it is advice.

- ``stage``: the way in. It runs the audit agents once a problem has ended.
- ``auditor``: one audit from start to end, and its entries in the record.
- ``runs``: its runs of the sandbox, and its clock.
- ``mutants``: the single edits of the new lines, and which of them the tests notice.
- ``rivals``: the other programs that the run has seen for the problem.
- ``differences``: the search for an input that tells two programs apart.
"""
