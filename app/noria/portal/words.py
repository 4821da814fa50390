"""What the pages call each state, role, kind and step."""


def N_(text: str) -> str:
    """Marks a text for the catalogue. It is translated where it is shown."""
    return text


WORDS = {
    "table-classification": N_("Table classification"),
    "table-regression": N_("Table regression"),
    "pending": N_("Pending"),
    "training": N_("Training"),
    "trained": N_("Trained"),
    "failed": N_("Failed"),
    "complete": N_("Complete"),
    "published": N_("Published"),
    "unpublished": N_("Unpublished"),
    "api": N_("API"),
    "sdk": N_("SDK"),
    "consumer": N_("Consumer"),
    "annotator": N_("Annotator"),
    "reviewer": N_("Reviewer"),
    "developer": N_("Developer"),
    "project-admin": N_("Project admin"),
    "workspace-admin": N_("Workspace admin"),
    "number": N_("Number"),
    "category": N_("Category"),
    "text": N_("Text"),
    "datetime": N_("Date"),
    "id": N_("Id"),
    "ingest": N_("Ingest"),
    "validate": N_("Validate"),
    "label": N_("Label"),
    "train": N_("Search for a model"),
    "register": N_("Register"),
    "gate": N_("Gate"),
    "publish": N_("Publish"),
    "log_loss": N_("Log loss"),
    "accuracy": N_("Accuracy"),
    "roc_auc": N_("ROC AUC"),
    "f1": N_("F1"),
    "rmse": N_("RMSE"),
    "mae": N_("MAE"),
    "r2": N_("R²"),
}
ABOUT_KINDS = {
    "table-classification": N_("Predict a class for each row, such as whether a customer will leave."),
    "table-regression": N_("Predict a number for each row, such as a price or tomorrow's demand."),
}
