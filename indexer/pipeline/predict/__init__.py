"""From what is known of some works to scores and predictions for all."""
