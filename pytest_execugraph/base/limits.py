"""The fixed limits on what a run takes in."""

# A model's reply. A longer one is truncated.
REPLY_CHARACTERS = 200_000
# The tokens that a model which thinks may write on top of what a request allows for the answer.
THINKING_TOKENS = 4_096
# A source file, or a stored solution.
SOURCE_BYTES = 2_000_000
# The files around a target that are read for its prompt and its imports, nearest first.
NEIGHBOURING_FILES = 600
# What is kept of the output of a run in the sandbox.
OUTPUT_BYTES = 16_000
# What is read of the output of one of the team's commands.
COMMAND_OUTPUT_BYTES = 8_000_000
# What a model is told about a failure.
FEEDBACK_CHARACTERS = 1_500
# A report, or a file of recorded replies.
REPORT_BYTES = 500_000_000
# The room that a request leaves for the chat template, its default system prompt included.
CHAT_TEMPLATE_TOKENS = 96
