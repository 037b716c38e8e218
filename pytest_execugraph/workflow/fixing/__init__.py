"""What a fix tries before, and between, the Generator's attempts.

- ``mutation``: single edits of the suspects, with no model.
- ``resampling``: one line written again by the model, with the rest kept.
- ``line_edits``: what both produce, and the search for one that passes.
- ``suspects``: which of them a prompt shows, and the failure that goes with them.
"""
