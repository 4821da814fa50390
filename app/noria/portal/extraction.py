"""Brings the catalogues up to date with the source: `make translations`."""

import ast
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from noria.portal.languages import LANGUAGES, MESSAGE_CONTEXT, catalogue_of
from noria.portal.terms import TERM_CONTEXT, TERMS
from noria_components.capabilities.forms import fields_in
from noria_components.capabilities.records import Capability
from noria_components.capabilities.registry import cards

_PAGES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_OPTIONS = {"**.html": {"newstyle_gettext": "true", "silent": "false", "trimmed": "true"}}
# The modules whose messages can reach a page.
_SOURCES = {
    "noria": ("api/access.py", "api/problems.py", "portal/pages/*.py", "portal/hardening.py"),
    "noria_pipelines": (
        *("*.py", "[abdjms]*/*.py", "labelling/[!s]*.py", "labelling/st[au][fd]*.py", "r*/*.py"),
        "capabilities/*.py",
        "cluster/[!m]*.py",
        "feeds/[clsw]*.py",
        "feeds/records.py",
        "local/prediction.py",
        "upkeep/watching.py",
        *(
            f"{part}/*.py"
            for part in ("environments", "features", "gating", "lineage", "loop", "predictions")
        ),
    ),
    "noria_components": (
        "archives.py",
        *("capabilities/forms.py", "shelving/rows.py"),
        "classifying/*.py",
        *("importing/*.py", "inspecting/*.py", "optimising/**/*.py", "runtime/providers.py"),
        "intake/*.py",
        "preparation/*.py",
        "neural/s[ep]*.py",
        *("embeddings/store.py", "texts/frozen.py", "texts/plan.py"),
        *("detection/training.py", "ocr/training.py"),
        "labels/*.py",
        "labels/formats/*.py",
        "tables/**/*.py",
        *(f"training/{name}.py" for name in ("examples", "measure", "study")),
        *(
            f"{kind}/{name}.py"
            for kind in ("anomalies", "clustering", "detection", "forecasting", "ocr", "recommendation")
            for name in ("checking", "evaluation")
        ),
        *(
            "anomalies/labels.py",
            "kinds/traits.py",
            "recommendation/training.py",
            "points/cells.py",
            "series/findings.py",
        ),
        "validation/*.py",
    ),
    "noria_core": (
        "accounts/*.py",
        "context.py",
        "environments/*.py",
        "names.py",
        "outages.py",
        "records.py",
        "jobs/admission.py",
        "nodes/inventory.py",
    ),
}
# The modules that say why a job waits or ends, what is short, or what is wrong with a node or a field.
_REASONS = {
    "noria_plugins": (
        *(
            f"scheduler/{name}.py"
            for name in ("claims", "deciding/reasons", "granting", "hook", "lifecycle", "roster", "runs")
        ),
        *(f"nodes/{name}.py" for name in ("keeper", "limits", "outcomes")),
    ),
    "noria_components": ("capabilities/folder.py", "training/options.py"),
    "noria_core": ("gateway/plans.py", "jobs/re*.py", "nodes/clusters.py"),
    "noria_pipelines": ("batches/records.py", "capabilities/catalogue.py", "cluster/records.py"),
}
_REASON = re.compile(r"[a-z][a-z_']* .* .*[^.]")
_SENTENCE = re.compile(r'(?!SELECT )[A-Z"{].* .*[.:}]')
# Parts of messages that are put together at run time.
_PARTS = (
    *(
        f"{{0}} {noun}"
        for noun in ("row", "rows", "rule", "rules", "warning", "warnings", "such cell", "such cells")
    ),
    *(
        "numbers",
        "dates",
        "number",
        "date",
        "the trivial baseline",
        "the pretrained reader",
        "the model",
        "earlier reviews",
        "the champion, version {0},",
        "{0} against {1}",
    ),
    *(
        f"{{0}} {noun}{ending}"
        for noun in ("step", "value", "time", "gap", "second", "minute", "hour", "day", "week", "month")
        for ending in ("", "s")
    ),
    *(
        f"{count} series from {{{n}}} to {{{n + 1}}}, in steps of {{{n + 2}}}."
        for n, count in enumerate(("One", "{0}"))
    ),
    " or lower --horizon to {0}",
    *("between {0} and {1}", "at least {0}", "at most {0}", "above {0}", "below {0}", "{0} and {1} more"),
    *(
        "- {0}",
        "- {0} Broken in {1}: {2}",
        "{0} must be filled in at least {1} of rows.",
        "{0}, line {1}",
        "{0}, row {1}",
        "{0} duplicate rows",
        "Closest: {0}",
    ),
)
_SHORTFALLS = (
    *(f"{need}: {{0}} asked, {{1}} on the largest node" for need in ("GPUs", "cores", "memory", "disk")),
    *(f"{need}: {{0}} asked, and this workspace may use {{1}} at most" for need in ("GPUs", "cores")),
    "{0}: {1} asked, {2} on the largest node",
    "level: {0} asked, {1} on the highest node",
    "GPU model: {0} asked, the nodes have {1}",
    "GPU memory: {0} asked, {1} on the largest card",
    "shards that start together: {0} asked, room for {1}",
    "insufficient resources: {0}",
    "bubblewrap, and user namespaces allowed",
    "podman or Docker",
    "fetching its inputs",
    "fetching its checkpoint",
    "installing its requirements",
    "pip could not install its requirements: {0}",
    "ONNX Runtime cannot use this node's GPU. Install onnxruntime-gpu there.",
)


def template() -> Catalog:
    found = Catalog(project="Noria", charset="utf-8")
    for _, _, message, _, _ in extract_from_dir(str(files("noria.portal")), _PAGES, _OPTIONS):
        found.add(message)
    for term in TERMS.values():
        found.add(term, context=TERM_CONTEXT)
    sentences = [line for text, file in _texts_in(_SOURCES) for line in _messages_in(text, file)]
    reasons = [text for text, _ in _texts_in(_REASONS) if _REASON.fullmatch(text)]
    for message in (*sentences, *_PARTS, *reasons, *_SHORTFALLS, *_card_texts()):
        found.add(message, context=MESSAGE_CONTEXT)
    return found


def _card_texts() -> Iterator[str]:
    for card in cards():
        yield from (card.title, card.summary)
        if not isinstance(card, Capability):
            yield card.advice
            continue
        schemas = [card.row.model_json_schema(), *(one.entry.model_json_schema() for one in card.shelf)]
        described = [field.description for schema in schemas for field in fields_in(schema)]
        yield from filter(None, [card.rules, card.limits, *(one.title for one in card.shelf), *described])
        names = [
            card.model,
            card.licence,
            *(text for one in card.quality for text in (one.measure, one.data)),
        ]
        yield from (name for name in names if re.search(r"(^| )[A-Za-z][a-z]{2,}( |$)", name))


def _texts_in(sources: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, Path]]:
    for package, patterns in sources.items():
        folder = Path(str(files(package)))
        for file in sorted({file for pattern in patterns for file in folder.glob(pattern)}):
            yield from ((text, file) for text in _texts(ast.parse(file.read_bytes())))


def _messages_in(text: str, file: Path) -> list[str]:
    if file.name == "sentences.py":
        # A contract's rule gets its full stop later, and says "should" where it only warns.
        is_rule = " must " in text and text[0] != " " and "} {" not in text
        return [f"{text.replace(' must ', verb)}." for verb in (" must ", " should ")] if is_rule else []
    return [
        line
        for line in text.split("\n")
        if _SENTENCE.fullmatch(line) and len(re.findall("[a-z]{2,}", line)) > 1
    ]


def _texts(node: ast.AST) -> Iterator[str]:
    """Every string, with its values numbered, but for docstrings, logs and what only describes the API."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and ast.unparse(node.func) in (
        "Field",
        "titled",
        "print",
        "log.exception",
        "log.info",
        "log.warning",
        "N_",
        "HTTPBearer",
    ):
        return
    if isinstance(node, ast.JoinedStr):
        yield _numbered(
            "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield _numbered(node.value)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


def _numbered(text: str) -> str:
    lines = (re.split(r"\{\w*\}", line) for line in text.split("\n"))
    return "\n".join(
        first + "".join(f"{{{n}}}{part}" for n, part in enumerate(rest)) for first, *rest in lines
    )


if __name__ == "__main__":
    for language in LANGUAGES.keys() - {"en"}:
        catalogue = catalogue_of(language)
        catalogue.update(template(), no_fuzzy_matching=True, update_creation_date=False)
        with Path(str(files("noria.portal")), "locale", f"{language}.po").open("wb") as out:
            write_po(out, catalogue, width=0, no_location=True, ignore_obsolete=True)
