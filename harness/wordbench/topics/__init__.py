"""Topic models: the protocol, inference, and the options that their trainers share."""
