"""Text, tokenised once into integers on disk and streamed from there."""
