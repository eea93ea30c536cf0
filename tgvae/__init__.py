"""Topic-guided variational autoencoders: corpus -> models -> training -> decoding -> metrics -> report."""
