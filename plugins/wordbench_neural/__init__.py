"""The PyTorch trainers: an LSTM language model, and the study of losses."""
