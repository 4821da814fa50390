"""What a picture shows, which pictures are like it, and whether it may be shown."""
