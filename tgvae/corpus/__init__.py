"""From an archive to arrays of word ids: download, read, tokenise, filter vocabularies."""
