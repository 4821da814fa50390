"""True answers from a model's owner, which may be for any caller's call and outrank the caller's own."""

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.gateway.log.records import Receipt
from noria_core.gateway.log.truths import add_truths
from noria_pipelines.predictions.reading import flush_log, log_of
from noria_pipelines.predictions.records import OwnersTruths, Sender, Withdrawal
from noria_pipelines.scenes.lookup import get_scene


@needs(Permission.EDIT)
def send_truths(context: Context, name: str, sent: OwnersTruths) -> Receipt:
    scene = get_scene(context, name)
    flush_log(context.settings)
    with log_of(context, scene.id) as log:
        receipt = add_truths(log, sent.truths, context.actor, sent.new_classes)
    if receipt.stored:
        context.audit("predictions.truths-sent", scene.code, truths=receipt.stored)
    return receipt


@needs(Permission.EDIT)
def withdraw_truths(context: Context, name: str, whose: Sender) -> Withdrawal:
    """For a sender that proves to be wrong. What has already gone into a dataset stays there."""
    scene = get_scene(context, name)
    with log_of(context, scene.id) as log:
        count = log.db.execute("DELETE FROM truths WHERE sender = ?", (whose.sender,)).rowcount
    if count:
        context.audit("predictions.truths-withdrawn", scene.code, sender=whose.sender, truths=count)
    return Withdrawal(withdrawn=count)
