"""Claims, their verdicts, and the page that shows them."""
