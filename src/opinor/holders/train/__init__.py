"""Train and evaluate the holder model. Inference never imports this package."""
