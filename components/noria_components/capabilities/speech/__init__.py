"""Speech to text, text to speech, and what is said when."""
