"""PBN and LIN, the files in which bridge players exchange deals and results."""
