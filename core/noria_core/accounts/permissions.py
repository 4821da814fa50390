"""The one table of what each role may do in its workspace. A platform admin may do all of it, in all."""

from enum import StrEnum


class Role(StrEnum):
    CONSUMER = "consumer"
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    DEVELOPER = "developer"
    PROJECT_ADMIN = "project-admin"
    WORKSPACE_ADMIN = "workspace-admin"


class Permission(StrEnum):
    CALL = "call"
    LABEL = "label"
    REVIEW = "review"
    ORGANISE = "organise"
    CATALOGUE = "catalogue"
    READ = "read"
    EDIT = "edit"
    TRAIN = "train"
    SCRIPT = "script"
    MODEL_CODE = "model-code"
    PRIORITISE = "prioritise"
    PUBLISH = "publish"
    SHARE = "share"
    REVEAL = "reveal"
    DELETE = "delete"
    PEOPLE = "people"
    AUDIT = "audit"


_ADMINS = {Role.PROJECT_ADMIN, Role.WORKSPACE_ADMIN}
_BUILDERS = {Role.DEVELOPER, *_ADMINS}

TABLE: dict[Permission, tuple[str, set[Role]]] = {
    Permission.CALL: ("see published models, call them and hold keys", {Role.CONSUMER, *_BUILDERS}),
    Permission.LABEL: (
        "read the catalogue, and label your items",
        {Role.ANNOTATOR, Role.REVIEWER, *_BUILDERS},
    ),
    Permission.REVIEW: ("review other people's labels", {Role.REVIEWER, *_ADMINS}),
    Permission.ORGANISE: ("make and steer labelling projects and assignments", _BUILDERS),
    Permission.CATALOGUE: ("add and change custom labels", _ADMINS),
    Permission.READ: ("see scenes, datasets, assignments and models, also in the tools", _BUILDERS),
    Permission.EDIT: ("add and change scenes, datasets and contracts", _BUILDERS),
    Permission.TRAIN: ("start and stop trainings, also in Airflow, and steer your own jobs", _BUILDERS),
    Permission.SCRIPT: ("run your own scripts as jobs", _BUILDERS),
    Permission.MODEL_CODE: ("import models that run code when they are loaded", _ADMINS),
    Permission.PRIORITISE: ("give jobs a high or urgent priority, and steer anyone's job", _ADMINS),
    Permission.PUBLISH: (
        "publish, roll back, close a service, decide on subscriptions and revoke any key",
        _BUILDERS,
    ),
    Permission.SHARE: ("share datasets and models with other workspaces", _ADMINS),
    Permission.REVEAL: ("download sensitive columns, and unmark them", _ADMINS),
    Permission.DELETE: ("delete scenes, datasets, assignments, trainings and versions", _ADMINS),
    Permission.PEOPLE: ("manage members, invitations and service accounts", {Role.WORKSPACE_ADMIN}),
    Permission.AUDIT: ("read the audit log", {Role.WORKSPACE_ADMIN}),
}


def permissions_of(role: Role | None) -> frozenset[Permission]:
    return frozenset(permission for permission, (_, roles) in TABLE.items() if role in roles)
