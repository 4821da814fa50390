"""Reads a text aloud with a voice of Piper."""

import base64
import io
import json
import unicodedata
import wave
from pathlib import Path

from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.config import PhonemeType

from noria_components.capabilities.progress import is_batch, report_progress
from noria_components.capabilities.speech.cards import VOICE_FILE, VOICES, Script, Spoken
from noria_components.runtime.sessions import open_file
from noria_components.runtime.values import InputError
from noria_core.errors import Refusal, TooLarge

# Counted in phonemes, of which about 17 are said in a second. A digit takes several.
_MOST_IN_SENTENCE, _MOST_IN_CALL, _MOST_IN_BATCH = 1000, 2000, 25_000
# Piper would read what stands in [[ ]] as phonemes.
_BRACKETS = str.maketrans("[]", "()")


def settings(speed: float) -> SynthesisConfig:
    """Without noise, the same text always gives the same sound."""
    return SynthesisConfig(length_scale=1 / speed, noise_scale=0, noise_w_scale=0)


class Speaker:
    def __init__(self, weights: Path) -> None:
        file = weights / VOICES.folder / VOICE_FILE
        config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
        # For other phonemes, Piper downloads a model as it speaks.
        if config.phoneme_type is not PhonemeType.ESPEAK:
            raise Refusal(f"The voice's phonemes are {config.phoneme_type.value}, and must be espeak.")
        self._voice = PiperVoice(open_file(file), config)

    def answer(self, row: Script) -> Spoken:
        text, rate = row.text.translate(_BRACKETS), self._voice.config.sample_rate
        check_script(text)
        sentences = [len(phonemes) for phonemes in self._voice.phonemize(text) if phonemes]
        check_phonemes(sentences)
        with wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, rate, 0, "NONE", ""))
            for done, sentence in enumerate(self._voice.synthesize(text, settings(row.speed)), 1):
                sound.writeframes(sentence.audio_int16_bytes)
                report_progress(done, len(sentences))
            seconds = round(sound.getnframes() / rate, 2)
        return Spoken(audio=base64.b64encode(file.getvalue()).decode(), seconds=seconds)


def check_script(text: str) -> None:
    """eSpeak would say "Chinese letter" for each character."""
    said = [character for character in unicodedata.normalize("NFKC", text) if character.isalnum()]
    if not said:
        raise InputError("The text has no word to say.")
    for character in said:
        if character.isalpha() and not unicodedata.name(character, "").startswith(("LATIN", "GREEK")):
            raise InputError(f'This voice speaks only English, and cannot say "{character}".')


def check_phonemes(sentences: list[int]) -> None:
    if max(sentences, default=0) > _MOST_IN_SENTENCE:
        raise TooLarge("A sentence would take over a minute to say. Break it up with full stops.")
    if sum(sentences) > _MOST_IN_BATCH:
        raise TooLarge("The text would take over 25 minutes to say. Cut it into parts.")
    if sum(sentences) > _MOST_IN_CALL and not is_batch():
        raise TooLarge("The text would take over 2 minutes to say. Cut it into parts, or send it as a batch.")
