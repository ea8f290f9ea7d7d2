"""Lexical substitution: the data, the protocol of rankers, and language models that help."""
