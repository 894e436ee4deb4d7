"""From pictures to thumbnails, colours and vectors."""
