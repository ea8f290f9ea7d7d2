"""Word vectors: the model, its file formats, and the options that its trainers share."""
