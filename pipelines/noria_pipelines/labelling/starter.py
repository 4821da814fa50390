"""The system labels that a new installation begins with. Each has its Chinese name as an alias."""

from sqlalchemy import select

from noria_core.context import transaction
from noria_core.database.tables import CatalogueEntry
from noria_core.settings import Settings
from noria_pipelines.labelling.catalogue import add

_STARTER = {
    "General": {
        "Sentiment": "Positive 正面, Neutral 中性, Negative 负面",
        "Named entities": "Person 人名, Organisation 机构, Place 地点, Date 日期, Product 产品",
        "Street objects": "Pedestrian 行人, Car 汽车, Bicycle 自行车, Bus 公交车, Traffic light 信号灯",
        "Sounds": "Speech 语音, Music 音乐, Noise 噪声, Silence 静音",
    },
    "Telecom": {"Ticket topics": "Billing 账单, Coverage 信号覆盖, Outage 网络故障, Plan 套餐, Device 终端"},
    "Manufacturing": {"Surface defects": "Scratch 划痕, Dent 凹陷, Crack 裂纹, Stain 污渍"},
}
_OVERLAPPING = ("Sounds", "Surface defects", "Street objects")


def ensure_starter_set(settings: Settings) -> None:
    with transaction(settings) as session:
        if session.scalar(select(CatalogueEntry.id).limit(1)):
            return
        for industry, categories in zip(
            add(session, None, None, list(_STARTER)), _STARTER.values(), strict=True
        ):
            for name, labels in categories.items():
                (category,) = add(session, None, industry, [name], name not in _OVERLAPPING)
                for english, _, chinese in (label.rpartition(" ") for label in labels.split(", ")):
                    add(session, None, category, [english])[0].aliases = [chinese]
