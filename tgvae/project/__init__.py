"""Starting a project on a user's own text: measuring the corpus, and writing a config that suits it."""
