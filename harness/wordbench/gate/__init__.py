"""The regression gate and the history. docs/regressions.md has the rules."""
