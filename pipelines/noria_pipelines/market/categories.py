"""The market's categories and sub-categories."""

from enum import StrEnum


class Category(StrEnum):
    LANGUAGE = "language"
    OCR = "ocr"
    IMAGE = "image"
    FACE = "face"
    SPEECH = "speech"
    VIDEO = "video"
    TABLES = "tables"
    KNOWLEDGE = "knowledge"
    RECOMMENDATION = "recommendation"


SUBCATEGORIES: dict[Category, tuple[str, ...]] = {
    Category.LANGUAGE: ("text-classification", "sentiment", "entities", "similarity", "translation"),
    Category.OCR: ("general-text", "cards", "receipts", "handwriting"),
    Category.IMAGE: ("image-classification", "object-detection", "segmentation", "image-search"),
    Category.FACE: ("face-detection", "face-comparison", "face-attributes"),
    Category.SPEECH: ("audio-classification", "speech-recognition", "speech-synthesis"),
    Category.VIDEO: ("video-classification", "tracking"),
    Category.TABLES: ("classification", "regression", "forecasting", "anomaly-detection", "clustering"),
    Category.KNOWLEDGE: ("knowledge-graph", "question-answering"),
    Category.RECOMMENDATION: ("personalised", "similar-items"),
}

# What a search finds each by, in any language of the pages, besides its code.
_WORDS = {
    "language": "text nlp 自然语言处理 文本",
    "ocr": "文字识别",
    "image": "images vision 图像 图片 视觉",
    "face": "faces 人脸",
    "speech": "audio voice 语音 音频",
    "video": "videos 视频",
    "tables": "forecasts tabular 表格与预测",
    "knowledge": "知识",
    "recommendation": "recommendations 智能推荐",
    "text-classification": "文本分类",
    "sentiment": "情感分析",
    "entities": "entity 实体识别",
    "similarity": "文本相似度",
    "translation": "机器翻译",
    "general-text": "通用文字",
    "cards": "certificates 卡证",
    "receipts": "invoices 票据",
    "handwriting": "手写文字",
    "image-classification": "图像分类",
    "object-detection": "目标检测",
    "segmentation": "图像分割",
    "image-search": "图像搜索",
    "face-detection": "人脸检测",
    "face-comparison": "人脸比对",
    "face-attributes": "人脸属性",
    "audio-classification": "音频分类",
    "speech-recognition": "语音识别",
    "speech-synthesis": "语音合成",
    "video-classification": "视频分类",
    "tracking": "目标跟踪",
    "classification": "表格分类",
    "regression": "表格回归",
    "forecasting": "时序预测",
    "anomaly-detection": "异常检测",
    "clustering": "聚类",
    "knowledge-graph": "知识图谱",
    "question-answering": "智能问答",
    "personalised": "个性化推荐",
    "similar-items": "相似推荐",
}
_BY_FIRST_WORD = {"text": Category.LANGUAGE, "audio": Category.SPEECH, **{one.value: one for one in Category}}


def category_of(subcategory: str) -> Category | None:
    return next((category for category, codes in SUBCATEGORIES.items() if subcategory in codes), None)


def place_of(kind: str) -> tuple[Category, str]:
    """Where a new listing goes. A kind from an extension may get a category alone."""
    subcategory = {"ocr": "general-text", "recommendation": "personalised"}.get(
        kind, kind.removeprefix("table-")
    )
    if category := category_of(subcategory):
        return category, subcategory
    return _BY_FIRST_WORD.get(kind.partition("-")[0], Category.TABLES), ""


def place_of_card(group: str, subcategory: str) -> tuple[Category, str]:
    """Where a capability goes."""
    return Category(group), subcategory if category_of(subcategory) == group else ""


def named_by(word: str) -> list[str]:
    """The categories and sub-categories with a name that holds the word or, in English, begins with it."""
    start = " " if word.isascii() else ""
    wanted = start + word.casefold().replace("-", " ")
    return [code for code, words in _WORDS.items() if wanted in f" {code} {words}".replace("-", " ")]
