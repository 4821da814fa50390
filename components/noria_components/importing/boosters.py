"""The importers of LightGBM's and XGBoost's own files. Neither format holds code."""

import re
from pathlib import Path

from noria_components.importing.finding import only_file, start_of
from noria_components.importing.protocol import Converted, Found, Request

# Each also claims the library's other formats, to say how to save the model instead.
_LIGHTGBM = re.compile(rb'(\xef\xbb\xbf)?tree\r?\nversion=|\s*\{\s*"name":\s*"tree",\s*"version"')
_XGBOOST = re.compile(
    rb'(\xef\xbb\xbf)?\s*\{\s*("version":[][\s\d,]+)?"learner"|\{(L\x00{7}|i)\x07learner|binf'
)


class LightGBM:
    def find(self, source: Path) -> Found | None:
        return _find(source, _LIGHTGBM)

    def convert(self, request: Request) -> Converted:
        from noria_components.importing.booster_folder import import_booster
        from noria_components.importing.booster_lightgbm import read_lightgbm

        return import_booster(request, read_lightgbm, "LightGBM")


class XGBoost:
    def find(self, source: Path) -> Found | None:
        return _find(source, _XGBOOST)

    def convert(self, request: Request) -> Converted:
        from noria_components.importing.booster_folder import import_booster
        from noria_components.importing.booster_xgboost import read_xgboost

        return import_booster(request, read_xgboost, "XGBoost")


def _find(source: Path, start: re.Pattern[bytes]) -> Found | None:
    file = only_file(source, lambda file: bool(start.match(start_of(file, 256))))
    return Found(file) if file else None
