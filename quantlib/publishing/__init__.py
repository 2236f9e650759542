"""From notebooks to a site: papermill, then Jupyter Book."""
