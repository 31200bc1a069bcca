"""One class for each kind of question."""
