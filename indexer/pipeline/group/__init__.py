"""From look-alikes and verdicts to plates and families."""
