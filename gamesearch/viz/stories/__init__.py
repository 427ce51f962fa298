"""A search or a game as frames: a picture, a caption and details for each step."""
