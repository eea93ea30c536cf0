"""The models that write a caption for a picture or a clip."""
