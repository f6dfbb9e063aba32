"""What every result is shown with: one Document, rendered as text, as a page or in a notebook."""
