"""The look of all charts, and those that several pages share."""
