"""The private machinery: spec -> plan -> prepare -> train -> evaluate -> store."""
