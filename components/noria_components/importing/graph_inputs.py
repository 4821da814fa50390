"""Completes what a signature says of a graph's inputs. What the graph leaves in doubt is asked for."""

from collections.abc import Sequence

from noria_components.importing.graph_media import audio_for, image_for, video_for
from noria_components.runtime.graphs.ports import MAX_NUMBERS, STRING, Port
from noria_components.runtime.graphs.texts import role_of
from noria_components.signatures import Encoding, ImageInput, Signature, TextInput
from noria_components.tables.schema import AUDIO_CLASSIFICATION, IMAGE_CLASSIFICATION, TEXT_CLASSIFICATION
from noria_components.tables.wording import counted, quoted, require_columns
from noria_core.errors import Refusal, TooLarge

# A wider row without names is a picture, a sound or a vector, which nobody sends as columns.
_MOST_UNNAMED_COLUMNS = 256
_USUAL_TOKENS = 512
DTYPES = frozenset(
    [STRING, "bool", "float16", "float32", "float64"]
    + [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
)


def complete_inputs(
    signature: Signature, ports: Sequence[Port], kind: str | None, has_classes: bool, has_tokenizer: bool
) -> Signature:
    _require_feedable(ports)
    if not (signature.columns or signature.takes or signature.text or signature.tensors):
        signature = signature.model_copy(update=_presumed(ports, kind, has_classes, has_tokenizer))
    if has_tokenizer and not signature.text:
        raise Refusal("A tokenizer was given, but the model reads no text.")
    if signature.encodings and not signature.columns:
        raise Refusal('The signature has "encodings", but the model reads no columns.')
    if signature.takes and (len(ports) > 1 or ports[0].dtype == STRING):
        raise Refusal(
            f"One {signature.takes} fills one input of numbers, and the graph takes {spelt(ports)}."
        )
    completed: dict[str, object] = {
        "columns": signature.columns and _columns(signature, ports),
        "image": signature.image and image_for(signature.image, ports[0]),
        "audio": signature.audio and audio_for(signature.audio, ports[0]),
        "video": signature.video and video_for(signature.video, ports[0]),
        "text": signature.text and _text(signature.text, ports, has_tokenizer),
    }
    return signature.model_copy(update=completed)


def spelt(ports: Sequence[Port]) -> str:
    return ", ".join(map(str, ports[:8])) + (f" and {len(ports) - 8} more" if len(ports) > 8 else "")


def _require_feedable(ports: Sequence[Port]) -> None:
    if not ports:
        raise Refusal("The graph has no input, so it would answer every row alike.")
    if odd := [port for port in ports if port.dtype not in DTYPES]:
        raise Refusal(f"Only tensors of numbers or strings can be fed, and the graph takes {spelt(odd)}.")
    if sum(port.least_numbers for port in ports) > MAX_NUMBERS:
        raise TooLarge(f"The graph takes more than {MAX_NUMBERS:,} numbers at once: {spelt(ports)}.")


def _presumed(
    ports: Sequence[Port], kind: str | None, has_classes: bool, has_tokenizer: bool
) -> dict[str, object]:
    shape = ports[0].shape
    is_image = len(ports) == 1 and len(shape) == 4 and bool({shape[1], shape[3]} & {1, 3})
    if has_tokenizer or kind == TEXT_CLASSIFICATION:
        return {"text": TextInput()}
    if kind == IMAGE_CLASSIFICATION or (not kind and has_classes and is_image):
        return {"image": ImageInput()}
    if kind == AUDIO_CLASSIFICATION:
        raise Refusal('A graph does not say at what rate it listens. Give "audio.rate" in the signature.')
    if any(len(port.shape) > 2 or not port.width or port.width > _MOST_UNNAMED_COLUMNS for port in ports):
        return {"tensors": True}
    return {"columns": {port.name: _numbered(port.name, port.width or 1) for port in ports}}


def _numbered(name: str, width: int) -> tuple[str, ...]:
    return (name,) if width == 1 else tuple(f"{name}_{place}" for place in range(width))


def _columns(signature: Signature, ports: Sequence[Port]) -> dict[str, tuple[str, ...]]:
    given = signature.columns
    columns = given if isinstance(given, dict) else _dealt(given, signature, ports)
    if set(columns) != {port.name for port in ports}:
        raise Refusal(f'"columns" in the signature must name each input of the graph: {spelt(ports)}.')
    names = [name for port in ports for name in columns[port.name]]
    require_columns("The model", names, signature.encodings, 'Correct "encodings" in the signature.')
    for port in ports:
        given_width = sum(_width(name, signature) for name in columns[port.name])
        if not given_width or port.width not in (None, given_width):
            raise Refusal(
                f"The input {port} takes {counted(port.width or 1, 'value')} a row, and the columns give "
                f"{given_width}. Name each with --column, in the graph's order."
            )
    return columns


def _dealt(names: Sequence[str], signature: Signature, ports: Sequence[Port]) -> dict[str, tuple[str, ...]]:
    """By name where the inputs are called as the columns are, and otherwise in order."""
    if set(names) == {port.name for port in ports}:
        return {name: (name,) for name in names}
    dealt, left = {}, list(names)
    for port in ports[:-1]:
        taken: list[str] = []
        while left and sum(_width(name, signature) for name in taken) < (port.width or 1):
            taken.append(left.pop(0))
        dealt[port.name] = tuple(taken)
    dealt[ports[-1].name] = tuple(left)
    if strays := [name for name in names if name not in dealt.get(name, names)]:
        raise Refusal(
            f"In this order the column {quoted(strays[0])} misses the input of that name. The graph takes "
            f'{spelt(ports)}. Give "columns" in the signature by the name of each input.'
        )
    return dealt


def _width(column: str, signature: Signature) -> int:
    encoding = signature.encodings.get(column, Encoding())
    return len(encoding.levels) if encoding.one_hot else 1


def _text(text: TextInput, ports: Sequence[Port], has_tokenizer: bool) -> TextInput:
    if len(ports) == 1 and ports[0].dtype == STRING and not has_tokenizer:
        return text
    if not has_tokenizer:
        raise Refusal(f"The graph takes {spelt(ports)}, not one string. Put its tokenizer.json beside it.")
    roles = [role_of(port) for port in ports]
    if "ids" not in roles or len(set(roles)) < len(roles) or any(port.dtype == STRING for port in ports):
        raise Refusal(f"A tokenizer gives ids, a mask and type ids, and the graph takes {spelt(ports)}.")
    if (fixed := ports[0].width) and (text.tokens or 0) > fixed:
        raise Refusal(f'The graph reads {fixed} tokens, so "text.tokens" in the signature cannot be more.')
    return text.model_copy(update={"tokens": text.tokens or fixed or _USUAL_TOKENS})
