"""`avlen report`: the paper's experiments, as Markdown with plots."""
