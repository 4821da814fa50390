"""Who is calling, and what they may do. The portal, Airflow and MLflow all ask here."""
