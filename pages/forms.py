"""The registry of Streamlit forms, by page path. Only the serving process imports it."""

from xwins.pages.compare import form as compare
from xwins.pages.upload import form as upload
from xwins.ui.app import PageForm

FORMS = {
    "compare": PageForm(compare.draw_form, compare.load_attachment),
    "upload": PageForm(upload.draw_form, upload.get_attachment, upload.get_menu_query),
}
