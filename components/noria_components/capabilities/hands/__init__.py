"""Hand gestures, which are listed with the image capabilities and run on MediaPipe."""
