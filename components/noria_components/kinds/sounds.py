"""The kind that predicts a class for each sound. It trains as the one for images does."""

from dataclasses import replace

from noria_components.kinds import images
from noria_components.tables.schema import AUDIO_CLASSIFICATION

SPEECH_ENCODER, SPECTROGRAM = "speech-encoder", "spectrogram"

CLASSIFICATION = replace(
    images.CLASSIFICATION,
    name=AUDIO_CLASSIFICATION,
    reads="audio",
    algorithms=(SPEECH_ENCODER, SPECTROGRAM),
    takes_timm_names=False,
)
