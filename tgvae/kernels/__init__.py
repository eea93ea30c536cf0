"""Fast forms of PyTorch's layers. They know no model, and each is tested against its plain form."""
