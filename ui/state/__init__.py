"""Per-session state of the Streamlit app: query parameters, uploads and browser storage."""
