"""What a fix goes through beyond what a stub's code does.

Before the Generator's attempts, and between them:

- ``reuse``: a fix from the store, or that of another problem.
- ``mutation``: single edits of the suspects, with no model.
- ``resampling``: one line written again by the model, with the rest kept.
- ``edit_search``: the edits that both produce, and the search for one that passes.
- ``suspects``: which of them a prompt shows, and the failure that goes with them.
- ``other_modules``: a reply's changes to modules that hold no suspect.
- ``stubs_and_bugs``: a problem that has both, behind one test.

To keep the diff small and safe:

- ``named_code`` keeps it to what ``--synth-target`` names.
- ``trimming`` drops the hunks that no test needs.
- ``regressions`` refuses a candidate that breaks any other test of the project.
- ``outcome`` says what the final candidate changes, and what to warn of.
"""
