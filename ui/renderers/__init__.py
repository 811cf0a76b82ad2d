"""Renderers that turn page content into HTML, SVG, images and Streamlit elements."""
